//! From any structured op to `linalg.generic`.

use terrace_ir::{Op, Rewriter, Rewritten};

use crate::linalg::{Generic, StructuredOp};

/// Replaces `op` with the `linalg.generic` that does the same, unless it is one.
pub fn generalize(rw: &mut Rewriter, op: StructuredOp) -> Generic {
    if let Some(generic) = op.cast(rw) {
        return generic;
    }
    rw.focus(op);
    let (maps, iterators) = (op.indexing_maps(rw), op.iterator_types(rw));
    let generic = Generic::without_body(rw, &op.inputs(rw), &op.inits(rw), &maps, &iterators);
    rw.move_blocks(op.region(rw, 0), generic.region(rw), None);
    rw.replace(op, generic);
    generic
}

pub(super) fn to_generic(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let named = StructuredOp::of(rw, op).filter(|_| !op.is::<Generic>(rw))?;
    generalize(rw, named);
    Some(Rewritten)
}

//! `--fold-tensor-subset-ops`

use terrace_interfaces::PatternSet;
use terrace_ir::{Op, Rewriter, Rewritten, TypedOp};

use super::slices::{insertion, operand_point, reinsert};
use super::{InsertSlice, ParallelInsertSlice};
use crate::shaped::{self, all_equal, slice_of};

/// Adds the patterns that merge an insertion into the one that it feeds.
pub fn add_subset_patterns(patterns: &mut PatternSet) {
    for name in [InsertSlice::NAME, ParallelInsertSlice::NAME] {
        patterns.add_for(name, insert_of_insert);
    }
}

/// insert_slice(insert_slice(x, y), z) => insert_slice(x, z), if x is as large as y, so that nothing of y is left.
fn insert_of_insert(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let first = op.operand(rw, 0).defined_by::<InsertSlice>(rw).filter(|&first| Op::from(first) != op)?;
    let ((_, dest, dropped), inner, outer) = (insertion(rw, op)?, slice_of(rw, first), slice_of(rw, op));
    let is_dense = all_equal(rw, inner.strides(), 1) && all_equal(rw, outer.strides(), 1);
    if !is_dense || *inner.sizes() != *shaped::drop_dims(outer.sizes(), &dropped) {
        return None;
    }
    rw.attempt(|rw| {
        let slice = rw.at(operand_point(rw, op), |rw| shaped::compose_slices(rw, &outer, &dropped, &inner));
        shaped::is_in_bounds(&slice, shaped::shape_of(rw, dest))
            .then(|| reinsert(rw, op, first.source(rw), dest, &slice))
    })
}

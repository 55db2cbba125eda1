//! Broadcasts and `vector.step`.

use terrace_dialects_base::arith;
use terrace_dialects_structured::vector::shape::{dims, part_type, sizes};
use terrace_dialects_structured::vector::{Broadcast, Step};
use terrace_interfaces::PatternSet;
use terrace_ir::{ApInt, DenseElements, Rewriter, Rewritten};

use crate::builders::{broadcast, extract, piece_count, poison, row_count, stack};

/// Adds the pattern that leaves only broadcasts of numbers.
pub fn add_broadcast_patterns(patterns: &mut PatternSet) {
    let of_vector =
        |op: Broadcast, rw: &mut Rewriter| op.source(rw).ty(rw).is_vector().then(|| broadcast_by_rows(op, rw))?;
    patterns.add(of_vector).set_name("broadcast_by_rows");
}

/// Adds the pattern that turns a `vector.step` of a fixed size into a constant.
pub fn add_step_patterns(patterns: &mut PatternSet) {
    patterns.add(step_as_constant);
}

/// Leaves only broadcasts of a number to a row.
pub(crate) fn broadcast_by_rows(op: Broadcast, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, ty) = (op.source(rw), op.vector(rw).ty(rw));
    let (from, to) = (dims(source.ty(rw)), dims(ty));
    if source.ty(rw) == ty {
        return Some(rw.replace(op, source));
    } else if to.len() <= 1 {
        let element = source.ty(rw).is_vector().then(|| extract(rw, source, &[0][..from.len()]))?;
        let row = broadcast(rw, element, ty);
        return Some(rw.replace(op, row));
    }
    let (count, row_type) = (row_count(ty)?, part_type(ty, 1));
    let row_at = |rw: &mut Rewriter, at: i64| {
        let part = if from.len() < to.len() { source } else { extract(rw, source, &[at]) };
        broadcast(rw, part, row_type)
    };
    let shared = (from.len() < to.len() || from[0] != to[0]).then(|| row_at(rw, 0));
    let start = poison(rw, ty);
    let result = stack(rw, start, count, |rw, at| shared.unwrap_or_else(|| row_at(rw, at)));
    Some(rw.replace(op, result))
}

fn step_as_constant(op: Step, rw: &mut Rewriter) -> Option<Rewritten> {
    let ty = op.result(rw).ty(rw);
    piece_count(&dims(ty))?;
    let lanes = DenseElements::from_ints(ty, (0..sizes(ty)[0]).map(|lane| ApInt::from_i64(64, lane)), rw.blobs());
    let constant = arith::constant(rw, lanes.into());
    Some(rw.replace(op, constant))
}

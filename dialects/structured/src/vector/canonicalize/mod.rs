//! The canonicalization patterns.

mod arithmetic;
mod elements;
mod masks;
mod memory;
mod rearrange;
mod slices;

use terrace_dialects_base::arith;
use terrace_interfaces::{Folded, PatternSet};
use terrace_ir::{Attribute, List, Op, Rewriter, Rewritten, Value};

use super::fold::splat;
use super::shape::is_broadcastable;
use super::{Broadcast, ShapeCast};

pub(super) fn populate(patterns: &mut PatternSet) {
    masks::populate(patterns);
    arithmetic::populate(patterns);
    elements::populate(patterns);
    memory::populate(patterns);
    rearrange::populate(patterns);
    slices::populate(patterns);
}

/// Replaces `op` with a broadcast of `input`, if there is one of its type.
fn replace_with_broadcast(rw: &mut Rewriter, op: Op, input: Value) -> Option<Rewritten> {
    let ty = op.result(rw, 0).ty(rw);
    let broadcast =
        (is_broadcastable(input.ty(rw), ty) && input != op.result(rw, 0)).then(|| Broadcast::create(rw, ty, input))?;
    Some(rw.replace(op, broadcast))
}

fn replace_with_shape_cast(rw: &mut Rewriter, op: Op, input: Value) -> Rewritten {
    let ty = op.result(rw, 0).ty(rw);
    let cast = ShapeCast::create(rw, ty, input);
    rw.replace(op, cast)
}

/// Replaces `op` with a constant that is `truth` in every lane.
fn replace_with_truth(rw: &mut Rewriter, op: Op, truth: bool) -> Rewritten {
    let value = splat(op.result(rw, 0).ty(rw), Attribute::bool(truth));
    let constant = arith::constant(rw, value);
    rw.replace(op, constant)
}

fn static_position(indices: &[i64]) -> List<Folded> {
    indices.iter().copied().map(Folded::index).collect()
}

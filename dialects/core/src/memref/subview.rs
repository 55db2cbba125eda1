//! Canonical forms of `memref.subview`.

use terrace_interfaces::{PatternSet, Slice};
use terrace_ir::{Rewriter, Rewritten, Value};

use super::{Cast, SubView};
use crate::shaped::{self, replace_with_cast, shape_of, slice_of};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(subview_of_constants);
    patterns.add(subview_of_cast);
    patterns.add(subview_of_everything);
}

/// Replaces `op` with a cast of the view of `slice` of `source` that drops the same dimensions.
fn refine(rw: &mut Rewriter, op: SubView, source: Value, slice: &Slice) -> Option<Rewritten> {
    let ty = SubView::infer_reduced_type(source.ty(rw), slice, &op.dropped_dims(rw))?;
    let refined = Cast::is_valid(ty, op.result(rw).ty(rw)).then(|| SubView::build_as(rw, ty, source, slice))?;
    Some(replace_with_cast(rw, op, refined))
}

/// subview(x)[%c0][%c4][%c1] => cast(subview(x)[0][4][1])
fn subview_of_constants(op: SubView, rw: &mut Rewriter) -> Option<Rewritten> {
    let slice = shaped::fold_slice_constants(rw, op.into(), op.source(rw))?;
    refine(rw, op, op.source(rw), &slice)
}

/// subview(cast(x)) => cast(subview(x)), if x has the more static type.
fn subview_of_cast(op: SubView, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = shaped::forgetful_cast_source(rw, op.source(rw))?;
    let slice = slice_of(rw, op);
    let applies = !shaped::has_constant_operand(rw, op.into()) && shaped::is_in_bounds(&slice, shape_of(rw, source));
    applies.then(|| refine(rw, op, source, &slice))?
}

/// subview(x) => cast(x), if it is all of x.
fn subview_of_everything(op: SubView, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = op.source(rw);
    let is_whole = shaped::is_whole(rw, &slice_of(rw, op), shape_of(rw, source));
    (is_whole && Cast::is_valid(source.ty(rw), op.result(rw).ty(rw))).then(|| replace_with_cast(rw, op, source))
}

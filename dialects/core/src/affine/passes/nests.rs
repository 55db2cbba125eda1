//! Finding affine loops, and the questions that several loop passes ask about them.

use terrace_ir::{AffineExpr, AffineOp, Diagnostic, InsertionPoint, Ir, Op, Rewriter, Value};

use crate::affine::analysis::{Touch, touches};
use crate::affine::{AppliedMap, For, applied_maps};

/// The loops inside `root`, each after those that it holds.
pub(super) fn loops_inside_out(ir: &Ir, root: Op) -> Vec<For> {
    root.post_order(ir).into_iter().filter_map(|op| op.cast(ir)).collect()
}

/// `outermost`, and each loop that is all that the one before it holds.
pub(super) fn perfect_nest(ir: &Ir, outermost: For) -> Vec<For> {
    let only_child = |outer: &For| {
        let mut ops = outer.body(ir).ops_without_terminator(ir);
        ops.next().filter(|_| ops.next().is_none())?.cast(ir)
    };
    std::iter::successors(Some(outermost), only_child).collect()
}

/// Whether the bounds of `inner` use nothing that `outer` defines.
pub(super) fn has_bounds_from_outside(ir: &Ir, inner: For, outer: For) -> bool {
    applied_maps(ir, *inner).iter().flat_map(AppliedMap::operands).all(|value| !value.is_defined_inside(ir, *outer))
}

/// Whether `op` counts from zero by one.
pub(super) fn is_normalized(ir: &Ir, op: For) -> bool {
    op.lower_bound_map(ir).as_single_constant() == Some(0) && op.step(ir) == 1
}

/// Whether the trip count is known to be a multiple of `factor`.
pub(super) fn trip_count_is_multiple(ir: &Ir, op: For, factor: i64) -> bool {
    factor == 1
        || op.trip_counts(ir).is_some_and(|counts| counts.results().iter().all(|count| count.is_multiple_of(factor)))
}

/// What `op` does to memory that outlives one of its iterations.
pub(super) fn shared_touches(ir: &Ir, op: For) -> Vec<Touch> {
    touches(ir, *op).into_iter().filter(|touch| !touch.buffer.is_private_to(ir, *op)).collect()
}

/// Like [`shared_touches`], but an op of an unknown dialect that is given only numbers is taken to have no order to keep.
pub(super) fn ordered_touches(ir: &Ir, op: For) -> Vec<Touch> {
    let is_number =
        |value: Value| value.ty(ir).is_int_or_index() || value.ty(ir).is_float() || value.ty(ir).is_vector();
    let is_opaque = |op: Op| !op.def(ir).is_registered() && op.iter_operands(ir).all(is_number);
    shared_touches(ir, op).into_iter().filter(|touch| !is_opaque(touch.op)).collect()
}

/// Says why `op` stays as it is.
pub(super) fn remark(ir: &Ir, op: For, message: &str) {
    ir.emit(Diagnostic::remark(op.location(ir), message));
}

/// Says that `op` stays as it is because the order of a pair of ops must be kept.
pub(super) fn remark_dependence(ir: &Ir, op: For, message: &str, (first, second): (Op, Op)) {
    let (first, second) = (first.name(ir), second.name(ir));
    remark(ir, op, &format!("{message}: '{second}' could come before '{first}', on which it may depend"));
}

/// `count + offset`
pub(super) fn offset_from(count: Value, offset: i64) -> AppliedMap {
    AppliedMap::from_parts(&[AffineExpr::binary(AffineOp::Add, AffineExpr::dim(0), offset.into())], &[count], &[])
}

/// Moves the body of `source`, but for its terminator, to the end of that of `target`.
pub(super) fn move_body(rw: &mut Rewriter, source: For, target: For) {
    let end = InsertionPoint::Before(target.terminator(rw));
    for op in source.body(rw).ops_without_terminator(rw).collect::<Vec<_>>() {
        rw.move_op(op, end);
    }
}

//! Canonical forms of `scf.for`.

use terrace_interfaces::{DestinationStyle, PatternSet, rebuild_op};
use terrace_ir::{InsertionPoint, Ir, OpState, Rewriter, Rewritten, Type, TypedOp, Value};

use super::{cast_tensor, more_static_source};
use crate::scf::access::does_nothing;
use crate::scf::{For, If};
use crate::tensor;

/// How many values are looked at to show that a tensor keeps its shape.
const SHAPE_SEARCH_LIMIT: usize = 256;

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(remove_trivial_loop);
    patterns.add(carry_static_tensor);
}

/// A loop that never runs => its initial values; one that runs once => its body; one that runs and only yields values
/// from outside => those.
fn remove_trivial_loop(op: For, rw: &mut Rewriter) -> Option<Rewritten> {
    match op.trip_count(rw)? {
        0 => Some(rw.replace(op, op.init_args(rw))),
        1 => op.promote_single_iteration(rw),
        _ => {
            let yielded = op.terminator(rw).operands(rw);
            let is_invariant =
                does_nothing(rw, op.region(rw)) && !yielded.iter().any(|value| value.is_defined_inside(rw, *op));
            is_invariant.then(|| rw.replace(op, yielded))
        }
    }
}

/// for iter_args(cast(x)) => cast(for iter_args(x)), if `x` has the more static type and each iteration keeps it.
fn carry_static_tensor(op: For, rw: &mut Rewriter) -> Option<Rewritten> {
    let (position, source) = op.init_args(rw).into_iter().enumerate().find_map(|(position, init)| {
        let source = more_static_source(rw, init)?;
        op.result(rw, position).single_use(rw)?;
        let (yielded, carried) = (op.terminator(rw).operand(rw, position), op.body(rw).argument(rw, position + 1));
        keeps_shape(rw, yielded, carried, source.ty(rw), &mut { SHAPE_SEARCH_LIMIT }).then_some((position, source))
    })?;
    let (dynamic, fixed) = (op.result(rw, position).ty(rw), source.ty(rw));
    let mut state = OpState::like(rw, op);
    state.operands_mut()[For::CONTROL_OPERANDS + position] = source;
    state.result_types_mut()[position] = fixed;
    let new = For::wrap(rebuild_op(rw, *op, state));
    retype_argument(rw, new.iter_args(rw)[position], fixed);
    let end = new.terminator(rw);
    let next = rw.at(InsertionPoint::Before(end), |rw| cast_tensor(rw, end.operand(rw, position), fixed));
    rw.set_operand(end, position, next);
    let mut results = new.results(rw);
    results[position] = cast_tensor(rw, results[position], dynamic);
    Some(rw.replace(op, results))
}

/// Gives a block argument the tensor type `ty`. Its users get a cast to the old type, which is returned.
pub(super) fn retype_argument(rw: &mut Rewriter, argument: Value, ty: Type) -> Value {
    let (old, block) = (argument.ty(rw), argument.parent_block(rw).expect("an argument has a block"));
    rw.set_type(argument, ty);
    let cast = rw.at(InsertionPoint::start(rw, block), |rw| cast_tensor(rw, argument, old));
    rw.replace_uses_if(argument, cast, |ir, used| Some(used.op()) != cast.defining_op(ir));
    cast
}

/// Whether `value` is known to have type `ty`, or the same shape as `origin`.
fn keeps_shape(ir: &Ir, value: Value, origin: Value, ty: Type, budget: &mut usize) -> bool {
    if value == origin || value.ty(ir) == ty {
        return true;
    }
    let (Some(op), Some(rest)) = (value.defining_op(ir), budget.checked_sub(1)) else { return false };
    *budget = rest;
    let position = value.position(ir);
    if let Some(model) = op.interface::<dyn DestinationStyle>(ir) {
        keeps_shape(ir, model.tied_init(ir, op, value).value(ir), origin, ty, budget)
    } else if let Some(inner) = op.cast::<For>(ir) {
        let (yielded, carried) = (inner.terminator(ir).operand(ir, position), inner.iter_args(ir)[position]);
        keeps_shape(ir, yielded, carried, ty, budget)
            && keeps_shape(ir, inner.init_args(ir)[position], origin, ty, budget)
    } else if let Some(choice) = op.cast::<If>(ir) {
        [true, false].into_iter().all(|holds| keeps_shape(ir, choice.yielded(ir, holds)[position], origin, ty, budget))
    } else {
        op.is::<tensor::Cast>(ir) && keeps_shape(ir, op.operand(ir, 0), origin, ty, budget)
    }
}

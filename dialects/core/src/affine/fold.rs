//! Folds of the affine ops.

use terrace_dialects_base::ub;
use terrace_interfaces::{Folded, IntoFolded, constant_int, constant_operands};
use terrace_ir::{
    AffineExpr, AffineExprKind, AffineMap, AffineOp, Attribute, Ir, List, Op, Rewriter, Rewritten, Value,
};

use super::basis::{inner_sizes, static_size};
use super::maps::{Access, map_property, sole_map};
use super::{AppliedMap, Apply, DelinearizeIndex, Extremum, For, If, LinearizeIndex, Load, Parallel};
use crate::memref;

type Constants<'a> = &'a [Option<Attribute>];

/// Why an expression has no value.
#[derive(PartialEq)]
enum NoValue {
    Unknown,
    Poison,
}

fn evaluate(expr: AffineExpr, map: AffineMap, constants: Constants) -> Result<i64, NoValue> {
    let AffineExprKind::Binary(op, lhs, rhs) = expr.kind() else {
        let operand = || constants.get(super::applied::input_position(map, expr)?)?.as_ref()?.as_i64();
        return expr.as_constant().or_else(operand).ok_or(NoValue::Unknown);
    };
    match (op, evaluate(lhs, map, constants)?, evaluate(rhs, map, constants)?) {
        (AffineOp::Mod, _, ..1) | (AffineOp::FloorDiv | AffineOp::CeilDiv, _, 0) => Err(NoValue::Poison),
        (_, lhs, rhs) => op.apply(lhs, rhs).ok_or(NoValue::Unknown),
    }
}

fn evaluate_all(map: AffineMap, constants: Constants) -> Option<List<i64>> {
    map.results().iter().map(|&result| evaluate(result, map, constants).ok()).collect()
}

fn constants_of(ir: &Ir, applied: &AppliedMap) -> List<Option<Attribute>> {
    applied.operands().iter().map(|&value| terrace_interfaces::constant_value(ir, value)).collect()
}

pub(super) fn apply(op: Apply, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (map, result) = (op.map(ir), op.map(ir).results()[0]);
    if let Some(position) = super::applied::input_position(map, result) {
        return Some(op.operand(ir, position).into());
    }
    match evaluate(result, map, constants) {
        Ok(value) => Some(Folded::index(value)),
        Err(reason) => {
            (reason == NoValue::Poison).then(|| Attribute::dialect(ub::PoisonAttr::definition(), &[]).into())
        }
    }
}

pub(super) fn extremum(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    let map = map_property(ir, op);
    match evaluate_all(map, constants) {
        Some(values) => Extremum::of(ir, op)?.pick(values).map(Folded::index),
        None => (map.symbol_count() == 1 && map.is_symbol_identity()).then(|| sole_map(ir, op).as_folded())?,
    }
}

/// Writes the results that are constant as numbers.
pub(super) fn extremum_results(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (map, constants) = (map_property(rw, op), constant_operands(rw, op));
    let folded = map.map_results(|result| evaluate(result, map, &constants).map_or(result, AffineExpr::constant));
    (folded != map).then(|| rw.set_attribute(op, "map", Attribute::affine_map(folded)))
}

/// A loop that never runs returns what it starts with, and one that only yields returns what it yields.
pub(super) fn loop_results(op: For, ir: &Ir, _: Constants) -> Option<List<Folded>> {
    let (inits, count) = (op.inits(ir), op.evident_trip_count(ir));
    if inits.is_empty() || count == Some(0) {
        return (!inits.is_empty()).then(|| inits.into_iter().map(Folded::Value).collect());
    }
    op.body(ir).ops_without_terminator(ir).next().is_none().then_some(())?;
    let result = |(position, yielded): (usize, Value)| {
        if yielded.defining_block(ir) != Some(op.body(ir)) {
            return count.map(|_| yielded.into());
        }
        let carried = yielded.position(ir).checked_sub(1)?;
        (carried == position || count == Some(1)).then(|| inits[carried].into())
    };
    op.terminator(ir).iter_operands(ir).enumerate().map(result).collect()
}

pub(super) fn loop_bounds(op: For, rw: &mut Rewriter) -> Option<Rewritten> {
    let lower = simpler_bound(rw, op.lower_bound(rw), Extremum::Max).map(|bound| op.set_lower_bound(rw, &bound));
    simpler_bound(rw, op.upper_bound(rw), Extremum::Min).map(|bound| op.set_upper_bound(rw, &bound)).or(lower)
}

fn simpler_bound(ir: &Ir, bound: AppliedMap, extremum: Extremum) -> Option<AppliedMap> {
    let is_simplest = match (bound.results(), bound.operands()) {
        ([only], []) => only.is_constant(),
        ([only], [operand]) => only.as_symbol().is_some() && operand.defining_op(ir).is_none(),
        _ => false,
    };
    if is_simplest {
        return None;
    }
    let simpler = match evaluate_all(bound.map(), &constants_of(ir, &bound)) {
        Some(values) => AppliedMap::constant(extremum.pick(values)?),
        None if extremum == Extremum::Max => bound.normalized(ir).without_dominated(ir, extremum).deduplicated(),
        None => bound.without_dominated(ir, extremum).normalized(ir).deduplicated(),
    };
    (simpler.map() != bound.map()).then_some(simpler)
}

pub(super) fn parallel_bounds(op: Parallel, rw: &mut Rewriter) -> Option<Rewritten> {
    let old = [op.lower_bounds(rw), op.upper_bounds(rw)];
    let new = old.each_ref().map(|bounds| bounds.normalized(rw));
    (new != old).then(|| op.set_bounds(rw, &new[0], &new[1]))
}

pub(super) fn condition(op: If, rw: &mut Rewriter) -> Option<Rewritten> {
    let old = op.constraints(rw);
    let is_computed = old.operands().iter().any(|operand| operand.defined_by::<Apply>(rw).is_some());
    let new = if is_computed { old.normalized(rw) } else { old.canonical(rw) };
    (new != old && new.is_expressible()).then(|| op.set_constraints(rw, &new, op.condition(rw).equalities()))
}

/// load(constant global) => the element, if the indices are numbers or all elements are the same.
pub(super) fn load(op: Load, ir: &Ir, _: Constants) -> Option<Attribute> {
    let source = op.memref(ir).defined_by::<memref::GetGlobal>(ir)?;
    let global = source.resolve_symbol(ir, source.attribute(ir, "name")?)?;
    global.attribute(ir, "constant")?;
    let elements = global.attribute(ir, "initial_value")?.as_dense()?;
    elements.splat_value().or_else(|| {
        let mut position = 0;
        for (index, &size) in op.map(ir).as_constants()?.into_iter().zip(elements.ty().shape()?) {
            position = (0..size).contains(&index).then(|| position * size + index)?;
        }
        Some(elements.get(position as usize))
    })
}

/// access(memref.cast(buffer)) => access(buffer), if the buffer is ranked.
pub(super) fn buffer_casts(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let first = Access::of(rw, op).map_or(0, Access::memref_position);
    let positions = first..op.operand_count(rw);
    let uncast = |position| {
        let source = op.operand(rw, position).defined_by::<memref::Cast>(rw)?.source(rw);
        let is_same_rank = source.ty(rw).rank() == op.operand(rw, position).ty(rw).rank();
        is_same_rank.then(|| rw.set_operand(op, position, source))
    };
    positions.filter_map(uncast).last()
}

pub(super) fn delinearize(op: DelinearizeIndex, ir: &Ir, constants: Constants) -> Option<List<Folded>> {
    if op.result_count(ir) == 1 {
        return Some(op.linear_index(ir).into_folded());
    }
    let mut rest = constants.first()?.as_ref()?.as_i64().filter(|_| op.operand_count(ir) == 1)?;
    let mut digits = List::new();
    for size in inner_sizes(&op.basis(ir)).into_iter().rev() {
        let size = static_size(Some(size))?;
        digits.push(Folded::index(rest.rem_euclid(size)));
        rest = rest.div_euclid(size);
    }
    digits.push(Folded::index(rest));
    digits.reverse();
    Some(digits)
}

pub(super) fn linearize(op: LinearizeIndex, ir: &Ir, constants: Constants) -> Option<Folded> {
    match op.multi_index(ir)[..] {
        [] => Some(Folded::index(0)),
        [only] => Some(only.into()),
        _ => {
            op.dynamic_basis(ir).is_empty().then_some(())?;
            let join = |high: i64, (size, digit): (Option<Folded>, &Option<Attribute>)| {
                high.checked_mul(static_size(size).unwrap_or(0))?.checked_add(digit.as_ref()?.as_i64()?)
            };
            op.basis(ir).into_iter().zip(constants).try_fold(0, join).map(Folded::index)
        }
    }
}

/// Writes the sizes of a basis that are positive constants as numbers.
pub(super) fn constant_sizes(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (statics, dynamic) = (op.attribute(rw, "static_basis")?.as_i64_array()?, op.operand_group(rw, 1));
    let number = |size: Folded| size.as_value().and_then(|value| constant_int(rw, value)).filter(|&size| size > 0);
    let basis: List<_> =
        Folded::merge(statics, &dynamic).into_iter().map(|size| number(size).map_or(size, Folded::index)).collect();
    let (statics, remaining) = Folded::split(&basis);
    (remaining.len() < dynamic.len()).then(|| {
        rw.set_attribute(op, "static_basis", Attribute::i64_array(&statics));
        rw.set_operand_group(op, 1, &remaining)
    })
}

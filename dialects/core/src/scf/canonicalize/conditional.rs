//! Canonical forms of `scf.if`.

use terrace_dialects_base::{arith, ub};
use terrace_interfaces::{PatternSet, constant_value, inline_only_region, inline_region, rebuild_op};
use terrace_ir::{InsertionPoint, Ir, List, Op, OpState, Region, Rewriter, Rewritten, TypedOp, Use, Value};

use super::boolean;
use crate::scf::access::{block_of, does_nothing, terminator_of};
use crate::scf::build::types_of;
use crate::scf::{If, Yield};

/// How many ops are looked at for where poison could come from.
const POISON_SEARCH_LIMIT: usize = 32;

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(merge_adjacent_ifs);
    patterns.add(merge_nested_ifs);
    patterns.add(propagate_condition);
    patterns.add(select_outer_values);
    patterns.add(drop_empty_else);
    patterns.add_for(If::NAME, inline_only_region);
    patterns.add(result_from_condition);
}

fn constant_bool(ir: &Ir, value: Value) -> Option<bool> {
    constant_value(ir, value)?.as_bool()
}

/// `c`, if `value` is `c xor true`.
fn negated(ir: &Ir, value: Value) -> Option<Value> {
    let xor = value.defined_by::<arith::XOrI>(ir)?;
    constant_bool(ir, xor.rhs(ir))?.then(|| xor.lhs(ir))
}

/// The uses of `value` in `region`, at any depth.
pub(super) fn uses_in(ir: &Ir, value: Value, region: Region) -> List<Use> {
    value.uses_among(ir, region.walk(ir), |user| region.ancestor_of(ir, user).is_some())
}

pub(super) fn redirect(rw: &mut Rewriter, uses: &[Use], value: Value) -> Option<Rewritten> {
    uses.iter().fold(None, |_, used| Some(rw.set_operand(used.op(), used.position(), value)))
}

/// if (not c) { a } else { b } => if (c) { b } else { a }
pub(in crate::scf) fn swap_negated_branches(op: If, rw: &mut Rewriter) -> Option<Rewritten> {
    let otherwise = op.else_region(rw).entry_block(rw)?;
    // A double negation is left to fold first, since in code that never runs negations can go round in a circle.
    let condition = negated(rw, op.condition(rw)).filter(|&inner| negated(rw, inner).is_none())?;
    rw.move_block(block_of(rw, op.then_region(rw)), op.else_region(rw), None);
    rw.move_block(otherwise, op.then_region(rw), None);
    Some(op.set_condition(rw, condition))
}

/// if (c) { a } else { b }; if (c) { x } else { y } => if (c) { a; x } else { b; y }. Either `c` may be negated.
fn merge_adjacent_ifs(second: If, rw: &mut Rewriter) -> Option<Rewritten> {
    let mut merged = merge_pair(rw, second.previous(rw)?.cast(rw)?, second)?;
    // A whole run is merged at once, so that other patterns do not look at the growing op again and again.
    while let Some(longer) = merged.next(rw).and_then(|next| merge_pair(rw, merged, next.cast(rw)?)) {
        merged = longer;
    }
    Some(Rewritten)
}

fn merge_pair(rw: &mut Rewriter, first: If, second: If) -> Option<If> {
    let (condition, other) = (first.condition(rw), second.condition(rw));
    let is_opposite = negated(rw, other) == Some(condition) || negated(rw, condition) == Some(other);
    if condition != other && !is_opposite {
        return None;
    }
    rw.focus(second);
    let merged = If::create(rw, &[first.result_types(rw), second.result_types(rw)].concat(), condition);
    for holds in [true, false] {
        let (earlier, later) = (first.branch(rw, holds), second.branch(rw, holds != is_opposite));
        for (result, yielded) in first.results(rw).into_iter().zip(first.yielded(rw, holds)) {
            redirect(rw, &uses_in(rw, result, later), yielded);
        }
        concatenate(rw, merged.branch(rw, holds), earlier, later);
    }
    let results = merged.results(rw);
    let (of_first, of_second) = results.split_at(first.result_count(rw));
    rw.replace(first, of_first);
    rw.replace(second, of_second);
    Some(merged)
}

/// Makes the empty region `target` run `earlier` and then `later`, and yield what both do. Either may have no block.
fn concatenate(rw: &mut Rewriter, target: Region, earlier: Region, later: Region) {
    if earlier.is_empty(rw) {
        return rw.move_blocks(later, target, None);
    }
    rw.move_blocks(earlier, target, None);
    if !later.is_empty(rw) {
        let end = terminator_of(rw, target);
        let more = inline_region(rw, later, InsertionPoint::Before(end), &[]);
        rw.set_operands(end, &[end.operands(rw), more].concat());
    }
}

/// if (a) { if (b) { x } } => if (a and b) { x }. A result of the inner op must be the same value in both `else`
/// regions; any other result is selected by `a`.
fn merge_nested_ifs(op: If, rw: &mut Rewriter) -> Option<Rewritten> {
    let inner = op.then_region(rw).ops(rw).next()?.cast::<If>(rw)?;
    if !inner.next(rw)?.is::<Yield>(rw)
        || !does_nothing(rw, op.else_region(rw))
        || !does_nothing(rw, inner.else_region(rw))
    {
        return None;
    }
    // `a and b` is poison if `b` is, even where `a` is false and nothing used to branch on `b`.
    if has_poison_source(rw, inner.condition(rw)) {
        return None;
    }
    let (mut if_both, otherwise) = (op.yielded(rw, true), op.yielded(rw, false));
    let (inner_then, inner_else) = (inner.yielded(rw, true), inner.yielded(rw, false));
    let mut selected = List::new();
    for (position, value) in if_both.iter_mut().enumerate() {
        if value.defining_op(rw) != Some(*inner) {
            selected.push(position);
        } else if inner_else[value.position(rw)] == otherwise[position] {
            *value = inner_then[value.position(rw)];
        } else {
            return None;
        }
    }
    let both = arith::AndI::create(rw, op.condition(rw), inner.condition(rw)).result(rw);
    let select = |&at: &usize| arith::Select::create(rw, op.condition(rw), if_both[at], otherwise[at]).result(rw);
    let selections: List<Value> = selected.iter().map(select).collect();
    let merged = If::create(rw, &op.result_types(rw), both);
    rw.move_blocks(inner.then_region(rw), merged.then_region(rw), None);
    rw.set_operands(terminator_of(rw, merged.then_region(rw)), &if_both);
    if !otherwise.is_empty() {
        rw.move_blocks(op.else_region(rw), merged.else_region(rw), None);
    }
    let mut results = merged.results(rw);
    selected.into_iter().zip(selections).for_each(|(position, selection)| results[position] = selection);
    Some(rw.replace(op, results))
}

/// Whether an op that can make poison is among the nearest ops that `value` is computed from.
fn has_poison_source(ir: &Ir, value: Value) -> bool {
    let has_flags = |op: Op| {
        let flags = op.attribute(ir, "overflowFlags").and_then(|flags| flags.as_dialect()?.1.first()?.as_i64());
        flags.is_some_and(|bits| bits != 0)
    };
    let shifts_by_variable = |op: Op| {
        (op.is::<arith::ShLI>(ir) || op.is::<arith::ShRSI>(ir) || op.is::<arith::ShRUI>(ir))
            && constant_value(ir, op.operand(ir, 1)).is_none()
    };
    let mut sources: Vec<Op> = value.defining_op(ir).into_iter().collect();
    for position in 0..POISON_SEARCH_LIMIT {
        let Some(&op) = sources.get(position) else { break };
        if op.is::<ub::Poison>(ir) || has_flags(op) || shifts_by_variable(op) {
            return true;
        }
        sources.extend(op.iter_operands(ir).filter_map(|operand| operand.defining_op(ir)));
    }
    false
}

/// if (c) { use(c) } else { use(c) } => if (c) { use(true) } else { use(false) }
fn propagate_condition(op: If, rw: &mut Rewriter) -> Option<Rewritten> {
    let condition = Some(op.condition(rw)).filter(|&condition| constant_value(rw, condition).is_none())?;
    let mut changed = None;
    for holds in [false, true] {
        let uses = uses_in(rw, condition, op.branch(rw, holds));
        if !uses.is_empty() {
            let known = boolean(rw, holds);
            changed = redirect(rw, &uses, known);
        }
    }
    changed
}

/// A result that both regions take from outside => select(c, a, b)
fn select_outer_values(op: If, rw: &mut Rewriter) -> Option<Rewritten> {
    let pairs: List<(Value, Value)> = op.yielded(rw, true).into_iter().zip(op.yielded(rw, false)).collect();
    let is_inner = |value: Value| value.parent_region(rw).and_then(|region| region.parent_op(rw)) == Some(*op);
    let stays: List<bool> = pairs.iter().map(|&(a, b)| is_inner(a) || is_inner(b)).collect();
    if !stays.contains(&false) {
        return None;
    }
    let condition = op.condition(rw);
    let select = |(&(a, b), &stays): (&(Value, Value), &bool)| {
        (!stays).then(|| if a == b { a } else { arith::Select::create(rw, condition, a, b).result(rw) })
    };
    let selections: List<Option<Value>> = pairs.iter().zip(&stays).map(select).collect();
    let (then, otherwise): (List<Value>, List<Value>) =
        pairs.iter().zip(&stays).filter_map(|(&pair, &stays)| stays.then_some(pair)).unzip();
    let new = If::wrap(rebuild_op(rw, *op, If::state(&types_of(rw, &then), condition)));
    rw.set_operands(terminator_of(rw, new.then_region(rw)), &then);
    rw.set_operands(terminator_of(rw, new.else_region(rw)), &otherwise);
    let mut remaining = new.results(rw).into_iter();
    let results: List<Value> =
        selections.into_iter().filter_map(|selection| selection.or_else(|| remaining.next())).collect();
    Some(rw.replace(op, results))
}

/// if (c) { a } else { } => if (c) { a }
fn drop_empty_else(op: If, rw: &mut Rewriter) -> Option<Rewritten> {
    let otherwise = op.else_region(rw);
    if op.result_count(rw) > 0 || otherwise.is_empty(rw) || !does_nothing(rw, otherwise) {
        return None;
    }
    let new = rebuild_op(rw, *op, OpState::like(rw, op));
    rw.clear_region(If::wrap(new).else_region(rw));
    Some(rw.replace(op, new))
}

/// if (c) { true } else { false } => c, and if (c) { false } else { true } => not c
fn result_from_condition(op: If, rw: &mut Rewriter) -> Option<Rewritten> {
    let (condition, mut changed) = (op.condition(rw), None);
    for (result, (a, b)) in op.results(rw).into_iter().zip(op.yielded(rw, true).into_iter().zip(op.yielded(rw, false)))
    {
        let replacement = match (constant_bool(rw, a), constant_bool(rw, b)) {
            _ if result.is_unused(rw) || result.ty(rw) != condition.ty(rw) => continue,
            (Some(true), Some(false)) => condition,
            (Some(false), Some(true)) => {
                let all_ones = boolean(rw, true);
                arith::XOrI::create(rw, condition, all_ones).result(rw)
            }
            _ => continue,
        };
        changed = Some(rw.replace_all_uses(result, replacement));
    }
    changed
}

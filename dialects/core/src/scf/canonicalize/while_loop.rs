//! Canonical forms of `scf.while`.

use terrace_dialects_base::arith;
use terrace_interfaces::{PatternSet, inline_region, rebuild_op};
use terrace_ir::{InsertionPoint, List, Rewriter, Rewritten, Value};

use super::boolean;
use super::conditional::{redirect, uses_in};
use crate::scf::access::does_nothing;
use crate::scf::loops::{add_arguments_like, append_operands, widen};
use crate::scf::{If, While};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(forwarded_condition_is_true);
    patterns.add(repeated_comparison);
    patterns.add(forward_arguments_in_order);
    patterns.add(move_if_into_body);
}

/// Each value that the condition passes on, with the argument that receives it in the second region.
fn passed_values(op: While, rw: &Rewriter) -> List<(Value, Value)> {
    op.condition_op(rw).args(rw).into_iter().zip(op.after(rw).arguments(rw)).collect()
}

/// condition(c) c: in the second region, that argument is true.
fn forwarded_condition_is_true(op: While, rw: &mut Rewriter) -> Option<Rewritten> {
    let (condition, mut known) = (op.condition_op(rw).condition(rw), None);
    for (passed, argument) in passed_values(op, rw) {
        if passed == condition && !argument.is_unused(rw) {
            let holds = *known.get_or_insert_with(|| boolean(rw, true));
            rw.replace_all_uses(argument, holds);
        }
    }
    known.map(|_| Rewritten)
}

/// condition(x < n) x: in the second region, `x < n` is true and `x >= n` is false.
fn repeated_comparison(op: While, rw: &mut Rewriter) -> Option<Rewritten> {
    let test = op.condition_op(rw).condition(rw).defined_by::<arith::CmpI>(rw)?;
    let (predicate, mut changed) = (test.predicate(rw), None);
    for (passed, argument) in passed_values(op, rw) {
        let operands: List<Value> =
            test.iter_operands(rw).map(|value| if value == passed { argument } else { value }).collect();
        let repeats = argument.uses(rw).filter(|used| used.position() == usize::from(operands[0] != argument));
        let repeats: List<arith::CmpI> = repeats.filter_map(|used| used.op().cast(rw)).collect();
        for repeat in repeats {
            if repeat.operands(rw) == operands && [predicate, predicate.inverted()].contains(&repeat.predicate(rw)) {
                rw.focus(repeat);
                let known = boolean(rw, repeat.predicate(rw) == predicate);
                changed = Some(rw.replace(repeat, known));
            }
        }
    }
    changed
}

/// If the condition passes on just the arguments of its region, it does so in their order.
fn forward_arguments_in_order(op: While, rw: &mut Rewriter) -> Option<Rewritten> {
    let (test, before) = (op.condition_op(rw), op.before_body(rw));
    let (passed, arguments) = (test.args(rw), before.arguments(rw));
    let places = passed.iter().map(|value| (value.defining_block(rw) == Some(before)).then(|| value.position(rw)));
    let places: List<usize> = places.collect::<Option<_>>()?;
    let mut sorted = places.clone();
    sorted.sort_unstable();
    if passed == arguments || !sorted.into_iter().eq(0..arguments.len()) {
        return None;
    }
    test.set_args(rw, &arguments);
    let after = op.after_body(rw);
    let (old, ordered) = (after.arguments(rw), add_arguments_like(rw, after, &arguments));
    for (&argument, &place) in old.iter().zip(&places) {
        rw.replace_all_uses(argument, ordered[place]);
    }
    rw.erase_arguments(after, |position| position < old.len());
    let state = While::state(&before.argument_types(rw), &op.inits(rw));
    let new = rebuild_op(rw, *op, state);
    Some(rw.replace(op, places.iter().map(|&place| new.result(rw, place)).collect::<List<_>>()))
}

/// while { r = if (c) { a } else { }; condition(c) r } do { b } => while { condition(c) } do { a; b }
fn move_if_into_body(op: While, rw: &mut Rewriter) -> Option<Rewritten> {
    let test = op.condition_op(rw);
    let guard = test.previous(rw)?.cast::<If>(rw)?;
    if guard.condition(rw) != test.condition(rw) || !does_nothing(rw, guard.else_region(rw)) {
        return None;
    }
    let (body, before, after) = (guard.then_region(rw), op.before(rw), op.after_body(rw));
    let receivers = passed_values(op, rw);
    let mut captured = body.captured_values(rw);
    captured.retain(|value| value.parent_region(rw) == Some(before));
    for (&value, argument) in captured.iter().zip(add_arguments_like(rw, after, &captured)) {
        redirect(rw, &uses_in(rw, value, body), argument);
    }
    append_operands(rw, *test, &captured);
    let otherwise = guard.yielded(rw, false);
    let computed = inline_region(rw, body, InsertionPoint::start(rw, after), &[]);
    // Each receiver is looked at, since one result may be passed on several times.
    for (passed, argument) in receivers {
        if passed.defining_op(rw) == Some(*guard) {
            rw.replace_all_uses(argument, computed[passed.position(rw)]);
        }
    }
    rw.replace(guard, otherwise);
    widen(rw, *op, &[], &captured);
    Some(Rewritten)
}

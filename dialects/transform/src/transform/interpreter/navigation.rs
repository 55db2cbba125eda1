//! The ops that find their way around the payload.

use terrace_dialects_linalg::linalg::StructuredOp;
use terrace_interfaces::LoopLike;
use terrace_ir::{Attribute, Ir, List, Op, Rewriter, Trait, Value};
use terrace_irdl::Natives;

use super::handles::deduplicate;
use super::{Member, Outcome, State, define_transform};
use crate::transform::{
    GetConsumersOfResult, GetDefiningOp, GetOperand, GetParentOp, GetProducerOfOperand, GetResult, Match,
    MatchInterface, MatchOperationName, Select,
};

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, get_consumers_of_result);
    define_transform(natives, get_defining_op);
    define_transform(natives, |op: GetOperand, state, rw| pick_values(*op, state, rw, Op::operands));
    define_transform(natives, get_parent_op);
    define_transform(natives, get_producer_of_operand);
    define_transform(natives, |op: GetResult, state, rw| pick_values(*op, state, rw, Op::results));
    define_transform(natives, match_operation_name);
    define_transform(natives, match_within);
    define_transform(natives, select);
}

fn is_listed(ir: &Ir, op: Op, names: &[Attribute]) -> bool {
    names.iter().any(|name| name.as_str() == Some(op.name(ir).as_str()))
}

fn nth(values: &[Value], position: i64) -> Option<Value> {
    values.get(usize::try_from(position).ok()?).copied()
}

fn select(op: Select, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let mut ops = state.ops(rw, op.target(script));
    ops.retain(|target| target.name(rw) == op.op_name(script));
    state.set_ops(rw, op.result(script), ops);
    Ok(())
}

fn match_operation_name(op: MatchOperationName, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let target = state.single_op(rw, op.operand_handle(state.script()))?;
    let matches = is_listed(rw, target, op.op_names(state.script()));
    if matches { Ok(()) } else { Err(state.failure_on(rw, target, "found the wrong operation name")) }
}

fn implements(ir: &Ir, op: Op, interface: MatchInterface) -> bool {
    match interface {
        MatchInterface::LinalgOp => StructuredOp::of(ir, op).is_some(),
        MatchInterface::LoopLikeInterface => op.interface::<dyn LoopLike>(ir).is_some(),
        MatchInterface::TilingInterface => terrace_tiling::tiling_of(ir, op).is_some(),
    }
}

fn match_within(op: Match, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let attributes = op.op_attrs(script).unwrap_or_default().entries();
    let mut found = state.single_op(rw, op.target(script))?.post_order(rw);
    found.retain(|&inner| {
        let operand_types = || inner.iter_operands(rw).map(|operand| Attribute::of_type(operand.ty(rw)));
        let takes = |types: &[Attribute]| match types {
            [only] => operand_types().all(|ty| ty == *only),
            _ => operand_types().eq(types.iter().copied()),
        };
        op.ops(script).is_none_or(|names| is_listed(rw, inner, names))
            && op.interface(script).is_none_or(|interface| implements(rw, inner, interface))
            && attributes.iter().all(|&(name, value)| inner.attribute(rw, name.as_str()) == Some(value))
            && op.filter_result_type(script).is_none_or(|ty| inner.result_types(rw)[..] == [ty])
            && op.filter_operand_types(script).is_none_or(takes)
    });
    state.set_ops(rw, op.results(script), found);
    Ok(())
}

fn get_parent_op(op: GetParentOp, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let (script, mut parents) = (state.script(), Vec::new());
    for target in state.ops(rw, op.target(script)) {
        let suits = |parent: &Op| {
            (!op.isolated_from_above(script) || parent.has_trait(rw, Trait::IsolatedFromAbove))
                && op.op_name(script).is_none_or(|name| parent.name(rw) == name)
        };
        match target.ancestors(rw).filter(suits).nth(op.nth_parent(script) as usize - 1) {
            Some(parent) => parents.push(Member::Op(parent)),
            None if op.allow_empty_results(script) => {}
            None => return Err(state.failure_on(rw, target, "could not find a parent op that meets its conditions")),
        }
    }
    if op.deduplicate(script) {
        deduplicate(&mut parents);
    }
    state.set(rw, op.parent(script), parents);
    Ok(())
}

fn get_producer_of_operand(op: GetProducerOfOperand, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let (script, targets) = (state.script(), state.ops(rw, op.target(state.script())));
    let position = op.operand_number(script);
    let producer = |target: Op| {
        let problem = || state.failure_on(rw, target, format_args!("could not find a producer for operand {position}"));
        nth(&target.operands(rw), position).and_then(|operand| operand.defining_op(rw)).ok_or_else(problem)
    };
    let producers = targets.into_iter().map(producer).collect::<Outcome<Vec<_>>>()?;
    state.set_ops(rw, op.producer(script), producers);
    Ok(())
}

fn get_consumers_of_result(op: GetConsumersOfResult, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    if state.ops(rw, op.target(script)).is_empty() {
        return Ok(());
    }
    let (target, position) = (state.single_op(rw, op.target(script))?, op.result_number(script));
    let result =
        nth(&target.results(rw), position).ok_or_else(|| state.error(format!("finds no result {position}")))?;
    let users: Vec<Op> = result.users(rw).collect();
    state.set_ops(rw, op.consumers(script), users);
    Ok(())
}

fn get_defining_op(op: GetDefiningOp, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let values = state.values(rw, op.target(state.script()));
    let ops: Option<Vec<Op>> = values.into_iter().map(|value| value.defining_op(rw)).collect();
    let ops = ops.ok_or_else(|| state.failure("cannot get the defining op of a block argument"))?;
    state.set_ops(rw, op.result(state.script()), ops);
    Ok(())
}

/// Those of the `values_of` each target that the op's positions name. A negative one counts from the end.
fn pick_values(op: Op, state: &mut State, rw: &mut Rewriter, values_of: fn(Op, &Ir) -> List<Value>) -> Outcome {
    let (script, mut picked) = (state.script(), Vec::new());
    let positions = op.attribute(script, "raw_position_list").and_then(Attribute::as_i64_array).unwrap_or_default();
    let takes_rest = ["is_all", "is_inverted"].iter().any(|name| op.attribute(script, name).is_some());
    for target in state.ops(rw, op.operand(script, 0)) {
        let values = values_of(target, rw);
        let (mut is_named, mut named) = (vec![false; values.len()], Vec::new());
        for &position in positions {
            let index = usize::try_from(if position < 0 { position + values.len() as i64 } else { position }).ok();
            let Some(index) = index.filter(|&index| is_named.get(index) == Some(&false)) else {
                return Err(state.failure_on(
                    rw,
                    target,
                    format_args!("has position {position} twice or out of range"),
                ));
            };
            is_named[index] = true;
            named.push(values[index]);
        }
        let rest = values.iter().zip(is_named).filter(|(_, is_named)| !is_named).map(|(&value, _)| value);
        picked.extend(if takes_rest { rest.collect() } else { named });
    }
    state.set(rw, op.result(script, 0), picked.into_iter().map(Member::Value));
    Ok(())
}

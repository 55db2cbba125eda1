//! The ops that make handles of other handles, and that work on parameters.

use rustc_hash::FxHashSet;
use terrace_ir::{Attribute, Rewriter};
use terrace_irdl::Natives;

use super::{Member, Outcome, State, define_transform};
use crate::transform::{
    Cast, GetType, MatchCmpIPredicate, MatchParamCmpI, MergeHandles, NumAssociations, ParamConstant, Replicate,
    SplitHandle,
};

/// The most members that merging or replicating may give a handle.
const MAX_MEMBERS: usize = 1 << 24;

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, cast);
    define_transform(natives, compare_params);
    define_transform(natives, get_type);
    define_transform(natives, merge_handles);
    define_transform(natives, num_associations);
    define_transform(natives, param_constant);
    define_transform(natives, replicate);
    define_transform(natives, split_handle);
}

pub(super) fn deduplicate(members: &mut Vec<Member>) {
    let mut seen = FxHashSet::default();
    members.retain(|&member| seen.insert(member));
}

fn check_length(state: &State, length: usize) -> Outcome {
    match length {
        0..=MAX_MEMBERS => Ok(()),
        _ => Err(state.error(format_args!("would give a handle more than {MAX_MEMBERS} members")).into()),
    }
}

fn cast(op: Cast, state: &mut State, rw: &mut Rewriter) -> Outcome {
    state.bind(&[op.output(state.script())], state.operands(rw, *op));
    Ok(())
}

fn split_handle(op: SplitHandle, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let (whole, results) = (state.contents(rw, op.handle(script)), op.results(script));
    let (count, overflow) = (whole.members.len(), op.overflow_result(script));
    let may_be_short = !op.fail_on_payload_too_small(script) || count == 0 && op.pass_through_empty_handle(script);
    if count > results.len() && overflow.is_none() || count < results.len() && !may_be_short {
        return Err(state.failure(format_args!("splits a handle of {count} members into {}", results.len())));
    }
    let mut parts = vec![whole.part(&[]); results.len()];
    for (position, &member) in whole.members.iter().enumerate() {
        let part = overflow.filter(|_| position >= results.len()).map_or(position, |part| part as usize);
        parts[part].members.push(member);
    }
    state.bind(&results, parts);
    Ok(())
}

fn merge_handles(op: MergeHandles, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let (script, mut members) = (state.script(), Vec::new());
    for handle in op.handles(script) {
        members.extend(state.members(rw, handle));
        check_length(state, members.len())?;
    }
    if op.deduplicate(script) {
        deduplicate(&mut members);
    }
    state.set(rw, op.result(script), members);
    Ok(())
}

fn replicate(op: Replicate, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let times = state.members(rw, op.pattern(script)).len();
    for (handle, result) in op.handles(script).into_iter().zip(op.replicated(script)) {
        let members = state.members(rw, handle);
        check_length(state, members.len().saturating_mul(times))?;
        state.set(rw, result, members.repeat(times));
    }
    Ok(())
}

fn num_associations(op: NumAssociations, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let count = state.members(rw, op.handle(state.script())).len();
    state.set(rw, op.num(state.script()), [Member::Param(Attribute::i64(count as i64))]);
    Ok(())
}

fn param_constant(op: ParamConstant, state: &mut State, rw: &mut Rewriter) -> Outcome {
    state.set(rw, op.param(state.script()), [Member::Param(op.value(state.script()))]);
    Ok(())
}

fn get_type(op: GetType, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let types = state.values(rw, op.value(script)).into_iter().map(|value| value.ty(rw));
    let types = types.map(|ty| if op.elemental(script) { ty.element_or_self() } else { ty });
    let params: Vec<_> = types.map(|ty| Member::Param(Attribute::of_type(ty))).collect();
    state.set(rw, op.type_param(script), params);
    Ok(())
}

fn compare_params(op: MatchParamCmpI, state: &mut State, _: &mut Rewriter) -> Outcome {
    let script = state.script();
    let (params, references) = (state.params(op.param(script)), state.params(op.reference(script)));
    if params.len() != references.len() {
        return Err(state.failure(format_args!("compares {} parameters with {}", params.len(), references.len())));
    }
    for (param, reference) in params.into_iter().zip(references) {
        let Some((left, right)) = param.as_i64().zip(reference.as_i64()).filter(|_| param.ty() == reference.ty())
        else {
            return Err(state.error(format_args!("needs integers of one type, not {param} and {reference}")).into());
        };
        let (holds, relation) = match op.predicate(script) {
            MatchCmpIPredicate::Eq => (left == right, "equal to"),
            MatchCmpIPredicate::Ne => (left != right, "not equal to"),
            MatchCmpIPredicate::Lt => (left < right, "less than"),
            MatchCmpIPredicate::Le => (left <= right, "less than or equal to"),
            MatchCmpIPredicate::Gt => (left > right, "greater than"),
            MatchCmpIPredicate::Ge => (left >= right, "greater than or equal to"),
        };
        if !holds {
            return Err(state.failure(format_args!("expected parameter to be {relation} {right}, got {left}")));
        }
    }
    Ok(())
}

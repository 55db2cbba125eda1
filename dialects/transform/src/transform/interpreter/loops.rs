//! The ops that transform loops.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use terrace_dialects_core::{affine, scf};
use terrace_interfaces::{EffectKind, LoopLike, all_effects, underlying_buffer};
use terrace_ir::{Ir, Op, Rewriter, Rewritten, Value};
use terrace_irdl::Natives;

use super::{Failure, Outcome, State, define_transform};
use crate::transform::{ForallToFor, ForallToParallel, Pipeline, PromoteIfOneIteration, Unroll, UnrollAndJam};

/// The most ops that unrolling one loop may make.
const MAX_UNROLLED_OPS: u64 = 1 << 22;

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, forall_to_for);
    define_transform(natives, forall_to_parallel);
    define_transform(natives, pipeline);
    define_transform(natives, promote_if_one_iteration);
    define_transform(natives, |op: Unroll, state, rw| repeat_body(state, rw, op.factor(state.script()), unroll));
    define_transform(natives, |op: UnrollAndJam, state, rw| {
        repeat_body(state, rw, op.factor(state.script()), unroll_and_jam)
    });
}

fn promote_if_one_iteration(_: PromoteIfOneIteration, state: &mut State, rw: &mut Rewriter) -> Outcome {
    state.apply_to_each(rw, |state, rw, target| {
        let model = target.interface::<dyn LoopLike>(rw).ok_or_else(|| state.failure_on(rw, target, "needs a loop"))?;
        model.promote_single_iteration(rw, target);
        Ok([])
    })
}

fn unroll(rw: &mut Rewriter, op: Op, factor: u64) -> Option<Rewritten> {
    match op.cast(rw) {
        Some(op) => super::unroll::unroll_by(rw, op, factor),
        None => affine::unroll_by(rw, op.cast(rw)?, factor),
    }
}

fn unroll_and_jam(rw: &mut Rewriter, op: Op, factor: u64) -> Option<Rewritten> {
    match op.cast(rw) {
        Some(op) => super::jam::unroll_and_jam(rw, op, factor),
        None => affine::unroll_and_jam(rw, op.cast(rw)?, factor),
    }
}

fn repeat_body(
    state: &mut State,
    rw: &mut Rewriter,
    factor: i64,
    repeat: fn(&mut Rewriter, Op, u64) -> Option<Rewritten>,
) -> Outcome {
    state.apply_to_each(rw, |state, rw, target| {
        let is_small = (target.walk(rw).count() as u64).saturating_mul(factor as u64) <= MAX_UNROLLED_OPS;
        let is_loop = target.is::<scf::For>(rw) || target.is::<affine::For>(rw);
        if is_loop && is_small && (repeat(rw, target, factor as u64).is_some() || factor == 1) {
            return Ok([]);
        }
        Err(state.failure_on(rw, target, format_args!("failed to unroll by {factor}")))
    })
}

/// The one `scf.forall` that the step is to turn into `loops_for` its rank many loops.
fn single_forall(state: &State, rw: &mut Rewriter, loops_for: fn(usize) -> usize) -> Outcome<scf::Forall> {
    let (step, script) = (state.step(), state.script());
    let target = state.single_op(rw, step.operand(script, 0))?;
    let forall = target.cast::<scf::Forall>(rw).ok_or_else(|| state.failure_on(rw, target, "needs an 'scf.forall'"))?;
    let (loops, results) = (loops_for(forall.rank(rw)), step.result_count(script));
    if loops != results {
        return Err(state.failure_on(rw, target, format_args!("makes {loops} loops, but has {results} results")));
    }
    Ok(forall)
}

/// Converts `forall`, and gives the step's results the outermost loops that come of it.
fn convert_forall(
    state: &mut State,
    rw: &mut Rewriter,
    forall: scf::Forall,
    convert: fn(scf::Forall, &mut Rewriter) -> Rewritten,
) -> Outcome {
    let next = forall.next(rw);
    let block = forall.parent_block(rw);
    state.rewrite(rw, *forall, |_, rw| Ok(convert(forall, rw)))?;
    let mut outer = next.map_or_else(|| block?.last_op(rw), |next| next.previous(rw));
    for result in state.step().results(state.script()) {
        state.set_ops(rw, result, outer);
        outer = outer.and_then(|op| op.region(rw, 0).ops(rw).find(|inner| inner.is::<scf::For>(rw)));
    }
    Ok(())
}

fn forall_to_for(_: ForallToFor, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let forall = single_forall(state, rw, |rank| rank)?;
    if !forall.writes_only_slices(rw) {
        return Err(state.failure_on(rw, *forall, "needs a loop whose writes are all insertions of slices"));
    }
    convert_forall(state, rw, forall, scf::forall_to_for)
}

fn forall_to_parallel(_: ForallToParallel, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let forall = single_forall(state, rw, |_| 1)?;
    if forall.result_count(rw) > 0 || forall.rank(rw) == 0 {
        return Err(state.failure_on(rw, *forall, "needs a loop with dimensions, and without shared outputs"));
    }
    convert_forall(state, rw, forall, scf::forall_to_parallel)
}

/// Starts each op as soon as its operands are ready. `None` if that takes too many stages.
fn modulo_schedule(ir: &Ir, op: scf::For, interval: u64, read_latency: u64) -> Option<scf::Schedule> {
    let (mut ready, mut slots) = (FxHashMap::<Op, u64>::default(), BTreeMap::<u64, scf::Schedule>::new());
    for inner in op.body(ir).ops_without_terminator(ir) {
        let producers = inner.walk(ir).flat_map(|user| user.operands(ir)).filter_map(|used| used.defining_op(ir));
        let start = producers.filter_map(|producer| ready.get(&producer).copied()).max().unwrap_or(0);
        let latency = if inner.name(ir) == "vector.transfer_read" { read_latency } else { 1 };
        ready.insert(inner, start.checked_add(latency)?);
        let stage = Some(start / interval).filter(|&stage| stage < scf::MOST_STAGES as u64)?;
        slots.entry(start % interval).or_default().push((inner, stage as usize));
    }
    Some(slots.into_values().flatten().collect())
}

/// Whether each buffer that is written is used by no other op. Buffers are taken to differ unless they view one value.
fn has_independent_accesses(ir: &Ir, schedule: &scf::Schedule) -> bool {
    let mut users = FxHashMap::<Value, (Op, bool)>::default();
    schedule.iter().all(|&(op, _)| {
        let mut is_independent = |effect: &terrace_interfaces::Effect| {
            let writes = effect.kind() != EffectKind::Read;
            let first = effect.value().map(|buffer| users.entry(underlying_buffer(ir, buffer)).or_insert((op, writes)));
            first.is_some_and(|(first, written)| {
                *written |= writes;
                *first == op || !*written
            })
        };
        all_effects(ir, op).is_some_and(|effects| effects.iter().all(&mut is_independent))
    })
}

fn pipeline(op: Pipeline, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let (interval, latency) = (op.iteration_interval(state.script()), op.read_latency(state.script()));
    if interval < 1 || latency < 0 {
        return Err(state.error("needs a positive interval, and a latency that is not negative").into());
    }
    state.apply_to_each(rw, |state, rw, target| {
        let scheduled =
            target.cast(rw).and_then(|op| Some((op, modulo_schedule(rw, op, interval as u64, latency as u64)?)));
        let (op, schedule) = scheduled.ok_or_else(|| state.failure_on(rw, target, "needs too many stages"))?;
        if !has_independent_accesses(rw, &schedule) {
            return Err(state.failure_on(rw, target, "would reorder accesses to a buffer that is written"));
        }
        let options = scf::PipelineOptions::default().with_supports_dynamic_loops(true);
        let kernel = scf::pipeline_loop(rw, op, &schedule, &options);
        Ok([kernel.map_err(Failure::Silenceable)?.into_iter().map(Op::from).collect()])
    })
}

//! `scf.parallel` and `scf.forall`.
//!
//! The body of a loop that is worth threads becomes a function, which the runtime calls for each *task*: a range of
//! the iterations of the outer dimensions. Tasks depend on the amount of work and not on the threads, and their
//! reductions are merged in order, so results are the same on any number of threads.

mod work;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use rustc_hash::FxHashSet;
use terrace_dialects_core::scf;
use terrace_interfaces::{LoopBounds, constant_value};
use terrace_ir::{Ir, List, Op, Region, Type, TypedOp, Value};
use terrace_runtime::native::{MOST_TASKS, Service, WORK_OF_A_TASK};

use super::control::block_arguments;
use super::structured::{count, loop_nest};
use super::{Parts, Rule, Translator};
use crate::program::Compiled;
use crate::repr::{Repr, WORD, parts_of};

/// Outer dimensions are split among tasks until they have this many iterations.
const ENOUGH_ITERATIONS: u64 = 64;
/// The frame has room for this many bytes from each task.
const LARGEST_TOTALS: usize = 256;

pub(super) static RULES: &[Rule] = &[
    Rule(scf::Parallel::NAME, |t, op| {
        let (ir, typed) = (t.ir, scf::Parallel::wrap(op));
        let reductions = typed.terminator(ir).reductions(ir).into_iter().zip(op.result_types(ir)).collect();
        Nest { op, bounds: &typed.bounds(ir), reductions, initial: &typed.init_vals(ir) }.emit(t)
    }),
    // Shared outputs are tensors, and so have been refused.
    Rule(scf::Forall::NAME, |t, op| {
        Nest { op, bounds: &scf::Forall::wrap(op).bounds(t.ir), reductions: List::new(), initial: &[] }.emit(t)
    }),
];

struct Nest<'a> {
    op: Op,
    bounds: &'a [LoopBounds],
    reductions: List<(Region, Type)>,
    initial: &'a [Value],
}

impl Nest<'_> {
    fn emit(&self, t: &mut Translator) -> Compiled<Parts> {
        let ir = t.ir;
        if self.is_worth_threads(t) {
            let is_enough = |&outer: &usize| work::nest_trips(ir, &self.bounds[..outer]) >= ENOUGH_ITERATIONS;
            return self.emit_tasks(t, (1..self.bounds.len()).find(is_enough).unwrap_or(self.bounds.len()));
        }
        loop_nest(t, self.bounds, &t.all_parts(self.initial), &mut |t, arguments| {
            let (counts, totals) = arguments.split_at(self.bounds.len());
            let terms = self.iteration(t, counts)?;
            self.reduce(t, totals, &terms)
        })
    }

    fn is_worth_threads(&self, t: &Translator) -> bool {
        let (ir, results) = (t.ir, self.op.result_types(t.ir));
        let is_static = self.bounds.iter().all(|&bounds| work::trip_count(ir, bounds).is_some());
        let total = || work::nest_trips(ir, self.bounds).saturating_mul(work::work_inside(ir, self.op));
        !t.is_task
            && !self.bounds.is_empty()
            && (!is_static || total() >= 2 * WORK_OF_A_TASK)
            && !results.iter().any(|ty| ty.is_memref())
            && size_of_parts(&parts_of(&results)) <= LARGEST_TOTALS
            && work::ignores_order(ir, self.op)
    }

    /// Gives the terms of the reductions.
    fn iteration(&self, t: &mut Translator, counts: &[clif::Value]) -> Compiled<Parts> {
        t.allocation_scope(self.op.region(t.ir, 0), counts, &self.op.result_types(t.ir))
    }

    fn reduce(&self, t: &mut Translator, totals: &[clif::Value], terms: &[clif::Value]) -> Compiled<Parts> {
        let mut next = Parts::new();
        for &(reduction, ty) in &self.reductions {
            let own = next.len()..next.len() + Repr::known(ty).parts().len();
            next.extend(t.region(reduction, &[&totals[own.clone()], &terms[own]].concat(), &[ty])?);
        }
        Ok(next)
    }

    /// The types of a partial result: whether it has any terms yet, and its totals. It has none without reductions.
    fn partial_types(&self, ir: &Ir) -> List<clif::Type> {
        let flag = (!self.reductions.is_empty()).then_some(types::I8);
        flag.into_iter().chain(parts_of(&self.op.result_types(ir))).collect()
    }

    /// The partial result of `partial` and then `terms`.
    fn extend(&self, t: &mut Translator, partial: &[clif::Value], terms: &[clif::Value]) -> Compiled<Parts> {
        let Some((&has_terms, totals)) = partial.split_first() else { return Ok(Parts::new()) };
        let (merge, done, yes) = (t.b.create_block(), t.block_with(&self.partial_types(t.ir)), t.int(types::I8, 1));
        t.b.ins().brif(has_terms, merge, &[], done, &block_arguments(&[&[yes], terms].concat()));
        t.enter(merge);
        let merged = self.reduce(t, totals, terms)?;
        t.jump(done, &[&[yes], &merged[..]].concat());
        Ok(t.enter(done))
    }

    /// Splits the first `outer` dimensions among tasks.
    fn emit_tasks(&self, t: &mut Translator, outer: usize) -> Compiled<Parts> {
        let (ir, partial_types) = (t.ir, self.partial_types(t.ir));
        let (trips, mut iterations) = (trip_counts(t, &self.bounds[..outer]), t.word(1));
        trips.iter().for_each(|&trips| iterations = t.b.ins().imul(iterations, trips));
        let captured = captured_values(ir, self.op);
        let partials = t.stack_buffer(MOST_TASKS * size_of_parts(&partial_types));
        let passed: List<Value> = captured.iter().copied().filter(|&value| !is_constant(ir, value)).collect();
        let environment = t.spill(&[&[partials], &trips[..], &t.all_parts(&passed)].concat());

        let (address, signature) = (t.program.declare(), t.program.c_signature(&[WORD; 5], &[types::I8]));
        let known = t.allocations.for_task(&captured);
        t.program.define(self.op, address, signature, &mut |task| {
            (task.is_task, task.allocations) = (true, known.clone());
            self.emit_task(task, outer, &captured)
        })?;
        let work = work::work_inside(ir, self.op).saturating_mul(work::nest_trips(ir, &self.bounds[outer..]));
        let function = t.load_address(address);
        let tasks = t.request_word(Service::Parallel(work), &[function, environment, iterations]);
        if self.reductions.is_empty() {
            return Ok(Parts::new());
        }
        let (first, one) = (t.load_parts(&partial_types, partials, 0), t.word(1));
        let merged = count(t, one, tasks, &first, &mut |t, arguments| {
            let place = partial_address(t, partials, arguments[0], &partial_types);
            let (next, so_far) = (t.load_parts(&partial_types, place, 0), &arguments[1..]);
            let (merge, done) = (t.b.create_block(), t.block_with(&partial_types));
            t.b.ins().brif(next[0], merge, &[], done, &block_arguments(so_far));
            t.enter(merge);
            let totals = self.reduce(t, &so_far[1..], &next[1..])?;
            t.jump(done, &[&so_far[..1], &totals[..]].concat());
            Ok(t.enter(done))
        })?;
        Ok(merged[1..].into())
    }

    /// Emits a function of the environment, the number of a task, its first iteration and its end. The environment has
    /// the address of the partial results, the trips of the outer dimensions, and the captured values.
    fn emit_task(&self, t: &mut Translator, outer: usize, captured: &[Value]) -> Compiled {
        let (ir, [environment, task, begin, end]) = (t.ir, [0, 1, 2, 3].map(|position| t.parameters[position]));
        let (constants, passed): (List<Value>, List<Value>) =
            captured.iter().copied().partition(|&one| is_constant(ir, one));
        let types: List<Type> = passed.iter().map(|value| value.ty(ir)).collect();
        let loaded = t.load_parts(&[&vec![WORD; 1 + outer][..], &parts_of(&types)].concat(), environment, 0);
        t.define(&passed, &loaded[1 + outer..]);
        constants.iter().filter_map(|value| value.defining_op(ir)).try_for_each(|op| t.emit(op))?;
        t.op = self.op;

        // Only the first task starts with the initial values.
        let is_first = (!self.reductions.is_empty()).then(|| t.not(task));
        let start: Parts = is_first.into_iter().chain(t.all_parts(self.initial)).collect();
        let partial = count(t, begin, end, &start, &mut |t, arguments| {
            let counts = delinearize(t, arguments[0], &loaded[1..1 + outer], self.bounds);
            loop_nest(t, &self.bounds[outer..], &arguments[1..], &mut |t, inner| {
                let (inner_counts, partial) = inner.split_at(self.bounds.len() - outer);
                let terms = self.iteration(t, &[&counts[..], inner_counts].concat())?;
                self.extend(t, partial, &terms)
            })
        })?;
        let place = partial_address(t, loaded[0], task, &self.partial_types(ir));
        t.store_parts(&partial, place);
        t.return_with(false, &[]);
        Ok(())
    }
}

fn size_of_parts(parts: &[clif::Type]) -> usize {
    parts.iter().map(|part| part.bytes() as usize).sum()
}

fn partial_address(t: &mut Translator, partials: clif::Value, task: clif::Value, types: &[clif::Type]) -> clif::Value {
    let distance = t.b.ins().imul_imm_u(task, size_of_parts(types) as i64);
    t.b.ins().iadd(partials, distance)
}

fn trip_counts(t: &mut Translator, bounds: &[LoopBounds]) -> Parts {
    let trips = |&bounds: &LoopBounds| {
        let ([lower, upper, step], zero, one) = (t.bounds(bounds), t.word(0), t.word(1));
        let runs = t.b.ins().icmp(IntCC::SignedLessThan, lower, upper);
        let is_stuck = t.compare_with(IntCC::SignedLessThan, step, 1);
        let fails = t.b.ins().band(runs, is_stuck);
        t.fail_if(fails, Service::Fail("has a step that is not positive".into()), &[]);
        let (length, step) = (t.b.ins().isub(upper, lower), t.b.ins().smax(step, one));
        let last = t.b.ins().isub(length, one);
        let steps = t.b.ins().udiv(last, step);
        let trips = t.b.ins().iadd(steps, one);
        t.b.ins().select(runs, trips, zero)
    };
    bounds.iter().map(trips).collect()
}

/// The counts of the first dimensions of `bounds`, which have these `trips`, in the iteration of this number.
fn delinearize(t: &mut Translator, mut number: clif::Value, trips: &[clif::Value], bounds: &[LoopBounds]) -> Parts {
    let mut counts: Parts = trips.into();
    for dimension in (0..trips.len()).rev() {
        let ([lower, _, step], mut position) = (t.bounds(bounds[dimension]), number);
        if dimension > 0 {
            let known = work::trip_count(t.ir, bounds[dimension]).filter(|&trips| trips > 0);
            let trips = known.map_or(trips[dimension], |trips| t.word(trips as i64));
            number = t.b.ins().udiv(position, trips);
            let whole = t.b.ins().imul(number, trips);
            position = t.b.ins().isub(position, whole);
        }
        let distance = t.b.ins().imul(position, step);
        counts[dimension] = t.b.ins().iadd(lower, distance);
    }
    counts
}

/// A task makes such a value again, so that its code can depend on it.
fn is_constant(ir: &Ir, value: Value) -> bool {
    constant_value(ir, value).is_some()
}

/// The values from outside `op` that it, or anything in it, uses.
fn captured_values(ir: &Ir, op: Op) -> Vec<Value> {
    let blocks = op.walk(ir).flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir));
    let arguments = blocks.flat_map(|block| block.arguments(ir));
    let mut seen: FxHashSet<Value> = arguments.chain(op.walk(ir).flat_map(|op| op.iter_results(ir))).collect();
    op.walk(ir).flat_map(|op| op.iter_operands(ir)).filter(|&value| seen.insert(value)).collect()
}

//! Writing out the prologue, the kernel and the epilogue.

use rustc_hash::FxHashMap;
use terrace_dialects_base::arith;
use terrace_ir::{Diagnostic, List, Mapping, Op, Rewriter, Value};

use super::bounds::Bounds;
use super::plan::{Plan, Task};
use super::{For, PipelineOptions, PipelinePart};

/// Replaces the loop of `plan`, which the insertion point must be just before.
pub(super) fn expand(rw: &mut Rewriter, plan: &Plan, options: &PipelineOptions) -> Result<For, Diagnostic> {
    let (old, last) = (plan.op, plan.last_stage);
    let bounds = Bounds::new(rw, old, last);
    let mut expander = Expander { plan, options, bounds: &bounds, history: FxHashMap::default() };
    expander.history.extend(plan.recurrences.iter().map(|one| ((one.argument, one.stage as isize - 1), one.init)));
    (0..last).try_for_each(|time| expander.emit(rw, PipelinePart::Prologue(time), None))?;

    let upper = bounds.ahead[if options.peels_epilogue { last } else { 0 }].limit;
    let (inits, mut outcome) = (expander.carried_into(last), Ok(()));
    let kernel =
        For::build(rw, [old.lower_bound(rw), upper, old.step(rw)], &inits, |rw, induction_variable, carried| {
            expander.resume_with(carried);
            outcome = expander.emit(rw, PipelinePart::Kernel, Some(induction_variable));
            if outcome.is_ok() { expander.carried_into(last + 1) } else { carried.into() }
        });
    outcome?;
    kernel.set_unsigned_cmp(rw, old.unsigned_cmp(rw));

    expander.resume_with(&kernel.iter_results(rw).collect::<List<_>>());
    let drained = if options.peels_epilogue { last } else { 0 };
    (0..drained).try_for_each(|step| expander.emit(rw, PipelinePart::Epilogue(step), None))?;
    let finals = plan
        .recurrences
        .iter()
        .map(|one| expander.history[&(one.argument, (last + one.stage.min(drained)) as isize - 1)]);
    rw.replace(old, finals.collect::<List<_>>());
    bounds.erase_unused(rw);
    Ok(kernel)
}

struct Expander<'a> {
    plan: &'a Plan,
    options: &'a PipelineOptions<'a>,
    bounds: &'a Bounds,
    /// What was made for a value of the old body at each time. All of the kernel counts as the time of the last stage,
    /// and the epilogue starts at that time again.
    history: FxHashMap<(Value, isize), Value>,
}

/// What a stage works with at one time. Each is made when it is first needed.
#[derive(Clone, Copy, Default)]
struct Iteration {
    induction_variable: Option<Value>,
    condition: Option<Value>,
}

impl Expander<'_> {
    /// The keys of what the kernel carries into `time`.
    fn carried_keys(&self, time: usize) -> impl Iterator<Item = (Value, isize)> {
        let ages =
            self.plan.lifetimes.iter().flat_map(|(&value, &lifetime)| (1..=lifetime).map(move |age| (value, age)));
        ages.map(move |(value, age)| (value, time as isize - age as isize))
    }

    fn carried_into(&self, time: usize) -> List<Value> {
        self.carried_keys(time).map(|key| self.history[&key]).collect()
    }

    fn resume_with(&mut self, carried: &[Value]) {
        self.history = self.carried_keys(self.plan.last_stage).zip(carried.iter().copied()).collect();
    }

    /// Copies the ops of the stages that are busy in `part`. `counter` is the kernel's induction variable.
    fn emit(&mut self, rw: &mut Rewriter, part: PipelinePart, counter: Option<Value>) -> Result<(), Diagnostic> {
        let (plan, last) = (self.plan, self.plan.last_stage);
        let (time, stages) = match part {
            PipelinePart::Prologue(time) => (time, 0..=time),
            PipelinePart::Kernel => (last, 0..=last),
            PipelinePart::Epilogue(step) => (last + step, step + 1..=last),
        };
        let mut iterations = vec![Iteration::default(); last + 1];
        if stages.contains(&0) && plan.fed_by.contains_key(&None) {
            let condition = self.condition(rw, &mut iterations[0], time, counter);
            self.feed_recurrences(rw, None, time, condition);
        }
        for task in plan.tasks.iter().filter(|task| stages.contains(&task.stage)) {
            let (iteration, steps) = (&mut iterations[task.stage], time - task.stage);
            let mut mapping = Mapping::new();
            if task.uses_induction_variable {
                let value = *iteration
                    .induction_variable
                    .get_or_insert_with(|| self.induction_variable(rw, part, steps, counter));
                mapping.map(plan.op.induction_variable(rw), value);
            }
            let condition = self.condition(rw, iteration, steps, counter);
            let results = self.copy(rw, task, (part, time), mapping, condition)?;
            self.history.extend(task.op.iter_results(rw).map(|result| (result, time as isize)).zip(results));
            self.feed_recurrences(rw, Some(task.op), time, condition);
        }
        Ok(())
    }

    fn induction_variable(&self, rw: &mut Rewriter, part: PipelinePart, steps: usize, counter: Option<Value>) -> Value {
        let ahead = &self.bounds.ahead[steps];
        match (counter, part) {
            (Some(counter), _) if steps == 0 => counter,
            (Some(counter), _) => arith::AddI::create(rw, counter, ahead.distance).result(rw),
            (None, PipelinePart::Prologue(_)) => ahead.in_prologue,
            (None, _) => ahead.in_epilogue,
        }
    }

    /// Whether the iteration that is `steps` ahead exists, unless it is sure to.
    fn condition(
        &self,
        rw: &mut Rewriter,
        iteration: &mut Iteration,
        steps: usize,
        counter: Option<Value>,
    ) -> Option<Value> {
        let ahead = &self.bounds.ahead[steps];
        let Some(counter) = counter else { return self.plan.may_be_short.then_some(ahead.exists) };
        let compare = || arith::CmpI::create(rw, counter, ahead.limit, self.bounds.is_below).result(rw);
        (steps > 0 && !self.options.peels_epilogue).then(|| *iteration.condition.get_or_insert_with(compare))
    }

    fn copy(
        &self,
        rw: &mut Rewriter,
        task: &Task,
        (part, time): (PipelinePart, usize),
        mut mapping: Mapping,
        condition: Option<Value>,
    ) -> Result<List<Value>, Diagnostic> {
        for &(value, age) in &task.inputs {
            mapping.map(value, self.history[&(value, time as isize - age as isize)]);
        }
        let copy = rw.clone_op(task.op, &mut mapping);
        (self.options.annotate)(rw, copy, part);
        let Some(condition) = condition else { return Ok(copy.results(rw)) };
        let results =
            (self.options.predicate)(rw, copy, condition).filter(|results| results.len() == task.op.result_count(rw));
        results.ok_or_else(|| task.op.error(rw, "cannot be predicated, so its loop cannot be pipelined"))
    }

    /// An iteration that does not exist leaves the carried values as they were.
    fn feed_recurrences(&mut self, rw: &mut Rewriter, producer: Option<Op>, time: usize, condition: Option<Value>) {
        let time = time as isize;
        for recurrence in self.plan.fed_by.get(&producer).into_iter().flatten() {
            let made = producer.map_or(recurrence.yielded, |_| self.history[&(recurrence.yielded, time)]);
            let choose = |condition| {
                arith::Select::create(rw, condition, made, self.history[&(recurrence.argument, time - 1)]).result(rw)
            };
            let next = condition.map_or(made, choose);
            self.history.insert((recurrence.argument, time), next);
        }
    }
}

//! Checking a schedule, and finding how long each value must be kept.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use terrace_interfaces::{Effect, own_effects};
use terrace_ir::{Diagnostic, Ir, List, Op, Trait, Value};

use super::{For, PipelineOptions};

/// The code grows with the square of the number of stages.
pub const MOST_STAGES: usize = 128;

/// An op of the body.
pub(super) struct Task {
    pub op: Op,
    pub stage: usize,
    /// The values of the body that it uses, but for the induction variable, and how many times ago each was made.
    pub inputs: List<(Value, usize)>,
    pub uses_induction_variable: bool,
}

/// A value that the loop carries. What is made for it at some time is for the *next* iteration.
#[derive(Clone, Copy)]
pub(super) struct Recurrence {
    pub argument: Value,
    pub init: Value,
    pub yielded: Value,
    /// The stage that makes `yielded`; 0 if that comes from outside the loop.
    pub stage: usize,
}

pub(super) struct Plan {
    pub op: For,
    pub last_stage: usize,
    pub tasks: Vec<Task>,
    pub recurrences: Vec<Recurrence>,
    /// The recurrences that each op feeds; under `None`, those that are fed from outside.
    pub fed_by: FxHashMap<Option<Op>, List<Recurrence>>,
    /// The values that the kernel carries, and for how many times.
    pub lifetimes: IndexMap<Value, usize>,
    /// Whether there may be fewer iterations than the prologue starts.
    pub may_be_short: bool,
}

/// When an op runs within one time: its stage, and its place in the order.
type Turn = (usize, usize);

impl Plan {
    pub fn new(ir: &Ir, op: For, schedule: &[(Op, usize)], options: &PipelineOptions) -> Result<Self, Diagnostic> {
        let turns = turns(ir, op, schedule)?;
        let last_stage = schedule.iter().map(|entry| entry.1).max().unwrap_or(0);
        let may_be_short = op.trip_count(ir).is_none_or(|count| count < last_stage as u64) && last_stage > 0;
        if may_be_short && !options.supports_dynamic_loops {
            return Err(refusal(ir, op, &format!("it is not known to have {last_stage} iterations or more")));
        }
        if op.step(ir).ty(ir).int_width().is_some_and(|width| last_stage.checked_shr(width).unwrap_or(0) > 0) {
            return Err(refusal(ir, op, "it has more stages than its induction variable can count"));
        }
        let (tasks, recurrences, fed_by, lifetimes) = Default::default();
        let mut plan = Self { op, last_stage, tasks, recurrences, fed_by, lifetimes, may_be_short };
        plan.find_recurrences(ir, &turns)?;
        schedule.iter().try_for_each(|entry| plan.add_task(ir, entry.0, &turns))?;
        Ok(plan)
    }

    fn find_recurrences(&mut self, ir: &Ir, turns: &FxHashMap<Op, Turn>) -> Result<(), Diagnostic> {
        let passed = self.op.init_args(ir).into_iter().zip(self.op.terminator(ir).operands(ir));
        for (argument, (init, yielded)) in self.op.iter_args(ir).into_iter().zip(passed) {
            if yielded.defining_block(ir) == Some(self.op.body(ir)) {
                return Err(refusal(ir, self.op, "it yields an argument of its body"));
            }
            let producer = yielded.defining_op(ir).filter(|producer| turns.contains_key(producer));
            let recurrence =
                Recurrence { argument, init, yielded, stage: producer.map_or(0, |producer| turns[&producer].0) };
            self.recurrences.push(recurrence);
            self.fed_by.entry(producer).or_default().push(recurrence);
            self.lifetimes.insert(argument, 1);
        }
        Ok(())
    }

    fn add_task(&mut self, ir: &Ir, op: Op, turns: &FxHashMap<Op, Turn>) -> Result<(), Diagnostic> {
        let ((stage, order), body) = (turns[&op], self.op.body(ir));
        let is_on_stack = |effect: &Effect| effect.resource().is_some_and(|resource| resource == Effect::STACK);
        if self.last_stage > 0 && own_effects(ir, op).is_some_and(|effects| effects.iter().any(is_on_stack)) {
            let error = refusal(ir, self.op, "stack memory does not outlive an iteration");
            return Err(error.with_note(op.location(ir), "it is allocated here"));
        }
        let mut task = Task { op, stage, inputs: List::new(), uses_induction_variable: false };
        for value in
            op.walk(ir).flat_map(|user| user.iter_operands(ir)).filter(|value| value.parent_block(ir) == Some(body))
        {
            let (source, iterations_ago) = match value.defining_block(ir).map(|_| value.position(ir)) {
                Some(0) => {
                    task.uses_induction_variable = true;
                    continue;
                }
                Some(position) => (self.recurrences[position - 1].yielded, 1),
                None => (value, 0),
            };
            let made = source.defining_op(ir).and_then(|producer| turns.get(&producer).copied());
            if made.is_some_and(|made| made >= (stage + iterations_ago, order)) {
                let error = refusal(ir, self.op, "the schedule uses a value before it is computed");
                return Err(error
                    .with_note(op.location(ir), "it is used here")
                    .with_note(source.location(ir), "it is computed here"));
            }
            let age = stage + iterations_ago - made.map_or(0, |made| made.0);
            task.inputs.push((value, age));
            if age > 0 {
                self.lifetimes.entry(value).and_modify(|longest| *longest = age.max(*longest)).or_insert(age);
            }
        }
        self.tasks.push(task);
        Ok(())
    }
}

fn refusal(ir: &Ir, op: For, reason: &str) -> Diagnostic {
    op.error(ir, format!("cannot be pipelined: {reason}"))
}

fn turns(ir: &Ir, op: For, schedule: &[(Op, usize)]) -> Result<FxHashMap<Op, Turn>, Diagnostic> {
    let (mut turns, body) = (FxHashMap::default(), op.body(ir));
    let blame = |culprit: Op, reason: &str| refusal(ir, op, reason).with_note(culprit.location(ir), "this is the op");
    for (order, &(task, stage)) in schedule.iter().enumerate() {
        if task.parent_block(ir) != Some(body) || task.has_trait(ir, Trait::Terminator) {
            return Err(blame(task, "only the ops directly in its body, and not its terminator, can have a stage"));
        }
        if stage >= MOST_STAGES {
            return Err(blame(task, &format!("a stage must be less than {MOST_STAGES}")));
        }
        if turns.insert(task, (stage, order)).is_some() {
            return Err(blame(task, "an op is scheduled twice"));
        }
    }
    let missing = body.ops_without_terminator(ir).find(|task| !turns.contains_key(task));
    missing.map_or(Ok(turns), |task| Err(blame(task, "an op of its body has no stage")))
}

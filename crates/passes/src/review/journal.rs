//! What each step did to the ops that carry attributes.

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use terrace_interfaces::Call;
use terrace_ir::{Diagnostic, Event, Ir, List, Op, OpPart, Value};

use super::place::Carried;

/// What happened to an op, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// Only its attributes may have changed.
    Relabeled,
    Modified,
    Erased,
    Replaced,
}

pub(super) struct Change {
    /// As they were before the step.
    pub carried: Carried,
    pub fate: Fate,
    /// The operands of a call that is gone, and what its callee carries.
    pub call: Option<(List<Value>, Option<Carried>)>,
}

/// The lengths of the logs.
#[derive(Clone, Copy, Default)]
struct Mark {
    changes: usize,
    created: usize,
    forwarded: usize,
    reports: usize,
}

#[derive(Clone, Copy, Default)]
struct Step {
    /// `None` for what happens outside any step.
    name: Option<&'static str>,
    root: Option<Op>,
    start: Mark,
    number: usize,
}

#[derive(Default)]
pub(super) struct Journal {
    step: Step,
    outer_steps: Vec<Step>,
    steps_begun: usize,
    transactions: Vec<Mark>,
    changes: Vec<Change>,
    /// Each new op, and the number of the step that made it.
    created: IndexMap<Op, usize, FxBuildHasher>,
    /// New ops that have inherited something.
    heirs: FxHashSet<Op>,
    /// What took the place of each result that was replaced.
    forwarded: IndexMap<Value, Value, FxBuildHasher>,
    /// The values whose uses are being moved, which changes none of their users.
    moving: FxHashSet<Value>,
    /// The op whose next announcement is of a change that leaves it the same op.
    relabeled: Option<Op>,
    reports: Vec<Diagnostic>,
}

impl Journal {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn record(&mut self, ir: &Ir, event: Event<'_>) {
        match event {
            Event::OpCreated(op) => _ = self.created.insert(op, self.step.number),
            Event::OpModifying { op, part } => {
                self.relabeled = (part != OpPart::Property).then_some(op);
                if part != OpPart::Location {
                    self.note(ir, op, Fate::Relabeled);
                }
            }
            Event::OpModified(op) if self.relabeled.take() != Some(op) => self.note(ir, op, Fate::Modified),
            Event::OperandChanged { op, old } if !self.moving.contains(&old) => self.note(ir, op, Fate::Modified),
            Event::OperandChanged { old, .. } if old.is_unused(ir) => _ = self.moving.remove(&old),
            Event::ValueReplaced { old, .. } => _ = self.moving.insert(old),
            Event::OpReplaced { op, with } => {
                self.moving.extend(op.iter_results(ir).filter(|result| !result.is_unused(ir)));
                self.forwarded.extend(op.iter_results(ir).zip(with).filter_map(|(old, new)| Some((old, (*new)?))));
                self.note(ir, op, Fate::Replaced);
            }
            Event::OpErased(op) => self.note(ir, op, Fate::Erased),
            Event::StepStarted { name, op } => {
                self.steps_begun += 1;
                let step = Step { name: Some(name), root: op, start: self.mark(), number: self.steps_begun };
                self.outer_steps.push(std::mem::replace(&mut self.step, step));
            }
            Event::StepFinished { .. } => self.step = self.outer_steps.pop().unwrap_or_default(),
            Event::TransactionStarted => self.transactions.push(self.mark()),
            Event::TransactionFinished { committed } => {
                if let Some(mark) = self.transactions.pop().filter(|_| !committed) {
                    self.changes.truncate(mark.changes);
                    self.created.truncate(mark.created);
                    self.forwarded.truncate(mark.forwarded);
                    self.reports.truncate(mark.reports);
                }
            }
            _ => {}
        }
    }

    fn mark(&self) -> Mark {
        Mark {
            changes: self.changes.len(),
            created: self.created.len(),
            forwarded: self.forwarded.len(),
            reports: self.reports.len(),
        }
    }

    fn note(&mut self, ir: &Ir, op: Op, fate: Fate) {
        let may_be_inlined = fate == Fate::Replaced || fate == Fate::Erased && self.step.root == Some(op);
        let call = op
            .interface::<dyn Call>(ir)
            .filter(|_| may_be_inlined)
            .map(|call| (call.arguments(ir, op), call.resolve(ir, op).map(|callee| Carried::by(ir, callee))));
        let (carried, callee) = (Carried::by(ir, op), call.as_ref().and_then(|call| call.1));
        let carries = !carried.is_empty() || callee.is_some_and(|callee| callee.signature.is_some());
        // What a step does to an op that it made itself is part of making that op.
        let is_draft = || self.created.get(&op) == Some(&self.step.number) && !self.heirs.contains(&op);
        if carries && (fate == Fate::Replaced || !is_draft()) {
            self.changes.push(Change { carried, fate, call });
        }
    }

    /// One change for each op that the current step touched.
    pub fn take_changes(&mut self) -> Vec<Change> {
        let mut by_op: IndexMap<Op, Change, FxBuildHasher> = IndexMap::default();
        for change in self.changes.drain(self.step.start.changes..) {
            match by_op.entry(change.carried.op) {
                Entry::Vacant(entry) => _ = entry.insert(change),
                Entry::Occupied(mut entry) if change.fate > entry.get().fate => {
                    let carried = entry.get().carried;
                    entry.insert(Change { carried, ..change });
                }
                Entry::Occupied(_) => {}
            }
        }
        by_op.into_values().collect()
    }

    pub fn step_name(&self) -> Option<&'static str> {
        self.step.name
    }

    /// The ops that were made since the current step began and are still there.
    pub fn created(&self, ir: &Ir) -> Vec<Op> {
        self.created[self.step.start.created..].keys().copied().filter(|op| op.is_alive(ir)).collect()
    }

    /// Those of [`Journal::created`] that no inner step made.
    pub fn created_directly(&self, ir: &Ir) -> Vec<Op> {
        let own = self.created[self.step.start.created..].iter().filter(|entry| *entry.1 == self.step.number);
        own.map(|entry| *entry.0).filter(|op| op.is_alive(ir)).collect()
    }

    pub fn is_new(&self, op: Op) -> bool {
        self.created.get_index_of(&op).is_some_and(|position| position >= self.step.start.created)
    }

    pub fn note_heir(&mut self, op: Op) {
        self.heirs.insert(op);
    }

    /// The value that stands for `old` by now. `known` spares following a long chain of replacements twice.
    pub fn successor(&self, ir: &Ir, old: Value, known: &mut FxHashMap<Value, Option<Value>>) -> Option<Value> {
        let (mut chain, mut current) = (Vec::new(), Some(old));
        while let Some(value) = current.filter(|value| !value.is_alive(ir)) {
            if let Some(&end) = known.get(&value) {
                current = end;
                break;
            }
            known.insert(value, None);
            chain.push(value);
            current = self.forwarded.get(&value).copied();
        }
        known.extend(chain.into_iter().map(|value| (value, current)));
        current
    }

    pub fn report(&mut self, report: Diagnostic) {
        self.reports.push(report);
    }

    pub fn into_reports(self) -> impl Iterator<Item = Diagnostic> {
        self.reports.into_iter()
    }
}

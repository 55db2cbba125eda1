//! Deciding, one operand at a time, which can stay in place.
//!
//! Keeping an operand in place unites alias sets and may add a write. The accesses within each set are known not to
//! conflict, so only pairs from different sets are tested, and only those whose spans overlap.

use rustc_hash::FxHashSet;
use terrace_interfaces::region_terminator;
use terrace_ir::{Diagnostic, List, Op, Use, Value};

use super::alias_sets::{AliasSet, AliasSets};
use super::conflicts::Conflict;
use super::interface::{defined_tensors, tensor_operands};
use super::order::Order;
use super::spans::Span;
use super::{Facts, Heuristic};

/// Which operands stay in place, and so which tensors share buffers.
pub struct Analysis<'a> {
    pub(super) facts: Facts<'a>,
    pub(super) order: Order<'a>,
    pub(super) sets: AliasSets,
    pub(super) in_place: FxHashSet<Use>,
    /// The other operands, in the order of the decisions.
    pub(super) conflicts: Vec<(Use, Conflict)>,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(facts: Facts<'a>, root: Op) -> Self {
        let (sets, in_place, conflicts) = Default::default();
        Self { order: Order::new(&facts, root), facts, sets, in_place, conflicts }
    }

    /// What is known apart from the decisions.
    pub fn facts(&self) -> &Facts<'a> {
        &self.facts
    }

    /// Whether two tensors may share a buffer.
    pub fn may_alias(&self, a: Value, b: Value) -> bool {
        self.sets.number(a) == self.sets.number(b)
    }

    /// The tensors that may share the buffer of `value`, itself included.
    pub fn aliases(&self, value: Value) -> impl Iterator<Item = Value> {
        self.sets.of(value).members.iter().copied()
    }

    /// Whether the buffer of `value` is written in place.
    pub fn is_written(&self, value: Value) -> bool {
        !self.sets.of(value).writes.is_empty()
    }

    /// Whether it may be.
    pub fn is_writable(&self, value: Value) -> bool {
        self.sets.of(value).read_only.is_none()
    }

    /// Decides the operands of `ops`, which come after the ops that they hold.
    pub(super) fn decide_all(&mut self, ops: &[Op]) -> Result<(), Diagnostic> {
        let ir = self.facts.ir();
        self.enter(ops);
        for operand in ops.iter().flat_map(|&op| tensor_operands(ir, op)) {
            if self.facts.model(operand.op()).is_some_and(|model| model.must_stay_in_place(&self.facts, operand)) {
                self.try_in_place(operand).map_err(|conflict| {
                    let message = format!("needs operand #{} in place, which is not possible", operand.position());
                    conflict.explain(ir, operand.op().error(ir, message))
                })?;
            }
        }
        for operand in self.in_heuristic_order(ops).into_iter().flat_map(|op| tensor_operands(ir, op)) {
            if !self.in_place.contains(&operand)
                && let Err(conflict) = self.try_in_place(operand)
            {
                self.conflicts.push((operand, conflict));
            }
        }
        ops.iter().flat_map(|op| op.iter_results(ir)).for_each(|result| self.find_equivalent(result));
        Ok(())
    }

    /// Gives each tensor a set, with its reads.
    fn enter(&mut self, ops: &[Op]) {
        let ir = self.facts.ir();
        for &op in ops {
            for value in defined_tensors(ir, op).into_iter().chain(tensor_operands(ir, op).map(|used| used.value(ir))) {
                if let Some(set) = self.sets.add(value).filter(|_| !self.facts.is_writable(value)) {
                    (set.read_only, set.has_read_only_result) = (Some(value), value.defining_op(ir).is_some());
                }
            }
            let shared = self.facts.model(op).map(|model| model.shared_results(&self.facts, op));
            shared.into_iter().flatten().for_each(|[a, b]| self.sets.unite(a, b));
        }
        // Backwards, so that it is already known whether the views of an operand are read.
        for operand in ops.iter().rev().flat_map(|&op| tensor_operands(ir, op)) {
            let (value, reader) = (operand.value(ir), operand.op());
            if !self.facts.is_needed(operand) {
                continue;
            }
            let origins = self.facts.origins(value);
            let definitions = origins.iter().filter(|origin| origin.is_defined);
            let lifetime = definitions.map(|origin| self.order.lifetime(origin.value, reader)).reduce(Span::join);
            let span = self.order.span(reader);
            self.sets.of_mut(value).reads.insert(lifetime.unwrap_or(span), operand, span.first);
        }
    }

    fn in_heuristic_order(&self, ops: &[Op]) -> Vec<Op> {
        match self.facts.options().heuristic {
            Heuristic::TopDown => ops.to_vec(),
            Heuristic::BottomUp => ops.iter().rev().copied().collect(),
            Heuristic::FromTerminators => {
                let (ir, mut seen, mut ordered) = (self.facts.ir(), FxHashSet::default(), Vec::new());
                for &terminator in ops.iter().filter(|&&op| region_terminator(ir, op).is_some()) {
                    let mut pending: Vec<Use> = tensor_operands(ir, terminator).collect();
                    while let Some(value) = pending.pop().map(|operand| operand.value(ir)) {
                        if let Some(op) = value.defining_op(ir).filter(|&op| seen.insert(op)) {
                            ordered.push(op);
                            pending.extend(self.facts.sources(value).iter().map(|source| source.0));
                        }
                    }
                }
                ordered.retain(|&op| op.parent_op(ir).is_some() && self.order.contains(ops[ops.len() - 1], op));
                let early: FxHashSet<Op> = ordered.iter().copied().collect();
                ordered.extend(ops.iter().rev().filter(|op| !early.contains(op)));
                ordered
            }
        }
    }

    fn try_in_place(&mut self, operand: Use) -> Result<(), Conflict> {
        let (value, aliases) = (operand.value(self.facts.ir()), self.facts.aliases(operand));
        let write = self.facts.writes(operand).then(|| self.set_of_write(operand));
        let mut values: List<Value> = aliases.iter().map(|alias| alias.value).chain([value]).collect();
        values.sort_by_key(|&value| self.sets.number(value));
        values.dedup_by_key(|value| self.sets.number(*value));
        let sets: List<&AliasSet> = values.iter().map(|&value| self.sets.of(value)).chain(&write).collect();
        if let Some(conflict) = self.conflict_among(&sets) {
            return Err(conflict);
        }
        drop(sets);
        self.in_place.insert(operand);
        aliases.iter().for_each(|alias| self.sets.unite(alias.value, value));
        if let Some(write) = write {
            let set = self.sets.of_mut(value);
            set.writes.absorb(write.writes);
            set.shared_write = set.shared_write.or(write.shared_write);
        }
        Ok(())
    }

    /// A set with nothing but the write through `operand`.
    fn set_of_write(&self, operand: Use) -> AliasSet {
        let (span, origins) = (self.order.span(operand.op()), self.facts.origins(operand.value(self.facts.ir())));
        let is_shared = self.facts.options().checks_parallel_regions
            && origins.iter().any(|origin| self.order.is_shared_by_threads(origin.value, operand.op()));
        let mut set = AliasSet { shared_write: is_shared.then_some(operand), ..AliasSet::default() };
        set.writes.insert(span, operand, span.first);
        set
    }

    /// What goes wrong if these sets become one.
    fn conflict_among(&self, sets: &[&AliasSet]) -> Option<Conflict> {
        let pairs =
            || sets.iter().flat_map(|&a| sets.iter().filter(move |&&b| !std::ptr::eq(a, b)).map(move |&b| (a, b)));
        let read_only = || {
            let is_written = sets.iter().any(|set| !set.writes.is_empty());
            sets.iter().find_map(|set| set.read_only).filter(|_| is_written).map(Conflict::ReadOnly)
        };
        let race = || {
            let is_read = sets.iter().any(|set| !set.reads.is_empty());
            sets.iter().find_map(|set| set.shared_write).filter(|_| is_read).map(Conflict::Race)
        };
        let overwritten = || {
            pairs().find_map(|(a, b)| a.reads.find_overlap(&b.writes, |read, write| self.conflict_between(read, write)))
        };
        let twice = |a: Use, b: Use| {
            (a.op() == b.op() && self.facts.model(a.op()).is_some()).then_some(Conflict::WrittenTwice(a))
        };
        let written_twice = || pairs().find_map(|(a, b)| a.writes.find_overlap(&b.writes, twice));
        read_only().or_else(race).or_else(overwritten).or_else(written_twice)
    }

    /// Notes the buffer that `result` is, if all that it may be is one and the same.
    fn find_equivalent(&mut self, result: Value) {
        let ir = self.facts.ir();
        if !result.ty(ir).is_tensor() {
            return;
        }
        let sources = self.facts.sources(result);
        let mut buffers = sources.iter().map(|(operand, alias)| {
            (alias.is_whole && self.in_place.contains(operand)).then(|| self.facts.representative(operand.value(ir)))
        });
        if let Some(Some(first)) = buffers.next()
            && buffers.all(|other| other == Some(first))
        {
            self.facts.equivalents.insert(result, first);
        }
    }
}

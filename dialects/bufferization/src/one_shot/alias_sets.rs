//! The sets of tensors that may share a buffer, each with the accesses to it.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use terrace_ir::{Use, Value};

use super::spans::SpanIndex;

/// Tensors that may share a buffer.
#[derive(Default)]
pub(super) struct AliasSet {
    pub members: VecDeque<Value>,
    /// The operands whose elements matter, each with the span in which a write could harm it.
    pub reads: SpanIndex,
    /// The operands that are written in place, each with the span of its op.
    pub writes: SpanIndex,
    /// A member that must not be written.
    pub read_only: Option<Value>,
    /// Whether such a member is the result of an op.
    pub has_read_only_result: bool,
    /// A write that several threads would make to the same buffer.
    pub shared_write: Option<Use>,
}

/// A partition of the tensors that were added.
#[derive(Default)]
pub(super) struct AliasSets {
    numbers: FxHashMap<Value, usize>,
    sets: Vec<AliasSet>,
}

impl AliasSets {
    /// Puts `value` in a set of its own, unless it has one. Gives that set if it is new.
    pub fn add(&mut self, value: Value) -> Option<&mut AliasSet> {
        if *self.numbers.entry(value).or_insert(self.sets.len()) != self.sets.len() {
            return None;
        }
        self.sets.push(AliasSet { members: [value].into(), ..AliasSet::default() });
        self.sets.last_mut()
    }

    /// A number that is the same for the members of one set.
    pub fn number(&self, value: Value) -> usize {
        self.numbers[&value]
    }

    pub fn of(&self, value: Value) -> &AliasSet {
        &self.sets[self.number(value)]
    }

    pub fn of_mut(&mut self, value: Value) -> &mut AliasSet {
        &mut self.sets[self.numbers[&value]]
    }

    /// Makes one set of two. The members of the set of `first` come first.
    pub fn unite(&mut self, first: Value, second: Value) {
        let (first, second) = (self.number(first), self.number(second));
        if first == second {
            return;
        }
        let keeps_first = self.sets[first].members.len() >= self.sets[second].members.len();
        let (kept, emptied) = if keeps_first { (first, second) } else { (second, first) };
        let other = std::mem::take(&mut self.sets[emptied]);
        self.numbers.extend(other.members.iter().map(|&member| (member, kept)));
        let set = &mut self.sets[kept];
        if keeps_first {
            set.members.extend(other.members);
        } else {
            other.members.into_iter().rev().for_each(|member| set.members.push_front(member));
        }
        set.reads.absorb(other.reads);
        set.writes.absorb(other.writes);
        set.read_only = set.read_only.or(other.read_only);
        set.has_read_only_result |= other.has_read_only_result;
        set.shared_write = set.shared_write.or(other.shared_write);
    }
}

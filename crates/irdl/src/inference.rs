//! Deriving the types that are not written from those that are.

use terrace_ir::{Arity, List, Type};

use crate::constraint::{Datum, Term};

/// A slot's value, once the slots that the term reads are known.
#[derive(Clone)]
pub(crate) struct Rule {
    pub target: usize,
    pub term: Term,
}

/// Rules in the order to try them. A rule whose inputs turn out to be absent is passed over for a later one.
pub(crate) struct Plan(Vec<Rule>);

impl Plan {
    /// What follows for `wanted` from the slots that are `known`, which grows to all that follows.
    pub fn new(rules: &[Rule], known: &mut [bool], wanted: impl Iterator<Item = usize>) -> Self {
        let given = known.to_vec();
        let mut waiting: Vec<&Rule> = rules.iter().filter(|rule| !given[rule.target]).collect();
        let mut ordered = Vec::new();
        loop {
            let is_ready = |rule: &mut &Rule| {
                let mut ready = true;
                rule.term.for_each_slot(&mut |slot| ready &= known[slot]);
                ready
            };
            let ready: Vec<&Rule> = waiting.extract_if(.., is_ready).collect();
            if ready.is_empty() {
                break;
            }
            ready.iter().for_each(|rule| known[rule.target] = true);
            ordered.extend(ready);
        }
        let mut needed = vec![false; known.len()];
        wanted.for_each(|slot| needed[slot] = true);
        let mut steps = Vec::new();
        for rule in ordered.into_iter().rev() {
            if needed[rule.target] {
                rule.term.for_each_slot(&mut |slot| needed[slot] = true);
                steps.push(rule.clone());
            }
        }
        steps.reverse();
        Self(steps)
    }

    /// The slots that its rules read, each once.
    pub fn inputs(&self) -> Vec<usize> {
        let mut inputs = Vec::new();
        self.0.iter().for_each(|rule| rule.term.for_each_slot(&mut |slot| inputs.push(slot)));
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    #[inline]
    pub fn run(&self, slots: &mut [Option<Datum>]) {
        for rule in &self.0 {
            if slots[rule.target].is_none() {
                slots[rule.target] = rule.term.evaluate(slots).filter(|&datum| datum != Datum::Unknown);
            }
        }
    }
}

/// What the slot of a group holds: its type, or the list of its types if it is variadic.
#[inline]
pub(crate) fn group_datum(arity: Arity, types: &[Type]) -> Option<Datum> {
    if arity == Arity::Variadic { Some(Datum::types(types)) } else { types.first().copied().map(Datum::Type) }
}

/// Appends the types that a slot gives to a group: a list as it is, and a single type `count` times.
#[inline]
pub(crate) fn extend_with_group(types: &mut List<Type>, slot: Option<Datum>, count: usize) -> Option<()> {
    match slot? {
        Datum::Type(ty) => types.extend(std::iter::repeat_n(ty, count)),
        Datum::Types(all) => types.extend_from_slice(all),
        _ => return None,
    }
    Some(())
}

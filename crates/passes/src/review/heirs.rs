//! Which ops inherit from one that is gone.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_interfaces::Cast;
use terrace_ir::{Attribute, Ir, List, Location, Name, Op, Trait, Value};

use super::journal::Journal;
use super::provenance::origin;
use crate::conversion::is_conversion_cast;

/// How an op can resemble another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Likeness {
    Name(Name),
    HasRegions,
    /// It has no results, and is a terminator or is not.
    Statement {
        is_terminator: bool,
    },
    Any,
}

/// The ways in which another op may resemble `op`, closest first.
fn likenesses(ir: &Ir, op: Op) -> impl Iterator<Item = Likeness> {
    let is_terminator = op.has_trait(ir, Trait::Terminator);
    let statement = (op.result_count(ir) == 0).then_some(Likeness::Statement { is_terminator });
    let holder = (op.region_count(ir) > 0).then_some(Likeness::HasRegions);
    [Some(Likeness::Name(op.name(ir))), holder, statement, Some(Likeness::Any)].into_iter().flatten()
}

/// The ops that one step created.
pub(super) struct Newcomers {
    pub ops: Vec<Op>,
    /// The first and the last of each kind that took each location.
    alike: FxHashMap<(Location, Likeness), (Op, Op)>,
    /// Those that took a location together with an attribute.
    copies: FxHashMap<(Location, Name, Attribute), List<Op>>,
    successors: FxHashMap<Value, Option<Value>>,
}

impl Newcomers {
    pub fn new(ir: &Ir, ops: Vec<Op>) -> Self {
        let (mut alike, mut copies) = (FxHashMap::default(), FxHashMap::<_, List<Op>>::default());
        for &op in ops.iter().filter(|&&op| !is_conversion_cast(ir, op)) {
            let location = origin(op.location(ir));
            likenesses(ir, op).for_each(|likeness| alike.entry((location, likeness)).or_insert((op, op)).1 = op);
            for &(name, value) in op.discardable(ir).entries() {
                copies.entry((location, name, value)).or_default().push(op);
            }
        }
        Self { ops, alike, copies, successors: FxHashMap::default() }
    }

    /// The new ops to which the rewrite itself copied an attribute of `old`.
    pub fn copies(&self, ir: &Ir, old: Op, name: Name, value: Attribute) -> &[Op] {
        self.copies.get(&(origin(old.location(ir)), name, value)).map_or(&[], |copies| copies)
    }

    pub fn heirs(&mut self, ir: &Ir, journal: &Journal, old: Op) -> List<Op> {
        let is_holder = old.region_count(ir) > 0;
        let mut definers = self.definers(ir, journal, &old.results(ir), old.interface::<dyn Cast>(ir).is_none());
        if definers.iter().any(|&op| journal.is_new(op)) {
            definers.retain(|op| journal.is_new(*op));
        }
        if is_holder && definers.iter().any(|&op| journal.is_new(op) && op.region_count(ir) > 0) {
            definers.retain(|op| op.region_count(ir) > 0);
            return definers;
        }
        if !is_holder && !definers.is_empty() {
            return definers;
        }
        let location = origin(old.location(ir));
        let counts = |likeness: &Likeness| match likeness {
            Likeness::Name(_) | Likeness::HasRegions => true,
            _ => old.result_count(ir) == 0 && !(is_holder && *likeness != Likeness::Any),
        };
        let closest = likenesses(ir, old).filter(counts).find_map(|likeness| {
            let &(first, last) = self.alike.get(&(location, likeness))?;
            Some(if is_holder && likeness != Likeness::Any { first } else { last })
        });
        closest.map_or(definers, |heir| List::from_slice(&[heir]))
    }

    /// The ops that define what stands for `values` by now, seen through the casts that only adapt their types.
    pub fn definers(&mut self, ir: &Ir, journal: &Journal, values: &[Value], skips_casts: bool) -> List<Op> {
        let successors = values.iter().filter_map(|&value| journal.successor(ir, value, &mut self.successors));
        let mut pending: Vec<Op> = successors.filter_map(|value| value.defining_op(ir)).collect();
        pending.reverse();
        let (mut seen, mut definers) = (FxHashSet::default(), List::new());
        while let Some(op) = pending.pop() {
            let sources = || op.iter_operands(ir).filter_map(|operand| operand.defining_op(ir));
            let is_adapter = || {
                let is_new_cast = skips_casts && journal.is_new(op) && op.interface::<dyn Cast>(ir).is_some();
                is_conversion_cast(ir, op) || is_new_cast && sources().any(|source| journal.is_new(source))
            };
            if seen.insert(op) {
                if is_adapter() { pending.extend(sources().rev()) } else { definers.push(op) }
            }
        }
        definers
    }
}

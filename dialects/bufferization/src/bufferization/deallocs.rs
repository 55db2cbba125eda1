//! Canonical forms of `dealloc`.

use rustc_hash::FxHashMap;
use terrace_dialects_base::arith;
use terrace_dialects_core::memref;
use terrace_interfaces::{EffectKind, PatternSet, constant_int, own_effects};
use terrace_ir::{Ir, List, Rewriter, Rewritten, Type, Value};

use super::Dealloc;

pub(crate) fn populate(patterns: &mut PatternSet) {
    patterns.add(repeated_buffers);
    patterns.add(repeated_retained);
    patterns.add(nothing_to_free);
    patterns.add(never_freed);
    patterns.add(base_of_allocation);
    patterns.add(allocation_only_freed);
}

impl Dealloc {
    /// Creates one from buffers with their conditions.
    pub fn build(rw: &mut Rewriter, entries: &[(Value, Value)], retained: &[Value]) -> Self {
        let (buffers, conditions): (List<Value>, List<Value>) = entries.iter().copied().unzip();
        let mut state = terrace_ir::OpState::new(<Self as terrace_ir::TypedOp>::definition());
        state.set_operand_groups(&[&buffers, &conditions, retained]);
        state.set_result_types(List::from_elem(Type::int(1), retained.len()));
        terrace_ir::TypedOp::wrap(rw.create(&state))
    }

    /// Each buffer that it may free, with its condition.
    pub fn entries(self, ir: &Ir) -> Vec<(Value, Value)> {
        self.memrefs(ir).into_iter().zip(self.conditions(ir)).collect()
    }

    /// Makes it free these buffers instead. `None` if they are those that it has.
    pub(crate) fn update_entries(self, rw: &mut Rewriter, entries: &[(Value, Value)]) -> Option<Rewritten> {
        let (buffers, conditions): (List<Value>, List<Value>) = entries.iter().copied().unzip();
        (entries != self.entries(rw)).then(|| {
            self.set_memrefs(rw, &buffers);
            self.set_conditions(rw, &conditions)
        })
    }
}

/// dealloc (m, m) if (a, b) => dealloc (m) if (a | b)
fn repeated_buffers(op: Dealloc, rw: &mut Rewriter) -> Option<Rewritten> {
    let (mut entries, mut places) = (Vec::new(), FxHashMap::default());
    for (buffer, condition) in op.entries(rw) {
        let place = *places.entry(buffer).or_insert(entries.len());
        match entries.get_mut(place) {
            None => entries.push((buffer, condition)),
            Some((_, earlier)) if *earlier == condition => {}
            Some((_, earlier)) => *earlier = arith::OrI::create(rw, *earlier, condition).result(rw),
        }
    }
    op.update_entries(rw, &entries)
}

/// retain (m, m) => retain (m)
fn repeated_retained(op: Dealloc, rw: &mut Rewriter) -> Option<Rewritten> {
    let (mut distinct, mut places) = (Vec::new(), FxHashMap::default());
    let place_of = |buffer: Value| {
        *places.entry(buffer).or_insert_with(|| {
            distinct.push(buffer);
            distinct.len() - 1
        })
    };
    let places: Vec<usize> = op.retained(rw).into_iter().map(place_of).collect();
    if places.len() == distinct.len() {
        return None;
    }
    let new = Dealloc::build(rw, &op.entries(rw), &distinct);
    let results: List<Value> = places.iter().map(|&place| (*new).result(rw, place)).collect();
    Some(rw.replace(op, results))
}

/// dealloc retain (m) => false
fn nothing_to_free(op: Dealloc, rw: &mut Rewriter) -> Option<Rewritten> {
    op.memrefs(rw).is_empty().then(|| {
        let no = arith::constant_int(rw, Type::int(1), 0);
        rw.replace(op, List::from_elem(no, op.result_count(rw)))
    })
}

/// dealloc (m, n) if (false, b) => dealloc (n) if (b)
fn never_freed(op: Dealloc, rw: &mut Rewriter) -> Option<Rewritten> {
    let mut entries = op.entries(rw);
    entries.retain(|&(_, condition)| constant_int(rw, condition) != Some(0));
    op.update_entries(rw, &entries)
}

/// dealloc (base of m) => dealloc (m), if m is an allocation.
fn base_of_allocation(op: Dealloc, rw: &mut Rewriter) -> Option<Rewritten> {
    let allocation = |base: Value| {
        let source = base.defined_by::<memref::ExtractStridedMetadata>(rw)?.source(rw);
        source.defined_by::<memref::Alloc>(rw).map(|_| source)
    };
    let entries =
        op.entries(rw).into_iter().map(|(buffer, condition)| (allocation(buffer).unwrap_or(buffer), condition));
    let entries: Vec<_> = entries.collect();
    op.update_entries(rw, &entries)
}

/// An allocation whose only use is to be freed goes.
fn allocation_only_freed(op: Dealloc, rw: &mut Rewriter) -> Option<Rewritten> {
    let is_pointless = |&(buffer, _): &(Value, Value)| {
        let effects = buffer.defining_op(rw).filter(|op| op.result_count(rw) == 1).and_then(|op| own_effects(rw, op));
        matches!(effects.as_deref(), Some([only]) if only.kind() == EffectKind::Allocate)
            && buffer.single_use(rw).is_some()
    };
    let (pointless, kept): (Vec<_>, Vec<_>) = op.entries(rw).into_iter().partition(is_pointless);
    op.update_entries(rw, &kept)?;
    let allocations: Vec<_> = pointless.iter().filter_map(|(buffer, _)| buffer.defining_op(rw)).collect();
    Some(rw.erase_all(&allocations))
}

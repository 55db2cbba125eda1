//! Deciding at compile time which buffers of a `bufferization.dealloc` are the same allocation.

use rustc_hash::FxHashMap;
use terrace_dialects_base::arith;
use terrace_dialects_core::memref;
use terrace_interfaces::{Call, EffectKind, Function, PatternSet, own_effects, underlying_buffer};
use terrace_ir::{Diagnostic, Ir, List, Op, Rewriter, Rewritten, Type, Value};
use terrace_passes::{FrozenPatterns, GreedyConfig, RegionSimplification, apply_patterns_greedily};

use crate::bufferization::{Dealloc, add_dealloc_patterns};

pub(crate) fn simplify_deallocations(rw: &mut Rewriter, root: Op) -> Result<(), Diagnostic> {
    let patterns = FrozenPatterns::from_fn(|patterns: &mut PatternSet| {
        patterns.add(settle_known_buffers);
        add_dealloc_patterns(patterns);
    });
    let config = GreedyConfig::default().with_region_simplification(RegionSimplification::Normal);
    apply_patterns_greedily(rw, root, &patterns, &config).map(drop)
}

/// The one value, or the one call, that the allocation of `buffer` is known to come from. Two that differ never overlap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Allocation(Value),
    /// Several results of one call may be the same allocation.
    Call(Op),
    /// An argument of the function, or a global.
    Borrowed,
}

fn source(ir: &Ir, buffer: Value) -> Option<Source> {
    let whole = underlying_buffer(ir, buffer);
    let Some(op) = whole.defining_op(ir) else {
        let block = whole.defining_block(ir).filter(|block| block.is_entry(ir))?;
        return block.parent_op(ir)?.interface::<dyn Function>(ir).map(|_| Source::Borrowed);
    };
    if op.is::<memref::GetGlobal>(ir) {
        return Some(Source::Borrowed);
    }
    if op.interface::<dyn Call>(ir).is_some() {
        return Some(Source::Call(op));
    }
    let is_allocated = own_effects(ir, op)?
        .iter()
        .any(|effect| effect.kind() == EffectKind::Allocate && effect.value() == Some(whole));
    is_allocated.then_some(Source::Allocation(whole))
}

/// Takes out each buffer whose relation to all others is known. If it is retained, that only passes its condition on;
/// if not, it gets a `dealloc` of its own. Then drops the retained buffers that nothing left can be.
fn settle_known_buffers(op: Dealloc, rw: &mut Rewriter) -> Option<Rewritten> {
    let (entries, retained) = (op.entries(rw), op.retained(rw));
    if entries.len() <= 1 && retained.is_empty() {
        return None;
    }
    // For each source, the whole buffers that come from it and how many entries do.
    let mut groups: FxHashMap<Option<Source>, (List<Value>, usize)> = FxHashMap::default();
    for (position, buffer) in op.memrefs(rw).into_iter().chain(retained.clone()).enumerate() {
        let (wholes, count) = groups.entry(source(rw, buffer)).or_default();
        wholes.extend(Some(underlying_buffer(rw, buffer)).filter(|whole| !wholes.contains(whole)));
        *count += usize::from(position < entries.len());
    }
    let is_settled = |&(buffer, _): &(Value, Value)| {
        let (from, alone) = (source(rw, buffer), groups.len() == 1);
        let (wholes, count) = &groups[&from];
        (alone || !groups.contains_key(&None)) && wholes.len() == 1 && *count == 1
    };
    let (settled, unsettled): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_settled);
    let sources: Vec<_> = unsettled.iter().map(|&(buffer, _)| source(rw, buffer)).collect();
    let may_be_freed = |ir: &Ir, kept: Value| {
        let from = source(ir, kept);
        sources.iter().any(|&other| from.is_none() || other.is_none() || other == from)
    };
    let still_retained: List<Value> = retained.iter().copied().filter(|&kept| may_be_freed(rw, kept)).collect();
    if settled.is_empty() && still_retained.len() == retained.len() {
        return None;
    }
    let mut flags = FxHashMap::default();
    for (buffer, condition) in settled {
        let whole = underlying_buffer(rw, buffer);
        let keepers: List<Value> =
            retained.iter().copied().filter(|&kept| underlying_buffer(rw, kept) == whole).collect();
        if keepers.is_empty() {
            Dealloc::build(rw, &[(buffer, condition)], &[]);
        }
        flags.extend(keepers.into_iter().map(|kept| (kept, condition)));
    }
    if !unsettled.is_empty() {
        flags.extend(still_retained.iter().copied().zip(Dealloc::build(rw, &unsettled, &still_retained).results(rw)));
    }
    let flag = |kept: &Value| flags.get(kept).copied().unwrap_or_else(|| arith::constant_int(rw, Type::int(1), 0));
    let flags: List<Value> = retained.iter().map(flag).collect();
    Some(rw.replace(op, flags))
}

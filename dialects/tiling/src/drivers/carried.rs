//! Tensors that a nest of loops updates tile by tile.

use rustc_hash::FxHashSet;
use terrace_analysis::BoundsAnalysis;
use terrace_dialects_core::{shaped, tensor};
use terrace_interfaces::{Folded, LoopLike, Slice};
use terrace_ir::{Ir, List, Op, Use, Value};

use crate::indices::{spans, upper_bound};

/// A tensor that each loop of a nest hands to the next.
pub(super) struct Carried {
    /// Each loop with its argument for the tensor, innermost first.
    levels: List<(Op, Value)>,
    /// The operand of the outermost loop that it starts as.
    pub init: Use,
}

fn is_insertion_into(ir: &Ir, used: Use) -> bool {
    (used.op().is::<tensor::InsertSlice>(ir) || used.op().is::<tensor::ParallelInsertSlice>(ir)) && used.position() == 1
}

impl Carried {
    /// Follows `value` outward through the loops that carry it, to the first initial operand that `is_start`.
    pub fn trace(ir: &Ir, mut value: Value, is_start: impl Fn(Use) -> bool) -> Option<Self> {
        let mut levels = List::new();
        loop {
            let looping = value.defining_block(ir)?.parent_op(ir)?;
            let model = looping.interface::<dyn LoopLike>(ir)?;
            let position = model.iter_args(ir, looping).iter().position(|&argument| argument == value)?;
            let init = Use::new(looping, model.init_range(ir, looping).start + position);
            levels.push((looping, value));
            if is_start(init) {
                return Some(Self { levels, init });
            }
            value = init.value(ir);
        }
    }

    /// The tensor as the innermost loop has it.
    pub fn current(&self) -> Value {
        self.levels[0].1
    }

    /// Whether nothing but `reader` depends on the elements that the tensor has in the loops.
    pub fn is_read_only_by(&self, ir: &Ir, reader: Op) -> bool {
        let mut inner = reader;
        self.levels.iter().all(|&(looping, value)| {
            let passes_on =
                |used: Use| used.op() == inner || used.op().is::<tensor::Dim>(ir) || is_insertion_into(ir, used);
            let is_private =
                value.uses(ir).all(passes_on) && value.users(ir).filter(|&user| user == inner).count() == 1;
            inner = looping;
            is_private
        })
    }

    /// Whether each iteration updates the elements that `reader`, a slice, has, and the loops [`sweep`] the tensor so.
    pub fn is_updated_at(&self, ir: &Ir, reader: Op) -> bool {
        let (slice, loops) =
            (shaped::slice_of(ir, reader), self.levels.iter().map(|level| level.0).collect::<List<_>>());
        let is_same = |write: Use| {
            let written = shaped::slice_of(ir, write.op());
            BoundsAnalysis::new().are_equivalent_slices(ir, &slice, &written) == Some(true)
        };
        let mut writes = self.current().uses(ir).filter(|&used| is_insertion_into(ir, used)).peekable();
        writes.peek().is_some() && writes.all(is_same) && sweep(ir, &loops, reader, self.current())
    }
}

/// Whether `loops`, innermost first, may be taken to move `reader`, a slice, over each element of a tensor like
/// `whole` once: it runs in every iteration, every loop moves it, and the counts agree as far as they are known.
pub(super) fn sweep(ir: &Ir, loops: &[Op], reader: Op, whole: Value) -> bool {
    let (slice, outermost) = (shaped::slice_of(ir, reader), loops[loops.len() - 1]);
    let (inputs, mut iterations) = (inputs_of(ir, slice.offsets(), outermost), Some(1u64));
    for &looping in loops {
        let Some(model) = looping.interface::<dyn LoopLike>(ir) else { return false };
        let (counters, bounds) =
            (model.induction_variables(ir, looping), model.bounds(ir, looping).unwrap_or_default());
        let runs_once = |bounds| terrace_dialects_core::scf::constant_trip_count(ir, bounds, false) == Some(1);
        let moves = |(counter, bounds)| inputs.contains(counter) || runs_once(bounds);
        if bounds.is_empty() || !counters.iter().zip(bounds).all(moves) {
            return false;
        }
        iterations = iterations.and_then(|so_far| so_far.checked_mul(model.trip_count(ir, looping)?));
    }
    let most = |product: u64, &size| product.checked_mul(u64::try_from(upper_bound(ir, size)?).ok()?);
    let visits = iterations.and_then(|iterations| slice.sizes().iter().try_fold(iterations, most));
    let is_exact = slice.sizes().iter().all(|size| size.constant_int(ir).is_some());
    let agree = |(visits, elements)| visits == elements || (visits > elements && !is_exact);
    reader.ancestors(ir).take(loops.len()).eq(loops.iter().copied())
        && visits.zip(whole.ty(ir).element_count()).map_or_else(|| may_cover(ir, loops, &slice, whole), agree)
}

/// Where the counts are unknown: whether `slice` neither moves along a diagonal nor stays on a fixed part of a dimension.
fn may_cover(ir: &Ir, loops: &[Op], slice: &Slice, whole: Value) -> bool {
    let counters = |&op: &Op| op.interface::<dyn LoopLike>(ir).map(|model| model.induction_variables(ir, op));
    let (counters, mut used): (List<Value>, _) = (loops.iter().filter_map(counters).flatten().collect(), List::new());
    slice.offsets().iter().zip(slice.sizes()).enumerate().all(|(dimension, (offset, &size))| {
        let inputs = inputs_of(ir, std::slice::from_ref(offset), loops[loops.len() - 1]);
        let movers: List<Value> = counters.iter().copied().filter(|counter| inputs.contains(counter)).collect();
        let is_diagonal = movers.iter().any(|counter| used.contains(counter));
        used.extend_from_slice(&movers);
        !is_diagonal && (!movers.is_empty() || size.constant_int(ir).is_none() || spans(ir, size, whole, dimension))
    })
}

/// The values within `scope` that `offsets` are computed from.
fn inputs_of(ir: &Ir, offsets: &[Folded], scope: Op) -> FxHashSet<Value> {
    let mut pending: Vec<Value> = offsets.iter().filter_map(|offset| offset.as_value()).collect();
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if value.is_defined_inside(ir, scope) && seen.insert(value) {
            pending.extend(value.defining_op(ir).into_iter().flat_map(|op| op.operands(ir)));
        }
    }
    seen
}

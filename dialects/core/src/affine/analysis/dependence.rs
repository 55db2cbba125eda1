//! Whether two ops can touch the same element, and in which iterations.

use rustc_hash::FxHashMap;
use terrace_ir::{Ir, Op, Type, Value};
use terrace_presburger::{Budget, Linear};

use super::{Buffer, Constraints, Instance, Touch};
use crate::affine::Access;
use crate::memref;

/// After this many pairs of ops, the next is taken to be an obstacle without asking.
const MAX_PAIRS: usize = 50_000;

/// How an induction variable at the second op of a dependence compares to one at the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Same,
    Forward,
    Backward,
}

/// The pairs of runs of two ops in which they may touch the same element.
pub struct Dependence<'a> {
    constraints: Constraints<'a>,
    instances: [Instance; 2],
}

impl<'a> Dependence<'a> {
    /// Each op comes with the op around it whose inner values may differ between the two runs.
    pub fn new(ir: &'a Ir, first: (Op, Op), second: (Op, Op)) -> Self {
        let holders = [first.1, second.1];
        let (mut constraints, mut instances) = (Constraints::new(ir), holders.map(Instance::new));
        constraints.enter(&mut instances[0], first.0);
        constraints.enter(&mut instances[1], second.0);
        let ours = element(ir, &mut constraints, &mut instances[0], first.0);
        if let Some(((memref, ours), (other, theirs))) =
            ours.zip(element(ir, &mut constraints, &mut instances[1], second.0))
            && memref == other
            && has_distinct_elements(memref.ty(ir))
            && is_fixed(ir, memref, holders)
        {
            ours.into_iter().zip(theirs).for_each(|(ours, theirs)| constraints.set.add_equality(ours - theirs));
        }
        Self { constraints, instances }
    }

    /// Whether there may be a pair in which each value at the first op and value at the second compare as given.
    pub fn may_have(&mut self, directions: impl IntoIterator<Item = (Value, Value, Direction)>) -> bool {
        let mut distance = |(first, second, direction)| {
            let first = self.constraints.value(&mut self.instances[0], first);
            (self.constraints.value(&mut self.instances[1], second) - first, direction)
        };
        let distances: Vec<_> = directions.into_iter().map(&mut distance).collect();
        let mut set = self.constraints.set.clone();
        for (distance, direction) in distances {
            match direction {
                Direction::Same => set.add_equality(distance),
                Direction::Forward => set.add_inequality(distance - 1),
                Direction::Backward => set.add_inequality(-distance - 1),
            }
        }
        set.is_empty(&mut Budget::default()) != Ok(true)
    }

    /// Whether, of induction variables that both ops have, the first to differ may be `counts[ahead]`, by going
    /// forward, while `counts[behind]` goes backward.
    pub fn may_cross(&mut self, counts: &[Value], ahead: usize, behind: usize) -> bool {
        let directions = (0..ahead)
            .map(|at| (at, Direction::Same))
            .chain([(ahead, Direction::Forward), (behind, Direction::Backward)]);
        self.may_have(directions.map(|(at, direction)| (counts[at], counts[at], direction)))
    }
}

/// Whether `memref` names the same memory in all runs, as a view that moves with a loop does not.
fn is_fixed(ir: &Ir, memref: Value, holders: [Op; 2]) -> bool {
    holders.iter().all(|&holder| !memref.is_defined_inside(ir, holder))
        || Buffer::of(ir, memref) == Buffer::Allocation(memref)
}

/// Whether different indices name different elements, as far as the type says.
fn has_distinct_elements(memref: Type) -> bool {
    let Some(((strides, _), shape)) = memref.strides_and_offset().zip(memref.shape()) else { return true };
    let mut extents: Vec<_> =
        strides.into_iter().zip(shape).filter(|&(stride, &size)| stride >= 0 && size != 1).collect();
    extents.sort_unstable();
    let next_free = |used: i64, (stride, &size): (i64, &i64)| {
        (stride > used).then(|| used.saturating_add(stride.saturating_mul(size.max(1) - 1)))
    };
    memref.layout().is_none() || extents.into_iter().try_fold(0, next_free).is_some()
}

/// The memref that a load or a store accesses, and the indices of any one element that it moves.
pub fn element(
    ir: &Ir,
    constraints: &mut Constraints,
    instance: &mut Instance,
    op: Op,
) -> Option<(Value, Vec<Linear>)> {
    let Some(access) = Access::of(ir, op) else {
        let load = op.cast::<memref::Load>(ir).map(|load| (load.memref(ir), load.indices(ir)));
        let (memref, indices) =
            load.or_else(|| op.cast::<memref::Store>(ir).map(|store| (store.memref(ir), store.indices(ir))))?;
        return Some((memref, indices.into_iter().map(|index| constraints.value(instance, index)).collect()));
    };
    let mut indices = constraints.results(instance, &access.indices(ir));
    let lanes = access.value(ir).ty(ir);
    for (index, &size) in
        indices.iter_mut().rev().zip(lanes.shape().filter(|_| access.is_vector(ir)).unwrap_or_default().iter().rev())
    {
        let lane = constraints.natural();
        if !lanes.is_scalable() {
            constraints.set.add_inequality(-lane.clone() + (size - 1));
        }
        *index = index.clone() + lane;
    }
    Some((access.memref(ir), indices))
}

/// One of `first` and one of `second` that may touch the same buffer, of which one writes, and that `is_obstacle`.
pub fn find_conflict(
    first: &[Touch],
    second: &[Touch],
    mut is_obstacle: impl FnMut(Op, Op) -> bool,
) -> Option<(Op, Op)> {
    // The touches of `second`, by their buffer (or `None` for any) and by whether only writes are wanted.
    let mut overlapping: FxHashMap<(Option<Buffer>, bool), Vec<Op>> = FxHashMap::default();
    for touch in second {
        for buffer in [Some(touch.buffer), None] {
            overlapping.entry((buffer, false)).or_default().push(touch.op);
            overlapping.entry((buffer, true)).or_default().extend(touch.is_write.then_some(touch.op));
        }
    }
    let pairs = first.iter().flat_map(|touch| {
        let keys =
            if touch.buffer == Buffer::Unknown { vec![None] } else { vec![Some(touch.buffer), Some(Buffer::Unknown)] };
        let others = keys.into_iter().filter_map(|buffer| overlapping.get(&(buffer, !touch.is_write))).flatten();
        others.map(|&other| (touch.op, other))
    });
    pairs
        .enumerate()
        .find(|&(count, (first, second))| count >= MAX_PAIRS || is_obstacle(first, second))
        .map(|(_, pair)| pair)
}

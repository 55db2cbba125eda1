//! Whether two ops can touch the same element, and in which iterations.

use rustc_hash::FxHashMap;
use terrace_ir::{Ir, Op, Type, Value};
use terrace_presburger::{Budget, Linear};

use super::{Buffer, Constraints, Instance, Touch};
use crate::affine::Access;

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
        if let (Some(first), Some(second)) = (Access::of(ir, first.0), Access::of(ir, second.0))
            && first.memref(ir) == second.memref(ir)
            && has_distinct_elements(first.memref(ir).ty(ir))
            && is_fixed(ir, first.memref(ir), holders)
        {
            let ours = element(ir, &mut constraints, &mut instances[0], first);
            for (ours, theirs) in ours.into_iter().zip(element(ir, &mut constraints, &mut instances[1], second)) {
                constraints.set.add_equality(ours - theirs);
            }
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

/// The indices of any one element that `access` moves.
pub fn element(ir: &Ir, constraints: &mut Constraints, instance: &mut Instance, access: Access) -> Vec<Linear> {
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
    indices
}

/// The pairs of one of `first` and one of `second` that may touch the same buffer, and of which one writes.
pub fn conflicts<'a>(first: &'a [Touch], second: &'a [Touch]) -> impl Iterator<Item = (Op, Op)> + 'a {
    // The touches of `second`, by their buffer (or `None` for any) and by whether only writes are wanted.
    let mut overlapping: FxHashMap<(Option<Buffer>, bool), Vec<Op>> = FxHashMap::default();
    for touch in second {
        for buffer in [Some(touch.buffer), None] {
            overlapping.entry((buffer, false)).or_default().push(touch.op);
            overlapping.entry((buffer, true)).or_default().extend(touch.is_write.then_some(touch.op));
        }
    }
    first.iter().flat_map(move |touch| {
        let keys =
            if touch.buffer == Buffer::Unknown { vec![None] } else { vec![Some(touch.buffer), Some(Buffer::Unknown)] };
        let others = keys.into_iter().filter_map(|buffer| overlapping.get(&(buffer, !touch.is_write))).flatten();
        others.map(|&other| (touch.op, other)).collect::<Vec<_>>()
    })
}

//! How two slices lie to each other.

use terrace_interfaces::Relation::{AtLeast, AtMost, Equal, Less};
use terrace_interfaces::{Folded, Quantity, Slice};
use terrace_ir::{Ir, Value};

use super::{BoundsAnalysis, Formula};

/// One dimension of a slice.
#[derive(Clone, Copy)]
struct Run {
    offset: Folded,
    size: Folded,
    stride: Folded,
}

impl Run {
    fn last(self) -> Formula {
        (Formula::from(self.size) - 1) * self.stride + self.offset
    }
}

fn runs(slice: &Slice) -> impl Iterator<Item = Run> {
    let entries = slice.offsets().iter().zip(slice.sizes()).zip(slice.strides());
    entries.map(|((&offset, &size), &stride)| Run { offset, size, stride })
}

/// Whether all hold, if that or the failure of one is known.
fn all_hold(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut all = Some(true);
    for answer in answers {
        match answer {
            Some(false) => return answer,
            None => all = None,
            Some(true) => {}
        }
    }
    all
}

impl BoundsAnalysis {
    /// Whether two slices of one value have equal offsets, sizes and strides, if that is known.
    pub fn are_equivalent_slices(&mut self, ir: &Ir, a: &Slice, b: &Slice) -> Option<bool> {
        (a.sizes().len() == b.sizes().len()).then_some(())?;
        let pairs =
            runs(a).zip(runs(b)).flat_map(|(a, b)| [(a.offset, b.offset), (a.size, b.size), (a.stride, b.stride)]);
        all_hold(pairs.map(|(a, b)| if a == b { Some(true) } else { self.compare(ir, a, Equal, b) }))
    }

    /// Whether two slices of one value share an element, if that is known.
    pub fn are_overlapping_slices(&mut self, ir: &Ir, a: &Slice, b: &Slice) -> Option<bool> {
        (a.sizes().len() == b.sizes().len()).then_some(())?;
        all_hold(runs(a).zip(runs(b)).map(|(a, b)| self.runs_overlap(ir, a, b)))
    }

    /// Whether `slice` is known to lie within `shaped`.
    pub fn is_in_bounds(&mut self, ir: &Ir, slice: &Slice, shaped: Value) -> bool {
        runs(slice).enumerate().all(|(dimension, run)| {
            let extent = Quantity::Size(shaped, dimension);
            [run.offset, run.size, run.stride].into_iter().all(|entry| self.proves(ir, entry, AtLeast, 0))
                && self.proves(ir, run.offset, AtMost, extent)
                && self.proves(ir, run.last(), Less, extent)
        })
    }

    fn runs_overlap(&mut self, ir: &Ir, a: Run, b: Run) -> Option<bool> {
        if [a, b].iter().any(|run| self.proves(ir, run.size, AtMost, 0)) || self.interleave(ir, a, b) {
            return Some(false);
        }
        [a, b].iter().all(|run| self.proves(ir, run.stride, AtLeast, 0)).then_some(())?;
        if self.proves(ir, a.last(), Less, b.offset) || self.proves(ir, b.last(), Less, a.offset) {
            return Some(false);
        }
        let are_dense = [a, b].iter().all(|run| self.proves(ir, run.stride, Equal, 1));
        let meet = self.proves(ir, a.offset, Equal, b.offset)
            || are_dense && self.proves(ir, a.offset, AtMost, b.last()) && self.proves(ir, b.offset, AtMost, a.last());
        (meet && [a, b].iter().all(|run| self.proves(ir, run.size, AtLeast, 1))).then_some(true)
    }

    /// Whether the two have one stride, and their offsets are no multiple of it apart.
    fn interleave(&mut self, ir: &Ir, a: Run, b: Run) -> bool {
        let Some(stride @ 2..) = self.interval(ir, a.stride).as_constant() else { return false };
        let distance = self.interval(ir, Formula::from(a.offset) - b.offset).as_constant();
        distance.is_some_and(|distance| distance % stride != 0) && self.proves(ir, b.stride, Equal, stride)
    }
}

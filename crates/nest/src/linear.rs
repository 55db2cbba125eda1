//! Linear functions of loop counters.

use std::ops::RangeInclusive;

use smallvec::{SmallVec, smallvec};

/// One number for each loop or dimension.
pub type Sizes = SmallVec<[i64; 8]>;

/// `offset + Σ strides[loop] * counter(loop)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Linear {
    /// The value where all counters are 0.
    pub offset: i64,
    /// What one step of each loop adds.
    pub strides: Sizes,
}

impl Linear {
    /// `value`, whatever the counters of `loops` loops are.
    pub fn constant(loops: usize, value: i64) -> Self {
        Self { offset: value, strides: smallvec![0; loops] }
    }

    /// The counter of one of `loops` loops.
    pub fn counter(loops: usize, position: usize) -> Self {
        Self { offset: 0, strides: (0..loops).map(|other| i64::from(other == position)).collect() }
    }

    /// The counter of each of `loops` loops.
    pub fn counters(loops: usize) -> Vec<Self> {
        (0..loops).map(|position| Self::counter(loops, position)).collect()
    }

    /// The position of an element among those of a dense array of `sizes`.
    pub fn row_major(sizes: &[i64]) -> Self {
        Self::dense(sizes, 0..sizes.len())
    }

    /// The position in a dense array that has a dimension for each loop of `order`, outermost first.
    pub fn dense(sizes: &[i64], order: impl DoubleEndedIterator<Item = usize>) -> Self {
        let (mut position, mut stride) = (Self::constant(sizes.len(), 0), 1);
        for counter in order.rev() {
            position.strides[counter] = stride;
            stride *= sizes[counter];
        }
        position
    }

    /// This with `counters`, which are functions of `loops` other loops, in place of its own.
    pub fn substitute(&self, counters: &[Self], loops: usize) -> Self {
        let mut result = Self::constant(loops, self.offset);
        for (&stride, counter) in self.strides.iter().zip(counters) {
            result.offset += stride * counter.offset;
            result.strides.iter_mut().zip(&counter.strides).for_each(|(sum, term)| *sum += stride * term);
        }
        result
    }

    /// This times `factor`.
    pub fn scaled(&self, factor: i64) -> Self {
        Self { offset: self.offset * factor, strides: self.strides.iter().map(|stride| stride * factor).collect() }
    }

    /// Its least and greatest value in loops of `sizes`.
    pub fn range(&self, sizes: &[i64]) -> RangeInclusive<i64> {
        let reaches = || self.strides.iter().zip(sizes).map(|(stride, size)| stride.saturating_mul(size - 1));
        let end =
            |pick: fn(i64, i64) -> i64| reaches().map(|reach| pick(reach, 0)).fold(self.offset, i64::saturating_add);
        end(i64::min)..=end(i64::max)
    }

    /// Whether it stays in `0..count` in loops of `sizes`.
    pub fn is_below(&self, count: i64, sizes: &[i64]) -> bool {
        let range = self.range(sizes);
        *range.start() >= 0 && *range.end() < count
    }

    /// Whether it can be told that no two points of loops of `sizes` give the same value.
    pub fn is_injective(&self, sizes: &[i64]) -> bool {
        let moving = self.strides.iter().zip(sizes).filter(|&(_, &size)| size > 1);
        let mut steps: Vec<_> = moving.map(|(stride, size)| (stride.abs(), size - 1)).collect();
        steps.sort_unstable();
        let reach = |reached: i64, (stride, steps): (i64, i64)| (stride > reached).then(|| reached + stride * steps);
        steps.into_iter().try_fold(0, reach).is_some()
    }

    /// The set of loops that it depends on, a bit for each.
    pub fn loops(&self) -> u64 {
        self.strides.iter().rev().fold(0, |set, &stride| set << 1 | u64::from(stride != 0))
    }

    /// The indices of this position in a dense array of `shape`, if they are linear in loops of `sizes` too.
    pub fn indices(&self, sizes: &[i64], shape: &[i64]) -> Option<Vec<Self>> {
        let places = Self::row_major(shape).strides;
        let index = |(&place, &size): (&i64, &i64)| {
            let digit = |number: i64| number / place % size;
            Self { offset: digit(self.offset), strides: self.strides.iter().copied().map(digit).collect() }
        };
        let indices: Vec<Self> = places.iter().zip(shape).map(index).collect();
        let never_carry = indices.iter().zip(shape).all(|(index, &size)| index.is_below(size, sizes));
        (never_carry && self.is_below(shape.iter().product(), sizes)).then_some(indices)
    }

    /// A loop that runs through several dimensions of `shape`, and the number of its steps that stay in the inner ones.
    pub(crate) fn crossing(&self, sizes: &[i64], shape: &[i64]) -> Option<(usize, i64)> {
        let places = Self::row_major(shape).strides;
        self.strides.iter().zip(sizes).enumerate().find_map(|(counter, (stride, &size))| {
            let steps =
                places.iter().filter(|&&place| *stride != 0 && place % stride == 0).map(|place| place / stride.abs());
            steps.filter(|&steps| 1 < steps && steps < size && size % steps == 0).map(|steps| (counter, steps)).next()
        })
    }
}

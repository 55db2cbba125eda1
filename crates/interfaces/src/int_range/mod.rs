//! Bounds on integers, and the ops that can compute them.

mod affine;
mod arithmetic;
mod bits;
mod models;

use std::cmp::Ordering;
use std::fmt;

pub use arithmetic::{NoWrap, Quotient};
pub use models::*;
use terrace_ir::{ApInt, Attribute, DenseElements, Type};

/// How the bits of an integer are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// In two's complement.
    Signed,
    /// As a number that is never negative.
    Unsigned,
}

use Reading::{Signed, Unsigned};

impl Reading {
    fn compare(self, a: &ApInt, b: &ApInt) -> Ordering {
        if self == Signed { a.scmp(b) } else { a.ucmp(b) }
    }

    fn least(self, a: &ApInt, b: &ApInt) -> ApInt {
        if self == Signed { a.smin(b) } else { a.umin(b) }
    }

    fn greatest(self, a: &ApInt, b: &ApInt) -> ApInt {
        if self == Signed { a.smax(b) } else { a.umax(b) }
    }

    fn limits(self, width: u32) -> [ApInt; 2] {
        match self {
            Signed if width > 0 => [ApInt::signed_min(width), ApInt::signed_max(width)],
            _ => [ApInt::zero(width), ApInt::all_ones(width)],
        }
    }
}

/// Inclusive bounds on an integer, or on each element of a vector or tensor, in both readings at once. They say nothing
/// of poison. A value that is no integer has the range of width 0. Upstream calls it `ConstantIntRanges`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IntRange {
    signed: [ApInt; 2],
    unsigned: [ApInt; 2],
}

impl IntRange {
    /// The least and greatest value in each reading. All four have one width.
    pub fn new(signed: [ApInt; 2], unsigned: [ApInt; 2]) -> Self {
        Self { signed, unsigned }
    }

    /// Any integer of this width.
    pub fn full(width: u32) -> Self {
        Self::new(Signed.limits(width), Unsigned.limits(width))
    }

    /// Any value of type `ty`.
    pub fn of_type(ty: Type) -> Self {
        Self::full(Self::width_of(ty))
    }

    /// The width of the ranges of values of type `ty`. An `index` has 64 bits.
    pub fn width_of(ty: Type) -> u32 {
        let element = Some(ty.element_or_self()).filter(|element| element.is_int_or_index() && !ty.is_memref());
        element.and_then(Type::constant_width).unwrap_or(0)
    }

    /// Only `value`.
    pub fn constant(value: ApInt) -> Self {
        Self::between(Signed, value.clone(), value)
    }

    /// From `min` to `max` in one reading, with what follows for the other.
    pub fn between(reading: Reading, min: ApInt, max: ApInt) -> Self {
        let (width, is_one_piece) = (min.width(), min.is_negative() == max.is_negative());
        let bounds = |wanted: Reading| {
            if wanted == reading || is_one_piece { [min.clone(), max.clone()] } else { wanted.limits(width) }
        };
        Self::new(bounds(Signed), bounds(Unsigned))
    }

    /// The range of an integer attribute, or of the elements of a dense one.
    pub fn of_attribute(attribute: Attribute) -> Option<Self> {
        let Some(dense) = attribute.as_dense() else { return attribute.as_int().cloned().map(Self::constant) };
        let distinct = dense.ints()?.take(if dense.is_splat() { 1 } else { usize::MAX });
        distinct.map(Self::constant).reduce(|all, one| all.union(&one))
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.signed[0].width()
    }

    /// The least and the greatest value.
    pub fn bounds(&self, reading: Reading) -> &[ApInt; 2] {
        if reading == Signed { &self.signed } else { &self.unsigned }
    }

    /// The least value.
    pub fn min(&self, reading: Reading) -> &ApInt {
        &self.bounds(reading)[0]
    }

    /// The greatest value.
    pub fn max(&self, reading: Reading) -> &ApInt {
        &self.bounds(reading)[1]
    }

    /// The only value, if there is just one.
    pub fn as_constant(&self) -> Option<&ApInt> {
        let single = [&self.unsigned, &self.signed].into_iter().find(|[min, max]| min == max);
        single.map(|[min, _]| min).filter(|value| value.width() > 0)
    }

    /// The only value, as a constant of type `ty`.
    pub fn as_attribute(&self, ty: Type) -> Option<Attribute> {
        let value = self.as_constant().filter(|value| value.width() == Self::width_of(ty))?;
        let element = Attribute::integer(ty.element_or_self(), value.clone());
        if ty.is_shaped() {
            ty.has_static_shape().then(|| DenseElements::splat(ty, element).into())
        } else {
            Some(element)
        }
    }

    /// Whether nothing is known.
    pub fn is_full(&self) -> bool {
        *self == Self::full(self.width())
    }

    /// Whether both readings give the same number.
    pub fn is_non_negative(&self) -> bool {
        self.width() > 0 && !self.min(Signed).is_negative()
    }

    /// Whether `value` is within the bounds.
    pub fn contains(&self, value: &ApInt) -> bool {
        [Signed, Unsigned].into_iter().all(|reading| {
            reading.compare(self.min(reading), value).is_le() && reading.compare(value, self.max(reading)).is_le()
        })
    }

    /// Whether `width` bits are enough for each value.
    pub fn fits(&self, reading: Reading, width: u32) -> bool {
        let needed = if reading == Signed { ApInt::significant_bits } else { ApInt::active_bits };
        self.bounds(reading).iter().all(|bound| needed(bound) <= width)
    }

    /// The orders in which a value of this range and one of `other` may stand.
    pub fn orders(&self, other: &Self, reading: Reading) -> impl Iterator<Item = Ordering> + Clone + use<> {
        let may_equal = [Signed, Unsigned].into_iter().all(|reading| {
            let reaches = |a: &Self, b: &Self| reading.compare(a.max(reading), b.min(reading)).is_ge();
            reaches(self, other) && reaches(other, self)
        });
        let may_differ = self.as_constant().is_none() || self.as_constant() != other.as_constant();
        let may_precede = |a: &Self, b: &Self| may_differ && reading.compare(a.min(reading), b.max(reading)).is_lt();
        let possible = [may_precede(self, other), may_equal, may_precede(other, self)];
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
        orders.into_iter().zip(possible).filter_map(|(order, possible)| possible.then_some(order))
    }

    /// Bounds that hold for the values of both.
    pub fn union(&self, other: &Self) -> Self {
        self.zip(other, |reading, [a, b], [c, d]| [reading.least(a, c), reading.greatest(b, d)])
    }

    /// Bounds that hold for the values which are in both.
    pub fn intersection(&self, other: &Self) -> Self {
        self.zip(other, |reading, [a, b], [c, d]| [reading.greatest(a, c), reading.least(b, d)])
    }

    /// Like [`IntRange::union`], but a bound that has to move goes as far as it can.
    pub fn widened_by(&self, other: &Self) -> Self {
        self.zip(&self.union(other), |reading, old, new| {
            let limits = reading.limits(self.width());
            [0, 1].map(|end| if old[end] == new[end] { &old[end] } else { &limits[end] }.clone())
        })
    }

    fn zip(&self, other: &Self, combine: impl Fn(Reading, &[ApInt; 2], &[ApInt; 2]) -> [ApInt; 2]) -> Self {
        Self::new(combine(Signed, &self.signed, &other.signed), combine(Unsigned, &self.unsigned, &other.unsigned))
    }

    /// The range of a function that is monotone in each argument, from its values at the corners of their ranges. It is
    /// full if the function has no value at one of them.
    fn from_corners(
        reading: Reading,
        [a, b]: &[ApInt; 2],
        [c, d]: &[ApInt; 2],
        function: impl Fn(&ApInt, &ApInt) -> Option<ApInt>,
    ) -> Self {
        let span = || {
            let values = [function(a, c)?, function(a, d)?, function(b, c)?, function(b, d)?];
            let order = |a: &&ApInt, b: &&ApInt| reading.compare(a, b);
            Some(Self::between(reading, values.iter().min_by(order)?.clone(), values.iter().max_by(order)?.clone()))
        };
        span().unwrap_or_else(|| Self::full(a.width()))
    }
}

impl fmt::Display for IntRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |reading| {
            let [min, max] = self.bounds(reading).each_ref().map(|bound| bound.display(reading == Signed));
            format!("[{min}, {max}]")
        };
        let follows_from = |reading| {
            let [min, max] = self.bounds(reading).clone();
            *self == Self::between(reading, min, max)
        };
        match () {
            _ if self.width() > 1 && follows_from(Signed) => f.write_str(&shown(Signed)),
            _ if follows_from(Unsigned) => write!(f, "{} unsigned", shown(Unsigned)),
            _ => write!(f, "{}, {} unsigned", shown(Signed), shown(Unsigned)),
        }
    }
}

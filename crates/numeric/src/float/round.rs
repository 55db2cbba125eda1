//! Rounding an exact number to a format. Every inexact result is made here.

use std::cmp::Ordering;

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use super::{ApFloat, FloatFormat};

/// Which neighbour an unrepresentable number becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// The nearest; on a tie, the even one.
    #[default]
    NearestEven,
    /// The nearest; on a tie, the one farther from zero.
    NearestAway,
    /// The one nearer to zero.
    TowardZero,
    /// The greater.
    Up,
    /// The lesser.
    Down,
}

/// What a conversion did to a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// Nothing was lost.
    Exact,
    /// It was rounded, or lost the sign of a zero or part of a NaN's payload.
    Inexact,
    /// It was too large.
    Overflow,
    /// The target has nothing like it: a NaN, or a negative number.
    Invalid,
}

impl Status {
    /// Whether nothing was lost.
    pub fn is_exact(self) -> bool {
        self == Self::Exact
    }

    pub(super) fn exact_if(exact: bool) -> Self {
        if exact { Self::Exact } else { Self::Inexact }
    }
}

/// The positive number `significand * 2^exponent`.
///
/// A number with more bits is held by setting the lowest bit if any below it were set. That rounds the same, as long
/// as the significand is two bits longer than the target's precision.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Exact {
    pub significand: u128,
    pub exponent: i32,
}

impl Exact {
    pub const ONE: Self = Self { significand: 1, exponent: 0 };

    /// `magnitude * 2^exponent`, which must not be zero.
    pub fn from_big(magnitude: &BigUint, exponent: i32) -> Self {
        let excess = magnitude.bits().saturating_sub(127);
        let sticky = magnitude.trailing_zeros().is_some_and(|zeros| zeros < excess);
        let kept = (magnitude >> excess).to_u128().expect("127 bits are left");
        // Far beyond every format's range, the exact exponent no longer matters.
        Self { significand: kept | u128::from(sticky), exponent: exponent + excess.min(1 << 30) as i32 }
    }

    /// `numerator / denominator * 2^exponent`, where neither is zero.
    pub fn from_ratio(numerator: BigUint, denominator: &BigUint, exponent: i32) -> Self {
        let shift = (denominator.bits() + 120).saturating_sub(numerator.bits());
        let numerator = numerator << shift;
        let sticky = !(&numerator % denominator).is_zero();
        Self::from_big(&((numerator / denominator) | BigUint::from(sticky)), exponent - shift as i32)
    }

    /// The same number with an odd significand.
    pub fn trimmed(self) -> Self {
        let zeros = self.significand.trailing_zeros();
        Self { significand: self.significand >> zeros, exponent: self.exponent + zeros as i32 }
    }

    /// The exponent of the highest bit that is set.
    pub fn leading_exponent(self) -> i32 {
        self.exponent + self.significand.ilog2() as i32
    }

    /// How many times `2^unit` goes into the number, rounded, and whether that is exact.
    pub fn in_units(self, unit: i32, negative: bool, rounding: Rounding) -> (u128, bool) {
        if unit <= self.exponent {
            return (self.significand << (self.exponent - unit), true);
        }
        let shift = (unit - self.exponent) as u32;
        let kept = self.significand.unbounded_shr(shift);
        let dropped = self.significand - kept.unbounded_shl(shift);
        let to_half = if shift > 128 { Ordering::Less } else { dropped.cmp(&(1 << (shift - 1))) };
        let away = match rounding {
            Rounding::NearestEven => to_half.is_gt() || (to_half.is_eq() && kept & 1 == 1),
            Rounding::NearestAway => to_half.is_ge(),
            Rounding::TowardZero => false,
            Rounding::Up => dropped != 0 && !negative,
            Rounding::Down => dropped != 0 && negative,
        };
        (kept + u128::from(away), dropped == 0)
    }

    /// The number, negated if `negative`, rounded to `format`.
    pub fn round(self, format: FloatFormat, negative: bool, rounding: Rounding) -> (ApFloat, Status) {
        if negative && !format.has_sign() {
            return (ApFloat::nan(format), Status::Invalid);
        }
        let mut exponent = self.leading_exponent().max(format.min_exponent());
        let (mut significand, exact) = self.in_units(exponent - (format.precision() as i32 - 1), negative, rounding);
        if significand >> format.precision() != 0 {
            significand >>= 1;
            exponent += 1;
        }
        if (exponent, significand) > (format.max_exponent(), format.largest_significand()) {
            return (overflowed(format, negative, rounding), Status::Overflow);
        }
        let field = if significand < format.leading_bit() { 0 } else { (exponent + format.bias()) as u32 };
        (ApFloat::from_fields(format, field, significand).with_sign(negative), Status::exact_if(exact))
    }

    /// The nearest float to the number, negated if `negative`.
    pub fn nearest(self, format: FloatFormat, negative: bool) -> ApFloat {
        self.round(format, negative, Rounding::NearestEven).0
    }
}

fn overflowed(format: FloatFormat, negative: bool, rounding: Rounding) -> ApFloat {
    match (rounding, negative) {
        (Rounding::TowardZero, _) | (Rounding::Up, true) | (Rounding::Down, false) => {
            ApFloat::largest(format, negative)
        }
        _ => ApFloat::inf(format, negative),
    }
}

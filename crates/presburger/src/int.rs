//! Integers that never overflow.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::{fmt, ops};

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

/// An integer of any size, inline while it fits an `i64`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Repr);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64),
    /// Never a value that fits `Small`.
    Big(Box<BigInt>),
}

impl Int {
    /// Zero.
    pub const ZERO: Self = Self(Repr::Small(0));
    /// One.
    pub const ONE: Self = Self(Repr::Small(1));

    /// The value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        if let Repr::Small(value) = self.0 { Some(value) } else { None }
    }

    /// The value as a big integer.
    pub fn to_big(&self) -> Cow<'_, BigInt> {
        match &self.0 {
            Repr::Small(value) => Cow::Owned((*value).into()),
            Repr::Big(value) => Cow::Borrowed(value),
        }
    }

    /// Whether it is zero.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_i64() == Some(0)
    }

    /// Whether it is 1 or -1.
    #[inline]
    pub fn is_unit(&self) -> bool {
        matches!(self.0, Repr::Small(1 | -1))
    }

    /// Whether it is below zero.
    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(value) => *value < 0,
            Repr::Big(value) => value.is_negative(),
        }
    }

    /// Its magnitude.
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    #[inline]
    fn apply(&self, rhs: &Self, small: fn(i64, i64) -> Option<i64>, big: fn(&BigInt, &BigInt) -> BigInt) -> Self {
        match self.to_i64().zip(rhs.to_i64()).and_then(|(a, b)| small(a, b)) {
            Some(value) => value.into(),
            None => big(&self.to_big(), &rhs.to_big()).into(),
        }
    }

    fn truncated_rem(&self, divisor: &Self) -> Self {
        self.apply(divisor, i64::checked_rem, |a, b| a % b)
    }

    /// The quotient, rounded down. `divisor` must not be zero.
    pub fn floor_div(&self, divisor: &Self) -> Self {
        let truncated = self.apply(divisor, i64::checked_div, |a, b| a / b);
        let rounded_up = self.is_negative() != divisor.is_negative() && !self.truncated_rem(divisor).is_zero();
        if rounded_up { &truncated - &Self::ONE } else { truncated }
    }

    /// The quotient, rounded up. `divisor` must not be zero.
    pub fn ceil_div(&self, divisor: &Self) -> Self {
        -&(-self).floor_div(divisor)
    }

    /// The greatest common divisor, which is never negative.
    pub fn gcd(&self, other: &Self) -> Self {
        let (mut a, mut b) = (self.abs(), other.abs());
        while !b.is_zero() {
            let rest = a.truncated_rem(&b);
            a = std::mem::replace(&mut b, rest);
        }
        a
    }

    /// The cost of a step of arithmetic on it, where one on an inline value costs 1.
    pub(crate) fn cost(&self) -> usize {
        match &self.0 {
            Repr::Small(_) => 1,
            Repr::Big(value) => (value.bits() as usize / 16).saturating_pow(2),
        }
    }
}

impl Default for Int {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<i64> for Int {
    #[inline]
    fn from(value: i64) -> Self {
        Self(Repr::Small(value))
    }
}

impl From<BigInt> for Int {
    fn from(value: BigInt) -> Self {
        value.to_i64().map_or_else(|| Self(Repr::Big(Box::new(value))), Self::from)
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $checked:ident) => {
        impl ops::$trait for &Int {
            type Output = Int;

            #[inline]
            fn $method(self, rhs: Self) -> Int {
                self.apply(rhs, i64::$checked, |a, b| ops::$trait::$method(a, b))
            }
        }
    };
}
operator!(Add, add, checked_add);
operator!(Sub, sub, checked_sub);
operator!(Mul, mul, checked_mul);

impl ops::Neg for &Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        &Int::ZERO - self
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small(a), Repr::Small(b)) => a.cmp(b),
            _ => self.to_big().cmp(&other.to_big()),
        }
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.to_big(), f)
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

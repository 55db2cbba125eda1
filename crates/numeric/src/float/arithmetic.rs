//! Correctly rounded arithmetic.
//!
//! Formats no wider than `f32` compute in `f64`, whose precision is more than twice theirs, so that rounding twice
//! gives the same as rounding once. The others compute exactly with big integers.

#![expect(clippy::should_implement_trait, reason = "the operators would hide that the formats must agree")]

use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, Zero};

use super::{ApFloat, Class, Exact, FloatFormat};

/// The number `.0 * 2^.1`.
struct Dyadic(BigInt, i32);

impl Dyadic {
    /// The value of `float`, if it is finite.
    fn of(float: ApFloat) -> Option<Self> {
        match float.class() {
            Class::Zero => Some(Self(BigInt::ZERO, 0)),
            Class::Nonzero(Exact { significand, exponent }) => {
                let magnitude = BigInt::from(significand);
                Some(Self(if float.is_negative() { -magnitude } else { magnitude }, exponent))
            }
            Class::Infinite | Class::Nan => None,
        }
    }

    fn times(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 + other.1)
    }

    /// Applies `op` to both integers, brought to the same exponent.
    fn aligned(self, other: Self, op: fn(BigInt, BigInt) -> BigInt) -> Self {
        let exponent = self.1.min(other.1);
        Self(op(self.0 << (self.1 - exponent), other.0 << (other.1 - exponent)), exponent)
    }

    fn nearest(self, format: FloatFormat, zero_is_negative: bool) -> ApFloat {
        if self.0.is_zero() {
            return ApFloat::zero(format, zero_is_negative);
        }
        Exact::from_big(self.0.magnitude(), self.1).nearest(format, self.0.is_negative())
    }
}

impl ApFloat {
    /// A native float of the same sign and class, which is all that matters beside an infinity or a zero divisor.
    fn stand_in(self) -> f64 {
        let magnitude = match self.class() {
            Class::Zero => 0.0,
            Class::Nonzero(_) => 1.0,
            Class::Infinite => f64::INFINITY,
            Class::Nan => f64::NAN,
        };
        if self.is_negative() { -magnitude } else { magnitude }
    }

    /// Rounds a native result, choosing the bits of a NaN ourselves since machines differ in them.
    #[inline]
    fn from_native(result: f64, operands: &[Self]) -> Self {
        let format = operands[0].format;
        if !result.is_nan() {
            return Self::from_f64(format, result);
        }
        operands.iter().find(|operand| operand.is_nan()).map_or_else(|| Self::nan(format), |nan| nan.quiet())
    }

    /// Computes natively where that is correct, and otherwise by `exact`, which may leave special cases to `native`.
    #[inline]
    fn binary(self, rhs: Self, native: impl Fn(f64, f64) -> f64, exact: impl FnOnce() -> Option<Self>) -> Self {
        let format = self.format;
        if (format.precision() <= 24 && format.exponent_bits() <= 8) || format == FloatFormat::F64 {
            return Self::from_native(native(self.to_f64(), rhs.to_f64()), &[self, rhs]);
        }
        exact().unwrap_or_else(|| Self::from_native(native(self.stand_in(), rhs.stand_in()), &[self, rhs]))
    }

    /// The sum.
    pub fn add(self, rhs: Self) -> Self {
        let exact = || {
            let sum = Dyadic::of(self)?.aligned(Dyadic::of(rhs)?, |a, b| a + b);
            Some(sum.nearest(self.format, self.is_negative() && rhs.is_negative()))
        };
        self.binary(rhs, |a, b| a + b, exact)
    }

    /// The difference.
    pub fn sub(self, rhs: Self) -> Self {
        self.binary(rhs, |a, b| a - b, || (!rhs.is_nan()).then(|| self.add(rhs.neg())))
    }

    /// The product.
    pub fn mul(self, rhs: Self) -> Self {
        let exact = || {
            let product = Dyadic::of(self)?.times(Dyadic::of(rhs)?);
            Some(product.nearest(self.format, self.is_negative() != rhs.is_negative()))
        };
        self.binary(rhs, |a, b| a * b, exact)
    }

    /// The quotient.
    pub fn div(self, rhs: Self) -> Self {
        let exact = || {
            let (Class::Nonzero(a), Class::Nonzero(b)) = (self.class(), rhs.class()) else { return None };
            let quotient = Exact::from_ratio(a.significand.into(), &b.significand.into(), a.exponent - b.exponent);
            Some(quotient.nearest(self.format, self.is_negative() != rhs.is_negative()))
        };
        self.binary(rhs, |a, b| a / b, exact)
    }

    /// The remainder with the dividend's sign, as C's `fmod`.
    pub fn rem(self, rhs: Self) -> Self {
        let exact = || {
            let dividend = Dyadic::of(self)?;
            if rhs.is_infinite() {
                return Some(self);
            }
            let divisor = Dyadic::of(rhs).filter(|divisor| !divisor.0.is_zero())?;
            Some(dividend.aligned(divisor, |a, b| a % b).nearest(self.format, self.is_negative()))
        };
        self.binary(rhs, |a, b| a % b, exact)
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: Self, addend: Self) -> Self {
        let exact = || {
            let sum = Dyadic::of(self)?.times(Dyadic::of(factor)?).aligned(Dyadic::of(addend)?, |a, b| a + b);
            Some(sum.nearest(self.format, self.is_negative() != factor.is_negative() && addend.is_negative()))
        };
        let native = match self.format {
            FloatFormat::F32 => self.to_f32().mul_add(factor.to_f32(), addend.to_f32()).into(),
            FloatFormat::F64 => self.to_f64().mul_add(factor.to_f64(), addend.to_f64()),
            _ => match exact() {
                Some(result) => return result,
                None => self.stand_in() * factor.stand_in() + addend.stand_in(),
            },
        };
        Self::from_native(native, &[self, factor, addend])
    }

    /// The square root.
    pub fn sqrt(self) -> Self {
        let exact = || {
            let (Class::Nonzero(value), false) = (self.class(), self.is_negative()) else { return None };
            let shift = 240 + (value.exponent & 1);
            let square = BigUint::from(value.significand) << shift;
            let root = square.sqrt();
            let sticky = BigUint::from(&root * &root != square);
            Some(Exact::from_big(&(root | sticky), (value.exponent - shift) / 2).nearest(self.format, false))
        };
        self.binary(self, |a, _| a.sqrt(), exact)
    }
}

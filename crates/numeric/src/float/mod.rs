//! Floats of any format: encoding, classification and comparison.

mod arithmetic;
mod convert;
mod decimal;
mod format;
mod round;

use std::cmp::Ordering;
use std::fmt;

pub use format::{FloatFormat, Specials};
use round::Exact;
pub use round::{Rounding, Status};

/// A float of any [`FloatFormat`]. `==` and hashing go by format and bits; [`partial_cmp`](Self::partial_cmp)
/// compares values.
///
/// Arithmetic rounds to nearest, ties to even, in the format of its first operand. It passes on the first NaN among
/// its operands, made quiet, and gives the same bits on every machine.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ApFloat {
    bits: u128,
    format: FloatFormat,
}

/// What an encoding stands for, apart from its sign.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Zero,
    Nonzero(Exact),
    Infinite,
    Nan,
}

impl ApFloat {
    /// The float encoded by the low bits of `bits`.
    #[inline]
    pub fn from_bits(format: FloatFormat, bits: u128) -> Self {
        Self { bits: bits & (u128::MAX >> (128 - format.width())), format }
    }

    /// Its encoding.
    #[inline]
    pub fn to_bits(self) -> u128 {
        self.bits
    }

    /// Its format.
    #[inline]
    pub fn format(self) -> FloatFormat {
        self.format
    }

    /// Encodes a positive number; the leading bit of `significand` is dropped unless the format stores it.
    fn from_fields(format: FloatFormat, exponent_field: u32, significand: u128) -> Self {
        let fraction = significand & ((1 << format.fraction_bits()) - 1);
        Self { bits: u128::from(exponent_field) << format.fraction_bits() | fraction, format }
    }

    /// Zero, or the smallest number of a format without one.
    pub fn zero(format: FloatFormat, negative: bool) -> Self {
        Self { bits: 0, format }.with_sign(negative)
    }

    /// One.
    pub fn one(format: FloatFormat) -> Self {
        Self::from_f64(format, 1.0)
    }

    /// Infinity. A format without one gives NaN, or failing that its largest number.
    pub fn inf(format: FloatFormat, negative: bool) -> Self {
        match format.specials() {
            Specials::Ieee => Self::from_fields(format, format.top_exponent_field(), format.leading_bit()),
            Specials::NanAllOnes | Specials::NanNegativeZero => Self::nan(format),
            Specials::FiniteOnly => Self::largest(format, false),
        }
        .with_sign(negative)
    }

    /// The default quiet NaN, or zero in a format without one.
    pub fn nan(format: FloatFormat) -> Self {
        match format.specials() {
            Specials::Ieee => Self { bits: Self::inf(format, false).bits | format.leading_bit() >> 1, format },
            Specials::NanAllOnes => Self::from_fields(format, format.top_exponent_field(), u128::MAX),
            Specials::NanNegativeZero => Self { bits: format.sign_bit(), format },
            Specials::FiniteOnly => Self::zero(format, false),
        }
    }

    /// The finite number farthest from zero.
    pub fn largest(format: FloatFormat, negative: bool) -> Self {
        let exponent_field = (format.max_exponent() + format.bias()) as u32;
        Self::from_fields(format, exponent_field, format.largest_significand()).with_sign(negative)
    }

    /// The nonzero number nearest to zero.
    pub fn smallest(format: FloatFormat, negative: bool) -> Self {
        Self::from_fields(format, 0, 1).with_sign(negative)
    }

    /// The normal number nearest to zero.
    pub fn smallest_normal(format: FloatFormat, negative: bool) -> Self {
        Self::from_fields(format, format.has_zero().into(), format.leading_bit()).with_sign(negative)
    }

    fn class(self) -> Class {
        let format = self.format;
        let field = (self.bits >> format.fraction_bits()) as u32 & format.top_exponent_field();
        let fraction = self.bits & ((1 << format.fraction_bits()) - 1);
        let stores_leading_bit = format.fraction_bits() == format.precision();
        // The x87 treats a normal exponent without its leading bit as invalid.
        if stores_leading_bit && field != 0 && fraction & format.leading_bit() == 0 {
            return Class::Nan;
        }
        match format.specials() {
            Specials::Ieee if field == format.top_exponent_field() => {
                return if fraction & (format.leading_bit() - 1) == 0 { Class::Infinite } else { Class::Nan };
            }
            Specials::NanAllOnes if self.magnitude_bits() == Self::nan(format).bits => return Class::Nan,
            Specials::NanNegativeZero if self.bits == format.sign_bit() => return Class::Nan,
            _ => {}
        }
        let (significand, exponent) = if field == 0 && format.has_zero() {
            (fraction, format.lowest_exponent())
        } else {
            (fraction | format.leading_bit(), field as i32 - format.bias() - (format.precision() as i32 - 1))
        };
        if significand == 0 { Class::Zero } else { Class::Nonzero(Exact { significand, exponent }) }
    }

    fn magnitude_bits(self) -> u128 {
        self.bits & !self.format.sign_bit()
    }

    /// Sets the sign, unless the format has no such value.
    fn with_sign(self, negative: bool) -> Self {
        if self.magnitude_bits() == 0 && !self.format.has_negative_zero() {
            return self;
        }
        Self { bits: self.magnitude_bits() | if negative { self.format.sign_bit() } else { 0 }, ..self }
    }

    /// The same value with the other sign.
    #[expect(clippy::should_implement_trait, reason = "named like the rest of the arithmetic, with no trait to import")]
    pub fn neg(self) -> Self {
        self.with_sign(!self.is_negative())
    }

    /// The same value without its sign.
    pub fn abs(self) -> Self {
        self.with_sign(false)
    }

    /// The same value with the sign of `other`.
    pub fn copysign(self, other: Self) -> Self {
        self.with_sign(other.is_negative())
    }

    /// Whether the sign bit is set, as it can be on a zero or a NaN.
    #[inline]
    pub fn is_negative(self) -> bool {
        self.bits & self.format.sign_bit() != 0
    }

    /// Whether it is a zero of either sign.
    pub fn is_zero(self) -> bool {
        self.class() == Class::Zero
    }

    /// Whether it is +0.
    pub fn is_positive_zero(self) -> bool {
        self.is_zero() && !self.is_negative()
    }

    /// Whether it is -0.
    pub fn is_negative_zero(self) -> bool {
        self.is_zero() && self.is_negative()
    }

    /// Whether it is exactly 1.
    pub fn is_one(self) -> bool {
        !self.is_negative() && matches!(self.class(), Class::Nonzero(value) if value.trimmed() == Exact::ONE)
    }

    /// Whether it is a NaN.
    pub fn is_nan(self) -> bool {
        self.class() == Class::Nan
    }

    /// Whether it is a signaling NaN.
    pub fn is_signaling(self) -> bool {
        self.is_nan() && self.quiet() != self
    }

    /// Whether it is an infinity.
    pub fn is_infinite(self) -> bool {
        self.class() == Class::Infinite
    }

    /// Whether it is neither infinite nor NaN.
    pub fn is_finite(self) -> bool {
        matches!(self.class(), Class::Zero | Class::Nonzero(_))
    }

    /// Whether it is finite and neither zero nor subnormal.
    pub fn is_normal(self) -> bool {
        matches!(self.class(), Class::Nonzero(value) if value.significand >= self.format.leading_bit())
    }

    /// Whether it is nonzero and below the normal range.
    pub fn is_subnormal(self) -> bool {
        matches!(self.class(), Class::Nonzero(_)) && !self.is_normal()
    }

    /// Whether it is a whole number.
    pub fn is_integer(self) -> bool {
        self.is_zero() || matches!(self.class(), Class::Nonzero(value) if value.trimmed().exponent >= 0)
    }

    /// This NaN, made quiet.
    fn quiet(self) -> Self {
        Self { bits: self.bits | Self::nan(self.format).bits, ..self }
    }

    /// Compares values, of any two formats: the zeros are equal, and a NaN has no order.
    pub fn partial_cmp(self, other: Self) -> Option<Ordering> {
        let key = |float: Self| {
            let sign = if float.is_negative() { -1 } else { 1 };
            match float.class() {
                Class::Nan => None,
                Class::Zero => Some((0, 0, 0)),
                Class::Infinite => Some((2 * sign, 0, 0)),
                Class::Nonzero(value) => {
                    let aligned = value.significand << (value.significand.leading_zeros() - 1);
                    Some((sign, sign * value.leading_exponent(), i128::from(sign) * aligned as i128))
                }
            }
        };
        Some(key(self)?.cmp(&key(other)?))
    }

    /// The operand on the `wanted` side, where -0 is below +0, or `None` if either is a NaN.
    fn pick(self, other: Self, wanted: Ordering) -> Option<Self> {
        let order = other.partial_cmp(self)?.then(self.is_negative().cmp(&other.is_negative()));
        Some(if order == wanted { other } else { self })
    }

    fn pick_nan(self, other: Self) -> Self {
        if self.is_nan() { self.quiet() } else { other.quiet() }
    }

    fn pick_number(self, other: Self) -> Self {
        match (self.is_nan(), other.is_nan()) {
            (true, true) => other.quiet(),
            (true, false) => other,
            (false, _) => self,
        }
    }

    /// The smaller value, or NaN if either is one. -0 is below +0.
    pub fn minimum(self, other: Self) -> Self {
        self.pick(other, Ordering::Less).unwrap_or_else(|| self.pick_nan(other))
    }

    /// The larger value, or NaN if either is one. -0 is below +0.
    pub fn maximum(self, other: Self) -> Self {
        self.pick(other, Ordering::Greater).unwrap_or_else(|| self.pick_nan(other))
    }

    /// The smaller value, ignoring a NaN. -0 is below +0.
    pub fn minnum(self, other: Self) -> Self {
        self.pick(other, Ordering::Less).unwrap_or_else(|| self.pick_number(other))
    }

    /// The larger value, ignoring a NaN. -0 is below +0.
    pub fn maxnum(self, other: Self) -> Self {
        self.pick(other, Ordering::Greater).unwrap_or_else(|| self.pick_number(other))
    }
}

/// The literal that [`ApFloat::write_mlir`] writes.
impl fmt::Display for ApFloat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_mlir(f).map(drop)
    }
}

impl fmt::Debug for ApFloat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : {}", self.format)
    }
}

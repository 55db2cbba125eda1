//! Conversions between formats, native floats and integers.

use num_bigint::BigInt;

use super::{ApFloat, Class, Exact, FloatFormat, Rounding, Status};
use crate::ApInt;

impl From<f32> for ApFloat {
    #[inline]
    fn from(value: f32) -> Self {
        Self { bits: value.to_bits().into(), format: FloatFormat::F32 }
    }
}

impl From<f64> for ApFloat {
    #[inline]
    fn from(value: f64) -> Self {
        Self { bits: value.to_bits().into(), format: FloatFormat::F64 }
    }
}

impl ApFloat {
    /// The nearest float to `value`, ties to even.
    #[inline]
    pub fn from_f64(format: FloatFormat, value: f64) -> Self {
        match format {
            FloatFormat::F64 => value.into(),
            FloatFormat::F32 if !value.is_nan() => (value as f32).into(),
            _ => Self::from(value).convert(format, Rounding::NearestEven).0,
        }
    }

    /// The nearest `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.format {
            FloatFormat::F32 if !self.to_f32().is_nan() => self.to_f32().into(),
            _ => f64::from_bits(self.convert(FloatFormat::F64, Rounding::NearestEven).0.bits as u64),
        }
    }

    /// The nearest `f32`.
    #[inline]
    pub fn to_f32(self) -> f32 {
        f32::from_bits(self.convert(FloatFormat::F32, Rounding::NearestEven).0.bits as u32)
    }

    /// The value in another format, and what was lost.
    #[inline]
    pub fn convert(self, format: FloatFormat, rounding: Rounding) -> (Self, Status) {
        if format == self.format { (self, Status::Exact) } else { self.convert_to_other(format, rounding) }
    }

    fn convert_to_other(self, format: FloatFormat, rounding: Rounding) -> (Self, Status) {
        let negative = self.is_negative();
        match self.class() {
            Class::Nonzero(value) => value.round(format, negative, rounding),
            Class::Zero => {
                let exact = if negative { format.has_negative_zero() } else { format.has_zero() };
                (Self::zero(format, negative), Status::exact_if(exact))
            }
            Class::Infinite if format.has_infinity() => (Self::inf(format, negative), Status::Exact),
            Class::Infinite => (Self::inf(format, negative), Status::Overflow),
            Class::Nan => self.convert_nan(format),
        }
    }

    /// Keeps the sign and as much of the payload's top as fits, and makes the NaN quiet.
    fn convert_nan(self, format: FloatFormat) -> (Self, Status) {
        if !format.has_nan() {
            return (Self::nan(format), Status::Invalid);
        }
        let nan = Self::nan(format).with_sign(self.is_negative() && self.format.has_negative_zero());
        if !self.format.has_infinity() || !format.has_infinity() {
            return (nan, Status::exact_if(!self.format.has_infinity()));
        }
        let payload = self.bits << (129 - self.format.precision());
        let kept = payload >> (129 - format.precision());
        (Self { bits: nan.bits | kept, format }, Status::exact_if(kept.count_ones() == payload.count_ones()))
    }

    /// The signed or unsigned reading of `value`, rounded to `format`.
    pub fn from_int(format: FloatFormat, value: &ApInt, signed: bool, rounding: Rounding) -> (Self, Status) {
        if value.is_zero() {
            return (Self::zero(format, false), Status::exact_if(format.has_zero()));
        }
        let negative = signed && value.is_negative();
        let magnitude = if negative { value.neg() } else { value.clone() };
        let exact = match magnitude.to_u128() {
            Some(significand) => Exact { significand, exponent: 0 },
            None => Exact::from_big(magnitude.to_unsigned_big().magnitude(), 0),
        };
        exact.round(format, negative, rounding)
    }

    /// The value rounded to a signed or unsigned integer. One that is out of range is clamped and reported as
    /// [`Status::Overflow`]; a NaN gives zero and [`Status::Invalid`].
    pub fn to_int(self, width: u32, signed: bool, rounding: Rounding) -> (ApInt, Status) {
        let negative = self.is_negative();
        let in_range = match self.class() {
            Class::Nan => return (ApInt::zero(width), Status::Invalid),
            Class::Zero => return (ApInt::zero(width), Status::Exact),
            Class::Infinite => None,
            Class::Nonzero(value) => {
                let unit = value.exponent.max(0);
                let (count, exact) = value.in_units(unit, negative, rounding);
                fit_integer(count, unit as u32, negative, width, signed).map(|int| (int, Status::exact_if(exact)))
            }
        };
        in_range.unwrap_or_else(|| match (signed, negative) {
            (true, true) => (ApInt::signed_min(width), Status::Overflow),
            (true, false) => (ApInt::signed_max(width), Status::Overflow),
            (false, true) => (ApInt::zero(width), Status::Overflow),
            (false, false) => (ApInt::all_ones(width), Status::Overflow),
        })
    }

    /// The value rounded to a whole number, keeping its sign.
    pub fn round_to_integral(self, rounding: Rounding) -> Self {
        let negative = self.is_negative();
        match self.class() {
            Class::Nan => self.quiet(),
            Class::Nonzero(value) if value.exponent < 0 => match value.in_units(0, negative, rounding).0 {
                0 => Self::zero(self.format, negative),
                significand => Exact { significand, exponent: 0 }.nearest(self.format, negative),
            },
            _ => self,
        }
    }
}

/// `count << shift`, negated if `negative`, if an integer of this width and signedness can hold it.
fn fit_integer(count: u128, shift: u32, negative: bool, width: u32, signed: bool) -> Option<ApInt> {
    if count == 0 {
        return Some(ApInt::zero(width));
    }
    if count.ilog2() + shift >= width || (negative && !signed) {
        return None;
    }
    let magnitude = if width <= 128 {
        ApInt::from_u128(width, count << shift)
    } else {
        ApInt::from_big(width, &(BigInt::from(count) << shift))
    };
    let result = if negative { magnitude.neg() } else { magnitude };
    (!signed || result.is_negative() == negative).then_some(result)
}

//! Binary floating-point formats, described by their semantics.

use std::fmt;

/// How a format encodes infinities and NaNs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Specials {
    /// The top exponent holds the infinities and the NaNs, as in IEEE 754.
    Ieee,
    /// No infinity; NaN has every exponent and fraction bit set.
    NanAllOnes,
    /// No infinity; NaN takes the place of negative zero.
    NanNegativeZero,
    /// Every encoding is a finite number.
    FiniteOnly,
}

/// A binary floating-point format of up to 128 bits: sign, biased exponent and fraction, from the top down.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FloatFormat {
    precision: u8,
    exponent_bits: u8,
    specials: Specials,
    layout: Layout,
    bias: i32,
    name: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Layout {
    Standard,
    /// The leading bit of the significand is stored, as on the x87.
    ExplicitLeadingBit,
    /// Only an exponent: no sign, no zero and no subnormals.
    PowerOfTwo,
}

impl FloatFormat {
    /// 4 bits, all finite.
    pub const F4E2M1FN: Self = Self::standard("f4E2M1FN", 2, 2, 1, Specials::FiniteOnly);
    /// 6 bits with 2 of exponent, all finite.
    pub const F6E2M3FN: Self = Self::standard("f6E2M3FN", 2, 4, 1, Specials::FiniteOnly);
    /// 6 bits with 3 of exponent, all finite.
    pub const F6E3M2FN: Self = Self::standard("f6E3M2FN", 3, 3, 3, Specials::FiniteOnly);
    /// 8 bits with 5 of exponent, in the manner of IEEE 754.
    pub const F8E5M2: Self = Self::ieee("f8E5M2", 5, 3);
    /// 8 bits with 4 of exponent, in the manner of IEEE 754.
    pub const F8E4M3: Self = Self::ieee("f8E4M3", 4, 4);
    /// 8 bits with 4 of exponent and no infinity.
    pub const F8E4M3FN: Self = Self::standard("f8E4M3FN", 4, 4, 7, Specials::NanAllOnes);
    /// 8 bits with 5 of exponent, no infinity and no negative zero.
    pub const F8E5M2FNUZ: Self = Self::standard("f8E5M2FNUZ", 5, 3, 16, Specials::NanNegativeZero);
    /// 8 bits with 4 of exponent, no infinity and no negative zero.
    pub const F8E4M3FNUZ: Self = Self::standard("f8E4M3FNUZ", 4, 4, 8, Specials::NanNegativeZero);
    /// As [`F8E4M3FNUZ`](Self::F8E4M3FNUZ), with a bias of 11.
    pub const F8E4M3B11FNUZ: Self = Self::standard("f8E4M3B11FNUZ", 4, 4, 11, Specials::NanNegativeZero);
    /// 8 bits with 3 of exponent, in the manner of IEEE 754.
    pub const F8E3M4: Self = Self::ieee("f8E3M4", 3, 5);
    /// An 8-bit scale factor: a positive power of two, or NaN.
    pub const F8E8M0FNU: Self =
        Self { layout: Layout::PowerOfTwo, ..Self::standard("f8E8M0FNU", 8, 1, 127, Specials::NanAllOnes) };
    /// The top half of an `f32`.
    pub const BF16: Self = Self::ieee("bf16", 8, 8);
    /// IEEE 754 binary16.
    pub const F16: Self = Self::ieee("f16", 5, 11);
    /// 19 bits: the range of `f32` with the precision of `f16`.
    pub const TF32: Self = Self::ieee("tf32", 8, 11);
    /// IEEE 754 binary32.
    pub const F32: Self = Self::ieee("f32", 8, 24);
    /// IEEE 754 binary64.
    pub const F64: Self = Self::ieee("f64", 11, 53);
    /// The x87's extended precision.
    pub const F80: Self = Self { layout: Layout::ExplicitLeadingBit, ..Self::ieee("f80", 15, 64) };
    /// IEEE 754 binary128.
    pub const F128: Self = Self::ieee("f128", 15, 113);

    /// The formats of the builtin float types.
    pub const BUILTIN: [Self; 18] = [
        Self::F32,
        Self::F64,
        Self::F16,
        Self::BF16,
        Self::TF32,
        Self::F80,
        Self::F128,
        Self::F4E2M1FN,
        Self::F6E2M3FN,
        Self::F6E3M2FN,
        Self::F8E5M2,
        Self::F8E4M3,
        Self::F8E4M3FN,
        Self::F8E5M2FNUZ,
        Self::F8E4M3FNUZ,
        Self::F8E4M3B11FNUZ,
        Self::F8E3M4,
        Self::F8E8M0FNU,
    ];

    /// A format of one's own. `precision` counts the implicit leading bit. `None` unless there are 2 to 15 exponent
    /// bits, the precision is 2 to 113 and the bias is a value that the exponent field can hold.
    pub const fn new(
        name: &'static str,
        exponent_bits: u32,
        precision: u32,
        bias: i32,
        specials: Specials,
    ) -> Option<Self> {
        if matches!((exponent_bits, precision), (2..=15, 2..=113)) && bias >= 0 && bias < 1 << exponent_bits {
            Some(Self::standard(name, exponent_bits as u8, precision as u8, bias, specials))
        } else {
            None
        }
    }

    const fn standard(name: &'static str, exponent_bits: u8, precision: u8, bias: i32, specials: Specials) -> Self {
        Self { precision, exponent_bits, specials, layout: Layout::Standard, bias, name }
    }

    const fn ieee(name: &'static str, exponent_bits: u8, precision: u8) -> Self {
        Self::standard(name, exponent_bits, precision, (1 << (exponent_bits - 1)) - 1, Specials::Ieee)
    }

    /// The builtin format whose type is spelt `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::BUILTIN.iter().find(|format| format.name == name).copied()
    }

    /// The spelling of its type, such as `f32`.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// The number of bits in an encoding.
    #[inline]
    pub const fn width(self) -> u32 {
        self.has_sign() as u32 + self.exponent_bits() + self.fraction_bits()
    }

    /// The number of significant bits, the leading one included.
    #[inline]
    pub const fn precision(self) -> u32 {
        self.precision as u32
    }

    /// The number of bits in the exponent field.
    #[inline]
    pub const fn exponent_bits(self) -> u32 {
        self.exponent_bits as u32
    }

    /// What is added to an exponent to encode it.
    pub const fn bias(self) -> i32 {
        self.bias
    }

    /// How infinities and NaNs are encoded.
    pub const fn specials(self) -> Specials {
        self.specials
    }

    /// The exponent of the smallest normal number.
    pub const fn min_exponent(self) -> i32 {
        self.has_zero() as i32 - self.bias
    }

    /// The exponent of the largest finite number.
    pub const fn max_exponent(self) -> i32 {
        let top_is_reserved = self.has_infinity() || self.precision == 1;
        self.top_exponent_field() as i32 - top_is_reserved as i32 - self.bias
    }

    /// Whether there are infinities.
    pub const fn has_infinity(self) -> bool {
        matches!(self.specials, Specials::Ieee)
    }

    /// Whether there is a NaN.
    pub const fn has_nan(self) -> bool {
        !matches!(self.specials, Specials::FiniteOnly)
    }

    /// Whether there are negative numbers.
    #[inline]
    pub const fn has_sign(self) -> bool {
        !matches!(self.layout, Layout::PowerOfTwo)
    }

    /// Whether there is a zero.
    pub const fn has_zero(self) -> bool {
        self.has_sign()
    }

    /// Whether there is a negative zero.
    pub const fn has_negative_zero(self) -> bool {
        self.has_zero() && !matches!(self.specials, Specials::NanNegativeZero)
    }

    /// Whether every finite value of this format is also one of `other`.
    pub const fn fits_in(self, other: Self) -> bool {
        let reaches = if self.max_exponent() == other.max_exponent() {
            self.largest_significand() << other.precision.saturating_sub(self.precision) <= other.largest_significand()
        } else {
            self.max_exponent() < other.max_exponent()
        };
        reaches
            && self.precision <= other.precision
            && self.lowest_exponent() >= other.lowest_exponent()
            && (other.has_sign() || !self.has_sign())
    }

    /// The exponent of the smallest positive number.
    pub(super) const fn lowest_exponent(self) -> i32 {
        self.min_exponent() - (self.precision as i32 - 1)
    }

    pub(super) const fn largest_significand(self) -> u128 {
        let last_is_nan = matches!(self.specials, Specials::NanAllOnes) && self.precision > 1;
        (1 << self.precision) - 1 - last_is_nan as u128
    }

    #[inline]
    pub(super) const fn fraction_bits(self) -> u32 {
        self.precision() - 1 + matches!(self.layout, Layout::ExplicitLeadingBit) as u32
    }

    pub(super) const fn top_exponent_field(self) -> u32 {
        (1 << self.exponent_bits) - 1
    }

    /// The place of the leading bit in a normal significand.
    pub(super) const fn leading_bit(self) -> u128 {
        1 << (self.precision - 1)
    }

    /// The sign's place in an encoding, or zero if there is none.
    #[inline]
    pub(super) const fn sign_bit(self) -> u128 {
        (self.has_sign() as u128) << (self.width() - 1)
    }
}

impl fmt::Display for FloatFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Debug for FloatFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

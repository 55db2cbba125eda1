//! Fixed-width two's complement integers: storage, conversions, comparison and printing.

mod arithmetic;
mod bits;

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// A two's complement integer of any width, zero included. Each operation says whether it reads the bits as signed.
///
/// Both operands of a binary operation must have the same width; shift amounts and exponents may have any.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ApInt(Repr);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    /// Up to 64 bits; those above the width are clear.
    Small { width: u32, bits: u64 },
    /// More than 64 bits, kept as the signed reading so that small negative numbers stay small.
    Wide { width: u32, value: Arc<BigInt> },
}

const _: () = assert!(size_of::<ApInt>() <= 16);

#[inline]
fn mask(width: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - width)
}

#[inline]
fn sign_extend(width: u32, bits: u64) -> i64 {
    (bits.unbounded_shl(64 - width) as i64).unbounded_shr(64 - width)
}

fn power_of_two(exponent: u32) -> BigInt {
    BigInt::one() << exponent
}

/// The length of a two's complement number without its leading copies of the sign.
fn length_below_sign(value: &BigInt) -> u64 {
    if value.is_negative() { (!value).bits() } else { value.bits() }
}

impl ApInt {
    /// The low `width` bits of `value`, zero-extended if needed.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Self {
        if width <= 64 {
            Self(Repr::Small { width, bits: value & mask(width) })
        } else {
            Self::wrap(width, value.into())
        }
    }

    /// The low `width` bits of `value`, sign-extended if needed.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Self {
        if width <= 64 { Self::from_u64(width, value as u64) } else { Self::wrap(width, value.into()) }
    }

    /// The low `width` bits of `value`, zero-extended if needed.
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 { Self::from_u64(width, value as u64) } else { Self::wrap(width, value.into()) }
    }

    /// The low `width` bits of `value`, sign-extended if needed.
    pub fn from_i128(width: u32, value: i128) -> Self {
        if width <= 64 { Self::from_u64(width, value as u64) } else { Self::wrap(width, value.into()) }
    }

    /// A one-bit integer.
    #[inline]
    pub fn from_bool(value: bool) -> Self {
        Self::from_u64(1, value.into())
    }

    /// `value` modulo 2^`width`.
    #[doc(hidden)]
    pub fn from_big(width: u32, value: &BigInt) -> Self {
        Self::wrap(width, value.clone())
    }

    fn wrap(width: u32, mut value: BigInt) -> Self {
        if width <= 64 {
            let low = value.iter_u64_digits().next().unwrap_or(0);
            return Self::from_u64(width, if value.is_negative() { low.wrapping_neg() } else { low });
        }
        if length_below_sign(&value) >= width.into() {
            let modulus = power_of_two(width);
            value &= &modulus - 1;
            if value.bit((width - 1).into()) {
                value -= modulus;
            }
        }
        Self(Repr::Wide { width, value: Arc::new(value) })
    }

    /// The low `width` bits of little-endian `bytes`; missing bytes are zero.
    #[inline]
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        if width > 64 {
            return Self::wrap(width, BigInt::from_bytes_le(num_bigint::Sign::Plus, bytes));
        }
        Self::from_u64(width, bytes.iter().take(8).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    /// Fills `out` with the bits, little-endian, truncated or zero-extended to its length.
    #[inline]
    pub fn write_le_bytes(&self, out: &mut [u8]) {
        let mut fill = |bytes: &[u8]| {
            let (head, tail) = out.split_at_mut(bytes.len().min(out.len()));
            head.copy_from_slice(&bytes[..head.len()]);
            tail.fill(0);
        };
        match self.small() {
            Some(bits) => fill(&bits.to_le_bytes()),
            None => fill(&self.to_unsigned_big().magnitude().to_bytes_le()),
        }
    }

    /// Zero.
    #[inline]
    pub fn zero(width: u32) -> Self {
        Self::from_u64(width, 0)
    }

    /// One.
    #[inline]
    pub fn one(width: u32) -> Self {
        Self::from_u64(width, 1)
    }

    /// Minus one, which is also the largest unsigned value.
    #[inline]
    pub fn all_ones(width: u32) -> Self {
        Self::from_i64(width, -1)
    }

    /// The smallest signed value.
    pub fn signed_min(width: u32) -> Self {
        Self::one(width).shl(width.saturating_sub(1))
    }

    /// The largest signed value.
    pub fn signed_max(width: u32) -> Self {
        Self::signed_min(width).not()
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        let (Repr::Small { width, .. } | Repr::Wide { width, .. }) = self.0;
        width
    }

    #[inline]
    fn small(&self) -> Option<u64> {
        match self.0 {
            Repr::Small { bits, .. } => Some(bits),
            Repr::Wide { .. } => None,
        }
    }

    /// The bits of both operands, if they are inline.
    #[inline]
    fn small_pair(&self, other: &Self) -> Option<(u64, u64)> {
        debug_assert_eq!(self.width(), other.width(), "operands differ in width");
        self.small().zip(other.small())
    }

    /// The signed readings of both operands, if they are inline.
    #[inline]
    fn signed_pair(&self, other: &Self) -> Option<(i64, i64)> {
        self.small_pair(other).map(|(a, b)| (sign_extend(self.width(), a), sign_extend(other.width(), b)))
    }

    /// The signed reading, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match &self.0 {
            &Repr::Small { width, bits } => Some(sign_extend(width, bits)),
            Repr::Wide { value, .. } => value.to_i64(),
        }
    }

    /// The unsigned reading, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.0 {
            Repr::Small { bits, .. } => Some(*bits),
            Repr::Wide { value, .. } => value.to_u64(),
        }
    }

    /// The unsigned reading, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        self.small().map(u128::from).or_else(|| self.to_unsigned_big().to_u128())
    }

    /// The low 64 bits, zero-extended.
    #[inline]
    pub fn low_u64(&self) -> u64 {
        self.small().unwrap_or_else(|| self.trunc(64).low_u64())
    }

    /// The signed reading.
    #[doc(hidden)]
    pub fn to_signed_big(&self) -> BigInt {
        match &self.0 {
            &Repr::Small { width, bits } => sign_extend(width, bits).into(),
            Repr::Wide { value, .. } => BigInt::clone(value),
        }
    }

    /// The unsigned reading.
    #[doc(hidden)]
    pub fn to_unsigned_big(&self) -> BigInt {
        match &self.0 {
            &Repr::Small { bits, .. } => bits.into(),
            Repr::Wide { width, value } if value.is_negative() => power_of_two(*width) + &**value,
            Repr::Wide { value, .. } => BigInt::clone(value),
        }
    }

    /// The signed reading at another width: sign-extended, or truncated if `width` is smaller.
    #[inline]
    pub fn sext(&self, width: u32) -> Self {
        self.to_i64().map_or_else(|| Self::wrap(width, self.to_signed_big()), |value| Self::from_i64(width, value))
    }

    /// The unsigned reading at another width: zero-extended, or truncated if `width` is smaller.
    #[inline]
    pub fn zext(&self, width: u32) -> Self {
        self.to_u64().map_or_else(|| Self::wrap(width, self.to_unsigned_big()), |value| Self::from_u64(width, value))
    }

    /// The low `width` bits.
    #[inline]
    pub fn trunc(&self, width: u32) -> Self {
        self.sext(width)
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        match &self.0 {
            Repr::Small { bits, .. } => *bits == 0,
            Repr::Wide { value, .. } => value.is_zero(),
        }
    }

    /// Whether the unsigned reading is one.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether no bit is clear.
    #[inline]
    pub fn is_all_ones(&self) -> bool {
        self.to_i64() == Some(-1) || self.width() == 0
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            &Repr::Small { width, bits } => sign_extend(width, bits) < 0,
            Repr::Wide { value, .. } => value.is_negative(),
        }
    }

    /// Whether the signed reading is above zero.
    pub fn is_positive(&self) -> bool {
        !self.is_negative() && !self.is_zero()
    }

    /// Whether this is the smallest signed value.
    pub fn is_signed_min(&self) -> bool {
        *self == Self::signed_min(self.width())
    }

    /// Whether this is the largest signed value.
    pub fn is_signed_max(&self) -> bool {
        *self == Self::signed_max(self.width())
    }

    /// Compares the signed readings.
    #[inline]
    pub fn scmp(&self, other: &Self) -> Ordering {
        self.signed_pair(other).map_or_else(|| self.to_signed_big().cmp(&other.to_signed_big()), |(a, b)| a.cmp(&b))
    }

    /// Compares the unsigned readings.
    #[inline]
    pub fn ucmp(&self, other: &Self) -> Ordering {
        match self.small_pair(other) {
            Some((a, b)) => a.cmp(&b),
            None => self.is_negative().cmp(&other.is_negative()).then_with(|| self.scmp(other)),
        }
    }

    /// The smaller of the signed readings.
    pub fn smin(&self, other: &Self) -> Self {
        std::cmp::min_by(self, other, |a, b| a.scmp(b)).clone()
    }

    /// The larger of the signed readings.
    pub fn smax(&self, other: &Self) -> Self {
        std::cmp::max_by(self, other, |a, b| a.scmp(b)).clone()
    }

    /// The smaller of the unsigned readings.
    pub fn umin(&self, other: &Self) -> Self {
        std::cmp::min_by(self, other, |a, b| a.ucmp(b)).clone()
    }

    /// The larger of the unsigned readings.
    pub fn umax(&self, other: &Self) -> Self {
        std::cmp::max_by(self, other, |a, b| a.ucmp(b)).clone()
    }

    /// The signed or unsigned reading in decimal. It allocates only beyond 64 bits.
    pub fn display(&self, signed: bool) -> impl fmt::Display {
        fmt::from_fn(move |f| match (&self.0, signed) {
            (&Repr::Small { width, bits }, true) => fmt::Display::fmt(&sign_extend(width, bits), f),
            (Repr::Small { bits, .. }, false) => fmt::Display::fmt(bits, f),
            (Repr::Wide { value, .. }, true) => fmt::Display::fmt(value, f),
            (Repr::Wide { .. }, false) => fmt::Display::fmt(&self.to_unsigned_big(), f),
        })
    }
}

/// The signed reading in decimal.
impl fmt::Display for ApInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.display(true).fmt(f)
    }
}

impl fmt::Debug for ApInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : i{}", self.width())
    }
}

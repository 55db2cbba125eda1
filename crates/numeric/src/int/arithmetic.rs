//! Wrapping, overflow-reporting and saturating arithmetic, and division.

use num_bigint::BigInt;

use super::ApInt;

impl ApInt {
    /// Applies an operation whose low bits depend only on the low bits of its operands.
    #[inline]
    pub(super) fn wrapping(&self, rhs: &Self, small: fn(u64, u64) -> u64, wide: fn(BigInt, BigInt) -> BigInt) -> Self {
        match self.small_pair(rhs) {
            Some((a, b)) => Self::from_u64(self.width(), small(a, b)),
            None => Self::wrap(self.width(), wide(self.to_signed_big(), rhs.to_signed_big())),
        }
    }

    /// Applies an exact operation to the signed readings, and says whether wrapping changed the result.
    #[inline]
    fn signed(&self, rhs: &Self, small: fn(i128, i128) -> i128, wide: fn(BigInt, BigInt) -> BigInt) -> (Self, bool) {
        if let Some((a, b)) = self.signed_pair(rhs) {
            let exact = small(a.into(), b.into());
            let result = Self::from_i128(self.width(), exact);
            let overflow = result.to_i64().map(i128::from) != Some(exact);
            return (result, overflow);
        }
        let exact = wide(self.to_signed_big(), rhs.to_signed_big());
        let result = Self::from_big(self.width(), &exact);
        let overflow = result.to_signed_big() != exact;
        (result, overflow)
    }

    /// Applies an exact operation to the unsigned readings, and says whether wrapping changed the result.
    #[inline]
    fn unsigned(&self, rhs: &Self, small: fn(u128, u128) -> u128, wide: fn(BigInt, BigInt) -> BigInt) -> (Self, bool) {
        if let Some((a, b)) = self.small_pair(rhs) {
            let exact = small(a.into(), b.into());
            return (Self::from_u128(self.width(), exact), exact >> self.width() != 0);
        }
        let exact = wide(self.to_unsigned_big(), rhs.to_unsigned_big());
        let overflow = exact < BigInt::ZERO || exact.bits() > self.width().into();
        (Self::wrap(self.width(), exact), overflow)
    }

    /// The wrapped sum.
    #[inline]
    pub fn add(&self, rhs: &Self) -> Self {
        self.wrapping(rhs, u64::wrapping_add, |a, b| a + b)
    }

    /// The wrapped difference.
    #[inline]
    pub fn sub(&self, rhs: &Self) -> Self {
        self.wrapping(rhs, u64::wrapping_sub, |a, b| a - b)
    }

    /// The wrapped product.
    #[inline]
    pub fn mul(&self, rhs: &Self) -> Self {
        self.wrapping(rhs, u64::wrapping_mul, |a, b| a * b)
    }

    /// The wrapped negation.
    pub fn neg(&self) -> Self {
        Self::zero(self.width()).sub(self)
    }

    /// The magnitude of the signed reading; the smallest signed value stays as it is.
    pub fn abs(&self) -> Self {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    /// The wrapped sum, and whether it overflowed as signed.
    pub fn sadd_overflow(&self, rhs: &Self) -> (Self, bool) {
        self.signed(rhs, |a, b| a + b, |a, b| a + b)
    }

    /// The wrapped sum, and whether it overflowed as unsigned.
    pub fn uadd_overflow(&self, rhs: &Self) -> (Self, bool) {
        self.unsigned(rhs, |a, b| a + b, |a, b| a + b)
    }

    /// The wrapped difference, and whether it overflowed as signed.
    pub fn ssub_overflow(&self, rhs: &Self) -> (Self, bool) {
        self.signed(rhs, |a, b| a - b, |a, b| a - b)
    }

    /// The wrapped difference, and whether it overflowed as unsigned.
    pub fn usub_overflow(&self, rhs: &Self) -> (Self, bool) {
        self.unsigned(rhs, u128::wrapping_sub, |a, b| a - b)
    }

    /// The wrapped product, and whether it overflowed as signed.
    pub fn smul_overflow(&self, rhs: &Self) -> (Self, bool) {
        self.signed(rhs, |a, b| a * b, |a, b| a * b)
    }

    /// The wrapped product, and whether it overflowed as unsigned.
    pub fn umul_overflow(&self, rhs: &Self) -> (Self, bool) {
        self.unsigned(rhs, |a, b| a * b, |a, b| a * b)
    }

    fn clamp_signed((result, overflow): (Self, bool), negative: bool) -> Self {
        match (overflow, negative) {
            (false, _) => result,
            (true, true) => Self::signed_min(result.width()),
            (true, false) => Self::signed_max(result.width()),
        }
    }

    fn clamp_unsigned((result, overflow): (Self, bool)) -> Self {
        if overflow { Self::all_ones(result.width()) } else { result }
    }

    /// The sum, clamped to the signed range.
    pub fn sadd_sat(&self, rhs: &Self) -> Self {
        Self::clamp_signed(self.sadd_overflow(rhs), self.is_negative())
    }

    /// The sum, clamped to the unsigned range.
    pub fn uadd_sat(&self, rhs: &Self) -> Self {
        Self::clamp_unsigned(self.uadd_overflow(rhs))
    }

    /// The difference, clamped to the signed range.
    pub fn ssub_sat(&self, rhs: &Self) -> Self {
        Self::clamp_signed(self.ssub_overflow(rhs), self.is_negative())
    }

    /// The difference, clamped to the unsigned range.
    pub fn usub_sat(&self, rhs: &Self) -> Self {
        self.umax(rhs).sub(rhs)
    }

    /// The product, clamped to the signed range.
    pub fn smul_sat(&self, rhs: &Self) -> Self {
        Self::clamp_signed(self.smul_overflow(rhs), self.is_negative() != rhs.is_negative())
    }

    /// The product, clamped to the unsigned range.
    pub fn umul_sat(&self, rhs: &Self) -> Self {
        Self::clamp_unsigned(self.umul_overflow(rhs))
    }

    /// The left shift, clamped to the signed range.
    pub fn sshl_sat(&self, amount: u32) -> Self {
        Self::clamp_signed(self.sshl_overflow(amount), self.is_negative())
    }

    /// The left shift, clamped to the unsigned range.
    pub fn ushl_sat(&self, amount: u32) -> Self {
        Self::clamp_unsigned(self.ushl_overflow(amount))
    }

    /// The high half of the signed product.
    pub fn smul_high(&self, rhs: &Self) -> Self {
        let width = self.width();
        match self.signed_pair(rhs) {
            Some((a, b)) => Self::from_i128(width, (i128::from(a) * i128::from(b)) >> width),
            None => Self::wrap(width, (self.to_signed_big() * rhs.to_signed_big()) >> width),
        }
    }

    /// The high half of the unsigned product.
    pub fn umul_high(&self, rhs: &Self) -> Self {
        let width = self.width();
        match self.small_pair(rhs) {
            Some((a, b)) => Self::from_u128(width, (u128::from(a) * u128::from(b)) >> width),
            None => Self::wrap(width, (self.to_unsigned_big() * rhs.to_unsigned_big()) >> width),
        }
    }

    /// The wrapped power, with `exponent` read as unsigned.
    pub fn pow(&self, exponent: &Self) -> Self {
        (0..exponent.active_bits()).rev().fold(Self::one(self.width()), |power, position| {
            let square = power.mul(&power);
            if exponent.bit(position) { square.mul(self) } else { square }
        })
    }

    /// Whether signed division overflows: the smallest value divided by minus one.
    pub fn sdiv_overflows(&self, rhs: &Self) -> bool {
        rhs.is_all_ones() && self.is_signed_min()
    }

    /// The signed quotient, rounded toward zero, or `None` for a zero divisor. Like its variants, it wraps where
    /// [`sdiv_overflows`](Self::sdiv_overflows).
    pub fn sdiv(&self, rhs: &Self) -> Option<Self> {
        (!rhs.is_zero()).then(|| self.signed(rhs, |a, b| a / b, |a, b| a / b).0)
    }

    /// The unsigned quotient, or `None` for a zero divisor.
    pub fn udiv(&self, rhs: &Self) -> Option<Self> {
        (!rhs.is_zero()).then(|| self.unsigned(rhs, |a, b| a / b, |a, b| a / b).0)
    }

    /// The remainder with the dividend's sign, or `None` for a zero divisor.
    pub fn srem(&self, rhs: &Self) -> Option<Self> {
        (!rhs.is_zero()).then(|| self.signed(rhs, |a, b| a % b, |a, b| a % b).0)
    }

    /// The unsigned remainder, or `None` for a zero divisor.
    pub fn urem(&self, rhs: &Self) -> Option<Self> {
        (!rhs.is_zero()).then(|| self.unsigned(rhs, |a, b| a % b, |a, b| a % b).0)
    }

    /// The signed quotient, rounded down, or `None` for a zero divisor.
    pub fn sdiv_floor(&self, rhs: &Self) -> Option<Self> {
        let rounded_up = !self.srem(rhs)?.is_zero() && self.is_negative() != rhs.is_negative();
        Some(self.sdiv(rhs)?.sub(&Self::from_u64(self.width(), rounded_up.into())))
    }

    /// The signed quotient, rounded up, or `None` for a zero divisor.
    pub fn sdiv_ceil(&self, rhs: &Self) -> Option<Self> {
        let rounded_down = !self.srem(rhs)?.is_zero() && self.is_negative() == rhs.is_negative();
        Some(self.sdiv(rhs)?.add(&Self::from_u64(self.width(), rounded_down.into())))
    }

    /// The unsigned quotient, rounded up, or `None` for a zero divisor.
    pub fn udiv_ceil(&self, rhs: &Self) -> Option<Self> {
        let rounded_down = !self.urem(rhs)?.is_zero();
        Some(self.udiv(rhs)?.add(&Self::from_u64(self.width(), rounded_down.into())))
    }
}

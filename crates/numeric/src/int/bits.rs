//! Bitwise operations, shifts and counts of bits.

use super::{ApInt, Repr, sign_extend};

impl ApInt {
    /// Bitwise and.
    #[inline]
    pub fn and(&self, rhs: &Self) -> Self {
        self.wrapping(rhs, |a, b| a & b, |a, b| a & b)
    }

    /// Bitwise or.
    #[inline]
    pub fn or(&self, rhs: &Self) -> Self {
        self.wrapping(rhs, |a, b| a | b, |a, b| a | b)
    }

    /// Bitwise exclusive or.
    #[inline]
    pub fn xor(&self, rhs: &Self) -> Self {
        self.wrapping(rhs, |a, b| a ^ b, |a, b| a ^ b)
    }

    /// Every bit flipped.
    pub fn not(&self) -> Self {
        self.xor(&Self::all_ones(self.width()))
    }

    /// The value with only its low `count` bits set.
    pub fn low_bits_set(width: u32, count: u32) -> Self {
        Self::all_ones(width).shl(count).not()
    }

    /// The unsigned reading as an amount to shift by, or `None` unless it is below the width.
    pub fn shift_amount(&self) -> Option<u32> {
        self.to_u64().filter(|&amount| amount < self.width().into()).map(|amount| amount as u32)
    }

    /// Shifts left; an amount of the width or more leaves zero.
    pub fn shl(&self, amount: u32) -> Self {
        match &self.0 {
            Repr::Small { width, bits } => Self::from_u64(*width, bits.unbounded_shl(amount)),
            Repr::Wide { width, value } => Self::wrap(*width, &**value << amount.min(*width)),
        }
    }

    /// Shifts right, filling with zeros.
    pub fn lshr(&self, amount: u32) -> Self {
        match self.small() {
            Some(bits) => Self::from_u64(self.width(), bits.unbounded_shr(amount)),
            None => Self::wrap(self.width(), self.to_unsigned_big() >> amount),
        }
    }

    /// Shifts right, filling with the sign.
    pub fn ashr(&self, amount: u32) -> Self {
        match &self.0 {
            &Repr::Small { width, bits } => Self::from_i64(width, sign_extend(width, bits).unbounded_shr(amount)),
            Repr::Wide { width, value } => Self::wrap(*width, &**value >> amount),
        }
    }

    /// The left shift, and whether it overflowed as signed. An amount of the width or more always does.
    pub fn sshl_overflow(&self, amount: u32) -> (Self, bool) {
        (self.shl(amount), amount >= self.sign_bits())
    }

    /// The left shift, and whether it overflowed as unsigned. An amount of the width or more always does.
    pub fn ushl_overflow(&self, amount: u32) -> (Self, bool) {
        (self.shl(amount), amount >= self.width() || amount > self.leading_zeros())
    }

    /// Whether the bit at `position`, counted from the lowest, is set.
    pub fn bit(&self, position: u32) -> bool {
        match &self.0 {
            Repr::Small { bits, .. } => bits.unbounded_shr(position) & 1 == 1,
            Repr::Wide { width, value } => position < *width && value.bit(position.into()),
        }
    }

    /// How many bits the unsigned reading needs.
    pub fn active_bits(&self) -> u32 {
        match &self.0 {
            Repr::Small { bits, .. } => 64 - bits.leading_zeros(),
            Repr::Wide { width, .. } if self.is_negative() => *width,
            Repr::Wide { value, .. } => value.bits() as u32,
        }
    }

    /// How many bits the signed reading needs, its sign included.
    pub fn significant_bits(&self) -> u32 {
        let below_sign = if self.is_negative() { self.not().active_bits() } else { self.active_bits() };
        (below_sign + 1).min(self.width())
    }

    /// How many of the top bits equal the sign bit, itself included.
    pub fn sign_bits(&self) -> u32 {
        (self.width() - self.significant_bits() + 1).min(self.width())
    }

    /// How many of the top bits are clear.
    pub fn leading_zeros(&self) -> u32 {
        self.width() - self.active_bits()
    }

    /// How many of the top bits are set.
    pub fn leading_ones(&self) -> u32 {
        self.not().leading_zeros()
    }

    /// How many of the low bits are clear.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.0 {
            Repr::Small { width, bits } => bits.trailing_zeros().min(*width),
            Repr::Wide { width, value } => value.trailing_zeros().map_or(*width, |count| count as u32),
        }
    }

    /// How many of the low bits are set.
    pub fn trailing_ones(&self) -> u32 {
        self.not().trailing_zeros()
    }

    /// How many bits are set.
    pub fn count_ones(&self) -> u32 {
        self.small().map_or_else(|| self.to_unsigned_big().magnitude().count_ones() as u32, u64::count_ones)
    }

    /// Whether exactly one bit is set.
    pub fn is_power_of_two(&self) -> bool {
        self.count_ones() == 1
    }
}

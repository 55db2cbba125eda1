//! The ranges of bitwise operations, shifts and changes of width.

use terrace_ir::ApInt;

use super::Reading::{self, Signed, Unsigned};
use super::arithmetic::Wrapping;
use super::{IntRange, NoWrap};

impl IntRange {
    /// A mask of the bits below the prefix that all values share.
    fn varying_bits(&self) -> ApInt {
        ApInt::low_bits_set(self.width(), self.min(Unsigned).xor(self.max(Unsigned)).active_bits())
    }

    /// The shared prefix followed by zeros, and followed by ones.
    fn bit_bounds(&self) -> [ApInt; 2] {
        let varying = self.varying_bits();
        [self.min(Unsigned).and(&varying.not()), self.max(Unsigned).or(&varying)]
    }

    /// The range of a bitwise and.
    pub fn and(&self, rhs: &Self) -> Self {
        Self::from_corners(Unsigned, &self.bit_bounds(), &rhs.bit_bounds(), |a, b| Some(a.and(b)))
    }

    /// The range of a bitwise or.
    pub fn or(&self, rhs: &Self) -> Self {
        Self::from_corners(Unsigned, &self.bit_bounds(), &rhs.bit_bounds(), |a, b| Some(a.or(b)))
    }

    /// The range of a bitwise exclusive or.
    pub fn xor(&self, rhs: &Self) -> Self {
        let (varying, prefix) =
            (self.varying_bits().or(&rhs.varying_bits()), self.min(Unsigned).xor(rhs.min(Unsigned)));
        Self::between(Unsigned, prefix.and(&varying.not()), prefix.or(&varying))
    }

    /// The range after a shift to the left.
    pub fn shl(&self, amount: &Self, flags: NoWrap) -> Self {
        fn bits(amount: &ApInt) -> u32 {
            amount.low_u64() as u32
        }
        let shifted = |reading, never_wraps, shift: Wrapping| {
            Self::from_corners(reading, self.bounds(reading), &amount.unsigned, |value, amount| {
                amount.shift_amount().and_then(|_| shift.apply(never_wraps, value, amount))
            })
        };
        let signed = Wrapping(|a, b| a.sshl_overflow(bits(b)), |a, b| a.sshl_sat(bits(b)));
        let unsigned = Wrapping(|a, b| a.ushl_overflow(bits(b)), |a, b| a.ushl_sat(bits(b)));
        shifted(Signed, flags.signed, signed).intersection(&shifted(Unsigned, flags.unsigned, unsigned))
    }

    /// The range after a shift to the right.
    pub fn shr(&self, amount: &Self, reading: Reading) -> Self {
        let shift = if reading == Signed { ApInt::ashr } else { ApInt::lshr };
        Self::from_corners(reading, self.bounds(reading), &amount.unsigned, |a, b| Some(shift(a, b.shift_amount()?)))
    }

    /// The range after truncation to `width` bits, or after extension to them in the given reading.
    pub fn resize(&self, width: u32, reading: Reading) -> Self {
        if width <= self.width() {
            return self.truncate(width);
        }
        let extend = if reading == Signed { ApInt::sext } else { ApInt::zext };
        Self::between(reading, extend(self.min(reading), width), extend(self.max(reading), width))
    }

    /// The range of the low `width` bits.
    pub fn truncate(&self, width: u32) -> Self {
        let truncated = |reading: Reading| {
            let [min, max] = self.bounds(reading);
            let [first, last] = [min.trunc(width), max.trunc(width)];
            let stays_in_order = max.sub(min).active_bits() <= width && reading.compare(&first, &last).is_le();
            if stays_in_order { [first, last] } else { reading.limits(width) }
        };
        Self::new(truncated(Signed), truncated(Unsigned))
    }
}

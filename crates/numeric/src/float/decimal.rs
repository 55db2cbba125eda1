//! Float literals, spelt exactly as MLIR spells them.

use std::fmt;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{ApFloat, Class, Exact, FloatFormat};

/// The digits tried first.
const SHORT_DIGITS: u32 = 6;
/// The most zeros that are written to avoid an exponent.
const MAX_PADDING: i32 = 3;

const POWERS_OF_FIVE: [u128; 56] = {
    let mut powers = [1; 56];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 5;
        exponent += 1;
    }
    powers
};

fn power_of_five(exponent: u32) -> Option<u128> {
    POWERS_OF_FIVE.get(exponent as usize).copied()
}

fn big_power_of_five(exponent: u32) -> BigUint {
    BigUint::from(5u8).pow(exponent)
}

/// The length in bits of `significand * 5^fives`.
fn product_length(significand: u128, fives: u32) -> u32 {
    if let Some(product) = power_of_five(fives).and_then(|power| power.checked_mul(significand)) {
        return product.ilog2() + 1;
    }
    let logarithm = (significand as f64).log2() + f64::from(fives) * (std::f64::consts::LOG2_10 - 1.0);
    if (1e-6..1.0 - 1e-6).contains(&logarithm.fract()) {
        return logarithm as u32 + 1;
    }
    (big_power_of_five(fives) * significand).bits() as u32
}

/// `significand * 5^fives * 2^twos`, rounded down. It must fit.
fn scale(significand: u128, fives: i32, twos: i32) -> u128 {
    let (left, right) = (twos.max(0) as u32, (-twos).max(0) as u32);
    let (up, down) = (fives.max(0) as u32, (-fives).max(0) as u32);
    let inline = || {
        let product = significand.checked_mul(power_of_five(up)?).filter(|product| product.leading_zeros() >= left)?;
        let shifted = (product << left).unbounded_shr(right);
        Some(if down == 0 { shifted } else { shifted / power_of_five(down)? })
    };
    inline().unwrap_or_else(|| {
        let scaled = ((big_power_of_five(up) * significand) << left >> right) / big_power_of_five(down);
        scaled.to_u128().expect("the scale leaves few enough digits")
    })
}

/// The positive number `digits * 10^exponent`, where `digits` ends in no zero.
struct Decimal {
    digits: u128,
    exponent: i32,
}

impl Decimal {
    /// `value` to `count` digits. This is not correctly rounded, because MLIR's digits are not: it first cuts the
    /// exact decimal expansion to about `count` digits, judging by its length in bits, and rounds only what is left.
    fn new(value: Exact, count: u32) -> Self {
        let Exact { significand, exponent: twos } = value.trimmed();
        let fraction_digits = (-twos).max(0);
        let length = product_length(significand, fraction_digits as u32) + twos.max(0) as u32;
        let cut = length.saturating_sub((count * 196).div_ceil(59)) * 59 / 196;
        let mut exponent = cut as i32 - fraction_digits;
        let mut digits = scale(significand, -exponent, twos - exponent);
        let excess = (digits.ilog10() + 1).saturating_sub(count);
        if excess > 0 {
            digits = (digits / 10u128.pow(excess - 1) + 5) / 10;
            exponent += excess as i32;
        }
        while digits & 1 == 0 && digits.is_multiple_of(5) {
            digits /= 10;
            exponent += 1;
        }
        Self { digits, exponent }
    }

    /// The nearest float.
    fn read(&self, format: FloatFormat) -> ApFloat {
        let fives = self.exponent.unsigned_abs();
        let exact = self.read_inline(format).unwrap_or_else(|| match self.exponent {
            0.. => Exact::from_big(&(big_power_of_five(fives) * self.digits), self.exponent),
            _ => Exact::from_ratio(self.digits.into(), &big_power_of_five(fives), self.exponent),
        });
        exact.nearest(format, false)
    }

    fn read_inline(&self, format: FloatFormat) -> Option<Exact> {
        let power = power_of_five(self.exponent.unsigned_abs())?;
        if self.exponent >= 0 {
            return Some(Exact { significand: self.digits.checked_mul(power)?, exponent: self.exponent });
        }
        let shift = self.digits.leading_zeros();
        let numerator = self.digits << shift;
        let quotient = numerator / power;
        let significand = quotient | u128::from(quotient * power != numerator);
        (quotient >> (format.precision() + 1) != 0)
            .then_some(Exact { significand, exponent: self.exponent - shift as i32 })
    }
}

/// A short ASCII text on the stack.
struct Text {
    bytes: [u8; 64],
    length: usize,
}

impl Text {
    fn new() -> Self {
        Self { bytes: [b'0'; 64], length: 0 }
    }

    fn push(&mut self, byte: u8) {
        self.bytes[self.length] = byte;
        self.length += 1;
    }

    /// Appends `value` in decimal, with zeros before it to make up `count` digits.
    fn push_digits(&mut self, mut value: u128, count: u32) {
        let end = self.length + count.max(value.checked_ilog10().unwrap_or(0) + 1) as usize;
        let mut places = self.bytes[self.length..end].iter_mut().rev();
        while value > u64::MAX.into() {
            *places.next().expect("there is a place for each digit") += (value % 10) as u8;
            value /= 10;
        }
        let mut value = value as u64;
        for place in places {
            *place += (value % 10) as u8;
            value /= 10;
        }
        self.length = end;
    }

    /// Appends `digits` with a point before the last `fraction_digits` of them.
    fn push_with_point(&mut self, digits: u128, fraction_digits: u32) {
        self.push_digits(digits, fraction_digits + 1);
        let point = self.length - fraction_digits as usize;
        self.bytes.copy_within(point..self.length, point + 1);
        self.bytes[point] = b'.';
        self.length += 1;
    }

    /// Appends `number` with one digit before the point, `fraction_digits` after it, and an exponent.
    fn push_scientific(&mut self, number: &Decimal, fraction_digits: u32, marker: u8, exponent_digits: u32) {
        let rest = number.digits.ilog10();
        self.push_with_point(number.digits, rest);
        self.length += (fraction_digits - rest) as usize;
        let exponent = number.exponent + rest as i32;
        self.push(marker);
        self.push(if exponent < 0 { b'-' } else { b'+' });
        self.push_digits(exponent.unsigned_abs().into(), exponent_digits);
    }

    fn as_str(&self) -> &str {
        std::str::from_utf8(&self.bytes[..self.length]).expect("the text is ASCII")
    }
}

impl ApFloat {
    /// Writes the value as an MLIR literal, and says whether that is its bits in hexadecimal.
    ///
    /// Six digits are used if they read back as the same value, and otherwise as many as the format may need. Bits
    /// are for infinities, NaNs and values whose digits would look like an integer.
    #[doc(hidden)]
    pub fn write_mlir(self, out: &mut (impl fmt::Write + ?Sized)) -> Result<bool, fmt::Error> {
        match self.class() {
            Class::Zero => out.write_str(if self.is_negative() { "-0.000000e+00" } else { "0.000000e+00" })?,
            Class::Nonzero(value) if let Some(text) = self.decimal_text(value) => out.write_str(text.as_str())?,
            _ => return write!(out, "0x{:X}", self.bits).map(|()| true),
        }
        Ok(false)
    }

    fn decimal_text(self, value: Exact) -> Option<Text> {
        let mut text = Text::new();
        if self.is_negative() {
            text.push(b'-');
        }
        let short = Decimal::new(value, SHORT_DIGITS);
        if short.read(self.format).bits == self.magnitude_bits() {
            text.push_scientific(&short, SHORT_DIGITS, b'e', 2);
            return Some(text);
        }
        let count = 2 + self.format.precision() * 59 / 196;
        let full = Decimal::new(value, count);
        let rest = full.digits.ilog10();
        let leading = full.exponent + rest as i32;
        if full.exponent > MAX_PADDING || leading >= count as i32 || leading < -MAX_PADDING {
            text.push_scientific(&full, rest.max(1), b'E', 1);
        } else if full.exponent < 0 {
            text.push_with_point(full.digits, full.exponent.unsigned_abs());
        } else {
            return None;
        }
        Some(text)
    }
}

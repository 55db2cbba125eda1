//! How numbers are stored and printed.

use std::io::{self, Write};

use terrace_numeric::{ApFloat, ApInt, FloatFormat};

/// The bytes that a number of `width` bits takes in memory: a power of two up to 16, and then a multiple of 16.
#[inline]
pub fn storage_size(width: u32) -> usize {
    let bytes = width.div_ceil(8) as usize;
    if bytes <= 16 { bytes.next_power_of_two() } else { bytes.next_multiple_of(16) }
}

/// How to read and print the little-endian bytes of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NumberKind {
    /// An integer of this width, read as signed.
    Signed(u32),
    /// An integer of this width, read as unsigned.
    Unsigned(u32),
    /// A byte that prints as itself.
    Character,
    /// A floating-point number.
    Float(FloatFormat),
    /// A real part followed by an imaginary part.
    Complex(FloatFormat),
}

impl NumberKind {
    /// The bytes that one number takes in memory.
    pub fn size(self) -> usize {
        match self {
            Self::Signed(width) | Self::Unsigned(width) => storage_size(width),
            Self::Character => 1,
            Self::Float(format) => storage_size(format.width()),
            Self::Complex(format) => 2 * storage_size(format.width()),
        }
    }

    /// Prints the number at the start of `bytes`. Floats get six significant digits, as from C's `%g`.
    #[doc(hidden)]
    pub fn print(self, bytes: &[u8], out: &mut dyn Write) -> io::Result<()> {
        let bytes = &bytes[..self.size()];
        match self {
            Self::Signed(width) => write!(out, "{}", ApInt::from_le_bytes(width, bytes).display(true)),
            Self::Unsigned(width) => write!(out, "{}", ApInt::from_le_bytes(width, bytes).display(false)),
            Self::Character => out.write_all(bytes),
            Self::Float(format) => out.write_all(general(read_float(format, bytes)).as_bytes()),
            Self::Complex(format) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                write!(out, "({},{})", general(read_float(format, real)), general(read_float(format, imaginary)))
            }
        }
    }
}

pub(crate) fn read_float(format: FloatFormat, bytes: &[u8]) -> f64 {
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
    ApFloat::from_bits(format, bits).to_f64()
}

/// As C's `%g`.
fn general(value: f64) -> String {
    const DIGITS: i32 = 6;
    if !value.is_finite() {
        return special(value);
    }
    let trimmed = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    let (mantissa, exponent) = split_exponent(value, DIGITS as usize - 1);
    if (-4..DIGITS).contains(&exponent) {
        trimmed(&format!("{value:.*}", (DIGITS - 1 - exponent) as usize))
    } else {
        format!("{}e{exponent:+03}", trimmed(&mantissa))
    }
}

/// As C's `%e`.
pub fn scientific(value: f64) -> String {
    if !value.is_finite() {
        return special(value);
    }
    let (mantissa, exponent) = split_exponent(value, 6);
    format!("{mantissa}e{exponent:+03}")
}

fn split_exponent(finite: f64, decimals: usize) -> (String, i32) {
    let text = format!("{finite:.decimals$e}");
    let (mantissa, exponent) = text.split_once('e').expect("a finite number has an exponent");
    (mantissa.to_owned(), exponent.parse().expect("an exponent is an integer"))
}

fn special(value: f64) -> String {
    format!("{}{}", if value.is_sign_negative() { "-" } else { "" }, if value.is_nan() { "nan" } else { "inf" })
}

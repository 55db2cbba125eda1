//! Functions of `f32` that need double precision on the way, and so two lanes for each element.

use std::f64::consts::{LN_2, LOG2_E, TAU};

use crate::arithmetic::{EQUAL, LESS, SIGN};
use crate::builder::{Batch, Builder};
use crate::program::Primitive::*;
use crate::program::Rounding;

/// 1 / 2π, in digits of 28 bits. The product of one with an `f32` is exact.
const TURNS_DIGITS: [u32; 7] = [0x28b_e60d, 0xb93_9105, 0x4a7_f09d, 0x5f4_7d4d, 0x377_036d, 0x8a5_664f, 0x10e_4107];

/// The terms xⁿ / n! of the exponential series.
fn exponential_terms(x: f64) -> impl Iterator<Item = f64> {
    (1..).scan(1.0, move |term, n| Some(std::mem::replace(term, *term * x / f64::from(n))))
}

impl Builder {
    /// What `compute` makes of `operands` in double precision, as `f32`.
    fn in_doubles<const N: usize, const M: usize>(
        &mut self,
        operands: [Batch; N],
        compute: impl FnOnce(&mut Self, [Batch; N]) -> [Batch; M],
    ) -> [Batch; M] {
        let wide = operands.map(|operand| self.widen(operand, Widen));
        self.is_double = true;
        let results = compute(self, wide);
        self.is_double = false;
        results.map(|result| self.narrow(result))
    }

    fn series(&mut self, x: Batch, coefficients: impl Iterator<Item = f64>) -> Batch {
        let coefficients: Vec<Batch> = coefficients.map(|coefficient| self.double(coefficient.to_bits())).collect();
        coefficients
            .into_iter()
            .rev()
            .reduce(|sum, coefficient| self.fma(sum, x, coefficient))
            .expect("there are coefficients")
    }

    /// `x` less the nearest integer.
    fn fraction(&mut self, x: Batch) -> Batch {
        let whole = self.unary(Round(Rounding::NearestEven), x);
        self.binary(SubF, x, whole)
    }

    /// The sine or the cosine, of any argument.
    pub fn sine(&mut self, x: Batch, is_cosine: bool) -> Batch {
        let magnitude = self.binary(And, x, !SIGN);
        let [result] = self.in_doubles([magnitude], |b, [angle]| {
            let parts = TURNS_DIGITS.into_iter().zip(1..).map(|(digit, place)| {
                let factor = b.double((f64::from(digit) / 2f64.powi(28 * place)).to_bits());
                let product = b.binary(MulF, angle, factor);
                b.fraction(product)
            });
            let parts: Vec<Batch> = parts.collect();
            let sum = parts.into_iter().reduce(|sum, part| b.binary(AddF, sum, part)).expect("there are digits");
            let (turns, bits) = (b.fraction(sum), b.magnitude_bits());
            let distance = b.binary(And, turns, bits);
            // Both are the sine of at most a quarter of a turn.
            let mirrored = b.binary(SubF, if is_cosine { 0.25 } else { 0.5 }, distance);
            let quarter = if is_cosine { mirrored } else { b.binary(MinF, mirrored, distance) };
            let quarter = if is_cosine { quarter } else { b.copy_sign(quarter, turns) };
            let (square, signs) = (b.binary(MulF, quarter, quarter), [1.0, -1.0].into_iter().cycle());
            let sum = b.series(
                square,
                exponential_terms(TAU).skip(1).step_by(2).zip(signs).map(|(term, sign)| term * sign).take(7),
            );
            [b.binary(MulF, sum, quarter)]
        });
        let sign = self.binary(And, x, if is_cosine { 0 } else { SIGN });
        self.binary(Xor, result, sign)
    }

    pub fn power(&mut self, x: Batch, y: Batch) -> Batch {
        let magnitude = self.binary(And, x, !SIGN);
        let (n, f) = self.log_parts(magnitude);
        let (is_finite, is_zero) = (self.binary(LESS, magnitude, f32::INFINITY), self.binary(EQUAL, x, 0.0));
        let n = self.select(is_finite, n, magnitude);
        let n = self.select(is_zero, f32::NEG_INFINITY, n);
        let [mantissa, exponent] = self.in_doubles([n, f, y], |b, [n, f, y]| {
            // ln(1 + f) = 2 artanh(f / (2 + f))
            let sum = b.binary(AddF, f, 2.0);
            let ratio = b.binary(DivF, f, sum);
            let square = b.binary(MulF, ratio, ratio);
            let sum = b.series(square, (0..7).map(|term| 2.0 * LOG2_E / f64::from(2 * term + 1)));
            let logarithm = b.fma(sum, ratio, n);
            let product = b.binary(MulF, logarithm, y);
            let limited = b.clamp(product, -200.0, 200.0);
            let rest = b.fraction(limited);
            [b.series(rest, exponential_terms(LN_2).take(9)), b.binary(SubF, limited, rest)]
        });
        let result = self.scale(mantissa, exponent);

        let is_whole = |b: &mut Self, number: Batch| {
            let whole = b.unary(Round(Rounding::TowardZero), number);
            b.binary(EQUAL, whole, number)
        };
        let half = self.binary(MulF, y, 0.5);
        let (is_integer, is_even) = (is_whole(self, y), is_whole(self, half));
        let (is_odd, sign) = (self.select(is_even, 0, is_integer), self.binary(And, x, SIGN));
        // 1 and -1 give 1 even for an infinite exponent, and 1 even for NaN.
        let (is_unit, is_one) = (self.binary(EQUAL, magnitude, 1.0), self.binary(EQUAL, x, 1.0));
        let (stays_one, is_empty) = (self.select(is_integer, is_unit, is_one), self.binary(EQUAL, y, 0.0));
        let gives_one = self.binary(Or, stays_one, is_empty);
        let (result, sign) = (self.select(gives_one, 1.0, result), self.binary(And, sign, is_odd));
        let (result, is_negative) = (self.binary(Or, result, sign), self.binary(LESS, x, 0.0));
        let needs_integer = self.binary(And, is_negative, is_finite);
        let is_undefined = self.select(is_integer, 0, needs_integer);
        self.binary(Or, result, is_undefined)
    }
}

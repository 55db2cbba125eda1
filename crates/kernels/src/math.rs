//! Elementary functions of `f32`. The coefficients are minimax fits of the relative error, lowest power first.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LN_2, LOG2_E};

use crate::arithmetic::{EQUAL, LESS, NOT_LESS, SIGN};
use crate::builder::{Batch, Builder, Operand};
use crate::program::Primitive::*;
use crate::program::Rounding;

/// ln 2 in two parts, of which the first has so few bits that its product with an exponent is exact.
const LN_2_HIGH: f32 = 355.0 / 512.0;
const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
/// Below this, e^x rounds to 0.
const EXP_UNDERFLOW: f32 = -150.0 * LN_2;

/// (e^r - 1 - r) / r² for |r| ≤ ln 2 / 2.
const EXP: [f32; 5] = [0.5, 0.16666518, 0.041666206, 0.008368902, 0.0013950508];
/// (ln(1 + f) - f + f² / 2) / f³ for 1 + f from √½ to √2.
const LOG: [f32; 8] =
    [0.33333316, -0.25000808, 0.20002286, -0.16624595, 0.14181213, -0.13128407, 0.1288141, -0.07860205];
/// tanh(x) / x, as a quotient in x², for |x| ≤ 9.1.
const TANH: [&[f32]; 2] = [
    &[1.0, 0.13374475, 0.0034878103, 2.0481173e-5, 1.3177507e-8],
    &[1.0, 0.46707788, 0.025847385, 0.00032729187, 7.704039e-7],
];
/// erf(x) / x, as a quotient in x², for |x| ≤ 4.
const ERF: [&[f32]; 2] = [
    &[FRAC_2_SQRT_PI, 0.19354582, 0.053101853, 0.0038833786, 0.00028456707, 1.9867812e-6],
    &[1.0, 0.5048581, 0.11535032, 0.015207319, 0.0011855803, 3.7420225e-5],
];
/// erfc(x) e^(x²) / t in t - ½, where t = 2 / (2 + x), for x from 0 to 10.1.
const ERFC: [f32; 10] = [
    0.51079136,
    0.6871609,
    0.55894303,
    0.14574361,
    -0.17202252,
    -0.1029634,
    0.0973734,
    0.04648688,
    -0.06773152,
    0.011981736,
];

impl Builder {
    fn polynomial(&mut self, x: Batch, coefficients: &[f32]) -> Batch {
        let (highest, others) = coefficients.split_last().expect("a polynomial has coefficients");
        others.iter().rev().fold(highest.batch(self), |sum, &coefficient| self.fma(sum, x, coefficient))
    }

    /// NaN stays NaN.
    pub fn clamp(&mut self, x: Batch, low: f32, high: f32) -> Batch {
        let raised = self.binary(MaxF, low, x);
        self.binary(MinF, high, raised)
    }

    /// A whole `n`, and e^r - 1 for the `r` with x = n ln 2 + r.
    fn exp_parts(&mut self, x: Batch) -> (Batch, Batch) {
        let scaled = self.binary(MulF, x, LOG2_E);
        let n = self.unary(Round(Rounding::NearestEven), scaled);
        let r = self.fma(n, -LN_2_HIGH, x);
        let r = self.fma(n, -LN_2_LOW, r);
        let (rest, square) = (self.polynomial(r, &EXP), self.binary(MulF, r, r));
        (n, self.fma(rest, square, r))
    }

    /// `x * 2^n`, for a whole `n` that may be twice as large as an exponent.
    pub fn scale(&mut self, x: Batch, n: Batch) -> Batch {
        if self.target.lanes == 16 {
            return self.binary(Scale, x, n);
        }
        let n = self.unary(ToInt, n);
        let biased = self.binary(AddI, n, 2 * 127);
        let half = self.binary(ShiftRight, biased, 1);
        [half, self.binary(SubI, biased, half)].into_iter().fold(x, |product, exponent| {
            let power = self.binary(ShiftLeft, exponent, 23);
            self.binary(MulF, product, power)
        })
    }

    pub fn exp(&mut self, x: Batch) -> Batch {
        // An underflow is slow on some processors, and masks make them common, so those lanes compute e^0.
        let (is_kept, limited) = (self.binary(NOT_LESS, x, EXP_UNDERFLOW), self.binary(MinF, 89.0, x));
        let argument = self.binary(And, limited, is_kept);
        let (n, excess) = self.exp_parts(argument);
        let mantissa = self.binary(AddF, excess, 1.0);
        let power = self.scale(mantissa, n);
        self.binary(And, power, is_kept)
    }

    /// 2^n (e^r - 1) + (2^n - 1), computed at half its size, since 2^128 is no number.
    pub fn expm1(&mut self, x: Batch) -> Batch {
        let limited = self.clamp(x, -20.0, 89.0);
        let (n, excess) = self.exp_parts(limited);
        let half = 0.5.batch(self);
        let power = self.scale(half, n);
        let offset = self.binary(SubF, power, 0.5);
        let sum = self.fma(power, excess, offset);
        let (doubled, magnitude) = (self.binary(AddF, sum, sum), self.binary(And, x, !SIGN));
        let is_tiny = self.binary(LESS, magnitude, f32::EPSILON / 4.0);
        self.select(is_tiny, x, doubled)
    }

    /// A whole `n`, and the `f` with x = 2^n (1 + f) and 1 + f from √½ to √2.
    pub fn log_parts(&mut self, x: Batch) -> (Batch, Batch) {
        let (is_subnormal, raised) = (self.binary(LESS, x, f32::MIN_POSITIVE), self.binary(MulF, x, 16_777_216.0));
        let (normal, correction) = (self.select(is_subnormal, raised, x), self.binary(And, is_subnormal, 24.0));
        let relative = self.binary(SubI, normal, FRAC_1_SQRT_2);
        let (n, mantissa) = (self.binary(ShiftRightSigned, relative, 23), self.binary(And, relative, 0x7f_ffff));
        let (n, mantissa) = (self.unary(ToFloat, n), self.binary(AddI, mantissa, FRAC_1_SQRT_2));
        (self.binary(SubF, n, correction), self.binary(SubF, mantissa, 1.0))
    }

    pub fn log(&mut self, x: Batch) -> Batch {
        let (n, f) = self.log_parts(x);
        let (rest, square) = (self.polynomial(f, &LOG), self.binary(MulF, f, f));
        let (rest, low) = (self.fma(rest, f, -0.5), self.binary(MulF, n, LN_2_LOW));
        let rest = self.fma(rest, square, low);
        let small = self.binary(AddF, rest, f);
        let result = self.fma(n, LN_2_HIGH, small);

        let (is_finite, is_negative) = (self.binary(LESS, x, f32::INFINITY), self.binary(LESS, x, 0.0));
        let (result, is_zero) = (self.select(is_finite, result, x), self.binary(EQUAL, x, 0.0));
        let result = self.select(is_negative, f32::NAN, result);
        self.select(is_zero, f32::NEG_INFINITY, result)
    }

    /// ln u · x / (u - 1), where u is 1 + x as it was rounded.
    pub fn log1p(&mut self, x: Batch) -> Batch {
        let u = self.binary(AddF, x, 1.0);
        let (logarithm, kept) = (self.log(u), self.binary(SubF, u, 1.0));
        let ratio = self.binary(DivF, x, kept);
        let result = self.binary(MulF, logarithm, ratio);
        let (is_tiny, is_infinite) = (self.binary(EQUAL, u, 1.0), self.binary(EQUAL, u, f32::INFINITY));
        let is_own_logarithm = self.binary(Or, is_tiny, is_infinite);
        self.select(is_own_logarithm, x, result)
    }

    /// An odd function that is ±1 from `limit` on, where its fit has a few units of error in either direction.
    fn sigmoid(&mut self, x: Batch, limit: f32, [numerator, denominator]: [&[f32]; 2]) -> Batch {
        let magnitude = self.binary(And, x, !SIGN);
        let (square, is_saturated) = (self.binary(MulF, x, x), self.binary(LESS, limit, magnitude));
        let square = self.binary(MinF, limit * limit, square);
        let (numerator, denominator) = (self.polynomial(square, numerator), self.polynomial(square, denominator));
        let quotient = self.binary(DivF, numerator, denominator);
        let result = self.binary(MulF, quotient, magnitude);
        let result = self.binary(MinF, 1.0, result);
        let (result, sign) = (self.select(is_saturated, 1.0, result), self.binary(And, x, SIGN));
        self.binary(Or, result, sign)
    }

    pub fn tanh(&mut self, x: Batch) -> Batch {
        self.sigmoid(x, 9.1, TANH)
    }

    pub fn erf(&mut self, x: Batch) -> Batch {
        self.sigmoid(x, 4.0, ERF)
    }

    pub fn erfc(&mut self, x: Batch) -> Batch {
        let magnitude = self.binary(And, x, !SIGN);
        let limited = self.binary(MinF, 10.25, magnitude);
        let sum = self.binary(AddF, limited, 2.0);
        let t = self.binary(DivF, 2.0, sum);
        let centred = self.binary(SubF, t, 0.5);
        let factor = self.polynomial(centred, &ERFC);
        let factor = self.binary(MulF, factor, t);
        // x² = high² + rest exactly enough, where high has half the bits of x.
        let high = self.binary(And, limited, 0xffff_f000);
        let (negated, low, both) =
            (self.binary(Xor, high, SIGN), self.binary(SubF, high, limited), self.binary(AddF, high, limited));
        let (exponent, rest) = (self.binary(MulF, high, negated), self.binary(MulF, low, both));
        let correction = self.polynomial(rest, &[1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0]);
        let (factor, power) = (self.binary(MulF, factor, correction), self.exp(exponent));
        let tail = self.binary(MulF, factor, power);
        let (is_negative, complement) = (self.binary(LESS, x, 0.0), self.binary(SubF, 2.0, tail));
        self.select(is_negative, complement, tail)
    }
}

//! The inverse of the error function, and a Bessel function.

use std::f64::consts::{FRAC_2_SQRT_PI, PI};

use terrace_ir::Type;

use crate::build::Scalar;

/// The polynomial with `coefficients`, of which the first is constant, at `x`.
pub(super) fn polynomial<'a>(x: Scalar<'a>, coefficients: &[f64]) -> Scalar<'a> {
    let (&highest, lower) = coefficients.split_last().expect("there are coefficients");
    lower.iter().rev().fold(x.constant(highest), |sum, &coefficient| sum * x + coefficient)
}

/// From Giles, "Approximating the erfinv function": erf⁻¹(x) / x in single precision, by w = -ln(1 - x²).
const CENTRAL: [f64; 9] = [
    1.50140941,
    0.246640727,
    -0.00417768164,
    -0.00125372503,
    0.00021858087,
    -4.39150654e-6,
    -3.5233877e-6,
    3.43273939e-7,
    2.81022636e-8,
];
const TAIL: [f64; 9] = [
    2.83297682,
    1.00167406,
    0.00943887047,
    -0.0076224613,
    0.00573950773,
    -0.00367342844,
    0.00134934322,
    0.000100950558,
    -0.000200214257,
];

pub(super) fn erf_inv(operand: Scalar) -> Scalar {
    let x = operand.widened().abs();
    let w = -((-x + 1) * (x + 1)).ln();
    // Beyond single precision's range, the start only needs to be near.
    let tail = polynomial(w.min(16).sqrt() - 3, &TAIL);
    let mut root = w.lt(5).select(polynomial(w - 2.5, &CENTRAL), tail) * x;
    if x.ty == Type::f64() {
        root = (0..3).fold(root.unless(w.gt(16), (w - 1.5).sqrt()), |root, _| refine_erf_inv(root, x));
    }
    root.unless(x.eq(1), f64::INFINITY).copysign(operand.widened()).convert(operand.ty)
}

/// A step of Newton's method on erf or, in the tail, on the logarithm of erfc, which is almost a parabola.
fn refine_erf_inv<'a>(root: Scalar<'a>, x: Scalar<'a>) -> Scalar<'a> {
    let (slope, rest) = ((-root * root).exp() * FRAC_2_SQRT_PI, root.function("erfc"));
    root + x.lt(0.5).select(x - root.function("erf"), rest * (rest / (-x + 1)).ln()) / slope
}

/// I₁(x) e^-|x|, by the power series or, once that is exact in double precision, by the asymptotic one.
pub(super) fn bessel_i1e(operand: Scalar) -> Scalar {
    const FAR: f64 = 20.0;
    let series = |count: u32, ratio: fn(f64) -> f64| -> Vec<f64> {
        let terms = (1..=count).scan(1.0, |term, k| Some(std::mem::replace(term, *term * ratio(k.into()))));
        terms.collect()
    };
    let x = operand.abs();
    let near = polynomial(x * x / 4, &series(36, |k| 1.0 / (k * (k + 1.0)))) * x / 2 * (-x).exp();
    let far =
        polynomial(x.recip(), &series(24, |k| ((2.0 * k - 1.0).powi(2) - 4.0) / (8.0 * k))) / (x * (2.0 * PI)).sqrt();
    x.lt(FAR).select(near, far).copysign(operand)
}

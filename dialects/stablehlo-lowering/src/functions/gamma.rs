//! The gamma function's relatives, in double precision: each moves its argument up by a recurrence until Stirling's
//! series, or that of Euler and Maclaurin, is exact.

use std::f64::consts::PI;

use super::special::polynomial;
use crate::build::Scalar;

/// How far the argument is moved.
const SHIFT: i64 = 10;
/// The Bernoulli numbers B₂, B₄ and so on.
const BERNOULLI: [f64; 10] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
    43867.0 / 798.0,
    -174611.0 / 330.0,
];

/// Each Bernoulli number Bₙ over `divisor` of n.
fn bernoulli_over(divisor: fn(f64) -> f64) -> Vec<f64> {
    BERNOULLI.iter().zip(1..).map(|(number, k)| number / divisor(f64::from(2 * k))).collect()
}

fn is_whole(x: Scalar) -> Scalar {
    x.eq(x.function("floor"))
}

fn is_pole(x: Scalar) -> Scalar {
    x.le(0) & is_whole(x)
}

/// πx, less the nearest multiple of π.
fn reduced_angle(x: Scalar) -> Scalar {
    (x - x.function("roundeven")) * PI
}

/// ln |Γ(x)|.
pub(super) fn lgamma(x: Scalar) -> Scalar {
    let is_reflected = x.lt(0);
    let z = x.unless(is_reflected, -x + 1);
    let is_small = z.lt(SHIFT);
    let (y, skipped) = (z.unless(is_small, z + SHIFT), (1..SHIFT).fold(z, |product, step| product * (z + step)));
    let correction = polynomial((y * y).recip(), &bernoulli_over(|n| n * (n - 1.0))) / y;
    let stirling = (y - 0.5) * (y.ln() - 1) + ((2.0 * PI).ln() - 1.0) / 2.0 + correction;
    let direct = stirling.unless(is_small, stirling - skipped.ln()).unless(z.eq(1) | z.eq(2), 0);
    let reflected = -reduced_angle(x).function("sin").abs().ln() + PI.ln() - direct;
    is_reflected.select(reflected, direct).unless(x.is_infinite() | is_pole(x), f64::INFINITY)
}

/// The derivative of ln Γ(x).
pub(super) fn digamma(x: Scalar) -> Scalar {
    let is_reflected = x.lt(0);
    let z = x.unless(is_reflected, -x + 1);
    let (y, skipped) = (z + SHIFT, (1..SHIFT).fold(z.recip(), |sum, step| sum + (z + step).recip()));
    let small = (y * y).recip();
    let direct = y.ln() - (y * 2).recip() - polynomial(small, &bernoulli_over(|n| n)) * small - skipped;
    direct.unless(is_reflected, direct - x.constant(PI) / reduced_angle(x).function("tan")).unless(is_pole(x), f64::NAN)
}

/// Hurwitz's zeta function: the sum of (q + k)⁻ˢ for k from 0.
pub(super) fn zeta<'a>(s: Scalar<'a>, q: Scalar<'a>) -> Scalar<'a> {
    /// A negative q below this is moved no further.
    const LONGEST: f64 = 1e6;
    let (builder, exponent) = (s.builder, -s);
    let steps = (-q).max(0).min(LONGEST).convert(terrace_ir::Type::index()) + (SHIFT + 1);
    let [head, y] = builder.for_range(builder.index(0), steps, [q.constant(0), q], &|_, [sum, base]| {
        [sum + base.combine("math.powf", exponent), base + 1]
    });
    let factorial = |n: f64| (1..=n as u32).map(f64::from).product();
    let (mut tail, mut factor) = (y / (s - 1) + 0.5, s / y);
    for (coefficient, k) in bernoulli_over(factorial).into_iter().zip(1i64..) {
        tail = tail + factor * coefficient;
        factor = factor * (s + (2 * k - 1)) * (s + 2 * k) / (y * y);
    }
    let scale = y.combine("math.powf", exponent);
    let at_pole = is_whole(s / 2).select(s.constant(f64::INFINITY), f64::NAN);
    let sum = (head + scale * tail).unless(scale.eq(0), head).unless(is_pole(q), at_pole);
    sum.unless(s.lt(1) | (q.le(0) & !is_whole(s)), f64::NAN).unless(s.eq(1), f64::INFINITY)
}

/// The derivative number `n` of digamma.
pub(super) fn polygamma<'a>(n: Scalar<'a>, x: Scalar<'a>) -> Scalar<'a> {
    let size = lgamma(n + 1).exp() * zeta(n + 1, x);
    size.unless(is_whole(n / 2), -size).unless(n.eq(0), digamma(x)).unless(n.lt(0) | !is_whole(n), f64::NAN)
}

//! Hyperbolic and inverse functions, which the complex dialect lacks.
//!
//! The inverse ones follow Kahan, "Branch cuts for complex elementary functions", so signed zeros pick the side of a cut.

use std::f64::consts::FRAC_PI_2;

use terrace_ir::Type;

use crate::build::Scalar;

/// The op `name` of math on a real number, and `function` in double precision on a complex one.
fn real_or<'a>(z: Scalar<'a>, name: &str, function: fn(Scalar<'a>) -> Scalar<'a>) -> Scalar<'a> {
    if z.ty.is_complex() { function(z.convert(Type::complex(Type::f64()))).convert(z.ty) } else { z.function(name) }
}

fn times_i(z: Scalar) -> Scalar {
    (-z.im()).with_imaginary(z.re())
}

fn over_i(z: Scalar) -> Scalar {
    z.im().with_imaginary(-z.re())
}

fn atan2<'a>(y: Scalar<'a>, x: Scalar<'a>) -> Scalar<'a> {
    y.combine("math.atan2", x)
}

pub(super) fn sinh(z: Scalar) -> Scalar {
    real_or(z, "sinh", |z| over_i(times_i(z).function("sin")))
}

pub(super) fn cosh(z: Scalar) -> Scalar {
    real_or(z, "cosh", |z| times_i(z).function("cos"))
}

/// Holds `a` and `b` such that asin(z) is atan2(re z, a) + ib, and acos(z) is atan2(a, re z) - ib.
pub(super) fn asin_acos_kernel(z: Scalar) -> Scalar {
    let (x, y) = (z.re(), z.im());
    let (below, above) = ((-x + 1).with_imaginary(-y).sqrt(), (x + 1).with_imaginary(y).sqrt());
    let adjacent = below.re() * above.re() - below.im() * above.im();
    let imaginary = (below.re() * above.im() - below.im() * above.re()).function("asinh");
    let is_infinite = x.is_infinite() | y.is_infinite();
    let infinity = y.constant(f64::INFINITY).copysign(y);
    adjacent.unless(is_infinite, y.abs()).with_imaginary(imaginary.unless(is_infinite, infinity))
}

pub(super) fn asin(z: Scalar) -> Scalar {
    real_or(z, "asin", |z| {
        let kernel = asin_acos_kernel(z);
        atan2(z.re(), kernel.re()).with_imaginary(kernel.im())
    })
}

pub(super) fn acos(z: Scalar) -> Scalar {
    real_or(z, "acos", |z| {
        let kernel = asin_acos_kernel(z);
        atan2(kernel.re(), z.re()).with_imaginary(-kernel.im())
    })
}

pub(super) fn asinh(z: Scalar) -> Scalar {
    real_or(z, "asinh", |z| over_i(asin(times_i(z))))
}

pub(super) fn acosh(z: Scalar) -> Scalar {
    real_or(z, "acosh", |z| {
        let angle = acos(z);
        angle.im().abs().with_imaginary(angle.re().copysign(z.im()))
    })
}

pub(super) fn atanh(z: Scalar) -> Scalar {
    real_or(z, "atanh", |z| {
        let (x, y) = (z.re().abs(), z.im());
        let gap = -x + 1;
        let real = (x * 4 / (gap * gap + y * y)).function("log1p") / 4;
        let imaginary = atan2(y * 2, gap * (x + 1) - y * y) / 2;
        // Where the squares overflow, atanh(z) is 1/z ± iπ/2.
        let size = z.abs();
        let is_huge = size.gt(1e150);
        let real = real.unless(is_huge, x / size / size).unless(size.is_infinite(), 0);
        real.copysign(z.re()).with_imaginary(imaginary.unless(is_huge, y.constant(FRAC_PI_2).copysign(y)))
    })
}

pub(super) fn atan(z: Scalar) -> Scalar {
    real_or(z, "atan", |z| over_i(atanh(times_i(z))))
}

//! The complex dialect. A number is a structure of its real and its imaginary part.

use std::ops::{Add, Div, Mul};

use terrace_dialects_llvm::llvm::{FCmpPredicate, struct_type};
use terrace_dialects_structured::complex;
use terrace_ir::{Attribute, Type, Value};
use terrace_passes::Converted;

use crate::emitter::Emitter;
use crate::formula::Term;
use crate::math::{exp_minus_one, log_of_one_plus};
use crate::patterns::Patterns;

pub fn populate(patterns: &mut Patterns) {
    patterns.add(constant);
    patterns.add(bitcast);
    patterns.add_formula("complex.create", |x| Complex(x[0], x[1]).pack());
    patterns.add_formula("complex.re", |x| part(x[0], 0));
    patterns.add_formula("complex.im", |x| part(x[0], 1));
    patterns.add_formula("complex.eq", |x| {
        let [a, b] = compare_parts(x, FCmpPredicate::Oeq);
        a & b
    });
    patterns.add_formula("complex.neq", |x| {
        let [a, b] = compare_parts(x, FCmpPredicate::Une);
        a | b
    });
    patterns.add_formula("complex.abs", |x| unpack(x[0]).abs());
    patterns.add_formula("complex.angle", |x| unpack(x[0]).angle());
    patterns.add_formula("complex.add", |x| (unpack(x[0]) + unpack(x[1])).pack());
    patterns.add_formula("complex.sub", |x| (unpack(x[0]) + unpack(x[1]).map(|part| -part)).pack());
    patterns.add_formula("complex.mul", |x| (unpack(x[0]) * unpack(x[1])).pack());
    patterns.add_formula("complex.div", |x| (unpack(x[0]) / unpack(x[1])).pack());
    patterns.add_formula("complex.pow", |x| unpack(x[0]).pow(unpack(x[1])).pack());
    patterns.add_formula("complex.powi", |x| {
        let base = unpack(x[0]);
        base.pow(Complex::real(x[1].convert_like("sitofp", base.0))).pack()
    });
    patterns.add_formula("complex.atan2", |x| {
        let (y, x) = (unpack(x[0]), unpack(x[1]));
        ((x + y.times_i()) / (x * x + y * y).sqrt()).log().over_i().pack()
    });
    patterns.add_formula("complex.neg", |x| unpack(x[0]).map(|part| -part).pack());
    patterns.add_formula("complex.conj", |x| Complex(part(x[0], 0), -part(x[0], 1)).pack());
    patterns.add_formula("complex.sign", |x| {
        let z = unpack(x[0]);
        let size = z.abs();
        size.is(0.0).select(x[0], z.map(|part| part / size).pack())
    });
    patterns.add_formula("complex.exp", |x| unpack(x[0]).exp().pack());
    patterns.add_formula("complex.expm1", |x| unpack(x[0]).exp_minus_one().pack());
    patterns.add_formula("complex.log", |x| unpack(x[0]).log().pack());
    patterns.add_formula("complex.log1p", |x| unpack(x[0]).log_of_one_plus().pack());
    patterns.add_formula("complex.sqrt", |x| unpack(x[0]).sqrt().pack());
    patterns.add_formula("complex.rsqrt", |x| {
        let root = unpack(x[0]).sqrt();
        (Complex::real(root.0.float(1.0)) / root).pack()
    });
    patterns.add_formula("complex.sin", |x| {
        let Complex(a, b) = unpack(x[0]);
        Complex(a.sin() * b.map("intr.cosh"), a.cos() * b.map("intr.sinh")).pack()
    });
    patterns.add_formula("complex.cos", |x| {
        let Complex(a, b) = unpack(x[0]);
        Complex(a.cos() * b.map("intr.cosh"), -a.sin() * b.map("intr.sinh")).pack()
    });
    patterns.add_formula("complex.tan", |x| unpack(x[0]).times_i().tanh().over_i().pack());
    patterns.add_formula("complex.tanh", |x| unpack(x[0]).tanh().pack());
}

fn constant(op: complex::Constant, _: &[Value], b: &mut Emitter) -> Converted {
    let parts = op.value(b).iter().map(|&part| crate::arith::literal(part, b)).collect::<Result<Vec<_>, _>>()?;
    let constant = b.constant(b.result_type(), Attribute::array(&parts));
    Ok(b.replace(op, constant))
}

/// The real part is the lower half.
fn bitcast(op: complex::Bitcast, operands: &[Value], b: &mut Emitter) -> Converted {
    let (from, to, mut value) = (op.operand(b).ty(b), op.result(b).ty(b), operands[0]);
    let reinterpret = |b: &mut Emitter, value: Value, ty: Type| {
        if value.ty(b) == ty { value } else { b.emit("bitcast", ty, &[value]) }
    };
    if let Some(part) = from.complex_element() {
        let mut lanes = b.poison(Type::vector(&[2], b.convert(part)));
        for lane in 0..2 {
            let part = b.member(value, &[lane]);
            lanes = b.with_lane(lanes, lane, part);
        }
        value = lanes;
    }
    let result = match to.complex_element() {
        Some(part) => {
            let lanes = reinterpret(b, value, Type::vector(&[2], b.convert(part)));
            let parts = [0, 1].map(|lane| b.lane(lanes, lane));
            b.pack(b.result_type(), &parts)
        }
        None => reinterpret(b, value, b.result_type()),
    };
    Ok(b.replace(op, result))
}

#[derive(Clone, Copy)]
struct Complex<'w>(Term<'w>, Term<'w>);

fn part(number: Term, field: i64) -> Term {
    number.then(|b, number| b.member(number, &[field]))
}

fn unpack(number: Term) -> Complex {
    Complex(part(number, 0), part(number, 1))
}

fn compare_parts<'w>(x: &[Term<'w>], predicate: FCmpPredicate) -> [Term<'w>; 2] {
    [0, 1].map(|field| part(x[0], field).compare_floats(predicate, part(x[1], field)))
}

impl<'w> Complex<'w> {
    fn real(number: Term<'w>) -> Self {
        Self(number, number.float(0.0))
    }

    fn pack(self) -> Term<'w> {
        self.0.then(|b, real| b.pack(struct_type(&[real.ty(b); 2]), &[real, self.1.value()]))
    }

    fn map(self, function: impl Fn(Term<'w>) -> Term<'w>) -> Self {
        Self(function(self.0), function(self.1))
    }

    fn choose(condition: Term<'w>, if_true: Self, if_false: Self) -> Self {
        Self(condition.select(if_true.0, if_false.0), condition.select(if_true.1, if_false.1))
    }

    fn times_i(self) -> Self {
        Self(-self.1, self.0)
    }

    fn over_i(self) -> Self {
        Self(self.1, -self.0)
    }

    /// Scales by the greater part, so that no square overflows.
    fn abs(self) -> Term<'w> {
        let Self(a, b) = self.map(Term::abs);
        let (greater, lesser) = (a.with("intr.maximum", b), a.with("intr.minimum", b));
        let ratio = lesser / greater;
        let size = greater.is(0.0).select(greater, greater * (a.float(1.0) + ratio * ratio).sqrt());
        (a.is(f64::INFINITY) | b.is(f64::INFINITY)).select(a.float(f64::INFINITY), size)
    }

    fn angle(self) -> Term<'w> {
        self.1.with("intr.atan2", self.0)
    }

    fn exp(self) -> Self {
        let size = self.0.exp();
        Self(size * self.1.cos(), self.1.is(0.0).select(self.1, size * self.1.sin()))
    }

    /// Keeps its digits near zero, since cos(b) - 1 = -2 sin²(b / 2).
    fn exp_minus_one(self) -> Self {
        let Self(a, b) = self;
        let sine = (b * b.float(0.5)).sin();
        Self(exp_minus_one(a) * b.cos() - b.float(2.0) * sine * sine, b.is(0.0).select(b, a.exp() * b.sin()))
    }

    fn log(self) -> Self {
        Self(self.abs().log(), self.angle())
    }

    /// Keeps its digits near zero, since |1 + z|² = 1 + a (2 + a) + b².
    fn log_of_one_plus(self) -> Self {
        let (Self(a, b), half) = (self, self.0.float(0.5));
        let plain = Self(a + a.float(1.0), b).log();
        let near_zero = log_of_one_plus(a * (a.float(2.0) + a) + b * b) * half;
        Self(self.abs().compare_floats(FCmpPredicate::Olt, half).select(near_zero, plain.0), plain.1)
    }

    fn pow(self, exponent: Self) -> Self {
        let (zero, is_zero) = (self.0.float(0.0), self.0.is(0.0) & self.1.is(0.0));
        let vanishes = is_zero & exponent.0.compare_floats(FCmpPredicate::Ogt, zero);
        let power = Self::choose(vanishes, Self::real(zero), (exponent * self.log()).exp());
        Self::choose(exponent.0.is(0.0) & exponent.1.is(0.0), Self::real(zero.float(1.0)), power)
    }

    /// Finds the greater part first, which takes no difference.
    fn sqrt(self) -> Self {
        let (Self(a, b), half) = (self, self.0.float(0.5));
        let greater = (self.abs() * half + a.abs() * half).sqrt();
        let lesser = (b.is(0.0) | b.abs().is(f64::INFINITY)).select(b.abs(), b.abs() * half / greater);
        let is_negative = a.compare_floats(FCmpPredicate::Olt, a.float(0.0));
        let root = Self::choose(is_negative, Self(lesser, greater), Self(greater, lesser));
        Self(root.0, root.1.with("intr.copysign", b))
    }

    /// (t + i u) / (1 + i t u) with t = tanh(a) and u = tan(b), which does not overflow.
    fn tanh(self) -> Self {
        let (t, u, one) = (self.0.map("intr.tanh"), self.1.map("intr.tan"), self.0.float(1.0));
        let (secant, norm) = (one / self.0.map("intr.cosh"), one + (t * u) * (t * u));
        Self(t * (one + u * u) / norm, u * secant * secant / norm)
    }
}

impl Add for Complex<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Mul for Complex<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0 - self.1 * other.1, self.0 * other.1 + self.1 * other.0)
    }
}

/// Smith's method, which scales by the greater part of the divisor.
impl Div for Complex<'_> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let is_steep = other.0.abs().compare_floats(FCmpPredicate::Olt, other.1.abs());
        let [Self(a, b), Self(c, d)] = [self, other].map(|z| Self::choose(is_steep, z.over_i(), z));
        let ratio = d.is(0.0).select(d, d / c);
        let scale = c + d * ratio;
        Self((a + b * ratio) / scale, (b - a * ratio) / scale)
    }
}

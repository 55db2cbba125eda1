//! What the ops compute. Sums and products round in their own format; the other functions go through `f64`.

use num_complex::Complex64;
use terrace_interfaces::{Scalar, ScalarSemantics, UndefinedBehavior};
use terrace_ir::{ApFloat, ApInt, Ir, List, Op, Type, list};
use terrace_irdl::Natives;

use super::total_width;

/// From the operands, none of which is poison, and the type of the result.
struct Meaning(fn(&[Scalar], Type) -> Option<Scalar>);

static MEANINGS: &[(&str, Meaning)] = &[
    ("create", Meaning(|x, _| Some(Scalar::Complex(x[0].as_float()?, x[1].as_float()?)))),
    ("re", Meaning(|x, _| Some(Scalar::Float(parts(&x[0])?[0])))),
    ("im", Meaning(|x, _| Some(Scalar::Float(parts(&x[0])?[1])))),
    ("bitcast", Meaning(|x, ty| from_bits(bits(&x[0])?, ty))),
    ("neg", Meaning(|x, _| parts(&x[0]).map(|[a, b]| Scalar::Complex(a.neg(), b.neg())))),
    ("conj", Meaning(|x, _| parts(&x[0]).map(|[a, b]| Scalar::Complex(a, b.neg())))),
    ("add", Meaning(|x, _| exact(x, |[a, b], [c, d]| [a.add(c), b.add(d)]))),
    ("sub", Meaning(|x, _| exact(x, |[a, b], [c, d]| [a.sub(c), b.sub(d)]))),
    ("mul", Meaning(|x, _| exact(x, |[a, b], [c, d]| [a.mul(c).sub(b.mul(d)), a.mul(d).add(b.mul(c))]))),
    ("eq", Meaning(|x, _| are_equal(x).map(truth))),
    ("neq", Meaning(|x, _| are_equal(x).map(|equal| truth(!equal)))),
    ("div", Meaning(|x, ty| rounded(quotient(wide(&x[0])?, wide(&x[1])?), ty))),
    ("pow", Meaning(|x, ty| rounded(power(wide(&x[0])?, wide(&x[1])?), ty))),
    ("powi", Meaning(|x, ty| rounded(power(wide(&x[0])?, (x[1].as_int()?.to_i64()? as f64).into()), ty))),
    ("atan2", Meaning(|x, ty| rounded(atan2(wide(&x[0])?, wide(&x[1])?), ty))),
    ("abs", Meaning(|x, ty| wide(&x[0]).and_then(|z| rounded(libm::hypot(z.re, z.im).into(), ty)))),
    ("angle", Meaning(|x, ty| wide(&x[0]).and_then(|z| rounded(libm::atan2(z.im, z.re).into(), ty)))),
    ("sign", Meaning(|x, ty| wide(&x[0]).and_then(|z| rounded(if z.norm() == 0.0 { z } else { z / z.norm() }, ty)))),
    ("exp", Meaning(|x, ty| rounded(wide(&x[0])?.exp(), ty))),
    ("expm1", Meaning(|x, ty| rounded(expm1(wide(&x[0])?), ty))),
    ("log", Meaning(|x, ty| rounded(wide(&x[0])?.ln(), ty))),
    ("log1p", Meaning(|x, ty| rounded(log1p(wide(&x[0])?), ty))),
    ("sqrt", Meaning(|x, ty| rounded(wide(&x[0])?.sqrt(), ty))),
    ("rsqrt", Meaning(|x, ty| rounded(quotient(Complex64::ONE, wide(&x[0])?.sqrt()), ty))),
    ("sin", Meaning(|x, ty| rounded(wide(&x[0])?.sin(), ty))),
    ("cos", Meaning(|x, ty| rounded(wide(&x[0])?.cos(), ty))),
    ("tan", Meaning(|x, ty| rounded(-Complex64::I * tanh(Complex64::I * wide(&x[0])?), ty))),
    ("tanh", Meaning(|x, ty| rounded(tanh(wide(&x[0])?), ty))),
];

pub(super) fn bind(natives: &mut Natives) {
    for (name, meaning) in MEANINGS {
        natives.model::<dyn ScalarSemantics>(&format!("complex.{name}"), meaning);
    }
}

impl ScalarSemantics for Meaning {
    fn evaluate(&self, ir: &Ir, op: Op, operands: &[Scalar]) -> Result<List<Scalar>, UndefinedBehavior> {
        let result = if operands.contains(&Scalar::Poison) {
            Some(Scalar::Poison)
        } else {
            self.0(operands, op.result(ir, 0).ty(ir))
        };
        result.map(|result| list![result]).ok_or(UndefinedBehavior::new("operands that cannot be computed with"))
    }
}

fn parts(number: &Scalar) -> Option<[ApFloat; 2]> {
    if let Scalar::Complex(real, imaginary) = *number { Some([real, imaginary]) } else { None }
}

fn exact(operands: &[Scalar], compute: fn([ApFloat; 2], [ApFloat; 2]) -> [ApFloat; 2]) -> Option<Scalar> {
    let [real, imaginary] = compute(parts(&operands[0])?, parts(&operands[1])?);
    Some(Scalar::Complex(real, imaginary))
}

fn are_equal(operands: &[Scalar]) -> Option<bool> {
    let mut pairs = parts(&operands[0])?.into_iter().zip(parts(&operands[1])?);
    Some(pairs.all(|(left, right)| left.partial_cmp(right).is_some_and(|order| order.is_eq())))
}

fn truth(holds: bool) -> Scalar {
    Scalar::Int(ApInt::from_u64(1, holds.into()))
}

fn wide(number: &Scalar) -> Option<Complex64> {
    parts(number).map(|[real, imaginary]| Complex64::new(real.to_f64(), imaginary.to_f64()))
}

/// `number` as a `ty`, which is complex, or a float that takes the real part.
fn rounded(number: Complex64, ty: Type) -> Option<Scalar> {
    let format = ty.complex_element().unwrap_or(ty).float_format()?;
    let [real, imaginary] = [number.re, number.im].map(|part| ApFloat::from_f64(format, part));
    Some(if ty.is_complex() { Scalar::Complex(real, imaginary) } else { Scalar::Float(real) })
}

/// The real part is the lower half.
fn bits(number: &Scalar) -> Option<u128> {
    match number {
        Scalar::Int(value) => value.to_unsigned_big().try_into().ok(),
        Scalar::Float(value) => Some(value.to_bits()),
        Scalar::Complex(real, imaginary) => {
            let width = Some(real.format().width()).filter(|&width| width <= 64)?;
            Some(imaginary.to_bits() << width | real.to_bits())
        }
        Scalar::Poison => None,
    }
}

fn from_bits(bits: u128, ty: Type) -> Option<Scalar> {
    let width = total_width(ty).filter(|&width| width <= 128)?;
    Some(match (ty.complex_element(), ty.float_format()) {
        (Some(part), _) => {
            let halves = [bits & ((1 << (width / 2)) - 1), bits >> (width / 2)];
            Scalar::Complex(
                ApFloat::from_bits(part.float_format()?, halves[0]),
                ApFloat::from_bits(part.float_format()?, halves[1]),
            )
        }
        (_, Some(format)) => Scalar::Float(ApFloat::from_bits(format, bits)),
        _ => Scalar::Int(ApInt::from_le_bytes(width, &bits.to_le_bytes()[..width.div_ceil(8) as usize])),
    })
}

/// Smith's method, which scales by the greater part of the divisor.
fn quotient(x: Complex64, y: Complex64) -> Complex64 {
    // Halving keeps the sums below from overflowing.
    let (x, y) = if x.l1_norm() + y.l1_norm() > f64::MAX { (x * 0.5, y * 0.5) } else { (x, y) };
    let [a, b, c, d] = if y.re.abs() < y.im.abs() { [x.im, -x.re, y.im, -y.re] } else { [x.re, x.im, y.re, y.im] };
    let ratio = if d == 0.0 { d } else { d / c };
    let scale = c + d * ratio;
    Complex64::new((a + b * ratio) / scale, (b - a * ratio) / scale)
}

fn power(base: Complex64, exponent: Complex64) -> Complex64 {
    if base.norm() == 0.0 && exponent.re > 0.0 { Complex64::ZERO } else { base.powc(exponent) }
}

fn atan2(y: Complex64, x: Complex64) -> Complex64 {
    -Complex64::I * quotient(x + Complex64::I * y, (x * x + y * y).sqrt()).ln()
}

/// Keeps its digits near zero.
fn expm1(z: Complex64) -> Complex64 {
    Complex64::new(z.re.exp_m1() * z.im.cos() - 2.0 * (z.im / 2.0).sin().powi(2), z.re.exp() * z.im.sin())
}

/// Keeps its digits near zero.
fn log1p(z: Complex64) -> Complex64 {
    let sum = z + 1.0;
    if z.norm() < 0.5 { Complex64::new((z.re * (2.0 + z.re) + z.im * z.im).ln_1p() / 2.0, sum.arg()) } else { sum.ln() }
}

/// Far from the imaginary axis it is ±1, where the usual formula gives infinity over infinity.
fn tanh(z: Complex64) -> Complex64 {
    if z.re.abs() > 300.0 { Complex64::new(z.re.signum(), 0.0) } else { z.tanh() }
}

//! Arithmetic on complex numbers of `f32` and `f64`, which rounds as the reference semantics does.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use terrace_dialects_structured::complex;
use terrace_ir::{Op, Type, TypedOp, list};

use super::{Parts, Translator, is_machine_format};

/// Emits `op`, if it is one of these. Each complex operand is two of `x`.
pub(super) fn emit(t: &mut Translator, op: Op, types: &[Type], x: &[Value]) -> Option<Parts> {
    let (tag, first) = (op.def(t.ir).tag(), *types.first()?);
    let part = first.complex_element().unwrap_or(first);
    Some(match tag {
        complex::Create::TAG => x.into(),
        complex::Re::TAG => list![x[0]],
        complex::Im::TAG => list![x[1]],
        _ if !part.float_format().is_some_and(is_machine_format) => return None,
        complex::Neg::TAG => list![t.b.ins().fneg(x[0]), t.b.ins().fneg(x[1])],
        complex::Conj::TAG => list![x[0], t.b.ins().fneg(x[1])],
        complex::Add::TAG => list![t.b.ins().fadd(x[0], x[2]), t.b.ins().fadd(x[1], x[3])],
        complex::Sub::TAG => list![t.b.ins().fsub(x[0], x[2]), t.b.ins().fsub(x[1], x[3])],
        complex::Mul::TAG => product(t, [x[0], x[1]], [x[2], x[3]])[..].into(),
        complex::Div::TAG => quotient(t, x).into_iter().map(|wide| t.fit(wide, part)).collect(),
        complex::Equal::TAG | complex::NotEqual::TAG => {
            let [real, imaginary] = [0, 1].map(|at| t.b.ins().fcmp(FloatCC::Equal, x[at], x[at + 2]));
            let are_equal = t.b.ins().band(real, imaginary);
            list![if tag == complex::Equal::TAG { are_equal } else { t.not(are_equal) }]
        }
        complex::Abs::TAG | complex::Angle::TAG => {
            let [real, imaginary] = [x[0], x[1]].map(|part| t.to_f64(part));
            let (name, arguments) =
                if tag == complex::Abs::TAG { ("hypot", [real, imaginary]) } else { ("atan2", [imaginary, real]) };
            let wide = t.call_math(name, &arguments);
            list![t.fit(wide, part)]
        }
        _ => return None,
    })
}

fn product(t: &mut Translator, [a, b]: [Value; 2], [c, d]: [Value; 2]) -> [Value; 2] {
    let [ac, bd, ad, bc] = [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| t.b.ins().fmul(x, y));
    [t.b.ins().fsub(ac, bd), t.b.ins().fadd(ad, bc)]
}

/// Smith's method in `f64`, which scales by the greater part of the divisor.
fn quotient(t: &mut Translator, x: &[Value]) -> [Value; 2] {
    let parts = [0, 1, 2, 3].map(|at| t.to_f64(x[at]));
    let [a, b, c, d] = halved_if_huge(t, parts);
    let ([size_c, size_d], [minus_a, minus_c]) = ([c, d].map(|x| t.b.ins().fabs(x)), [a, c].map(|x| t.b.ins().fneg(x)));
    let is_steep = t.b.ins().fcmp(FloatCC::LessThan, size_c, size_d);
    let [a, b, c, d] = [(b, a), (minus_a, b), (d, c), (minus_c, d)].map(|(x, y)| t.b.ins().select(is_steep, x, y));
    let (zero, slope) = (t.b.ins().f64const(0.0), t.b.ins().fdiv(d, c));
    let is_real = t.b.ins().fcmp(FloatCC::Equal, d, zero);
    let ratio = t.b.ins().select(is_real, d, slope);
    let [ar, br, dr] = [a, b, d].map(|part| t.b.ins().fmul(part, ratio));
    let scale = t.b.ins().fadd(c, dr);
    [t.b.ins().fadd(a, br), t.b.ins().fsub(b, ar)].map(|part| t.b.ins().fdiv(part, scale))
}

/// So that no sum of two of them overflows.
fn halved_if_huge(t: &mut Translator, parts: [Value; 4]) -> [Value; 4] {
    let [a, b, c, d] = parts.map(|part| t.b.ins().fabs(part));
    let [left, right] = [(a, b), (c, d)].map(|(x, y)| t.b.ins().fadd(x, y));
    let (total, [most, half, one]) = (t.b.ins().fadd(left, right), [f64::MAX, 0.5, 1.0].map(|x| t.b.ins().f64const(x)));
    let is_huge = t.b.ins().fcmp(FloatCC::GreaterThan, total, most);
    let factor = t.b.ins().select(is_huge, half, one);
    parts.map(|part| t.b.ins().fmul(part, factor))
}

//! Arithmetic on complex numbers of `f32` and `f64`, which rounds as the reference semantics does.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use smallvec::smallvec;
use terrace_dialects_structured::complex;
use terrace_ir::{Op, Type, TypedOp};

use super::{Parts, Translator, is_machine_format};

/// Emits `op`, if it is one of these. Each complex operand is two of `x`.
pub(super) fn emit(t: &mut Translator, op: Op, types: &[Type], x: &[Value]) -> Option<Parts> {
    let (tag, first) = (op.def(t.ir).tag(), *types.first()?);
    let part = first.complex_element().unwrap_or(first);
    Some(match tag {
        complex::Create::TAG => x.into(),
        complex::Re::TAG => smallvec![x[0]],
        complex::Im::TAG => smallvec![x[1]],
        _ if !part.float_format().is_some_and(is_machine_format) => return None,
        complex::Neg::TAG => smallvec![t.b.ins().fneg(x[0]), t.b.ins().fneg(x[1])],
        complex::Conj::TAG => smallvec![x[0], t.b.ins().fneg(x[1])],
        complex::Add::TAG => smallvec![t.b.ins().fadd(x[0], x[2]), t.b.ins().fadd(x[1], x[3])],
        complex::Sub::TAG => smallvec![t.b.ins().fsub(x[0], x[2]), t.b.ins().fsub(x[1], x[3])],
        complex::Mul::TAG => product(t, [x[0], x[1]], [x[2], x[3]])[..].into(),
        complex::Div::TAG => quotient(t, x).into_iter().map(|wide| t.fit(wide, part)).collect(),
        complex::Equal::TAG | complex::NotEqual::TAG => {
            let [real, imaginary] = [0, 1].map(|at| t.b.ins().fcmp(FloatCC::Equal, x[at], x[at + 2]));
            let are_equal = t.b.ins().band(real, imaginary);
            smallvec![if tag == complex::Equal::TAG { are_equal } else { t.not(are_equal) }]
        }
        complex::Abs::TAG | complex::Angle::TAG => {
            let [real, imaginary] = [x[0], x[1]].map(|part| t.to_f64(part));
            let (name, arguments) =
                if tag == complex::Abs::TAG { ("hypot", [real, imaginary]) } else { ("atan2", [imaginary, real]) };
            let wide = t.call_math(name, &arguments);
            smallvec![t.fit(wide, part)]
        }
        _ => return None,
    })
}

fn product(t: &mut Translator, [a, b]: [Value; 2], [c, d]: [Value; 2]) -> [Value; 2] {
    let [ac, bd, ad, bc] = [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| t.b.ins().fmul(x, y));
    [t.b.ins().fsub(ac, bd), t.b.ins().fadd(ad, bc)]
}

/// In `f64`. Dividing by the magnitude twice keeps its square from overflowing.
fn quotient(t: &mut Translator, x: &[Value]) -> [Value; 2] {
    let [a, b, c, d] = [0, 1, 2, 3].map(|at| t.to_f64(x[at]));
    let (magnitude, minus_d) = (t.call_math("hypot", &[c, d]), t.b.ins().fneg(d));
    let inverse = [c, minus_d].map(|part| {
        let once = t.b.ins().fdiv(part, magnitude);
        t.b.ins().fdiv(once, magnitude)
    });
    product(t, [a, b], inverse)
}

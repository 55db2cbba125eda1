//! Kernels of floating-point ops. Transcendental functions are worked out in `f64`, as folding does it.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value, types};
use terrace_dialects_base::arith::{CmpFPredicate, RoundingMode};
use terrace_dialects_base::{arith, math};
use terrace_ir::{ApFloat, FloatFormat, Ir, Op, TypedOp};

use super::integer::CONVERT;
use super::small_float::is_small;
use super::{Inputs, Kernels, Parts, Translator};

pub(super) static KERNELS: &[Kernels] = &[
    Kernels(arith::NegF::NAME, &[|t, x| t.b.ins().fneg(x.values[0])]),
    Kernels(arith::AddF::NAME, &[|t, x| t.b.ins().fadd(x.values[0], x.values[1])]),
    Kernels(arith::SubF::NAME, &[|t, x| t.b.ins().fsub(x.values[0], x.values[1])]),
    Kernels(arith::MulF::NAME, &[|t, x| t.b.ins().fmul(x.values[0], x.values[1])]),
    Kernels(arith::DivF::NAME, &[|t, x| t.b.ins().fdiv(x.values[0], x.values[1])]),
    Kernels(arith::RemF::NAME, &[|t, x| library(t, "fmod", &x.values)]),
    Kernels(arith::MaximumF::NAME, &[maximum]),
    Kernels(arith::MinimumF::NAME, &[minimum]),
    Kernels(arith::MaxNumF::NAME, &[|t, x| ignoring_nan(t, x, maximum)]),
    Kernels(arith::MinNumF::NAME, &[|t, x| ignoring_nan(t, x, minimum)]),
    Kernels(arith::CmpF::NAME, &[compare]),
    Kernels(arith::ExtF::NAME, &[CONVERT]),
    Kernels(arith::TruncF::NAME, &[CONVERT]),
    Kernels(arith::SIToFP::NAME, &[|t, x| int_to_float(t, x, true)]),
    Kernels(arith::UIToFP::NAME, &[|t, x| int_to_float(t, x, false)]),
    Kernels(arith::FPToSI::NAME, &[|t, x| t.b.ins().fcvt_to_sint_sat(types::I64, x.values[0])]),
    Kernels(arith::FPToUI::NAME, &[|t, x| t.b.ins().fcvt_to_uint_sat(types::I64, x.values[0])]),
    Kernels(math::AbsF::NAME, &[|t, x| t.b.ins().fabs(x.values[0])]),
    Kernels(math::CopySign::NAME, &[|t, x| t.b.ins().fcopysign(x.values[0], x.values[1])]),
    Kernels(math::Ceil::NAME, &[|t, x| t.b.ins().ceil(x.values[0])]),
    Kernels(math::Floor::NAME, &[|t, x| t.b.ins().floor(x.values[0])]),
    Kernels(math::Trunc::NAME, &[|t, x| t.b.ins().trunc(x.values[0])]),
    Kernels(math::RoundEven::NAME, &[|t, x| t.b.ins().nearest(x.values[0])]),
    Kernels(math::Round::NAME, &[|t, x| library(t, "round", &x.values)]),
    Kernels(math::Sqrt::NAME, &[|t, x| t.b.ins().sqrt(x.values[0])]),
    Kernels(math::Rsqrt::NAME, &[reciprocal_root]),
    Kernels(math::Fma::NAME, &[|t, x| t.b.ins().fma(x.values[0], x.values[1], x.values[2])]),
    Kernels(math::ClampF::NAME, &[clamp]),
    Kernels(math::IsNaN::NAME, &[|t, x| is_nan(t, x.values[0])]),
    Kernels(math::IsInf::NAME, &[|t, x| compare_magnitude(t, x, FloatCC::Equal, f64::INFINITY)]),
    Kernels(math::IsFinite::NAME, &[is_finite]),
    Kernels(math::IsNormal::NAME, &[is_normal]),
    Kernels(math::FPowI::NAME, &[integer_power]),
    Kernels(math::PowF::NAME, &[|t, x| library(t, "pow", &x.values)]),
    Kernels(math::Sincos::NAME, &[|t, x| library(t, "sin", &x.values), |t, x| library(t, "cos", &x.values)]),
    Kernels(math::Acos::NAME, &[namesake]),
    Kernels(math::Acosh::NAME, &[namesake]),
    Kernels(math::Asin::NAME, &[namesake]),
    Kernels(math::Asinh::NAME, &[namesake]),
    Kernels(math::Atan::NAME, &[namesake]),
    Kernels(math::Atan2::NAME, &[namesake]),
    Kernels(math::Atanh::NAME, &[namesake]),
    Kernels(math::Cbrt::NAME, &[namesake]),
    Kernels(math::Cos::NAME, &[namesake]),
    Kernels(math::Cosh::NAME, &[namesake]),
    Kernels(math::Erf::NAME, &[namesake]),
    Kernels(math::Erfc::NAME, &[namesake]),
    Kernels(math::Exp::NAME, &[namesake]),
    Kernels(math::Exp2::NAME, &[namesake]),
    Kernels(math::ExpM1::NAME, &[namesake]),
    Kernels(math::Log::NAME, &[namesake]),
    Kernels(math::Log10::NAME, &[namesake]),
    Kernels(math::Log1p::NAME, &[namesake]),
    Kernels(math::Log2::NAME, &[namesake]),
    Kernels(math::Sin::NAME, &[namesake]),
    Kernels(math::Sinh::NAME, &[namesake]),
    Kernels(math::Tan::NAME, &[namesake]),
    Kernels(math::Tanh::NAME, &[namesake]),
];

/// False if a kernel would round `op` wrongly: in another direction, or twice where that can be told from once.
pub(super) fn rounds_natively(ir: &Ir, op: Op) -> bool {
    if let Some(truncation) = op.cast::<arith::TruncF>(ir) {
        return truncation.roundingmode(ir).is_none_or(|mode| mode == RoundingMode::ToNearestEven);
    }
    let loses_bits_in_f64 = op.is::<math::Fma>(ir)
        || (op.is::<arith::SIToFP>(ir) || op.is::<arith::UIToFP>(ir))
            && op.operand(ir, 0).ty(ir).element_or_self().int_width() > Some(53);
    !(loses_bits_in_f64 && op.result(ir, 0).ty(ir).element_or_self().float_format().is_some_and(is_small))
}

fn library(t: &mut Translator, name: &str, arguments: &[Value]) -> Value {
    let arguments: Parts = arguments.iter().map(|&argument| t.to_f64(argument)).collect();
    t.call_math(name, &arguments)
}

/// The C function that is called as the op is.
fn namesake(t: &mut Translator, x: &Inputs) -> Value {
    library(t, x.op.name(t.ir).as_str().trim_start_matches("math."), &x.values)
}

fn float_like(t: &mut Translator, value: Value, constant: f64) -> Value {
    if t.type_of(value) == types::F32 { t.b.ins().f32const(constant as f32) } else { t.b.ins().f64const(constant) }
}

fn maximum(t: &mut Translator, x: &Inputs) -> Value {
    t.b.ins().fmax(x.values[0], x.values[1])
}

fn minimum(t: &mut Translator, x: &Inputs) -> Value {
    t.b.ins().fmin(x.values[0], x.values[1])
}

fn clamp(t: &mut Translator, x: &Inputs) -> Value {
    let capped = t.b.ins().fmin(x.values[0], x.values[2]);
    t.b.ins().fmax(capped, x.values[1])
}

fn is_nan(t: &mut Translator, value: Value) -> Value {
    t.b.ins().fcmp(FloatCC::Unordered, value, value)
}

fn ignoring_nan(t: &mut Translator, x: &Inputs, pick: super::Kernel) -> Value {
    let (a, b) = x.pair();
    [(a, b), (b, a)].into_iter().fold(pick(t, x), |picked, (one, other)| {
        let is_missing = is_nan(t, one);
        t.b.ins().select(is_missing, other, picked)
    })
}

/// Unordered predicates are negations of ordered ones, which every target has.
fn compare(t: &mut Translator, x: &Inputs) -> Value {
    use CmpFPredicate as P;
    use FloatCC::{Equal, GreaterThan, GreaterThanOrEqual, LessThan, LessThanOrEqual, Ordered};
    let predicate = arith::CmpF::wrap(x.op).predicate(t.ir);
    let any_of: &[FloatCC] = match predicate {
        P::False | P::True => &[],
        P::Oeq | P::Une => &[Equal],
        P::Ogt | P::Ule => &[GreaterThan],
        P::Oge | P::Ult => &[GreaterThanOrEqual],
        P::Olt | P::Uge => &[LessThan],
        P::Ole | P::Ugt => &[LessThanOrEqual],
        P::One | P::Ueq => &[LessThan, GreaterThan],
        P::Ord | P::Uno => &[Ordered],
    };
    let holds = any_of.iter().fold(t.int(types::I8, 0), |any, &condition| {
        let holds = t.b.ins().fcmp(condition, x.values[0], x.values[1]);
        t.b.ins().bor(any, holds)
    });
    let is_negated = matches!(predicate, P::True | P::Une | P::Ule | P::Ult | P::Uge | P::Ugt | P::Ueq | P::Uno);
    if is_negated { t.not(holds) } else { holds }
}

fn int_to_float(t: &mut Translator, x: &Inputs, signed: bool) -> Value {
    let ty = if x.result.float_format() == Some(FloatFormat::F32) { types::F32 } else { types::F64 };
    let value =
        if signed { t.sign_extend(x.values[0], x.width, types::I64) } else { t.resize(x.values[0], types::I64) };
    if signed || x.width < 64 { t.b.ins().fcvt_from_sint(ty, value) } else { t.b.ins().fcvt_from_uint(ty, value) }
}

/// The root is rounded to the op's type before the division.
fn reciprocal_root(t: &mut Translator, x: &Inputs) -> Value {
    let root = t.b.ins().sqrt(x.values[0]);
    let rounded = t.fit(root, x.result);
    let (one, root) = (float_like(t, root, 1.0), t.for_kernel(rounded, x.result));
    t.b.ins().fdiv(one, root)
}

fn compare_magnitude(t: &mut Translator, x: &Inputs, condition: FloatCC, bound: f64) -> Value {
    let (magnitude, bound) = (t.b.ins().fabs(x.values[0]), float_like(t, x.values[0], bound));
    t.b.ins().fcmp(condition, magnitude, bound)
}

fn is_finite(t: &mut Translator, x: &Inputs) -> Value {
    compare_magnitude(t, x, FloatCC::LessThan, f64::INFINITY)
}

fn is_normal(t: &mut Translator, x: &Inputs) -> Value {
    let least = ApFloat::smallest_normal(x.types[0].float_format().expect("the operand is a float"), false);
    let (finite, large) = (is_finite(t, x), compare_magnitude(t, x, FloatCC::GreaterThanOrEqual, least.to_f64()));
    t.b.ins().band(finite, large)
}

/// The sign comes from the exponent's lowest bit, which a large exponent loses as a float.
fn integer_power(t: &mut Translator, x: &Inputs) -> Value {
    let exponent = t.sign_extend(x.values[1], x.types[1].constant_width().unwrap_or(64), types::I64);
    let (base, as_float) = (t.to_f64(x.values[0]), t.b.ins().fcvt_from_sint(types::F64, exponent));
    let magnitude = t.b.ins().fabs(base);
    let power = library(t, "pow", &[magnitude, as_float]);
    let (signed, parity) = (t.b.ins().fcopysign(power, base), t.normalize(exponent, 1));
    let is_odd = t.compare_with(IntCC::NotEqual, parity, 0);
    t.b.ins().select(is_odd, signed, power)
}

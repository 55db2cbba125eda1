//! What each op computes. Transcendental functions are worked out in `f64` and rounded once, the same on every host.

use terrace_interfaces::Scalar;
use terrace_ir::{ApFloat, ApInt, FloatFormat, Rounding, TypedOp};

use super::*;
use crate::scalar::semantics::{Fault, Inputs, Outcome, Semantics, truth};

pub(super) static SEMANTICS: &[Semantics] = &[
    Semantics(AbsI::NAME, &[|x| Ok(Scalar::Int(x.int(0)?.abs()))]),
    Semantics(CountLeadingZeros::NAME, &[|x| count(x, ApInt::leading_zeros)]),
    Semantics(CountTrailingZeros::NAME, &[|x| count(x, ApInt::trailing_zeros)]),
    Semantics(CtPop::NAME, &[|x| count(x, ApInt::count_ones)]),
    Semantics(IPowI::NAME, &[int_power]),
    Semantics(AbsF::NAME, &[|x| x.float_unary(ApFloat::abs)]),
    Semantics(CopySign::NAME, &[|x| x.float_binary(ApFloat::copysign)]),
    Semantics(Ceil::NAME, &[|x| round(x, Rounding::Up)]),
    Semantics(Floor::NAME, &[|x| round(x, Rounding::Down)]),
    Semantics(Trunc::NAME, &[|x| round(x, Rounding::TowardZero)]),
    Semantics(Round::NAME, &[|x| round(x, Rounding::NearestAway)]),
    Semantics(RoundEven::NAME, &[|x| round(x, Rounding::NearestEven)]),
    Semantics(Sqrt::NAME, &[|x| x.float_unary(ApFloat::sqrt)]),
    Semantics(Rsqrt::NAME, &[|x| x.float_unary(|a| ApFloat::one(a.format()).div(a.sqrt()))]),
    Semantics(Fma::NAME, &[|x| Ok(Scalar::Float(x.float(0)?.fma(x.float(1)?, x.float(2)?)))]),
    Semantics(ClampF::NAME, &[|x| Ok(Scalar::Float(x.float(0)?.minimum(x.float(2)?).maximum(x.float(1)?)))]),
    Semantics(IsFinite::NAME, &[|x| truth(x.float(0)?.is_finite())]),
    Semantics(IsInf::NAME, &[|x| truth(x.float(0)?.is_infinite())]),
    Semantics(IsNaN::NAME, &[|x| truth(x.float(0)?.is_nan())]),
    Semantics(IsNormal::NAME, &[|x| truth(x.float(0)?.is_normal())]),
    Semantics(Cbrt::NAME, &[|x| through_f64(x, libm::cbrt)]),
    Semantics(Exp::NAME, &[|x| through_f64(x, libm::exp)]),
    Semantics(Exp2::NAME, &[|x| through_f64(x, libm::exp2)]),
    Semantics(ExpM1::NAME, &[|x| through_f64(x, libm::expm1)]),
    Semantics(Log::NAME, &[|x| through_f64(x, libm::log)]),
    Semantics(Log2::NAME, &[|x| through_f64(x, libm::log2)]),
    Semantics(Log10::NAME, &[|x| through_f64(x, libm::log10)]),
    Semantics(Log1p::NAME, &[|x| through_f64(x, libm::log1p)]),
    Semantics(Sin::NAME, &[|x| through_f64(x, libm::sin)]),
    Semantics(Cos::NAME, &[|x| through_f64(x, libm::cos)]),
    Semantics(Tan::NAME, &[|x| through_f64(x, libm::tan)]),
    Semantics(Asin::NAME, &[|x| through_f64(x, libm::asin)]),
    Semantics(Acos::NAME, &[|x| through_f64(x, libm::acos)]),
    Semantics(Atan::NAME, &[|x| through_f64(x, libm::atan)]),
    Semantics(Sinh::NAME, &[|x| through_f64(x, libm::sinh)]),
    Semantics(Cosh::NAME, &[|x| through_f64(x, libm::cosh)]),
    Semantics(Tanh::NAME, &[|x| through_f64(x, libm::tanh)]),
    Semantics(Asinh::NAME, &[|x| through_f64(x, libm::asinh)]),
    Semantics(Acosh::NAME, &[|x| through_f64(x, acosh)]),
    Semantics(Atanh::NAME, &[|x| through_f64(x, libm::atanh)]),
    Semantics(Erf::NAME, &[|x| through_f64(x, libm::erf)]),
    Semantics(Erfc::NAME, &[|x| through_f64(x, libm::erfc)]),
    Semantics(Sincos::NAME, &[|x| through_f64(x, libm::sin), |x| through_f64(x, libm::cos)]),
    Semantics(Atan2::NAME, &[|x| both_through_f64(x, libm::atan2)]),
    Semantics(PowF::NAME, &[|x| both_through_f64(x, libm::pow)]),
    Semantics(FPowI::NAME, &[float_power]),
];

fn count(x: &Inputs, count: fn(&ApInt) -> u32) -> Outcome {
    let a = x.int(0)?;
    Ok(Scalar::Int(ApInt::from_u64(a.width(), count(a).into())))
}

fn round(x: &Inputs, rounding: Rounding) -> Outcome {
    x.float_unary(|a| a.round_to_integral(rounding))
}

fn through_f64(x: &Inputs, function: fn(f64) -> f64) -> Outcome {
    x.float_unary(|a| rounded_like(a, function(a.to_f64())))
}

fn both_through_f64(x: &Inputs, function: fn(f64, f64) -> f64) -> Outcome {
    x.float_binary(|a, b| rounded_like(a, function(a.to_f64(), b.to_f64())))
}

/// The library's function gives numbers for some large negative arguments.
fn acosh(a: f64) -> f64 {
    if a < 1.0 { f64::NAN } else { libm::acosh(a) }
}

/// `result` in the format of `operand`. The bits of a new NaN do not depend on the host.
fn rounded_like(operand: ApFloat, result: f64) -> ApFloat {
    if result.is_nan() { ApFloat::nan(operand.format()) } else { ApFloat::from_f64(operand.format(), result) }
}

/// A negative power is one divided by the positive one, rounded toward zero.
fn int_power(x: &Inputs) -> Outcome {
    let (base, exponent) = (x.int(0)?, x.int(1)?);
    if exponent.is_negative() && base.is_zero() {
        return Err(Fault::Undefined("zero to a negative power"));
    }
    let vanishes = exponent.is_negative() && !base.abs().is_one();
    Ok(Scalar::Int(if vanishes { ApInt::zero(base.width()) } else { base.pow(exponent) }))
}

/// The sign comes from the exponent's lowest bit, which a large exponent loses as a float.
fn float_power(x: &Inputs) -> Outcome {
    let (base, exponent) = (x.float(0)?, x.int(1)?);
    let as_float = ApFloat::from_int(FloatFormat::F64, exponent, true, Rounding::NearestEven).0;
    let magnitude = libm::pow(base.to_f64().abs(), as_float.to_f64());
    Ok(Scalar::Float(rounded_like(base, if base.is_negative() && exponent.bit(0) { -magnitude } else { magnitude })))
}

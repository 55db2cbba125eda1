//! What each op computes.

use terrace_interfaces::Scalar;
use terrace_ir::{ApFloat, ApInt, FloatFormat, Rounding, Status, TypedOp};

use super::*;
use crate::scalar::integer;
use crate::scalar::semantics::{Fault, Inputs, Outcome, Semantics, truth};

pub(super) static SEMANTICS: &[Semantics] = &[
    Semantics(AddI::NAME, &[integer::add]),
    Semantics(SubI::NAME, &[integer::subtract]),
    Semantics(MulI::NAME, &[integer::multiply]),
    Semantics(DivUI::NAME, &[|x| integer::divide(x, ApInt::udiv)]),
    Semantics(DivSI::NAME, &[|x| integer::divide_signed(x, ApInt::sdiv)]),
    Semantics(CeilDivUI::NAME, &[|x| integer::divide(x, ApInt::udiv_ceil)]),
    Semantics(CeilDivSI::NAME, &[|x| integer::divide_signed(x, ApInt::sdiv_ceil)]),
    Semantics(FloorDivSI::NAME, &[|x| integer::divide_signed(x, ApInt::sdiv_floor)]),
    Semantics(RemUI::NAME, &[|x| integer::divide(x, ApInt::urem)]),
    Semantics(RemSI::NAME, &[|x| integer::divide(x, ApInt::srem)]),
    Semantics(AndI::NAME, &[|x| x.int_binary(ApInt::and)]),
    Semantics(OrI::NAME, &[|x| x.int_binary(ApInt::or)]),
    Semantics(XOrI::NAME, &[|x| x.int_binary(ApInt::xor)]),
    Semantics(ShLI::NAME, &[integer::shift_left]),
    Semantics(ShRUI::NAME, &[|x| integer::shift_right(x, ApInt::lshr)]),
    Semantics(ShRSI::NAME, &[|x| integer::shift_right(x, ApInt::ashr)]),
    Semantics(MaxSI::NAME, &[|x| x.int_binary(ApInt::smax)]),
    Semantics(MaxUI::NAME, &[|x| x.int_binary(ApInt::umax)]),
    Semantics(MinSI::NAME, &[|x| x.int_binary(ApInt::smin)]),
    Semantics(MinUI::NAME, &[|x| x.int_binary(ApInt::umin)]),
    Semantics(AddUIExtended::NAME, &[integer::add, |x| truth(x.int(0)?.uadd_overflow(x.int(1)?).1)]),
    Semantics(MulSIExtended::NAME, &[integer::multiply, |x| x.int_binary(ApInt::smul_high)]),
    Semantics(MulUIExtended::NAME, &[integer::multiply, |x| x.int_binary(ApInt::umul_high)]),
    Semantics(NegF::NAME, &[|x| x.float_unary(ApFloat::neg)]),
    Semantics(AddF::NAME, &[|x| x.float_binary(ApFloat::add)]),
    Semantics(SubF::NAME, &[|x| x.float_binary(ApFloat::sub)]),
    Semantics(MulF::NAME, &[|x| x.float_binary(ApFloat::mul)]),
    Semantics(DivF::NAME, &[|x| x.float_binary(ApFloat::div)]),
    Semantics(RemF::NAME, &[|x| x.float_binary(ApFloat::rem)]),
    Semantics(MaximumF::NAME, &[|x| x.float_binary(ApFloat::maximum)]),
    Semantics(MinimumF::NAME, &[|x| x.float_binary(ApFloat::minimum)]),
    Semantics(MaxNumF::NAME, &[|x| x.float_binary(ApFloat::maxnum)]),
    Semantics(MinNumF::NAME, &[|x| x.float_binary(ApFloat::minnum)]),
    Semantics(ExtUI::NAME, &[|x| integer::resize(x, ApInt::zext)]),
    Semantics(ExtSI::NAME, &[|x| integer::resize(x, ApInt::sext)]),
    Semantics(TruncI::NAME, &[integer::truncate]),
    Semantics(IndexCast::NAME, &[|x| integer::resize(x, ApInt::sext)]),
    Semantics(IndexCastUI::NAME, &[|x| integer::resize(x, ApInt::zext)]),
    Semantics(ExtF::NAME, &[|x| convert(x.float(0)?, x.result_format(), None).map(Scalar::Float)]),
    Semantics(TruncF::NAME, &[|x| narrow(x, x.float(0)?, TruncF::wrap(x.op).roundingmode(x.ir))]),
    Semantics(ScalingExtF::NAME, &[widen_and_scale]),
    Semantics(ScalingTruncF::NAME, &[scale_and_narrow]),
    Semantics(UIToFP::NAME, &[|x| int_to_float(x, false)]),
    Semantics(SIToFP::NAME, &[|x| int_to_float(x, true)]),
    Semantics(FPToUI::NAME, &[|x| float_to_int(x, false)]),
    Semantics(FPToSI::NAME, &[|x| float_to_int(x, true)]),
    Semantics(Bitcast::NAME, &[bitcast]),
    Semantics(CmpI::NAME, &[|x| truth(CmpI::wrap(x.op).predicate(x.ir).holds(x.int(0)?, x.int(1)?))]),
    Semantics(CmpF::NAME, &[|x| truth(CmpF::wrap(x.op).predicate(x.ir).holds(x.float(0)?, x.float(1)?))]),
    Semantics(Select::NAME, &[|x| Ok(x.operands[if x.int(0)?.is_zero() { 2 } else { 1 }].clone())]),
];

impl From<RoundingMode> for Rounding {
    fn from(mode: RoundingMode) -> Self {
        match mode {
            RoundingMode::ToNearestEven => Self::NearestEven,
            RoundingMode::Downward => Self::Down,
            RoundingMode::Upward => Self::Up,
            RoundingMode::TowardZero => Self::TowardZero,
            RoundingMode::ToNearestAway => Self::NearestAway,
        }
    }
}

/// Without a mode, a conversion to the format of scales keeps the exponent. A NaN that `format` lacks is poison.
fn convert(value: ApFloat, format: FloatFormat, mode: Option<RoundingMode>) -> Outcome<ApFloat> {
    if value.is_nan() && !format.has_nan() {
        return Err(Fault::Poison);
    }
    Ok(match mode {
        None if format == FloatFormat::F8E8M0FNU && value.is_zero() => ApFloat::smallest(format, false),
        None if format == FloatFormat::F8E8M0FNU => value.abs().convert(format, Rounding::TowardZero).0,
        _ => value.convert(format, mode.map(Rounding::from).unwrap_or_default()).0,
    })
}

fn narrow(x: &Inputs, value: ApFloat, mode: Option<RoundingMode>) -> Outcome {
    convert(value, x.result_format(), mode).map(Scalar::Float)
}

fn scale(x: &Inputs, format: FloatFormat) -> Outcome<ApFloat> {
    convert(convert(x.float(1)?, FloatFormat::F8E8M0FNU, None)?, format, None)
}

fn widen_and_scale(x: &Inputs) -> Outcome {
    let format = x.result_format();
    Ok(Scalar::Float(convert(x.float(0)?, format, None)?.mul(scale(x, format)?)))
}

fn scale_and_narrow(x: &Inputs) -> Outcome {
    let value = x.float(0)?;
    narrow(x, value.div(scale(x, value.format())?), ScalingTruncF::wrap(x.op).roundingmode(x.ir))
}

fn int_to_float(x: &Inputs, signed: bool) -> Outcome {
    Ok(Scalar::Float(ApFloat::from_int(x.result_format(), x.int(0)?, signed, Rounding::NearestEven).0))
}

fn float_to_int(x: &Inputs, signed: bool) -> Outcome {
    match x.float(0)?.to_int(x.result_width(), signed, Rounding::TowardZero) {
        (int, Status::Exact | Status::Inexact) => Ok(Scalar::Int(int)),
        (_, Status::Overflow | Status::Invalid) => Err(Fault::Poison),
    }
}

fn bitcast(x: &Inputs) -> Outcome {
    let bits = match x.operands[0] {
        Scalar::Float(float) => ApInt::from_u128(float.format().width(), float.to_bits()),
        _ => x.int(0)?.clone(),
    };
    Ok(match x.result_type().float_format().zip(bits.to_u128()) {
        Some((format, bits)) => Scalar::Float(ApFloat::from_bits(format, bits)),
        None => Scalar::Int(bits),
    })
}

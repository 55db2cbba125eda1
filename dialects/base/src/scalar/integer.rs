//! The integer kernels that `arith` and `index` have in common.

use terrace_interfaces::Scalar;
use terrace_ir::ApInt;

use super::semantics::{Fault, Inputs, Outcome};
use crate::arith::IntegerOverflowFlags;

/// `result`, unless it wrapped in a reading in which the op promises that it does not.
fn unless_wrapped(x: &Inputs, result: ApInt, signed: impl Fn() -> bool, unsigned: impl Fn() -> bool) -> Outcome {
    let promised = |flag| x.promises.overflow.contains(flag);
    if (promised(IntegerOverflowFlags::NSW) && signed()) || (promised(IntegerOverflowFlags::NUW) && unsigned()) {
        return Err(Fault::Poison);
    }
    Ok(Scalar::Int(result))
}

pub(crate) fn add(x: &Inputs) -> Outcome {
    let (a, b) = (x.int(0)?, x.int(1)?);
    unless_wrapped(x, a.add(b), || a.sadd_overflow(b).1, || a.uadd_overflow(b).1)
}

pub(crate) fn subtract(x: &Inputs) -> Outcome {
    let (a, b) = (x.int(0)?, x.int(1)?);
    unless_wrapped(x, a.sub(b), || a.ssub_overflow(b).1, || a.usub_overflow(b).1)
}

pub(crate) fn multiply(x: &Inputs) -> Outcome {
    let (a, b) = (x.int(0)?, x.int(1)?);
    unless_wrapped(x, a.mul(b), || a.smul_overflow(b).1, || a.umul_overflow(b).1)
}

const BY_ZERO: Fault = Fault::Undefined("division by zero");

fn divisor<'a>(x: &Inputs<'a>) -> Outcome<&'a ApInt> {
    let divisor = x.int(1).map_err(|_| Fault::Undefined("division by poison"))?;
    if divisor.is_zero() { Err(BY_ZERO) } else { Ok(divisor) }
}

type Division = fn(&ApInt, &ApInt) -> Option<ApInt>;

/// A division that cannot overflow.
pub(crate) fn divide(x: &Inputs, division: Division) -> Outcome {
    let (b, a) = (divisor(x)?, x.int(0)?);
    let quotient = division(a, b).ok_or(BY_ZERO)?;
    if x.promises.exact && quotient.mul(b) != *a { Err(Fault::Poison) } else { Ok(Scalar::Int(quotient)) }
}

/// A division that overflows for the smallest dividend and minus one. Poison could be that dividend.
pub(crate) fn divide_signed(x: &Inputs, division: Division) -> Outcome {
    if divisor(x)?.is_all_ones() && x.int(0).ok().is_none_or(ApInt::is_signed_min) {
        return Err(Fault::Undefined("signed division overflow"));
    }
    divide(x, division)
}

fn shift_operands<'a>(x: &Inputs<'a>) -> Outcome<(&'a ApInt, u32)> {
    Ok((x.int(0)?, x.int(1)?.shift_amount().ok_or(Fault::Poison)?))
}

pub(crate) fn shift_left(x: &Inputs) -> Outcome {
    let (a, amount) = shift_operands(x)?;
    unless_wrapped(x, a.shl(amount), || a.sshl_overflow(amount).1, || a.ushl_overflow(amount).1)
}

pub(crate) fn shift_right(x: &Inputs, shift: fn(&ApInt, u32) -> ApInt) -> Outcome {
    let (a, amount) = shift_operands(x)?;
    if x.promises.exact && a.trailing_zeros() < amount { Err(Fault::Poison) } else { Ok(Scalar::Int(shift(a, amount))) }
}

pub(crate) fn truncate(x: &Inputs) -> Outcome {
    let (a, width) = (x.int(0)?, x.result_width());
    unless_wrapped(x, a.trunc(width), || a.significant_bits() > width, || a.active_bits() > width)
}

/// Truncates to the result's width, or widens to it by `extend`.
pub(crate) fn resize(x: &Inputs, extend: fn(&ApInt, u32) -> ApInt) -> Outcome {
    let (a, width) = (x.int(0)?, x.result_width());
    Ok(Scalar::Int(if width < a.width() { a.trunc(width) } else { extend(a, width) }))
}

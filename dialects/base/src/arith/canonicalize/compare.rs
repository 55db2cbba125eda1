//! Patterns for comparisons.

use std::cmp::Ordering;

use terrace_interfaces::{PatternSet, constant_value};
use terrace_ir::{ApFloat, ApInt, Rewriter, Rewritten, Rounding, Status, Type, TypedOp, Value};

use super::conversion::before_extension;
use crate::arith::fold::element_width;
use crate::arith::*;
use crate::scalar::emitter::Emitter;
use crate::scalar::folding::unary_operand;

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(negated_comparison);
    patterns.add(equality_before_extension::<ExtSI>);
    patterns.add(equality_before_extension::<ExtUI>);
    patterns.add(compare_converted_int);
}

/// cmpi(a, b) ^ true => cmpi(a, b), with the inverse predicate
fn negated_comparison(op: XOrI, rw: &mut Rewriter) -> Option<Rewritten> {
    let comparison = op.lhs(rw).defined_by::<CmpI>(rw)?;
    if !constant_value(rw, op.rhs(rw))?.as_bool()? {
        return None;
    }
    let inverse = rw.compare_ints(comparison.predicate(rw).inverted(), comparison.lhs(rw), comparison.rhs(rw));
    Some(rw.replace(op, inverse))
}

/// ext(a) == ext(b) => a == b; likewise !=
fn equality_before_extension<Ext: TypedOp>(op: CmpI, rw: &mut Rewriter) -> Option<Rewritten> {
    let [a, b] = before_extension::<Ext>(rw, *op).filter(|_| op.predicate(rw).is_equality())?;
    let narrow = rw.compare_ints(op.predicate(rw), a, b);
    Some(rw.replace(op, narrow))
}

/// cmpf(itofp(x), c) => cmpi(x, c rounded toward zero), or a constant
fn compare_converted_int(op: CmpF, rw: &mut Rewriter) -> Option<Rewritten> {
    let bound = constant_value(rw, op.rhs(rw))?.as_float()?;
    let signed_source = unary_operand::<SIToFP>(rw, op.lhs(rw));
    let (x, signed) = (signed_source.or_else(|| unary_operand::<UIToFP>(rw, op.lhs(rw)))?, signed_source.is_some());
    let width = element_width(rw, x);
    if !conversion_keeps_order(width, signed, bound) {
        return None;
    }
    let predicate = op.predicate(rw);
    let accepts = |order| predicate.accepts(Some(order));
    let beyond = if bound.is_negative() { Ordering::Greater } else { Ordering::Less };
    let replacement = match bound.to_int(width, signed, Rounding::TowardZero) {
        (int, Status::Exact) => compare_or_constant(rw, x, signed, int, accepts),
        // An x that equals the rounded bound is on the side of the bound that is nearer to zero.
        (int, Status::Inexact) if !is_outside(bound, &int, signed) => {
            compare_or_constant(rw, x, signed, int, |order| accepts(order.then(beyond)))
        }
        _ => constant_int(rw, Type::i1(), accepts(beyond).into()),
    };
    Some(rw.replace(op, replacement))
}

/// Whether a `bound` that rounds toward zero to `int` lies outside the range of its integer type.
fn is_outside(bound: ApFloat, int: &ApInt, signed: bool) -> bool {
    match (signed, bound.is_negative()) {
        (true, true) => int.is_signed_min(),
        (true, false) => int.is_signed_max(),
        (false, true) => true,
        (false, false) => int.is_all_ones(),
    }
}

fn compare_or_constant(
    rw: &mut Rewriter,
    x: Value,
    signed: bool,
    bound: ApInt,
    accepts: impl Fn(Ordering) -> bool,
) -> Value {
    let Some(predicate) = CmpIPredicate::accepting(signed, &accepts) else {
        return constant_int(rw, Type::i1(), accepts(Ordering::Equal).into());
    };
    let bound = rw.bits_like(x, bound);
    rw.compare_ints(predicate, x, bound)
}

/// Whether each integer of this type is on the same side of `bound` before and after it is rounded to a float.
fn conversion_keeps_order(width: u32, signed: bool, bound: ApFloat) -> bool {
    let format = bound.format();
    let magnitude_bits = i64::from(width) - i64::from(signed);
    let never_overflows = magnitude_bits <= format.max_exponent().into();
    if bound.is_nan() || !format.has_zero() || !(never_overflows || format.has_infinity()) {
        return false;
    }
    if bound.is_infinite() {
        return never_overflows;
    }
    // Rounding moves only integers that need more bits than the format has, and never past the next power of two.
    let is_below = |exponent: i64| {
        let bits = u32::try_from(exponent).unwrap_or(u32::MAX);
        bound.abs().to_int(bits, false, Rounding::TowardZero).1 != Status::Overflow
    };
    width <= format.precision() || is_below(format.precision().into()) || !is_below(magnitude_bits + 1)
}

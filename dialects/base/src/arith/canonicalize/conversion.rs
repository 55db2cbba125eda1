//! Patterns for chains of conversions, and for bitwise ops on extended integers.

use terrace_interfaces::PatternSet;
use terrace_ir::{Ir, Op, Rewriter, Rewritten, TypedOp, Value};

use super::is_uniformly;
use crate::arith::fold::element_width;
use crate::arith::*;
use crate::scalar::emitter::Emitter;
use crate::scalar::folding::unary_operand;

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(index_cast_round_trip::<IndexCast>);
    patterns.add(index_cast_round_trip::<IndexCastUI>);
    patterns.add(merge_conversions::<IndexCast, ExtSI, IndexCast>);
    patterns.add(merge_conversions::<IndexCastUI, ExtUI, IndexCastUI>);
    patterns.add(merge_conversions::<Bitcast, Bitcast, Bitcast>);
    patterns.add(merge_conversions::<ExtSI, ExtUI, ExtUI>);
    patterns.add(extend_less::<ExtSI>);
    patterns.add(extend_less::<ExtUI>);
    patterns.add(high_half_by_unsigned_shift);
    patterns.add(convert_int_directly::<SIToFP>);
    patterns.add(convert_int_directly::<UIToFP>);
    add_bitwise::<AndI>(patterns);
    add_bitwise::<OrI>(patterns);
    add_bitwise::<XOrI>(patterns);
}

fn add_bitwise<T: TypedOp>(patterns: &mut PatternSet) {
    patterns.add(bitwise_before_extension::<T, ExtUI>);
    patterns.add(bitwise_before_extension::<T, ExtSI>);
}

fn replace_with_conversion<T: TypedOp>(rw: &mut Rewriter, op: Op, source: Value) -> Rewritten {
    let converted = rw.emit_as::<T>(op.result(rw, 0).ty(rw), &[source]);
    rw.replace(op, converted)
}

/// index_cast(index_cast(x)) => x, if the type between them drops no bits
fn index_cast_round_trip<T: TypedOp>(op: T, rw: &mut Rewriter) -> Option<Rewritten> {
    let op: Op = op.into();
    let between = op.operand(rw, 0);
    let x = unary_operand::<T>(rw, between)?;
    let is_lossless = element_width(rw, between) >= element_width(rw, x);
    (is_lossless && x.ty(rw) == op.result(rw, 0).ty(rw)).then(|| rw.replace(op, x))
}

/// Outer(Inner(x)) => Merged(x)
fn merge_conversions<Outer: TypedOp, Inner: TypedOp, Merged: TypedOp>(
    op: Outer,
    rw: &mut Rewriter,
) -> Option<Rewritten> {
    let x = unary_operand::<Inner>(rw, op.into().operand(rw, 0))?;
    Some(replace_with_conversion::<Merged>(rw, op.into(), x))
}

/// trunci(ext(x)) => ext(x), if the result is wider than x
fn extend_less<Ext: TypedOp>(op: TruncI, rw: &mut Rewriter) -> Option<Rewritten> {
    let x = unary_operand::<Ext>(rw, op.in_(rw))?;
    (element_width(rw, x) < element_width(rw, op.out(rw))).then(|| replace_with_conversion::<Ext>(rw, *op, x))
}

/// trunci(shrsi(x, n)) => trunci(shrui(x, n)), if exactly the n bits that were shifted in are dropped. They are no
/// longer copies of the sign, so `nsw` goes.
fn high_half_by_unsigned_shift(op: TruncI, rw: &mut Rewriter) -> Option<Rewritten> {
    let shift = op.in_(rw).defined_by::<ShRSI>(rw)?;
    let dropped = element_width(rw, op.in_(rw)) - element_width(rw, op.out(rw));
    if !is_uniformly(rw, shift.rhs(rw), |amount| amount.to_u64() == Some(dropped.into())) {
        return None;
    }
    let amount = rw.int_like(shift.lhs(rw), dropped.into());
    let unsigned = ShRUI::create(rw, shift.lhs(rw), amount);
    unsigned.set_is_exact(rw, shift.is_exact(rw));
    let truncation = TruncI::create(rw, op.out(rw).ty(rw), unsigned.result(rw));
    truncation.set_overflow_flags(rw, op.overflow_flags(rw) & IntegerOverflowFlags::NUW);
    Some(rw.replace(op, truncation))
}

/// truncf(itofp(x)) => itofp(x), if the first conversion rounds no integer that the result could hold: rounding twice
/// may differ from rounding once.
fn convert_int_directly<ToFloat: TypedOp>(op: TruncF, rw: &mut Rewriter) -> Option<Rewritten> {
    let x = unary_operand::<ToFloat>(rw, op.in_(rw))?;
    let format = |value: Value| value.ty(rw).element_or_self().float_format();
    let (wide, narrow) = (format(op.in_(rw))?, format(op.out(rw))?);
    let magnitude_bits = element_width(rw, x).saturating_sub(u32::from(ToFloat::NAME == SIToFP::NAME));
    let bits_that_matter = magnitude_bits.min(narrow.max_exponent() as u32 + 1);
    let is_exact = bits_that_matter <= wide.precision() && narrow.fits_in(wide) && narrow.has_sign();
    (is_exact && op.roundingmode(rw).is_none()).then(|| replace_with_conversion::<ToFloat>(rw, *op, x))
}

/// What both operands of `op` were extended from by an `Ext`, if that was one type.
pub(super) fn before_extension<Ext: TypedOp>(ir: &Ir, op: Op) -> Option<[Value; 2]> {
    let (x, y) = (unary_operand::<Ext>(ir, op.operand(ir, 0))?, unary_operand::<Ext>(ir, op.operand(ir, 1))?);
    (x.ty(ir) == y.ty(ir)).then_some([x, y])
}

/// ext(x) & ext(y) => ext(x & y); likewise | and ^
fn bitwise_before_extension<T: TypedOp, Ext: TypedOp>(op: T, rw: &mut Rewriter) -> Option<Rewritten> {
    let narrow = rw.emit::<T>(&before_extension::<Ext>(rw, op.into())?);
    Some(replace_with_conversion::<Ext>(rw, op.into(), narrow))
}

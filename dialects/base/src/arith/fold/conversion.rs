//! Folds of conversions.

use terrace_interfaces::Scalar;
use terrace_ir::{Ir, Op, Rewriter, Rewritten, Rounding, TypedOp, Value};

use crate::arith::*;
use crate::scalar::folding::{Folding, Folds, no_identities, unary_operand};
use crate::scalar::semantics::{Inputs, Kernel, Promises};

pub(super) fn bind(folds: &mut Folds) {
    for name in [ExtUI::NAME, ExtSI::NAME, IndexCast::NAME, IndexCastUI::NAME, Bitcast::NAME] {
        folds.add(name, no_identities);
    }
    for name in [UIToFP::NAME, SIToFP::NAME, FPToUI::NAME, FPToSI::NAME] {
        folds.add(name, no_identities);
    }
    folds.add(TruncI::NAME, |f| if_of_result_type(f, before_int_extension(f.ir, f.lhs())?));
    folds.add_if(TruncF::NAME, |f| if_of_result_type(f, before_float_extension(f.ir, f.lhs())?), loses_nothing);
    folds.add_if(ExtF::NAME, contracted_round_trip, loses_nothing);
    folds.natives.fold_in_place(extend_once::<ExtUI>);
    folds.natives.fold_in_place(extend_once::<ExtSI>);
    folds.natives.fold_in_place(truncate_int_once);
    folds.natives.fold_in_place(truncate_float_once);
}

/// The width of the elements of `value`; 64 for `index`.
pub(in crate::arith) fn element_width(ir: &Ir, value: Value) -> u32 {
    value.ty(ir).element_or_self().constant_width().expect("the value holds numbers")
}

/// A float constant is converted only if no rounding mode could change the result.
fn loses_nothing(x: &Inputs, _: Kernel, _: &Scalar) -> bool {
    x.float(0).is_ok_and(|value| {
        !value.is_signaling() && value.convert(x.result_format(), Rounding::NearestEven).1.is_exact()
    })
}

/// trunc(ext(x)) => x, where `source` is x
fn if_of_result_type(f: Folding, source: Value) -> Option<Value> {
    (source.ty(f.ir) == f.result_type()).then_some(source)
}

fn before_int_extension(ir: &Ir, value: Value) -> Option<Value> {
    unary_operand::<ExtUI>(ir, value).or_else(|| unary_operand::<ExtSI>(ir, value))
}

/// What `value` was extended from, if that kept every number. A wider format may still have a smaller range.
fn before_float_extension(ir: &Ir, value: Value) -> Option<Value> {
    let source = unary_operand::<ExtF>(ir, value)?;
    let format = |value: Value| value.ty(ir).element_or_self().float_format();
    let (narrow, wide) = (format(source)?, format(value)?);
    (narrow.fits_in(wide) && (wide.has_negative_zero() || !narrow.has_negative_zero())).then_some(source)
}

/// extf(truncf(x)) => x, if both allow contraction
fn contracted_round_trip(f: Folding) -> Option<Value> {
    let truncation = f.lhs().defined_by::<TruncF>(f.ir)?;
    let contracts = |op: Op| Promises::of(f.ir, op).fastmath.contains(FastMathFlags::CONTRACT);
    if_of_result_type(f, truncation.in_(f.ir)).filter(|_| contracts(f.op) && contracts(*truncation))
}

/// ext(ext(x)) => ext(x), for extensions of one kind
fn extend_once<T: TypedOp>(op: T, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = unary_operand::<T>(rw, op.into().operand(rw, 0))?;
    Some(rw.set_operand(op, 0, source))
}

/// trunci(ext(x)) => trunci(x) if x is wider than the result, and trunci(trunci(x)) => trunci(x) with the flags of both
fn truncate_int_once(op: TruncI, rw: &mut Rewriter) -> Option<Rewritten> {
    if let Some(inner) = op.in_(rw).defined_by::<TruncI>(rw) {
        let (source, flags) = (inner.in_(rw), op.overflow_flags(rw) & inner.overflow_flags(rw));
        op.set_overflow_flags(rw, flags);
        return Some(op.set_in(rw, source));
    }
    truncate_instead(*op, before_int_extension(rw, op.in_(rw))?, rw)
}

/// truncf(extf(x)) => truncf(x), if x is wider than the result
fn truncate_float_once(op: TruncF, rw: &mut Rewriter) -> Option<Rewritten> {
    truncate_instead(*op, before_float_extension(rw, op.in_(rw))?, rw)
}

fn truncate_instead(op: Op, source: Value, rw: &mut Rewriter) -> Option<Rewritten> {
    (element_width(rw, source) > element_width(rw, op.result(rw, 0))).then(|| rw.set_operand(op, 0, source))
}

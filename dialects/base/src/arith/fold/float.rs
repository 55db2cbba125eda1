//! Identities of floating-point arithmetic. Each holds for NaN and for both zeros.

use terrace_ir::{ApFloat, TypedOp, Value};

use crate::arith::*;
use crate::scalar::folding::{Folding, Folds, no_identities, unary_operand};

pub(super) fn bind(folds: &mut Folds) {
    folds.add(NegF::NAME, double_negation);
    folds.add(AddF::NAME, |f| neutral(f, ApFloat::is_negative_zero));
    folds.add(SubF::NAME, |f| neutral(f, ApFloat::is_positive_zero));
    folds.add(MulF::NAME, product);
    folds.add(DivF::NAME, |f| neutral(f, ApFloat::is_one));
    folds.add(RemF::NAME, no_identities);
    folds.add(MaximumF::NAME, |f| extremum(f, |bound| bound.is_infinite() && bound.is_negative()));
    folds.add(MinimumF::NAME, |f| extremum(f, |bound| bound.is_infinite() && !bound.is_negative()));
    folds.add(MaxNumF::NAME, |f| extremum(f, ApFloat::is_nan));
    folds.add(MinNumF::NAME, |f| extremum(f, ApFloat::is_nan));
}

/// -(-x) => x
fn double_negation(f: Folding) -> Option<Value> {
    unary_operand::<NegF>(f.ir, f.lhs())
}

/// op(x, neutral) => x
fn neutral(f: Folding, is_neutral: fn(ApFloat) -> bool) -> Option<Value> {
    f.rhs_float_is(is_neutral).then(|| f.lhs())
}

/// x * 1 => x, and x * 0 => 0 if NaNs and the sign of zero do not matter
fn product(f: Folding) -> Option<Value> {
    let is_lax = || MulF::wrap(f.op).fastmath(f.ir).contains(FastMathFlags::NNAN | FastMathFlags::NSZ);
    neutral(f, ApFloat::is_one).or_else(|| (f.rhs_float_is(ApFloat::is_zero) && is_lax()).then(|| f.rhs()))
}

/// max(x, x) => x, and max(x, neutral) => x; likewise min
fn extremum(f: Folding, is_neutral: fn(ApFloat) -> bool) -> Option<Value> {
    if f.lhs() == f.rhs() { Some(f.lhs()) } else { neutral(f, is_neutral) }
}

//! Hyperbolic functions from `exp` and `log`. The odd ones work on the magnitude, which also keeps the sign of zero.

use std::f64::consts::LN_2;

use terrace_ir::{Rewriter, TypedOp, Value};

use super::precision;
use crate::arith::{AddF, CmpFPredicate, DivF, MulF, NegF, SubF};
use crate::math::{AbsF, CopySign, Exp, Log, Sqrt};
use crate::scalar::emitter::Emitter;

/// (e^x ± e^-x) / 2
fn mean_of_exponentials<Combine: TypedOp>(rw: &mut Rewriter, x: Value) -> Value {
    let negated = rw.emit::<NegF>(&[x]);
    let exponentials = [x, negated].map(|exponent| rw.emit::<Exp>(&[exponent]));
    let combined = rw.emit::<Combine>(&exponentials);
    rw.with_float::<MulF>(combined, 0.5)
}

pub(super) fn sinh(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let result = mean_of_exponentials::<SubF>(rw, operands[0]);
    rw.emit::<CopySign>(&[result, operands[0]])
}

pub(super) fn cosh(rw: &mut Rewriter, operands: &[Value]) -> Value {
    mean_of_exponentials::<AddF>(rw, operands[0])
}

/// (1 - t) / (1 + t), or its reciprocal
fn ratio_around_one(rw: &mut Rewriter, t: Value, is_reciprocal: bool) -> Value {
    let one = rw.float_like(t, 1.0);
    let (below, above) = (rw.emit::<SubF>(&[one, t]), rw.emit::<AddF>(&[one, t]));
    rw.emit::<DivF>(&if is_reciprocal { [above, below] } else { [below, above] })
}

/// (1 - e^-2|x|) / (1 + e^-2|x|), which never overflows
pub(super) fn tanh(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let magnitude = rw.emit::<AbsF>(operands);
    let exponent = rw.with_float::<MulF>(magnitude, -2.0);
    let decay = rw.emit::<Exp>(&[exponent]);
    let result = ratio_around_one(rw, decay, false);
    rw.emit::<CopySign>(&[result, operands[0]])
}

/// log((1 + x) / (1 - x)) / 2
pub(super) fn atanh(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let ratio = ratio_around_one(rw, operands[0], true);
    let logarithm = rw.emit::<Log>(&[ratio]);
    let result = rw.with_float::<MulF>(logarithm, 0.5);
    rw.emit::<CopySign>(&[result, operands[0]])
}

/// log(x + root), where `root` is near x if that is large. There it is log(x) + log(2), since the sum could overflow.
fn logarithm_of_sum(rw: &mut Rewriter, x: Value, root: Value) -> Value {
    let sum = rw.emit::<AddF>(&[x, root]);
    let is_large = rw.compare_to_float(CmpFPredicate::Ogt, x, 2f64.powi(precision(rw, x) / 2 + 1));
    let argument = rw.select(is_large, x, sum);
    let logarithm = rw.emit::<Log>(&[argument]);
    let of_double = rw.with_float::<AddF>(logarithm, LN_2);
    rw.select(is_large, of_double, logarithm)
}

/// log(|x| + sqrt(x² + 1))
pub(super) fn asinh(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let magnitude = rw.emit::<AbsF>(operands);
    let square = rw.emit::<MulF>(&[magnitude, magnitude]);
    let sum = rw.with_float::<AddF>(square, 1.0);
    let root = rw.emit::<Sqrt>(&[sum]);
    let result = logarithm_of_sum(rw, magnitude, root);
    rw.emit::<CopySign>(&[result, operands[0]])
}

/// log(x + sqrt(x - 1) sqrt(x + 1)), which is NaN for every x below one
pub(super) fn acosh(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let roots = [-1.0, 1.0].map(|offset| {
        let neighbor = rw.with_float::<AddF>(operands[0], offset);
        rw.emit::<Sqrt>(&[neighbor])
    });
    let root = rw.emit::<MulF>(&roots);
    logarithm_of_sum(rw, operands[0], root)
}

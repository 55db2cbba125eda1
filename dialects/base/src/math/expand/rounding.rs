//! Rounding to whole numbers, exactly, for every float. No integer is involved, so nothing is too large.

use terrace_ir::{Rewriter, Value};

use super::precision;
use crate::arith::{AddF, CmpFPredicate, SubF};
use crate::math::{AbsF, CopySign};
use crate::scalar::emitter::Emitter;

/// From 2^(precision - 1) on, floats are whole numbers: adding that much rounds a smaller magnitude to nearest even.
fn nearest_even(rw: &mut Rewriter, magnitude: Value) -> Value {
    let threshold = rw.float_like(magnitude, 2f64.powi(precision(rw, magnitude) - 1));
    let raised = rw.emit::<AddF>(&[magnitude, threshold]);
    let rounded = rw.emit::<SubF>(&[raised, threshold]);
    let is_small = rw.compare_floats(CmpFPredicate::Olt, magnitude, threshold);
    rw.select(is_small, rounded, magnitude)
}

/// `whole`, plus one if `steps`, with the sign of `x`.
fn step_up(rw: &mut Rewriter, steps: Value, whole: Value, x: Value) -> Value {
    let next = rw.with_float::<AddF>(whole, 1.0);
    let result = rw.select(steps, next, whole);
    rw.emit::<CopySign>(&[result, x])
}

pub(super) fn round_even(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let magnitude = rw.emit::<AbsF>(operands);
    let nearest = nearest_even(rw, magnitude);
    rw.emit::<CopySign>(&[nearest, operands[0]])
}

/// Differs from rounding to even where that rounds a tie toward zero.
pub(super) fn round(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let magnitude = rw.emit::<AbsF>(operands);
    let nearest = nearest_even(rw, magnitude);
    let excess = rw.emit::<SubF>(&[magnitude, nearest]);
    let is_tie = rw.compare_to_float(CmpFPredicate::Oeq, excess, 0.5);
    step_up(rw, is_tie, nearest, operands[0])
}

pub(super) fn ceil(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let nearest = round_even(rw, operands);
    let is_below = rw.compare_floats(CmpFPredicate::Olt, nearest, operands[0]);
    step_up(rw, is_below, nearest, operands[0])
}

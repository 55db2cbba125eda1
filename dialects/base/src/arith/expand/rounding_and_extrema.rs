//! Divisions that round up or down, and maxima and minima.

use terrace_ir::{Op, Rewriter, TypedOp, Value};

use super::Expansion;
use crate::arith::*;
use crate::scalar::emitter::Emitter;
use crate::scalar::semantics::Promises;

pub(super) fn expansion(tag: u64) -> Option<Expansion> {
    Some(match tag {
        CeilDivUI::TAG => unsigned_ceiling,
        CeilDivSI::TAG => |rw, op| signed_quotient(rw, op, CmpIPredicate::Eq, 1),
        FloorDivSI::TAG => |rw, op| signed_quotient(rw, op, CmpIPredicate::Ne, -1),
        MaxSI::TAG => |rw, op| int_extremum(rw, op, CmpIPredicate::Sgt),
        MaxUI::TAG => |rw, op| int_extremum(rw, op, CmpIPredicate::Ugt),
        MinSI::TAG => |rw, op| int_extremum(rw, op, CmpIPredicate::Slt),
        MinUI::TAG => |rw, op| int_extremum(rw, op, CmpIPredicate::Ult),
        MaximumF::TAG | MaxNumF::TAG => |rw, op| float_extremum(rw, op, CmpFPredicate::Ugt, CmpIPredicate::Sgt),
        MinimumF::TAG | MinNumF::TAG => |rw, op| float_extremum(rw, op, CmpFPredicate::Ult, CmpIPredicate::Slt),
        _ => return None,
    })
}

/// Whether the expansion works on dynamic shapes.
pub(super) fn needs_no_constants(tag: u64) -> bool {
    expansion(tag).is_some() && !matches!(tag, CeilDivUI::TAG | CeilDivSI::TAG | FloorDivSI::TAG)
}

/// a == 0 ? 0 : (a - 1) / b + 1
fn unsigned_ceiling(rw: &mut Rewriter, op: Op) -> Value {
    let (a, b) = (op.operand(rw, 0), op.operand(rw, 1));
    let zero = rw.int_like(a, 0);
    let is_zero = rw.compare_ints(CmpIPredicate::Eq, a, zero);
    let one = rw.int_like(a, 1);
    let below = rw.emit::<SubI>(&[a, one]);
    let quotient = rw.emit::<DivUI>(&[below, b]);
    let rounded = rw.emit::<AddI>(&[quotient, one]);
    rw.select(is_zero, zero, rounded)
}

/// a / b, plus `step` if that is inexact and the signs compare as `signs`. Nothing is negated, so nothing overflows.
fn signed_quotient(rw: &mut Rewriter, op: Op, signs: CmpIPredicate, step: i64) -> Value {
    let (a, b) = (op.operand(rw, 0), op.operand(rw, 1));
    let quotient = rw.emit::<DivSI>(&[a, b]);
    let product = rw.emit::<MulI>(&[quotient, b]);
    let is_inexact = rw.compare_ints(CmpIPredicate::Ne, a, product);
    let zero = rw.int_like(a, 0);
    let [a_sign, b_sign] = [a, b].map(|value| rw.compare_ints(CmpIPredicate::Slt, value, zero));
    let was_rounded_away = rw.compare_ints(signs, a_sign, b_sign);
    let steps = rw.emit::<AndI>(&[is_inexact, was_rounded_away]);
    let stepped = rw.with_int::<AddI>(quotient, step);
    rw.select(steps, stepped, quotient)
}

fn int_extremum(rw: &mut Rewriter, op: Op, beats: CmpIPredicate) -> Value {
    let (a, b) = (op.operand(rw, 0), op.operand(rw, 1));
    let first_wins = rw.compare_ints(beats, a, b);
    rw.select(first_wins, a, b)
}

/// The zeros are equal as floats, so a tie goes by the bits, where -0 is the smallest signed integer.
fn float_extremum(rw: &mut Rewriter, op: Op, beats: CmpFPredicate, bits_beat: CmpIPredicate) -> Value {
    let (a, b) = (op.operand(rw, 0), op.operand(rw, 1));
    let propagates_nan = op.is::<MaximumF>(rw) || op.is::<MinimumF>(rw);
    let mut first_wins = rw.compare_floats(beats, a, b);
    if propagates_nan && !Promises::of(rw, op).fastmath.contains(FastMathFlags::NSZ) {
        let [a_bits, b_bits] = [a, b].map(|value| rw.bits_of(value));
        let is_tie = rw.compare_floats(CmpFPredicate::Oeq, a, b);
        let wins_tie = rw.compare_ints(bits_beat, a_bits, b_bits);
        first_wins = rw.select(is_tie, wins_tie, first_wins);
    }
    let winner = rw.select(first_wins, a, b);
    // So far, a NaN on either side gives `a`.
    let tested = if propagates_nan { b } else { a };
    let is_nan = rw.compare_floats(CmpFPredicate::Uno, tested, tested);
    rw.select(is_nan, b, winner)
}

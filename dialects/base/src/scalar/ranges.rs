//! What the range and divisor models of `arith` and `index` share.

use terrace_interfaces::Reading::{self, Signed, Unsigned};
use terrace_interfaces::{Divisor, IntRange, NoWrap};
use terrace_ir::{ApInt, Ir, Op};

use super::semantics::Promises;
use crate::arith::{CmpIPredicate, IntegerOverflowFlags};

/// The overflow flags of `op`.
pub(crate) fn no_wrap(ir: &Ir, op: Op) -> NoWrap {
    let flags = Promises::of(ir, op).overflow;
    NoWrap::new(flags.contains(IntegerOverflowFlags::NSW), flags.contains(IntegerOverflowFlags::NUW))
}

/// How `predicate` reads its operands.
pub(crate) fn reading_of(predicate: CmpIPredicate) -> Reading {
    if predicate.is_signed() { Signed } else { Unsigned }
}

/// The range of a comparison.
pub(crate) fn compare(predicate: CmpIPredicate, lhs: &IntRange, rhs: &IntRange) -> IntRange {
    let answers = lhs.orders(rhs, reading_of(predicate)).map(|order| predicate.accepts(order));
    let ranges = answers.map(|answer| IntRange::constant(ApInt::from_bool(answer)));
    ranges.reduce(|all, one| all.union(&one)).unwrap_or_else(|| IntRange::full(1))
}

/// The width of the first result.
pub(crate) fn result_width(ir: &Ir, op: Op) -> u32 {
    IntRange::width_of(op.result(ir, 0).ty(ir))
}

fn unless_wrapped(ir: &Ir, op: Op, divisor: Divisor) -> Divisor {
    if no_wrap(ir, op).signed() { divisor } else { divisor.after_wrapping() }
}

/// Of a sum or a difference.
pub(crate) fn divisor_of_sum(ir: &Ir, op: Op, operands: &[Divisor]) -> Divisor {
    unless_wrapped(ir, op, operands[0].common(operands[1]))
}

pub(crate) fn divisor_of_product(ir: &Ir, op: Op, operands: &[Divisor]) -> Divisor {
    unless_wrapped(ir, op, operands[0].times(operands[1]))
}

pub(crate) fn divisor_of_shift(ir: &Ir, op: Op, operands: &[Divisor]) -> Divisor {
    let amount = terrace_interfaces::constant_int(ir, op.operand(ir, 1)).filter(|amount| (0..64).contains(amount));
    unless_wrapped(ir, op, operands[0].times(Divisor::new(1 << amount.unwrap_or(0))))
}

/// Of an op that gives one of its operands, or their signed remainder.
pub(crate) fn common_divisor(_: &Ir, _: Op, operands: &[Divisor]) -> Divisor {
    operands[0].common(operands[1])
}

/// Of a cast that truncates, or extends with zeros.
pub(crate) fn divisor_of_bits(_: &Ir, _: Op, operands: &[Divisor]) -> Divisor {
    operands[0].after_wrapping()
}

/// Of a cast that truncates, or extends with the sign.
pub(crate) fn divisor_of_signed_cast(ir: &Ir, op: Op, operands: &[Divisor]) -> Divisor {
    let extends = result_width(ir, op) >= IntRange::width_of(op.operand(ir, 0).ty(ir));
    if extends { operands[0] } else { operands[0].after_wrapping() }
}

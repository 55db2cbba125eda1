//! Canonicalization patterns.

use terrace_interfaces::{Folded, PatternSet, constant_int, constant_value, fold};
use terrace_ir::{Op, Rewriter, Rewritten, TypedOp};

use super::*;
use crate::arith::CmpIPredicate;
use crate::scalar::emitter::Emitter;
use crate::scalar::folding::binary_operands;

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(merge_constants::<Add>);
    patterns.add(merge_constants::<Mul>);
    patterns.add(merge_constants::<MaxS>);
    patterns.add(merge_constants::<MaxU>);
    patterns.add(merge_constants::<MinS>);
    patterns.add(merge_constants::<MinU>);
    patterns.add(merge_constants::<And>);
    patterns.add(merge_constants::<Or>);
    patterns.add(merge_constants::<XOr>);
    patterns.add(difference_is_zero);
}

/// op(op(x, c0), c1) => op(x, op(c1, c0)), if the constants fold
fn merge_constants<T: TypedOp>(op: T, rw: &mut Rewriter) -> Option<Rewritten> {
    let op: Op = op.into();
    let (x, c0) = binary_operands::<T>(rw, op.operand(rw, 0))?;
    let constants = [Some(constant_value(rw, op.operand(rw, 1))?), Some(constant_value(rw, c0)?)];
    // An identity would answer with an operand of `op`, which does not hold these constants.
    let [Folded::Constant(merged)] = fold(rw, op, &constants)?[..] else { return None };
    let merged = Constant::create(rw, merged.as_i64()?).result(rw);
    let new = rw.emit::<T>(&[x, merged]);
    Some(rw.replace(op, new))
}

/// x - y == 0 => x == y; likewise !=. An order does not carry over, since the difference may wrap.
fn difference_is_zero(op: Cmp, rw: &mut Rewriter) -> Option<Rewritten> {
    let predicate = op.pred(rw);
    let against_zero =
        |difference, zero| binary_operands::<Sub>(rw, difference).filter(|_| constant_int(rw, zero) == Some(0));
    let (lhs, rhs) =
        against_zero(op.lhs(rw), op.rhs(rw)).or_else(|| against_zero(op.rhs(rw), op.lhs(rw)).map(|(x, y)| (y, x)))?;
    if !CmpIPredicate::from(predicate).is_equality() {
        return None;
    }
    let new = Cmp::create(rw, lhs, rhs, predicate);
    Some(rw.replace(op, new))
}

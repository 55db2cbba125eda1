//! Identities of integer arithmetic.

use terrace_interfaces::{Folded, Scalar, constant_value};
use terrace_ir::{ApInt, List, TypedOp, Value, list};

use crate::arith::*;
use crate::scalar::folding::{Folding, Folds, filled, uniform_int};
use crate::scalar::identities::{self, neutral_or_absorbing, one_is_neutral, zero_is_neutral};
use crate::scalar::semantics::{Inputs, Kernel};

pub(super) fn bind(folds: &mut Folds) {
    folds.add(AddI::NAME, sum);
    folds.add(SubI::NAME, difference);
    folds.add(MulI::NAME, identities::product);
    folds.add(DivUI::NAME, |f| quotient(f, IntegerOverflowFlags::NUW));
    folds.add(DivSI::NAME, |f| quotient(f, IntegerOverflowFlags::NSW));
    folds.add(CeilDivUI::NAME, one_is_neutral);
    folds.add_if(CeilDivSI::NAME, one_is_neutral, has_no_smallest_operand);
    folds.add(FloorDivSI::NAME, one_is_neutral);
    folds.add(RemUI::NAME, remainder);
    folds.add(RemSI::NAME, remainder);
    folds.add(AndI::NAME, and);
    folds.add(OrI::NAME, or);
    folds.add(XOrI::NAME, xor);
    for shift in [ShLI::NAME, ShRUI::NAME, ShRSI::NAME] {
        folds.keeping_poison().add(shift, zero_is_neutral);
    }
    folds.add(MaxSI::NAME, |f| extremum(f, ApInt::is_signed_min, ApInt::is_signed_max));
    folds.add(MinSI::NAME, |f| extremum(f, ApInt::is_signed_max, ApInt::is_signed_min));
    folds.add(MaxUI::NAME, |f| extremum(f, ApInt::is_zero, ApInt::is_all_ones));
    folds.add(MinUI::NAME, |f| extremum(f, ApInt::is_all_ones, ApInt::is_zero));
    folds.add(AddUIExtended::NAME, |f| with_zero_upper_half(f, zero_is_neutral(f)?));
    folds.add(MulSIExtended::NAME, wide_product_of_zero);
    folds.add(MulUIExtended::NAME, |f| wide_product_of_zero(f).or_else(|| with_zero_upper_half(f, one_is_neutral(f)?)));
}

/// Tries `rule` on the operands in their order, and then exchanged.
fn either_way<T>(f: Folding, rule: impl Fn(Value, Value) -> Option<T>) -> Option<T> {
    rule(f.lhs(), f.rhs()).or_else(|| rule(f.rhs(), f.lhs()))
}

/// The member of a pair that is not `known`, if the other one is.
fn other_of((a, b): (Value, Value), known: Value) -> Option<Value> {
    if b == known { Some(a) } else { (a == known).then_some(b) }
}

/// x + 0 => x, and (a - b) + b => a
fn sum(f: Folding) -> Option<Value> {
    let undoes = |difference, term| f.operands_of::<SubI>(difference).filter(|&(_, b)| b == term).map(|(a, _)| a);
    zero_is_neutral(f).or_else(|| either_way(f, undoes))
}

/// x - x => 0, x - 0 => x, and (a + b) - b => a
fn difference(f: Folding) -> Option<Folded> {
    let by_value = || zero_is_neutral(f).or_else(|| other_of(f.operands_of::<AddI>(f.lhs())?, f.rhs()));
    zero_if_same(f).or_else(|| by_value().map(Folded::Value))
}

fn zero_if_same(f: Folding) -> Option<Folded> {
    if f.lhs() == f.rhs() { f.filled(0) } else { None }
}

/// x / 1 => x, and (a * b) / b => a if the product does not wrap
fn quotient(f: Folding, no_wrap: IntegerOverflowFlags) -> Option<Value> {
    one_is_neutral(f).or_else(|| {
        let product = f.lhs().defined_by::<MulI>(f.ir).filter(|op| op.overflow_flags(f.ir).contains(no_wrap))?;
        other_of((product.lhs(f.ir), product.rhs(f.ir)), f.rhs())
    })
}

/// Upstream leaves a rounded-up division of or by the smallest integer alone.
fn has_no_smallest_operand(x: &Inputs, _: Kernel, _: &Scalar) -> bool {
    matches!((x.int(0), x.int(1)), (Ok(a), Ok(b)) if a.is_zero() || !(a.is_signed_min() || b.is_signed_min()))
}

/// x % 1 => 0
fn remainder(f: Folding) -> Option<Folded> {
    one_is_neutral(f).and_then(|_| f.filled(0))
}

/// If one operand is the other with all bits flipped, the constant that flips them.
fn flipping_constant(f: Folding) -> Option<Value> {
    either_way(f, |flipped, plain| {
        let (x, mask) = f.operands_of::<XOrI>(flipped)?;
        (x == plain && uniform_int(constant_value(f.ir, mask)?)?.is_all_ones()).then_some(mask)
    })
}

/// x & 0 => 0, x & -1 => x, x & ~x => 0, and a & (a & b) => a & b
fn and(f: Folding) -> Option<Folded> {
    let repeats = |inner, operand| other_of(f.operands_of::<AndI>(inner)?, operand).map(|_| Folded::Value(inner));
    (neutral_or_absorbing(f, ApInt::is_all_ones, ApInt::is_zero).map(Folded::Value))
        .or_else(|| flipping_constant(f).and_then(|_| f.filled(0)))
        .or_else(|| either_way(f, repeats))
}

/// x | 0 => x, x | -1 => -1, and x | ~x => -1
fn or(f: Folding) -> Option<Folded> {
    if f.rhs_is(ApInt::is_all_ones) {
        return f.constants[1].map(Folded::Constant);
    }
    zero_is_neutral(f).or_else(|| flipping_constant(f)).map(Folded::Value)
}

/// x ^ 0 => x, x ^ x => 0, and (x ^ a) ^ a => x
fn xor(f: Folding) -> Option<Folded> {
    let cancels = |inner, operand| other_of(f.operands_of::<XOrI>(inner)?, operand).map(Folded::Value);
    zero_is_neutral(f).map(Folded::Value).or_else(|| zero_if_same(f)).or_else(|| either_way(f, cancels))
}

/// max(x, x) => x, max(x, least) => x, and max(x, greatest) => greatest; likewise min
fn extremum(f: Folding, neutral: fn(&ApInt) -> bool, absorbing: fn(&ApInt) -> bool) -> Option<Value> {
    if f.lhs() == f.rhs() { Some(f.lhs()) } else { neutral_or_absorbing(f, neutral, absorbing) }
}

fn with_zero_upper_half(f: Folding, lower: Value) -> Option<List<Folded>> {
    Some(list![lower.into(), filled(f.op.result(f.ir, 1).ty(f.ir), 0)?.into()])
}

/// x * 0 => 0, 0
fn wide_product_of_zero(f: Folding) -> Option<List<Folded>> {
    let zero = f.constants[1].filter(|_| f.rhs_is(ApInt::is_zero))?;
    Some(list![zero.into(); 2])
}

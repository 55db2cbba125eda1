//! Folds of comparisons and of `arith.select`.

use std::cmp::Ordering;

use terrace_interfaces::{Folded, constant_value};
use terrace_ir::{ApInt, Attribute, DenseElements, Ir, Rewriter, Rewritten, TypedOp, Value};

use super::element_width;
use crate::arith::*;
use crate::scalar::folding::{Folding, Folds, unary_operand, uniform_int};
use crate::ub;

pub(super) fn bind(folds: &mut Folds) {
    let mut folds = folds.keeping_poison();
    folds.add(CmpI::NAME, int_comparison);
    folds.natives.fold_in_place(constant_to_the_right);
    // Upstream compares scalar floats only.
    folds.add_if(CmpF::NAME, comparison_with_nan, |x, _, _| !x.op.result(x.ir, 0).ty(x.ir).is_shaped());
    folds.natives.fold(select);
}

/// cmpi(x, x) => a constant; and, for a boolean b, ext(b) != 0 => b, b != 0 => b and b == 1 => b
fn int_comparison(f: Folding) -> Option<Folded> {
    let (ir, lhs) = (f.ir, f.lhs());
    if lhs == f.rhs() {
        return f.filled(CmpI::wrap(f.op).predicate(ir).accepts(Ordering::Equal).into());
    }
    let constant = f.rhs_int()?;
    let tested = match CmpI::wrap(f.op).predicate(ir) {
        CmpIPredicate::Ne if constant.is_zero() => {
            unary_operand::<ExtSI>(ir, lhs).or_else(|| unary_operand::<ExtUI>(ir, lhs)).unwrap_or(lhs)
        }
        CmpIPredicate::Eq if constant.is_one() => lhs,
        _ => return None,
    };
    (element_width(ir, tested) == 1).then_some(tested.into())
}

/// cmpi(constant, x) => cmpi(x, constant), with the mirrored predicate
fn constant_to_the_right(op: CmpI, rw: &mut Rewriter) -> Option<Rewritten> {
    let (lhs, rhs) = (op.lhs(rw), op.rhs(rw));
    if constant_value(rw, lhs).is_none() || constant_value(rw, rhs).is_some() {
        return None;
    }
    op.set_predicate(rw, op.predicate(rw).swapped());
    Some(rw.set_operands(op, &[rhs, lhs]))
}

/// cmpf(x, NaN) => whether the predicate is unordered
fn comparison_with_nan(f: Folding) -> Option<Folded> {
    f.constants.iter().flatten().find(|constant| constant.as_float().is_some_and(|float| float.is_nan()))?;
    f.filled(CmpF::wrap(f.op).predicate(f.ir).accepts(None).into())
}

fn select(op: Select, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Folded> {
    let (if_true, if_false) = (op.true_value(ir), op.false_value(ir));
    let is_poison = |position: usize| constants[position].is_some_and(ub::is_poison);
    let value = match constants[0].and_then(uniform_int) {
        _ if if_true == if_false => if_true,
        Some(condition) if condition.is_zero() => if_false,
        Some(_) => if_true,
        None if is_poison(1) => if_false,
        None if is_poison(2) => if_true,
        None => match select_of_booleans(op, ir, constants).or_else(|| select_of_compared(op, ir)) {
            Some(value) => value,
            None => return select_elements(ir, constants).map(Folded::Constant),
        },
    };
    Some(value.into())
}

/// select(c, true, false) => c
fn select_of_booleans(op: Select, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Value> {
    (constants[1]?.as_bool()? && !constants[2]?.as_bool()?).then(|| op.condition(ir))
}

/// select(a == b, a, b) => b, and select(a != b, a, b) => a
fn select_of_compared(op: Select, ir: &Ir) -> Option<Value> {
    let comparison = op.condition(ir).defined_by::<CmpI>(ir)?;
    let (compared, chosen) = ((comparison.lhs(ir), comparison.rhs(ir)), (op.true_value(ir), op.false_value(ir)));
    if compared != chosen && compared != (chosen.1, chosen.0) {
        return None;
    }
    match comparison.predicate(ir) {
        CmpIPredicate::Eq => Some(chosen.1),
        CmpIPredicate::Ne => Some(chosen.0),
        _ => None,
    }
}

/// Chooses between two constants element by element.
fn select_elements(ir: &Ir, constants: &[Option<Attribute>]) -> Option<Attribute> {
    let (mask, if_true, if_false) = (constants[0]?.as_dense()?, constants[1]?.as_dense()?, constants[2]?.as_dense()?);
    let choose = |(index, bit): (usize, ApInt)| if bit.is_zero() { if_false.get(index) } else { if_true.get(index) };
    Some(DenseElements::from_attributes(if_true.ty(), mask.ints()?.enumerate().map(choose), ir.blobs()).into())
}

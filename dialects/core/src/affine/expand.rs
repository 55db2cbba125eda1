//! Affine expressions as `arith` ops.

use terrace_dialects_base::arith::{self, CmpIPredicate, IntegerOverflowFlags, constant_index};
use terrace_ir::{AffineExpr, AffineExprKind, AffineOp, List, Rewriter, Value};

use super::{AppliedMap, Extremum};

/// Creates the `arith` ops that compute `expr`. Each divisor must be positive when they run.
pub fn expand_expr(rw: &mut Rewriter, expr: AffineExpr, dims: &[Value], symbols: &[Value]) -> Value {
    let (op, lhs, rhs) = match expr.kind() {
        AffineExprKind::Dim(position) => return dims[position as usize],
        AffineExprKind::Symbol(position) => return symbols[position as usize],
        AffineExprKind::Constant(value) => return constant_index(rw, value),
        AffineExprKind::Binary(op, lhs, rhs) => {
            (op, expand_expr(rw, lhs, dims, symbols), expand_expr(rw, rhs, dims, symbols))
        }
    };
    match op {
        AffineOp::Add => add(rw, lhs, rhs, IntegerOverflowFlags::NONE),
        AffineOp::Mul => multiply(rw, lhs, rhs, IntegerOverflowFlags::NSW),
        AffineOp::Mod => {
            let remainder = arith::RemSI::create(rw, lhs, rhs).result(rw);
            let zero = constant_index(rw, 0);
            lift_remainder(rw, remainder, rhs, zero, IntegerOverflowFlags::NONE)
        }
        AffineOp::FloorDiv => floor_div(rw, lhs, rhs),
        AffineOp::CeilDiv => ceil_div(rw, lhs, rhs),
    }
}

impl AppliedMap {
    /// Creates the `arith` ops that compute each result.
    pub fn expand(&self, rw: &mut Rewriter) -> List<Value> {
        self.results().iter().map(|&result| expand_expr(rw, result, self.dims(), self.symbols())).collect()
    }

    /// Creates the `arith` ops that compute the least or the greatest result. There must be one.
    pub fn expand_extremum(&self, rw: &mut Rewriter, extremum: Extremum) -> Value {
        let pick = self.expand(rw).into_iter().reduce(|best, next| match extremum {
            Extremum::Min => arith::MinSI::create(rw, best, next).result(rw),
            Extremum::Max => arith::MaxSI::create(rw, best, next).result(rw),
        });
        pick.expect("an extremum is of at least one result")
    }
}

pub(super) fn add(rw: &mut Rewriter, lhs: Value, rhs: Value, flags: IntegerOverflowFlags) -> Value {
    let sum = arith::AddI::create(rw, lhs, rhs);
    if flags != IntegerOverflowFlags::NONE {
        sum.set_overflow_flags(rw, flags);
    }
    sum.result(rw)
}

pub(super) fn multiply(rw: &mut Rewriter, lhs: Value, rhs: Value, flags: IntegerOverflowFlags) -> Value {
    let product = arith::MulI::create(rw, lhs, rhs);
    product.set_overflow_flags(rw, flags);
    product.result(rw)
}

pub(super) fn compare(rw: &mut Rewriter, predicate: CmpIPredicate, lhs: Value, rhs: Value) -> Value {
    arith::CmpI::create(rw, lhs, rhs, predicate).result(rw)
}

fn subtract(rw: &mut Rewriter, lhs: Value, rhs: Value) -> Value {
    arith::SubI::create(rw, lhs, rhs).result(rw)
}

fn select(rw: &mut Rewriter, condition: Value, if_true: Value, if_false: Value) -> Value {
    arith::Select::create(rw, condition, if_true, if_false).result(rw)
}

/// remainder < 0 ? remainder + modulus : remainder
pub(super) fn lift_remainder(
    rw: &mut Rewriter,
    remainder: Value,
    modulus: Value,
    zero: Value,
    flags: IntegerOverflowFlags,
) -> Value {
    let is_negative = compare(rw, CmpIPredicate::Slt, remainder, zero);
    let lifted = add(rw, remainder, modulus, flags);
    select(rw, is_negative, lifted, remainder)
}

/// a < 0 ? -1 - (-1 - a) / b : a / b
fn floor_div(rw: &mut Rewriter, dividend: Value, divisor: Value) -> Value {
    let [zero, minus_one] = [0, -1].map(|value| constant_index(rw, value));
    let is_negative = compare(rw, CmpIPredicate::Slt, dividend, zero);
    let mirrored = subtract(rw, minus_one, dividend);
    let magnitude = select(rw, is_negative, mirrored, dividend);
    let quotient = arith::DivSI::create(rw, magnitude, divisor).result(rw);
    let mirrored_back = subtract(rw, minus_one, quotient);
    select(rw, is_negative, mirrored_back, quotient)
}

/// a <= 0 ? -(-a / b) : (a - 1) / b + 1
fn ceil_div(rw: &mut Rewriter, dividend: Value, divisor: Value) -> Value {
    let [zero, one] = [0, 1].map(|value| constant_index(rw, value));
    let is_not_positive = compare(rw, CmpIPredicate::Sle, dividend, zero);
    let (negated, decremented) = (subtract(rw, zero, dividend), subtract(rw, dividend, one));
    let magnitude = select(rw, is_not_positive, negated, decremented);
    let quotient = arith::DivSI::create(rw, magnitude, divisor).result(rw);
    let (negated, incremented) = (subtract(rw, zero, quotient), add(rw, quotient, one, IntegerOverflowFlags::NONE));
    select(rw, is_not_positive, negated, incremented)
}

//! Simplification by flattening, after cancelling divisions by symbols.
//!
//! As in MLIR, a divisor that is not a number is taken to be positive.

use crate::AffineExprKind::{Binary, Constant, Dim, Symbol};
use crate::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use crate::{AffineExpr, AffineMap, AffineOp, Flattener, LinearForm, Variable};

/// Flattening repeats the dividend of each remainder, so nested ones would otherwise grow exponentially.
const MAX_GROWTH: u32 = 64;
/// How deep a rebuilt sum may become, unless the expression was deeper already.
const MAX_DEPTH: u32 = 256;

impl AffineExpr {
    /// An equal expression with like terms gathered and common factors cancelled, unless that is far larger.
    pub fn simplify(self) -> Self {
        let expr = if self.is_pure_affine() { self } else { cancel_symbolic_divisors(self) };
        let mut flattener = Flattener::default();
        let Some(form) = flattener.flatten(expr) else { return expr };
        let rebuilt = flattener.rebuild(&form);
        if rebuilt.size() > expr.size().saturating_mul(MAX_GROWTH) || rebuilt.depth() > expr.depth().max(MAX_DEPTH) {
            return expr;
        }
        if expr.is_pure_affine() || rebuilt == expr { rebuilt } else { rebuild_by_input(&flattener, &form) }
    }
}

impl AffineMap {
    /// The map with each result [simplified](AffineExpr::simplify).
    pub fn simplify(self) -> Self {
        self.map_results(AffineExpr::simplify)
    }
}

fn cancel_symbolic_divisors(expr: AffineExpr) -> AffineExpr {
    let Binary(op, written_lhs, rhs) = expr.kind() else { return expr };
    let (lhs, rhs) = (cancel_symbolic_divisors(written_lhs), cancel_symbolic_divisors(rhs));
    let divides = || rhs.as_symbol().is_some() && divide_by_symbol(written_lhs, rhs, op).is_some();
    let cancelled = match op {
        Mod if divides() || is_rounded_down_to(lhs, rhs) => Some(0.into()),
        FloorDiv | CeilDiv if divides() => divide_by_symbol(lhs, rhs, op),
        _ => None,
    };
    cancelled.unwrap_or_else(|| AffineExpr::binary(op, lhs, rhs))
}

/// `expr op symbol` without the division, if there is such an expression. For `Mod` it is the exact quotient.
fn divide_by_symbol(expr: AffineExpr, symbol: AffineExpr, op: AffineOp) -> Option<AffineExpr> {
    let exactly = |part| divide_by_symbol(part, symbol, Mod);
    match expr.kind() {
        Constant(0) => Some(expr),
        Binary(inner @ (Add | Mod), lhs, rhs) => Some(AffineExpr::binary(inner, exactly(lhs)?, exactly(rhs)?)),
        Binary(Mul, lhs, rhs) => exactly(lhs).map(|quotient| quotient * rhs).or_else(|| Some(lhs * exactly(rhs)?)),
        // Two divisions that round the same way commute.
        Binary(inner, lhs, rhs) if inner == op && rhs.as_constant().is_none_or(|divisor| divisor > 0) => {
            Some(AffineExpr::binary(op, divide_by_symbol(lhs, symbol, op)?, rhs))
        }
        _ => (expr == symbol).then(|| 1.into()),
    }
}

/// Whether `expr` is `x - x mod step`, in any order of terms, as a peeled loop's bound is.
fn is_rounded_down_to(expr: AffineExpr, step: AffineExpr) -> bool {
    let mut terms = Vec::new();
    collect_terms(expr, 1, &mut terms);
    terms.iter().any(|&(term, sign)| {
        let Some((dividend, _)) = term.as_binary(Mod).filter(|&(_, modulus)| sign < 0 && modulus == step) else {
            return false;
        };
        let difference = AffineExpr::raw(Add, expr, term - dividend);
        Flattener::default().flatten(difference) == Some(LinearForm::default())
    })
}

/// Lists the terms of a sum, each with the sign that it has in it.
fn collect_terms(expr: AffineExpr, sign: i8, terms: &mut Vec<(AffineExpr, i8)>) {
    match expr.kind() {
        Binary(Add, lhs, rhs) => {
            collect_terms(lhs, sign, terms);
            collect_terms(rhs, sign, terms);
        }
        Binary(Mul, lhs, rhs) if rhs.as_constant() == Some(-1) => terms.push((lhs, -sign)),
        _ => terms.push((expr, sign)),
    }
}

/// Where a term of a semi-affine sum goes among those that start with an input at the same position.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Dim,
    DimWithConstant(std::cmp::Reverse<Variable>),
    DimWithInput(u32),
    Symbol,
}

/// Rebuilds a semi-affine sum with its terms grouped by the position of their first input. Deeper terms come last.
fn rebuild_by_input(flattener: &Flattener, form: &LinearForm) -> AffineExpr {
    let place = |variable| match flattener.expr_of(variable).kind() {
        Dim(position) if variable == Variable::Dim(position) => Some((position, Place::Dim)),
        Symbol(position) if variable == Variable::Symbol(position) => Some((position, Place::Symbol)),
        Binary(_, lhs, rhs) => match (lhs.kind(), rhs.kind()) {
            (Dim(position), Constant(_)) => Some((position, Place::DimWithConstant(std::cmp::Reverse(variable)))),
            (Dim(position), Dim(other) | Symbol(other)) => Some((position, Place::DimWithInput(other))),
            (Symbol(position), Dim(_) | Symbol(_) | Constant(_)) => Some((position, Place::Symbol)),
            _ => None,
        },
        _ => None,
    };
    let mut terms: Vec<_> = form.terms().collect();
    terms.sort_by_cached_key(|&(variable, _)| place(variable).ok_or(()));
    flattener.sum(terms.into_iter()) + form.constant()
}

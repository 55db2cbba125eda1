//! The operators, and the local simplifications that they apply.
//!
//! These rules decide how a parsed map prints, so they give the same trees as MLIR's. A rule whose constants would
//! overflow does not apply.

use std::ops;

use crate::AffineExprKind::{Dim, Symbol};
use crate::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use crate::{AffineExpr, AffineOp};

impl AffineExpr {
    /// `lhs op rhs`, simplified.
    pub fn binary(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        simplified(op, lhs, rhs).unwrap_or_else(|| match (op, lhs.kind(), rhs.kind()) {
            (Add | Mul, Dim(left), Dim(right)) | (Add | Mul, Symbol(left), Symbol(right)) if left > right => {
                Self::raw(op, rhs, lhs)
            }
            _ => Self::raw(op, lhs, rhs),
        })
    }

    /// The quotient, rounded down.
    pub fn floor_div(self, divisor: impl Into<Self>) -> Self {
        Self::binary(FloorDiv, self, divisor.into())
    }

    /// The quotient, rounded up.
    pub fn ceil_div(self, divisor: impl Into<Self>) -> Self {
        Self::binary(CeilDiv, self, divisor.into())
    }
}

fn simplified(op: AffineOp, lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    if let (Some(left), Some(right)) = (lhs.as_constant(), rhs.as_constant()) {
        return op.apply(left, right).map(AffineExpr::constant);
    }
    match op {
        // Numbers go to the right of symbols, and symbols to the right of dimensions.
        Add | Mul if lhs.is_constant() || (lhs.is_symbolic_or_constant() && !rhs.is_symbolic_or_constant()) => {
            Some(AffineExpr::binary(op, rhs, lhs))
        }
        Add => sum(lhs, rhs),
        Mul => product(lhs, rhs),
        Mod => remainder(lhs, rhs.as_constant().filter(|&modulus| modulus > 0)?),
        FloorDiv | CeilDiv => quotient(op, lhs, rhs.as_constant().filter(|&divisor| divisor != 0)?),
    }
}

/// (x op a) op b => x op (a op b), and (x op a) op y => (x op y) op a, for numbers a and b.
fn gather_constants(op: AffineOp, lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    let (rest, constant) = lhs.as_binary_with_constant(op)?;
    Some(match rhs.as_constant() {
        Some(other) => AffineExpr::binary(op, rest, op.apply(constant, other)?.into()),
        None => AffineExpr::binary(op, AffineExpr::binary(op, rest, rhs), constant.into()),
    })
}

fn sum(lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    if rhs.as_constant() == Some(0) {
        return Some(lhs);
    }
    like_terms(lhs, rhs).or_else(|| gather_constants(Add, lhs, rhs)).or_else(|| spelt_out_remainder(lhs, rhs))
}

/// x * a + x * b => x * (a + b)
fn like_terms(lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    let [(left, a), (right, b)] = [lhs, rhs].map(|term| term.as_binary_with_constant(Mul).unwrap_or((term, 1)));
    Some(left * a.checked_add(b).filter(|_| left == right)?)
}

/// x - (x floordiv q) * q => x mod q, also where x is the last term of a sum.
fn spelt_out_remainder(lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    let (scaled, factor) = rhs.as_binary(Mul)?;
    if let (Some((quotient, modulus)), Some(-1)) = (scaled.as_binary(Mul), factor.as_constant()) {
        return (quotient.as_binary(FloorDiv)? == (lhs, modulus)).then(|| lhs % modulus);
    }
    let (dividend, modulus) = scaled.as_binary(FloorDiv)?;
    if dividend == lhs && modulus.as_constant().is_some_and(|value| value > 0 && factor.as_constant() == Some(-value)) {
        return Some(lhs % modulus);
    }
    let (rest, last) = lhs.as_binary(Add)?;
    Some(rest + simplified(Add, last, rhs)?)
}

fn product(lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    match rhs.as_constant() {
        Some(0) => Some(rhs),
        Some(1) => Some(lhs),
        _ if rhs.is_symbolic_or_constant() => gather_constants(Mul, lhs, rhs),
        _ => None,
    }
}

fn quotient(op: AffineOp, lhs: AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(lhs);
    }
    if let Some((rest, factor)) = lhs.as_binary_with_constant(Mul) {
        return (factor.checked_rem(divisor)? == 0).then(|| rest * (factor / divisor));
    }
    let (left, right) = lhs.as_binary(Add).filter(|_| op == FloorDiv)?;
    let splits = left.is_multiple_of(divisor) || right.is_multiple_of(divisor);
    splits.then(|| left.floor_div(divisor) + right.floor_div(divisor))
}

fn remainder(lhs: AffineExpr, modulus: i64) -> Option<AffineExpr> {
    if lhs.is_multiple_of(modulus) {
        return Some(0.into());
    }
    match lhs.as_binary(Add) {
        Some((left, right)) if left.is_multiple_of(modulus) => Some(right % modulus),
        Some((left, right)) if right.is_multiple_of(modulus) => Some(left % modulus),
        _ => {
            let (dividend, inner) = lhs.as_binary_with_constant(Mod)?;
            (inner > 0 && inner % modulus == 0).then(|| dividend % modulus)
        }
    }
}

impl<T: Into<AffineExpr>> ops::Add<T> for AffineExpr {
    type Output = Self;

    fn add(self, rhs: T) -> Self {
        Self::binary(Add, self, rhs.into())
    }
}

impl<T: Into<AffineExpr>> ops::Sub<T> for AffineExpr {
    type Output = Self;

    fn sub(self, rhs: T) -> Self {
        Self::binary(Add, self, -rhs.into())
    }
}

impl<T: Into<AffineExpr>> ops::Mul<T> for AffineExpr {
    type Output = Self;

    fn mul(self, rhs: T) -> Self {
        Self::binary(Mul, self, rhs.into())
    }
}

impl<T: Into<AffineExpr>> ops::Rem<T> for AffineExpr {
    type Output = Self;

    fn rem(self, rhs: T) -> Self {
        Self::binary(Mod, self, rhs.into())
    }
}

impl ops::Neg for AffineExpr {
    type Output = Self;

    fn neg(self) -> Self {
        Self::binary(Mul, self, Self::constant(-1))
    }
}

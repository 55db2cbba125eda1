//! The ranges of affine expressions.

use terrace_ir::{AffineExpr, AffineExprKind, AffineOp, ApInt};

use super::Reading::Signed;
use super::{IntRange, NoWrap, Quotient};

impl IntRange {
    /// The range of `expr`, whose sums and products are taken not to overflow. All ranges have 64 bits.
    pub fn of_affine(expr: AffineExpr, dims: &[Self], symbols: &[Self]) -> Self {
        let (op, lhs, rhs) = match expr.kind() {
            AffineExprKind::Dim(position) => return dims[position as usize].clone(),
            AffineExprKind::Symbol(position) => return symbols[position as usize].clone(),
            AffineExprKind::Constant(value) => return Self::constant(ApInt::from_i64(64, value)),
            AffineExprKind::Binary(op, lhs, rhs) => {
                (op, Self::of_affine(lhs, dims, symbols), Self::of_affine(rhs, dims, symbols))
            }
        };
        let flags = NoWrap { signed: true, unsigned: false };
        match op {
            AffineOp::Add => lhs.add(&rhs, flags),
            AffineOp::Mul => lhs.mul(&rhs, flags),
            AffineOp::FloorDiv => lhs.div(&rhs, Signed, Quotient::Floor),
            AffineOp::CeilDiv => lhs.div(&rhs, Signed, Quotient::Ceiling),
            AffineOp::Mod => lhs.modulo(&rhs),
        }
    }

    /// The range of a remainder that is never negative. Only a positive modulus has a meaning.
    fn modulo(&self, modulus: &Self) -> Self {
        let ([min, max], [smallest, largest]) = (&self.signed, &modulus.signed);
        if !largest.is_positive() {
            return Self::full(64);
        }
        let period = min.sdiv_floor(largest).filter(|period| Some(period) == max.sdiv_floor(largest).as_ref());
        match period {
            Some(period) if smallest == largest || period.is_zero() && max.scmp(smallest).is_lt() => {
                let start = period.mul(largest);
                Self::between(Signed, min.sub(&start), max.sub(&start))
            }
            _ => Self::between(Signed, ApInt::zero(64), largest.sub(&ApInt::one(64))),
        }
    }
}

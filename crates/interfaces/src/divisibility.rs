//! Numbers that are known to divide an integer.

use terrace_ir::{AffineExpr, AffineExprKind, AffineOp, Ir, Op, interface};

/// A number of which an integer, read as signed, is a multiple; likewise each element of a vector or tensor. Only zero
/// is a multiple of 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Divisor(u64);

impl Divisor {
    /// Says that a value is a multiple of `number`.
    pub const fn new(number: u64) -> Self {
        Self(number)
    }

    /// The number that divides the value.
    pub const fn get(self) -> u64 {
        self.0
    }

    /// What is known of any integer.
    pub const ONE: Self = Self(1);

    /// What divides the multiples of both, and their sums.
    pub fn common(self, other: Self) -> Self {
        let (mut a, mut b) = (self.0, other.0);
        while b != 0 {
            (a, b) = (b, a % b);
        }
        Self(a)
    }

    /// What divides a product.
    pub fn times(self, other: Self) -> Self {
        Self(self.0.checked_mul(other.0).unwrap_or(self.0.max(other.0)))
    }

    /// What divides a number that both divide.
    pub fn and(self, other: Self) -> Self {
        self.0.checked_div(self.common(other).0).map_or(self, |rest| Self(rest).times(other))
    }

    /// What is left if the number may wrap, or is read as unsigned: the factors of two.
    pub fn after_wrapping(self) -> Self {
        Self(self.0 & self.0.wrapping_neg())
    }

    /// What divides `expr`, whose sums and products are taken not to overflow.
    pub fn of_affine(expr: AffineExpr, dims: &[Self], symbols: &[Self]) -> Self {
        let of = |part| Self::of_affine(part, dims, symbols);
        match expr.kind() {
            AffineExprKind::Dim(position) => dims[position as usize],
            AffineExprKind::Symbol(position) => symbols[position as usize],
            AffineExprKind::Constant(value) => Self(value.unsigned_abs()),
            AffineExprKind::Binary(AffineOp::Add | AffineOp::Mod, lhs, rhs) => of(lhs).common(of(rhs)),
            AffineExprKind::Binary(AffineOp::Mul, lhs, rhs) => of(lhs).times(of(rhs)),
            AffineExprKind::Binary(AffineOp::FloorDiv | AffineOp::CeilDiv, lhs, rhs) => {
                let Self(dividend) = of(lhs);
                let exact =
                    rhs.as_constant().map(i64::unsigned_abs).filter(|&by| by > 0 && dividend.is_multiple_of(by));
                exact.map_or(Self::ONE, |by| Self(dividend / by))
            }
        }
    }
}

/// An op that knows a divisor of its only result. A function with the signature of the method is a model. Constants
/// and [`SelectLike`](crate::SelectLike) ops need none.
pub trait InferDivisor: Send + Sync {
    /// A divisor of the result, given one of each operand.
    fn result_divisor(&self, ir: &Ir, op: Op, operands: &[Divisor]) -> Divisor;
}
interface!(InferDivisor);

impl<F: Fn(&Ir, Op, &[Divisor]) -> Divisor + Send + Sync> InferDivisor for F {
    fn result_divisor(&self, ir: &Ir, op: Op, operands: &[Divisor]) -> Divisor {
        self(ir, op, operands)
    }
}

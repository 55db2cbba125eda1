//! An expression with the quantities that its symbols stand for.

use std::ops;

use terrace_interfaces::{Folded, Quantity};
use terrace_ir::{AffineExpr, AffineMap, AffineOp, List, Value};

/// An expression over quantities: what queries ask about, and what a symbolic bound is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    expr: AffineExpr,
    operands: List<Quantity>,
}

impl Formula {
    /// `expr`, which has no dimensions, with an entry of `operands` for each symbol.
    #[track_caller]
    pub fn new(expr: AffineExpr, operands: &[Quantity]) -> Self {
        let is_bound = expr.dims_needed() == 0 && expr.symbols_needed() as usize <= operands.len();
        assert!(is_bound, "{expr} is no formula over {} symbols", operands.len());
        Self { expr, operands: operands.into() }
    }

    /// Each result of `map` on `operands`.
    pub fn results_of(map: AffineMap, operands: &[Value]) -> Vec<Self> {
        let inputs: List<_> = (0..map.input_count() as u32).map(AffineExpr::symbol).collect();
        let (dims, symbols) = inputs.split_at(map.dim_count() as usize);
        let operands: List<_> = operands.iter().copied().map(Quantity::Value).collect();
        map.results().iter().map(|result| Self::new(result.replace(dims, symbols), &operands)).collect()
    }

    /// The expression.
    pub fn expr(&self) -> AffineExpr {
        self.expr
    }

    /// What each symbol stands for.
    pub fn operands(&self) -> &[Quantity] {
        &self.operands
    }

    /// The expression as a map from the operands.
    pub fn map(&self) -> AffineMap {
        AffineMap::new(0, self.operands.len() as u32, &[self.expr])
    }

    /// In its simplest form, without unused operands.
    #[must_use]
    pub fn simplified(&self) -> Self {
        let map = self.map().simplify();
        let used = self.operands.iter().zip(map.used_inputs()).filter(|&(_, is_used)| is_used);
        Self { expr: map.compress_unused_symbols().results()[0], operands: used.map(|(&operand, _)| operand).collect() }
    }

    fn combine(mut self, op: AffineOp, other: Self) -> Self {
        let shifted = other.expr.shift_symbols(self.operands.len() as u32, 0);
        self.operands.extend(other.operands);
        Self { expr: AffineExpr::binary(op, self.expr, shifted), ..self }
    }
}

impl From<Quantity> for Formula {
    fn from(quantity: Quantity) -> Self {
        Self::new(AffineExpr::symbol(0), &[quantity])
    }
}

impl From<Value> for Formula {
    fn from(value: Value) -> Self {
        Quantity::Value(value).into()
    }
}

impl From<i64> for Formula {
    fn from(constant: i64) -> Self {
        Self::new(constant.into(), &[])
    }
}

impl From<Folded> for Formula {
    fn from(folded: Folded) -> Self {
        match folded {
            Folded::Value(value) => value.into(),
            Folded::Constant(constant) => constant.as_i64().expect("a size or a bound is an integer").into(),
        }
    }
}

impl<T: Into<Formula>> ops::Add<T> for Formula {
    type Output = Self;

    fn add(self, rhs: T) -> Self {
        self.combine(AffineOp::Add, rhs.into())
    }
}

impl<T: Into<Formula>> ops::Mul<T> for Formula {
    type Output = Self;

    fn mul(self, rhs: T) -> Self {
        self.combine(AffineOp::Mul, rhs.into())
    }
}

impl<T: Into<Formula>> ops::Sub<T> for Formula {
    type Output = Self;

    fn sub(self, rhs: T) -> Self {
        let rhs = rhs.into();
        self.combine(AffineOp::Add, Self { expr: -rhs.expr, ..rhs })
    }
}

//! Flattening expressions to linear forms, with a local variable for each part that is not linear.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::expr::gcd;
use crate::{AffineExpr, AffineExprKind, AffineOp};

/// A variable of a [`LinearForm`]. Dimensions sort before symbols, and symbols before locals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Variable {
    /// The dimension at a position.
    Dim(u32),
    /// The symbol at a position.
    Symbol(u32),
    /// The entry of [`Flattener::locals`] at a position.
    Local(u32),
}

/// A sum of multiples of variables, plus a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LinearForm {
    terms: BTreeMap<Variable, i64>,
    constant: i64,
}

impl LinearForm {
    fn variable(variable: Variable) -> Self {
        Self { terms: BTreeMap::from([(variable, 1)]), constant: 0 }
    }

    /// Its variables in order, with their coefficients, none of which is zero.
    pub fn terms(&self) -> impl Iterator<Item = (Variable, i64)> {
        self.terms.iter().map(|(&variable, &coefficient)| (variable, coefficient))
    }

    /// The coefficient of `variable`.
    pub fn coefficient(&self, variable: Variable) -> i64 {
        self.terms.get(&variable).copied().unwrap_or(0)
    }

    /// Its constant term.
    pub fn constant(&self) -> i64 {
        self.constant
    }

    /// The greatest common divisor of its coefficients; zero if it has none.
    pub fn common_factor(&self) -> u64 {
        self.terms.values().fold(0, |common, coefficient| gcd(common, coefficient.unsigned_abs()))
    }

    fn plus(mut self, other: &Self) -> Option<Self> {
        for (variable, coefficient) in other.terms() {
            match self.coefficient(variable).checked_add(coefficient)? {
                0 => self.terms.remove(&variable),
                sum => self.terms.insert(variable, sum),
            };
        }
        self.plus_constant(other.constant)
    }

    fn plus_constant(self, constant: i64) -> Option<Self> {
        Some(Self { constant: self.constant.checked_add(constant)?, ..self })
    }

    /// Applies `op` with `operand` to each coefficient and the constant.
    fn scaled(mut self, op: AffineOp, operand: i64) -> Option<Self> {
        for value in self.terms.values_mut().chain([&mut self.constant]) {
            *value = op.apply(*value, operand)?;
        }
        self.terms.retain(|_, coefficient| *coefficient != 0);
        Some(self)
    }

    /// The fraction `self / divisor` in lowest terms.
    fn reduced(self, divisor: i64) -> Option<(Self, i64)> {
        let values = self.terms.values().chain([&self.constant]);
        let common = values.fold(divisor.unsigned_abs(), |common, value| gcd(common, value.unsigned_abs())) as i64;
        Some((self.scaled(AffineOp::FloorDiv, common)?, divisor / common))
    }
}

/// A part of an expression that is not linear: a division, or a semi-affine operation.
#[derive(Clone, Debug)]
pub struct Local {
    expr: AffineExpr,
    division: Option<(LinearForm, i64)>,
}

impl Local {
    /// The expression that it stands for.
    pub fn expr(&self) -> AffineExpr {
        self.expr
    }

    /// Its definition as a dividend over earlier variables and a positive divisor, rounded down; `None` if it is
    /// semi-affine.
    pub fn division(&self) -> Option<(&LinearForm, i64)> {
        self.division.as_ref().map(|(dividend, divisor)| (dividend, *divisor))
    }
}

/// Flattens expressions over the same inputs, sharing locals between them.
#[derive(Debug, Default)]
pub struct Flattener {
    locals: Vec<Local>,
    positions: FxHashMap<AffineExpr, u32>,
}

impl Flattener {
    /// The locals made so far.
    pub fn locals(&self) -> &[Local] {
        &self.locals
    }

    /// The linear form of `expr`, or `None` if a coefficient overflows or a constant divisor is not positive.
    pub fn flatten(&mut self, expr: AffineExpr) -> Option<LinearForm> {
        let (op, lhs, rhs) = match expr.kind() {
            AffineExprKind::Dim(position) => return Some(LinearForm::variable(Variable::Dim(position))),
            AffineExprKind::Symbol(position) => return Some(LinearForm::variable(Variable::Symbol(position))),
            AffineExprKind::Constant(value) => return LinearForm::default().plus_constant(value),
            AffineExprKind::Binary(op, lhs, rhs) => (op, lhs, rhs),
        };
        let (left, right) = (self.flatten(lhs)?, self.flatten(rhs)?);
        self.combine(op, left, &right, rhs.as_constant())
    }

    fn combine(
        &mut self,
        op: AffineOp,
        lhs: LinearForm,
        rhs: &LinearForm,
        constant: Option<i64>,
    ) -> Option<LinearForm> {
        match (op, constant) {
            (AffineOp::Add, _) => lhs.plus(rhs),
            (_, None) => Some(self.local(AffineExpr::binary(op, self.rebuild(&lhs), self.rebuild(rhs)), None)),
            (AffineOp::Mul, Some(factor)) => lhs.scaled(op, factor),
            (_, Some(..=0)) => None,
            (AffineOp::Mod, Some(modulus)) => {
                let quotient = self.quotient(AffineOp::FloorDiv, lhs.clone(), modulus)?;
                lhs.plus(&quotient.scaled(AffineOp::Mul, -modulus)?)
            }
            (AffineOp::FloorDiv | AffineOp::CeilDiv, Some(divisor)) => self.quotient(op, lhs, divisor),
        }
    }

    fn quotient(&mut self, op: AffineOp, dividend: LinearForm, divisor: i64) -> Option<LinearForm> {
        let (dividend, divisor) = dividend.reduced(divisor)?;
        if divisor == 1 {
            return Some(dividend);
        }
        let expr = AffineExpr::binary(op, self.rebuild(&dividend), divisor.into());
        let dividend = dividend.plus_constant(if op == AffineOp::CeilDiv { divisor - 1 } else { 0 })?;
        Some(self.local(expr, Some((dividend, divisor))))
    }

    fn local(&mut self, expr: AffineExpr, division: Option<(LinearForm, i64)>) -> LinearForm {
        let position = *self.positions.entry(expr).or_insert_with(|| {
            self.locals.push(Local { expr, division });
            self.locals.len() as u32 - 1
        });
        LinearForm::variable(Variable::Local(position))
    }

    /// The expression that `variable` stands for.
    pub fn expr_of(&self, variable: Variable) -> AffineExpr {
        match variable {
            Variable::Dim(position) => AffineExpr::dim(position),
            Variable::Symbol(position) => AffineExpr::symbol(position),
            Variable::Local(position) => self.locals[position as usize].expr,
        }
    }

    /// The expression that `form` stands for, with its terms in order.
    pub fn rebuild(&self, form: &LinearForm) -> AffineExpr {
        self.sum(form.terms()) + form.constant
    }

    pub(crate) fn sum(&self, terms: impl Iterator<Item = (Variable, i64)>) -> AffineExpr {
        terms.fold(0.into(), |sum: AffineExpr, (variable, coefficient)| sum + self.expr_of(variable) * coefficient)
    }
}

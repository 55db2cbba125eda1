//! Constant bounds of an expression, from those of its inputs.

use crate::AffineExprKind::Binary;
use crate::AffineOp::{CeilDiv, FloorDiv, Mod};
use crate::{AffineExpr, Flattener, Variable};

/// A closed lower and a closed upper bound, where known.
type Bounds = (Option<i64>, Option<i64>);

impl AffineExpr {
    /// Its closed lower and upper bounds, where known, given those of each dimension and symbol.
    ///
    /// It sees through a linear expression and the divisions and remainders around one, but not those inside a sum.
    pub fn constant_bounds(self, dims: &[Bounds], symbols: &[Bounds]) -> Bounds {
        let Binary(op @ (Mod | FloorDiv | CeilDiv), lhs, rhs) = self.kind() else {
            return linear_bounds(self, dims, symbols).unwrap_or_default();
        };
        let Some(divisor @ 1..) = rhs.as_constant() else { return (None, None) };
        let (lower, upper) = lhs.constant_bounds(dims, symbols);
        let period = |bound: Option<i64>| FloorDiv.apply(bound?, divisor);
        if op == Mod && (lower.is_none() || period(lower) != period(upper)) {
            return (Some(0), Some(divisor - 1));
        }
        (lower.and_then(|bound| op.apply(bound, divisor)), upper.and_then(|bound| op.apply(bound, divisor)))
    }
}

fn linear_bounds(expr: AffineExpr, dims: &[Bounds], symbols: &[Bounds]) -> Option<Bounds> {
    let form = Flattener::default().flatten(expr)?;
    form.terms().try_fold((Some(form.constant()), Some(form.constant())), |sum, (variable, coefficient)| {
        let &(lower, upper) = match variable {
            Variable::Dim(position) => dims.get(position as usize)?,
            Variable::Symbol(position) => symbols.get(position as usize)?,
            Variable::Local(_) => return None,
        };
        let (least, most) = if coefficient > 0 { (lower, upper) } else { (upper, lower) };
        let add = |sum: Option<i64>, bound: Option<i64>| sum?.checked_add(bound?.checked_mul(coefficient)?);
        Some((add(sum.0, least), add(sum.1, most)))
    })
}

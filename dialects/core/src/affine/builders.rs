//! Creating `affine.apply`, `affine.min` and `affine.max` in their simplest form.

use terrace_interfaces::Folded;
use terrace_ir::{AffineExpr, AffineMap, Ir, List, Op, Rewriter, Value};

use super::{AppliedMap, Apply, Max, Min};

/// Which result of a map counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Extremum {
    /// The least.
    Min,
    /// The greatest.
    Max,
}

impl Extremum {
    /// That of an `affine.min` or an `affine.max`.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        op.is::<Min>(ir).then_some(Self::Min).or_else(|| op.is::<Max>(ir).then_some(Self::Max))
    }

    /// How the custom form spells it.
    pub fn keyword(self) -> &'static str {
        if self == Self::Min { "min" } else { "max" }
    }

    /// The one of `values` that counts.
    pub fn pick(self, values: impl IntoIterator<Item = i64>) -> Option<i64> {
        values.into_iter().reduce(if self == Self::Min { i64::min } else { i64::max })
    }

    /// Creates an `affine.min` or an `affine.max` of exactly `applied`.
    pub fn create(self, rw: &mut Rewriter, applied: &AppliedMap) -> Value {
        match self {
            Self::Min => Min::create(rw, applied.operands(), applied.map()).result(rw),
            Self::Max => Max::create(rw, applied.operands(), applied.map()).result(rw),
        }
    }

    fn create_folded(self, rw: &mut Rewriter, map: AffineMap, operands: &[Folded]) -> Folded {
        let applied = AppliedMap::from_folded(map, operands).composed_by_result(rw);
        let constant = applied.map().as_constants().and_then(|values| self.pick(values));
        constant.map(Folded::index).or_else(|| applied.as_folded()).unwrap_or_else(|| self.create(rw, &applied).into())
    }
}

impl AppliedMap {
    /// The constant or the operand that the only result is.
    pub fn as_folded(&self) -> Option<Folded> {
        let &[result] = self.results() else { return None };
        result.as_constant().map(Folded::index).or_else(|| self.operand_of(result).map(Folded::Value))
    }

    /// Creates an `affine.apply` of exactly this map, which must have one result.
    pub fn create_apply(&self, rw: &mut Rewriter) -> Value {
        Apply::create(rw, self.operands(), self.map()).result(rw)
    }
}

/// Creates an `affine.apply` of `map`, into which constants and the maps that compute its operands are drawn.
pub fn composed_apply(rw: &mut Rewriter, map: AffineMap, operands: &[Folded]) -> Value {
    AppliedMap::from_folded(map, operands).composed(rw).create_apply(rw)
}

/// Like [`composed_apply`], but creates nothing if the result is a constant or an existing value.
pub fn folded_apply(rw: &mut Rewriter, map: AffineMap, operands: &[Folded]) -> Folded {
    let applied = AppliedMap::from_folded(map, operands).composed(rw);
    applied.as_folded().unwrap_or_else(|| applied.create_apply(rw).into())
}

/// [`folded_apply`] of one expression. The operands after the dimensions that it uses are its symbols.
pub fn folded_expr(rw: &mut Rewriter, expr: AffineExpr, operands: &[Folded]) -> Folded {
    let dims = expr.dims_needed();
    folded_apply(rw, AffineMap::new(dims, operands.len() as u32 - dims, &[expr]), operands)
}

/// [`folded_apply`] of each result of `map`.
pub fn folded_results(rw: &mut Rewriter, map: AffineMap, operands: &[Folded]) -> List<Folded> {
    map.results().iter().map(|&result| folded_apply(rw, map.with_results([result]), operands)).collect()
}

/// The least result of `map`, composed and folded as by [`folded_apply`].
pub fn folded_min(rw: &mut Rewriter, map: AffineMap, operands: &[Folded]) -> Folded {
    Extremum::Min.create_folded(rw, map, operands)
}

/// The greatest result of `map`, composed and folded as by [`folded_apply`].
pub fn folded_max(rw: &mut Rewriter, map: AffineMap, operands: &[Folded]) -> Folded {
    Extremum::Max.create_folded(rw, map, operands)
}

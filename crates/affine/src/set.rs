//! Integer sets: conjunctions of affine constraints.

use terrace_intern::{Interned, internable};

use crate::{AffineExpr, AffineMap};

#[derive(PartialEq, Eq, Hash)]
struct Storage {
    constraints: AffineMap,
    equalities: Box<[bool]>,
}
internable!(Storage);

/// The points at which each of some expressions is zero (an equality) or at least zero.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct IntegerSet(Interned<Storage>);

impl IntegerSet {
    /// The set with these constraints; `equalities` says of each whether it is an equality.
    pub fn new(dims: u32, symbols: u32, constraints: &[AffineExpr], equalities: &[bool]) -> Self {
        Self::from_map(AffineMap::new(dims, symbols, constraints), equalities)
    }

    /// The set whose constraints are the results of a map.
    pub fn from_map(constraints: AffineMap, equalities: &[bool]) -> Self {
        assert_eq!(constraints.result_count(), equalities.len(), "each constraint needs one equality flag");
        Self(Interned::new(Storage { constraints, equalities: equalities.into() }))
    }

    /// The set with the one constraint `1 == 0`.
    pub fn empty(dims: u32, symbols: u32) -> Self {
        Self::new(dims, symbols, &[1.into()], &[true])
    }

    /// Whether it is spelt as [`empty`](Self::empty) spells it. Other sets may have no points too.
    pub fn is_canonical_empty(self) -> bool {
        self.equalities() == [true] && self.as_map().as_single_constant() == Some(1)
    }

    /// The number of dimensions.
    pub fn dim_count(self) -> u32 {
        self.as_map().dim_count()
    }

    /// The number of symbols.
    pub fn symbol_count(self) -> u32 {
        self.as_map().symbol_count()
    }

    /// The number of dimensions and symbols.
    pub fn input_count(self) -> usize {
        self.as_map().input_count()
    }

    /// The constrained expressions.
    pub fn constraints(self) -> &'static [AffineExpr] {
        self.as_map().results()
    }

    /// For each constraint, whether it is an equality.
    pub fn equalities(self) -> &'static [bool] {
        &self.0.get().equalities
    }

    /// The map whose results are the constrained expressions.
    pub fn as_map(self) -> AffineMap {
        self.0.constraints
    }

    /// Applies [`AffineExpr::replace`] to each constraint, giving a set with the stated inputs.
    pub fn replace(self, dims: &[AffineExpr], symbols: &[AffineExpr], dim_count: u32, symbol_count: u32) -> Self {
        Self::from_map(self.as_map().replace(dims, symbols, dim_count, symbol_count), self.equalities())
    }

    /// Whether the point `inputs` is in the set, or `None` if [`AffineMap::evaluate`] fails.
    pub fn contains(self, inputs: &[i64]) -> Option<bool> {
        let values = self.as_map().evaluate(inputs)?;
        Some(values.iter().zip(self.equalities()).all(|(&value, &equality)| value == 0 || (value > 0 && !equality)))
    }
}

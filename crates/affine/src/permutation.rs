//! Maps that only select and reorder dimensions, with the number zero standing for a broadcast.

use crate::{AffineExpr, AffineMap};

impl AffineMap {
    /// `(d0, d1, …) -> (d0, d1, …)`
    pub fn identity(dims: u32) -> Self {
        Self::minor_identity(dims, dims)
    }

    /// The map that keeps the last `results` of `dims` dimensions.
    pub fn minor_identity(dims: u32, results: u32) -> Self {
        Self::projection(dims, dims.saturating_sub(results)..dims)
    }

    /// The map whose result `i` is the dimension `order[i]`.
    pub fn permutation(order: &[u32]) -> Self {
        Self::projection(order.iter().max().map_or(0, |last| last + 1), order.iter().copied())
    }

    /// The map from `dims` dimensions to those at `positions`.
    pub fn projection(dims: u32, positions: impl IntoIterator<Item = u32>) -> Self {
        Self::from_results(dims, 0, positions.into_iter().map(AffineExpr::dim))
    }

    /// Whether its results are its dimensions, in order. It may have unused symbols.
    pub fn is_identity(self) -> bool {
        self.result_count() == self.dim_count() as usize && self.counts_up(0, AffineExpr::as_dim)
    }

    /// Whether its results are its symbols, in order.
    pub fn is_symbol_identity(self) -> bool {
        self.result_count() == self.symbol_count() as usize && self.counts_up(0, AffineExpr::as_symbol)
    }

    /// Whether it has no symbols and its results are its last dimensions, in order.
    pub fn is_minor_identity(self) -> bool {
        self.symbol_count() == 0
            && self.first_minor_dim().is_some_and(|first| self.counts_up(first, AffineExpr::as_dim))
    }

    fn counts_up(self, first: u32, position: fn(AffineExpr) -> Option<u32>) -> bool {
        self.results().iter().zip(first..).all(|(&result, expected)| position(result) == Some(expected))
    }

    fn first_minor_dim(self) -> Option<u32> {
        self.dim_count().checked_sub(self.result_count() as u32)
    }

    /// Whether it would be a minor identity but for results that are zero.
    pub fn is_minor_identity_with_broadcasting(self) -> bool {
        let in_place =
            |(result, dim): (&AffineExpr, u32)| result.as_dim() == Some(dim) || result.as_constant() == Some(0);
        self.first_minor_dim().is_some_and(|first| self.results().iter().zip(first..).all(in_place))
    }

    /// The positions of the results that are zero.
    pub fn broadcast_results(self) -> Vec<usize> {
        (0..self.result_count()).filter(|&position| self.results()[position].as_constant() == Some(0)).collect()
    }

    /// Whether its results are its dimensions in some order, and it has no symbols.
    pub fn is_permutation(self) -> bool {
        self.result_count() == self.dim_count() as usize && self.is_projected_permutation(false)
    }

    /// Whether it has no symbols, no more results than dimensions, and each result is a different dimension or, if
    /// `allow_zero`, zero.
    pub fn is_projected_permutation(self, allow_zero: bool) -> bool {
        let mut seen = vec![false; self.dim_count() as usize];
        let mut is_new = |result: &AffineExpr| match result.as_dim() {
            Some(dim) => !std::mem::replace(&mut seen[dim as usize], true),
            None => allow_zero && result.as_constant() == Some(0),
        };
        self.symbol_count() == 0 && self.first_minor_dim().is_some() && self.results().iter().all(&mut is_new)
    }

    /// The dimension that each result is, if all are dimensions.
    pub fn dim_positions(self) -> Option<Vec<u32>> {
        self.results().iter().map(|result| result.as_dim()).collect()
    }

    /// The position of the first result that is `expr`.
    pub fn result_position(self, expr: AffineExpr) -> Option<usize> {
        self.results().iter().position(|&result| result == expr)
    }

    /// For each dimension, the first result that is that dimension, as a dimension of the inverse.
    fn sources(self) -> Vec<Option<AffineExpr>> {
        let mut sources = vec![None; self.dim_count() as usize];
        for (result, position) in self.results().iter().zip(0..) {
            if let Some(dim) = result.as_dim() {
                sources[dim as usize].get_or_insert(AffineExpr::dim(position));
            }
        }
        sources
    }

    /// The map that recovers each dimension from the first result that equals it, or `None` if one has no such result
    /// or there are symbols.
    pub fn inverse_permutation(self) -> Option<Self> {
        let results: Vec<_> = self.sources().into_iter().collect::<Option<_>>()?;
        (self.symbol_count() == 0).then(|| Self::new(self.result_count() as u32, 0, &results))
    }

    /// As [`inverse_permutation`](Self::inverse_permutation), with zero for a dimension that cannot be recovered.
    pub fn inverse_with_broadcasting(self) -> Self {
        let results = self.sources().into_iter().map(|source| source.unwrap_or(0.into()));
        Self::from_results(self.result_count() as u32, 0, results)
    }

    /// For each result, the entry of `values` at its dimension, or `None` if a result is not a dimension.
    pub fn permute<T: Clone>(self, values: &[T]) -> Option<Vec<T>> {
        self.results().iter().map(|result| values.get(result.as_dim()? as usize).cloned()).collect()
    }
}

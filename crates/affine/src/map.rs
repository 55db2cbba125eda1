//! Affine maps: storage, substitution, composition and evaluation.

use std::ops::Range;

use terrace_intern::{Interned, hash_of, internable};

use crate::{AffineExpr, AffineExprKind};

#[derive(PartialEq, Eq)]
struct Storage {
    dims: u32,
    symbols: u32,
    results: Box<[AffineExpr]>,
}
internable!(Storage);

/// A function from dimensions and symbols to a list of affine expressions. Its inputs are the dimensions and then
/// the symbols.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AffineMap(Interned<Storage>);

impl AffineMap {
    /// The map with these results, which must use no more dimensions and symbols than it has.
    pub fn new(dims: u32, symbols: u32, results: &[AffineExpr]) -> Self {
        Self(Interned::find_or_make(
            hash_of(&(dims, symbols, results)),
            |map: &Storage| (map.dims, map.symbols, &*map.results) == (dims, symbols, results),
            || Storage { dims, symbols, results: results.into() },
        ))
    }

    /// As [`new`](Self::new), from an iterator.
    pub fn from_results(dims: u32, symbols: u32, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self::new(dims, symbols, &results.into_iter().collect::<Vec<_>>())
    }

    /// The map with these results and just enough dimensions and symbols for them.
    pub fn infer(results: &[AffineExpr]) -> Self {
        let most = |needed: fn(AffineExpr) -> u32| results.iter().copied().map(needed).max().unwrap_or(0);
        Self::new(most(AffineExpr::dims_needed), most(AffineExpr::symbols_needed), results)
    }

    /// `() -> (value)`
    pub fn constant(value: i64) -> Self {
        Self::new(0, 0, &[value.into()])
    }

    /// The results of all `maps`, over shared dimensions and each map's own symbols in turn.
    pub fn concat(maps: &[Self]) -> Self {
        let (mut dims, mut symbols, mut results) = (0, 0, Vec::new());
        for map in maps {
            results.extend(map.results().iter().map(|result| result.shift_symbols(symbols, 0)));
            dims = dims.max(map.dim_count());
            symbols += map.symbol_count();
        }
        Self::new(dims, symbols, &results)
    }

    /// The number of dimensions.
    #[inline]
    pub fn dim_count(self) -> u32 {
        self.0.dims
    }

    /// The number of symbols.
    #[inline]
    pub fn symbol_count(self) -> u32 {
        self.0.symbols
    }

    /// The number of dimensions and symbols.
    pub fn input_count(self) -> usize {
        self.0.dims as usize + self.0.symbols as usize
    }

    /// The number of results.
    pub fn result_count(self) -> usize {
        self.0.results.len()
    }

    /// Its results.
    #[inline]
    pub fn results(self) -> &'static [AffineExpr] {
        &self.0.get().results
    }

    /// Whether it is `() -> ()`.
    pub fn is_empty(self) -> bool {
        self.input_count() == 0 && self.results().is_empty()
    }

    /// Its value, if it has one result and that is a number.
    pub fn as_single_constant(self) -> Option<i64> {
        if let [result] = self.results() { result.as_constant() } else { None }
    }

    /// Its results, if all are numbers.
    pub fn as_constants(self) -> Option<Vec<i64>> {
        self.results().iter().map(|result| result.as_constant()).collect()
    }

    /// Whether a result uses the dimension at `position`.
    pub fn uses_dim(self, position: u32) -> bool {
        self.results().iter().any(|result| result.uses_dim(position))
    }

    /// Whether a result uses the symbol at `position`.
    pub fn uses_symbol(self, position: u32) -> bool {
        self.results().iter().any(|result| result.uses_symbol(position))
    }

    /// For each input, whether a result uses it.
    pub fn used_inputs(self) -> Vec<bool> {
        let mut used = vec![false; self.input_count()];
        for result in self.results() {
            result.walk(&mut |node| match node.kind() {
                AffineExprKind::Dim(position) => used[position as usize] = true,
                AffineExprKind::Symbol(position) => used[(self.dim_count() + position) as usize] = true,
                _ => {}
            });
        }
        used
    }

    /// The same inputs with other results.
    pub fn with_results(self, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self::from_results(self.dim_count(), self.symbol_count(), results)
    }

    /// The same inputs with `change` applied to each result.
    pub fn map_results(self, change: impl FnMut(AffineExpr) -> AffineExpr) -> Self {
        self.with_results(self.results().iter().copied().map(change))
    }

    /// Only the results at `positions`, in that order.
    pub fn sub_map(self, positions: impl IntoIterator<Item = usize>) -> Self {
        self.with_results(positions.into_iter().map(|position| self.results()[position]))
    }

    /// Only the results in `range`.
    pub fn slice(self, range: Range<usize>) -> Self {
        Self::new(self.dim_count(), self.symbol_count(), &self.results()[range])
    }

    /// All results but those at `positions`.
    pub fn drop_results(self, positions: &[usize]) -> Self {
        self.sub_map((0..self.result_count()).filter(|position| !positions.contains(position)))
    }

    /// The map with one more result, at `position`.
    pub fn insert_result(self, position: usize, result: AffineExpr) -> Self {
        let (before, after) = self.results().split_at(position);
        self.with_results([before, &[result], after].concat())
    }

    /// Applies [`AffineExpr::replace`] to each result, giving a map with the stated inputs.
    pub fn replace(self, dims: &[AffineExpr], symbols: &[AffineExpr], dim_count: u32, symbol_count: u32) -> Self {
        Self::from_results(dim_count, symbol_count, self.results().iter().map(|result| result.replace(dims, symbols)))
    }

    /// Inserts `shift` unused dimensions before the one at `first`.
    pub fn shift_dims(self, shift: u32, first: u32) -> Self {
        let results = self.results().iter().map(|result| result.shift_dims(shift, first));
        Self::from_results(self.dim_count() + shift, self.symbol_count(), results)
    }

    /// Inserts `shift` unused symbols before the one at `first`.
    pub fn shift_symbols(self, shift: u32, first: u32) -> Self {
        let results = self.results().iter().map(|result| result.shift_symbols(shift, first));
        Self::from_results(self.dim_count(), self.symbol_count() + shift, results)
    }

    /// `self` applied to the results of `inner`, which has one for each dimension. The symbols of `self` come first.
    pub fn compose(self, inner: Self) -> Self {
        debug_assert_eq!(self.dim_count() as usize, inner.result_count(), "the maps do not compose");
        let inner = inner.shift_symbols(self.symbol_count(), 0);
        self.replace(inner.results(), &[], inner.dim_count(), inner.symbol_count())
    }

    /// Removes the dimensions marked in `dropped`, reading them as zero, and renumbers the rest.
    pub fn drop_dims(self, dropped: &[bool]) -> Self {
        let (dims, count) = renumber(self.dim_count(), dropped, AffineExpr::dim);
        self.replace(&dims, &[], count, self.symbol_count())
    }

    /// Removes the symbols marked in `dropped`, reading them as zero, and renumbers the rest.
    pub fn drop_symbols(self, dropped: &[bool]) -> Self {
        let (symbols, count) = renumber(self.symbol_count(), dropped, AffineExpr::symbol);
        self.replace(&[], &symbols, self.dim_count(), count)
    }

    /// For each dimension, whether no result uses it.
    pub fn unused_dims(self) -> Vec<bool> {
        self.used_inputs()[..self.dim_count() as usize].iter().map(|used| !used).collect()
    }

    /// For each symbol, whether no result uses it.
    pub fn unused_symbols(self) -> Vec<bool> {
        self.used_inputs()[self.dim_count() as usize..].iter().map(|used| !used).collect()
    }

    /// Removes the dimensions that no result uses.
    pub fn compress_unused_dims(self) -> Self {
        self.drop_dims(&self.unused_dims())
    }

    /// Removes the symbols that no result uses.
    pub fn compress_unused_symbols(self) -> Self {
        self.drop_symbols(&self.unused_symbols())
    }

    /// The results for `inputs`, or `None` if [`AffineExpr::evaluate`] fails on any.
    pub fn evaluate(self, inputs: &[i64]) -> Option<Vec<i64>> {
        let (dims, symbols) = inputs.split_at_checked(self.dim_count() as usize)?;
        self.results().iter().map(|result| result.evaluate(dims, symbols)).collect()
    }
}

/// What each of `count` inputs becomes once those marked in `dropped` are gone, and how many are left.
fn renumber(count: u32, dropped: &[bool], input: fn(u32) -> AffineExpr) -> (Vec<AffineExpr>, u32) {
    let mut kept = 0;
    let replacements = (0..count as usize).map(|position| {
        if dropped.get(position) == Some(&true) {
            return AffineExpr::constant(0);
        }
        kept += 1;
        input(kept - 1)
    });
    (replacements.collect(), kept)
}

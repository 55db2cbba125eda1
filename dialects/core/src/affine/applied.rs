//! An affine map together with its operands, and its canonical form.

use rustc_hash::FxHashMap;
use terrace_interfaces::{Folded, constant_int};
use terrace_ir::{AffineExpr, AffineExprKind, AffineMap, AffineOp, Ir, List, Value};

use super::validity::{Role, role};

/// An affine map with a value for each of its dimensions and then each of its symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AppliedMap {
    pub(super) map: AffineMap,
    pub(super) operands: List<Value>,
}

impl AppliedMap {
    /// `map` over `operands`, of which there must be one for each input.
    #[track_caller]
    pub fn new(map: AffineMap, operands: &[Value]) -> Self {
        assert!(operands.len() == map.input_count(), "{map} cannot be applied to {} operands", operands.len());
        Self { map, operands: operands.into() }
    }

    /// `results` over `dims` and `symbols`.
    pub fn from_parts(results: &[AffineExpr], dims: &[Value], symbols: &[Value]) -> Self {
        let map = AffineMap::new(dims.len() as u32, symbols.len() as u32, results);
        Self { map, operands: dims.iter().chain(symbols).copied().collect() }
    }

    /// A map with no inputs and one result.
    pub fn constant(value: i64) -> Self {
        Self::new(AffineMap::constant(value), &[])
    }

    /// `map` over `operands`, with the constants among them written into the map.
    pub fn from_folded(map: AffineMap, operands: &[Folded]) -> Self {
        let placed = rebind(map, |position, is_dim, inputs| match operands[position] {
            Folded::Value(value) => inputs.push(value, is_dim),
            Folded::Constant(constant) => constant.as_i64().expect("an affine operand is an integer").into(),
        });
        placed.simplified()
    }

    /// The map.
    pub fn map(&self) -> AffineMap {
        self.map
    }

    /// The results of the map.
    pub fn results(&self) -> &'static [AffineExpr] {
        self.map.results()
    }

    /// The dimensions, then the symbols.
    pub fn operands(&self) -> &[Value] {
        &self.operands
    }

    /// The values of the dimensions.
    pub fn dims(&self) -> &[Value] {
        &self.operands[..self.map.dim_count() as usize]
    }

    /// The values of the symbols.
    pub fn symbols(&self) -> &[Value] {
        &self.operands[self.map.dim_count() as usize..]
    }

    /// The operand that `expr` is, if it is a lone dimension or symbol.
    pub fn operand_of(&self, expr: AffineExpr) -> Option<Value> {
        input_position(self.map, expr).map(|position| self.operands[position])
    }

    /// Other results over the same operands.
    #[must_use]
    pub fn with_results(&self, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { map: self.map.with_results(results), operands: self.operands.clone() }
    }

    /// With each result simplified.
    #[must_use]
    pub fn simplified(self) -> Self {
        Self { map: self.map.simplify(), ..self }
    }

    /// With only the first of equal results.
    #[must_use]
    pub fn deduplicated(&self) -> Self {
        let mut seen = rustc_hash::FxHashSet::default();
        self.with_results(self.results().iter().copied().filter(|&result| seen.insert(result)))
    }

    /// The results of `self` and then those of `other`, over the operands of both.
    #[must_use]
    pub fn concat(&self, other: &Self) -> Self {
        let shifted = other.map.shift_dims(self.map.dim_count(), 0).shift_symbols(self.map.symbol_count(), 0);
        let results = [self.results(), shifted.results()].concat();
        Self::from_parts(&results, &[self.dims(), other.dims()].concat(), &[self.symbols(), other.symbols()].concat())
    }

    /// The canonical form: whatever may be a symbol is one, constants are in the map, and no operand is unused or
    /// given twice.
    #[must_use]
    pub fn canonical(&self, ir: &Ir) -> Self {
        if self.operands.is_empty() {
            return self.clone();
        }
        let sorted = self.sorted_by_role(ir);
        let used = sorted.map.used_inputs();
        rebind(sorted.map, |position, is_dim, inputs| {
            let value = sorted.operands[position];
            match constant_int(ir, value) {
                _ if !used[position] => 0.into(),
                Some(constant) if !is_dim => constant.into(),
                _ => inputs.share(value, is_dim),
            }
        })
    }

    /// With the dimensions that may be symbols after the symbols, and the symbols that can only be dimensions after
    /// the dimensions.
    fn sorted_by_role(&self, ir: &Ir) -> Self {
        let dim_count = self.map.dim_count() as usize;
        let changes_kind = |position: usize| {
            role(ir, self.operands[position]) == Some(if position < dim_count { Role::Symbol } else { Role::Dim })
        };
        let (moving, staying): (List<_>, List<_>) = (0..self.operands.len()).partition(|&at| changes_kind(at));
        if moving.is_empty() {
            return self.clone();
        }
        let (mut inputs, mut exprs) = (Inputs::default(), vec![AffineExpr::constant(0); self.operands.len()]);
        for (positions, flips) in [(staying, false), (moving, true)] {
            for position in positions {
                exprs[position] = inputs.push(self.operands[position], (position < dim_count) != flips);
            }
        }
        inputs.substitute_into(self.map, &exprs)
    }

    /// Whether no result multiplies two dimensions or divides by one, which the textual form cannot say.
    pub(super) fn is_expressible(&self) -> bool {
        let mut expressible = true;
        for result in self.results().iter().filter(|result| !result.is_pure_affine()) {
            result.walk(&mut |node| {
                if let AffineExprKind::Binary(op, lhs, rhs) = node.kind() {
                    let scales_by_symbol = op == AffineOp::Mul && lhs.is_symbolic_or_constant();
                    expressible &= op == AffineOp::Add || scales_by_symbol || rhs.is_symbolic_or_constant();
                }
            });
        }
        expressible
    }
}

/// The position among the inputs of `map` of a lone dimension or symbol.
pub(super) fn input_position(map: AffineMap, expr: AffineExpr) -> Option<usize> {
    expr.as_dim().or_else(|| Some(expr.as_symbol()? + map.dim_count())).map(|position| position as usize)
}

/// The operands of a map that is being put together.
#[derive(Default)]
pub(super) struct Inputs {
    dims: List<Value>,
    symbols: List<Value>,
    shared: FxHashMap<(Value, bool), AffineExpr>,
}

impl Inputs {
    /// A new dimension or symbol for `value`.
    pub fn push(&mut self, value: Value, is_dim: bool) -> AffineExpr {
        let (values, make): (_, fn(u32) -> AffineExpr) =
            if is_dim { (&mut self.dims, AffineExpr::dim) } else { (&mut self.symbols, AffineExpr::symbol) };
        values.push(value);
        make(values.len() as u32 - 1)
    }

    /// The dimension or symbol that an earlier call gave for `value`, or else a new one.
    pub fn share(&mut self, value: Value, is_dim: bool) -> AffineExpr {
        self.shared.get(&(value, is_dim)).copied().unwrap_or_else(|| {
            let input = self.push(value, is_dim);
            self.shared.insert((value, is_dim), input);
            input
        })
    }

    /// `results` over these operands.
    pub fn apply(&self, results: &[AffineExpr]) -> AppliedMap {
        AppliedMap::from_parts(results, &self.dims, &self.symbols)
    }

    fn substitute_into(&self, map: AffineMap, exprs: &[AffineExpr]) -> AppliedMap {
        let (dims, symbols) = exprs.split_at(map.dim_count() as usize);
        self.apply(&map.results().iter().map(|result| result.replace(dims, symbols)).collect::<List<_>>())
    }
}

/// `map` over new operands. `bind` gets each input's position and whether it is a dimension, and says what it becomes.
pub(super) fn rebind(map: AffineMap, mut bind: impl FnMut(usize, bool, &mut Inputs) -> AffineExpr) -> AppliedMap {
    let mut inputs = Inputs::default();
    let exprs: List<_> =
        (0..map.input_count()).map(|at| bind(at, at < map.dim_count() as usize, &mut inputs)).collect();
    inputs.substitute_into(map, &exprs)
}

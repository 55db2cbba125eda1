//! Affine expressions: storage, queries, substitution and evaluation.

use terrace_intern::{Interned, hash_of, internable};

/// An operator of an affine expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOp {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `mod`, which is never negative.
    Mod,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
}

impl AffineOp {
    /// The operator as it is written.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Mul => "*",
            Self::Mod => "mod",
            Self::FloorDiv => "floordiv",
            Self::CeilDiv => "ceildiv",
        }
    }

    /// The result on two numbers, or `None` on overflow, division by zero or a modulus below one.
    pub fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        let sign_of_fraction = || Some(lhs.checked_rem(rhs)?.signum() * rhs.signum());
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            Self::FloorDiv => Some(lhs.checked_div(rhs)? + sign_of_fraction()?.min(0)),
            Self::CeilDiv => Some(lhs.checked_div(rhs)? + sign_of_fraction()?.max(0)),
        }
    }
}

/// The top node of an affine expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineExprKind {
    /// The dimension at a position.
    Dim(u32),
    /// The symbol at a position.
    Symbol(u32),
    /// A number.
    Constant(i64),
    /// An operator with its left and right operands.
    Binary(AffineOp, AffineExpr, AffineExpr),
}

use AffineExprKind::{Binary, Constant, Dim, Symbol};

/// A node, with facts about its whole tree so that no query has to walk it.
#[derive(PartialEq, Eq)]
struct Node {
    kind: AffineExprKind,
    divisor: u64,
    depth: u32,
    size: u32,
    dims: u32,
    symbols: u32,
    pure: bool,
}
internable!(Node);

impl Node {
    fn new(kind: AffineExprKind) -> Self {
        let leaf = Self { kind, divisor: 1, depth: 1, size: 1, dims: 0, symbols: 0, pure: true };
        match kind {
            Dim(position) => Self { dims: position.saturating_add(1), ..leaf },
            Symbol(position) => Self { symbols: position.saturating_add(1), ..leaf },
            Constant(value) => Self { divisor: value.unsigned_abs(), ..leaf },
            Binary(op, lhs, rhs) => {
                let linear = op == AffineOp::Add || rhs.is_constant() || (op == AffineOp::Mul && lhs.is_constant());
                Self {
                    kind,
                    divisor: known_divisor(op, lhs, rhs),
                    depth: lhs.0.depth.max(rhs.0.depth).saturating_add(1),
                    size: lhs.0.size.saturating_add(rhs.0.size).saturating_add(1),
                    dims: lhs.0.dims.max(rhs.0.dims),
                    symbols: lhs.0.symbols.max(rhs.0.symbols),
                    pure: linear && lhs.0.pure && rhs.0.pure,
                }
            }
        }
    }
}

fn known_divisor(op: AffineOp, lhs: AffineExpr, rhs: AffineExpr) -> u64 {
    let (left, right) = (lhs.0.divisor, rhs.0.divisor);
    match op {
        AffineOp::Add | AffineOp::Mod => gcd(left, right),
        AffineOp::Mul => left.checked_mul(right).unwrap_or(left.max(right)),
        _ if rhs.is_constant() && right != 0 && left.is_multiple_of(right) => left / right,
        _ => 1,
    }
}

pub(crate) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// An integer expression over dimensions and symbols. Equal trees have equal handles.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AffineExpr(Interned<Node>);

impl AffineExpr {
    fn intern(kind: AffineExprKind) -> Self {
        Self(Interned::find_or_make(hash_of(&kind), |node: &Node| node.kind == kind, || Node::new(kind)))
    }

    /// The dimension at `position`.
    pub fn dim(position: u32) -> Self {
        Self::intern(Dim(position))
    }

    /// The symbol at `position`.
    pub fn symbol(position: u32) -> Self {
        Self::intern(Symbol(position))
    }

    /// A number.
    pub fn constant(value: i64) -> Self {
        Self::intern(Constant(value))
    }

    /// `lhs op rhs`, exactly as given. [`binary`](Self::binary) simplifies.
    pub fn raw(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        Self::intern(Binary(op, lhs, rhs))
    }

    /// Its top node.
    #[inline]
    pub fn kind(self) -> AffineExprKind {
        self.0.kind
    }

    /// The number of nodes on the longest path down its tree.
    pub fn depth(self) -> u32 {
        self.0.depth
    }

    /// The number of nodes in its tree, counting a shared one each time; it saturates.
    pub fn size(self) -> u32 {
        self.0.size
    }

    /// One more than the highest dimension that it uses, or zero.
    pub fn dims_needed(self) -> u32 {
        self.0.dims
    }

    /// One more than the highest symbol that it uses, or zero.
    pub fn symbols_needed(self) -> u32 {
        self.0.symbols
    }

    /// Its position, if it is a dimension.
    pub fn as_dim(self) -> Option<u32> {
        if let Dim(position) = self.kind() { Some(position) } else { None }
    }

    /// Its position, if it is a symbol.
    pub fn as_symbol(self) -> Option<u32> {
        if let Symbol(position) = self.kind() { Some(position) } else { None }
    }

    /// Its value, if it is a number.
    pub fn as_constant(self) -> Option<i64> {
        if let Constant(value) = self.kind() { Some(value) } else { None }
    }

    /// Its operands, if its operator is `op`.
    pub fn as_binary(self, op: AffineOp) -> Option<(Self, Self)> {
        match self.kind() {
            Binary(found, lhs, rhs) if found == op => Some((lhs, rhs)),
            _ => None,
        }
    }

    /// Its operands, if its operator is `op` and the right one is a number.
    pub fn as_binary_with_constant(self, op: AffineOp) -> Option<(Self, i64)> {
        let (lhs, rhs) = self.as_binary(op)?;
        Some((lhs, rhs.as_constant()?))
    }

    /// Whether it is a number.
    pub fn is_constant(self) -> bool {
        matches!(self.kind(), Constant(_))
    }

    /// Whether it uses no dimension.
    pub fn is_symbolic_or_constant(self) -> bool {
        self.0.dims == 0
    }

    /// Whether it multiplies and divides only by numbers. Otherwise it is called semi-affine.
    pub fn is_pure_affine(self) -> bool {
        self.0.pure
    }

    /// The largest number that is known to divide it; zero if it is known to be zero.
    pub fn largest_known_divisor(self) -> u64 {
        self.0.divisor
    }

    /// Whether it is known to be a multiple of `factor`.
    pub fn is_multiple_of(self, factor: i64) -> bool {
        self.0.divisor.is_multiple_of(factor.unsigned_abs())
    }

    /// Whether it uses the dimension at `position`.
    pub fn uses_dim(self, position: u32) -> bool {
        position < self.0.dims && self.contains(Self::dim(position))
    }

    /// Whether it uses the symbol at `position`.
    pub fn uses_symbol(self, position: u32) -> bool {
        position < self.0.symbols && self.contains(Self::symbol(position))
    }

    /// Whether `part` is a node of its tree.
    pub fn contains(self, part: Self) -> bool {
        self == part || matches!(self.kind(), Binary(_, lhs, rhs) if lhs.contains(part) || rhs.contains(part))
    }

    /// Visits every node, operands first.
    pub fn walk(self, visit: &mut dyn FnMut(Self)) {
        if let Binary(_, lhs, rhs) = self.kind() {
            lhs.walk(visit);
            rhs.walk(visit);
        }
        visit(self);
    }

    /// Replaces the outermost nodes for which `replacement` gives an expression, and simplifies what changes.
    pub fn substitute(self, replacement: &mut dyn FnMut(Self) -> Option<Self>) -> Self {
        replacement(self).unwrap_or_else(|| {
            let Binary(op, lhs, rhs) = self.kind() else { return self };
            let operands = (lhs.substitute(replacement), rhs.substitute(replacement));
            if operands == (lhs, rhs) { self } else { Self::binary(op, operands.0, operands.1) }
        })
    }

    /// Replaces each dimension and symbol by the entry at its position. Those without an entry stay.
    pub fn replace(self, dims: &[Self], symbols: &[Self]) -> Self {
        self.substitute(&mut |node| match node.kind() {
            Dim(position) => dims.get(position as usize).copied(),
            Symbol(position) => symbols.get(position as usize).copied(),
            _ => None,
        })
    }

    /// Replaces every occurrence of `from` by `to`.
    pub fn replace_expr(self, from: Self, to: Self) -> Self {
        self.substitute(&mut |node| (node == from).then_some(to))
    }

    /// Moves the dimensions from `first` on up by `shift` positions.
    pub fn shift_dims(self, shift: u32, first: u32) -> Self {
        self.substitute(&mut |node| node.as_dim().filter(|&at| at >= first).map(|at| Self::dim(at + shift)))
    }

    /// Moves the symbols from `first` on up by `shift` positions.
    pub fn shift_symbols(self, shift: u32, first: u32) -> Self {
        self.substitute(&mut |node| node.as_symbol().filter(|&at| at >= first).map(|at| Self::symbol(at + shift)))
    }

    /// Its value, or `None` if an input is missing or [`AffineOp::apply`] fails.
    pub fn evaluate(self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self.kind() {
            Dim(position) => dims.get(position as usize).copied(),
            Symbol(position) => symbols.get(position as usize).copied(),
            Constant(value) => Some(value),
            Binary(op, lhs, rhs) => op.apply(lhs.evaluate(dims, symbols)?, rhs.evaluate(dims, symbols)?),
        }
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}

//! What an op knows about the size of the integers and shapes that it defines.

use terrace_ir::{AffineExpr, AffineMap, Ir, List, Op, Value, interface};

use crate::Folded;

/// A number that has bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quantity {
    /// An index, or a signless integer read as signed.
    Value(Value),
    /// The size of one dimension of a shaped value.
    Size(Value, usize),
    /// The factor by which scalable vectors are longer than their types say.
    VectorScale,
}

impl Quantity {
    /// The integer or the shaped value.
    pub fn value(self) -> Option<Value> {
        match self {
            Self::Value(value) | Self::Size(value, _) => Some(value),
            Self::VectorScale => None,
        }
    }

    /// The dimension, if it is a size.
    pub fn dimension(self) -> Option<usize> {
        if let Self::Size(_, dimension) = self { Some(dimension) } else { None }
    }

    /// The same quantity of another value.
    #[must_use]
    pub fn of(self, value: Value) -> Self {
        self.dimension().map_or(Self::Value(value), |dimension| Self::Size(value, dimension))
    }
}

/// How one number compares with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `==`
    Equal,
    /// `>=`
    AtLeast,
    /// `>`
    Greater,
}

/// Inclusive limits of a number, where it has any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interval {
    pub(crate) min: Option<i64>,
    pub(crate) max: Option<i64>,
}

impl Interval {
    /// The numbers from `min` to `max`.
    pub fn between(min: i64, max: i64) -> Self {
        Self { min: Some(min), max: Some(max) }
    }

    /// The signed numbers of `width` bits, which must be 1 to 64.
    pub fn signed(width: u32) -> Self {
        Self::between(i64::MIN >> (64 - width), i64::MAX >> (64 - width))
    }

    /// The only number in it.
    pub fn as_constant(self) -> Option<i64> {
        self.min.filter(|_| self.min == self.max)
    }

    /// Whether no number in it is below `limit`.
    pub fn is_at_least(self, limit: i64) -> bool {
        self.min.is_some_and(|min| min >= limit)
    }

    /// Whether no number in it is above `limit`.
    pub fn is_at_most(self, limit: i64) -> bool {
        self.max.is_some_and(|max| max <= limit)
    }

    /// The numbers that are in both.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.into_iter().chain(other.max).min() }
    }

    /// The least interval that holds both.
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.zip(other.max).map(|(a, b)| a.max(b)) }
    }

    /// From `min` to `max`, inclusive. `None` leaves that end open.
    pub const fn new(min: Option<i64>, max: Option<i64>) -> Self {
        Self { min, max }
    }

    /// It is at least this.
    pub fn min(&self) -> Option<i64> {
        self.min
    }

    /// With another [`min`](Self::min).
    pub fn with_min(self, min: impl Into<Option<i64>>) -> Self {
        Self { min: min.into(), ..self }
    }

    /// It is at most this.
    pub fn max(&self) -> Option<i64> {
        self.max
    }

    /// `[min, max]`
    pub fn parts(&self) -> [Option<i64>; 2] {
        [self.min, self.max]
    }
}

/// Takes down what a [`ValueBounds`] model knows about one quantity, the subject.
///
/// Expressions are over the mathematical integers: nothing wraps. They may multiply and divide by any quantity.
pub trait BoundsBuilder {
    /// An expression that stands for `quantity`, which must be available wherever the subject is.
    fn expr(&mut self, quantity: Quantity) -> AffineExpr;

    /// States how the subject compares with `expr`.
    fn state(&mut self, relation: Relation, expr: AffineExpr);

    /// What is known of `expr` so far.
    fn interval(&mut self, expr: AffineExpr) -> Interval;

    /// Says that what is stated rests on a flag, and may be false where the subject is poison.
    fn unless_poison(&mut self);

    /// Says that what is stated must be worked out again if `op` changes. The subject's own op needs no mention.
    fn reads(&mut self, op: Op);

    /// An expression for an integer.
    fn value(&mut self, value: Value) -> AffineExpr {
        self.expr(Quantity::Value(value))
    }

    /// An expression for the size of a dimension.
    fn size(&mut self, shaped: Value, dimension: usize) -> AffineExpr {
        self.expr(Quantity::Size(shaped, dimension))
    }

    /// An expression for an integer or an integer constant.
    fn folded(&mut self, folded: Folded) -> AffineExpr {
        match folded {
            Folded::Value(value) => self.value(value),
            Folded::Constant(constant) => constant.as_i64().expect("a size or a bound is an integer").into(),
        }
    }

    /// An expression for each result of `map` on `operands`.
    fn map_results(&mut self, map: AffineMap, operands: &[Value]) -> List<AffineExpr> {
        let inputs: List<_> = operands.iter().map(|&operand| self.value(operand)).collect();
        let (dims, symbols) = inputs.split_at(map.dim_count() as usize);
        map.results().iter().map(|result| result.replace(dims, symbols)).collect()
    }
}

/// An op that can relate its results and region arguments to other values. A function is a model.
///
/// Where it states nothing, its other interfaces are asked: destination-style ops, loops, selects, branches, `dim` ops,
/// constants and ops with integer ranges need no model. Nor do static sizes.
pub trait ValueBounds: Send + Sync {
    /// States what is known of `subject`, which `op` defines. It may be asked more than once.
    fn describe(&self, ir: &Ir, op: Op, subject: Quantity, bounds: &mut dyn BoundsBuilder);
}
interface!(ValueBounds);

impl<F: Fn(&Ir, Op, Quantity, &mut dyn BoundsBuilder) + Send + Sync> ValueBounds for F {
    fn describe(&self, ir: &Ir, op: Op, subject: Quantity, bounds: &mut dyn BoundsBuilder) {
        self(ir, op, subject, bounds);
    }
}

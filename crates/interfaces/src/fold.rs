//! Folding and constants.

use terrace_ir::{Attribute, DYNAMIC, Ir, List, Name, Op, Rewriter, Rewritten, Trait, Type, Value, interface, list};

/// A value that exists in the IR, or a constant that need not. Upstream calls it `OpFoldResult`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Folded {
    /// A value of the IR.
    Value(Value),
    /// A constant.
    Constant(Attribute),
}

impl Folded {
    /// A constant of type `index`.
    pub fn index(value: i64) -> Self {
        Self::Constant(Attribute::index(value))
    }

    /// The value, unless it is a constant.
    pub fn as_value(self) -> Option<Value> {
        match self {
            Self::Value(value) => Some(value),
            Self::Constant(_) => None,
        }
    }

    /// The constant that it is, or that defines it.
    pub fn constant(self, ir: &Ir) -> Option<Attribute> {
        match self {
            Self::Value(value) => constant_value(ir, value),
            Self::Constant(constant) => Some(constant),
        }
    }

    /// The integer that it is, or that defines it.
    pub fn constant_int(self, ir: &Ir) -> Option<i64> {
        self.constant(ir)?.as_i64()
    }

    /// Merges the two halves of a mixed index list: each [`DYNAMIC`] in `statics` stands for the next of `values`.
    pub fn merge(statics: &[i64], values: &[Value]) -> List<Self> {
        let mut values = values.iter();
        let entry = |&size: &i64| match size {
            DYNAMIC => values.next().map_or(Self::index(size), |&value| Self::Value(value)),
            _ => Self::index(size),
        };
        statics.iter().map(entry).collect()
    }

    /// The inverse of [`Folded::merge`].
    pub fn split(mixed: &[Self]) -> (List<i64>, List<Value>) {
        let size = |entry: &Self| match entry {
            Self::Constant(constant) => constant.as_i64().expect("an index list holds integers"),
            Self::Value(_) => DYNAMIC,
        };
        (mixed.iter().map(size).collect(), mixed.iter().filter_map(|entry| entry.as_value()).collect())
    }
}

impl From<Value> for Folded {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Attribute> for Folded {
    fn from(constant: Attribute) -> Self {
        Self::Constant(constant)
    }
}

/// What a fold function may return for the results of its op.
pub trait IntoFolded: sealed::IntoFolded {
    /// One entry for each result.
    fn into_folded(self) -> List<Folded>;
}

impl<T: Into<Folded>> IntoFolded for T {
    fn into_folded(self) -> List<Folded> {
        list![self.into()]
    }
}

impl IntoFolded for List<Folded> {
    fn into_folded(self) -> List<Folded> {
        self
    }
}

/// An op whose results may equal constants or values that already exist. Folding changes nothing, so an analysis can
/// ask what would follow if operands were constant.
pub trait Fold: Send + Sync {
    /// What each result equals, given the constant that each operand is known to be.
    fn fold(&self, ir: &Ir, op: Op, constants: &[Option<Attribute>]) -> Option<List<Folded>>;
}
interface!(Fold);

/// An op that can't be folded as a whole, but some of whose results are constant.
pub trait ConstantResults: Send + Sync {
    /// The constant of each result that has one.
    fn constant_results(&self, ir: &Ir, op: Op) -> List<Option<Attribute>>;
}
interface!(ConstantResults);

/// Gives the uses of each result that [`ConstantResults`] knows a new constant, made at the insertion point.
pub fn replace_constant_results(rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
    let constants = op.interface::<dyn ConstantResults>(rw)?.constant_results(rw, op);
    let mut rewritten = None;
    for (result, constant) in op.results(rw).into_iter().zip(constants) {
        if let Some(constant) = constant.filter(|_| !result.is_unused(rw))
            && let Some(constant) = materialize_constant(rw, op.def(rw).dialect(), constant, result.ty(rw))
        {
            rewritten = Some(rw.replace_all_uses(result, constant.result(rw, 0)));
        }
    }
    rewritten
}

/// An op that can be simplified by changing its operands or attributes. Tried where [`Fold`] finds nothing.
pub trait FoldInPlace: Send + Sync {
    /// Simplifies `op`, without creating or erasing any op.
    fn fold_in_place(&self, rw: &mut Rewriter, op: Op) -> Option<Rewritten>;
}
interface!(FoldInPlace);

/// A dialect that can turn the constants which its ops fold to into ops.
pub trait MaterializeConstant: Send + Sync {
    /// Creates, at the insertion point, a constant-like op whose result has type `ty` and equals `value`.
    fn materialize(&self, rw: &mut Rewriter, value: Attribute, ty: Type) -> Option<Op>;
}
interface!(MaterializeConstant);

/// Creates a constant as `dialect` would, at the insertion point.
pub fn materialize_constant(rw: &mut Rewriter, dialect: Name, value: Attribute, ty: Type) -> Option<Op> {
    rw.context().dialect_interface::<dyn MaterializeConstant>(dialect)?.materialize(rw, value, ty)
}

/// The constant that a constant-like op gives as `value`, directly or through ops that forward it.
pub fn constant_value(ir: &Ir, value: Value) -> Option<Attribute> {
    let op = value.producer(ir).filter(|op| op.has_trait(ir, Trait::ConstantLike))?;
    match op.interface::<dyn Fold>(ir)?.fold(ir, op, &[])?[..] {
        [Folded::Constant(constant)] => Some(constant),
        _ => None,
    }
}

/// The integer that a constant-like op gives as `value`, read as signed.
pub fn constant_int(ir: &Ir, value: Value) -> Option<i64> {
    constant_value(ir, value)?.as_i64()
}

/// The constant of each operand of `op` that has one.
pub fn constant_operands(ir: &Ir, op: Op) -> List<Option<Attribute>> {
    op.iter_operands(ir).map(|operand| constant_value(ir, operand)).collect()
}

/// What the results of `op` equal if its operands are `constants`, by its [`Fold`] model or its traits.
pub fn fold(ir: &Ir, op: Op, constants: &[Option<Attribute>]) -> Option<List<Folded>> {
    let by_model = op.interface::<dyn Fold>(ir).and_then(|model| model.fold(ir, op, constants));
    let folded = by_model.or_else(|| Some(fold_by_traits(ir, op)?.into_folded())).or_else(|| fold_cast(ir, op))?;
    // In a graph region, or in code that never runs, an op can be its own operand.
    let stands_in = |(entry, result): (&Folded, Value)| {
        entry.as_value().is_none_or(|value| value.defining_op(ir) != Some(op) && value.ty(ir) == result.ty(ir))
    };
    (folded.len() == op.result_count(ir) && folded.iter().zip(op.iter_results(ir)).all(stands_in)).then_some(folded)
}

/// cast(x) => x, if the types stay as they are.
fn fold_cast(ir: &Ir, op: Op) -> Option<List<Folded>> {
    op.interface::<dyn crate::Cast>(ir)?;
    let is_identity = op.operand_count(ir) > 0 && op.operand_types(ir) == op.result_types(ir);
    is_identity.then(|| op.iter_operands(ir).map(Folded::Value).collect())
}

fn fold_by_traits(ir: &Ir, op: Op) -> Option<Value> {
    let def = op.def(ir);
    if !def.has_trait(Trait::Idempotent) && !def.has_trait(Trait::Involution) {
        return None;
    }
    match op.operands(ir)[..] {
        [operand] => {
            let inner = operand.defining_op(ir).filter(|inner| inner.def(ir) == def)?;
            Some(if def.has_trait(Trait::Idempotent) { operand } else { inner.operand(ir, 0) })
        }
        [lhs, rhs] if lhs == rhs && def.has_trait(Trait::Idempotent) => Some(lhs),
        _ => None,
    }
}

/// Simplifies `op` in place: by its [`FoldInPlace`] model or, if it is commutative, by moving constants to the right.
pub fn fold_in_place(rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
    if let Some(rewritten) = op.interface::<dyn FoldInPlace>(rw).and_then(|model| model.fold_in_place(rw, op)) {
        return Some(rewritten);
    }
    let is_constant =
        |ir: &Ir, value: Value| value.defining_op(ir).is_some_and(|op| op.has_trait(ir, Trait::ConstantLike));
    if !op.has_trait(rw, Trait::Commutative) || op.iter_operands(rw).is_sorted_by_key(|value| is_constant(rw, value)) {
        return None;
    }
    let mut operands = op.operands(rw);
    operands.sort_by_key(|&value| is_constant(rw, value));
    Some(rw.set_operands(op, &operands))
}

/// Values for what `op` folded to. Constants are created at the insertion point; if one can't be, nothing changes.
pub fn materialize_folded(rw: &mut Rewriter, op: Op, folded: &[Folded]) -> Option<List<Value>> {
    let (mut values, mut created) = (List::new(), List::new());
    for (position, entry) in folded.iter().enumerate() {
        match *entry {
            Folded::Value(value) => values.push(value),
            Folded::Constant(constant) => {
                let (dialect, ty) = (op.def(rw).dialect(), op.result(rw, position).ty(rw));
                let Some(constant) = materialize_constant(rw, dialect, constant, ty) else {
                    rw.erase_all(&created);
                    return None;
                };
                created.push(constant);
                values.push(constant.result(rw, 0));
            }
        }
    }
    Some(values)
}

/// Folds an op that was just created and is not used yet. Returns what stands for its results: upstream's
/// `createOrFold` is `fold_new(rw, op)` after creating `op`.
pub fn fold_new(rw: &mut Rewriter, op: impl Into<Op>) -> List<Value> {
    let op = op.into();
    if !op.has_trait(rw, Trait::ConstantLike) {
        let try_fold = |ir: &Ir| fold(ir, op, &constant_operands(ir, op));
        let folded = try_fold(rw).or_else(|| fold_in_place(rw, op).and_then(|_| try_fold(rw)));
        if let Some(values) = folded.and_then(|folded| materialize_folded(rw, op, &folded)) {
            rw.replace(op, &values);
            return values;
        }
    }
    op.results(rw)
}

mod sealed {
    use super::{Folded, List};

    pub trait IntoFolded {}
    impl<T: Into<Folded>> IntoFolded for T {}
    impl IntoFolded for List<Folded> {}
}

//! What folds and patterns ask about the ops that define a vector.

use terrace_interfaces::{constant_int, constant_value};
use terrace_ir::{DYNAMIC, DenseElements, Ir, Op, Value};

use super::shape::{Dim, dims, part_type, sizes_of};
use super::{Broadcast, ConstantMask, CreateMask, Extract, POISON_INDEX, ShapeCast, Transpose};

/// How many ops a rewrite looks back through. This keeps long chains linear, and ends the cycles of graph regions.
pub(super) const MAX_CHAIN: usize = 1024;

/// `first`, and the ops of its kind that `next` leads to.
pub(super) fn chain<T: terrace_ir::TypedOp>(
    ir: &Ir,
    first: Value,
    next: impl Fn(T, &Ir) -> Value,
) -> impl Iterator<Item = T> {
    std::iter::successors(first.defined_by::<T>(ir), move |&op| next(op, ir).defined_by(ir)).take(MAX_CHAIN)
}

/// Whether every index is a constant that names an element.
pub(super) fn is_known(position: &[i64]) -> bool {
    !position.contains(&DYNAMIC) && !position.contains(&POISON_INDEX)
}

impl Extract {
    /// Whether it gives just what lies at its position, rather than wrap or unwrap a single element.
    pub(super) fn is_exact(self, ir: &Ir) -> bool {
        self.result(ir).ty(ir) == part_type(self.source(ir).ty(ir), self.static_position(ir).len())
    }

    /// Its position, if it is exact and that is known.
    pub(super) fn known_position(self, ir: &Ir) -> Option<&'static [i64]> {
        Some(self.static_position(ir)).filter(|position| is_known(position) && self.is_exact(ir))
    }
}

impl super::Insert {
    /// Whether its value has the type of what it replaces.
    pub(super) fn is_exact(self, ir: &Ir) -> bool {
        self.value_to_store(ir).ty(ir) == part_type(self.dest(ir).ty(ir), self.static_position(ir).len())
    }
}

impl Transpose {
    /// Whether it moves only dimensions of size 1, so that the elements keep their order.
    pub(super) fn keeps_order(self, ir: &Ir) -> bool {
        let dims = dims(self.vector(ir).ty(ir));
        self.permutation(ir).iter().filter(|&&dim| dims[dim as usize] != Dim::UNIT).is_sorted()
    }
}

/// The number that is broadcast to `vector`.
pub(super) fn splatted(ir: &Ir, vector: Value) -> Option<Value> {
    Some(vector.defined_by::<Broadcast>(ir)?.source(ir)).filter(|source| !source.ty(ir).is_vector())
}

/// What `vector` repeats, if it is a broadcast or a cast that only adds leading dimensions.
pub(super) fn repeated(ir: &Ir, vector: Value) -> Option<Value> {
    let op: Op = vector.defining_op(ir)?;
    let prepends = || dims(vector.ty(ir)).ends_with(&dims(op.operand(ir, 0).ty(ir)));
    (op.is::<Broadcast>(ir) || (op.is::<ShapeCast>(ir) && prepends())).then(|| op.operand(ir, 0))
}

pub(super) fn dense_value(ir: &Ir, vector: Value) -> Option<DenseElements> {
    constant_value(ir, vector)?.as_dense()
}

/// The value of every lane of `mask`, if they are known to be the same.
pub(super) fn uniform_mask(ir: &Ir, mask: Value) -> Option<bool> {
    if let Some(bounds) = mask.defined_by::<ConstantMask>(ir).map(|op| op.mask_dim_sizes(ir)) {
        let is_full = || bounds.iter().zip(sizes_of(ir, mask)).all(|(bound, size)| bound == size);
        return if bounds.contains(&0) { Some(false) } else { is_full().then_some(true) };
    }
    if let Some(op) = mask.defined_by::<CreateMask>(ir) {
        return op
            .iter_operands(ir)
            .any(|bound| constant_int(ir, bound).is_some_and(|bound| bound <= 0))
            .then_some(false);
    }
    Some(!dense_value(ir, mask)?.splat_value()?.as_int()?.is_zero())
}

//! The sizes of a tensor or memref.

use terrace_dialects_base::arith;
use terrace_interfaces::{ConditionallySpeculatable, Folded, constant_int, fold_new};
use terrace_ir::{Attribute, DYNAMIC, IntoValues, Ir, List, Op, Rewriter, Type, Value};

use super::shape_of;
use crate::{memref, tensor};

/// The size of one dimension of a tensor or memref: a constant if its type has one, or else a folded `dim` op.
pub fn dim_size(rw: &mut Rewriter, value: Value, dimension: usize) -> Folded {
    if let Some(&size) = shape_of(rw, value).get(dimension).filter(|&&size| size != DYNAMIC) {
        return Folded::index(size);
    }
    let dim = create_dim(rw, value, dimension);
    fold_new(rw, dim)[0].into()
}

/// A `tensor.dim` or a `memref.dim`.
pub(crate) fn create_dim(rw: &mut Rewriter, value: Value, dimension: usize) -> Op {
    let index = arith::constant_index(rw, dimension as i64);
    if value.ty(rw).is_tensor() {
        tensor::Dim::create(rw, value, index).into()
    } else {
        memref::Dim::create(rw, value, index).into()
    }
}

/// The size of each dimension of a ranked tensor or memref.
pub fn mixed_sizes(rw: &mut Rewriter, value: Value) -> List<Folded> {
    (0..shape_of(rw, value).len()).map(|dimension| dim_size(rw, value, dimension)).collect()
}

/// The dimension of `shaped` that `index` names, if it is known to have that one.
pub(crate) fn constant_dimension(ir: &Ir, shaped: Value, index: Option<i64>) -> Option<usize> {
    usize::try_from(index?).ok().filter(|&dimension| dimension < shape_of(ir, shaped).len())
}

/// The size of a dimension of `shaped`, which was made with an operand in `dynamic_sizes` for each `?`.
pub(crate) fn dynamic_size(ir: &Ir, shaped: Value, dynamic_sizes: &[Value], dimension: usize) -> Option<Folded> {
    Folded::merge(shape_of(ir, shaped), dynamic_sizes).get(dimension).copied()
}

/// rank(x) => a constant, if x is ranked.
pub(crate) fn fold_rank(op: Op, ir: &Ir, _: &[Option<Attribute>]) -> Option<Folded> {
    Some(Folded::index(op.operand(ir, 0).ty(ir).rank()? as i64))
}

/// A `dim` op can run anywhere only if the dimension is known to exist.
pub(crate) struct SpeculatableInRange;

impl ConditionallySpeculatable for SpeculatableInRange {
    fn is_speculatable(&self, ir: &Ir, op: Op) -> bool {
        constant_dimension(ir, op.operand(ir, 0), constant_int(ir, op.operand(ir, 1))).is_some()
    }
}

/// An entry of a shape operand as an index.
pub(crate) fn cast_to_index(rw: &mut Rewriter, size: Value) -> Value {
    if size.ty(rw).is_index() { size } else { arith::IndexCast::create(rw, Type::index(), size).into_values(rw)[0] }
}

//! Folds.

use terrace_interfaces::Folded;
use terrace_ir::{Attribute, DYNAMIC, Ir, Op, Rewriter, Rewritten, Type, TypedOp, Value};
use terrace_irdl::Natives;

use super::{
    Alloc, Alloca, AssumeAlignment, AtomicRMW, Cast, CollapseShape, Copy, Dealloc, Dim, DmaStart, DmaWait, ExpandShape,
    Load, MemorySpaceCast, Prefetch, Rank, ReinterpretCast, Store, SubView, Transpose, View,
};
use crate::shaped::{self, all_equal, drop_dims, replace_operands, shape_of, slice_of};

pub(super) fn bind(natives: &mut Natives) {
    natives.fold(fold_dim);
    natives.fold(fold_assume_alignment);
    natives.fold(fold_subview);
    natives.fold(fold_reinterpret_cast);
    natives.fold(fold_transpose);
    natives.fold(fold_view);
    natives.fold_for(Rank::NAME, shaped::fold_rank);
    natives.fold_for(ExpandShape::NAME, shaped::fold_reshape);
    natives.fold_for(CollapseShape::NAME, shaped::fold_reshape);
    natives.fold_in_place(cast_of_cast);
    natives.fold_in_place(memory_space_cast_of_cast);
    natives.fold_in_place(copy_of_cast);
    natives.fold_in_place(dim_of_cast);
    natives.fold_in_place(store_to_cast);
    natives.fold_in_place(reinterpret_of_view);
    natives.fold_in_place(transpose_of_transpose);
    for name in [AtomicRMW::NAME, Dealloc::NAME, DmaStart::NAME, DmaWait::NAME, Load::NAME, Prefetch::NAME] {
        natives.fold_in_place_for(name, |op: Op, rw| fold_casts(rw, op, None));
    }
}

/// The ranked memref that `value` was cast from.
pub(super) fn ranked_cast_source(ir: &Ir, value: Value) -> Option<Value> {
    Some(value.defined_by::<Cast>(ir)?.source(ir)).filter(|source| source.ty(ir).is_ranked_memref())
}

/// op(cast(x)) => op(x), for an op that takes any ranked memref, in each operand but the one at `kept`.
#[doc(hidden)]
pub fn fold_casts(rw: &mut Rewriter, op: Op, kept: Option<usize>) -> Option<Rewritten> {
    replace_operands(rw, op, |ir, position, operand| ranked_cast_source(ir, operand).filter(|_| Some(position) != kept))
}

/// store(v, cast(x)) => store(v, x). The value may be a memref too, but its type is fixed.
fn store_to_cast(op: Store, rw: &mut Rewriter) -> Option<Rewritten> {
    fold_casts(rw, op.into(), Some(0))
}

/// dim(cast(x), i) => dim(x, i), unless x has no dimensions.
fn dim_of_cast(op: Dim, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = ranked_cast_source(rw, op.source(rw)).filter(|&source| !shape_of(rw, source).is_empty())?;
    (source != op.source(rw)).then(|| op.set_source(rw, source))
}

/// cast(cast(x)) => cast(x), unless the first and the last type contradict each other.
fn cast_of_cast(op: Cast, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = ranked_cast_source(rw, op.source(rw))?;
    Cast::is_valid(source.ty(rw), op.dest(rw).ty(rw)).then(|| fold_casts(rw, op.into(), None))?
}

/// memory_space_cast(memory_space_cast(x)) => memory_space_cast(x)
fn memory_space_cast_of_cast(op: MemorySpaceCast, rw: &mut Rewriter) -> Option<Rewritten> {
    replace_operands(rw, op.into(), |ir, _, source| Some(source.defined_by::<MemorySpaceCast>(ir)?.source(ir)))
}

/// copy(cast(x), cast(y)) => copy(x, y), where that tells more about the shapes and they still agree.
fn copy_of_cast(op: Copy, rw: &mut Rewriter) -> Option<Rewritten> {
    replace_operands(rw, op.into(), |ir, position, operand| {
        let other = op.operand(ir, 1 - position).ty(ir);
        shaped::forgetful_cast_source(ir, operand).filter(|source| terrace_ir::shapes_compatible(source.ty(ir), other))
    })
}

/// dim(x, i) => the size in the type of x, or the one that x was made with.
fn fold_dim(op: Dim, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Folded> {
    let source = op.source(ir);
    let dimension = shaped::constant_dimension(ir, source, constants[1]?.as_i64())?;
    let size = shape_of(ir, source)[dimension];
    if size != DYNAMIC {
        return Some(Folded::index(size));
    }
    let producer = source.defining_op(ir)?;
    if let Some(subview) = producer.cast::<SubView>(ir) {
        return drop_dims(slice_of(ir, subview).sizes(), &subview.dropped_dims(ir)).get(dimension).copied();
    }
    let is_allocation = producer.is::<Alloc>(ir) || producer.is::<Alloca>(ir);
    let sizes = if is_allocation { producer.operand_group(ir, 0) } else { producer.cast::<View>(ir)?.sizes(ir) };
    shaped::dynamic_size(ir, source, &sizes, dimension)
}

/// assume_alignment(assume_alignment(x, n), n) => assume_alignment(x, n)
fn fold_assume_alignment(op: AssumeAlignment, ir: &Ir, _: &[Option<Attribute>]) -> Option<Value> {
    let inner = op.memref(ir).defined_by::<AssumeAlignment>(ir)?;
    (inner.alignment(ir) == op.alignment(ir)).then(|| op.memref(ir))
}

/// Whether two views of one buffer that have this type are the same.
fn is_fully_static(ty: Type) -> bool {
    let is_static = |(strides, offset): (terrace_ir::List<i64>, i64)| offset != DYNAMIC && !strides.contains(&DYNAMIC);
    ty.has_static_shape() && (ty.layout().is_none() || ty.strides_and_offset().is_some_and(is_static))
}

/// subview(x) => x, if it is all of x.
fn fold_subview(op: SubView, ir: &Ir, _: &[Option<Attribute>]) -> Option<Value> {
    let source = op.source(ir);
    if source.ty(ir) != op.result(ir).ty(ir) {
        return None;
    }
    let repeats_sizes = || {
        let (inner, slice) = (source.defined_by::<SubView>(ir)?, slice_of(ir, op));
        Some(shaped::same_slice(ir, &slice, &shaped::whole_slice(slice_of(ir, inner).sizes())))
    };
    (is_fully_static(source.ty(ir)) || repeats_sizes()?).then_some(source)
}

/// What `value` views, if a `reinterpret_cast` of it would see the same buffer.
fn viewed_buffer(ir: &Ir, value: Value) -> Option<Value> {
    let view = value.defining_op(ir)?;
    let starts_alike = || view.is::<SubView>(ir) && all_equal(ir, slice_of(ir, view).offsets(), 0);
    (view.is::<ReinterpretCast>(ir) || view.is::<Cast>(ir) || starts_alike()).then(|| view.operand(ir, 0))
}

/// reinterpret_cast(view(x)) => reinterpret_cast(x)
fn reinterpret_of_view(op: ReinterpretCast, rw: &mut Rewriter) -> Option<Rewritten> {
    let buffer = viewed_buffer(rw, op.source(rw)).filter(|&buffer| buffer != op.source(rw))?;
    Some(op.set_source(rw, buffer))
}

/// reinterpret_cast(x) => x, if both have the same type and that leaves nothing open.
fn fold_reinterpret_cast(op: ReinterpretCast, ir: &Ir, _: &[Option<Attribute>]) -> Option<Value> {
    let (source, ty) = (op.source(ir), op.result(ir).ty(ir));
    let is_same_view = source.ty(ir) == ty && is_fully_static(ty) && op.static_offsets(ir) == [0];
    (is_same_view && viewed_buffer(ir, source).is_none()).then_some(source)
}

/// transpose(x) => x, for the identity permutation.
fn fold_transpose(op: Transpose, ir: &Ir, _: &[Option<Attribute>]) -> Option<Value> {
    (op.permutation(ir).is_identity() && op.source(ir).ty(ir) == op.result(ir).ty(ir)).then(|| op.source(ir))
}

/// transpose(transpose(x)) => transpose(x)
fn transpose_of_transpose(op: Transpose, rw: &mut Rewriter) -> Option<Rewritten> {
    let inner = op.source(rw).defined_by::<Transpose>(rw).filter(|&inner| inner != op)?;
    let (source, permutation) = (inner.source(rw), op.permutation(rw).compose(inner.permutation(rw)));
    op.set_permutation(rw, permutation);
    Some(op.set_source(rw, source))
}

/// view(x, 0) => x, if both have the same static type.
fn fold_view(op: View, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Value> {
    let (source, ty) = (op.source(ir), op.result(ir).ty(ir));
    (source.ty(ir) == ty && ty.has_static_shape() && constants[1]?.as_i64() == Some(0)).then_some(source)
}

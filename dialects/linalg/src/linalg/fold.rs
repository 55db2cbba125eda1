//! Folds.

use terrace_dialects_core::memref;
use terrace_interfaces::{Folded, check_indexing};
use terrace_ir::{Attribute, DenseElements, Ir, List, Op, Rewriter, Rewritten, Type, TypedOp, Value};
use terrace_irdl::Natives;

use super::permutation::{is_identity, positions};
use super::{Generic, Index, Pack, Relayout, Softmax, StructuredOp, Transpose, UnPack};

pub(super) fn bind(natives: &mut Natives) {
    natives.fold_in_place_for(Generic::NAME, drop_memref_casts);
    natives.fold_in_place_for(Softmax::NAME, drop_memref_casts);
    natives.fold(counter_of_single_iteration);
    natives.fold(identity_transpose);
    natives.fold_for(Pack::NAME, relayout_of_splat);
    natives.fold_for(UnPack::NAME, relayout_of_splat);
}

/// op(memref.cast(x)) => op(x), if x is ranked and its sizes fit the other operands.
pub(super) fn drop_memref_casts(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = |operand: Value| {
        let source = operand.defined_by::<memref::Cast>(rw)?.source(rw);
        (source != operand && source.ty(rw).is_ranked_memref()).then_some(source)
    };
    op.iter_operands(rw).find_map(source)?;
    let operands: List<Value> = op.iter_operands(rw).map(|operand| source(operand).unwrap_or(operand)).collect();
    let types: List<Type> = operands.iter().map(|operand| operand.ty(rw)).collect();
    let fits = match StructuredOp::of(rw, op) {
        Some(nest) => check_indexing(&nest.indexing_maps(rw), &types).is_ok(),
        None => terrace_ir::shapes_compatible(types[0], types[1]),
    };
    fits.then(|| rw.set_operands(op, &operands))
}

/// index(loop) => 0, if the loop runs once.
fn counter_of_single_iteration(op: Index, ir: &Ir, _: &[Option<Attribute>]) -> Option<Folded> {
    let sizes = StructuredOp::of(ir, op.parent_op(ir)?)?.static_loop_sizes(ir);
    (sizes.get(op.dim(ir) as usize) == Some(&1)).then(|| Folded::index(0))
}

/// transpose(x, [0, 1, …]) => x
fn identity_transpose(op: Transpose, ir: &Ir, _: &[Option<Attribute>]) -> Option<Value> {
    let keeps_type = op.result_types(ir)[..] == [op.input(ir).ty(ir)];
    (keeps_type && is_identity(&positions(op.permutation(ir)))).then(|| op.input(ir))
}

/// pack(splat) => splat, if any padding is the same number; likewise unpack.
fn relayout_of_splat(op: Op, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Attribute> {
    let (element, ty) = (constants[0]?.as_dense()?.splat_value()?, op.result(ir, 0).ty(ir));
    let is_padded_alike = Relayout::of(ir, op)?.padding_value(ir).is_none() || constants[2] == Some(element);
    let fits = ty.has_static_shape() && ty.element_type() == op.operand(ir, 0).ty(ir).element_type();
    (is_padded_alike && fits).then(|| DenseElements::splat(ty, element).into())
}

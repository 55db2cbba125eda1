//! Verifiers of the ops that view a buffer under another type.

use terrace_ir::{DYNAMIC, Diagnostic, Ir, Op, Type, Value};
use terrace_irdl::Natives;

use super::layout::dropped_view_dims;
use super::verify::{verify_contiguous, verify_same_space};
use super::{Cast, CollapseShape, ExpandShape, MemorySpaceCast, ReinterpretCast, Reshape, SubView, Transpose};
use crate::shaped::{self, require, shape_of};

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_cast", verify_cast);
    natives.verifier("verify_memory_space_cast", verify_memory_space_cast);
    natives.verifier("verify_subview", verify_subview);
    natives.verifier("verify_reinterpret_cast", verify_reinterpret_cast);
    natives.verifier("verify_expand_shape", verify_expand_shape);
    natives.verifier("verify_collapse_shape", verify_collapse_shape);
    natives.verifier("verify_reshape", verify_reshape);
    natives.verifier("verify_transpose", verify_transpose);
    natives.verifier("verify_view", verify_view);
}

fn verify_cast(op: Cast, ir: &Ir) -> Result<(), Diagnostic> {
    let (source, dest) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    require!(op, ir, Cast::is_valid(source, dest), "cannot cast '{source}' to '{dest}'");
    Ok(())
}

fn verify_memory_space_cast(op: MemorySpaceCast, ir: &Ir) -> Result<(), Diagnostic> {
    let (source, dest) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    let keeps_view = source.shape() == dest.shape() && source.layout() == dest.layout();
    require!(op, ir, keeps_view, "can change only the memory space, but goes from '{source}' to '{dest}'");
    Ok(())
}

fn verify_subview(op: SubView, ir: &Ir) -> Result<(), Diagnostic> {
    verify_same_space(ir, op.into())?;
    let slice = shaped::verify_slice(ir, op.into(), op.source(ir), op.result(ir))?;
    let (source, result) = (op.source(ir).ty(ir), op.result(ir).ty(ir));
    let Some(full) = SubView::infer_type(source, &slice) else {
        return Err(op.error(ir, format!("needs a strided source, but got '{source}'")));
    };
    let offset = |ty: Type| Some(ty.strides_and_offset()?.1);
    let fits = offset(full) == offset(result) && dropped_view_dims(full, result).is_some();
    require!(op, ir, fits, "expected the layout of '{full}', less any dimensions of size 1, but got '{result}'");
    Ok(())
}

/// Whether each static entry of a type is the one that the op gives.
fn is_given(in_type: &[i64], given: &[i64]) -> bool {
    in_type.iter().zip(given).all(|(&entry, &given)| entry == DYNAMIC || entry == given)
}

fn verify_reinterpret_cast(op: ReinterpretCast, ir: &Ir) -> Result<(), Diagnostic> {
    verify_same_space(ir, op.into())?;
    let (ty, shape) = (op.result(ir).ty(ir), shape_of(ir, op.result(ir)));
    shaped::verify_slice_lists(ir, op.into(), [1, shape.len(), shape.len()])?;
    let (strides, offset) = ty.strides_and_offset().unwrap_or_default();
    require!(op, ir, is_given(shape, op.static_sizes(ir)), "has sizes that contradict the result type '{ty}'");
    require!(
        op,
        ir,
        is_given(&[offset], op.static_offsets(ir)),
        "has an offset that contradicts the result type '{ty}'"
    );
    require!(op, ir, is_given(&strides, op.static_strides(ir)), "has strides that contradict the result type '{ty}'");
    Ok(())
}

/// Checks that only dimensions of size 1 lie between `expanded` and a `collapsed` of rank 0.
fn verify_single_element(ir: &Ir, op: Op, expanded: Value, collapsed: Value) -> Result<(), Diagnostic> {
    let fits = !shape_of(ir, collapsed).is_empty() || shape_of(ir, expanded).iter().all(|&size| size == 1);
    require!(op, ir, fits, "reshapes to or from rank 0, so each size of '{}' must be 1", expanded.ty(ir));
    Ok(())
}

fn verify_result_type(ir: &Ir, op: Op, expected: Option<Type>) -> Result<(), Diagnostic> {
    let (source, result) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    let expected = expected.ok_or_else(|| op.error(ir, format!("merges dimensions of '{source}' that have gaps")))?;
    require!(op, ir, result == expected, "expected the result type '{expected}', but got '{result}'");
    Ok(())
}

fn verify_expand_shape(op: ExpandShape, ir: &Ir) -> Result<(), Diagnostic> {
    let (source, result) = (op.src(ir), op.result(ir));
    let groups = shaped::verify_groups(ir, op.into(), op.reassociation(ir), result, source)?;
    verify_single_element(ir, op.into(), result, source)?;
    verify_result_type(ir, op.into(), shaped::expanded_type(source.ty(ir), &groups, shape_of(ir, result)))?;
    shaped::verify_output_shape(ir, op.into(), op.static_output_shape(ir))?;
    let fits = is_given(shape_of(ir, result), op.static_output_shape(ir));
    require!(op, ir, fits, "has an output shape that contradicts the result type '{}'", result.ty(ir));
    Ok(())
}

fn verify_collapse_shape(op: CollapseShape, ir: &Ir) -> Result<(), Diagnostic> {
    let (source, result) = (op.src(ir), op.result(ir));
    let groups = shaped::verify_groups(ir, op.into(), op.reassociation(ir), source, result)?;
    verify_single_element(ir, op.into(), source, result)?;
    verify_result_type(ir, op.into(), shaped::collapsed_type(source.ty(ir), &groups))
}

fn verify_reshape(op: Reshape, ir: &Ir) -> Result<(), Diagnostic> {
    verify_contiguous(ir, op.into())?;
    shaped::verify_shape_operand(ir, op.into())
}

fn verify_transpose(op: Transpose, ir: &Ir) -> Result<(), Diagnostic> {
    let (source, result, permutation) = (op.source(ir).ty(ir), op.result(ir).ty(ir), op.permutation(ir));
    let permutes = permutation.is_permutation() && source.rank() == Some(permutation.result_count());
    require!(op, ir, permutes, "expected a permutation of the dimensions of '{source}', but got {permutation}");
    let view = |ty: Type| (ty.shape(), ty.element_type(), ty.memory_space(), ty.strides_and_offset());
    let expected = Transpose::infer_type(source, permutation).unwrap_or(result);
    require!(op, ir, view(result) == view(expected), "expected a result type like '{expected}', but got '{result}'");
    Ok(())
}

fn verify_view(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    verify_contiguous(ir, op)?;
    verify_same_space(ir, op)
}

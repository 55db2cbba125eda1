//! Verifiers.

use terrace_ir::{DYNAMIC, Diagnostic, Ir, List, Op, Type, TypedOp, Value, shapes_compatible};
use terrace_irdl::Natives;

use super::{CollapseShape, Concat, ExpandShape, ExtractSlice, Gather, Pad, Scatter};
use crate::scf;
use crate::shaped::{self, drop_dims, require, shape_of};

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_generate", verify_element_body);
    natives.verifier("verify_pad", verify_pad);
    natives.verifier("verify_concat", verify_concat);
    natives.verifier("verify_expand_shape", verify_expand_shape);
    natives.verifier("verify_collapse_shape", verify_collapse_shape);
    natives.verifier("verify_reshape", |op: Op, ir| shaped::verify_shape_operand(ir, op));
    natives.verifier("verify_gather", verify_gather);
    natives.verifier("verify_scatter", verify_scatter);
    natives.verifier("verify_extract_slice", verify_extract_slice);
    natives.verifier("verify_insert_slice", verify_insert_slice);
    natives.verifier("verify_parallel_insert_slice", verify_parallel_insert_slice);
}

/// Checks that the body of `op` maps the indices of an element of its result to that element.
fn verify_element_body(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let (result, body) = (op.result(ir, 0), op.region(ir, 0));
    let (rank, arguments) = (shape_of(ir, result).len(), body.arguments(ir));
    let takes_indices = arguments.len() == rank && arguments.iter().all(|argument| argument.ty(ir).is_index());
    require!(op, ir, takes_indices, "expected its body to take {rank} arguments of type 'index'");
    let element = result.ty(ir).element_or_self();
    let yielded = body.ops(ir).last().map(|last| last.operand_types(ir)).unwrap_or_default();
    require!(op, ir, yielded[..] == [element], "expected its body to yield a '{element}', but got {yielded:?}");
    Ok(())
}

fn verify_pad(op: Pad, ir: &Ir) -> Result<(), Diagnostic> {
    let (ty, inferred) =
        (op.result(ir).ty(ir), Pad::infer_type(op.source(ir).ty(ir), op.static_low(ir), op.static_high(ir)));
    let mut sizes = shape_of(ir, op.result(ir)).iter().zip(inferred.shape().unwrap_or_default());
    let fits = sizes.all(|(&size, &inferred)| size == inferred || inferred == DYNAMIC);
    require!(op, ir, fits, "has the result type '{ty}', but the padding gives a '{inferred}'");
    verify_element_body(op.into(), ir)
}

fn verify_concat(op: Concat, ir: &Ir) -> Result<(), Diagnostic> {
    let (ty, dim, rank) = (op.result(ir).ty(ir), op.dim(ir), shape_of(ir, op.result(ir)).len());
    let Some(dimension) = usize::try_from(dim).ok().filter(|&dimension| dimension < rank) else {
        return Err(op.error(ir, format!("joins along dimension {dim}, but the result has rank {rank}")));
    };
    let Some(inferred) = Concat::infer_type(dimension, &op.operand_types(ir)) else {
        return Err(op.error(ir, format!("needs inputs of rank {rank} whose sizes differ only in dimension {dim}")));
    };
    require!(op, ir, shapes_compatible(ty, inferred), "has the result type '{ty}', but its inputs give a '{inferred}'");
    Ok(())
}

fn verify_expand_shape(op: ExpandShape, ir: &Ir) -> Result<(), Diagnostic> {
    shaped::verify_output_shape(ir, op.into(), op.static_output_shape(ir))?;
    shaped::verify_groups(ir, op.into(), op.reassociation(ir), op.result(ir), op.src(ir)).map(drop)
}

fn verify_collapse_shape(op: CollapseShape, ir: &Ir) -> Result<(), Diagnostic> {
    shaped::verify_groups(ir, op.into(), op.reassociation(ir), op.src(ir), op.result(ir)).map(drop)
}

/// Checks that `slices` has the type of the slices of `whole` at the coordinates in `indices`, which are along `dims`.
fn verify_coordinates(ir: &Ir, op: Op, dims: &[i64], [whole, indices, slices]: [Value; 3]) -> Result<(), Diagnostic> {
    let (shape, count) = (shape_of(ir, whole), dims.len());
    let is_increasing = count > 0 && dims.is_sorted_by(|a, b| a < b) && dims[0] >= 0;
    let are_dimensions = is_increasing && dims[count - 1] < shape.len() as i64;
    require!(
        op,
        ir,
        are_dimensions,
        "expected some dimensions of '{}' in increasing order, but got {dims:?}",
        whole.ty(ir)
    );
    let Some((_, batch)) = shape_of(ir, indices).split_last().filter(|(last, _)| **last == count as i64) else {
        return Err(op.error(ir, format!("expected the last dimension of its indices to have size {count}")));
    };
    let is_picked: List<bool> =
        (0..shape.len() as i64).map(|dimension| dims.binary_search(&dimension).is_ok()).collect();
    let with_units: List<i64> =
        shape.iter().zip(&is_picked).map(|(&size, &picked)| if picked { 1 } else { size }).collect();
    let batched = |slice: &[i64]| -> Type { whole.ty(ir).with_shape(&[batch, slice].concat()) };
    let (full, reduced, ty) = (batched(&with_units), batched(&drop_dims(shape, &is_picked)), slices.ty(ir));
    require!(
        op,
        ir,
        ty == full || ty == reduced,
        "expected the slices to be a '{full}' or a '{reduced}', but got '{ty}'"
    );
    Ok(())
}

fn verify_gather(op: Gather, ir: &Ir) -> Result<(), Diagnostic> {
    verify_coordinates(ir, op.into(), op.gather_dims(ir), [op.source(ir), op.indices(ir), op.result(ir)])
}

fn verify_scatter(op: Scatter, ir: &Ir) -> Result<(), Diagnostic> {
    require!(op, ir, op.unique(ir), "must promise with 'unique' that no coordinates repeat");
    verify_coordinates(ir, op.into(), op.scatter_dims(ir), [op.dest(ir), op.indices(ir), op.source(ir)])
}

fn verify_extract_slice(op: ExtractSlice, ir: &Ir) -> Result<(), Diagnostic> {
    shaped::verify_slice(ir, op.into(), op.source(ir), op.result(ir)).map(drop)
}

fn verify_insert_slice(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    shaped::verify_slice(ir, op, op.operand(ir, 1), op.operand(ir, 0)).map(drop)
}

fn verify_parallel_insert_slice(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let combines = |parent: Op| parent.is::<scf::InParallel>(ir) || !parent.def(ir).is_registered();
    require!(op, ir, op.parent_op(ir).is_some_and(combines), "must be directly inside '{}'", scf::InParallel::NAME);
    verify_insert_slice(op, ir)
}

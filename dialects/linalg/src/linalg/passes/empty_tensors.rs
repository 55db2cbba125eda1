//! Parts and reshapes of empty tensors are empty tensors.

use terrace_dialects_core::shaped::{self, Reshape};
use terrace_dialects_core::{affine, tensor};
use terrace_interfaces::{Folded, PatternSet};
use terrace_ir::{AffineExpr, List, Op, Rewriter, Rewritten, TypedOp, Value};

/// Adds the patterns that replace a slice, a reshape or a concatenation of `tensor.empty` ops with one.
pub fn add_empty_tensor_patterns(patterns: &mut PatternSet) {
    patterns.add(slice_of_empty);
    patterns.add_for(tensor::ExpandShape::NAME, reshape_of_empty);
    patterns.add_for(tensor::CollapseShape::NAME, reshape_of_empty);
    patterns.add(concat_of_empties);
}

fn replace_with_empty(rw: &mut Rewriter, op: Op, sizes: &[Folded]) -> Rewritten {
    let ((shape, dynamic), ty) = (Folded::split(sizes), op.result(rw, 0).ty(rw));
    let empty = tensor::Empty::create(rw, ty.with_shape(&shape), &dynamic);
    shaped::replace_with_cast(rw, op, empty)
}

/// Combines the sizes of the `dimensions` of some tensors by `join`.
fn combined_size(
    rw: &mut Rewriter,
    dimensions: impl Iterator<Item = (Value, usize)>,
    join: fn(AffineExpr, AffineExpr) -> AffineExpr,
) -> Folded {
    let sizes: List<Folded> = dimensions.map(|(value, dimension)| shaped::dim_size(rw, value, dimension)).collect();
    let combined = (0..sizes.len() as u32).map(AffineExpr::symbol).reduce(join);
    combined.map_or(Folded::index(1), |expr| affine::folded_expr(rw, expr, &sizes))
}

/// extract_slice(empty) => empty
fn slice_of_empty(op: tensor::ExtractSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    op.source(rw).defined_by::<tensor::Empty>(rw)?;
    let sizes = shaped::drop_dims(&shaped::slice_of(rw, op).sizes, &op.dropped_dims(rw));
    Some(replace_with_empty(rw, *op, &sizes))
}

/// reshape(empty) => empty
fn reshape_of_empty(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    op.operand(rw, 0).defined_by::<tensor::Empty>(rw)?;
    let Reshape { source, groups, output_shape, .. } = Reshape::of(rw, op)?;
    let product =
        |group: std::ops::Range<usize>| combined_size(rw, group.map(|dimension| (source, dimension)), |a, b| a * b);
    let sizes = output_shape.unwrap_or_else(|| groups.groups().map(product).collect());
    Some(replace_with_empty(rw, op, &sizes))
}

/// concat(empty, empty) => empty
fn concat_of_empties(op: tensor::Concat, rw: &mut Rewriter) -> Option<Rewritten> {
    let (inputs, joined) = (op.operands(rw), op.dim(rw) as usize);
    inputs.iter().all(|input| input.defined_by::<tensor::Empty>(rw).is_some()).then_some(())?;
    let mut sizes = shaped::mixed_sizes(rw, *inputs.first()?);
    sizes[joined] = combined_size(rw, inputs.iter().map(|&input| (input, joined)), |a, b| a + b);
    Some(replace_with_empty(rw, *op, &sizes))
}

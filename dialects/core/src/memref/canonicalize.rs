//! The canonicalization patterns, and those of `copy`, `dim` and the reshapes.

use terrace_interfaces::{PatternSet, constant_int};
use terrace_ir::{Ir, Rewriter, Rewritten, TypedOp, Value};

use super::{Cast, CollapseShape, Copy, Dim, ExpandShape, Load, Reshape, alloca_scope, allocation, metadata, subview};
use crate::shaped::{self, shape_of};

pub(super) fn populate(patterns: &mut PatternSet) {
    allocation::populate(patterns);
    alloca_scope::populate(patterns);
    metadata::populate(patterns);
    subview::populate(patterns);
    shaped::add_reshape_patterns(patterns, ExpandShape::NAME, CollapseShape::NAME);
    patterns.add_for(CollapseShape::NAME, shaped::collapse_of_cast);
    patterns.add(expand_of_cast);
    patterns.add(copy_of_nothing);
    patterns.add(dim_of_reshape);
}

/// A copy of no elements, or of a buffer to itself, goes.
fn copy_of_nothing(op: Copy, rw: &mut Rewriter) -> Option<Rewritten> {
    let is_empty = op.iter_operands(rw).any(|buffer| shape_of(rw, buffer).contains(&0));
    (is_empty || op.source(rw) == op.target(rw)).then(|| rw.erase(op))
}

/// dim(reshape(x, shape), i) => load(shape, i), right after the reshape, since the shape may change later.
fn dim_of_reshape(op: Dim, rw: &mut Rewriter) -> Option<Rewritten> {
    let (reshape, index) = (op.source(rw).defined_by::<Reshape>(rw)?, op.index(rw));
    // A load that moves out of a branch or a loop must not be out of bounds.
    let is_safe = op.parent_block(rw) == reshape.parent_block(rw)
        || shaped::constant_dimension(rw, op.source(rw), constant_int(rw, index)).is_some();
    if !is_safe || !is_defined_before(rw, index, reshape) {
        return None;
    }
    rw.position_after(reshape);
    let size = Load::create(rw, reshape.shape(rw), &[index]).result(rw);
    let size = shaped::cast_to_index(rw, size);
    Some(rw.replace(op, size))
}

/// Whether `value` comes before `reshape` in its block, or in a block around it.
fn is_defined_before(ir: &Ir, value: Value, reshape: Reshape) -> bool {
    let ancestor = value.parent_block(ir).and_then(|block| block.ancestor_of(ir, reshape.into()));
    ancestor.is_some_and(|ancestor| value.defining_op(ir).is_none_or(|producer| producer.is_before(ir, ancestor)))
}

/// expand_shape(cast(x)) => cast(expand_shape(x)), if the output shape has constants for all that is static in x.
fn expand_of_cast(op: ExpandShape, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = shaped::forgetful_cast_source(rw, op.src(rw))?;
    let shaped::Reshape { groups, output_shape, result, .. } = shaped::Reshape::of(rw, op.into())?;
    let mut sizes = output_shape?;
    shaped::fold_constants(rw, &mut sizes, 0);
    let shape = shaped::static_sizes(&sizes);
    let is_shape = |&size: &i64| size >= 0 || size == terrace_ir::DYNAMIC;
    if !shape.iter().all(is_shape) || groups.collapse_shape(&shape)[..] != *shape_of(rw, source) {
        return None;
    }
    let ty = shaped::expanded_type(source.ty(rw), &groups, &shape).filter(|&ty| Cast::is_valid(ty, result.ty(rw)))?;
    if ty == result.ty(rw) {
        return Some(op.set_src(rw, source));
    }
    let expanded = shaped::expand(rw, ty, source, &groups, &sizes);
    Some(shaped::replace_with_cast(rw, op, expanded))
}

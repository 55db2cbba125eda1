//! Canonical forms of `expand_shape` and `collapse_shape`.

use terrace_interfaces::{Folded, PatternSet};
use terrace_ir::{DYNAMIC, Op, Rewriter, Rewritten, TypedOp};

use super::{CollapseShape, ExpandShape, FromElements, Splat};
use crate::shaped::{self, Reshape, shape_of};

pub(super) fn populate(patterns: &mut PatternSet) {
    shaped::add_reshape_patterns(patterns, ExpandShape::NAME, CollapseShape::NAME);
    patterns.add(expand_of_cast);
    for name in [ExpandShape::NAME, CollapseShape::NAME] {
        patterns.add_for(name, reshape_of_elements);
    }
    patterns.add_for(CollapseShape::NAME, shaped::collapse_of_cast);
}

/// reshape(splat(x)) => splat(x), and likewise from_elements, for static shapes.
fn reshape_of_elements(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, ty) = (op.operand(rw, 0), op.result(rw, 0).ty(rw));
    let producer =
        source.producer(rw).filter(|producer| producer.is::<Splat>(rw) || producer.is::<FromElements>(rw))?;
    if ty.element_count()? != source.ty(rw).element_count()? {
        return None;
    }
    let reshaped = match producer.cast::<Splat>(rw) {
        Some(splat) => Splat::create(rw, ty, splat.input(rw), &[]).aggregate(rw),
        None => FromElements::create(rw, ty, &producer.operands(rw)).result(rw),
    };
    Some(rw.replace(op, reshaped))
}

/// expand_shape(cast(x)) => cast(expand_shape(cast(x))), with the constant sizes of what is static in x made static.
fn expand_of_cast(op: ExpandShape, rw: &mut Rewriter) -> Option<Rewritten> {
    let known = shape_of(rw, shaped::forgetful_cast_source(rw, op.src(rw))?);
    let Reshape { source, result, groups, output_shape } = Reshape::of(rw, op.into())?;
    let in_type = |(&size, given): (&i64, Folded)| if size == DYNAMIC { given } else { Folded::index(size) };
    let mut sizes: terrace_ir::List<_> = shape_of(rw, result).iter().zip(output_shape?).map(in_type).collect();
    let mut changed = false;
    for (group, _) in groups.groups().zip(known).filter(|(_, size)| **size != DYNAMIC) {
        changed |= shaped::fold_constants(rw, &mut sizes[group], 0);
    }
    let shape = shaped::static_sizes(&sizes);
    if !changed || shape.iter().any(|&size| size < 0 && size != DYNAMIC) {
        return None;
    }
    let source = shaped::cast_to(rw, source, source.ty(rw).with_shape(&groups.collapse_shape(&shape)));
    let expanded = shaped::expand(rw, result.ty(rw).with_shape(&shape), source, &groups, &sizes);
    Some(shaped::replace_with_cast(rw, op, expanded))
}

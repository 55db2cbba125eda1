//! The canonicalization patterns, and those of `dim`, `empty`, `generate` and `concat`.

use terrace_interfaces::{DestinationStyle, Folded, PatternSet, constant_int};
use terrace_ir::{DYNAMIC, List, Rewriter, Rewritten, Type};

use super::{Cast, Concat, Dim, Empty, Extract, Generate, Reshape, casts, elements, padding, reshapes, slices};
use crate::shaped::{self, is_as_static_as, refine_shape, replace_with_cast, shape_of};

pub(super) fn populate(patterns: &mut PatternSet) {
    casts::populate(patterns);
    elements::populate(patterns);
    padding::populate(patterns);
    reshapes::populate(patterns);
    slices::populate(patterns);
    patterns.add(dim_of_cast);
    patterns.add(dim_of_destination);
    patterns.add(dim_of_reshape);
    patterns.add(dim_of_empty);
    patterns.add(cast_of_empty);
    patterns.add(empty_of_constant_size);
    patterns.add(generate_of_constant_size);
    patterns.add(concat_of_one);
    patterns.add(refine_concat_inputs);
    patterns.add(refine_concat_result);
}

/// dim(cast(x), i) => dim(x, i), unless x has no dimensions.
fn dim_of_cast(op: Dim, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = op.source(rw).defined_by::<Cast>(rw)?.source(rw);
    if source.ty(rw).rank() == Some(0) || source == op.source(rw) {
        return None;
    }
    let dim = Dim::create(rw, source, op.index(rw));
    Some(rw.replace(op, dim))
}

/// dim(op(… outs(x)), i) => dim(x, i)
fn dim_of_destination(op: Dim, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, producer) = (op.source(rw), op.source(rw).producer(rw)?);
    let init = producer.interface::<dyn DestinationStyle>(rw)?.tied_init(rw, producer, source).value(rw);
    (init != source).then(|| op.set_source(rw, init))
}

/// dim(reshape(x, shape), i) => extract(shape, i)
fn dim_of_reshape(op: Dim, rw: &mut Rewriter) -> Option<Rewritten> {
    let shape = op.source(rw).defined_by::<Reshape>(rw)?.shape(rw);
    let size = Extract::create(rw, shape, &[op.index(rw)]).result(rw);
    let size = shaped::cast_to_index(rw, size);
    Some(rw.replace(op, size))
}

/// dim(empty(n), 0) => n
fn dim_of_empty(op: Dim, rw: &mut Rewriter) -> Option<Rewritten> {
    let empty = op.source(rw).defined_by::<Empty>(rw)?;
    let dimension = shaped::constant_dimension(rw, op.source(rw), constant_int(rw, op.index(rw)))?;
    let size = empty.mixed_sizes(rw)[dimension].as_value()?;
    Some(rw.replace(op, size))
}

/// cast(empty) => empty, if the cast has the more static type.
fn cast_of_empty(op: Cast, rw: &mut Rewriter) -> Option<Rewritten> {
    let (empty, ty) = (op.source(rw).defined_by::<Empty>(rw)?, op.dest(rw).ty(rw));
    let shape = ty.shape().filter(|_| is_as_static_as(ty, op.source(rw).ty(rw)))?;
    let still_dynamic = |(size, &known): (Folded, &i64)| size.as_value().filter(|_| known == DYNAMIC);
    let sizes: List<_> = empty.mixed_sizes(rw).into_iter().zip(shape).filter_map(still_dynamic).collect();
    let refined = Empty::create(rw, ty, &sizes);
    Some(rw.replace(op, refined))
}

/// empty(%c4) : tensor<?xf32> => cast(empty() : tensor<4xf32>)
fn empty_of_constant_size(op: Empty, rw: &mut Rewriter) -> Option<Rewritten> {
    let (ty, sizes) = refine_shape(rw, op.result(rw).ty(rw), &op.dynamic_sizes(rw))?;
    let refined = Empty::create(rw, ty, &sizes);
    Some(replace_with_cast(rw, op, refined))
}

/// generate(%c4) : tensor<?xf32> => cast(generate() : tensor<4xf32>)
fn generate_of_constant_size(op: Generate, rw: &mut Rewriter) -> Option<Rewritten> {
    let (ty, sizes) = refine_shape(rw, op.result(rw).ty(rw), &op.dynamic_extents(rw))?;
    let refined = Generate::create(rw, ty, &sizes);
    rw.move_blocks(op.body(rw), refined.body(rw), None);
    Some(replace_with_cast(rw, op, refined))
}

/// concat(x) => cast(x)
fn concat_of_one(op: Concat, rw: &mut Rewriter) -> Option<Rewritten> {
    (op.operand_count(rw) == 1).then(|| replace_with_cast(rw, op, op.operand(rw, 0)))
}

/// Each input is cast to the sizes that the other inputs show it to have.
fn refine_concat_inputs(op: Concat, rw: &mut Rewriter) -> Option<Rewritten> {
    let dimension = op.dim(rw) as usize;
    let joined = Concat::infer_type(dimension, &op.operand_types(rw))?;
    let (mut shape, mut rewritten) = (List::from_slice(joined.shape()?), None);
    for (position, input) in op.inputs(rw).into_iter().enumerate() {
        shape[dimension] = shape_of(rw, input)[dimension];
        if shape[..] != *shape_of(rw, input) {
            let refined = shaped::cast_to(rw, input, input.ty(rw).with_shape(&shape));
            rewritten = Some(rw.set_operand(op, position, refined));
        }
    }
    rewritten
}

/// concat(…) => cast(concat(…)), if the inputs tell more than the type of the result.
fn refine_concat_result(op: Concat, rw: &mut Rewriter) -> Option<Rewritten> {
    let (ty, inferred) = (op.result(rw).ty(rw), Concat::infer_type(op.dim(rw) as usize, &op.operand_types(rw))?);
    let inferred: Type = ty.with_shape(inferred.shape()?);
    if is_as_static_as(ty, inferred) {
        return None;
    }
    let refined = Concat::create(rw, inferred, &op.inputs(rw), op.dim(rw));
    Some(replace_with_cast(rw, op, refined))
}

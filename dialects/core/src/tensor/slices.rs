//! Canonical forms of `extract_slice`, `insert_slice` and `parallel_insert_slice`.

use terrace_interfaces::{Folded, PatternSet, Slice};
use terrace_ir::{DYNAMIC, InsertionPoint, Ir, List, Op, Rewriter, Rewritten, TypedOp, Value};

use super::{Cast, ExtractSlice, InsertSlice, ParallelInsertSlice};
use crate::shaped::{
    self, fold_slice_constants, forgetful_cast_source, has_constant_operand, is_in_bounds, replace_with_cast, shape_of,
    slice_of, static_sizes,
};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(cast_of_extract_slice);
    patterns.add(extract_slice_of_constants);
    patterns.add(extract_slice_of_cast);
    for name in [InsertSlice::NAME, ParallelInsertSlice::NAME] {
        patterns.add_for(name, insert_slice_of_constants);
        patterns.add_for(name, insert_slice_of_cast);
    }
}

/// Writes the static sizes of `shape` into the dimensions of `slice` that are not `dropped`.
fn adopt_sizes<'a>(slice: &mut Slice, dropped: &[bool], shape: impl IntoIterator<Item = &'a i64>) {
    let kept = slice.sizes_mut().iter_mut().zip(dropped).filter(|(_, dropped)| !**dropped);
    for ((size, _), &known) in kept.zip(shape).filter(|(_, known)| **known != DYNAMIC) {
        *size = Folded::index(known);
    }
}

/// cast(extract_slice(x)) => extract_slice(x), with the static sizes of the cast.
fn cast_of_extract_slice(op: Cast, rw: &mut Rewriter) -> Option<Rewritten> {
    let (extract, ty) = (op.source(rw).defined_by::<ExtractSlice>(rw)?, op.dest(rw).ty(rw));
    if !shaped::is_as_static_as(ty, op.source(rw).ty(rw)) || ty == op.source(rw).ty(rw) {
        return None;
    }
    let (source, mut slice) = (extract.source(rw), slice_of(rw, extract));
    adopt_sizes(&mut slice, &extract.dropped_dims(rw), ty.shape()?);
    let refined = is_in_bounds(&slice, shape_of(rw, source)).then(|| ExtractSlice::build_as(rw, ty, source, &slice))?;
    Some(rw.replace(op, refined))
}

/// extract_slice(x)[%c0][%c4][%c1] => cast(extract_slice(x)[0][4][1])
fn extract_slice_of_constants(op: ExtractSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = op.source(rw);
    let slice = fold_slice_constants(rw, op.into(), source)?;
    let ty = ExtractSlice::infer_reduced_type(source.ty(rw), &slice, &op.dropped_dims(rw));
    let refined = ExtractSlice::build_as(rw, ty, source, &slice);
    Some(replace_with_cast(rw, op, refined))
}

/// extract_slice(cast(x)) => extract_slice(x), if x has the more static type.
fn extract_slice_of_cast(op: ExtractSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = forgetful_cast_source(rw, op.source(rw)).filter(|_| !has_constant_operand(rw, op.into()))?;
    let (slice, ty) = (slice_of(rw, op), op.result(rw).ty(rw));
    let direct = is_in_bounds(&slice, shape_of(rw, source)).then(|| ExtractSlice::build_as(rw, ty, source, &slice))?;
    Some(rw.replace(op, direct))
}

/// The source and the destination of either kind of insertion, and the dimensions that the source leaves out.
pub(super) fn insertion(ir: &Ir, op: Op) -> Option<(Value, Value, List<bool>)> {
    let (source, dest) = (op.operand(ir, 0), op.operand(ir, 1));
    Some((source, dest, shaped::dropped_dims(&static_sizes(slice_of(ir, op).sizes()), shape_of(ir, source))?))
}

/// Where the operands of an insertion can be computed: a parallel one is in a region that holds nothing else.
pub(super) fn operand_point(ir: &Ir, op: Op) -> InsertionPoint {
    InsertionPoint::Before(op.parent_op(ir).filter(|_| op.is::<ParallelInsertSlice>(ir)).unwrap_or(op))
}

/// Replaces an insertion with another of its kind.
pub(super) fn reinsert(rw: &mut Rewriter, op: Op, source: Value, dest: Value, slice: &Slice) -> Rewritten {
    let inserted: Op = if op.is::<InsertSlice>(rw) {
        InsertSlice::build(rw, source, dest, slice).into()
    } else {
        ParallelInsertSlice::build(rw, source, dest, slice).into()
    };
    replace_with_cast(rw, op, inserted)
}

/// insert_slice(x, y)[%c0][%c4][%c1] => insert_slice(cast(x), y)[0][4][1]
fn insert_slice_of_constants(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let slice = fold_slice_constants(rw, op, op.operand(rw, 1))?;
    let (source, dest, dropped) = insertion(rw, op)?;
    let ty = ExtractSlice::infer_reduced_type(dest.ty(rw), &slice, &dropped);
    let source = rw.at(operand_point(rw, op), |rw| shaped::cast_to(rw, source, ty));
    Some(reinsert(rw, op, source, dest, &slice))
}

/// insert_slice(cast(x), cast(y)) => cast(insert_slice(x, y)), if x and y have the more static types.
fn insert_slice_of_cast(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let uncast = [0, 1].map(|position| forgetful_cast_source(rw, op.operand(rw, position)));
    if uncast == [None, None] || has_constant_operand(rw, op) {
        return None;
    }
    let (source, dest, dropped) = insertion(rw, op)?;
    let (source, dest) = (uncast[0].unwrap_or(source), uncast[1].unwrap_or(dest));
    // As in MLIR, only the sizes before the first dynamic one are taken over.
    let (mut slice, shape) = (slice_of(rw, op), shape_of(rw, source));
    adopt_sizes(&mut slice, &dropped, shape.iter().take_while(|&&size| size != DYNAMIC));
    let fits = shaped::drop_dims(&static_sizes(slice.sizes()), &dropped)[..] == *shape;
    (fits && is_in_bounds(&slice, shape_of(rw, dest))).then(|| reinsert(rw, op, source, dest, &slice))
}

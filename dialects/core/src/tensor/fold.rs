//! Folds.

use terrace_dialects_base::arith;
use terrace_interfaces::{Folded, MaterializeConstant, constant_int, materialize_constant};
use terrace_ir::{
    ApFloat, Attribute, AttributeKind, DYNAMIC, DenseElements, Ir, List, Name, Op, Rewriter, Rewritten, Type, TypedOp,
    Value,
};
use terrace_irdl::Natives;

use super::{
    CollapseShape, Concat, Dim, ExpandShape, Extract, ExtractSlice, FromElements, Gather, Generate, Insert,
    InsertSlice, Pad, Rank, Reshape, Splat,
};
use crate::shaped::{self, is_whole, same_slice, shape_of, slice_of};

pub(super) fn bind(natives: &mut Natives) {
    natives.fold(fold_concat);
    natives.fold(fold_dim);
    natives.fold(fold_extract);
    natives.fold(fold_extract_slice);
    natives.fold(fold_from_elements);
    natives.fold(fold_gather);
    natives.fold(fold_insert);
    natives.fold(fold_insert_slice);
    natives.fold(fold_pad);
    natives.fold(fold_reshape);
    natives.fold(fold_splat);
    natives.fold_for(Rank::NAME, shaped::fold_rank);
    natives.fold_for(ExpandShape::NAME, shaped::fold_reshape);
    natives.fold_for(CollapseShape::NAME, shaped::fold_reshape);
    natives.fold_in_place(dim_of_forgetful_cast);
    natives.fold_in_place(insert_over_insert);
    natives.fold_in_place(reshape_of_reshape);
}

/// Constants are `arith` ones, apart from complex numbers.
pub(super) struct Constants;

impl MaterializeConstant for Constants {
    fn materialize(&self, rw: &mut Rewriter, value: Attribute, ty: Type) -> Option<Op> {
        if ty.is_complex() && value.as_array().is_some() {
            return materialize_constant(rw, Name::new("complex"), value, ty);
        }
        arith::Constants.materialize(rw, value, ty)
    }
}

/// concat(x) => x
fn fold_concat(op: Concat, ir: &Ir, _: &[Option<Attribute>]) -> Option<Value> {
    (op.operand_count(ir) == 1).then(|| op.operand(ir, 0)).filter(|input| input.ty(ir) == op.result(ir).ty(ir))
}

/// dim(x, i) => the size in the type of x, or the one that x was generated or sliced with.
fn fold_dim(op: Dim, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Folded> {
    let source = op.source(ir);
    let dimension = shaped::constant_dimension(ir, source, constants[1]?.as_i64())?;
    let shape = shape_of(ir, source);
    if shape[dimension] != DYNAMIC {
        return Some(Folded::index(shape[dimension]));
    }
    if let Some(generate) = source.defined_by::<Generate>(ir) {
        return shaped::dynamic_size(ir, source, &generate.dynamic_extents(ir), dimension);
    }
    let [_, sizes, _] = slice_of(ir, source.defined_by::<ExtractSlice>(ir)?).into_parts();
    (sizes.len() == shape.len()).then(|| sizes[dimension])
}

/// dim(cast(x), i) => dim(x, i), if x has the more static type.
fn dim_of_forgetful_cast(op: Dim, rw: &mut Rewriter) -> Option<Rewritten> {
    shaped::replace_operands(rw, op.into(), |ir, _, operand| shaped::forgetful_cast_source(ir, operand))
}

/// The one value of all elements of `constant`.
fn splat_value(constant: Option<Attribute>) -> Option<Attribute> {
    constant?.as_dense()?.splat_value()
}

/// A constant like `source`, if that is a splat, with the type of `result`, if that is static.
fn resized_splat(ir: &Ir, source: Option<Attribute>, result: Value) -> Option<Folded> {
    let ty = result.ty(ir);
    ty.element_count()?;
    Some(Attribute::from(DenseElements::splat(ty, splat_value(source)?)).into())
}

/// Where the element at `indices` comes in row-major order, unless it is out of bounds.
fn flat_index(shape: &[i64], indices: &[i64]) -> Option<usize> {
    let step = |flat: i64, (&size, &index): (&i64, &i64)| {
        (0..size).contains(&index).then(|| flat.checked_mul(size)?.checked_add(index))?
    };
    usize::try_from(shape.iter().zip(indices).try_fold(0, step)?).ok()
}

/// The element at `indices` of a dense or sparse constant, unless it is out of bounds.
#[doc(hidden)]
pub fn constant_element(constant: Attribute, indices: &[i64]) -> Option<Attribute> {
    let constant = constant.stored_elements();
    let flat = flat_index(constant.ty()?.shape()?, indices)?;
    let AttributeKind::Sparse { ty, indices: listed, values } = *constant.kind() else {
        return Some(constant.as_dense()?.get(flat));
    };
    let rank = indices.len();
    let is_listed_at = |row: &usize| (0..rank).all(|at| listed.get(row * rank + at).as_i64() == Some(indices[at]));
    match (0..values.len()).find(is_listed_at) {
        Some(row) => Some(values.get(row)),
        None => zero(ty.element_type()?),
    }
}

fn zero(ty: Type) -> Option<Attribute> {
    match ty.float_format() {
        Some(format) => Some(Attribute::float(ty, ApFloat::zero(format, false))),
        None => ty.is_int_or_index().then(|| Attribute::int(ty, 0)),
    }
}

/// extract(x, i) => the element, if x is constant, made of elements, or has just had one inserted at i.
fn fold_extract(op: Extract, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Folded> {
    if let Some(value) = splat_value(constants[0]) {
        return Some(value.into());
    }
    let indices: List<i64> = constants[1..].iter().map(|&index| index?.as_i64()).collect::<Option<_>>()?;
    let tensor = op.tensor(ir);
    if let Some(elements) = tensor.defined_by::<FromElements>(ir) {
        return Some(elements.operand(ir, flat_index(shape_of(ir, tensor), &indices)?).into());
    }
    if let Some(constant) = constants[0] {
        return constant_element(constant, &indices).map(Folded::from);
    }
    let insert = tensor.defined_by::<Insert>(ir)?;
    let is_same = insert.indices(ir).iter().zip(indices).all(|(&at, index)| constant_int(ir, at) == Some(index));
    is_same.then(|| insert.scalar(ir).into())
}

/// insert(c, splat of c, i) => that splat
fn fold_insert(_: Insert, _: &Ir, constants: &[Option<Attribute>]) -> Option<Attribute> {
    constants[1].filter(|_| constants[0].is_some() && constants[0] == splat_value(constants[1]))
}

/// Whether dense elements of type `element` can hold `constant`.
fn is_number_of(constant: Attribute, element: Type) -> bool {
    match (constant.as_array(), element.complex_element()) {
        (Some(parts), Some(part)) => parts.len() == 2 && parts.iter().all(|&constant| is_number_of(constant, part)),
        _ => constant.ty() == Some(element) && (constant.as_int().is_some() || constant.as_float().is_some()),
    }
}

/// from_elements(constants) => a constant
fn fold_from_elements(op: FromElements, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Attribute> {
    let ty = op.result(ir).ty(ir);
    let is_number = |constant: &Option<Attribute>| constant.is_some_and(|one| is_number_of(one, ty.element_or_self()));
    let elements = constants.iter().flatten().copied();
    constants.iter().all(is_number).then(|| DenseElements::from_attributes(ty, elements, ir.blobs()).into())
}

/// splat(constant) => a constant, if the shape is static.
fn fold_splat(op: Splat, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Attribute> {
    let ty = op.aggregate(ir).ty(ir);
    let value = constants[0].filter(|&value| value.ty().is_some() && is_number_of(value, ty.element_or_self()))?;
    ty.element_count().map(|_| DenseElements::splat(ty, value).into())
}

/// gather(splat) => a splat
fn fold_gather(op: Gather, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Folded> {
    resized_splat(ir, constants[0], op.result(ir))
}

/// pad(x) => x, if the static shape stays and nothing is cut off.
fn fold_pad(op: Pad, ir: &Ir, _: &[Option<Attribute>]) -> Option<Value> {
    let (source, ty) = (op.source(ir), op.result(ir).ty(ir));
    let shifts = || op.mixed_low(ir).iter().any(|low| low.constant_int(ir).is_some_and(|low| low != 0));
    (source.ty(ir) == ty && ty.has_static_shape() && !op.nofold(ir) && !shifts()).then_some(source)
}

/// extract_slice(x) => a splat if x is one, x if it is all of x, or what was just inserted there.
fn fold_extract_slice(op: ExtractSlice, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Folded> {
    let (source, result) = (op.source(ir), op.result(ir));
    if let Some(splat) = resized_splat(ir, constants[0], result) {
        return Some(splat);
    }
    if source.ty(ir) == result.ty(ir) && is_whole(ir, &slice_of(ir, op), shape_of(ir, source)) {
        return Some(source.into());
    }
    let insert = source.defined_by::<InsertSlice>(ir).filter(|insert| insert.source(ir).ty(ir) == result.ty(ir))?;
    same_slice(ir, &slice_of(ir, insert), &slice_of(ir, op)).then(|| insert.source(ir).into())
}

/// insert_slice(x, y) => x if it covers y, and y if x is empty or was extracted from there.
fn fold_insert_slice(op: InsertSlice, ir: &Ir, _: &[Option<Attribute>]) -> Option<Value> {
    let (source, dest, slice) = (op.source(ir), op.dest(ir), slice_of(ir, op));
    if source.ty(ir) == dest.ty(ir) && dest.ty(ir).has_static_shape() && is_whole(ir, &slice, shape_of(ir, dest)) {
        return Some(source);
    }
    let is_put_back = |from: ExtractSlice| from.source(ir) == dest && same_slice(ir, &slice_of(ir, from), &slice);
    let is_empty = slice.sizes().iter().any(|size| size.constant_int(ir) == Some(0));
    (is_empty || source.defined_by(ir).is_some_and(is_put_back)).then_some(dest)
}

/// insert_slice(x, insert_slice(y, z)) => insert_slice(x, z), if both write the same elements.
fn insert_over_insert(op: InsertSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let earlier = op.dest(rw).defined_by::<InsertSlice>(rw).filter(|earlier| earlier.dest(rw) != op.dest(rw))?;
    let overwrites =
        earlier.source(rw).ty(rw) == op.source(rw).ty(rw) && same_slice(rw, &slice_of(rw, earlier), &slice_of(rw, op));
    overwrites.then(|| op.set_dest(rw, earlier.dest(rw)))
}

/// reshape(x, shape) => a splat if x is one, or x if that has this shape already.
fn fold_reshape(op: Reshape, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Folded> {
    let (source, result) = (op.source(ir), op.result(ir));
    if let Some(splat) = resized_splat(ir, constants[0], result) {
        return Some(splat);
    }
    let shape = source.ty(ir).shape().filter(|_| source.ty(ir) == result.ty(ir))?;
    let is_own_size = |(dimension, size): (usize, Value)| match size.defined_by::<Dim>(ir) {
        Some(dim) => dim.source(ir) == source && constant_int(ir, dim.index(ir)) == Some(dimension as i64),
        None => shape[dimension] != DYNAMIC && constant_int(ir, size) == Some(shape[dimension]),
    };
    let lists_own_sizes = |sizes: FromElements| sizes.iter_operands(ir).enumerate().all(is_own_size);
    let keeps_shape = shape.len() <= 1 || op.shape(ir).defined_by(ir).is_some_and(lists_own_sizes);
    (keeps_shape && source.defined_by::<Reshape>(ir).is_none()).then_some(source.into())
}

/// reshape(reshape(x, a), b) => reshape(x, b)
fn reshape_of_reshape(op: Reshape, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = op.source(rw).defined_by::<Reshape>(rw)?.source(rw);
    let counts = source.ty(rw).element_count().zip(op.result(rw).ty(rw).element_count());
    (source != op.source(rw) && counts.is_none_or(|(from, to)| from == to)).then(|| op.set_source(rw, source))
}

//! Folds and canonical forms of `to_tensor` and `to_buffer`.

use terrace_dialects_core::shaped::{cast_to, dim_size};
use terrace_dialects_core::{memref, tensor};
use terrace_interfaces::PatternSet;
use terrace_ir::{Attribute, DYNAMIC, Ir, List, Rewriter, Rewritten, Type, Value};
use terrace_irdl::Natives;

use super::{ToBuffer, ToTensor};

pub(super) fn bind(natives: &mut Natives) {
    natives.fold(tensor_round_trip);
    natives.fold(buffer_round_trip);
}

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(dim_of_to_tensor);
    patterns.add(dim_of_to_buffer);
    patterns.add(load_of_to_buffer);
    patterns.add(to_buffer_of_cast);
    patterns.add(to_buffer_of_to_tensor);
}

/// The sizes of `shaped` in the dimensions that are dynamic in `ty`.
pub(crate) fn dynamic_sizes(rw: &mut Rewriter, shaped: Value, ty: Type) -> List<Value> {
    let dimensions = ty.shape().unwrap_or_default().iter().enumerate().filter(|&(_, &size)| size == DYNAMIC);
    let size = |(dimension, _)| {
        let size = dim_size(rw, shaped, dimension);
        terrace_dialects_base::arith::index_value(rw, size)
    };
    dimensions.map(size).collect()
}

/// Whether a cast between these memref types holds for every buffer.
fn cast_always_holds(from: Type, to: Type) -> bool {
    let is_kept = |from: i64, to: i64| from == to || to == DYNAMIC;
    let layout_is_kept = match (from.strides_and_offset(), to.strides_and_offset()) {
        _ if !from.is_ranked_memref() || !to.is_ranked_memref() => true,
        (Some(from), Some(to)) => is_kept(from.1, to.1) && from.0.iter().zip(to.0).all(|(&from, to)| is_kept(from, to)),
        _ => false,
    };
    layout_is_kept && memref::Cast::is_valid(from, to)
}

/// `buffer` under the type `ty`: a cast if that is sure to hold, or else a copy. `None` if no such buffer can be made.
pub(crate) fn cast_or_copy(rw: &mut Rewriter, buffer: Value, ty: Type, alignment: Option<i64>) -> Option<Value> {
    let from = buffer.ty(rw);
    if from == ty || cast_always_holds(from, ty) {
        return Some(cast_to(rw, buffer, ty));
    }
    if from.element_type() != ty.element_type() || from.rank()? != ty.rank()? {
        return None;
    }
    let needs_symbols = memref::allocated_layout(ty).is_some_and(|layout| layout.symbol_count() > 0);
    let plain = Type::memref_with(ty.shape()?, ty.element_or_self(), None, ty.memory_space());
    let allocated = if needs_symbols { Some(plain).filter(|&plain| cast_always_holds(plain, ty))? } else { ty };
    let sizes = dynamic_sizes(rw, buffer, ty);
    let copy = memref::Alloc::create(rw, allocated, &sizes, &[]);
    rw.set_attribute(copy, "alignment", alignment.map(Attribute::i64));
    let copy = copy.memref(rw);
    memref::Copy::create(rw, buffer, copy);
    Some(cast_to(rw, copy, ty))
}

/// to_tensor(to_buffer(t)) => t, if nothing comes between them that could write to the buffer.
fn tensor_round_trip(op: ToTensor, ir: &Ir, _: &[Option<Attribute>]) -> Option<Value> {
    let inner = op.buffer(ir).defined_by::<ToBuffer>(ir).filter(|inner| inner.next(ir) == Some(*op))?;
    Some(inner.tensor(ir)).filter(|tensor| tensor.ty(ir) == op.result(ir).ty(ir))
}

/// to_buffer(to_tensor(m)) => m
fn buffer_round_trip(op: ToBuffer, ir: &Ir, _: &[Option<Attribute>]) -> Option<Value> {
    Some(op.tensor(ir).defined_by::<ToTensor>(ir)?.buffer(ir)).filter(|buffer| buffer.ty(ir) == op.buffer(ir).ty(ir))
}

/// to_buffer(to_tensor(m)) => a cast or a copy of m
fn to_buffer_of_to_tensor(op: ToBuffer, rw: &mut Rewriter) -> Option<Rewritten> {
    let buffer = op.tensor(rw).defined_by::<ToTensor>(rw)?.buffer(rw);
    let converted = cast_or_copy(rw, buffer, op.buffer(rw).ty(rw), None)?;
    Some(rw.replace(op, converted))
}

/// tensor.dim(to_tensor(m)) => memref.dim(m)
fn dim_of_to_tensor(op: tensor::Dim, rw: &mut Rewriter) -> Option<Rewritten> {
    let buffer = op.source(rw).defined_by::<ToTensor>(rw)?.buffer(rw);
    let dim = memref::Dim::create(rw, buffer, op.index(rw));
    Some(rw.replace(op, dim))
}

/// memref.dim(to_buffer(t)) => tensor.dim(t)
fn dim_of_to_buffer(op: memref::Dim, rw: &mut Rewriter) -> Option<Rewritten> {
    let tensor = op.source(rw).defined_by::<ToBuffer>(rw)?.tensor(rw);
    let dim = tensor::Dim::create(rw, tensor, op.index(rw));
    Some(rw.replace(op, dim))
}

/// memref.load(to_buffer(t)) => tensor.extract(t), if nothing writes to the buffer.
fn load_of_to_buffer(op: memref::Load, rw: &mut Rewriter) -> Option<Rewritten> {
    let conversion = op.memref(rw).defined_by::<ToBuffer>(rw)?;
    let only_looks = |user: terrace_ir::Op| user.is::<memref::Load>(rw) || user.is::<memref::Dim>(rw);
    if !conversion.read_only(rw) && !conversion.users(rw).all(only_looks) {
        return None;
    }
    let extract = tensor::Extract::create(rw, conversion.tensor(rw), &op.indices(rw));
    Some(rw.replace(op, extract))
}

/// to_buffer(tensor.cast(t)) => memref.cast(to_buffer(t))
fn to_buffer_of_cast(op: ToBuffer, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = op.tensor(rw).defined_by::<tensor::Cast>(rw)?.source(rw);
    let (shape, ty) = (source.ty(rw).shape()?, op.buffer(rw).ty(rw));
    let inner_type = Type::memref_with(shape, ty.element_or_self(), ty.layout(), ty.memory_space());
    if inner_type != ty && !memref::Cast::is_valid(inner_type, ty) {
        return None;
    }
    let inner = ToBuffer::create(rw, inner_type, source);
    rw.set_attribute(inner, "read_only", op.read_only(rw).then(Attribute::unit));
    let cast = cast_to(rw, inner.buffer(rw), ty);
    Some(rw.replace(op, cast))
}

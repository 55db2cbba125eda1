//! The tensor ops that give another view of a buffer.

use terrace_dialects_core::shaped::{self, Reassociation, Reshape, cast_to, slice_of};
use terrace_dialects_core::{memref, tensor};
use terrace_ir::{DYNAMIC, Diagnostic, Ir, List, Op, Rewriter, Type, TypedOp, Use, Value};

use super::Models;
use super::slices::{subview, subview_type};
use crate::one_shot::types::{any_layout, buffer_like};
use crate::one_shot::{Alias, BufferTypes, Bufferizable, Bufferizer, Facts};

pub(super) const MODELS: Models = &[
    (tensor::Cast::NAME, &View { alias: Alias::same, may_copy: false, ty: cast_type, build: cast }),
    (tensor::ExtractSlice::NAME, &View { alias: Alias::part, may_copy: false, ty: slice_type, build: slice }),
    (tensor::ExpandShape::NAME, &View { alias: Alias::same, may_copy: false, ty: expanded_type, build: expand }),
    (tensor::CollapseShape::NAME, &View { alias: Alias::same, may_copy: true, ty: collapsed_type, build: collapse }),
    (tensor::Reshape::NAME, &View { alias: Alias::same, may_copy: true, ty: reshaped_type, build: reshape }),
];

type Built = Result<Value, Diagnostic>;

/// An op whose result is a view of its first operand.
struct View {
    alias: fn(Value) -> Alias,
    /// Whether some layouts have no such view, so that the elements are first copied to one that has.
    may_copy: bool,
    /// The type of the view of a buffer of the given type.
    ty: fn(&Ir, Op, Type) -> Option<Type>,
    /// Makes the view, of the given type, of a buffer.
    build: fn(&mut Rewriter, &mut Bufferizer, Op, Value, Type) -> Built,
}

impl Bufferizable for View {
    fn reads(&self, _: &Facts, _: Use) -> bool {
        self.may_copy
    }

    fn aliases(&self, facts: &Facts, operand: Use) -> List<Alias> {
        operand.op().iter_results(facts.ir()).filter(|_| operand.position() == 0).map(self.alias).collect()
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        let op = value.defining_op(ir)?;
        (self.ty)(ir, op, types.of(ir, op.operand(ir, 0))?)
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let source = buffers.buffer(rw, op.operand(rw, 0))?;
        let ty = (self.ty)(rw, op, source.ty(rw));
        let ty = ty.ok_or_else(|| op.error(rw, format!("cannot make a view of '{}'", source.ty(rw))))?;
        let view = (self.build)(rw, buffers, op, source, ty)?;
        buffers.replace(rw, op, &[view])
    }
}

fn result_type(ir: &Ir, op: Op) -> Type {
    op.result(ir, 0).ty(ir)
}

fn cast_type(ir: &Ir, op: Op, source: Type) -> Option<Type> {
    let (ty, space) = (result_type(ir, op), source.memory_space());
    Some(if source.is_ranked_memref() { buffer_like(ty, source.layout(), space) } else { any_layout(ty, space) })
}

fn cast(rw: &mut Rewriter, _: &mut Bufferizer, _: Op, source: Value, ty: Type) -> Built {
    Ok(cast_to(rw, source, ty))
}

fn slice_type(ir: &Ir, op: Op, source: Type) -> Option<Type> {
    subview_type(source, &slice_of(ir, op), result_type(ir, op))
}

fn slice(rw: &mut Rewriter, _: &mut Bufferizer, op: Op, source: Value, ty: Type) -> Built {
    subview(rw, op, source, ty)
}

fn regrouping(ir: &Ir, op: Op) -> Reshape {
    Reshape::of(ir, op).expect("the op is verified")
}

fn expanded_type(ir: &Ir, op: Op, source: Type) -> Option<Type> {
    shaped::expanded_type(source, &regrouping(ir, op).groups, result_type(ir, op).shape()?)
}

fn expand(rw: &mut Rewriter, _: &mut Bufferizer, op: Op, source: Value, ty: Type) -> Built {
    let Reshape { groups, output_shape, .. } = regrouping(rw, op);
    Ok(shaped::expand(rw, ty, source, &groups, &output_shape.unwrap_or_default()))
}

/// Whether no group of dimensions has gaps, whatever the dynamic sizes and strides turn out to be.
fn is_collapsible(ty: Type, groups: &Reassociation) -> bool {
    let (Some(shape), Some((strides, _))) = (ty.shape(), ty.strides_and_offset()) else { return false };
    let is_tight = |pair: &[usize]| {
        let (size, stride) = (shape[pair[1]], strides[pair[1]]);
        size != DYNAMIC && stride != DYNAMIC && size.checked_mul(stride) == Some(strides[pair[0]])
    };
    let is_contiguous = |group: std::ops::Range<usize>| {
        group.filter(|&dimension| shape[dimension] != 1).collect::<List<_>>().windows(2).all(is_tight)
    };
    ty.layout().is_none() || groups.groups().all(is_contiguous)
}

fn contiguous(ty: Type) -> Type {
    buffer_like(ty, None, ty.memory_space())
}

fn collapsed_type(ir: &Ir, op: Op, source: Type) -> Option<Type> {
    let groups = regrouping(ir, op).groups;
    shaped::collapsed_type(if is_collapsible(source, &groups) { source } else { contiguous(source) }, &groups)
}

fn collapse(rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op, mut source: Value, ty: Type) -> Built {
    let groups = regrouping(rw, op).groups;
    if !is_collapsible(source.ty(rw), &groups) {
        source = buffers.duplicate(rw, source, contiguous(source.ty(rw)));
    }
    Ok(shaped::collapse(rw, ty, source, &groups))
}

fn reshaped_type(ir: &Ir, op: Op, source: Type) -> Option<Type> {
    Some(buffer_like(result_type(ir, op), None, source.memory_space()))
}

fn reshape(rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op, source: Value, ty: Type) -> Built {
    let shape = buffers.buffer(rw, op.operand(rw, 1))?;
    let source = match source.ty(rw).layout() {
        Some(_) => buffers.duplicate(rw, source, contiguous(source.ty(rw))),
        None => source,
    };
    Ok(memref::Reshape::create(rw, ty, source, shape).result(rw))
}

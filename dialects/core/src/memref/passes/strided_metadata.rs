//! `--expand-strided-metadata`

use terrace_dialects_base::arith::{self, CmpIPredicate, index_value};
use terrace_interfaces::{Folded, PatternSet, Slice, ViewLike};
use terrace_ir::{AffineExpr, DYNAMIC, IntoValues, List, Op, Rewriter, Rewritten, TypedOp, Value, list};

use crate::affine::folded_expr;
use crate::memref::metadata::{static_metadata, with_static_entries};
use crate::memref::{
    Alloc, Alloca, AssumeAlignment, CollapseShape, ExpandShape, ExtractAlignedPointerAsIndex, ExtractStridedMetadata,
    GetGlobal, MemorySpaceCast, ReinterpretCast, SubView, View, has_identity_layout,
};
use crate::shaped::{self, Reshape, drop_dims, multiply_sizes, shape_of, slice_of, static_sizes};

/// Adds the patterns that turn views into `reinterpret_cast` ops, and trace metadata back to where it comes from.
pub fn add_metadata_patterns(patterns: &mut PatternSet) {
    for name in [SubView::NAME, ExpandShape::NAME, CollapseShape::NAME] {
        patterns.add_for(name, view_as_reinterpret_cast);
    }
    patterns.add(metadata_of_producer);
    patterns.add(static_metadata);
    patterns.add(pointer_of_view);
}

/// The buffer under a strided memref, and the view of it that the memref is.
fn take_apart(rw: &mut Rewriter, memref: Value) -> (Value, Slice) {
    let metadata = ExtractStridedMetadata::create(rw, memref);
    (metadata.base_buffer(rw), metadata.view(rw))
}

/// Like [`take_apart`], in terms of the source of `op`, if that is a subview, an expansion or a collapse.
fn resolve_view(rw: &mut Rewriter, op: Op) -> Option<(Value, Slice)> {
    let reshape = Reshape::of(rw, op);
    if reshape.is_none() && !op.is::<SubView>(rw) {
        return None;
    }
    let (buffer, source) = take_apart(rw, op.operand(rw, 0));
    let view = match reshape {
        None => sliced(rw, SubView::wrap(op), &source),
        Some(reshape) if reshape.expands() => expanded(rw, &reshape, &source),
        Some(reshape) => collapsed(rw, &reshape, &source),
    };
    Some((buffer, with_static_entries(view, op.result(rw, 0).ty(rw))))
}

/// view(x) => reinterpret_cast(base_buffer(x))
fn view_as_reinterpret_cast(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (buffer, mut view) = resolve_view(rw, op)?;
    if view.offsets()[0].constant_int(rw).is_some_and(|offset| offset < 0) {
        view.offsets_mut()[0] = index_value(rw, view.offsets()[0]).into();
    }
    let cast = ReinterpretCast::build_as(rw, op.result(rw, 0).ty(rw), buffer, &view);
    Some(rw.replace(op, cast))
}

fn product(rw: &mut Rewriter, factors: &[Folded]) -> Folded {
    let product = (0..factors.len() as u32).map(AffineExpr::symbol).fold(AffineExpr::constant(1), |a, b| a * b);
    folded_expr(rw, product, factors)
}

fn sliced(rw: &mut Rewriter, op: SubView, source: &Slice) -> Slice {
    let (slice, dropped) = (slice_of(rw, op), op.dropped_dims(rw));
    let (mut strides, mut offset, mut operands) =
        (List::new(), AffineExpr::symbol(0), List::from_slice(source.offsets()));
    for (dimension, &stride) in source.strides().iter().enumerate() {
        strides.push(product(rw, &[slice.strides()[dimension], stride]));
        let next = operands.len() as u32;
        offset = offset + AffineExpr::symbol(next) * AffineExpr::symbol(next + 1);
        operands.extend([slice.offsets()[dimension], stride]);
    }
    let offsets = list![folded_expr(rw, offset, &operands)];
    Slice::new(offsets, drop_dims(slice.sizes(), &dropped), drop_dims(&strides, &dropped))
}

fn expanded(rw: &mut Rewriter, reshape: &Reshape, source: &Slice) -> Slice {
    let (shape, mut sizes) = (shape_of(rw, reshape.result), reshape.output_shape.clone().unwrap_or_default());
    let mut strides = List::from_elem(Folded::index(1), sizes.len());
    for (position, group) in reshape.groups.groups().enumerate() {
        let operands = [&[source.sizes()[position], source.strides()[position]], &sizes[group.clone()]].concat();
        let (size_exprs, stride_exprs) = group_exprs(&shape[group.clone()]);
        for (list, exprs) in [(&mut sizes, size_exprs), (&mut strides, stride_exprs)] {
            for (entry, expr) in list[group.clone()].iter_mut().zip(exprs) {
                *entry = folded_expr(rw, expr, &operands);
            }
        }
    }
    Slice::new(source.offsets().into(), sizes, strides)
}

/// The sizes and strides of a group with this shape. The symbols are the size and the stride that it splits, and then
/// its output sizes, which are needed only if several are dynamic.
fn group_exprs(shape: &[i64]) -> (List<AffineExpr>, List<AffineExpr>) {
    let (whole, stride) = (AffineExpr::symbol(0), AffineExpr::symbol(1));
    let static_part = |sizes: &[i64]| sizes.iter().copied().filter(|&size| size != DYNAMIC).fold(1, multiply_sizes);
    let known = static_part(shape);
    let divides = known > 0 && shape.iter().filter(|&&size| size == DYNAMIC).count() == 1;
    let size = |at: usize| match shape[at] {
        DYNAMIC if divides => whole.floor_div(known),
        DYNAMIC => AffineExpr::symbol(2 + at as u32),
        size => AffineExpr::constant(size),
    };
    let inner_count = |at: usize| match divides && shape[at + 1..].contains(&DYNAMIC) {
        true => whole.floor_div(static_part(&shape[..=at])),
        false => (at + 1..shape.len()).map(size).fold(AffineExpr::constant(1), |a, b| a * b),
    };
    (0..shape.len()).map(|at| (size(at), inner_count(at) * stride)).unzip()
}

fn collapsed(rw: &mut Rewriter, reshape: &Reshape, source: &Slice) -> Slice {
    let is_contiguous = has_identity_layout(reshape.source.ty(rw));
    let mut view = Slice::default().with_offsets(source.offsets().into());
    for group in reshape.groups.groups() {
        let (sizes, strides) = (&source.sizes()[group.clone()], &source.strides()[group]);
        view.sizes_mut().push(product(rw, sizes));
        view.strides_mut().push(if is_contiguous {
            strides[strides.len() - 1]
        } else {
            innermost_stride(rw, sizes, strides)
        });
    }
    view
}

/// The stride of the innermost dimension whose size is not 1: that of the others may be anything.
fn innermost_stride(rw: &mut Rewriter, sizes: &[Folded], strides: &[Folded]) -> Folded {
    let shape = static_sizes(sizes);
    let certain = shape.iter().rposition(|&size| size != 1 && size != DYNAMIC);
    let first = certain.or_else(|| shape.iter().position(|&size| size == DYNAMIC)).unwrap_or(0);
    (first + 1..shape.len()).filter(|&inner| shape[inner] == DYNAMIC).fold(strides[first], |outer, inner| {
        let [size, one, outer, inner] =
            [sizes[inner], Folded::index(1), outer, strides[inner]].map(|entry| index_value(rw, entry));
        let is_unit = arith::CmpI::create(rw, size, one, CmpIPredicate::Eq).into_values(rw)[0];
        arith::Select::create(rw, is_unit, outer, inner).into_values(rw)[0].into()
    })
}

/// The contiguous view with these sizes, from the start of its buffer.
fn row_major(rw: &mut Rewriter, sizes: List<Folded>) -> Slice {
    let strides = (0..sizes.len()).map(|dimension| product(rw, &sizes[dimension + 1..])).collect();
    Slice::new(list![Folded::index(0)], sizes, strides)
}

/// The metadata of a memref follows from the operands of the op that made it.
fn metadata_of_producer(op: ExtractStridedMetadata, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, buffer_type) = (op.source(rw), op.base_buffer(rw).ty(rw));
    let producer = source.defining_op(rw).filter(|&producer| producer != op.into())?;
    let is_fresh = producer.is::<Alloc>(rw) || producer.is::<Alloca>(rw) || producer.is::<GetGlobal>(rw);
    let (buffer, view) = if is_fresh && has_identity_layout(source.ty(rw)) {
        let view = row_major(rw, Folded::merge(shape_of(rw, source), &producer.operands(rw)));
        let start = Slice::default().with_offsets(view.offsets().into());
        let is_buffer = source.ty(rw) == buffer_type;
        (if is_buffer { source } else { ReinterpretCast::build_as(rw, buffer_type, source, &start).result(rw) }, view)
    } else if producer.is::<ExtractStridedMetadata>(rw) {
        (source, row_major(rw, List::new()))
    } else if let Some(cast) = producer.cast::<ReinterpretCast>(rw) {
        cast.source(rw).ty(rw).strides_and_offset()?;
        (take_apart(rw, cast.source(rw)).0, slice_of(rw, cast))
    } else if let Some(cast) = producer.cast::<MemorySpaceCast>(rw) {
        let (buffer, view) = take_apart(rw, cast.source(rw));
        (MemorySpaceCast::create(rw, buffer_type, buffer).dest(rw), view)
    } else if let Some(assumption) = producer.cast::<AssumeAlignment>(rw) {
        take_apart(rw, assumption.memref(rw))
    } else {
        resolve_view(rw, producer)?
    };
    let entries = shaped::index_values(rw, &view.parts().concat());
    Some(rw.replace(op, [&[buffer], &entries[..]].concat()))
}

/// aligned_pointer(view(x)) => aligned_pointer(x), unless the view moves that pointer.
fn pointer_of_view(op: ExtractAlignedPointerAsIndex, rw: &mut Rewriter) -> Option<Rewritten> {
    let view = op.source(rw).defining_op(rw).filter(|view| view.def(rw).dialect() == op.def(rw).dialect())?;
    let source = view.interface::<dyn ViewLike>(rw)?.view_source(rw, view);
    let keeps_pointer = !view.is::<View>(rw) && !view.is::<MemorySpaceCast>(rw) && source != op.source(rw);
    keeps_pointer.then(|| op.set_source(rw, source))
}

//! What the ops that describe or view a memref do when they run. A view that can't be is poison.

use std::sync::Arc;

use terrace_interpreter::{Datum, Extents, Fault, Layout, Machine, MemRef, Outcome, meaning, meaning_for};
use terrace_ir::{DYNAMIC, List, Op, TypedOp, list};
use terrace_irdl::Natives;

use super::{
    AssumeAlignment, Cast, CollapseShape, Dim, DistinctObjects, ExpandShape, ExtractAlignedPointerAsIndex,
    ExtractStridedMetadata, MemorySpaceCast, Rank, ReinterpretCast, Reshape, SubView, Transpose, View,
};
use crate::shaped::drop_dims;
use crate::shaped::interpret::{check_expansion, dim, groups, numbers, rank};

pub(super) fn bind(natives: &mut Natives) {
    natives.add_models([
        meaning_for(Rank::NAME, rank),
        meaning_for(Dim::NAME, dim),
        meaning(cast),
        meaning(subview),
        meaning(reinterpret_cast),
        meaning(expand_shape),
        meaning(collapse_shape),
        meaning(reshape),
        meaning(transpose),
        meaning(view),
        meaning(metadata),
        meaning(address),
    ]);
    let unchanged = [MemorySpaceCast::NAME, AssumeAlignment::NAME, DistinctObjects::NAME];
    natives.add_models(unchanged.map(|name| meaning_for(name, |op: Op, m| Ok(m.take_all(&op.operands(m.ir()))))));
}

fn source(m: &Machine, op: impl Into<Op>) -> Outcome<Arc<MemRef>> {
    m.memref(op.into().operand(m.ir(), 0))
}

/// The view of the source of `op` by `layout`, which must be as the result's type says wherever that matters.
fn result(m: &Machine, op: impl Into<Op>, mut layout: Layout) -> Outcome<MemRef> {
    let (op, is_empty) = (op.into(), layout.sizes.contains(&0));
    let value = op.result(m.ir(), 0);
    m.expect_shape(&layout.sizes, value)?;
    if let Some((strides, offset)) = value.ty(m.ir()).strides_and_offset() {
        let stride_matters = layout.sizes.iter().map(|&size| size > 1);
        let numbers =
            layout.strides.iter_mut().zip(strides).zip(stride_matters).chain([((&mut layout.offset, offset), true)]);
        for ((actual, wanted), matters) in numbers.filter(|((_, wanted), _)| *wanted != DYNAMIC) {
            if std::mem::replace(actual, wanted) != wanted && matters && !is_empty {
                return Err(Fault::poison("has another layout than its type says"));
            }
        }
    }
    Ok(source(m, op)?.with_layout(layout))
}

fn cast(op: Cast, m: &mut Machine) -> Outcome<MemRef> {
    result(m, op, source(m, op)?.layout().clone())
}

fn subview(op: SubView, m: &mut Machine) -> Outcome<MemRef> {
    let ([offsets, sizes, steps], dropped) = (m.slice(*op)?, op.dropped_dims(m.ir()));
    let Layout { offset, sizes, strides } = source(m, op)?.layout().slice(&offsets, &sizes, &steps);
    result(m, op, Layout { offset, sizes: drop_dims(&sizes, &dropped), strides: drop_dims(&strides, &dropped) })
}

fn reinterpret_cast(op: ReinterpretCast, m: &mut Machine) -> Outcome<MemRef> {
    let [offsets, sizes, strides] = m.slice(*op)?;
    result(m, op, Layout { offset: offsets[0], sizes, strides })
}

fn expand_shape(op: ExpandShape, m: &mut Machine) -> Outcome<MemRef> {
    let (ir, source) = (m.ir(), source(m, op)?);
    let (groups, sizes) = (groups(op.reassociation(ir)), m.mixed(op.static_output_shape(ir), &op.output_shape(ir))?);
    check_expansion(&groups, &source.layout().sizes, &sizes)?;
    let mut strides: Extents = list![1; sizes.len()];
    for (group, &outer) in groups.groups().zip(&source.layout().strides) {
        let inner = Layout::row_major(&sizes[group.clone()]).strides;
        strides[group].iter_mut().zip(inner).for_each(|(stride, inner)| *stride = inner.wrapping_mul(outer));
    }
    result(m, op, Layout { offset: source.layout().offset, sizes, strides })
}

fn collapse_shape(op: CollapseShape, m: &mut Machine) -> Outcome<MemRef> {
    let source = source(m, op)?;
    let (from, mut to) = (source.layout(), Layout { offset: source.layout().offset, ..Layout::default() });
    for group in groups(op.reassociation(m.ir())).groups() {
        let innermost = group.clone().rfind(|&dimension| from.sizes[dimension] != 1).unwrap_or(group.start);
        let (stride, mut size) = (from.strides[innermost], 1i64);
        for dimension in group.rev().filter(|&dimension| from.sizes[dimension] != 1) {
            if from.strides[dimension] != size.wrapping_mul(stride) && !from.sizes.contains(&0) {
                return Err(Fault::poison("collapses dimensions that have gaps between them"));
            }
            size = size.wrapping_mul(from.sizes[dimension]);
        }
        to.sizes.push(size);
        to.strides.push(stride);
    }
    result(m, op, to)
}

fn reshape(op: Reshape, m: &mut Machine) -> Outcome<MemRef> {
    let shape = m.memref(op.shape(m.ir()))?;
    let layout = Layout::row_major(&numbers(&m.memory().elements(&shape)?)?);
    if layout.element_count() != source(m, op)?.layout().element_count() {
        return Err(Fault::poison("changes the number of elements"));
    }
    result(m, op, layout)
}

fn transpose(op: Transpose, m: &mut Machine) -> Outcome<MemRef> {
    let source = source(m, op)?;
    let (from, dimensions) =
        (source.layout(), op.permutation(m.ir()).results().iter().filter_map(|result| result.as_dim()));
    let (sizes, strides) = dimensions.map(|at| (from.sizes[at as usize], from.strides[at as usize])).unzip();
    result(m, op, Layout { offset: from.offset, sizes, strides })
}

fn view(op: View, m: &mut Machine) -> Outcome<MemRef> {
    let (ir, ty) = (m.ir(), op.result(m.ir()).ty(m.ir()));
    let layout = Layout::row_major(&m.mixed(ty.shape().unwrap_or_default(), &op.sizes(ir))?);
    Ok(source(m, op)?.retyped(m.index(op.byte_shift(ir))?, ty.element_or_self(), layout))
}

fn metadata(op: ExtractStridedMetadata, m: &mut Machine) -> Outcome<List<Datum>> {
    let source = source(m, op)?;
    let Layout { offset, sizes, strides } = source.layout();
    let numbers = [offset].into_iter().chain(sizes).chain(strides).map(|&number| Datum::index(number));
    Ok([source.with_layout(Layout::default()).into()].into_iter().chain(numbers).collect())
}

fn address(op: ExtractAlignedPointerAsIndex, m: &mut Machine) -> Outcome<Datum> {
    let source = source(m, op)?;
    Ok(Datum::index(m.memory().address(&source) as i64))
}

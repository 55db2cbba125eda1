//! `--fold-memref-alias-ops`

use terrace_dialects_base::arith;
use terrace_interfaces::{Folded, PatternSet};
use terrace_ir::{List, Op, Rewriter, Rewritten, Value};

use crate::affine::{DelinearizeIndex, LinearizeIndex};
use crate::memref::{Cast, ExtractStridedMetadata, Load, Store, SubView};
use crate::shaped::{self, Reshape, all_equal, shape_of, slice_of};

/// Adds the patterns that make loads, stores and subviews work on the source of a view.
pub fn add_alias_patterns(patterns: &mut PatternSet) {
    patterns.add(load_from_view);
    patterns.add(store_to_view);
    patterns.add(subview_of_subview);
}

/// The source of `view` and the indices there of its element at `indices`, if it is a subview, an expansion or a
/// collapse. They are computed at the insertion point.
#[doc(hidden)]
pub fn source_indices(rw: &mut Rewriter, view: Value, indices: &[Value]) -> Option<(Value, List<Value>)> {
    if let Some(subview) = view.defined_by::<SubView>(rw) {
        let indices = shaped::indices_in_whole(rw, &slice_of(rw, subview), &subview.dropped_dims(rw), indices);
        return Some((subview.source(rw), indices));
    }
    let reshape = Reshape::of(rw, view.defining_op(rw)?)?;
    let indices = match &reshape.output_shape {
        Some(sizes) => reshape.groups.groups().map(|at| linearize(rw, &indices[at.clone()], &sizes[at])).collect(),
        None => delinearize(rw, &reshape, indices),
    };
    Some((reshape.source, indices))
}

fn basis(sizes: &[Folded]) -> List<Option<Folded>> {
    sizes.iter().copied().map(Some).collect()
}

fn linearize(rw: &mut Rewriter, indices: &[Value], sizes: &[Folded]) -> Value {
    match *indices {
        [index] => index,
        _ => LinearizeIndex::build(rw, indices, &basis(sizes), true),
    }
}

fn delinearize(rw: &mut Rewriter, collapse: &Reshape, indices: &[Value]) -> List<Value> {
    if indices.is_empty() {
        return List::from_elem(arith::constant_index(rw, 0), shape_of(rw, collapse.source).len());
    }
    let [_, sizes, _] = ExtractStridedMetadata::create(rw, collapse.source).view(rw).into_parts();
    let digits = |(group, &index): (std::ops::Range<usize>, &Value)| match group.len() {
        1 => List::from_elem(index, 1),
        _ => DelinearizeIndex::build(rw, index, &basis(&sizes[group])),
    };
    collapse.groups.groups().zip(indices).flat_map(digits).collect()
}

/// Makes `op`, whose operands end in a buffer at `position` and its indices, access what that buffer views.
fn bypass_view(rw: &mut Rewriter, op: Op, position: usize) -> Option<Rewritten> {
    let operands = op.operands(rw);
    // An empty buffer has no element to find, and gives no basis to compute indices in.
    let view = Some(operands[position]).filter(|&view| !shape_of(rw, view).contains(&0))?;
    let (source, indices) = source_indices(rw, view, &operands[position + 1..])?;
    Some(rw.set_operands(op, &[&operands[..position], &[source], &indices].concat()))
}

/// load(view(x), i) => load(x, j)
fn load_from_view(op: Load, rw: &mut Rewriter) -> Option<Rewritten> {
    bypass_view(rw, op.into(), 0)
}

/// store(v, view(x), i) => store(v, x, j)
fn store_to_view(op: Store, rw: &mut Rewriter) -> Option<Rewritten> {
    bypass_view(rw, op.into(), 1)
}

/// subview(subview(x)) => subview(x), for unit strides.
fn subview_of_subview(op: SubView, rw: &mut Rewriter) -> Option<Rewritten> {
    let first = op.source(rw).defined_by::<SubView>(rw).filter(|&first| first != op)?;
    let (source, outer, inner) = (first.source(rw), slice_of(rw, first), slice_of(rw, op));
    if !all_equal(rw, outer.strides(), 1) || !all_equal(rw, inner.strides(), 1) {
        return None;
    }
    let (dropped_first, mut dropped_next) = (first.dropped_dims(rw), op.dropped_dims(rw).into_iter());
    let dropped: List<bool> = dropped_first.iter().map(|&gone| gone || dropped_next.next() == Some(true)).collect();
    rw.attempt(|rw| {
        let slice = shaped::compose_slices(rw, &outer, &dropped_first, &inner);
        let ty = SubView::infer_reduced_type(source.ty(rw), &slice, &dropped)?;
        let fits = shaped::is_in_bounds(&slice, shape_of(rw, source)) && Cast::is_valid(ty, op.result(rw).ty(rw));
        let merged = fits.then(|| SubView::build_as(rw, ty, source, &slice))?;
        Some(shaped::replace_with_cast(rw, op, merged))
    })
}

//! From positions in a slice to positions in the value that it is a slice of.

use terrace_dialects_base::arith::index_value;
use terrace_interfaces::{Folded, Slice};
use terrace_ir::{AffineExpr, List, Rewriter, Value};

use crate::affine;

/// Where position `index` of a slice lies, along a dimension that it starts in at `offset` and crosses by `stride`.
fn position(rw: &mut Rewriter, offset: Folded, index: Folded, stride: Folded) -> Folded {
    let [start, steps, step] = [0, 1, 2].map(AffineExpr::symbol);
    affine::folded_expr(rw, start + steps * step, &[offset, index, stride])
}

/// The indices in the whole of the element that has `indices` in `slice`, which leaves out the `dropped` dimensions.
pub fn indices_in_whole(rw: &mut Rewriter, slice: &Slice, dropped: &[bool], indices: &[Value]) -> List<Value> {
    let mut indices = indices.iter();
    let in_whole = |dimension: usize| {
        let index = if dropped[dimension] { None } else { indices.next() };
        let index = index.map_or(Folded::index(0), |&index| index.into());
        let position = position(rw, slice.offsets()[dimension], index, slice.strides()[dimension]);
        index_value(rw, position)
    };
    (0..dropped.len()).map(in_whole).collect()
}

/// The slice of the whole that is `inner` of `outer`, which leaves out the `dropped` dimensions.
pub fn compose_slices(rw: &mut Rewriter, outer: &Slice, dropped: &[bool], inner: &Slice) -> Slice {
    let mut composed = outer.clone();
    for (at, dimension) in (0..dropped.len()).filter(|&dimension| !dropped[dimension]).enumerate() {
        let stride = outer.strides()[dimension];
        composed.offsets_mut()[dimension] = position(rw, outer.offsets()[dimension], inner.offsets()[at], stride);
        composed.sizes_mut()[dimension] = inner.sizes()[at];
        composed.strides_mut()[dimension] = position(rw, Folded::index(0), inner.strides()[at], stride);
    }
    composed
}

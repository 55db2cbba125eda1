//! Canonical forms of `tensor.pad`.

use terrace_interfaces::{Folded, PatternSet, Slice, constant_value};
use terrace_ir::{AffineExpr, DYNAMIC, Ir, List, Rewriter, Rewritten, Type, Value, shapes_compatible};

use super::{Cast, ExtractSlice, Pad};
use crate::affine;
use crate::shaped::{self, all_equal, fold_constants, replace_with_cast, shape_of, slice_of, static_sizes};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(pad_by_nothing);
    patterns.add(pad_of_cast);
    patterns.add(cast_of_pad);
    patterns.add(orthogonal_pads);
    patterns.add(pad_by_constants);
    patterns.add(pad_of_pad);
}

/// Creates an op that takes over the body and the attributes of `op`.
fn repad(rw: &mut Rewriter, op: Pad, ty: Type, source: Value, low: &[Folded], high: &[Folded]) -> Pad {
    let pad = Pad::without_body(rw, ty, source, low, high);
    pad.set_nofold(rw, op.nofold(rw));
    rw.set_discardable(pad, op.discardable(rw));
    rw.move_blocks(op.body(rw), pad.body(rw), None);
    pad
}

/// The type of the result of `op`, with what follows from padding a tensor of type `source` by `low` and `high`.
fn refined_type(ir: &Ir, op: Pad, source: Value, low: &[Folded], high: &[Folded]) -> Option<Type> {
    let inferred = Pad::infer_type(source.ty(ir), &static_sizes(low), &static_sizes(high));
    let shape = shaped::join_types(op.result(ir).ty(ir), inferred)?.shape()?;
    shape.iter().all(|&size| size >= 0 || size == DYNAMIC).then(|| op.result(ir).ty(ir).with_shape(shape))
}

/// pad(x) => cast(x), if the border is empty.
fn pad_by_nothing(op: Pad, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, ty) = (op.source(rw), op.result(rw).ty(rw));
    let is_empty = !op.nofold(rw) && all_equal(rw, &op.mixed_low(rw), 0) && all_equal(rw, &op.mixed_high(rw), 0);
    let can_cast = shapes_compatible(source.ty(rw), ty) && source.ty(rw).element_type() == ty.element_type();
    (is_empty && can_cast).then(|| replace_with_cast(rw, op, source))
}

/// pad(cast(x)) => cast(pad(x)), if x has the more static type.
fn pad_of_cast(op: Pad, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = shaped::forgetful_cast_source(rw, op.source(rw))?;
    let (low, high) = (op.mixed_low(rw), op.mixed_high(rw));
    let ty = refined_type(rw, op, source, &low, &high)?;
    if ty == op.result(rw).ty(rw) {
        return Some(op.set_source(rw, source));
    }
    let refined = repad(rw, op, ty, source, &low, &high);
    Some(replace_with_cast(rw, op, refined))
}

/// cast(pad(x)) => pad(x), if the cast has the more static type and is the only user.
fn cast_of_pad(op: Pad, rw: &mut Rewriter) -> Option<Rewritten> {
    let cast = op.result(rw).single_use(rw)?.op().cast::<Cast>(rw)?;
    let ty = cast.dest(rw).ty(rw);
    // In a branch, the cast may claim what holds only there.
    if !shaped::is_as_static_as(ty, op.result(rw).ty(rw)) || cast.parent_block(rw) != op.parent_block(rw) {
        return None;
    }
    let refined = repad(rw, op, ty, op.source(rw), &op.mixed_low(rw), &op.mixed_high(rw));
    rw.replace(cast, refined);
    Some(rw.erase(op))
}

/// pad(x) low[%c1] => cast(pad(x) low[1]), if that makes a size of the result static.
fn pad_by_constants(op: Pad, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, mut low, mut high) = (op.source(rw), op.mixed_low(rw), op.mixed_high(rw));
    fold_constants(rw, &mut low, i64::MIN);
    fold_constants(rw, &mut high, i64::MIN);
    let ty = refined_type(rw, op, source, &low, &high).filter(|&ty| ty != op.result(rw).ty(rw))?;
    let refined = repad(rw, op, ty, source, &low, &high);
    Some(replace_with_cast(rw, op, refined))
}

/// pad(pad(x)) => pad(x), if both pad with the same value.
fn pad_of_pad(op: Pad, rw: &mut Rewriter) -> Option<Rewritten> {
    let inner = op.source(rw).defined_by::<Pad>(rw).filter(|&inner| inner != op && !inner.nofold(rw))?;
    let borders = [op.mixed_high(rw), inner.mixed_high(rw), op.mixed_low(rw), inner.mixed_low(rw)];
    let cuts = borders.iter().flatten().any(|width| width.constant_int(rw).is_some_and(|width| width < 0));
    if op.nofold(rw) || cuts || op.padding_value(rw)? != inner.padding_value(rw)? {
        return None;
    }
    let known = |a: usize| -> List<Folded> {
        let widths =
            shaped::constant_sizes(rw, &borders[a]).into_iter().zip(shaped::constant_sizes(rw, &borders[a + 1]));
        widths.map(|(outer, inner)| Folded::index(shaped::add_sizes(outer, inner))).collect()
    };
    let ty = refined_type(rw, op, inner.source(rw), &known(2), &known(0))?;
    let sum = AffineExpr::dim(0) + AffineExpr::dim(1);
    let [high, low] = [0, 2].map(|at| -> List<Folded> {
        borders[at].iter().zip(&borders[at + 1]).map(|(&a, &b)| affine::folded_expr(rw, sum, &[a, b])).collect()
    });
    let merged = repad(rw, op, ty, inner.source(rw), &low, &high);
    Some(replace_with_cast(rw, op, merged))
}

/// A slice with unit strides that keeps its rank, padded at its far ends with a constant.
struct PaddedSlice {
    source: Value,
    slice: Slice,
    high: List<Folded>,
    padding: terrace_ir::Attribute,
}

impl PaddedSlice {
    fn of(ir: &Ir, pad: Pad) -> Option<Self> {
        let extract = pad.source(ir).defined_by::<ExtractSlice>(ir)?;
        let (slice, high) = (slice_of(ir, extract), pad.mixed_high(ir));
        let is_plain = slice.sizes().len() == high.len()
            && all_equal(ir, slice.strides(), 1)
            && all_equal(ir, &pad.mixed_low(ir), 0);
        let padding = constant_value(ir, pad.padding_value(ir)?).filter(|_| is_plain)?;
        Some(Self { source: extract.source(ir), slice, high, padding })
    }

    /// Whether it neither moves nor pads `dimension`.
    fn starts_plainly(&self, ir: &Ir, dimension: usize) -> bool {
        all_equal(ir, &[self.slice.offsets()[dimension], self.high[dimension]], 0)
    }
}

/// pad(extract_slice(pad(extract_slice(x)))) => pad(extract_slice(x)), if the two pad different dimensions and the
/// second slice takes all of each dimension that the first pad grew.
fn orthogonal_pads(op: Pad, rw: &mut Rewriter) -> Option<Rewritten> {
    let second = PaddedSlice::of(rw, op)?;
    let first_pad = second.source.defined_by::<Pad>(rw).filter(|&pad| pad != op && !pad.nofold(rw))?;
    let first = PaddedSlice::of(rw, first_pad).filter(|first| first.padding == second.padding)?;
    let (mut slice, mut high) = (second.slice.clone(), second.high.clone());
    for (dimension, &full) in shape_of(rw, second.source).iter().enumerate() {
        if second.starts_plainly(rw, dimension) {
            slice.offsets_mut()[dimension] = first.slice.offsets()[dimension];
        } else if !first.starts_plainly(rw, dimension) {
            return None;
        }
        if first.high[dimension].constant_int(rw) != Some(0) {
            slice.sizes()[dimension].constant_int(rw).filter(|&size| size == full)?;
            (slice.sizes_mut()[dimension], high[dimension]) = (first.slice.sizes()[dimension], first.high[dimension]);
        }
    }
    let sliced = shaped::is_in_bounds(&slice, shape_of(rw, first.source))
        .then(|| ExtractSlice::build(rw, first.source, &slice))?;
    let merged = repad(rw, op, op.result(rw).ty(rw), sliced.result(rw), &op.mixed_low(rw), &high);
    Some(rw.replace(op, merged))
}

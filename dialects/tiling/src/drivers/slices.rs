//! Moving a `tensor.extract_slice` above the op that makes its source.

use terrace_dialects_core::shaped::{self, Reshape};
use terrace_dialects_core::{affine, tensor};
use terrace_interfaces::{Call, Folded, all_effects};
use terrace_ir::{DYNAMIC, Ir, List, Op, Rewriter, Rewritten, Value};

use crate::indices::{is_zero, mul, spans};
use crate::interface::{tied_init, tiling_of};
use crate::{Tile, TiledOp};

/// Whether `op` can run again, or elsewhere, for all that is known of it.
pub(super) fn is_repeatable(ir: &Ir, op: Op) -> bool {
    let is_call = |op: Op| op.interface::<dyn Call>(ir).is_some();
    all_effects(ir, op).map_or_else(|| !op.walk(ir).any(is_call), |effects| effects.is_empty())
}

/// The box that `slice` takes, unless it has gaps.
pub(super) fn box_of(ir: &Ir, slice: tensor::ExtractSlice) -> Option<Tile> {
    let slice = shaped::slice_of(ir, slice);
    shaped::all_equal(ir, slice.strides(), 1).then(|| Tile::new(slice.offsets(), slice.sizes()))
}

/// Replaces `slice` with `value`, which has the same elements in `part`, but perhaps all dimensions or other sizes.
fn replace_slice(rw: &mut Rewriter, slice: tensor::ExtractSlice, part: &Tile, mut value: Value) -> Rewritten {
    let ty = slice.result(rw).ty(rw);
    if value.ty(rw).rank() != ty.rank() {
        value = tensor::ExtractSlice::build_as(rw, ty, value, &shaped::whole_slice(&part.sizes)).result(rw);
    }
    shaped::replace_with_cast(rw, slice, value)
}

/// Replaces `slice`, whose source holds `produced`, with the tile of its op that computes those elements. That tile
/// starts from `destination`, if there is one, rather than from the op's own. Gives the op on the tile.
pub(super) fn compute_slice(
    rw: &mut Rewriter,
    slice: tensor::ExtractSlice,
    produced: Value,
    destination: Option<Value>,
) -> Option<Op> {
    let producer = produced.defining_op(rw).filter(|&producer| is_repeatable(rw, producer))?;
    let (model, part, result) = (tiling_of(rw, producer)?, box_of(rw, slice)?, produced.position(rw));
    let mut operands = producer.operands(rw);
    if let Some((position, destination)) = tied_init(rw, produced).zip(destination) {
        operands[position] = destination;
    }
    rw.attempt(|rw| {
        rw.position_before(slice);
        rw.set_current_location(producer.location(rw));
        let tile = model.tile_for_part(rw, producer, result, &part)?;
        let TiledOp { op, values } = model.build_tile(rw, producer, &operands, &tile).ok()?;
        replace_slice(rw, slice, &part, values[result]);
        Some(op)
    })
}

/// slice(f(x)) => f(slice(x)), for a slice, a cast or a reshape `f`.
pub(super) fn bubble_up(rw: &mut Rewriter, slice: tensor::ExtractSlice) -> Option<Rewritten> {
    let (view, ty) = (slice.source(rw).defining_op(rw)?, slice.result(rw).ty(rw));
    rw.focus(slice);
    if let Some(outer) = view.cast::<tensor::ExtractSlice>(rw) {
        let (whole, dropped, inner) =
            (shaped::slice_of(rw, outer), outer.dropped_dims(rw), shaped::slice_of(rw, slice));
        let composed = shaped::compose_slices(rw, &whole, &dropped, &inner);
        let merged = tensor::ExtractSlice::build_as(rw, ty, outer.source(rw), &composed);
        return Some(rw.replace(slice, merged));
    }
    if view.is::<tensor::Cast>(rw) {
        let source = shaped::forgetful_cast_source(rw, slice.source(rw))?;
        let merged = tensor::ExtractSlice::build_as(rw, ty, source, &shaped::slice_of(rw, slice));
        return Some(rw.replace(slice, merged));
    }
    let (reshape, part) = (Reshape::of(rw, view)?, box_of(rw, slice)?);
    rw.attempt(|rw| {
        let value = if reshape.expands() {
            through_expansion(rw, &reshape, &part)
        } else {
            through_collapse(rw, &reshape, &part)
        }?;
        Some(replace_slice(rw, slice, &part, value))
    })
}

/// `part` of the result of `reshape`, if it is one run of elements in each group.
fn through_expansion(rw: &mut Rewriter, reshape: &Reshape, part: &Tile) -> Option<Value> {
    let (extents, mut source_part) = (reshape.output_shape.as_ref()?, Tile::default());
    for group in reshape.groups.groups() {
        let is_whole = |at: usize| is_zero(rw, part.offsets[at]) && spans(rw, part.sizes[at], reshape.result, at);
        let mut after_units = group.clone().skip_while(|&at| part.sizes[at].constant_int(rw) == Some(1)).skip(1);
        after_units.all(is_whole).then_some(())?;
        let offset = if group.len() == 1 {
            part.offsets[group.start]
        } else {
            let digits = shaped::index_values(rw, &part.offsets[group.clone()]);
            let basis: List<Option<Folded>> = extents[group.clone()].iter().copied().map(Some).collect();
            affine::LinearizeIndex::build(rw, &digits, &basis, true).into()
        };
        let size = part.sizes[group].iter().copied().reduce(|product, size| mul(rw, product, size))?;
        source_part.push(offset, size);
    }
    let source = tensor::ExtractSlice::build(rw, reshape.source, &source_part.to_slice()).result(rw);
    let (shape, collapsed) = (shaped::static_sizes(&part.sizes), source.ty(rw));
    let source = shaped::cast_to(rw, source, collapsed.with_shape(&reshape.groups.collapse_shape(&shape)));
    Some(shaped::expand(rw, collapsed.with_shape(&shape), source, &reshape.groups, &part.sizes))
}

/// `part` of the result of `reshape`, if it is a box of the source.
fn through_collapse(rw: &mut Rewriter, reshape: &Reshape, part: &Tile) -> Option<Value> {
    let shape = reshape.source.ty(rw).shape()?;
    let mut source_part = Tile::whole(&List::from_elem(Folded::index(1), shape.len()));
    for (at, group) in reshape.groups.groups().enumerate() {
        if let [only] = group.clone().filter(|&inner| shape[inner] != 1).collect::<List<_>>()[..] {
            (source_part.offsets[only], source_part.sizes[only]) = (part.offsets[at], part.sizes[at]);
            continue;
        }
        let (mut offset, mut size) = (part.offsets[at].constant_int(rw)?, part.sizes[at].constant_int(rw)?);
        for inner in group.rev() {
            let extent = Some(shape[inner]).filter(|&extent| extent != DYNAMIC && extent > 0)?;
            let (start, length) = (offset % extent, size.min(extent));
            (length > 0 && start + length <= extent && size % length == 0).then_some(())?;
            (source_part.offsets[inner], source_part.sizes[inner]) = (Folded::index(start), Folded::index(length));
            (offset, size) = (offset / extent, size / length);
        }
    }
    let source = tensor::ExtractSlice::build(rw, reshape.source, &source_part.to_slice()).result(rw);
    let ty = shaped::collapsed_type(source.ty(rw), &reshape.groups)?;
    Some(shaped::collapse(rw, ty, source, &reshape.groups))
}

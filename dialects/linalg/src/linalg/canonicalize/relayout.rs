//! `linalg.pack` and `linalg.unpack`.

use terrace_dialects_core::shaped::{self, all_equal, same_indices, slice_of};
use terrace_dialects_core::tensor;
use terrace_interfaces::{DestinationStyle, Folded, PatternSet};
use terrace_ir::{DYNAMIC, Ir, List, Op, Rewriter, Rewritten, Type, TypedOp, Value, shapes_compatible};

use crate::linalg::{Pack, Packing, Relayout, UnPack};

pub(super) fn populate(patterns: &mut PatternSet) {
    for name in [Pack::NAME, UnPack::NAME] {
        patterns.add_for(name, relayout_of_cast);
        patterns.add_for(name, relayout_of_inverse);
    }
    patterns.add(needless_padding);
    patterns.add(unpack_into_result);
    patterns.add(slice_of_unpack);
    for name in [Pack::NAME, UnPack::NAME] {
        patterns.add_for(name, infer_untiled_sizes);
    }
}

fn shape(ir: &Ir, value: Value) -> &'static [i64] {
    value.ty(ir).shape().unwrap_or_default()
}

/// Whether `op` would be valid with this layout and these types.
fn fits(ir: &Ir, op: Relayout, packing: &Packing, plain: Type, packed: Type) -> bool {
    let (sizes, tiled) = (plain.shape().unwrap_or_default(), packed.shape().unwrap_or_default());
    let is_unpadded = op.is::<Pack>(ir) && op.padding_value(ir).is_none();
    shapes_compatible(packed, packed.with_shape(&packing.packed_shape(sizes)))
        && !tiled[sizes.len()..].contains(&0)
        && !(is_unpadded && packing.needs_padding(ir, sizes, tiled))
}

/// Replaces `op` with one like it, on operands that may have more static sizes.
fn refine(rw: &mut Rewriter, op: Relayout, packing: &Packing, plain: Value, packed: Value) -> Rewritten {
    let (source, dest) = if op.is::<Pack>(rw) { (plain, packed) } else { (packed, plain) };
    let refined = op.rebuild(rw, source, dest, packing);
    shaped::replace_with_cast(rw, *op, *refined)
}

/// pack(cast(x)) => cast(pack(x)), and likewise unpack, if x has more static sizes. Those may be tile sizes.
fn relayout_of_cast(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let op = Relayout::of(rw, op)?;
    let old = [op.plain(rw), op.packed(rw)];
    let [plain, packed] = old.map(|operand| shaped::forgetful_cast_source(rw, operand).unwrap_or(operand));
    ([plain, packed] != old).then_some(())?;
    let packing = op.packing(rw);
    let sizes = packing.tiles().iter().zip(&shape(rw, packed)[shape(rw, plain).len()..]);
    let tiles: List<Folded> =
        sizes.map(|(&tile, &size)| if size == DYNAMIC { tile } else { Folded::index(size) }).collect();
    let packing = Packing::new(packing.tiled_dims(), &tiles, packing.written_outer_order());
    fits(rw, op, &packing, plain.ty(rw), packed.ty(rw)).then(|| refine(rw, op, &packing, plain, packed))
}

/// pack(unpack(x)) => x and unpack(pack(x)) => x, under one layout without padding.
fn relayout_of_inverse(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (outer, inner) = (Relayout::of(rw, op)?, Relayout::of(rw, op.operand(rw, 0).defining_op(rw)?)?);
    let (source, rank) = (inner.operand(rw, 0), shape(rw, outer.plain(rw)).len());
    let (first, second) = (inner.packing(rw), outer.packing(rw));
    let undoes = inner.name(rw) != outer.name(rw)
        && source.ty(rw) == op.result(rw, 0).ty(rw)
        && source != op.result(rw, 0)
        && inner.padding_value(rw).or(outer.padding_value(rw)).is_none()
        && first.tiled_dims() == second.tiled_dims()
        && first.outer_order(rank) == second.outer_order(rank)
        && same_indices(rw, first.tiles(), second.tiles());
    undoes.then(|| rw.replace(op, source))
}

/// A pack whose tiles are known to be whole needs no padding value.
fn needless_padding(op: Pack, rw: &mut Rewriter) -> Option<Rewritten> {
    op.padding_value(rw)?;
    let (packing, plain) = (Relayout::from(op).packing(rw), shape(rw, op.source(rw)));
    let is_static =
        packing.tiled_dims().iter().all(|&dimension| plain[dimension] != DYNAMIC) && op.inner_tiles(rw).is_empty();
    (is_static && !packing.needs_padding(rw, plain, shape(rw, op.dest(rw)))).then(|| op.set_padding_value(rw, None))
}

/// unpack(x, op(… outs(y))) => unpack(x, y), since every element is overwritten.
fn unpack_into_result(op: UnPack, rw: &mut Rewriter) -> Option<Rewritten> {
    let (dest, producer) = (op.dest(rw), op.dest(rw).defining_op(rw)?);
    let init = producer.interface::<dyn DestinationStyle>(rw)?.tied_init(rw, producer, dest).value(rw);
    (init != dest).then(|| op.set_dest(rw, init))
}

/// extract_slice(unpack(x, dest)) => unpack(x, extract_slice(dest)), if the slice only drops part of the last tiles.
fn slice_of_unpack(op: UnPack, rw: &mut Rewriter) -> Option<Rewritten> {
    let extract = op.result(rw).single_use(rw)?.op().cast::<tensor::ExtractSlice>(rw)?;
    let (slice, ty, packing) = (slice_of(rw, extract), extract.result(rw).ty(rw), Relayout::from(op).packing(rw));
    let (sliced, packed) = (ty.shape()?, shape(rw, op.source(rw)));
    let is_corner =
        sliced.len() == slice.sizes().len() && all_equal(rw, slice.offsets(), 0) && all_equal(rw, slice.strides(), 1);
    (is_corner && extract.operand_count(rw) == 1 && !packed.contains(&DYNAMIC)).then_some(())?;
    (packing.packed_shape(sliced)[..] == *packed).then_some(())?;
    let dest = tensor::ExtractSlice::build_as(rw, ty, op.dest(rw), &slice).result(rw);
    let smaller = Relayout::from(op).rebuild(rw, op.source(rw), dest, &packing);
    rw.replace(extract, *smaller);
    Some(rw.erase(op))
}

/// A dimension that is not tiled has the same size in both operands.
fn infer_untiled_sizes(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let op = Relayout::of(rw, op)?;
    let (packing, old) = (op.packing(rw), [op.plain(rw), op.packed(rw)]);
    let [mut plain, mut packed] = old.map(|operand| List::from_slice(shape(rw, operand)));
    for (outer, dimension) in packing.outer_order(plain.len()).into_iter().enumerate() {
        if packing.tile_of(dimension).is_none() {
            let size = if plain[dimension] == DYNAMIC { packed[outer] } else { plain[dimension] };
            (plain[dimension], packed[outer]) = (size, size);
        }
    }
    let types = [old[0].ty(rw).with_shape(&plain), old[1].ty(rw).with_shape(&packed)];
    (types != old.map(|operand| operand.ty(rw))).then_some(())?;
    let mut new = old;
    for side in if op.is::<Pack>(rw) { [0, 1] } else { [1, 0] } {
        new[side] = shaped::cast_to(rw, old[side], types[side]);
    }
    Some(refine(rw, op, &packing, new[0], new[1]))
}

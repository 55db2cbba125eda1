//! The shapes of `linalg.pack` and `linalg.unpack`.

use terrace_dialects_core::shaped::static_sizes;
use terrace_ir::{Ir, Op};

use super::{Verdict, expect_compatible_shape, shape};
use crate::linalg::permutation::are_distinct_below;
use crate::linalg::{Pack, Relayout};

pub(super) fn verify(op: Op, ir: &Ir) -> Verdict {
    let Some(relayout) = Relayout::of(ir, op) else { return Ok(()) };
    let (plain, packed) = (shape(ir, relayout.plain(ir)), shape(ir, relayout.packed(ir)));
    verify_lists(relayout, ir, plain.len())?;
    let packing = relayout.packing(ir);
    if packing.tiles().iter().any(|tile| tile.constant_int(ir) == Some(0)) {
        return Err(op.error(ir, "has a tile of size zero"));
    }
    let tiles = static_sizes(packing.tiles());
    if packed.get(plain.len()..) != Some(&tiles) {
        let ty = relayout.packed(ir).ty(ir);
        return Err(op.error(ir, format!("expected '{ty}' to be {} outer sizes and then the tile sizes", plain.len())));
    }
    expect_compatible_shape(ir, op, "packed operand", relayout.packed(ir), &packing.packed_shape(plain))?;
    let element = relayout.plain(ir).ty(ir).element_or_self();
    match relayout.padding_value(ir).map(|padding| padding.ty(ir)) {
        Some(ty) if ty != element => Err(op.error(ir, format!("pads elements of type '{element}' with a '{ty}'"))),
        None if op.is::<Pack>(ir) && packing.needs_padding(ir, plain, packed) => {
            Err(op.error(ir, "needs a padding value, since its tiles do not divide the source"))
        }
        _ => Ok(()),
    }
}

fn verify_lists(op: Relayout, ir: &Ir, rank: usize) -> Verdict {
    let [tiled, order, tiles] =
        ["inner_dims_pos", "outer_dims_perm", "static_inner_tiles"].map(|name| op.list(ir, name));
    let reason = if !are_distinct_below(tiled, rank) {
        format!("expected 'inner_dims_pos' to be distinct dimensions below {rank}, but got {tiled:?}")
    } else if !order.is_empty() && (order.len() != rank || !are_distinct_below(order, rank)) {
        format!("expected 'outer_dims_perm' to be a permutation of {rank} dimensions, but got {order:?}")
    } else if tiles.len() != tiled.len() {
        format!("has {} tile sizes for {} tiled dimensions", tiles.len(), tiled.len())
    } else {
        return Ok(());
    };
    Err(op.error(ir, reason))
}

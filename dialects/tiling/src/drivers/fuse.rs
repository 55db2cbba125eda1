//! Tiling an op, and computing in each tile what it needs of the ops before it.

use std::collections::VecDeque;

use terrace_dialects_core::tensor::ExtractSlice;
use terrace_interfaces::is_trivially_dead;
use terrace_ir::{Diagnostic, InsertionPoint, Op, Rewriter};

use super::carried::Carried;
use super::grid::TileOptions;
use super::slices::{bubble_up, compute_slice};
use super::tile::{TiledNest, tile};
use crate::interface::destination;

/// A producer is computed anew for each path to it, and their number can double with each op. Fusion stops here.
const MAX_FUSIONS: usize = 1 << 12;

/// Tiles `op`, and replaces each slice of its operands with a tile of the op that makes it, and so on upward. With
/// `crosses_views`, slices first move above other slices, casts and reshapes.
pub fn tile_and_fuse(
    rw: &mut Rewriter,
    op: Op,
    options: &TileOptions,
    crosses_views: bool,
) -> Result<TiledNest, Diagnostic> {
    let nest = tile(rw, op, options)?;
    let Some(&outermost) = nest.loops.first() else { return Ok(nest) };
    let mut slices: VecDeque<ExtractSlice> = outermost.walk(rw).filter_map(|inner| inner.cast(rw)).collect();
    let mut producers = Vec::new();
    while let Some(slice) = slices.pop_front().filter(|_| producers.len() < MAX_FUSIONS) {
        let (before, after) = (slice.previous(rw), slice.next(rw));
        let block = slice.parent_block(rw).expect("it is in the loops");
        let Some(producer) = fuse_producer(rw, outermost, slice, crosses_views) else { continue };
        producers.push(producer);
        let first = before.map_or(block.first_op(rw), |before| before.next(rw));
        let created = std::iter::successors(first, |op| op.next(rw)).take_while(|&op| Some(op) != after);
        slices.extend(created.flat_map(|op| op.walk(rw)).filter_map(|op| op.cast::<ExtractSlice>(rw)));
    }
    for producer in producers {
        if producer.is_alive(rw) && is_trivially_dead(rw, producer) {
            rw.erase(producer);
        }
    }
    Ok(nest)
}

/// Replaces `slice` with what the op behind its source does for those elements. Gives that op.
fn fuse_producer(rw: &mut Rewriter, outermost: Op, slice: ExtractSlice, crosses_views: bool) -> Option<Op> {
    let source = slice.source(rw);
    if let Some(carried) = Carried::trace(rw, source, |init| init.op() == outermost) {
        let producer = carried.init.value(rw).defining_op(rw);
        return fuse_initializer(rw, &carried, slice).and(producer);
    }
    let producer = source.defining_op(rw).filter(|&producer| !outermost.contains(rw, producer))?;
    let is_fused =
        (crosses_views && bubble_up(rw, slice).is_some()) || compute_slice(rw, slice, source, None).is_some();
    is_fused.then_some(producer)
}

/// Moves the op that makes the first value of `carried` into the loops, tile by tile, where `slice` reads it. That
/// takes loops which come to each element once: a second visit would start it over. Gives the op on the tile.
pub(super) fn fuse_initializer(rw: &mut Rewriter, carried: &Carried, slice: ExtractSlice) -> Option<Op> {
    let (initial, outermost) = (carried.init.value(rw), carried.init.op());
    let producer = initial.defining_op(rw)?;
    (carried.is_read_only_by(rw, *slice) && carried.is_updated_at(rw, *slice)).then_some(())?;
    rw.attempt(|rw| {
        let start = rw.at(InsertionPoint::Before(outermost), |rw| destination(rw, producer, initial)).ok()?;
        rw.set_operand(outermost, carried.init.position(), start);
        compute_slice(rw, slice, initial, Some(carried.current()))
    })
}

//! Tiling a reduction into several accumulators, which are combined in the end.

use terrace_dialects_core::{require, shaped, tensor};
use terrace_dialects_linalg::linalg::{Fill, Reduce};
use terrace_interfaces::{Folded, IteratorType};
use terrace_ir::{Diagnostic, InsertionPoint, Ir, List, Op, Rewriter, Type, Value};

use super::grid::{Grid, TileOptions};
use super::tile::{TiledNest, written_parts};
use crate::indices::{empty_of_type, zero};
use crate::interface::{destinations, required_tiling};
use crate::{Tile, atomically};

/// The ops that stand for a reduction.
#[derive(Clone, Debug)]
pub struct TiledReduction {
    fills: List<Op>,
    nest: TiledNest,
    merges: List<Op>,
}

impl TiledReduction {
    /// For each result, the op that sets its accumulators to the neutral value.
    pub fn fills(&self) -> &[Op] {
        &self.fills
    }

    /// The loops that add to the accumulators.
    pub fn nest(&self) -> &TiledNest {
        &self.nest
    }

    /// For each result, the op that combines its accumulators.
    pub fn merges(&self) -> &[Op] {
        &self.merges
    }
}

/// Those of `wanted`, or else of all reductions, that `options` cut.
fn spread_loops(
    ir: &Ir,
    op: Op,
    kinds: &[IteratorType],
    wanted: &[usize],
    options: &TileOptions,
) -> Result<List<usize>, Diagnostic> {
    let is_reduction = |counter: &usize| kinds.get(*counter) == Some(&IteratorType::Reduction);
    for (position, counter) in wanted.iter().enumerate() {
        require!(op, ir, is_reduction(counter), "has no reduction as loop {counter}");
        require!(op, ir, !wanted[..position].contains(counter), "cannot spread loop {counter} twice");
    }
    let mut loops: List<usize> =
        if wanted.is_empty() { (0..kinds.len()).filter(is_reduction).collect() } else { wanted.into() };
    loops.retain(|counter| options.cuts(ir, *counter));
    require!(op, ir, !loops.is_empty(), "has no reduction among the loops that are to be tiled");
    Ok(loops)
}

/// Tiles `op`, and spreads the loops `reductions`, or else all reductions that are cut, over several accumulators:
/// one for each tile if the tiles run in parallel, and otherwise one for each position within a tile.
pub fn tile_reduction(
    rw: &mut Rewriter,
    op: Op,
    reductions: &[usize],
    options: &TileOptions,
) -> Result<TiledReduction, Diagnostic> {
    atomically(rw, op, |rw| {
        let model = required_tiling(rw, op)?;
        let partial = model.partial_reduction().filter(|_| op.result_count(rw) > 0);
        let partial = partial.ok_or_else(|| op.error(rw, "is no reduction on tensors that can be done in parts"))?;
        let spread = spread_loops(rw, op, &model.iterator_types(rw, op), reductions, options)?;
        let (grid, is_parallel) = (Grid::new(rw, op, model, options, &spread)?, options.is_parallel());
        let width = |&counter: &usize| if is_parallel { grid.tile_count(rw, counter) } else { grid.amounts[counter] };
        let widths: List<Folded> = spread.iter().map(width).collect();

        let mut fills = List::new();
        for (result, whole) in written_parts(rw, op, model, &Tile::whole(&grid.extents))?.into_iter().enumerate() {
            let ty = op.result(rw, result).ty(rw);
            let shape = [ty.shape().unwrap_or_default(), &shaped::static_sizes(&widths)].concat();
            let empty =
                empty_of_type(rw, Type::tensor(&shape, ty.element_or_self()), &[&whole.sizes[..], &widths].concat());
            let neutral = partial.neutral_value(rw, op, result)?;
            fills.push(*Fill::build(rw, neutral, empty));
        }

        let nest = grid.open(rw, &fills.iter().map(|fill: &Op| fill.result(rw, 0)).collect::<List<Value>>());
        let mut lane = |&counter: &usize| match is_parallel {
            true => (grid.tile_number(rw, &nest, counter), Folded::index(1)),
            false => (zero(), nest.tile.sizes[counter]),
        };
        let lanes: List<(Folded, Folded)> = spread.iter().map(&mut lane).collect();
        let (mut places, mut accumulators) = (written_parts(rw, op, model, &nest.tile)?, List::new());
        for (place, &all) in places.iter_mut().zip(&nest.destinations) {
            let rank = place.sizes.len() + if is_parallel { 0 } else { lanes.len() };
            lanes.iter().for_each(|&(offset, size)| place.push(offset, size));
            let ty = all.ty(rw).with_shape(&shaped::static_sizes(&place.sizes[..rank]));
            accumulators.push(tensor::ExtractSlice::build_as(rw, ty, all, &place.to_slice()).result(rw));
        }
        let tiled =
            partial.build_partial_tile(rw, op, &accumulators, if is_parallel { &[] } else { &spread }, &nest.tile)?;
        // The inputs are cut first, as in any other tile.
        for accumulator in
            accumulators.iter().filter_map(|accumulator| accumulator.defining_op(rw)).collect::<List<_>>()
        {
            if accumulator.users(rw).all(|user| user == tiled.op) {
                rw.move_op(accumulator, InsertionPoint::Before(tiled.op));
            }
        }
        let partials = nest.close(rw, &tiled.values, &places);

        let mut merges = List::new();
        for (result, (parts, init)) in partials.into_iter().zip(destinations(rw, op)?).enumerate() {
            let rank = init.ty(rw).rank().unwrap_or_default();
            let added: List<usize> = (rank..rank + spread.len()).collect();
            merges.push(*Reduce::build(rw, &[parts], &[init], &added, |rw, pair| {
                List::from_slice(&[partial.combine(rw, op, result, [pair[0], pair[1]])])
            }));
        }
        rw.replace(op, merges.iter().map(|merge: &Op| merge.result(rw, 0)).collect::<List<Value>>());
        Ok(TiledReduction { fills, nest: TiledNest { op: tiled.op, loops: nest.loops }, merges })
    })
}

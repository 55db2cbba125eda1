//! Replacing an op with loops over its tiles.

use terrace_ir::{Diagnostic, List, Op, Rewriter};

use super::grid::{Grid, TileOptions};
use crate::interface::{destinations, operands_into, required_tiling};
use crate::{Tile, Tiling, atomically};

/// Loops, and the op within them that works on one tile.
#[derive(Clone, Debug)]
pub struct TiledNest {
    pub(super) op: Op,
    pub(super) loops: List<Op>,
}

impl TiledNest {
    /// The op that works on one tile. It is the original if no loop was cut.
    pub fn op(&self) -> Op {
        self.op
    }

    /// The loops, outermost first.
    pub fn loops(&self) -> &[Op] {
        &self.loops
    }
}

/// The part of each result of `op` that `tile` writes.
pub(super) fn written_parts(
    rw: &mut Rewriter,
    op: Op,
    model: &dyn Tiling,
    tile: &Tile,
) -> Result<Vec<Tile>, Diagnostic> {
    (0..op.result_count(rw)).map(|result| model.written_part(rw, op, result, tile)).collect()
}

/// Replaces `op` with loops that run it tile by tile.
pub fn tile(rw: &mut Rewriter, op: Op, options: &TileOptions) -> Result<TiledNest, Diagnostic> {
    atomically(rw, op, |rw| {
        let model = required_tiling(rw, op)?;
        let grid = Grid::new(rw, op, model, options, &[])?;
        if grid.cut.is_empty() {
            return Ok(TiledNest { op, loops: List::new() });
        }
        let inits = destinations(rw, op)?;
        let nest = grid.open(rw, &inits);
        let tiled = model.build_tile(rw, op, &operands_into(rw, op, &nest.destinations), &nest.tile)?;
        let places = written_parts(rw, op, model, &nest.tile)?;
        let results = nest.close(rw, &tiled.values, &places);
        rw.replace(op, results);
        Ok(TiledNest { op: tiled.op, loops: nest.loops })
    })
}

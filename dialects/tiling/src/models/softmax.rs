//! Tiles of `linalg.softmax`.

use terrace_dialects_core::{require, shaped};
use terrace_dialects_linalg::linalg::Softmax;
use terrace_interfaces::{Folded, IteratorType};
use terrace_ir::{Diagnostic, Ir, List, Op, Rewriter, TypedOp, Value};

use super::{copy_between, parallel_over};
use crate::indices::spans;
use crate::{Tile, TiledOp, Tiling};

/// A tile holds whole rows, since each element depends on all of its row.
pub(super) struct Rows;

impl Tiling for Rows {
    fn iterator_types(&self, ir: &Ir, op: Op) -> List<IteratorType> {
        let mut kinds = parallel_over(ir, op.operand(ir, 0));
        kinds[Softmax::wrap(op).dimension(ir) as usize] = IteratorType::Reduction;
        kinds
    }

    fn loop_sizes(&self, rw: &mut Rewriter, op: Op) -> List<Folded> {
        shaped::mixed_sizes(rw, op.operand(rw, 0))
    }

    fn build_tile(&self, rw: &mut Rewriter, op: Op, operands: &[Value], tile: &Tile) -> Result<TiledOp, Diagnostic> {
        let row = Softmax::wrap(op).dimension(rw) as usize;
        let is_whole = op.iter_operands(rw).any(|operand| spans(rw, tile.sizes[row], operand, row));
        require!(op, rw, is_whole, "normalizes along dimension {row}, which cannot be cut");
        let (input, output) = (tile.cut(rw, op, operands[0])?, tile.cut(rw, op, operands[1])?);
        Ok(copy_between(rw, op, input, output))
    }

    fn tile_for_part(&self, _: &mut Rewriter, _: Op, _: usize, part: &Tile) -> Option<Tile> {
        Some(part.clone())
    }
}

//! Tiles of the three steps of Winograd's convolution.
//!
//! The loops run over the filter, or over the operand in Winograd's domain, whose dimensions are the two within a
//! window, the two that count windows, the batch and the channels. A window is never cut.

use terrace_dialects_core::{affine, require, shaped};
use terrace_dialects_linalg::linalg::WinogradConv2DFmr;
use terrace_interfaces::{Folded, IteratorType};
use terrace_ir::{AffineExpr, AffineMap, Diagnostic, Ir, List, Op, Rewriter, Value};

use super::{copy_between, parallel_over};
use crate::indices::{spans, zero};
use crate::{Tile, TiledOp, Tiling};

/// Checks that `tile` has all of two dimensions of `windows`, from `first` on.
fn require_whole_windows(ir: &Ir, op: Op, windows: Value, first: usize, tile: &Tile) -> Result<(), Diagnostic> {
    let is_whole = (first..first + 2).all(|dimension| spans(ir, tile.sizes[dimension], windows, dimension));
    require!(op, ir, is_whole, "transforms whole windows, so loops {first} and {} cannot be cut", first + 1);
    Ok(())
}

/// The part of an image that the windows in `tile` come from, if they overlap, or else go to.
fn image_part(rw: &mut Rewriter, op: Op, tile: &Tile, overlap: bool) -> Tile {
    let fmr = op.attribute(rw, "fmr").and_then(WinogradConv2DFmr::from_attribute).expect("the op is verified");
    let ((stride, filter), count) = (fmr.sizes(), AffineExpr::dim(0));
    let is_flat = [0, 1].map(|axis| tile.sizes[axis].constant_int(rw) == Some(1));
    let mut apply = |expr, operand| affine::composed_apply(rw, AffineMap::new(1, 0, &[expr]), &[operand]).into();
    let offsets: [Folded; 2] =
        [0, 1].map(|axis| apply(if is_flat[axis] { count } else { count * stride }, tile.offsets[2 + axis]));
    let length = count * stride + if overlap { filter - 1 } else { 0 };
    let lengths = [0, 1].map(|axis| apply(length, tile.sizes[2 + axis]));
    let sizes = [0, 1].map(|axis| if is_flat[axis] { tile.sizes[2 + axis] } else { lengths[axis] });
    Tile::new(
        &[tile.offsets[4], offsets[0], offsets[1], tile.offsets[5]],
        &[tile.sizes[4], sizes[0], sizes[1], tile.sizes[5]],
    )
}

pub(super) struct Filter;

impl Tiling for Filter {
    fn iterator_types(&self, ir: &Ir, op: Op) -> List<IteratorType> {
        parallel_over(ir, op.operand(ir, 0))
    }

    fn loop_sizes(&self, rw: &mut Rewriter, op: Op) -> List<Folded> {
        shaped::mixed_sizes(rw, op.operand(rw, 0))
    }

    fn build_tile(&self, rw: &mut Rewriter, op: Op, operands: &[Value], tile: &Tile) -> Result<TiledOp, Diagnostic> {
        require_whole_windows(rw, op, operands[0], 1, tile)?;
        let filter = tile.cut(rw, op, operands[0])?;
        let output = self.written_part(rw, op, 0, tile)?.cut(rw, op, operands[1])?;
        Ok(copy_between(rw, op, filter, output))
    }

    fn written_part(&self, rw: &mut Rewriter, op: Op, _: usize, tile: &Tile) -> Result<Tile, Diagnostic> {
        let [height, width] = [0, 1].map(|axis| shaped::dim_size(rw, op.operand(rw, 1), axis));
        Ok(Tile::new(
            &[zero(), zero(), tile.offsets[3], tile.offsets[0]],
            &[height, width, tile.sizes[3], tile.sizes[0]],
        ))
    }
}

pub(super) struct Input;

impl Tiling for Input {
    fn iterator_types(&self, ir: &Ir, op: Op) -> List<IteratorType> {
        parallel_over(ir, op.operand(ir, 1))
    }

    fn loop_sizes(&self, rw: &mut Rewriter, op: Op) -> List<Folded> {
        shaped::mixed_sizes(rw, op.operand(rw, 1))
    }

    fn build_tile(&self, rw: &mut Rewriter, op: Op, operands: &[Value], tile: &Tile) -> Result<TiledOp, Diagnostic> {
        require_whole_windows(rw, op, op.operand(rw, 1), 0, tile)?;
        let image = image_part(rw, op, tile, true).cut(rw, op, operands[0])?;
        let windows = tile.cut(rw, op, operands[1])?;
        Ok(copy_between(rw, op, image, windows))
    }
}

pub(super) struct Output;

impl Tiling for Output {
    fn iterator_types(&self, ir: &Ir, op: Op) -> List<IteratorType> {
        parallel_over(ir, op.operand(ir, 0))
    }

    fn loop_sizes(&self, rw: &mut Rewriter, op: Op) -> List<Folded> {
        shaped::mixed_sizes(rw, op.operand(rw, 0))
    }

    fn build_tile(&self, rw: &mut Rewriter, op: Op, operands: &[Value], tile: &Tile) -> Result<TiledOp, Diagnostic> {
        require_whole_windows(rw, op, operands[0], 0, tile)?;
        let windows = tile.cut(rw, op, operands[0])?;
        let image = image_part(rw, op, tile, false).cut(rw, op, operands[1])?;
        Ok(copy_between(rw, op, windows, image))
    }

    fn written_part(&self, rw: &mut Rewriter, op: Op, _: usize, tile: &Tile) -> Result<Tile, Diagnostic> {
        Ok(image_part(rw, op, tile, false))
    }
}

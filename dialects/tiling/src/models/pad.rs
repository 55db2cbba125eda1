//! Tiles of `tensor.pad`.

use terrace_dialects_base::arith::{self, CmpIPredicate};
use terrace_dialects_core::{affine, require, scf, shaped, tensor};
use terrace_interfaces::{Folded, IteratorType};
use terrace_ir::{AffineExpr, Diagnostic, Ir, List, Mapping, Op, Rewriter, Type, TypedOp, Value};

use super::parallel_over;
use crate::indices::{dynamic_sizes, is_zero, max, min, sub, zero};
use crate::{Tile, TiledOp, Tiling};

/// A tile is a padded part of the source, or only padding if that part is empty.
pub(super) struct Padding;

/// What a tile holds of the source, and the borders around that.
#[derive(Default)]
struct Frame {
    part: Tile,
    low: List<Folded>,
    high: List<Folded>,
    /// Whether the part is known to be empty.
    is_empty: bool,
    /// Whether it turns out to be, if that is open.
    turns_out_empty: Option<Value>,
}

impl Frame {
    fn new(rw: &mut Rewriter, pad: tensor::Pad, source: Value, tile: &Tile) -> Self {
        let mut frame = Self::default();
        for (dimension, (low, high)) in pad.mixed_low(rw).into_iter().zip(pad.mixed_high(rw)).enumerate() {
            let (offset, size) = (tile.offsets[dimension], tile.sizes[dimension]);
            let (has_low, has_high) = (!is_zero(rw, low), !is_zero(rw, high));
            if !has_low && !has_high {
                frame.push(zero(), (offset, size), zero());
                continue;
            }
            let whole = shaped::dim_size(rw, source, dimension);
            let (mut before, mut start) = (zero(), offset);
            if has_low {
                let ahead = sub(rw, low, offset);
                before = max(rw, zero(), ahead);
                let behind = sub(rw, offset, low);
                start = max(rw, behind, zero());
            }
            let start = min(rw, start, whole);
            let (available, wanted) = (sub(rw, whole, start), sub(rw, size, before));
            let length = min(rw, available, wanted);
            let length = if has_low { max(rw, length, zero()) } else { length };
            frame.note_length(rw, length);
            let rest = AffineExpr::dim(1) - AffineExpr::dim(2) - AffineExpr::dim(0);
            let after = if has_high { affine::folded_expr(rw, rest, &[before, size, length]) } else { zero() };
            frame.push(before, (start, length), after);
        }
        frame
    }

    fn push(&mut self, low: Folded, (offset, size): (Folded, Folded), high: Folded) {
        self.low.push(low);
        self.part.push(offset, size);
        self.high.push(high);
    }

    fn note_length(&mut self, rw: &mut Rewriter, length: Folded) {
        if let Some(length) = length.constant_int(rw) {
            self.is_empty |= length == 0;
            return;
        }
        let is_empty = shaped::compare_indices(rw, length, CmpIPredicate::Eq, zero());
        let either = self.turns_out_empty.map(|earlier| arith::OrI::create(rw, is_empty, earlier).result(rw));
        self.turns_out_empty = either.or(Some(is_empty));
    }

    fn pad(&self, rw: &mut Rewriter, original: tensor::Pad, source: Value) -> tensor::Pad {
        let part = tensor::ExtractSlice::build(rw, source, &self.part.to_slice()).result(rw);
        let ((static_low, low), (static_high, high)) = (Folded::split(&self.low), Folded::split(&self.high));
        let ty = tensor::Pad::infer_type(part.ty(rw), &static_low, &static_high);
        let pad = tensor::Pad::create(rw, ty, part, &low, &high, &static_low, &static_high);
        rw.set_attribute(pad, "nofold", original.attribute(rw, "nofold"));
        rw.set_discardable(pad, original.discardable(rw));
        rw.clone_region(original.body(rw), pad.body(rw), None, &mut Mapping::new());
        pad
    }
}

fn only_padding(rw: &mut Rewriter, pad: tensor::Pad, ty: Type, sizes: &[Folded]) -> tensor::Generate {
    let sizes = dynamic_sizes(rw, ty, sizes);
    let generate = tensor::Generate::create(rw, ty, &sizes);
    rw.clone_region(pad.body(rw), generate.body(rw), None, &mut Mapping::new());
    generate
}

impl Tiling for Padding {
    fn iterator_types(&self, ir: &Ir, op: Op) -> List<IteratorType> {
        parallel_over(ir, op.result(ir, 0))
    }

    fn loop_sizes(&self, rw: &mut Rewriter, op: Op) -> List<Folded> {
        terrace_interfaces::reify_shape(rw, op.result(rw, 0)).expect("the sizes of a padded tensor can be computed")
    }

    fn build_tile(&self, rw: &mut Rewriter, op: Op, operands: &[Value], tile: &Tile) -> Result<TiledOp, Diagnostic> {
        let (original, source) = (tensor::Pad::wrap(op), operands[0]);
        require!(op, rw, original.padding_value(rw).is_some(), "has a border that depends on the indices");
        let ty = op.result(rw, 0).ty(rw).with_shape(&shaped::static_sizes(&tile.sizes));
        let frame = Frame::new(rw, original, source, tile);
        if frame.is_empty {
            let generate = only_padding(rw, original, ty, &tile.sizes);
            return Ok(TiledOp::new(rw, generate));
        }
        let mut tiled = op;
        let mut padded = |rw: &mut Rewriter| {
            tiled = *frame.pad(rw, original, source);
            List::from_slice(&[shaped::cast_to(rw, tiled.result(rw, 0), ty)])
        };
        let values = match frame.turns_out_empty {
            Some(is_empty) => {
                let border = |rw: &mut Rewriter| only_padding(rw, original, ty, &tile.sizes).results(rw);
                scf::If::build(rw, &[ty], is_empty, border, padded).results(rw)
            }
            None => padded(rw),
        };
        Ok(TiledOp::with_values(tiled, &values))
    }

    fn tile_for_part(&self, _: &mut Rewriter, _: Op, _: usize, part: &Tile) -> Option<Tile> {
        Some(part.clone())
    }
}

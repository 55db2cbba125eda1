//! Tiles of `linalg.pack` and `linalg.unpack`.

use terrace_dialects_base::arith;
use terrace_dialects_core::{affine, shaped, tensor};
use terrace_dialects_linalg::linalg::Relayout;
use terrace_interfaces::{Folded, IteratorType, fold_new};
use terrace_ir::{AffineExpr, Diagnostic, Ir, List, Op, Rewriter, Value};

use super::{copy_between, parallel_over, rank};
use crate::indices::{ceil_div, floor_div, is_zero, known_divisor, min, mul, spans, sub, upper_bound, zero};
use crate::{Tile, TiledOp, Tiling};

fn relayout(ir: &Ir, op: Op) -> Relayout {
    Relayout::of(ir, op).expect("the model is for these ops")
}

/// `outer`, a box of the outer dimensions of `packed`, with the whole of the inner ones.
fn with_inner_dims(rw: &mut Rewriter, packed: Value, mut outer: Tile) -> Tile {
    for dimension in outer.sizes.len()..rank(rw, packed) {
        outer.push(zero(), shaped::dim_size(rw, packed, dimension));
    }
    outer
}

/// The loops run over the outer dimensions of the result.
pub(super) struct Packing;

impl Tiling for Packing {
    fn iterator_types(&self, ir: &Ir, op: Op) -> List<IteratorType> {
        parallel_over(ir, op.operand(ir, 0))
    }

    fn loop_sizes(&self, rw: &mut Rewriter, op: Op) -> List<Folded> {
        let (count, dest) = (rank(rw, op.operand(rw, 0)), op.operand(rw, 1));
        (0..count).map(|dimension| shaped::dim_size(rw, dest, dimension)).collect()
    }

    fn build_tile(&self, rw: &mut Rewriter, op: Op, operands: &[Value], tile: &Tile) -> Result<TiledOp, Diagnostic> {
        let pack = relayout(rw, op);
        let (packing, mut plain) = (pack.packing(rw), Tile::default());
        let order = packing.outer_order(tile.sizes.len());
        // Only with padding may the last tile reach past the source.
        let limits = pack.padding_value(rw).map(|_| shaped::mixed_sizes(rw, operands[0]));
        for dimension in 0..tile.sizes.len() {
            let counter = order.iter().position(|&plain| plain == dimension).expect("it is a permutation");
            let (mut offset, mut size) = (tile.offsets[counter], tile.sizes[counter]);
            if let Some(inner) = packing.tile_of(dimension) {
                (offset, size) = (mul(rw, offset, inner), mul(rw, size, inner));
                if let Some(limits) = &limits {
                    let rest = sub(rw, limits[dimension], offset);
                    size = min(rw, size, rest);
                }
            }
            plain.push(offset, size);
        }
        let source = plain.cut(rw, op, operands[0])?;
        let dest = with_inner_dims(rw, operands[1], tile.clone()).cut(rw, op, operands[1])?;
        Ok(copy_between(rw, op, source, dest))
    }

    fn written_part(&self, rw: &mut Rewriter, op: Op, _: usize, tile: &Tile) -> Result<Tile, Diagnostic> {
        Ok(with_inner_dims(rw, op.operand(rw, 1), tile.clone()))
    }

    fn tile_for_part(&self, rw: &mut Rewriter, op: Op, _: usize, part: &Tile) -> Option<Tile> {
        let (count, packing) = (rank(rw, op.operand(rw, 0)), relayout(rw, op).packing(rw));
        let is_whole = |(dimension, &inner): (usize, &Folded)| {
            let size = part.sizes[dimension];
            shaped::same_index(rw, size, inner) || spans(rw, size, op.operand(rw, 1), dimension)
        };
        (count..).zip(packing.tiles()).all(is_whole).then(|| Tile::new(&part.offsets[..count], &part.sizes[..count]))
    }
}

/// The loops run over the result. A tile that may start within a packed one is cut out of all those that it meets.
pub(super) struct Unpacking;

/// Along one dimension, the packed tiles that a run of elements meets.
struct Cover {
    first: Folded,
    count: Folded,
    /// Where the run starts within them, and how many elements they have, unless it starts with them.
    excess: Option<(Folded, Folded)>,
}

impl Cover {
    fn new(rw: &mut Rewriter, (offset, size): (Folded, Folded), inner: Option<Folded>) -> Self {
        let Some(inner) = inner else { return Self { first: offset, count: size, excess: None } };
        let divides = |inner: i64| known_divisor(rw, offset).is_multiple_of(inner.unsigned_abs());
        let is_aligned = is_zero(rw, offset) || inner.constant_int(rw).is_some_and(divides);
        let first = floor_div(rw, offset, inner);
        if is_aligned {
            let is_within_one = upper_bound(rw, size)
                .zip(inner.constant_int(rw))
                .is_some_and(|(most, inner)| (1..=inner).contains(&most));
            return Self {
                first,
                count: if is_within_one { Folded::index(1) } else { ceil_div(rw, size, inner) },
                excess: None,
            };
        }
        let (start, length, step) = (AffineExpr::dim(0), AffineExpr::dim(1), AffineExpr::symbol(0));
        let within = affine::folded_expr(rw, start % step, &[offset, inner]);
        let count = (start + length - 1).floor_div(step) - start.floor_div(step) + 1;
        let count = affine::folded_expr(rw, count, &[offset, size, inner]);
        let factors = shaped::index_values(rw, &[count, inner]);
        let elements = arith::MulI::create(rw, factors[0], factors[1]);
        Self { first, count, excess: Some((within, fold_new(rw, elements)[0].into())) }
    }
}

impl Tiling for Unpacking {
    fn iterator_types(&self, ir: &Ir, op: Op) -> List<IteratorType> {
        parallel_over(ir, op.operand(ir, 1))
    }

    fn loop_sizes(&self, rw: &mut Rewriter, op: Op) -> List<Folded> {
        shaped::mixed_sizes(rw, op.operand(rw, 1))
    }

    fn build_tile(&self, rw: &mut Rewriter, op: Op, operands: &[Value], tile: &Tile) -> Result<TiledOp, Diagnostic> {
        let (unpack, count) = (relayout(rw, op), tile.sizes.len());
        let packing = unpack.packing(rw);
        let cover = |at: usize| Cover::new(rw, (tile.offsets[at], tile.sizes[at]), packing.tile_of(at));
        let covers: Vec<Cover> = (0..count).map(cover).collect();
        let outer = packing.outer_order(count).into_iter().map(|at| (covers[at].first, covers[at].count));
        let source = outer.chain(packing.tiles().iter().map(|&size| (zero(), size))).collect::<Tile>().cut(
            rw,
            op,
            operands[0],
        )?;
        if covers.iter().all(|cover| cover.excess.is_none()) {
            let dest = tile.cut(rw, op, operands[1])?;
            return Ok(copy_between(rw, op, source, dest));
        }
        let larger: Tile =
            covers.iter().zip(&tile.sizes).map(|(cover, &size)| cover.excess.unwrap_or((zero(), size))).collect();
        let scratch = tensor::Empty::build(rw, &larger.sizes, source.ty(rw).element_or_self()).result(rw);
        let unpacked = copy_between(rw, op, source, scratch);
        let wanted = Tile::new(&larger.offsets, &tile.sizes).cut(rw, op, unpacked.values[0])?;
        Ok(TiledOp::with_values(unpacked.op, &[wanted]))
    }

    fn tile_for_part(&self, _: &mut Rewriter, _: Op, _: usize, part: &Tile) -> Option<Tile> {
        Some(part.clone())
    }
}

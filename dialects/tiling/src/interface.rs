//! What an op tells the drivers about its loops.

use terrace_dialects_core::{memref, require, shaped, tensor};
use terrace_interfaces::{DestinationStyle, Folded, IteratorType, Slice, Structured, reify_shape};
use terrace_ir::{Diagnostic, Ir, List, Op, Rewriter, Value, interface};

use crate::indices::zero;
use crate::models::LoopNest;

/// A box of the iterations of an op, or of the elements of a shaped value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tile {
    pub(crate) offsets: List<Folded>,
    pub(crate) sizes: List<Folded>,
}

impl Tile {
    /// The box that starts at `offsets` and has `sizes`. Panics unless there are as many of each.
    pub fn new(offsets: &[Folded], sizes: &[Folded]) -> Self {
        assert_eq!(offsets.len(), sizes.len(), "a tile has an offset and a size in each dimension");
        Self { offsets: offsets.into(), sizes: sizes.into() }
    }

    /// The box that starts at zero and has `sizes`.
    pub fn whole(sizes: &[Folded]) -> Self {
        Self { offsets: List::from_elem(zero(), sizes.len()), sizes: sizes.into() }
    }

    /// Where it starts in each dimension.
    pub fn offsets(&self) -> &[Folded] {
        &self.offsets
    }

    /// How long it is in each dimension.
    pub fn sizes(&self) -> &[Folded] {
        &self.sizes
    }

    /// The box with only `dimensions`, in that order.
    #[must_use]
    pub fn pick(&self, dimensions: &[usize]) -> Self {
        dimensions.iter().map(|&dimension| (self.offsets[dimension], self.sizes[dimension])).collect()
    }

    /// The same box, with strides of 1.
    pub fn to_slice(&self) -> Slice {
        shaped::whole_slice(&self.sizes).with_offsets(self.offsets.clone())
    }

    /// Creates the `tensor.extract_slice` or the `memref.subview` of this box of `whole`, which `user` works on.
    pub fn cut(&self, rw: &mut Rewriter, user: Op, whole: Value) -> Result<Value, Diagnostic> {
        let (ty, slice) = (whole.ty(rw), self.to_slice());
        require!(user, rw, ty.rank() == Some(self.sizes.len()), "has no tile of rank {} in a '{ty}'", self.sizes.len());
        if ty.is_tensor() {
            return Ok(tensor::ExtractSlice::build(rw, whole, &slice).result(rw));
        }
        let view = ty.is_memref().then(|| memref::SubView::infer_type(ty, &slice)).flatten();
        let view = view.ok_or_else(|| user.error(rw, format!("works on a '{ty}', which has no strided view")))?;
        Ok(memref::SubView::build_as(rw, view, whole, &slice).result(rw))
    }

    pub(crate) fn push(&mut self, offset: Folded, size: Folded) {
        self.offsets.push(offset);
        self.sizes.push(size);
    }
}

impl FromIterator<(Folded, Folded)> for Tile {
    /// The box with an offset and a size for each dimension.
    fn from_iter<I: IntoIterator<Item = (Folded, Folded)>>(dimensions: I) -> Self {
        let (offsets, sizes) = dimensions.into_iter().unzip();
        Self { offsets, sizes }
    }
}

/// The code for one tile of an op.
#[derive(Clone, Debug)]
pub struct TiledOp {
    pub(crate) op: Op,
    pub(crate) values: List<Value>,
}

impl TiledOp {
    /// `op` does the work, and its results are the tiles of the original's.
    pub fn new(ir: &Ir, op: impl Into<Op>) -> Self {
        let op = op.into();
        Self { op, values: op.results(ir) }
    }

    /// `op` does the work, from which further ops make `values`, the tiles of the original's results.
    pub fn with_values(op: impl Into<Op>, values: &[Value]) -> Self {
        Self { op: op.into(), values: values.into() }
    }
}

/// An op that is a nest of loops, each counting from 0 by 1, any box of which can run by itself. An op that is
/// [`Structured`] needs no model of its own.
pub trait Tiling: Send + Sync {
    /// The kind of each loop, outermost first.
    fn iterator_types(&self, ir: &Ir, op: Op) -> List<IteratorType>;

    /// The size of each loop, built at the insertion point.
    fn loop_sizes(&self, rw: &mut Rewriter, op: Op) -> List<Folded>;

    /// Whether tiles that differ along the loop `counter` write different elements, and so may run at the same time.
    fn writes_apart(&self, ir: &Ir, op: Op, counter: usize) -> bool {
        self.iterator_types(ir, op)[counter] == IteratorType::Parallel
    }

    /// Whether a tile may have no iterations, and start past the last.
    fn allows_empty_tiles(&self, _ir: &Ir, _op: Op) -> bool {
        false
    }

    /// Builds the iterations in `tile` at the insertion point. `operands` stand for those of `op`: they are whole,
    /// and its destinations hold what earlier tiles have written. The driver undoes what was built before an error.
    fn build_tile(&self, rw: &mut Rewriter, op: Op, operands: &[Value], tile: &Tile) -> Result<TiledOp, Diagnostic>;

    /// The elements of a result that the iterations in `tile` write. By default, they have the same indices.
    fn written_part(&self, _rw: &mut Rewriter, _op: Op, _result: usize, tile: &Tile) -> Result<Tile, Diagnostic> {
        Ok(tile.clone())
    }

    /// All iterations that write `part` of a result, if they write no more of it. Without them, the op is not fused.
    fn tile_for_part(&self, _rw: &mut Rewriter, _op: Op, _result: usize, _part: &Tile) -> Option<Tile> {
        None
    }

    /// How its reductions can be done in parts, if they can.
    fn partial_reduction(&self) -> Option<&dyn PartialReduction> {
        None
    }
}
interface!(Tiling);

/// Reductions that can start from a neutral value in several accumulators, which are combined in the end.
pub trait PartialReduction {
    /// Builds the value that changes no element of a result when it is combined with it.
    fn neutral_value(&self, rw: &mut Rewriter, op: Op, result: usize) -> Result<Value, Diagnostic>;

    /// Builds the combination of two partial values of an element of a result that has a neutral value.
    fn combine(&self, rw: &mut Rewriter, op: Op, result: usize, values: [Value; 2]) -> Value;

    /// Builds the iterations in `tile`, which add to `accumulators`. Each is the part of a result that they write,
    /// with a further dimension for each of the loops `lanes`, whose iterations then do not meet.
    fn build_partial_tile(
        &self,
        rw: &mut Rewriter,
        op: Op,
        accumulators: &[Value],
        lanes: &[usize],
        tile: &Tile,
    ) -> Result<TiledOp, Diagnostic>;
}

/// The model of `op`: its own, or that of all structured ops.
pub fn tiling_of(ir: &Ir, op: Op) -> Option<&'static dyn Tiling> {
    let default = || op.interface::<dyn Structured>(ir).map(|_| &LoopNest as &dyn Tiling);
    op.interface::<dyn Tiling>(ir).or_else(default)
}

pub(crate) fn required_tiling(ir: &Ir, op: Op) -> Result<&'static dyn Tiling, Diagnostic> {
    tiling_of(ir, op).ok_or_else(|| op.error(ir, "does not implement Tiling"))
}

/// The position of the operand that `result` is a new version of.
pub(crate) fn tied_init(ir: &Ir, result: Value) -> Option<usize> {
    let op = result.defining_op(ir)?;
    Some(op.interface::<dyn DestinationStyle>(ir)?.tied_init(ir, op, result).position())
}

/// The tensor that the tiles of `result` are written into: its op's destination, or else an empty one.
pub(crate) fn destination(rw: &mut Rewriter, op: Op, result: Value) -> Result<Value, Diagnostic> {
    let ty = result.ty(rw);
    require!(op, rw, ty.is_ranked_tensor(), "has a result of type '{ty}', which has no tiles");
    if let Some(position) = tied_init(rw, result) {
        return Ok(op.operand(rw, position));
    }
    let sizes = reify_shape(rw, result).ok_or_else(|| op.error(rw, "cannot compute the sizes of its result"))?;
    Ok(crate::indices::empty_of_type(rw, ty, &sizes))
}

/// The [`destination`] of each result.
pub(crate) fn destinations(rw: &mut Rewriter, op: Op) -> Result<List<Value>, Diagnostic> {
    op.results(rw).into_iter().map(|result| destination(rw, op, result)).collect()
}

/// The operands of `op`, with `destinations`, one for each result, in the place of its own.
pub(crate) fn operands_into(ir: &Ir, op: Op, destinations: &[Value]) -> List<Value> {
    let mut operands = op.operands(ir);
    for (result, &destination) in op.iter_results(ir).zip(destinations) {
        if let Some(position) = tied_init(ir, result) {
            operands[position] = destination;
        }
    }
    operands
}

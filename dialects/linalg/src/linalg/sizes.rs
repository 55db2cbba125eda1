//! The sizes of results, and the bounds of loop counters.

use terrace_dialects_core::{affine, shaped};
use terrace_interfaces::{BoundsBuilder, Folded, Quantity, ReifyRankedShapedType, Relation, ValueBounds};
use terrace_ir::{AffineExpr, Ir, Op, Rewriter, TypedOp, Value};
use terrace_irdl::Natives;

use super::{Broadcast, Generic, Index, Map, Pack, Reduce, Relayout, Softmax, StructuredOp, Transpose, UnPack};

pub(super) fn bind(natives: &mut Natives) {
    for name in [Generic::NAME, Map::NAME, Reduce::NAME, Transpose::NAME, Broadcast::NAME] {
        natives.model::<dyn ReifyRankedShapedType>(name, &structured_size);
    }
    natives.model::<dyn ReifyRankedShapedType>(Softmax::NAME, &operand_size::<0>);
    natives.model::<dyn ReifyRankedShapedType>(UnPack::NAME, &operand_size::<1>);
    natives.model::<dyn ReifyRankedShapedType>(Pack::NAME, &packed_size);
    natives.model::<dyn ValueBounds>(Index::NAME, &counter_bounds);
}

/// The size of the loop that indexes the dimension, which an input gives if it can; or else that of the destination.
pub(super) fn structured_size(rw: &mut Rewriter, op: Op, result: Value, dimension: usize) -> Option<Folded> {
    let nest = StructuredOp::of(rw, op)?;
    let init = nest.input_count(rw) + result.position(rw);
    let counter = nest.indexing_maps(rw)[init].results()[dimension].as_dim();
    let from_input = counter.map(|counter| nest.loop_sources(rw)[counter as usize]);
    let from_input = from_input.filter(|(source, _)| nest.inputs(rw).contains(source));
    let (source, dimension) = from_input.unwrap_or((op.operand(rw, init), dimension));
    Some(shaped::dim_size(rw, source, dimension))
}

fn operand_size<const OPERAND: usize>(rw: &mut Rewriter, op: Op, _: Value, dimension: usize) -> Option<Folded> {
    Some(shaped::dim_size(rw, op.operand(rw, OPERAND), dimension))
}

fn packed_size(rw: &mut Rewriter, op: Op, _: Value, dimension: usize) -> Option<Folded> {
    let (packing, source) = (Relayout::of(rw, op)?.packing(rw), op.operand(rw, 0));
    let rank = source.ty(rw).rank()?;
    let Some(&plain) = packing.outer_order(rank).get(dimension) else { return Some(packing.tiles()[dimension - rank]) };
    let (size, count) = (shaped::dim_size(rw, source, plain), AffineExpr::symbol(0).ceil_div(AffineExpr::symbol(1)));
    Some(packing.tile_of(plain).map_or(size, |tile| affine::folded_expr(rw, count, &[size, tile])))
}

fn counter_bounds(ir: &Ir, op: Op, _: Quantity, bounds: &mut dyn BoundsBuilder) {
    let Some(nest) = op.parent_op(ir).and_then(|parent| StructuredOp::of(ir, parent)) else { return };
    let (source, dimension) = nest.loop_sources(ir)[Index::wrap(op).dim(ir) as usize];
    let size = bounds.expr(Quantity::Size(source, dimension));
    bounds.reads(*nest);
    bounds.state(Relation::AtLeast, AffineExpr::constant(0));
    bounds.state(Relation::Less, size);
}

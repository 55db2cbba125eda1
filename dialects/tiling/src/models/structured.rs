//! Tiles of any structured op.

use terrace_dialects_core::{require, shaped};
use terrace_dialects_linalg::linalg::{Generic, StructuredOp};
use terrace_interfaces::{Folded, IteratorType};
use terrace_ir::{AffineExpr, AffineMap, Diagnostic, Ir, List, Mapping, Op, Rewriter, Value};

use super::accesses::touched_part;
use crate::combiner::Combiner;
use crate::indices::{is_zero, spans, zero};
use crate::{PartialReduction, Tile, TiledOp, Tiling};

pub(crate) struct LoopNest;

fn nest_of(ir: &Ir, op: Op) -> StructuredOp {
    StructuredOp::of(ir, op).expect("the model is for structured ops")
}

/// The destination of a result, and its map.
fn output(ir: &Ir, nest: StructuredOp, result: usize) -> (Value, AffineMap) {
    let position = nest.input_count(ir) + result;
    (nest.operand(ir, position), nest.indexing_maps(ir)[position])
}

/// Creates the parts that `tile` touches of `operands`, which stand for the first ones of `nest`.
fn cut_operands(
    rw: &mut Rewriter,
    nest: StructuredOp,
    operands: &[Value],
    tile: &Tile,
) -> Result<List<Value>, Diagnostic> {
    let accesses = operands.iter().copied().zip(nest.indexing_maps(rw));
    let parts: Vec<Tile> = accesses.map(|access| touched_part(rw, *nest, access, tile)).collect::<Result<_, _>>()?;
    let cut = |(&operand, part): (&Value, Tile)| {
        if part.sizes.is_empty() { Ok(operand) } else { part.cut(rw, *nest, operand) }
    };
    operands.iter().zip(parts).map(cut).collect()
}

impl Tiling for LoopNest {
    fn iterator_types(&self, ir: &Ir, op: Op) -> List<IteratorType> {
        nest_of(ir, op).iterator_types(ir)
    }

    fn loop_sizes(&self, rw: &mut Rewriter, op: Op) -> List<Folded> {
        let sources = nest_of(rw, op).loop_sources(rw);
        sources.into_iter().map(|(operand, dimension)| shaped::dim_size(rw, operand, dimension)).collect()
    }

    fn writes_apart(&self, ir: &Ir, op: Op, counter: usize) -> bool {
        let (nest, index) = (nest_of(ir, op), AffineExpr::dim(counter as u32));
        nest.iterator_types(ir)[counter] == IteratorType::Parallel
            && nest.indexing_maps(ir)[nest.input_count(ir)..].iter().all(|map| map.results().contains(&index))
    }

    fn allows_empty_tiles(&self, ir: &Ir, op: Op) -> bool {
        nest_of(ir, op).indexing_maps(ir).iter().all(|map| map.is_projected_permutation(true))
    }

    fn build_tile(&self, rw: &mut Rewriter, op: Op, operands: &[Value], tile: &Tile) -> Result<TiledOp, Diagnostic> {
        let nest = nest_of(rw, op);
        let parts = cut_operands(rw, nest, operands, tile)?;
        let tiled = nest.clone_with(rw, &parts);
        tiled.offset_indices(rw, &tile.offsets);
        Ok(TiledOp::new(rw, tiled))
    }

    fn written_part(&self, rw: &mut Rewriter, op: Op, result: usize, tile: &Tile) -> Result<Tile, Diagnostic> {
        touched_part(rw, op, output(rw, nest_of(rw, op), result), tile)
    }

    fn tile_for_part(&self, rw: &mut Rewriter, op: Op, result: usize, part: &Tile) -> Option<Tile> {
        let nest = nest_of(rw, op);
        let (_, map) = output(rw, nest, result);
        let is_first = |dimension: usize| {
            is_zero(rw, part.offsets[dimension]) && part.sizes[dimension].constant_int(rw) == Some(1)
        };
        (map.is_projected_permutation(true) && map.broadcast_results().into_iter().all(is_first)).then_some(())?;
        let sources = nest.loop_sources(rw);
        let run = |(counter, (operand, dimension))| match map.result_position(AffineExpr::dim(counter)) {
            Some(position) => (part.offsets[position], part.sizes[position]),
            None => (zero(), shaped::dim_size(rw, operand, dimension)),
        };
        Some((0..).zip(sources).map(run).collect())
    }

    fn partial_reduction(&self) -> Option<&dyn PartialReduction> {
        Some(self)
    }
}

impl PartialReduction for LoopNest {
    fn neutral_value(&self, rw: &mut Rewriter, op: Op, result: usize) -> Result<Value, Diagnostic> {
        let nest = nest_of(rw, op);
        let (init, map) = output(rw, nest, result);
        let is_unit = |dimension| spans(rw, Folded::index(1), init, dimension);
        let is_covered = map.is_projected_permutation(true) && map.broadcast_results().into_iter().all(is_unit);
        require!(op, rw, is_covered, "does not index each dimension of output #{result} by a loop of its own");
        Combiner::of(rw, nest, result)?.neutral_value(rw)
    }

    fn combine(&self, rw: &mut Rewriter, op: Op, result: usize, values: [Value; 2]) -> Value {
        Combiner::of(rw, nest_of(rw, op), result).expect("it has a neutral value").apply(rw, values)
    }

    fn build_partial_tile(
        &self,
        rw: &mut Rewriter,
        op: Op,
        accumulators: &[Value],
        lanes: &[usize],
        tile: &Tile,
    ) -> Result<TiledOp, Diagnostic> {
        let nest = nest_of(rw, op);
        let inputs = cut_operands(rw, nest, &nest.inputs(rw), tile)?;
        let tiled = if lanes.is_empty() {
            nest.clone_with(rw, &[&inputs, accumulators].concat())
        } else {
            let (mut maps, mut kinds) = (nest.indexing_maps(rw), nest.iterator_types(rw));
            for map in &mut maps[inputs.len()..] {
                let added = lanes.iter().map(|&lane| AffineExpr::dim(lane as u32));
                *map = map.with_results(map.results().iter().copied().chain(added));
            }
            lanes.iter().for_each(|&lane| kinds[lane] = IteratorType::Parallel);
            let generic = Generic::without_body(rw, &inputs, accumulators, &maps, &kinds);
            rw.clone_region(op.region(rw, 0), generic.region(rw), None, &mut Mapping::new());
            generic.structured(rw)
        };
        tiled.offset_indices(rw, &tile.offsets);
        Ok(TiledOp::new(rw, tiled))
    }
}

//! Structured ops whose operands are indexed by plain loop counters.

use terrace_dialects_base::arith;
use terrace_dialects_linalg::linalg::StructuredOp;
use terrace_dialects_structured::vector::shape::{Dim, rank_of};
use terrace_dialects_structured::vector::{self, CombiningKind, Contraction, IteratorTypeAttr, MultiDimReduction};
use terrace_dialects_vector_lowering::builders::{Window, broadcast, extract, poison, with_mask};
use terrace_ir::{AffineExpr, AffineMap, Attribute, Ir, List, Mapping, Op, Rewriter, Value};

use crate::body::{combining_kind, expand_affine_ops, vectorize_op, widen};
use crate::nest::Nest;
use crate::{Attempt, Options, require};

/// The loops that `map` uses, in its order.
fn loops_in(map: AffineMap) -> List<usize> {
    map.results().iter().filter_map(|result| Some(result.as_dim()? as usize)).collect()
}

fn sorted(mut loops: List<usize>) -> List<usize> {
    loops.sort_unstable();
    loops
}

/// The window on all of an operand that `map` indexes, for a vector with a dimension for each of `loops`, and its mask.
fn window(
    rw: &mut Rewriter,
    nest: &mut Nest,
    base: Value,
    map: AffineMap,
    loops: &[usize],
    zero: Value,
) -> (Window, Option<Value>) {
    let along = |&index: &usize| match map.result_position(AffineExpr::dim(index as u32)) {
        Some(dim) => AffineExpr::dim(dim as u32),
        None => AffineExpr::constant(0),
    };
    let (rank, mask) = (map.result_count(), nest.mask(rw, &loops_in(map)));
    let in_bounds = List::from_elem(mask.is_some() || nest.assumes_full_vectors, loops.len());
    let map = AffineMap::from_results(rank as u32, 0, loops.iter().map(along));
    (Window { base, indices: List::from_elem(zero, rank), map, in_bounds, mask: None }, mask)
}

fn read(rw: &mut Rewriter, nest: &mut Nest, base: Value, map: AffineMap, loops: &[usize], zero: Value) -> Value {
    let element = base.ty(rw).element_or_self();
    let padding = poison(rw, element);
    let (window, mask) = window(rw, nest, base, map, loops, zero);
    let read = window.read(rw, nest.vector_type(loops, element), padding);
    let vector = with_mask(rw, read, mask).result(rw, 0);
    if loops.is_empty() { extract(rw, vector, &[]) } else { vector }
}

fn write(
    rw: &mut Rewriter,
    nest: &mut Nest,
    value: Value,
    base: Value,
    map: AffineMap,
    loops: &[usize],
) -> List<Value> {
    let ty = nest.vector_type(loops, value.ty(rw).element_or_self());
    let lanes: List<Dim> = loops.iter().map(|&index| nest.lanes[index]).collect();
    let zero = if map.result_count() == 0 { value } else { arith::constant_index(rw, 0) };
    let vector = if loops.is_empty() { broadcast(rw, value, ty) } else { widen(rw, value, &lanes) };
    let (window, mask) = window(rw, nest, base, map, loops, zero);
    let write = window.write(rw, vector);
    with_mask(rw, write, mask).results(rw)
}

/// The op that merges a term into an output which does not depend on all loops.
struct Reduction {
    op: Op,
    kind: CombiningKind,
    term: Value,
    acc: Value,
    dims: List<i64>,
}

fn reduction(ir: &Ir, op: StructuredOp, output: usize, dims: List<i64>) -> Option<Reduction> {
    let (acc, result) = (op.body(ir).argument(ir, op.input_count(ir) + output), op.yielded(ir)[output]);
    let used =
        acc.single_use(ir).filter(|used| result.single_use(ir).and(result.defining_op(ir)) == Some(used.op()))?;
    let kind = combining_kind(ir, used.op())?;
    Some(Reduction { op: used.op(), kind, term: used.op().operand(ir, 1 - used.position()), acc, dims })
}

/// Reads each operand as a vector, computes the body on those, and writes the outputs.
pub(crate) fn build(rw: &mut Rewriter, op: StructuredOp, options: &Options) -> Attempt<List<Value>> {
    let (maps, inputs, mut nest) = (op.indexing_maps(rw), op.input_count(rw), Nest::new(rw, op, options)?);
    let (all, mut reductions) = (nest.all_loops(), Vec::new());
    for (output, &map) in maps[inputs..].iter().enumerate() {
        let dims: List<i64> =
            all.iter().filter(|&&index| !map.uses_dim(index as u32)).map(|&index| index as i64).collect();
        if !dims.is_empty() {
            reductions.push(reduction(rw, op, output, dims).ok_or("it reduces by something other than one plain op")?);
        }
    }
    let zero = arith::constant_index(rw, 0);
    if options.keeps_contractions && op.is_contraction(rw) {
        return contract(rw, op, &mut nest, &reductions, zero);
    }
    let mut mapping = Mapping::new();
    for (at, (operand, argument)) in op.operands(rw).into_iter().zip(op.body(rw).arguments(rw)).enumerate() {
        let loops = if at < inputs { all.clone() } else { sorted(loops_in(maps[at])) };
        let is_number = !operand.ty(rw).is_shaped();
        mapping.map(argument, if is_number { operand } else { read(rw, &mut nest, operand, maps[at], &loops, zero) });
    }
    expand_affine_ops(rw, op);
    for inner in op.body(rw).ops_without_terminator(rw).collect::<Vec<_>>() {
        let Some(reduction) = reductions.iter().find(|reduction| reduction.op == inner) else {
            vectorize_op(rw, inner, &mut nest, &mut mapping, options.gathers)?;
            continue;
        };
        // Expanding affine ops may have replaced the term.
        let term = inner.iter_operands(rw).find(|&operand| operand != reduction.acc).unwrap_or(reduction.term);
        let (terms, mask) = (widen(rw, mapping.value(term), &nest.lanes), nest.mask(rw, &all));
        let sum = MultiDimReduction::create(rw, terms, mapping.value(reduction.acc), reduction.kind, &reduction.dims);
        mapping.map(inner.result(rw, 0), with_mask(rw, sum, mask).result(rw, 0));
    }
    let outputs = op.inits(rw).into_iter().zip(mapping.values(&op.yielded(rw))).zip(&maps[inputs..]);
    Ok(outputs
        .flat_map(|((base, value), &map)| write(rw, &mut nest, value, base, map, &sorted(loops_in(map))))
        .collect())
}

/// Whether `value` is the argument `argument`, or its signed extension.
pub(crate) fn extends(ir: &Ir, value: Value, argument: Value) -> bool {
    let is_extension = |op: &Op| op.is::<arith::ExtF>(ir) || op.is::<arith::ExtSI>(ir) || op.is::<arith::SIToFP>(ir);
    value.defining_op(ir).filter(is_extension).map_or(value, |op| op.operand(ir, 0)) == argument
}

/// Whether `term` is the product of the two inputs of `op`, as `vector.contract` would compute it.
pub(crate) fn is_plain_product(ir: &Ir, op: StructuredOp, term: Value) -> bool {
    let [a, b, _] = op.body(ir).arguments(ir)[..] else { return false };
    let product = term.defining_op(ir).filter(|&product| combining_kind(ir, product) == Some(CombiningKind::Mul));
    let multiplies =
        |product: Op, a, b| extends(ir, product.operand(ir, 0), a) && extends(ir, product.operand(ir, 1), b);
    a.ty(ir) == b.ty(ir) && product.is_some_and(|product| multiplies(product, a, b) || multiplies(product, b, a))
}

/// A `vector.contract` in which the loops that `maps[2]` lacks are reductions.
pub(crate) fn create_contraction(
    rw: &mut Rewriter,
    [lhs, rhs, acc]: [Value; 3],
    maps: [AffineMap; 3],
    kind: CombiningKind,
) -> Contraction {
    let iterator =
        |index| if maps[2].uses_dim(index) { vector::IteratorType::Parallel } else { vector::IteratorType::Reduction };
    let iterators: List<_> = (0..maps[2].dim_count()).map(iterator).map(IteratorTypeAttr::get).collect();
    let op = Contraction::create(rw, lhs, rhs, acc, &maps.map(Attribute::affine_map), &iterators);
    op.set_kind(rw, kind);
    op
}

fn contract(
    rw: &mut Rewriter,
    op: StructuredOp,
    nest: &mut Nest,
    reductions: &[Reduction],
    zero: Value,
) -> Attempt<List<Value>> {
    let (maps, operands) = (op.indexing_maps(rw), op.operands(rw));
    let [sum] = reductions else { return Err("it reduces nothing") };
    let in_factors = |index: u32| maps[..2].iter().filter(|map| map.uses_dim(index)).count();
    let is_plain = (0..maps[2].dim_count()).all(|index| in_factors(index) + usize::from(maps[2].uses_dim(index)) >= 2)
        && maps.iter().all(|map| map.is_projected_permutation(false))
        && operands[..2].iter().all(|&factor| rank_of(rw, factor) > 0);
    require(is_plain && is_plain_product(rw, op, sum.term), "no 'vector.contract' computes the same")?;
    let vectors = [0, 1, 2].map(|at| read(rw, nest, operands[at], maps[at], &loops_in(maps[at]), zero));
    let mask = nest.mask(rw, &nest.all_loops());
    let contraction = create_contraction(rw, vectors, [maps[0], maps[1], maps[2]], sum.kind);
    let result = with_mask(rw, contraction, mask).result(rw, 0);
    Ok(write(rw, nest, result, operands[2], maps[2], &loops_in(maps[2])))
}

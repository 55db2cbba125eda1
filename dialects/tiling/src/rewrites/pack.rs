//! Giving the operands of a structured op tiled layouts.

use rustc_hash::FxHashSet;
use terrace_dialects_base::arith::{self, AtomicRMWKind};
use terrace_dialects_core::{require, tensor};
use terrace_dialects_linalg::linalg::{Generic, Index, Pack, Packing, Relayout, StructuredOp, UnPack};
use terrace_interfaces::{Folded, IteratorType, is_pure};
use terrace_ir::{AffineMap, DYNAMIC, Diagnostic, Ir, List, Mapping, Op, Rewriter, TypedOp, Value};

use super::{dim, filler, on_tensors, shape_of};
use crate::atomically;
use crate::combiner::Combiner;
use crate::indices::{is_permutation, is_zero, pick};

/// Ops that give zero if all their operands are zero.
const KEEP_ZERO: &[&str] = &[
    arith::AddF::NAME,
    arith::AddI::NAME,
    arith::SubF::NAME,
    arith::SubI::NAME,
    arith::NegF::NAME,
    arith::ExtF::NAME,
    arith::ExtSI::NAME,
    arith::ExtUI::NAME,
    arith::TruncF::NAME,
    arith::TruncI::NAME,
    arith::SIToFP::NAME,
    arith::UIToFP::NAME,
    arith::FPToSI::NAME,
    arith::FPToUI::NAME,
    arith::MulF::NAME,
    "math.absf",
    "math.absi",
];
/// Ops that give zero if any of them is. With floats, the other might be infinite.
const SPREAD_ZERO: &[&str] = &[arith::MulI::NAME, arith::AndI::NAME];

/// Whether an iteration of the reduction `counter` that reads zeros leaves the results as they are.
fn ignores_zeros(ir: &Ir, nest: StructuredOp, counter: usize) -> bool {
    let (body, maps) = (nest.body(ir), nest.indexing_maps(ir));
    let padded = (0..nest.input_count(ir)).filter(|&input| maps[input].uses_dim(counter as u32));
    let mut zeros: FxHashSet<Value> = padded.map(|input| body.argument(ir, input)).collect();
    for op in body.ops(ir) {
        let (name, count) = (op.name(ir).as_str(), op.iter_operands(ir).filter(|used| zeros.contains(used)).count());
        if (SPREAD_ZERO.contains(&name) && count > 0) || (KEEP_ZERO.contains(&name) && count == op.operand_count(ir)) {
            zeros.insert(op.result(ir, 0));
        }
    }
    let adds_zero = |combiner: Combiner| {
        use AtomicRMWKind::{Addf, Addi, Maxu, Ori, Xori};
        matches!(combiner.kind, Addf | Addi | Ori | Xori | Maxu) && zeros.contains(&combiner.term)
    };
    let accumulates = |init: &usize| !maps[nest.input_count(ir) + init].uses_dim(counter as u32);
    (0..nest.inits(ir).len()).filter(accumulates).all(|init| Combiner::of(ir, nest, init).is_ok_and(adds_zero))
}

fn divides(ir: &Ir, tile: Folded, size: i64) -> bool {
    tile.constant_int(ir).is_some_and(|tile| tile == 1 || (size != DYNAMIC && size % tile == 0))
}

/// Checks that the loop `counter` can be cut into tiles of `size`, of which the last is filled up with zeros.
fn check_loop(ir: &Ir, nest: StructuredOp, counter: usize, size: Folded) -> Result<(), Diagnostic> {
    require!(nest, ir, size.constant_int(ir).is_none_or(|size| size > 0), "cannot be packed by a negative size");
    for map in nest.indexing_maps(ir) {
        let users: List<_> = map.results().iter().copied().filter(|index| index.uses_dim(counter as u32)).collect();
        require!(nest, ir, users.is_empty() || users[..] == [dim(counter)], "cannot pack loop {counter} in '{map}'");
    }
    if !divides(ir, size, nest.static_loop_sizes(ir)[counter]) {
        let is_harmless =
            nest.body(ir).ops_without_terminator(ir).all(|op| is_pure(ir, op) && !op.is::<tensor::Extract>(ir));
        require!(nest, ir, is_harmless, "has a body that must not run on the padding of loop {counter}");
        require!(nest, ir, ignores_zeros(ir, nest, counter), "would count the zeros that pad loop {counter}");
    }
    Ok(())
}

fn pack_operand(rw: &mut Rewriter, op: Op, operand: Value, packing: &Packing) -> Result<Value, Diagnostic> {
    let (dest, shape) = (Pack::empty_dest(rw, operand, packing), shape_of(rw, operand));
    let is_even = packing.tiled_dims().iter().zip(packing.tiles()).all(|(&at, &tile)| divides(rw, tile, shape[at]));
    let padding = (!is_even).then(|| filler(rw, op, None, operand.ty(rw).element_or_self())).transpose()?;
    Ok(Pack::build(rw, operand, dest, packing, padding).result(rw))
}

/// Replaces `op` with a `linalg.generic` that has a further, inner loop for each of `sizes` that is not 0, between
/// `linalg.pack` and `linalg.unpack` ops.
pub fn pack(rw: &mut Rewriter, op: Op, sizes: &[Folded]) -> Result<Generic, Diagnostic> {
    atomically(rw, op, |rw| {
        let nest = on_tensors(rw, op)?;
        let (mut kinds, count) = (nest.iterator_types(rw), nest.loop_count(rw));
        require!(op, rw, sizes.len() == count, "has {count} loops, but {} packed sizes", sizes.len());
        let packed: List<usize> = (0..count).filter(|&counter| !is_zero(rw, sizes[counter])).collect();
        packed.iter().try_for_each(|&counter| check_loop(rw, nest, counter, sizes[counter]))?;
        let inner_kinds: List<IteratorType> = pick(&kinds, &packed);
        kinds.extend(inner_kinds);

        let (mut operands, mut maps, mut packings) = (List::new(), List::new(), Vec::new());
        for (operand, map) in op.operands(rw).into_iter().zip(nest.indexing_maps(rw)) {
            let (mut indices, mut dimensions, mut tiles) = (List::from_slice(map.results()), List::new(), List::new());
            for (inner, &counter) in (count..).zip(&packed) {
                if let Some(dimension) = map.result_position(dim(counter)) {
                    indices.push(dim(inner));
                    dimensions.push(dimension);
                    tiles.push(sizes[counter]);
                }
            }
            let packing = (!tiles.is_empty()).then(|| Packing::new(&dimensions, &tiles, &[]));
            operands.push(packing.as_ref().map_or(Ok(operand), |packing| pack_operand(rw, op, operand, packing))?);
            maps.push(AffineMap::new(kinds.len() as u32, 0, &indices));
            packings.push(packing);
        }
        let (inputs, inits) = operands.split_at(nest.input_count(rw));
        let generic = Generic::build(rw, inputs, inits, &maps, &kinds, |rw, elements| {
            nest.clone_body_with(rw, elements, &mut |rw, counter| {
                let outer = Index::create(rw, counter as i64).result(rw);
                let Some(position) = packed.iter().position(|&other| other == counter) else { return outer };
                let size = arith::index_value(rw, sizes[counter]);
                let start = arith::MulI::create(rw, outer, size).result(rw);
                let within = Index::create(rw, (count + position) as i64).result(rw);
                arith::AddI::create(rw, start, within).result(rw)
            })
        });
        let mut results = generic.results(rw);
        for ((result, init), packing) in results.iter_mut().zip(nest.inits(rw)).zip(&packings[inputs.len()..]) {
            *result = packing.as_ref().map_or(*result, |packing| UnPack::build(rw, *result, init, packing).result(rw));
        }
        rw.replace(op, results);
        Ok(generic)
    })
}

/// The position among the operands of `nest` of the tensor that `relayout` packs, or of the one whose result it
/// unpacks; the op that packs it; and the one that unpacks the result, if it is a destination.
fn find_pair(ir: &Ir, relayout: Op, nest: StructuredOp) -> Option<(usize, Pack, Option<UnPack>)> {
    let position = match relayout.cast::<UnPack>(ir) {
        Some(unpack) => nest.input_count(ir) + nest.iter_results(ir).position(|result| result == unpack.source(ir))?,
        None => nest.iter_operands(ir).position(|operand| operand.defining_op(ir) == Some(relayout))?,
    };
    let pack = nest.operand(ir, position).defined_by::<Pack>(ir)?;
    pack.result(ir).single_use(ir)?;
    let Some(result) = position.checked_sub(nest.input_count(ir)) else { return Some((position, pack, None)) };
    let used = nest.result(ir, result).single_use(ir).filter(|used| used.position() == 0)?;
    Some((position, pack, Some(used.op().cast(ir)?)))
}

/// Permutes the outer and the inner dimensions of a packed operand of `compute`. `relayout` packs it, or unpacks its
/// result. An empty order changes nothing. Gives the new structured op, `linalg.pack` and `linalg.unpack`.
pub fn transpose_packing(
    rw: &mut Rewriter,
    relayout: Op,
    compute: Op,
    [outer, inner]: [&[usize]; 2],
) -> Result<(Generic, Pack, Option<UnPack>), Diagnostic> {
    atomically(rw, compute, |rw| {
        let nest = on_tensors(rw, compute)?;
        let problem = "does not pack or unpack a tensor for the structured op alone, which must be unpacked if written";
        let (position, old, unpack) = find_pair(rw, relayout, nest).ok_or_else(|| relayout.error(rw, problem))?;
        let (rank, source) = (shape_of(rw, old.source(rw)).len(), old.source(rw));
        let tiles = shape_of(rw, old.dest(rw)).len() - rank;
        let or_identity =
            |order: &[usize], count| if order.is_empty() { (0..count).collect() } else { List::from_slice(order) };
        let (outer, inner) = (or_identity(outer, rank), or_identity(inner, tiles));
        let fits = outer.len() == rank && inner.len() == tiles && is_permutation(&outer) && is_permutation(&inner);
        require!(relayout, rw, fits, "needs permutations of its {rank} outer and {tiles} inner dimensions");
        let is_alike = |unpack: UnPack| Relayout::from(unpack).packing(rw).tiles().len() == tiles;
        require!(relayout, rw, unpack.is_none_or(is_alike), "belongs to a pair with different numbers of tiles");
        let permuted = |packing: Packing| {
            let order = pick(&packing.outer_order(rank), &outer);
            Packing::new(&pick(packing.tiled_dims(), &inner), &pick(packing.tiles(), &inner), &order)
        };

        rw.position_before(old);
        let packing = permuted(Relayout::from(old).packing(rw));
        let dest = Pack::empty_dest(rw, source, &packing);
        let pack = Pack::wrap(*Relayout::from(old).rebuild(rw, source, dest, &packing));
        let (mut operands, mut maps) = (compute.operands(rw), nest.indexing_maps(rw));
        operands[position] = pack.result(rw);
        maps[position] = maps[position].sub_map(outer.iter().copied().chain(inner.iter().map(|&at| rank + at)));
        rw.position_before(compute);
        let (inputs, inits) = operands.split_at(nest.input_count(rw));
        let generic = Generic::without_body(rw, inputs, inits, &maps, &nest.iterator_types(rw));
        rw.clone_region(compute.region(rw, 0), generic.region(rw), None, &mut Mapping::new());

        let unpack = unpack.map(|old| {
            rw.position_before(old);
            let (result, dest) = (generic.result(rw, position - inputs.len()), old.dest(rw));
            let packing = permuted(Relayout::from(old).packing(rw));
            let new = UnPack::wrap(*Relayout::from(old).rebuild(rw, result, dest, &packing));
            rw.replace(old, new);
            new
        });
        let is_kept = |(old, new): (Value, Value)| (old.ty(rw) == new.ty(rw)).then_some(new);
        let results: List<_> = compute.iter_results(rw).zip(generic.iter_results(rw)).map(is_kept).collect();
        rw.replace_partly(compute, &results);
        rw.erase(old);
        Ok((generic, pack, unpack))
    })
}

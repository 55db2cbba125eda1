//! The ops that tile, split and fuse.

use terrace_dialects_linalg::linalg::StructuredOp;
use terrace_interfaces::Folded;
use terrace_ir::{Attribute, DYNAMIC, Diagnostic, List, Op, Rewriter};
use terrace_irdl::Natives;
use terrace_tiling::{self as tiling, TileOptions, TiledNest};

use super::sizes::{Sizes, listed, position, positions};
use super::{Outcome, State, define_transform};
use crate::transform::{
    Fuse, FuseIntoContainingOp, Scalarize, Split, TileReductionUsingFor, TileReductionUsingForall, TileUsingFor,
    TileUsingForall,
};

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, fuse);
    define_transform(natives, fuse_into_containing_op);
    define_transform(natives, scalarize);
    define_transform(natives, split);
    define_transform(natives, tile_reduction_using_for);
    define_transform(natives, tile_reduction_using_forall);
    define_transform(natives, tile_using_for);
    define_transform(natives, tile_using_forall);
}

/// Runs `tile`, and gives the op on a tile and then each loop. The step must have a result for each.
fn tile_into_results(
    state: &State,
    rw: &mut Rewriter,
    tile: impl FnOnce(&mut Rewriter) -> Result<TiledNest, Diagnostic>,
) -> Outcome<Vec<Vec<Op>>> {
    let (wanted, transaction) = (state.step().result_count(state.script()) - 1, rw.begin());
    let nest = tile(rw).map_err(|cause| state.refusal(cause)).and_then(|nest| match nest.loops().len() {
        made if made == wanted => Ok(nest),
        made => Err(state.failure(format_args!("makes {made} loops, but has results for {wanted}"))),
    });
    if nest.is_ok() {
        rw.commit(transaction)
    } else {
        rw.roll_back(transaction)
    }
    nest.map(|nest| [nest.op()].iter().chain(nest.loops()).map(|&op| vec![op]).collect())
}

fn tile_using_for(op: TileUsingFor, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let sizes = Sizes::mixed(state, rw, op.static_sizes(script), &op.dynamic_sizes(script))?;
    let order = positions(state, op.interchange(script).iter().copied())?;
    let scalable = op.scalable_sizes(script);
    state.apply_to_numbered(rw, &mut |state, rw, number, target| {
        let options = TileOptions::sizes(&sizes.of(state, rw, number, target)?).interchanged(&order).scalable(scalable);
        tile_into_results(state, rw, |rw| tiling::tile(rw, target, &options))
    })
}

/// The options for an `scf.forall` with either of the two lists.
fn in_parallel(
    state: &State,
    threads: &[Folded],
    sizes: &[Folded],
    mapping: Option<Attribute>,
) -> Outcome<TileOptions> {
    if !threads.is_empty() && !sizes.is_empty() {
        return Err(state.failure("takes 'num_threads' or 'tile_sizes', but not both"));
    }
    Ok(if threads.is_empty() { TileOptions::sizes(sizes) } else { TileOptions::threads(threads) }.in_parallel(mapping))
}

fn tile_using_forall(op: TileUsingForall, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let threads = (op.static_num_threads(script), &op.num_threads(script)[..]);
    let threads = Sizes::mixed_or_packed(state, rw, threads, op.packed_num_threads(script))?;
    let sizes = (op.static_tile_sizes(script), &op.tile_sizes(script)[..]);
    let sizes = Sizes::mixed_or_packed(state, rw, sizes, op.packed_tile_sizes(script))?;
    state.apply_to_numbered(rw, &mut |state, rw, number, target| {
        let (threads, sizes) = (threads.of(state, rw, number, target)?, sizes.of(state, rw, number, target)?);
        let options = in_parallel(state, &threads, &sizes, op.attribute(script, "mapping"))?;
        let nest = tiling::tile(rw, target, &options).map_err(|cause| state.refusal(cause))?;
        if let Some(forall) = nest.loops().first().and_then(|forall| forall.cast(rw)) {
            tiling::normalize_forall(rw, forall);
        }
        Ok(vec![vec![nest.op()], nest.loops().to_vec()])
    })
}

fn constants(numbers: impl IntoIterator<Item = i64>) -> List<Folded> {
    numbers.into_iter().map(Folded::index).collect()
}

fn tile_reduction(state: &mut State, rw: &mut Rewriter, options: &TileOptions) -> Outcome {
    let reductions = positions(state, listed(state, "reduction_dims"))?;
    let handles = state.step().result_count(state.script());
    state.apply_to_numbered(rw, &mut |state, rw, _, target| {
        // There is one handle for all fills and one for all merges, or else one for each.
        let per_handle = if handles == 4 { target.result_count(rw) } else { 1 };
        if handles != 4 && handles != 2 * target.result_count(rw) + 2 {
            return Err(state.failure_on(rw, target, "needs four results, or two more for each further output"));
        }
        let tiled = tiling::tile_reduction(rw, target, &reductions, options).map_err(|cause| state.refusal(cause))?;
        let (op, outermost) = ([tiled.nest().op()], &tiled.nest().loops()[..1]);
        let lists = [tiled.fills(), &op, tiled.merges(), outermost];
        Ok(lists.iter().flat_map(|ops| ops.chunks(per_handle)).map(<[Op]>::to_vec).collect())
    })
}

fn tile_reduction_using_for(_: TileReductionUsingFor, state: &mut State, rw: &mut Rewriter) -> Outcome {
    tile_reduction(state, rw, &TileOptions::sizes(&constants(listed(state, "tile_sizes"))))
}

fn tile_reduction_using_forall(op: TileReductionUsingForall, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let [threads, sizes] = [op.num_threads(script), op.tile_sizes(script)].map(|list| constants(list.iter().copied()));
    tile_reduction(state, rw, &in_parallel(state, &threads, &sizes, op.attribute(script, "mapping"))?)
}

fn scalarize(_: Scalarize, state: &mut State, rw: &mut Rewriter) -> Outcome {
    state.apply_to_each(rw, |state, rw, target| {
        let nest = StructuredOp::of(rw, target).ok_or_else(|| state.failure_on(rw, target, "needs a structured op"))?;
        let sizes = constants(nest.static_loop_sizes(rw).iter().map(|&size| i64::from(size == DYNAMIC)));
        Ok([vec![tiling::tile(rw, target, &TileOptions::sizes(&sizes)).map_err(|cause| state.refusal(cause))?.op()]])
    })
}

fn fuse(op: Fuse, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let sizes = Sizes::mixed(state, rw, op.static_tile_sizes(script), &op.tile_sizes(script))?;
    let order = Sizes::mixed(state, rw, op.static_tile_interchange(script), &op.tile_interchange(script))?;
    state.apply_to_numbered(rw, &mut |state, rw, number, target| {
        let order = positions(state, order.constants_of(state, rw, number, target)?)?;
        let options = TileOptions::sizes(&sizes.of(state, rw, number, target)?).interchanged(&order);
        let options = if op.use_forall(script) { options.in_parallel(None) } else { options };
        tile_into_results(state, rw, |rw| tiling::tile_and_fuse(rw, target, &options, op.apply_cleanup(script)))
    })
}

fn fuse_into_containing_op(op: FuseIntoContainingOp, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let (producers, container) =
        (state.ops(rw, op.producer_op(script)), state.single_op(rw, op.containing_op(script))?);
    let fused = state.rewrite(rw, container, |state, rw| {
        tiling::fuse_into_containing_op(rw, &producers, container).map_err(|cause| state.refusal(cause))
    })?;
    state.set_ops(rw, op.fused_op(script), fused.ops().iter().copied());
    state.set_ops(rw, op.new_containing_op(script), [fused.container()]);
    Ok(())
}

/// Cuts one piece after another off `target`, and gives them with the rest.
fn split_into_chunks(
    state: &State,
    rw: &mut Rewriter,
    target: Op,
    counter: usize,
    sizes: &[Folded],
) -> Outcome<[Vec<Op>; 2]> {
    let (mut chunks, mut rest) = (Vec::new(), Some(target));
    for &size in sizes {
        let Some(whole) = rest else { break };
        let [chunk, tail] = tiling::split(rw, whole, counter, size).map_err(|cause| state.refusal(cause))?;
        chunks.extend(chunk);
        rest = tail;
    }
    Ok([chunks, rest.into_iter().collect()])
}

fn split(op: Split, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let (script, mut rests) = (state.script(), Vec::new());
    let (counter, handle) = (position(state, op.dimension(script))?, op.dynamic_chunk_sizes(script));
    let list = handle.filter(|_| op.multiway(script));
    if list.is_some() {
        state.single_op(rw, op.target(script))?;
    }
    let sizes = Sizes::mixed_or_packed(state, rw, (&[op.static_chunk_sizes(script)], handle.as_slice()), list)?;
    state.apply_to_numbered(rw, &mut |state, rw, number, target| {
        let sizes = sizes.of(state, rw, number, target)?;
        let [chunks, rest] = split_into_chunks(state, rw, target, counter, &sizes)?;
        rests.extend(rest);
        Ok(vec![chunks])
    })?;
    let all = [state.ops(rw, op.split_list(script)), rests].concat();
    state.set_ops(rw, op.split_list(script), all);
    Ok(())
}

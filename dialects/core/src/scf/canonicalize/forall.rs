//! Canonical forms of `scf.forall`.

use terrace_interfaces::{Folded, LoopBounds, PatternSet, rebuild_op};
use terrace_ir::{DYNAMIC, Ir, List, Op, OpState, Rewriter, Rewritten, TypedOp, Value};

use super::for_loop::retype_argument;
use super::parallel::{Grid, erase_trivial_counters, fix_trivial_counters, without_trivial_dimensions};
use super::{cast_tensor, more_static_source};
use crate::scf::Forall;
use crate::scf::build::types_of;
use crate::tensor::{self, ParallelInsertSlice};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(dim_of_forall);
    patterns.add(share_static_tensors);
    patterns.add(fold_constant_bounds);
    patterns.add(drop_needless_outputs);
    patterns.add(drop_trivial_forall_dimensions);
    patterns.add(replace_constant_counters);
}

/// A loop with the mapping of `op`, and with its body, over other bounds or outputs.
fn rebuild(rw: &mut Rewriter, op: Forall, bounds: &[LoopBounds], outputs: &[Value], keeps_attributes: bool) -> Forall {
    let mut state: OpState = Forall::state_over(bounds, outputs);
    state.set_result_types(types_of(rw, outputs));
    state.set_discardable(op.discardable_if_any(rw).filter(|_| keeps_attributes));
    if let Some(mapping) = op.attribute(rw, "mapping") {
        state.set_attribute("mapping", mapping);
    }
    Forall::wrap(rebuild_op(rw, *op, state))
}

fn writes(ir: &Ir, op: Forall) -> Vec<ParallelInsertSlice> {
    op.terminator(ir).body(ir).ops(ir).map(ParallelInsertSlice::wrap).collect()
}

/// dim(forall shared_outs(x), i) => dim(x, i)
fn dim_of_forall(op: tensor::Dim, rw: &mut Rewriter) -> Option<Rewritten> {
    let result = op.operand(rw, 0);
    let output = result.defined_by::<Forall>(rw)?.outputs(rw)[result.position(rw)];
    Some(rw.set_operand(op, 0, output))
}

/// forall shared_outs(cast(x)) => cast(forall shared_outs(x)), if `x` has the more static type.
fn share_static_tensors(op: Forall, rw: &mut Rewriter) -> Option<Rewritten> {
    let old = op.outputs(rw);
    let outputs: List<Value> = old.iter().map(|&output| more_static_source(rw, output).unwrap_or(output)).collect();
    if outputs == old || !op.writes_only_slices(rw) {
        return None;
    }
    let new = rebuild(rw, op, &op.bounds(rw), &outputs, false);
    let (shared, mut results) = (new.shared_outputs(rw), new.results(rw));
    let destinations: Vec<_> = writes(rw, new).into_iter().map(|write| (write, write.dest(rw))).collect();
    for position in (0..old.len()).filter(|&position| outputs[position] != old[position]) {
        retype_argument(rw, shared[position], outputs[position].ty(rw));
        results[position] = cast_tensor(rw, results[position], old[position].ty(rw));
    }
    for (write, destination) in destinations {
        write.set_dest(rw, destination);
    }
    Some(rw.replace(op, results))
}

/// A bound or step that is a constant value => a number.
fn fold_constant_bounds(op: Forall, rw: &mut Rewriter) -> Option<Rewritten> {
    let fold = |entry: Folded| entry.constant_int(rw).filter(|&number| number != DYNAMIC).map_or(entry, Folded::index);
    let old = op.bounds(rw);
    let folded = old.iter().map(|old| LoopBounds::new(fold(old.lower()), fold(old.upper()), fold(old.step())));
    let bounds = Some(folded.collect::<List<_>>()).filter(|bounds| *bounds != old)?;
    let new = rebuild(rw, op, &bounds, &op.outputs(rw), true);
    Some(rw.replace(op, new))
}

/// An output that nothing writes to, or whose result is unused, need not be shared.
fn drop_needless_outputs(op: Forall, rw: &mut Rewriter) -> Option<Rewritten> {
    if !op.writes_only_slices(rw) {
        return None;
    }
    let (outputs, shared, rank, writes) = (op.outputs(rw), op.shared_outputs(rw), op.rank(rw), writes(rw, op));
    let written: List<usize> = writes.iter().map(|write| write.dest(rw).position(rw) - rank).collect();
    let mut stays = List::from_elem(false, outputs.len());
    written.iter().for_each(|&position| stays[position] = !op.result(rw, position).is_unused(rw));
    if !stays.contains(&false) {
        return None;
    }
    let dropped =
        writes.iter().zip(written).filter_map(|(&write, position)| (!stays[position]).then_some(write.into()));
    rw.erase_all(&dropped.collect::<Vec<Op>>());
    for position in (0..outputs.len()).filter(|&position| !stays[position]) {
        rw.replace_all_uses(shared[position], outputs[position]);
    }
    rw.erase_arguments(op.body(rw), |position| position >= rank && !stays[position - rank]);
    let kept: List<Value> =
        outputs.iter().zip(&stays).filter_map(|(&output, &stays)| stays.then_some(output)).collect();
    let mut remaining = rebuild(rw, op, &op.bounds(rw), &kept, false).results(rw).into_iter();
    let result = |(&output, stays)| if stays { remaining.next() } else { Some(output) };
    Some(rw.replace(op, outputs.iter().zip(stays).filter_map(result).collect::<List<_>>()))
}

/// A dimension of one point goes. A loop with no points => its outputs; one with one point => its body. A mapping to
/// devices keeps the dimensions as they are.
fn drop_trivial_forall_dimensions(op: Forall, rw: &mut Rewriter) -> Option<Rewritten> {
    op.mapping(rw).unwrap_or_default().is_empty().then_some(())?;
    let bounds = op.bounds(rw);
    Some(match without_trivial_dimensions(rw, &bounds)? {
        Grid::Empty => rw.replace(op, op.outputs(rw)),
        Grid::Point => op.writes_only_slices(rw).then(|| op.replace_with_body(rw))?,
        Grid::Smaller(kept) => {
            erase_trivial_counters(rw, op.body(rw), &bounds);
            let new = rebuild(rw, op, &kept, &op.outputs(rw), true);
            rw.replace(op, new)
        }
    })
}

/// The induction variable of a dimension of one point => its lower bound.
fn replace_constant_counters(op: Forall, rw: &mut Rewriter) -> Option<Rewritten> {
    fix_trivial_counters(rw, op.body(rw), &op.bounds(rw))
}

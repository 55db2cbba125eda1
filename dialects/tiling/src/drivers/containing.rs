//! Fusing a producer into a loop that already uses it.

use terrace_dialects_core::tensor::{self, ExtractSlice};
use terrace_dialects_core::{require, scf, shaped};
use terrace_dialects_linalg::linalg::Generic;
use terrace_ir::{Diagnostic, Dominance, InsertionPoint, Ir, List, Mapping, Op, Rewriter, Use, Value};

use super::carried::{Carried, sweep};
use super::fuse::fuse_initializer;
use super::slices::{compute_slice, is_repeatable};
use crate::atomically;
use crate::interface::tied_init;

/// What fusing producers has made.
#[derive(Clone, Debug)]
pub struct Fused {
    ops: Vec<Op>,
    container: Op,
}

impl Fused {
    /// The tiles and copies of the producers.
    pub fn ops(&self) -> &[Op] {
        &self.ops
    }

    /// The op that holds them, which is a new one if it got more results.
    pub fn container(&self) -> Op {
        self.container
    }
}

fn uses_within(ir: &Ir, producer: Op, container: Op) -> Vec<Use> {
    let uses = producer.iter_results(ir).flat_map(|result| result.uses(ir));
    uses.filter(|used| container.contains(ir, used.op())).collect()
}

/// Makes `container` compute by itself what it uses of `producers`: a tile for a slice, and a copy for any other use.
/// The producers stay. Each must be used by the container, or by another of them.
pub fn fuse_into_containing_op(rw: &mut Rewriter, producers: &[Op], container: Op) -> Result<Fused, Diagnostic> {
    atomically(rw, container, |rw| {
        for &producer in producers {
            let is_apart = !container.contains(rw, producer) && !producer.contains(rw, container);
            require!(producer, rw, is_apart, "is not outside the op that it is to be fused into");
            require!(producer, rw, is_repeatable(rw, producer), "has effects, so it cannot run again in a loop");
            let is_cyclic = producer.parent_region(rw).is_some_and(|region| !region.has_ssa_dominance(rw));
            require!(producer, rw, !is_cyclic, "is in a graph region, where it may depend on itself");
        }
        let (mut fused, mut unused) = (Fused { ops: Vec::new(), container }, producers.to_vec());
        while let Some(&producer) = producers.iter().find(|&&op| !uses_within(rw, op, fused.container).is_empty()) {
            unused.retain(|&other| other != producer);
            fuse_one_use(rw, producer, &mut fused)?;
        }
        match unused.first() {
            Some(producer) => Err(producer.error(rw, "is not used by the op that it is to be fused into")),
            None => Ok(fused),
        }
    })
}

fn fuse_one_use(rw: &mut Rewriter, producer: Op, fused: &mut Fused) -> Result<(), Diagnostic> {
    let container = fused.container;
    let uses = uses_within(rw, producer, container);
    for slice in uses.iter().filter_map(|used| used.op().cast::<ExtractSlice>(rw)).collect::<Vec<_>>() {
        if let Some((op, container)) = rw.attempt(|rw| fuse_slice(rw, slice, container)) {
            fused.ops.push(op);
            fused.container = container;
            return Ok(());
        }
    }
    let used = uses[0];
    let (user, produced) = (used.op(), used.value(rw));
    if user == container {
        let reads = |slice: ExtractSlice| Some((Carried::trace(rw, slice.source(rw), |init| init == used)?, slice));
        let reader = container.walk(rw).filter_map(|op| op.cast(rw)).find_map(reads);
        let tiled = reader.and_then(|(carried, slice)| fuse_initializer(rw, &carried, slice));
        let problem = "is an operand of the loop, which does not update it tile by tile, each element once";
        fused.ops.push(tiled.ok_or_else(|| producer.error(rw, problem))?);
    } else if let Some(init) = tied_init(rw, produced).filter(|_| user.is::<tensor::Dim>(rw)) {
        rw.set_operand(user, used.position(), producer.operand(rw, init));
    } else {
        // The body of a terminator holds nothing but writes.
        let holder = user.parent_op(rw).filter(|parent| parent.is::<scf::InParallel>(rw)).unwrap_or(user);
        let copy = rw.at(InsertionPoint::Before(holder), |rw| rw.clone_op(producer, &mut Mapping::new()));
        rw.set_operand(user, used.position(), copy.result(rw, produced.position(rw)));
        fused.ops.push(copy);
    }
    Ok(())
}

/// Replaces `slice` with a tile of the op that makes its source. Gives the op on the tile, and the container.
fn fuse_slice(rw: &mut Rewriter, slice: ExtractSlice, mut container: Op) -> Option<(Op, Op)> {
    let produced = slice.source(rw);
    let Some(init) = tied_init(rw, produced).and_then(|init| Some(produced.defining_op(rw)?.operand(rw, init))) else {
        return Some((compute_slice(rw, slice, produced, None)?, container));
    };
    if let Some(forall) = container.cast::<scf::Forall>(rw).filter(|&forall| can_yield(rw, forall, slice)) {
        container = *yield_tiles(rw, forall, slice, init);
    }
    Some((compute_slice(rw, slice, produced, updated_version(rw, slice, init))?, container))
}

/// The version of `tensor` that the loops around `slice` carry, if they update it at just those elements. Those are
/// then still as they were, and a tile can start from them in place.
fn updated_version(ir: &Ir, slice: ExtractSlice, tensor: Value) -> Option<Value> {
    let arguments = slice.parent_block(ir)?.arguments(ir);
    let mut versions =
        arguments.iter().rev().filter_map(|&argument| Carried::trace(ir, argument, |init| init.value(ir) == tensor));
    versions.find(|carried| carried.is_updated_at(ir, *slice)).map(|carried| carried.current())
}

fn later_uses(ir: &Ir, value: Value, forall: scf::Forall) -> Vec<Use> {
    let dominance = Dominance::new();
    let is_later = |user: Op| !forall.contains(ir, user) && dominance.properly_dominates(ir, *forall, user);
    value.uses(ir).filter(|used| is_later(used.op())).collect()
}

/// Whether the tiles that `slice` takes make up its source, which a `linalg.generic` computes for later ops too.
fn can_yield(ir: &Ir, forall: scf::Forall, slice: ExtractSlice) -> bool {
    let produced = slice.source(ir);
    produced.defined_by::<Generic>(ir).is_some()
        && !later_uses(ir, produced, forall).is_empty()
        && sweep(ir, &[*forall], *slice, produced)
}

/// Replaces `forall` with one that also writes each `slice` into `init`, for the later users of the whole.
fn yield_tiles(rw: &mut Rewriter, forall: scf::Forall, slice: ExtractSlice, init: Value) -> scf::Forall {
    let (uses, mut state) = (later_uses(rw, slice.source(rw), forall), terrace_ir::OpState::like(rw, forall));
    let mut groups: [List<Value>; 4] = [0, 1, 2, 3].map(|group| forall.operand_group(rw, group));
    groups[3].push(init);
    state.operands_mut().clear();
    state.set_operand_groups(&groups.each_ref().map(|group| &group[..]));
    state.result_types_mut().push(init.ty(rw));
    state.regions_mut().push(rw.create_region());
    rw.focus(forall);
    let wider: scf::Forall = rw.create(&state).cast(rw).expect("it is a copy");
    rw.move_blocks(forall.region(rw), wider.region(rw), None);
    let shared = rw.add_argument(wider.body(rw), init.ty(rw), init.location(rw));
    rw.position_at_start(wider.terminator(rw).body(rw));
    tensor::ParallelInsertSlice::build(rw, slice.result(rw), shared, &shaped::slice_of(rw, slice));
    let results = wider.results(rw);
    let (&whole, others) = results.split_last().expect("it has the new result");
    rw.replace(forall, others);
    uses.into_iter().for_each(|used| _ = rw.set_operand(used.op(), used.position(), whole));
    wider
}

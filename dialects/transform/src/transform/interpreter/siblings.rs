//! `transform.loop.fuse_sibling`

use terrace_dialects_core::{scf, shaped};
use terrace_interfaces::{EffectKind, LoopBounds, LoopLike, all_effects};
use terrace_ir::{Block, Dominance, InsertionPoint, Ir, List, Mapping, Op, Rewriter, Value};
use terrace_irdl::Natives;

use super::{Outcome, State, define_transform};
use crate::transform::FuseSibling;

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, fuse_sibling);
}

/// Whether the two are loops of one kind that count alike.
fn are_alike(ir: &Ir, target: Op, source: Op) -> bool {
    let bounds = |op: Op| op.interface::<dyn LoopLike>(ir).and_then(|model| model.bounds(ir, op)).unwrap_or_default();
    let flat = |op| bounds(op).into_iter().flat_map(|bounds: LoopBounds| bounds.parts()).collect::<Vec<_>>();
    let counter_type = |op: Op| op.region(ir, 0).arguments(ir).first().map(|counter| counter.ty(ir));
    (target.is::<scf::For>(ir) || target.is::<scf::Forall>(ir))
        && target.name(ir) == source.name(ir)
        && shaped::same_indices(ir, &flat(target), &flat(source))
        && counter_type(target) == counter_type(source)
        && ["unsignedCmp", "mapping"].iter().all(|name| target.attribute(ir, name) == source.attribute(ir, name))
}

fn inits(ir: &Ir, op: Op) -> List<Value> {
    op.iter_operands(ir).skip(op.operand_count(ir) - op.result_count(ir)).collect()
}

/// Whether `target` can run inside `source`: neither writes memory, and no use gets ahead.
fn are_independent(ir: &Ir, target: Op, source: Op) -> bool {
    let only_reads = |op| all_effects(ir, op).is_some_and(|all| all.iter().all(|one| one.kind() == EffectKind::Read));
    if target.parent_block(ir) != source.parent_block(ir) || target == source {
        return false;
    }
    let (first, last) = if target.is_before(ir, source) { (target, source) } else { (source, target) };
    let mut between = std::iter::successors(Some(first), |&op| op.next(ir).filter(|_| op != last));
    let (dominance, captured) = (Dominance::new(), target.region(ir, 0).captured_values(ir));
    let is_outside = |user: Op| !source.contains(ir, user) && dominance.properly_dominates(ir, source, user);
    only_reads(source)
        && only_reads(target)
        && (all_effects(ir, target).is_some_and(|all| all.is_empty()) || between.all(only_reads))
        && target.users(ir).all(is_outside)
        && inits(ir, target).into_iter().chain(captured).all(|used| dominance.value_dominates(ir, used, source))
}

/// Copies the bodies of `loops` to the insertion point. Each gets `counters`, and its share of `carried`.
fn copy_bodies(rw: &mut Rewriter, loops: [Op; 2], counters: &[Value], carried: &[Value]) -> (Mapping, [Op; 2]) {
    let (mut mapping, (first, second)) = (Mapping::new(), carried.split_at(loops[0].result_count(rw)));
    let terminators = [(loops[0], first), (loops[1], second)].map(|(op, carried)| {
        let body: Block = op.region(rw, 0).entry_block(rw).expect("a loop has a body");
        mapping.map_all(&body.arguments(rw), &[counters, carried].concat());
        for inner in body.ops_without_terminator(rw).collect::<Vec<_>>() {
            rw.clone_op(inner, &mut mapping);
        }
        body.last_op(rw).expect("it ends in a terminator")
    });
    (mapping, terminators)
}

/// Replaces `loops` with one, in the place of the second.
fn fuse_loops(rw: &mut Rewriter, loops: [Op; 2]) -> Op {
    let (inits, source) = (loops.map(|op| inits(rw, op)).concat(), loops[1]);
    let fused = match source.cast::<scf::Forall>(rw) {
        Some(forall) => *scf::Forall::build(rw, &forall.bounds(rw), &inits, |rw, counters, shared, writes| {
            let (mut mapping, terminators) = copy_bodies(rw, loops, counters, shared);
            for write in terminators.iter().flat_map(|last| last.region(rw, 0).ops(rw)).collect::<Vec<_>>() {
                rw.at(InsertionPoint::End(writes), |rw| rw.clone_op(write, &mut mapping));
            }
        }),
        None => {
            *scf::For::build(rw, [0, 1, 2].map(|bound| source.operand(rw, bound)), &inits, |rw, counter, carried| {
                let (mapping, terminators) = copy_bodies(rw, loops, &[counter], carried);
                terminators.iter().flat_map(|last| mapping.values(&last.operands(rw))).collect()
            })
        }
    };
    for name in ["unsignedCmp", "mapping"] {
        rw.set_attribute(fused, name, source.attribute(rw, name));
    }
    let (results, split) = (fused.results(rw), loops[0].result_count(rw));
    rw.replace(loops[0], &results[..split]);
    rw.replace(source, &results[split..]);
    fused
}

fn fuse_sibling(op: FuseSibling, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let (target, source) = (state.single_op(rw, op.target(script))?, state.single_op(rw, op.source(script))?);
    if !are_alike(rw, target, source) {
        return Err(state.failure_on(rw, target, "needs two 'scf.for' or two 'scf.forall' with the same bounds"));
    } else if !are_independent(rw, target, source) {
        return Err(state.failure_on(rw, target, "needs two independent loops of one block that write no memory"));
    }
    let fused = state.rewrite(rw, source, |_, rw| Ok(fuse_loops(rw, [target, source])))?;
    state.set_ops(rw, op.fused_loop(script), [fused]);
    Ok(())
}

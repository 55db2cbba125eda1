//! Moving allocations out of loops, so that all iterations use one buffer, and above branches.

use rustc_hash::FxHashSet;
use terrace_dialects_core::memref;
use terrace_interfaces::{Branch, Call, EffectKind, LoopLike, RegionBranch, ViewLike, is_repetitive, own_effects};
use terrace_ir::{Block, Dominance, InsertionPoint, Ir, Op, Rewriter, Trait, Value};

pub(super) fn hoist_out_of_loops(rw: &mut Rewriter, root: Op) {
    let is_allocation = |op: &Op| op.is::<memref::Alloc>(rw) || op.is::<memref::Alloca>(rw);
    for allocation in root.walk(rw).filter(is_allocation).collect::<Vec<_>>() {
        let loops = allocation.ancestors(rw).take_while(|&outer| outer != root && can_leave(rw, allocation, outer));
        if let Some(outermost) = loops.last().filter(|_| stays_in_iteration(rw, allocation.result(rw, 0))) {
            hoist(rw, allocation, outermost);
        }
    }
}

fn can_leave(ir: &Ir, allocation: Op, outer: Op) -> bool {
    outer.interface::<dyn LoopLike>(ir).is_some()
        && !outer.has_trait(ir, Trait::HasParallelRegion)
        && !outer.is::<terrace_dialects_core::affine::Parallel>(ir)
        && allocation.iter_operands(ir).all(|size| !size.is_defined_inside(ir, outer))
}

/// Whether neither `buffer` nor a view of it is freed, stored, or passed on by a terminator or a call's result.
fn stays_in_iteration(ir: &Ir, buffer: Value) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![buffer]);
    while let Some(view) = pending.pop() {
        for used in view.uses(ir) {
            let user = used.op();
            let effects = own_effects(ir, user);
            let is_understood = effects.is_some()
                || user.interface::<dyn Call>(ir).is_some()
                || user.interface::<dyn ViewLike>(ir).is_some();
            if !is_understood
                || user.def(ir).might_have_trait(Trait::Terminator)
                || user.is::<memref::Store>(ir) && used.position() == 0
                || effects.into_iter().flatten().any(|effect| effect.kind() == EffectKind::Free)
            {
                return false;
            }
            let arguments = user.regions(ir).into_iter().flat_map(|region| region.arguments(ir));
            let names = user.iter_results(ir).chain(arguments);
            pending.extend(names.filter(|&name| name.ty(ir).is_memref() && seen.insert(name)));
        }
    }
    true
}

fn hoist(rw: &mut Rewriter, allocation: Op, before: Op) {
    rw.step_on("hoist_allocation", allocation, |rw| {
        rw.move_op(allocation, InsertionPoint::Before(before));
        Some(())
    });
}

/// Moves each allocation that is never freed up to where it dominates the results and block arguments that it is passed
/// to, as far as its sizes allow, and never out of a loop.
pub(super) fn hoist_above_branches(rw: &mut Rewriter, root: Op) {
    let dominance = Dominance::new();
    for allocation in root.walk(rw).filter(|op| op.is::<memref::Alloc>(rw)).collect::<Vec<_>>() {
        let Some(holders) = holders(rw, allocation.result(rw, 0)) else { continue };
        let is_high_enough = |point: Op| {
            let home = point.parent_block(rw);
            let dominates = |block: Block| home.is_some_and(|home| dominance.block_dominates(rw, home, block));
            holders.iter().filter_map(|holder| holder.parent_block(rw)).all(dominates)
        };
        let is_ready =
            |&point: &Op| allocation.iter_operands(rw).all(|size| dominance.value_dominates(rw, size, point));
        let higher = |&point: &Op| (!is_high_enough(point)).then(|| next_higher(rw, &dominance, point)).flatten();
        let points = std::iter::successors(Some(allocation), higher).skip(1);
        if let Some(point) = points.take_while(|&point| point != root).take_while(is_ready).last() {
            hoist(rw, allocation, point);
        }
    }
}

/// The branch or the op with regions that leads to `point`, unless it may lead there more than once.
fn next_higher(ir: &Ir, dominance: &Dominance, point: Op) -> Option<Op> {
    let (block, region) = (point.parent_block(ir)?, point.parent_region(ir)?);
    if block.is_entry(ir) {
        let parent = region.parent_op(ir)?;
        return parent.interface::<dyn RegionBranch>(ir).filter(|_| !is_repetitive(ir, region)).map(|_| parent);
    }
    let (mut seen, mut pending) = (FxHashSet::default(), block.successors(ir).to_vec());
    while let Some(next) = pending.pop() {
        pending.extend(seen.insert(next).then(|| next.successors(ir)).into_iter().flatten());
    }
    dominance.tree(ir, region).immediate_dominator(block).filter(|_| !seen.contains(&block))?.last_op(ir)
}

/// The values that may refer to `buffer`. `None` if one of them is freed.
fn holders(ir: &Ir, buffer: Value) -> Option<Vec<Value>> {
    let (mut seen, mut holders, mut done) = (FxHashSet::from_iter([buffer]), vec![buffer], 0);
    while let Some(&holder) = holders.get(done) {
        done += 1;
        for used in holder.uses(ir) {
            let user = used.op();
            if own_effects(ir, user).into_iter().flatten().any(|effect| effect.kind() == EffectKind::Free) {
                return None;
            }
            let receivers = match user.interface::<dyn Branch>(ir) {
                Some(_) => user.successors(ir).iter().flat_map(|block| block.arguments(ir)).collect(),
                None if user.has_trait(ir, Trait::Terminator) => user.parent_op(ir)?.results(ir),
                None => user.results(ir),
            };
            holders.extend(receivers.into_iter().filter(|&value| value.ty(ir).is_memref() && seen.insert(value)));
        }
    }
    Some(holders)
}

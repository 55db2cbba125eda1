//! `memref.alloca_scope`: its control flow, and when it can go or give up its allocations.

use terrace_interfaces::{Effect, EffectKind, PatternSet, RegionBranch, RegionPoint, own_effects};
use terrace_ir::{InsertionPoint, Ir, List, Op, Rewriter, Rewritten, Trait, TypedOp, list};
use terrace_irdl::Natives;

use super::AllocaScope;

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn RegionBranch>(AllocaScope::NAME, &RunsOnce);
}

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(inline_scope);
    patterns.add(hoist_allocations);
}

struct RunsOnce;

impl RegionBranch for RunsOnce {
    fn successors(&self, ir: &Ir, op: Op, source: RegionPoint) -> List<RegionPoint> {
        match source {
            RegionPoint::Parent => list![RegionPoint::Region(op.region(ir, 0))],
            RegionPoint::Region(_) => list![RegionPoint::Parent],
        }
    }
}

fn is_scope(ir: &Ir, op: Op) -> bool {
    op.has_trait(ir, Trait::AutomaticAllocationScope)
}

/// Whether `op` itself puts something on the stack. `None` if its effects are unknown.
fn allocates_on_stack(ir: &Ir, op: Op) -> Option<bool> {
    let is_on_stack = |effect: &Effect| {
        effect.kind() == EffectKind::Allocate && effect.resource().is_some_and(|resource| resource == Effect::STACK)
    };
    Some(own_effects(ir, op)?.iter().any(is_on_stack))
}

/// The ops in `scope`, apart from those inside an op with the trait `barrier`.
fn nested_ops(ir: &Ir, scope: Op, barrier: Trait) -> impl Iterator<Item = Op> {
    let mut walk = scope.walk(ir);
    walk.next();
    std::iter::from_fn(move || {
        let op = walk.next()?;
        if op.has_trait(ir, barrier) {
            walk.skip_nested();
        }
        Some(op)
    })
}

/// Whether only a terminator follows `op` in its region, so that nothing sees its allocations last longer.
fn ends_region(ir: &Ir, op: Op) -> bool {
    let is_terminator = |next: Op| next.next(ir).is_none() && next.def(ir).might_have_trait(Trait::Terminator);
    op.next(ir).is_some_and(is_terminator)
        && op.parent_region(ir).is_some_and(|region| region.single_block(ir).is_some())
}

/// A scope gives way to its body if that allocates nothing, or if the scope around it ends right after it.
fn inline_scope(op: AllocaScope, rw: &mut Rewriter) -> Option<Rewritten> {
    let is_redundant = is_scope(rw, op.parent_op(rw)?) && ends_region(rw, op.into())
        || nested_ops(rw, op.into(), Trait::AutomaticAllocationScope)
            .all(|op| allocates_on_stack(rw, op) == Some(false));
    let body = op.body_region(rw).single_block(rw).filter(|_| is_redundant)?;
    let terminator = body.terminator(rw)?;
    let results = terminator.operands(rw);
    rw.erase(terminator);
    rw.inline_block(body, InsertionPoint::Before(op.into()), &[]);
    Some(rw.replace(op, results))
}

/// Allocations move to the scope around this one, if that ends right after it and their sizes are known there.
/// They never leave a parallel region, whose threads would then share them.
fn hoist_allocations(op: AllocaScope, rw: &mut Rewriter) -> Option<Rewritten> {
    let path: List<Op> = op.ancestors(rw).take_while(|&outer| !is_scope(rw, outer)).collect();
    let outermost = *path.last()?;
    let can_leave = |outer: Op| {
        ends_region(rw, outer)
            && !outer.has_trait(rw, Trait::HasParallelRegion)
            && !outer.has_trait(rw, Trait::IsolatedFromAbove)
    };
    if !ends_region(rw, op.into()) || !path.iter().all(|&outer| can_leave(outer)) {
        return None;
    }
    let can_move = |&nested: &Op| {
        allocates_on_stack(rw, nested) == Some(true)
            && nested.iter_operands(rw).all(|size| !size.is_defined_inside(rw, outermost))
    };
    let hoisted: List<Op> = nested_ops(rw, op.into(), Trait::HasParallelRegion).filter(can_move).collect();
    for &allocation in &hoisted {
        rw.move_op(allocation, InsertionPoint::Before(outermost));
    }
    (!hoisted.is_empty()).then_some(Rewritten)
}

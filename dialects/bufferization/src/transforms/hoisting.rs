//! Moving allocations out of loops, so that all iterations use one buffer.

use rustc_hash::FxHashSet;
use terrace_dialects_core::memref;
use terrace_interfaces::{Call, EffectKind, LoopLike, ViewLike, own_effects};
use terrace_ir::{InsertionPoint, Ir, Op, Rewriter, Trait, Value};

pub(super) fn hoist_out_of_loops(rw: &mut Rewriter, root: Op) {
    let is_allocation = |op: &Op| op.is::<memref::Alloc>(rw) || op.is::<memref::Alloca>(rw);
    for allocation in root.walk(rw).filter(is_allocation).collect::<Vec<_>>() {
        let loops = allocation.ancestors(rw).take_while(|&outer| outer != root && can_leave(rw, allocation, outer));
        if let Some(outermost) = loops.last().filter(|_| stays_in_iteration(rw, allocation.result(rw, 0))) {
            rw.step_on("hoist_allocation", allocation, |rw| {
                rw.move_op(allocation, InsertionPoint::Before(outermost));
                Some(())
            });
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
                || effects.into_iter().flatten().any(|effect| effect.kind == EffectKind::Free)
            {
                return false;
            }
            pending.extend(user.iter_results(ir).filter(|&result| result.ty(ir).is_memref() && seen.insert(result)));
        }
    }
    true
}

//! `--loop-invariant-code-motion`

use std::collections::VecDeque;

use terrace_interfaces::{LoopLike, is_pure};
use terrace_ir::{Diagnostic, InsertionPoint, Ir, Op, Region, Rewriter, Rewritten, Trait, Value};

use crate::PassContext;

pub(super) fn run(rw: &mut Rewriter, root: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
    let hoisted = root.post_order(rw).into_iter().filter(|&op| op != root).map(|op| hoist_loop_invariant_code(rw, op));
    cx.count("num-hoisted", hoisted.sum());
    Ok(())
}

/// If `op` is a loop, moves before it the ops that use no value of the loop. They must touch no memory and be unable
/// to trap, since the loop may not run. Returns how many were moved.
pub fn hoist_loop_invariant_code(rw: &mut Rewriter, op: Op) -> usize {
    let sees_outside = op.region_count(rw) > 0 && !op.has_trait(rw, Trait::IsolatedFromAbove);
    let Some(model) = op.interface::<dyn LoopLike>(rw).filter(|_| sees_outside) else { return 0 };
    model.loop_regions(rw, op).into_iter().map(|region| hoist_from(rw, op, region)).sum()
}

fn hoist_from(rw: &mut Rewriter, loop_op: Op, region: Region) -> usize {
    let (mut pending, mut count): (VecDeque<Op>, usize) = (region.ops(rw).collect(), 0);
    while let Some(op) = pending.pop_front() {
        if op.parent_region(rw) == Some(region) && is_invariant(rw, op, loop_op) && is_pure(rw, op) {
            rw.step_on("hoist_invariant", op, |rw| {
                rw.move_op(op, InsertionPoint::Before(loop_op));
                Some(Rewritten)
            });
            count += 1;
            pending.extend(op.users(rw).filter(|user| user.parent_region(rw) == Some(region)));
        }
    }
    count
}

fn is_invariant(ir: &Ir, op: Op, loop_op: Op) -> bool {
    let is_available = |value: Value| !value.is_defined_inside(ir, loop_op) || value.is_defined_inside(ir, op);
    !op.has_trait(ir, Trait::Terminator) && op.walk(ir).all(|inner| inner.iter_operands(ir).all(is_available))
}

//! `--control-flow-sink`

use rustc_hash::FxHashMap;
use terrace_interfaces::{RegionBranch, constant_operands, is_memory_effect_free};
use terrace_ir::{Diagnostic, InsertionPoint, Op, Region, Rewriter, Rewritten, Trait};

use crate::PassContext;

pub(super) fn run(rw: &mut Rewriter, root: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
    let mut count = 0;
    for op in root.post_order(rw) {
        if let Some(model) =
            op.interface::<dyn RegionBranch>(rw).filter(|_| !op.has_trait(rw, Trait::IsolatedFromAbove))
        {
            let bounds = model.invocation_bounds(rw, op, &constant_operands(rw, op));
            for (region, bounds) in op.regions(rw).into_iter().zip(bounds) {
                if bounds.upper.is_some_and(|upper| upper <= 1) {
                    count += sink_into(rw, region);
                }
            }
        }
    }
    cx.count("num-sunk", count);
    Ok(())
}

/// Moves to the start of `region`, which runs at most once, the ops without effects that only it uses.
fn sink_into(rw: &mut Rewriter, region: Region) -> usize {
    let (Some(entry), Some(parent)) = (region.entry_block(rw), region.parent_op(rw)) else { return 0 };
    let (mut pending, mut count): (Vec<Op>, usize) = (region.ops(rw).collect(), 0);
    // A user outside the region that was found before, so that a long use list is not searched again and again.
    let mut obstacles: FxHashMap<Op, Op> = FxHashMap::default();
    while let Some(user) = pending.pop() {
        for operand in user.operands(rw) {
            let is_outside = |op: &Op| region.ancestor_of(rw, *op).is_none();
            let Some(op) = operand.defining_op(rw).filter(|op| is_outside(op) && !op.contains(rw, parent)) else {
                continue;
            };
            if let Some(obstacle) = obstacles.get(&op).copied().into_iter().chain(op.users(rw)).find(is_outside) {
                obstacles.insert(op, obstacle);
            } else if is_memory_effect_free(rw, op) && !op.has_trait(rw, Trait::Terminator) {
                rw.step_on("sink", op, |rw| {
                    rw.move_op(op, InsertionPoint::start(rw, entry));
                    Some(Rewritten)
                });
                count += 1;
                pending.push(op);
            }
        }
    }
    count
}

//! `--control-flow-sink`

use rustc_hash::FxHashMap;
use terrace_interfaces::{RegionBranch, constant_operands, is_memory_effect_free};
use terrace_ir::{Diagnostic, InsertionPoint, Ir, Op, Region, Rewriter, Rewritten, Trait};

use crate::PassContext;

pub(super) fn run(rw: &mut Rewriter, root: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
    let mut count = 0;
    for op in root.post_order(rw) {
        if let Some(model) =
            op.interface::<dyn RegionBranch>(rw).filter(|_| !op.has_trait(rw, Trait::IsolatedFromAbove))
        {
            let bounds = model.invocation_bounds(rw, op, &constant_operands(rw, op));
            for (region, bounds) in op.regions(rw).into_iter().zip(bounds) {
                if bounds.upper().is_some_and(|upper| upper <= 1) {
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
    let mut outside_users = OutsideUsers { region, known: FxHashMap::default() };
    while let Some(user) = pending.pop() {
        for operand in user.operands(rw) {
            if let Some(op) = operand.defining_op(rw)
                && region.ancestor_of(rw, op).is_none()
                && !op.contains(rw, parent)
                && !op.has_trait(rw, Trait::Terminator)
                && !outside_users.exist(rw, op)
                && is_memory_effect_free(rw, op)
            {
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

/// The users of ops that were outside a region when last seen, so that no use list is searched again and again.
struct OutsideUsers {
    region: Region,
    known: FxHashMap<Op, Vec<Op>>,
}

impl OutsideUsers {
    fn exist(&mut self, ir: &Ir, op: Op) -> bool {
        let is_outside = |user: &Op| self.region.ancestor_of(ir, *user).is_none();
        // The first one found usually stays outside. All are gathered only once it has sunk.
        let users = self.known.entry(op).or_insert_with(|| op.users(ir).find(is_outside).into_iter().collect());
        if !users.is_empty() {
            while users.pop_if(|user| !is_outside(user)).is_some() {}
            if users.is_empty() {
                users.extend(op.users(ir).filter(is_outside));
            }
        }
        !users.is_empty()
    }
}

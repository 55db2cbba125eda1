//! Erasing the ops and block arguments on which no effect depends, even where they use each other in a cycle.

use rustc_hash::FxHashSet;
use terrace_interfaces::{Branch, is_trivially_dead, would_be_trivially_dead};
use terrace_ir::{Block, Ir, List, Op, Region, Rewriter, Rewritten, Trait, Value, ValueOwner};

use super::{drop_passed_values, erase_unreachable_blocks, passed_value};
use crate::side_table::SideTable;

/// Erases the unreachable blocks, dead ops and dead block arguments inside `root`. Returns whether any op or
/// block went: as upstream has it, arguments alone are no reason for the greedy driver to go round again.
pub fn erase_dead_code(rw: &mut Rewriter, root: Region) -> bool {
    if !may_hold_dead_code(rw, root) {
        return false;
    }
    let erased_blocks = erase_unreachable_blocks(rw, root);
    let liveness = Liveness::of(rw, root);
    let (ops, blocks) = liveness.dead_ops_and_blocks_with_dead_arguments(rw, root);
    if ops.is_empty() && blocks.is_empty() {
        return erased_blocks;
    }
    let dead_arguments = |ir: &Ir, block: Block| -> List<bool> {
        block.arguments(ir).into_iter().map(|argument| !liveness.arguments.contains(&argument)).collect()
    };
    let erased = rw.step("erase_dead_code", |rw| {
        for &block in &blocks {
            let is_dead = dead_arguments(rw, block);
            drop_passed_values(rw, block, |position| is_dead[position]);
        }
        rw.erase_all(&ops);
        for &block in &blocks {
            let is_dead = dead_arguments(rw, block);
            rw.erase_arguments(block, |position| is_dead[position]);
        }
        Some(Rewritten)
    });
    erased_blocks || erased.is_some() && !ops.is_empty()
}

/// Without branches or graphs nothing is used in a cycle, so dead code ends in an op that is plainly dead.
fn may_hold_dead_code(ir: &Ir, root: Region) -> bool {
    let may_cycle = |region: Region| {
        region.entry_block(ir) != region.last_block(ir)
            || !region.has_ssa_dominance(ir) && region.ops(ir).any(|op| op.result_count(ir) > 0)
    };
    may_cycle(root)
        || root
            .walk(ir)
            .any(|op| is_trivially_dead(ir, op) || op.region_count(ir) > 0 && op.regions(ir).into_iter().any(may_cycle))
}

#[derive(Default)]
struct Liveness {
    ops: SideTable<bool>,
    /// Of the blocks that are not entry blocks.
    arguments: FxHashSet<Value>,
    /// Values that are needed, whose owners may not be marked yet.
    pending: Vec<Value>,
}

impl Liveness {
    fn of(ir: &Ir, root: Region) -> Self {
        let mut liveness = Self::default();
        for op in root.walk(ir).filter(|&op| !would_be_trivially_dead(ir, op)) {
            liveness.mark_op(ir, op);
            while let Some(value) = liveness.pending.pop() {
                match value.owner(ir) {
                    ValueOwner::Op(op) => liveness.mark_op(ir, op),
                    ValueOwner::Block(block) => liveness.mark_argument(ir, block, value),
                }
            }
        }
        liveness
    }

    fn mark_op(&mut self, ir: &Ir, op: Op) {
        if self.ops.set(op.index(), true) {
            return;
        }
        let Some(branch) = op.interface::<dyn Branch>(ir).filter(|_| op.has_trait(ir, Trait::Terminator)) else {
            self.pending.extend(op.iter_operands(ir));
            return self.pending.extend(op.successors(ir).into_iter().flat_map(|block| block.arguments(ir)));
        };
        let mut is_forwarded = vec![false; op.operand_count(ir)];
        for (successor, block) in op.successors(ir).into_iter().enumerate() {
            is_forwarded[branch.forwarded_range(ir, op, successor)].fill(true);
            self.pending
                .extend((0..branch.produced_count(ir, op, successor)).map(|position| block.argument(ir, position)));
        }
        self.pending.extend(op.iter_operands(ir).zip(is_forwarded).filter(|entry| !entry.1).map(|entry| entry.0));
    }

    fn mark_argument(&mut self, ir: &Ir, block: Block, argument: Value) {
        if !block.is_entry(ir) && self.arguments.insert(argument) {
            self.pending.extend(block.uses(ir).filter_map(|edge| passed_value(ir, edge, argument.position(ir))));
        }
    }

    /// Leaves out what lies inside a dead op.
    fn dead_ops_and_blocks_with_dead_arguments(&self, ir: &Ir, root: Region) -> (Vec<Op>, Vec<Block>) {
        let (mut ops, mut blocks, mut regions) = (Vec::new(), Vec::new(), vec![root]);
        let has_dead_argument =
            |block: &Block| block.arguments(ir).iter().any(|argument| !self.arguments.contains(argument));
        while let Some(region) = regions.pop() {
            blocks.extend(region.blocks(ir).skip(1).filter(has_dead_argument));
            for op in region.ops(ir) {
                if self.ops.get(op.index()) { regions.extend(op.regions(ir)) } else { ops.push(op) }
            }
        }
        (ops, blocks)
    }
}

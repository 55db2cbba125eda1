//! What each load will read, and which blocks need an argument for that.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_interfaces::{Branch, MemorySlot, PromotableAllocation, SlotAccess};
use terrace_ir::{Block, DominatorTree, Ir, List, Op, Region, Use};

use super::frontiers::Frontiers;

pub(super) struct Slot {
    pub allocation: Op,
    pub model: &'static dyn PromotableAllocation,
    pub memory: MemorySlot,
    pub accesses: Vec<(Op, SlotAccess)>,
    pub is_promoted: bool,
}

/// What a slot holds. Slots and merges go by their positions in the plan.
#[derive(Clone, Copy)]
pub(super) enum Content {
    Initial(usize),
    Stored(Use),
    Merged(usize),
}

/// A block at whose start a slot may hold one of several things.
pub(super) struct Merge {
    pub slot: usize,
    pub block: Block,
    incoming: List<(Op, Content)>,
    is_needed: bool,
}

/// The merges behind one successor of a terminator, with what each gets from there.
struct Edge {
    branch: Op,
    successor: usize,
    contents: List<(usize, Content)>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub slots: Vec<Slot>,
    /// Each load with its slot, in dominance order.
    pub loads: Vec<(Op, usize, Content)>,
    merges: Vec<Merge>,
    merges_at: FxHashMap<Block, List<usize>>,
    edges: Vec<Edge>,
    accesses: FxHashMap<Op, List<(usize, SlotAccess)>>,
}

/// What the slots hold at the point that a walk has reached, and how to go back.
struct Contents {
    current: Vec<Content>,
    overwritten: Vec<(usize, Content)>,
}

impl Contents {
    fn set(&mut self, slot: usize, content: Content) {
        self.overwritten.push((slot, std::mem::replace(&mut self.current[slot], content)));
    }

    fn rewind(&mut self, length: usize) {
        self.overwritten.drain(length..).rev().for_each(|(slot, content)| self.current[slot] = content);
    }
}

/// Each block of `tree` before those that it dominates, with its depth.
fn preorder(tree: &DominatorTree, entry: Option<Block>) -> Vec<(Block, usize)> {
    let (mut order, mut pending) = (Vec::new(), Vec::from_iter(entry.map(|entry| (entry, 0))));
    while let Some((block, depth)) = pending.pop() {
        order.push((block, depth));
        pending.extend(tree.children(block).iter().rev().map(|&child| (child, depth + 1)));
    }
    order
}

impl Plan {
    pub fn new(ir: &Ir, region: Region, slots: Vec<Slot>) -> Self {
        let tree = DominatorTree::new(ir, region);
        let order = preorder(&tree, region.entry_block(ir));
        let frontiers = Frontiers::new(ir, &tree, &order.iter().map(|&(block, _)| block).collect::<Vec<_>>());
        let mut plan = Self { slots, ..Self::default() };
        (0..plan.slots.len()).for_each(|slot| plan.add_slot(ir, slot, &tree, &frontiers));

        let mut contents =
            Contents { current: (0..plan.slots.len()).map(Content::Initial).collect(), overwritten: Vec::new() };
        let (mut marks, unreachable) = (Vec::new(), region.blocks(ir).filter(|&block| !tree.is_reachable(block)));
        for (block, depth) in order.into_iter().chain(unreachable.map(|block| (block, 0))) {
            if let Some(&mark) = marks.get(depth) {
                contents.rewind(mark);
                marks.truncate(depth);
            }
            marks.push(contents.overwritten.len());
            plan.visit(ir, block, tree.is_reachable(block), &mut contents);
        }
        plan.mark_needed(ir);
        plan
    }

    fn add_slot(&mut self, ir: &Ir, slot: usize, tree: &DominatorTree, frontiers: &Frontiers) {
        let Slot { allocation, ref accesses, .. } = self.slots[slot];
        let home = allocation.parent_block(ir).expect("it was found in a block");
        let mut writers = Vec::new();
        for &(op, access) in accesses {
            self.accesses.entry(op).or_default().push((slot, access));
            writers.extend(op.parent_block(ir).filter(|_| matches!(access, SlotAccess::Store(_))));
        }
        for block in frontiers.iterated(writers, |block| block != home && tree.dominates(home, block)) {
            self.merges_at.entry(block).or_default().push(self.merges.len());
            self.merges.push(Merge { slot, block, incoming: List::new(), is_needed: false });
        }
    }

    /// Stores in unreachable blocks are passed over, since values there need not dominate their uses.
    fn visit(&mut self, ir: &Ir, block: Block, is_reachable: bool, contents: &mut Contents) {
        for &merge in self.merges_at.get(&block).into_iter().flatten() {
            contents.set(self.merges[merge].slot, Content::Merged(merge));
        }
        for op in block.ops(ir) {
            for &(slot, access) in self.accesses.get(&op).into_iter().flatten() {
                match access {
                    SlotAccess::Load => self.loads.push((op, slot, contents.current[slot])),
                    SlotAccess::Store(stored) if is_reachable => contents.set(slot, Content::Stored(stored)),
                    _ => {}
                }
            }
        }
        let Some(branch) = block.last_op(ir) else { return };
        for (successor, target) in branch.successors(ir).into_iter().enumerate() {
            let Some(merges) = self.merges_at.get(&target) else { continue };
            let contents: List<_> =
                merges.iter().map(|&merge| (merge, contents.current[self.merges[merge].slot])).collect();
            contents.iter().for_each(|&(merge, content)| self.merges[merge].incoming.push((branch, content)));
            self.edges.push(Edge { branch, successor, contents });
        }
    }

    /// Marks the merges that a load reads, and gives up the slots for which some branch cannot pass a value.
    fn mark_needed(&mut self, ir: &Ir) {
        let mut pending: Vec<_> = self.loads.iter().map(|&(_, _, content)| content).collect();
        while let Some(content) = pending.pop() {
            let Content::Merged(merge) = content else { continue };
            let merge = &mut self.merges[merge];
            if !std::mem::replace(&mut merge.is_needed, true) {
                pending.extend(merge.incoming.iter().map(|&(_, content)| content));
                let can_pass = merge.incoming.iter().all(|(branch, _)| branch.interface::<dyn Branch>(ir).is_some());
                self.slots[merge.slot].is_promoted &= can_pass;
            }
        }
    }

    fn is_made(&self, merge: usize) -> bool {
        self.merges[merge].is_needed && self.slots[self.merges[merge].slot].is_promoted
    }

    /// The merges that become arguments, with their positions.
    pub fn needed_merges(&self) -> impl Iterator<Item = (usize, &Merge)> {
        self.merges.iter().enumerate().filter(|&(merge, _)| self.is_made(merge))
    }

    /// Each terminator and successor that gets more operands, with those.
    pub fn needed_edges(&self) -> impl Iterator<Item = (Op, usize, List<Content>)> {
        self.edges.iter().filter_map(|edge| {
            let made = edge.contents.iter().filter(|&&(merge, _)| self.is_made(merge));
            let contents: List<_> = made.map(|&(_, content)| content).collect();
            (!contents.is_empty()).then_some((edge.branch, edge.successor, contents))
        })
    }

    /// The promoted slots whose initial value is needed, in order.
    pub fn slots_read_before_written(&self) -> impl Iterator<Item = usize> {
        let merged = self.needed_merges().flat_map(|(_, merge)| &merge.incoming).map(|&(_, content)| content);
        let read = self.loads.iter().map(|&(_, _, content)| content).chain(merged);
        let initial: FxHashSet<_> =
            read.filter_map(|content| if let Content::Initial(slot) = content { Some(slot) } else { None }).collect();
        (0..self.slots.len()).filter(move |slot| self.slots[*slot].is_promoted && initial.contains(slot))
    }
}

//! Where what is written in one block meets other values.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::{Block, DominatorTree, Ir, List};

/// Dominance frontiers, less some members that iteration would find anyway.
pub(super) struct Frontiers(FxHashMap<Block, List<Block>>);

impl Frontiers {
    /// `preorder` lists the blocks of `tree`, each before those that it dominates.
    pub fn new(ir: &Ir, tree: &DominatorTree, preorder: &[Block]) -> Self {
        let mut frontiers: FxHashMap<Block, List<Block>> = FxHashMap::default();
        // A block in a loop leaves the rest to the loop's header, which keeps deep nests linear.
        let mut headers = FxHashMap::default();
        for &join in preorder.iter().rev().filter(|join| join.predecessors(ir).nth(1).is_some()) {
            let stop = tree.immediate_dominator(join);
            for predecessor in join.predecessors(ir).filter(|&block| tree.is_reachable(block)) {
                let (is_back_edge, mut runner) = (tree.dominates(join, predecessor), Some(predecessor));
                while let Some(block) = runner.filter(|_| runner != stop) {
                    let header = headers.get(&block).copied();
                    if header.is_some_and(|header| !tree.dominates(header, join)) {
                        runner = header;
                        continue;
                    }
                    let frontier = frontiers.entry(block).or_default();
                    if frontier.last() == Some(&join) {
                        break;
                    }
                    frontier.push(join);
                    if is_back_edge && block != join {
                        headers.insert(block, join);
                    }
                    runner = tree.immediate_dominator(block);
                }
            }
        }
        Self(frontiers)
    }

    /// The iterated frontier of `blocks`, as far as it stays among the blocks that are `wanted`.
    pub fn iterated(&self, mut blocks: Vec<Block>, wanted: impl Fn(Block) -> bool) -> Vec<Block> {
        let (mut joins, mut visited, mut found) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        while let Some(block) = blocks.pop() {
            for &join in self.0.get(&block).filter(|_| visited.insert(block)).into_iter().flatten() {
                if wanted(join) && found.insert(join) {
                    joins.push(join);
                    blocks.push(join);
                }
            }
        }
        joins
    }
}

//! Which blocks, ops and values come before which on every path.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::{Block, Ir, List, Op, Region, Value, ValueOwner};

/// The dominator tree, or the post-dominator tree, of one region's reachable blocks.
pub struct DominatorTree {
    /// Node 0 is a virtual root, and has no block. The others are in depth-first order.
    blocks: Vec<Option<Block>>,
    nodes: FxHashMap<Block, usize>,
    parents: Vec<usize>,
    /// A node dominates those whose interval lies within its own.
    intervals: Vec<(usize, usize)>,
    children: Vec<List<Block>>,
}

impl DominatorTree {
    /// The dominators of the blocks that the entry block of `region` reaches.
    pub fn new(ir: &Ir, region: Region) -> Self {
        Self::build(region.entry_block(ir).into_iter().collect(), &|block| block.successors(ir))
    }

    /// The post-dominators of the blocks from which `region` can be left.
    pub fn post_dominators(ir: &Ir, region: Region) -> Self {
        let exits = region.blocks(ir).filter(|block| block.successors(ir).is_empty());
        Self::build(exits.collect(), &|block| block.predecessors(ir).collect())
    }

    fn build(roots: List<Block>, successors: &dyn Fn(Block) -> List<Block>) -> Self {
        let (mut blocks, mut nodes) = (vec![None], FxHashMap::default());
        let (mut parents, mut predecessors) = (vec![0], vec![List::new()]);
        let mut edges: Vec<(usize, Block)> = roots.into_iter().rev().map(|root| (0, root)).collect();
        while let Some((from, block)) = edges.pop() {
            let node = *nodes.entry(block).or_insert(blocks.len());
            if node == blocks.len() {
                blocks.push(Some(block));
                parents.push(from);
                predecessors.push(List::new());
                edges.extend(successors(block).into_iter().rev().map(|successor| (node, successor)));
            }
            predecessors[node].push(from);
        }
        let parents = immediate_dominators(parents, &predecessors);

        let mut sizes = vec![1; blocks.len()];
        (1..blocks.len()).rev().for_each(|node| sizes[parents[node]] += sizes[node]);
        let (mut intervals, mut next_free) = (vec![(0, sizes[0]); blocks.len()], vec![1; blocks.len()]);
        let mut children = vec![List::new(); blocks.len()];
        for node in 1..blocks.len() {
            let start = next_free[parents[node]];
            next_free[parents[node]] += sizes[node];
            (intervals[node], next_free[node]) = ((start, start + sizes[node]), start + 1);
            children[parents[node]].extend(blocks[node]);
        }
        Self { blocks, nodes, parents, intervals, children }
    }

    /// Whether `block` is in the tree.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes.contains_key(&block)
    }

    /// Whether every path to `later` leads through `earlier`. That holds for a block and itself, and for any `later`
    /// that no path reaches.
    pub fn dominates(&self, earlier: Block, later: Block) -> bool {
        let Some(&later) = self.nodes.get(&later) else { return true };
        self.nodes.get(&earlier).is_some_and(|&earlier| {
            let (start, end) = self.intervals[earlier];
            (start..end).contains(&self.intervals[later].0)
        })
    }

    /// The closest block that properly dominates `block`.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.blocks[self.parents[*self.nodes.get(&block)?]]
    }

    /// The blocks whose immediate dominator is `block`.
    pub fn children(&self, block: Block) -> &[Block] {
        self.nodes.get(&block).map_or(&[], |&node| &self.children[node])
    }

    /// The reachable blocks, each after its dominators.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> {
        self.blocks.iter().flatten().copied()
    }
}

/// The semi-NCA algorithm, on nodes numbered in depth-first order with their parents in that search.
fn immediate_dominators(parents: Vec<usize>, predecessors: &[List<usize>]) -> Vec<usize> {
    let mut semidominators: Vec<usize> = (0..parents.len()).collect();
    // For a finished node: a compressed link toward the root, and the least semidominator along that link.
    let (mut links, mut least) = (parents.clone(), semidominators.clone());
    let mut path = Vec::new();
    for node in (1..parents.len()).rev() {
        for &predecessor in &predecessors[node] {
            let mut top = predecessor;
            while top > node && links[top] > node {
                path.push(top);
                top = links[top];
            }
            while let Some(below) = path.pop() {
                (least[below], links[below]) = (least[below].min(least[top]), links[top]);
                top = below;
            }
            semidominators[node] = semidominators[node].min(least[predecessor]);
        }
        least[node] = semidominators[node];
    }
    let mut dominators = parents;
    for node in 1..dominators.len() {
        while dominators[node] > semidominators[node] {
            dominators[node] = dominators[dominators[node]];
        }
    }
    dominators
}

/// Answers dominance questions across regions. It caches a tree for each region of several blocks that it is asked
/// about, so drop it when branches or blocks change; ops may come and go freely.
#[derive(Default)]
pub struct Dominance {
    trees: RefCell<FxHashMap<Region, Rc<DominatorTree>>>,
}

impl Dominance {
    /// An empty cache.
    pub fn new() -> Self {
        Self::default()
    }

    /// The dominator tree of `region`.
    pub fn tree(&self, ir: &Ir, region: Region) -> Rc<DominatorTree> {
        self.trees.borrow_mut().entry(region).or_insert_with(|| Rc::new(DominatorTree::new(ir, region))).clone()
    }

    /// Whether a path leads from the entry of its region to `block`.
    pub fn is_reachable(&self, ir: &Ir, block: Block) -> bool {
        block.is_entry(ir) || block.parent_region(ir).is_none_or(|region| self.tree(ir, region).is_reachable(block))
    }

    /// Whether `earlier` is `later`, holds it, or lies on every path to it.
    pub fn block_dominates(&self, ir: &Ir, earlier: Block, later: Block) -> bool {
        let region = earlier.parent_region(ir);
        let mut outward = std::iter::successors(Some(later), |block| block.parent_op(ir)?.parent_block(ir));
        outward.find(|block| block.parent_region(ir) == region).is_some_and(|later| {
            earlier == later
                || region.is_some_and(|region| earlier.is_entry(ir) || self.tree(ir, region).dominates(earlier, later))
        })
    }

    /// Whether `earlier` has finished whenever `later` starts. In a graph region, any op of the block will do.
    pub fn properly_dominates(&self, ir: &Ir, earlier: Op, later: Op) -> bool {
        let (Some(block), Some(later_block)) = (earlier.parent_block(ir), later.parent_block(ir)) else { return false };
        match block.ancestor_of(ir, later) {
            Some(later) => {
                earlier.is_before(ir, later)
                    || block.parent_region(ir).is_some_and(|region| !region.has_ssa_dominance(ir))
            }
            None => self.block_dominates(ir, block, later_block),
        }
    }

    /// Whether `earlier` is `later`, holds it, or properly dominates it.
    pub fn dominates(&self, ir: &Ir, earlier: Op, later: Op) -> bool {
        earlier.contains(ir, later) || self.properly_dominates(ir, earlier, later)
    }

    /// Whether `user` may have `value` as an operand, isolation aside.
    pub fn value_dominates(&self, ir: &Ir, value: Value, user: Op) -> bool {
        match value.owner(ir) {
            ValueOwner::Op(op) => self.properly_dominates(ir, op, user),
            ValueOwner::Block(block) => {
                user.parent_block(ir).is_some_and(|later| self.block_dominates(ir, block, later))
            }
        }
    }
}

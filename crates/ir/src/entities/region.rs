//! Reading a region.

use rustc_hash::FxHashSet;

use super::{Block, Op, Region, Value};
use crate::storage::NONE;
use crate::{Ir, List, Trait};

impl Region {
    /// The op that it belongs to, unless it is still being built.
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        Op::linked(ir, self.data(ir).parent)
    }

    /// The region around its op.
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_op(ir)?.parent_region(ir)
    }

    /// Its position among its op's regions.
    pub fn position(self, ir: &Ir) -> usize {
        self.data(ir).position as usize
    }

    /// Whether it has no blocks.
    #[inline]
    pub fn is_empty(self, ir: &Ir) -> bool {
        self.data(ir).first_block == NONE
    }

    /// Its first block.
    pub fn entry_block(self, ir: &Ir) -> Option<Block> {
        Block::linked(ir, self.data(ir).first_block)
    }

    /// Its last block.
    pub fn last_block(self, ir: &Ir) -> Option<Block> {
        Block::linked(ir, self.data(ir).last_block)
    }

    /// Its block, if it has exactly one.
    pub fn single_block(self, ir: &Ir) -> Option<Block> {
        let data = self.data(ir);
        self.entry_block(ir).filter(|_| data.first_block == data.last_block)
    }

    /// Its blocks in order, borrowing the IR.
    #[inline]
    pub fn blocks(self, ir: &Ir) -> impl Iterator<Item = Block> + Clone {
        std::iter::successors(self.entry_block(ir), |block| block.next(ir))
    }

    /// The ops of its blocks, without those nested deeper.
    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.blocks(ir).flat_map(|block| block.ops(ir))
    }

    /// The arguments of its entry block, if it has one.
    pub fn arguments(self, ir: &Ir) -> List<Value> {
        self.entry_block(ir).map(|entry| entry.arguments(ir)).unwrap_or_default()
    }

    /// Whether values in it must be defined before they are used. One block of an unknown op may be a graph.
    pub fn has_ssa_dominance(self, ir: &Ir) -> bool {
        let may_be_graph = self.parent_op(ir).is_some_and(|op| op.def(ir).might_have_trait(Trait::GraphRegions));
        !may_be_graph || self.single_block(ir).is_none()
    }

    /// Whether `other` is this region or lies inside it.
    pub fn contains(self, ir: &Ir, other: Region) -> bool {
        std::iter::successors(Some(other), |region| region.parent_region(ir)).any(|region| region == self)
    }

    /// The op of this region that is `op` or holds it.
    pub fn ancestor_of(self, ir: &Ir, op: Op) -> Option<Op> {
        op.self_and_ancestors(ir).find(|ancestor| ancestor.parent_region(ir) == Some(self))
    }

    /// The values from outside that ops in it use, each once, in the order of first use.
    pub fn captured_values(self, ir: &Ir) -> Vec<Value> {
        let mut seen = FxHashSet::default();
        let is_outside = |value: &Value| !value.parent_region(ir).is_some_and(|home| self.contains(ir, home));
        self.walk(ir)
            .flat_map(|op| op.iter_operands(ir))
            .filter(is_outside)
            .filter(|&value| seen.insert(value))
            .collect()
    }
}

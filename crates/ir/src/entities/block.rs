//! Reading a block.

use super::{Block, Op, Region, Use, Value, out_of_range};
use crate::storage::NONE;
use crate::{Ir, List, Trait, Type};

impl Block {
    /// Whether it belongs to `ir` and has not been erased.
    pub fn is_alive(self, ir: &Ir) -> bool {
        self.find(ir).is_some_and(|data| data.next != self.index)
    }

    /// How many arguments it has.
    #[inline]
    pub fn argument_count(self, ir: &Ir) -> usize {
        self.data(ir).arguments.len as usize
    }

    /// The argument at `position`.
    #[track_caller]
    pub fn argument(self, ir: &Ir, position: usize) -> Value {
        let arguments = self.data(ir).arguments;
        match arguments.slot(position) {
            Some(slot) => Value::at(ir, ir.storage.arguments[slot].value),
            None => out_of_range("the block", "argument", position, arguments.len as usize),
        }
    }

    /// Its arguments.
    pub fn arguments(self, ir: &Ir) -> List<Value> {
        List::gather(ir.storage.arguments.slice(self.data(ir).arguments).iter().map(|slot| Value::at(ir, slot.value)))
    }

    /// The types of its arguments.
    pub fn argument_types(self, ir: &Ir) -> List<Type> {
        ir.storage
            .arguments
            .slice(self.data(ir).arguments)
            .iter()
            .map(|slot| ir.storage.values[slot.value].ty)
            .collect()
    }

    /// Its ops in order, borrowing the IR. Collect them to change the block on the way.
    #[inline]
    pub fn ops(self, ir: &Ir) -> Ops<'_> {
        let data = self.data(ir);
        Ops { ir, front: data.first_op, back: data.last_op }
    }

    /// Its ops, without a last one that is a terminator.
    pub fn ops_without_terminator(self, ir: &Ir) -> Ops<'_> {
        let mut ops = self.ops(ir);
        if self.last_op(ir).is_some_and(|last| last.has_trait(ir, Trait::Terminator)) {
            ops.next_back();
        }
        ops
    }

    /// Whether it has no ops.
    pub fn is_empty(self, ir: &Ir) -> bool {
        self.data(ir).first_op == NONE
    }

    /// Its first op.
    pub fn first_op(self, ir: &Ir) -> Option<Op> {
        Op::linked(ir, self.data(ir).first_op)
    }

    /// Its last op.
    pub fn last_op(self, ir: &Ir) -> Option<Op> {
        Op::linked(ir, self.data(ir).last_op)
    }

    /// Its last op, if that is or may be a terminator.
    pub fn terminator(self, ir: &Ir) -> Option<Op> {
        self.last_op(ir).filter(|last| last.def(ir).might_have_trait(Trait::Terminator))
    }

    /// The region that holds it, unless it is detached.
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        Region::linked(ir, self.data(ir).parent)
    }

    /// The op that holds it.
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        self.parent_region(ir)?.parent_op(ir)
    }

    /// Whether it is the first block of a region.
    pub fn is_entry(self, ir: &Ir) -> bool {
        let data = self.data(ir);
        data.parent != NONE && data.previous == NONE
    }

    /// The block after it in its region.
    pub fn next(self, ir: &Ir) -> Option<Block> {
        Block::linked(ir, self.data(ir).next).filter(|&next| next != self)
    }

    /// The block before it in its region.
    pub fn previous(self, ir: &Ir) -> Option<Block> {
        Block::linked(ir, self.data(ir).previous)
    }

    /// The op of this block that is `op` or holds it.
    pub fn ancestor_of(self, ir: &Ir, op: Op) -> Option<Op> {
        op.self_and_ancestors(ir).find(|ancestor| ancestor.parent_block(ir) == Some(self))
    }

    /// The successors that point to it, the most recently set first.
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> + Clone {
        let present = |link: u32| (link != NONE).then_some(link);
        let links = &ir.storage.successors;
        std::iter::successors(present(self.data(ir).first_use), move |&link| present(links[link].next)).map(|link| {
            let op = Op::at(ir, links[link].owner);
            Use::new(op, (link - ir.storage.successors_of(op.data(ir)).start) as usize)
        })
    }

    /// The blocks that branch to it, once for each edge.
    pub fn predecessors(self, ir: &Ir) -> impl Iterator<Item = Block> + Clone {
        self.uses(ir).filter_map(|edge| edge.op().parent_block(ir))
    }

    /// The block that branches to it, if exactly one edge leads here.
    pub fn single_predecessor(self, ir: &Ir) -> Option<Block> {
        let mut predecessors = self.predecessors(ir);
        predecessors.next().filter(|_| predecessors.next().is_none())
    }

    /// The blocks that its last op may branch to.
    pub fn successors(self, ir: &Ir) -> List<Block> {
        self.last_op(ir).map(|last| last.successors(ir)).unwrap_or_default()
    }
}

/// The ops of a block, from either end.
#[derive(Clone)]
pub struct Ops<'a> {
    ir: &'a Ir,
    front: u32,
    back: u32,
}

impl Iterator for Ops<'_> {
    type Item = Op;

    fn next(&mut self) -> Option<Op> {
        let op = Op::linked(self.ir, self.front)?;
        (self.front, self.back) =
            if self.front == self.back { (NONE, NONE) } else { (self.ir.storage.ops[self.front].next, self.back) };
        Some(op)
    }
}

impl DoubleEndedIterator for Ops<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Op> {
        let op = Op::linked(self.ir, self.back)?;
        (self.front, self.back) =
            if self.front == self.back { (NONE, NONE) } else { (self.front, self.ir.storage.ops[self.back].previous) };
        Some(op)
    }
}

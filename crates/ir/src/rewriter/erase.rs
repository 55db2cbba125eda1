//! Replacing and erasing.

use super::{Event, Rewriter, Rewritten};
use crate::storage::{ERASED, NONE, Storage};
use crate::{Block, IntoValues, List, Op, Region, Value};

impl Rewriter<'_> {
    /// Moves the uses of each result of `op` to the value in the same position, and erases `op`.
    #[inline]
    #[track_caller]
    pub fn replace(&mut self, op: impl Into<Op>, with: impl IntoValues) -> Rewritten {
        let with = with.into_values(self);
        self.replace_wholly(op.into(), with)
    }

    #[track_caller]
    fn replace_wholly(&mut self, op: Op, with: List<Value>) -> Rewritten {
        self.replace_partly(op, &with.iter().copied().map(Some).collect::<List<_>>())
    }

    /// Like [`Rewriter::replace`], but results that are unused need no replacement.
    #[track_caller]
    pub fn replace_partly(&mut self, op: Op, with: &[Option<Value>]) -> Rewritten {
        let count = op.result_count(self);
        assert!(with.len() == count, "{} has {count} results, but is replaced by {} values", op.name(self), with.len());
        let is_own = |value: &Value| value.defining_op(self) == Some(op);
        if with.iter().flatten().any(is_own) {
            // A sound rule comes to this only on a cycle of uses, which a graph region may have.
            assert!(self.open_steps > 0, "{} cannot be replaced by its own result", op.name(self));
            self.fail(op.error(self, "cannot be replaced by its own result, by which alone it is defined"));
            return Rewritten;
        }
        self.changed(Event::OpReplaced { op, with });
        for (position, new) in with.iter().enumerate() {
            if let Some(new) = *new {
                self.move_uses(op.result(self, position), new);
            }
        }
        self.destroy(&[op], &[]);
        Rewritten
    }

    /// Erases `op` and all that it holds. Its results must be unused.
    #[track_caller]
    pub fn erase(&mut self, op: impl Into<Op>) -> Rewritten {
        self.erase_all(&[op.into()])
    }

    /// Erases ops that only each other use. None may hold another.
    #[track_caller]
    pub fn erase_all(&mut self, ops: &[Op]) -> Rewritten {
        if !self.forwarded.is_empty() {
            ops.iter().for_each(|&op| self.announce_if_replaced(op));
        }
        self.destroy(ops, &[]);
        Rewritten
    }

    fn announce_if_replaced(&mut self, op: Op) {
        let forwarded = |result| {
            // The new value may have been replaced in turn. The length bounds the search if values were swapped.
            let chain = std::iter::successors(self.forwarded.get(&result), |next| self.forwarded.get(next));
            chain.take(self.forwarded.len()).copied().find(|new| new.is_alive(self))
        };
        let with: List<Option<Value>> = op.iter_results(self).map(forwarded).collect();
        if with.iter().any(Option::is_some) {
            self.changed(Event::OpReplaced { op, with: &with });
        }
    }

    /// Erases `block` and all that it holds. Nothing outside may use it or its values.
    #[track_caller]
    pub fn erase_block(&mut self, block: Block) {
        self.destroy(&[], &[block]);
    }

    /// Erases blocks that only each other use. None may hold another.
    #[track_caller]
    pub fn erase_blocks(&mut self, blocks: &[Block]) {
        self.destroy(&[], blocks);
    }

    /// Erases all blocks of `region`.
    #[track_caller]
    pub fn clear_region(&mut self, region: Region) {
        self.erase_blocks(&region.blocks(self).collect::<List<_>>());
    }

    #[inline]
    #[track_caller]
    fn destroy(&mut self, ops: &[Op], blocks: &[Block]) {
        if blocks.is_empty() && ops.iter().all(|op| op.region_count(self) == 0) {
            return self.destroy_listed(ops, &[], ops, &[]);
        }
        let nested = ops.iter().flat_map(|op| op.walk(self)).chain(blocks.iter().flat_map(|block| block.walk(self)));
        let all_ops: Vec<Op> = nested.collect();
        let inner_blocks = all_ops.iter().flat_map(|op| op.regions(self)).flat_map(|region| region.blocks(self));
        let all_blocks: Vec<Block> = blocks.iter().copied().chain(inner_blocks).collect();
        self.destroy_listed(ops, blocks, &all_ops, &all_blocks);
    }

    #[track_caller]
    fn destroy_listed(&mut self, top_ops: &[Op], top_blocks: &[Block], ops: &[Op], blocks: &[Block]) {
        for &op in ops.iter().rev() {
            assert!(op.is_alive(self), "this op was already erased");
            self.changed(Event::OpErased(op));
        }
        blocks.iter().rev().for_each(|&block| self.changed(Event::BlockErased(block)));
        ops.iter().for_each(|op| self.ir.storage.drop_references(op.index));
        for op in ops {
            if let Some(user) = (!op.is_unused(self)).then(|| op.users(self).next()).flatten() {
                panic!("{} cannot be erased while {} uses it", op.name(self), user.name(self));
            }
        }
        for block in blocks {
            let is_unused = block.arguments(self).iter().all(|argument| argument.is_unused(self));
            assert!(is_unused && block.uses(self).next().is_none(), "a block cannot be erased while it is used");
        }
        top_ops.iter().for_each(|&op| self.unplace(op));
        for block in top_blocks {
            self.ir.storage.detach_block(block.index);
            // A block that follows itself is one that an open transaction erased.
            self.ir.storage.blocks[block.index].next = block.index;
        }
        // In reverse, so that the slots are reused in their old order.
        ops.iter().rev().for_each(|op| self.ir.storage.release_op(op.index));
        for block in blocks.iter().rev() {
            self.ir.symbols.forget(block.index);
            self.ir.storage.release_block(block.index);
        }
    }
}

impl Storage {
    #[inline]
    fn release_op(&mut self, op: u32) {
        self.ops[op].order = ERASED;
        let data = self.ops[op];
        if data.extra != NONE {
            let extra = self.extras[data.extra].clone();
            extra.regions.iter().for_each(|&region| self.regions.remove(region));
            self.successors.release(extra.successors);
            self.extras.remove(data.extra);
        }
        self.operands.release(data.operands);
        self.values.release(data.results);
        self.properties.release(data.property_span());
        self.ops.remove(op);
    }

    fn release_block(&mut self, block: u32) {
        let arguments = self.blocks[block].arguments;
        arguments.indices().for_each(|slot| self.values.remove(self.arguments[slot].value));
        self.arguments.release(arguments);
        self.blocks.remove(block);
    }
}

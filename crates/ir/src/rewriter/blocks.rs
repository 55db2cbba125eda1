//! Creating, moving, splitting and merging blocks, and changing their arguments.

use super::{Event, InsertionPoint, Rewriter};
use crate::storage::{Argument, BlockData, NONE, Span, Storage, ValueData};
use crate::{Block, List, Location, Op, Region, Type, Value};

impl Storage {
    pub(super) fn new_block(&mut self) -> u32 {
        let stamp = self.fresh_stamp();
        self.blocks.add(BlockData {
            stamp,
            parent: NONE,
            previous: NONE,
            next: NONE,
            first_op: NONE,
            last_op: NONE,
            first_use: NONE,
            arguments: Span::default(),
        })
    }

    pub(super) fn push_argument(&mut self, block: u32, ty: Type, location: Location) -> u32 {
        let (stamp, old) = (self.fresh_stamp(), self.blocks[block].arguments);
        let value = self.values.add(ValueData { ty, stamp, owner: block, argument: old.len, first_use: NONE });
        let argument = Argument { value, location };
        let mut grown = Span { start: old.start, len: old.len + 1 };
        if grown.len <= old.capacity() {
            self.arguments[old.start + old.len] = argument;
        } else {
            grown = self.arguments.allocate(grown.len as usize, argument);
            grown.indices().zip(old.indices()).for_each(|(to, from)| self.arguments[to] = self.arguments[from]);
            self.arguments.release(old);
        }
        self.blocks[block].arguments = grown;
        value
    }

    fn set_arguments(&mut self, block: u32, arguments: &[Argument]) {
        self.arguments.release(self.blocks[block].arguments);
        let span = arguments.first().map_or(Span::default(), |&first| self.arguments.allocate(arguments.len(), first));
        for (slot, &argument) in span.indices().zip(arguments) {
            self.arguments[slot] = argument;
            self.values[argument.value].argument = slot - span.start;
        }
        self.blocks[block].arguments = span;
    }
}

impl Rewriter<'_> {
    /// A block with no arguments that is in no region yet.
    pub fn create_detached_block(&mut self) -> Block {
        self.new_block_in(NONE, NONE, &[])
    }

    /// Adds a block to the end of `region`. Its arguments get the current location.
    pub fn append_block(&mut self, region: Region, argument_types: &[Type]) -> Block {
        self.new_block_in(region.checked(self), NONE, argument_types)
    }

    /// Adds a block just before `next`. Its arguments get the current location.
    #[track_caller]
    pub fn insert_block_before(&mut self, next: Block, argument_types: &[Type]) -> Block {
        let region = next.parent_region(self).expect("a block that is in no region has no place before it");
        self.new_block_in(region.index, next.index, argument_types)
    }

    fn new_block_in(&mut self, region: u32, next: u32, argument_types: &[Type]) -> Block {
        let storage = &mut self.ir.storage;
        let index = storage.new_block();
        for &ty in argument_types {
            storage.push_argument(index, ty, self.location);
        }
        if region != NONE {
            storage.place_block(index, region, next);
        }
        let block = Block::at(self, index);
        self.changed(Event::BlockCreated(block));
        block
    }

    /// Gives `block` one more argument, at the end.
    pub fn add_argument(&mut self, block: Block, ty: Type, location: Location) -> Value {
        let index = block.checked(self);
        let value = self.ir.storage.push_argument(index, ty, location);
        self.changed(Event::BlockModified(block));
        Value::at(self, value)
    }

    /// Gives `block` one more argument, at `position`.
    #[track_caller]
    pub fn insert_argument(&mut self, block: Block, position: usize, ty: Type, location: Location) -> Value {
        assert!(position <= block.argument_count(self), "the block has no place #{position} for an argument");
        let storage = &mut self.ir.storage;
        let value = storage.push_argument(block.index, ty, location);
        let mut arguments = storage.arguments.slice(storage.blocks[block.index].arguments).to_vec();
        arguments[position..].rotate_right(1);
        storage.set_arguments(block.index, &arguments);
        self.changed(Event::BlockModified(block));
        Value::at(self, value)
    }

    /// Erases the arguments of `block` whose position `erased` accepts. They must be unused.
    #[track_caller]
    pub fn erase_arguments(&mut self, block: Block, mut erased: impl FnMut(usize) -> bool) {
        let old = List::from_slice(self.ir.storage.arguments.slice(block.data(self).arguments));
        let mut kept = List::new();
        for (position, &argument) in old.iter().enumerate() {
            if erased(position) {
                assert!(Value::at(self, argument.value).is_unused(self), "argument #{position} is still used");
                self.ir.storage.values.remove(argument.value);
            } else {
                kept.push(argument);
            }
        }
        if kept.len() < old.len() {
            self.ir.storage.set_arguments(block.index, &kept);
            self.changed(Event::BlockModified(block));
        }
    }

    /// Sets the location of a block argument.
    #[track_caller]
    pub fn set_argument_location(&mut self, argument: Value, location: Location) {
        let block = argument.defining_block(self).expect("a result has the location of its op");
        let slot = block.data(self).arguments.start + argument.position(self) as u32;
        self.ir.storage.arguments[slot].location = location;
        self.changed(Event::BlockModified(block));
    }

    /// Moves `block`, which may be detached, into `region`: before `next` or, with none, to the end.
    #[track_caller]
    pub fn move_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        assert!(next.is_none_or(|next| next.parent_region(self) == Some(region)), "`next` is in another region");
        if next != Some(block) {
            let (from, region) = (block.parent_region(self), region.checked(self));
            self.ir.storage.detach_block(block.index);
            self.ir.storage.place_block(block.index, region, next.map_or(NONE, |next| next.index));
            self.changed(Event::BlockMoved { block, from });
        }
    }

    /// Moves all blocks of `source` into `target`: before `next` or, with none, to the end.
    #[track_caller]
    pub fn move_blocks(&mut self, source: Region, target: Region, next: Option<Block>) {
        assert!(!source.contains(self, target), "a region cannot be moved into itself");
        while let Some(block) = source.entry_block(self) {
            self.move_block(block, target, next);
        }
    }

    /// Moves the ops from `point` on into a new block that follows the old one, and returns the new block.
    #[track_caller]
    pub fn split_block(&mut self, point: InsertionPoint) -> Block {
        let old = *point.block(self).data(self);
        let new = self.new_block_in(old.parent, old.next, &[]);
        if let InsertionPoint::Before(first) = point {
            self.move_run(first, InsertionPoint::End(new));
        }
        new
    }

    /// Moves `first` and the ops after it. Insertion points among them go along.
    fn move_run(&mut self, first: Op, point: InsertionPoint) {
        let (own_point, saved_points) = (self.point.take(), std::mem::take(&mut self.saved_points));
        let mut next = Some(first);
        while let Some(op) = next {
            next = op.next(self);
            self.move_op(op, point);
        }
        (self.point, self.saved_points) = (own_point, saved_points);
    }

    /// Moves the ops of `block`, terminator and all, to `point`, with `arguments` in place of its arguments, and
    /// erases it. Nothing may branch to it.
    #[track_caller]
    pub fn inline_block(&mut self, block: Block, point: InsertionPoint, arguments: &[Value]) {
        assert!(block.argument_count(self) == arguments.len(), "each argument of the block needs a value");
        assert!(point.block(self) != block, "a block cannot be inlined into itself");
        for (old, &new) in block.arguments(self).into_iter().zip(arguments) {
            self.replace_all_uses(old, new);
        }
        if let Some(first) = block.first_op(self) {
            self.move_run(first, point);
        }
        self.erase_block(block);
    }
}

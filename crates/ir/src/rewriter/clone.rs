//! Copying ops and regions, within one `Ir` or from another.

use rustc_hash::FxHashMap;

use super::{Event, Rewriter};
use crate::storage::NONE;
use crate::{Block, Ir, List, Op, Region, Value};

/// What stands for which value and block in a copy. Cloning reads it and adds to it.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl Mapping {
    /// A mapping under which everything stands for itself.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets `new` stand for `old`.
    #[inline]
    pub fn map(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    /// Lets each of `new` stand for the one of `old` in the same position.
    pub fn map_all(&mut self, old: &[Value], new: &[Value]) {
        self.values.extend(old.iter().copied().zip(new.iter().copied()));
    }

    /// Lets `new` stand for `old`.
    pub fn map_block(&mut self, old: Block, new: Block) {
        self.blocks.insert(old, new);
    }

    /// What was mapped for `value`.
    #[inline]
    pub fn get(&self, value: Value) -> Option<Value> {
        self.values.get(&value).copied()
    }

    /// What stands for `value`: itself, unless it was mapped.
    pub fn value(&self, value: Value) -> Value {
        self.get(value).unwrap_or(value)
    }

    /// What stands for each of `values`.
    pub fn values(&self, values: &[Value]) -> List<Value> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// What stands for `block`: itself, unless it was mapped.
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    /// Forgets everything, and keeps the memory.
    pub fn clear(&mut self) {
        self.values.clear();
        self.blocks.clear();
    }
}

/// One copy in progress. The copy stays detached until it is complete.
pub(super) struct Cloner<'a> {
    target: &'a mut Ir,
    /// `None` if the original is in `target`.
    foreign: Option<&'a Ir>,
    mapping: &'a mut Mapping,
    /// Operands whose value had no copy yet: it comes later, or from outside.
    unresolved: Vec<(u32, Value)>,
}

impl<'a> Cloner<'a> {
    pub fn new(target: &'a mut Ir, foreign: Option<&'a Ir>, mapping: &'a mut Mapping) -> Self {
        Self { target, foreign, mapping, unresolved: Vec::new() }
    }

    #[inline]
    fn source(&self) -> &Ir {
        self.foreign.unwrap_or(self.target)
    }

    pub fn op(&mut self, op: Op, with_bodies: bool) -> Op {
        let (data, types) = (*op.data(self.source()), op.result_types(self.source()));
        let index = self.target.storage.new_op(data.def, data.location, data.operands.len as usize, &types);
        let copy = self.target.storage.ops[index];
        for (position, link) in copy.operands.indices().enumerate() {
            let operand = op.operand(self.source(), position);
            match self.mapping.get(operand) {
                Some(mapped) => self.link(link, mapped),
                None => self.unresolved.push((link, operand)),
            }
        }
        for (from, to) in data.property_span().indices().zip(copy.properties..) {
            self.target.storage.properties[to] = self.source().storage.properties[from];
        }
        for (from, to) in data.results.indices().zip(copy.results.indices()) {
            self.mapping.map(Value::at(self.source(), from), Value::at(self.target, to));
        }
        if data.extra != NONE {
            self.extras(op, index, with_bodies);
        }
        Op::at(self.target, index)
    }

    fn extras(&mut self, op: Op, copy: u32, with_bodies: bool) {
        self.target.storage.extra_mut(copy).discardable = op.discardable_if_any(self.source());
        let mapped = |block| self.mapping.block(block).checked(self.target);
        let successors: List<u32> = op.successors(self.source()).into_iter().map(mapped).collect();
        self.target.storage.link_successors(copy, &successors);
        for region in op.regions(self.source()) {
            let new = self.target.storage.new_region();
            self.target.storage.adopt_region(copy, new);
            if with_bodies {
                self.blocks(region).iter().for_each(|block| self.target.storage.place_block(block.index, new, NONE));
            }
        }
    }

    /// Detached copies of the blocks of `region`.
    pub fn blocks(&mut self, region: Region) -> List<Block> {
        let originals: List<Block> = region.blocks(self.source()).collect();
        let copies: List<Block> = originals.iter().map(|&block| self.empty_block(block)).collect();
        for (original, copy) in originals.iter().zip(&copies) {
            let mut next = original.first_op(self.source());
            while let Some(op) = next {
                let new = self.op(op, true);
                self.target.storage.place_op(new.index, copy.index, NONE);
                next = op.next(self.source());
            }
        }
        copies
    }

    fn empty_block(&mut self, block: Block) -> Block {
        let index = self.target.storage.new_block();
        for argument in block.arguments(self.source()) {
            let (ty, location) = (argument.ty(self.source()), argument.location(self.source()));
            let new = self.target.storage.push_argument(index, ty, location);
            self.mapping.map(argument, Value::at(self.target, new));
        }
        let copy = Block::at(self.target, index);
        self.mapping.map_block(block, copy);
        copy
    }

    #[inline]
    fn link(&mut self, link: u32, value: Value) {
        let value = value.checked(self.target);
        self.target.storage.link_operand(link, value);
    }

    pub fn finish(mut self) {
        for (link, operand) in std::mem::take(&mut self.unresolved) {
            self.link(link, self.mapping.value(operand));
        }
    }
}

impl Rewriter<'_> {
    /// Copies `op` and all that it holds to the insertion point. The copy uses what `mapping` has for each operand
    /// and successor; the values and blocks that it defines are added to `mapping`.
    pub fn clone_op(&mut self, op: impl Into<Op>, mapping: &mut Mapping) -> Op {
        self.copy_op(None, op.into(), mapping, true)
    }

    /// Like [`Rewriter::clone_op`], but the copy's regions are empty.
    pub fn clone_without_regions(&mut self, op: impl Into<Op>, mapping: &mut Mapping) -> Op {
        self.copy_op(None, op.into(), mapping, false)
    }

    /// Copies `op` from another `Ir` to the insertion point. `mapping` must cover all that it uses from outside.
    pub fn import(&mut self, source: &Ir, op: Op, mapping: &mut Mapping) -> Op {
        self.blobs().adopt(source.blobs());
        self.copy_op(Some(source), op, mapping, true)
    }

    fn copy_op(&mut self, foreign: Option<&Ir>, op: Op, mapping: &mut Mapping, with_bodies: bool) -> Op {
        let mut cloner = Cloner::new(self.ir, foreign, mapping);
        let copy = cloner.op(op, with_bodies);
        cloner.finish();
        if let Some(point) = self.point {
            self.place(copy, point);
        }
        self.announce_copy(copy);
        copy
    }

    /// Copies the blocks of `source`, with their arguments, into `target`: before `next` or, with none, to the end.
    /// Returns the new blocks.
    #[track_caller]
    pub fn clone_region(
        &mut self,
        source: Region,
        target: Region,
        next: Option<Block>,
        mapping: &mut Mapping,
    ) -> List<Block> {
        assert!(next.is_none_or(|next| next.parent_region(self) == Some(target)), "`next` is in another region");
        self.copy_region(None, source, target, next, mapping)
    }

    pub(super) fn copy_region(
        &mut self,
        foreign: Option<&Ir>,
        source: Region,
        target: Region,
        next: Option<Block>,
        mapping: &mut Mapping,
    ) -> List<Block> {
        let mut cloner = Cloner::new(self.ir, foreign, mapping);
        let blocks = cloner.blocks(source);
        cloner.finish();
        let (target, next) = (target.checked(self), next.map_or(NONE, |next| next.index));
        blocks.iter().for_each(|block| self.ir.storage.place_block(block.index, target, next));
        for &block in &blocks {
            self.changed(Event::BlockCreated(block));
            if self.has_listeners() {
                block.ops(self).collect::<Vec<_>>().into_iter().for_each(|op| self.announce_copy(op));
            }
        }
        blocks
    }

    fn announce_copy(&mut self, copy: Op) {
        if !self.has_listeners() || copy.region_count(self) == 0 {
            return self.changed(Event::OpCreated(copy));
        }
        for op in copy.walk(self).collect::<Vec<_>>() {
            self.changed(Event::OpCreated(op));
            let blocks: List<Block> = op.regions(self).into_iter().flat_map(|region| region.blocks(self)).collect();
            blocks.into_iter().for_each(|block| self.changed(Event::BlockCreated(block)));
        }
    }
}

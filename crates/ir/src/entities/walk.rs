//! Visiting nested ops, without recursion.

use super::{Block, Op, Region};
use crate::Ir;
use crate::storage::{NONE, Storage};

/// An op and the ops inside it, each before those that it holds.
#[derive(Clone)]
pub struct Walk<'a> {
    ir: &'a Ir,
    root: u32,
    /// The op returned last, or [`NONE`] before the first.
    current: u32,
    descend: bool,
}

impl Walk<'_> {
    /// Leaves out the ops inside the one returned last.
    pub fn skip_nested(&mut self) {
        self.descend = false;
    }
}

/// The first op in `block`, in the blocks after it or in `later_regions`.
#[inline]
fn first_op_from(storage: &Storage, mut block: u32, mut later_regions: &[u32]) -> Option<u32> {
    loop {
        while block != NONE {
            let data = &storage.blocks[block];
            if data.first_op != NONE {
                return Some(data.first_op);
            }
            block = data.next;
        }
        block = storage.regions[*later_regions.split_off_first()?].first_block;
    }
}

impl Walk<'_> {
    #[inline(never)]
    fn next_anywhere(&mut self) -> Option<Op> {
        self.current = if self.current == NONE { self.root } else { self.following()? };
        self.descend = true;
        Some(Op::at(self.ir, self.current))
    }

    fn following(&self) -> Option<u32> {
        let storage = &self.ir.storage;
        let mut op = self.current;
        if self.descend
            && let Some(first) = first_op_from(storage, NONE, storage.regions_of(&storage.ops[op]))
        {
            return Some(first);
        }
        while op != self.root {
            let data = &storage.ops[op];
            if data.next != NONE {
                return Some(data.next);
            }
            let block = &storage.blocks[data.parent];
            let region = &storage.regions[block.parent];
            op = region.parent;
            let later_regions = &storage.regions_of(&storage.ops[op])[region.position as usize + 1..];
            if let Some(next) = first_op_from(storage, block.next, later_regions) {
                return Some(next);
            }
        }
        None
    }
}

impl Iterator for Walk<'_> {
    type Item = Op;

    fn next(&mut self) -> Option<Op> {
        // Most ops hold nothing and have a neighbour.
        let ops = &self.ir.storage.ops;
        let plain = ops.get_own(self.current).filter(|data| data.extra == NONE && self.current != self.root);
        match plain.and_then(|data| Some((data.next, ops.get_own(data.next)?))) {
            Some((index, next)) => {
                (self.current, self.descend) = (index, true);
                Some(Op { index, stamp: next.stamp })
            }
            None => self.next_anywhere(),
        }
    }
}

impl Op {
    /// The op and all ops inside it, in the order they are printed. Collect them to change the IR on the way.
    #[inline]
    pub fn walk(self, ir: &Ir) -> Walk<'_> {
        Walk { ir, root: self.checked(ir), current: NONE, descend: true }
    }

    /// All ops inside it and then the op itself, each after those that it holds.
    pub fn post_order(self, ir: &Ir) -> Vec<Op> {
        let (mut order, mut open) = (Vec::new(), Vec::new());
        for op in self.walk(ir) {
            let parent = op.parent_op(ir);
            while let Some(finished) = open.pop_if(|last| Some(*last) != parent) {
                order.push(finished);
            }
            if op.region_count(ir) == 0 { order.push(op) } else { open.push(op) }
        }
        order.extend(open.into_iter().rev());
        order
    }
}

impl Block {
    /// All ops inside it, in the order they are printed.
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.ops(ir).flat_map(|op| op.walk(ir))
    }
}

impl Region {
    /// All ops inside it, in the order they are printed.
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.ops(ir).flat_map(|op| op.walk(ir))
    }
}

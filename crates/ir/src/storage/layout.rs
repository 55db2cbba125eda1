//! The order of ops in a block and of blocks in a region.

use super::{NONE, Storage};

/// The order label of a block's only op.
const MIDDLE: u64 = 1 << 63;
/// The room left between labels at either end of a block.
const STRIDE: u64 = 1 << 32;

impl Storage {
    /// Puts a detached op into `block`, before `next` or, if that is [`NONE`], at the end.
    #[inline]
    pub fn place_op(&mut self, op: u32, block: u32, next: u32) {
        let previous = match next {
            NONE => std::mem::replace(&mut self.blocks[block].last_op, op),
            _ => std::mem::replace(&mut self.ops[next].previous, op),
        };
        match previous {
            NONE => self.blocks[block].first_op = op,
            _ => self.ops[previous].next = op,
        }
        let label = self.label_between(previous, next);
        let data = &mut self.ops[op];
        (data.parent, data.previous, data.next, data.order) = (block, previous, next, label.unwrap_or(MIDDLE));
        if label.is_none() {
            self.relabel_from(op);
        }
    }

    #[inline]
    fn label_between(&self, previous: u32, next: u32) -> Option<u64> {
        match (previous, next) {
            (NONE, NONE) => Some(MIDDLE),
            (_, NONE) => self.ops[previous].order.checked_add(STRIDE),
            (NONE, _) => self.ops[next].order.checked_sub(STRIDE).filter(|&label| label > STRIDE),
            _ => {
                let (low, high) = (self.ops[previous].order, self.ops[next].order);
                (high - low > 1).then(|| low.midpoint(high))
            }
        }
    }

    /// Spreads out the shortest run from `op` on whose labels have room for the square of its length,
    /// which costs O(log n) an insertion, amortised.
    #[cold]
    fn relabel_from(&mut self, op: u32) {
        let data = self.ops[op];
        if data.previous == NONE {
            return self.relabel_block(data.parent);
        }
        let low = self.ops[data.previous].order;
        let (mut end, mut gaps) = (data.next, 2);
        while end != NONE && self.ops[end].order - low <= 16 * gaps * gaps {
            (end, gaps) = (self.ops[end].next, gaps + 1);
        }
        if end != NONE {
            self.spread(op, end, low, (self.ops[end].order - low) / gaps);
        } else if low.checked_add(gaps * STRIDE).is_some() {
            self.spread(op, end, low, STRIDE);
        } else {
            self.relabel_block(data.parent);
        }
    }

    fn relabel_block(&mut self, block: u32) {
        self.spread(self.blocks[block].first_op, NONE, MIDDLE / 2, STRIDE / 2);
    }

    fn spread(&mut self, mut op: u32, end: u32, mut label: u64, step: u64) {
        while op != end {
            label += step;
            self.ops[op].order = label;
            op = self.ops[op].next;
        }
    }

    /// Takes an op out of its block, if it is in one.
    #[inline]
    pub fn detach_op(&mut self, op: u32) {
        let data = &mut self.ops[op];
        let (block, previous, next) = (data.parent, data.previous, data.next);
        if block == NONE {
            return;
        }
        (data.parent, data.previous, data.next) = (NONE, NONE, NONE);
        match previous {
            NONE => self.blocks[block].first_op = next,
            _ => self.ops[previous].next = next,
        }
        match next {
            NONE => self.blocks[block].last_op = previous,
            _ => self.ops[next].previous = previous,
        }
    }

    /// Puts a detached block into `region`, before `next` or, if that is [`NONE`], at the end.
    pub fn place_block(&mut self, block: u32, region: u32, next: u32) {
        let previous = match next {
            NONE => std::mem::replace(&mut self.regions[region].last_block, block),
            _ => std::mem::replace(&mut self.blocks[next].previous, block),
        };
        match previous {
            NONE => self.regions[region].first_block = block,
            _ => self.blocks[previous].next = block,
        }
        let data = &mut self.blocks[block];
        (data.parent, data.previous, data.next) = (region, previous, next);
    }

    /// Takes a block out of its region, if it is in one.
    pub fn detach_block(&mut self, block: u32) {
        let data = &mut self.blocks[block];
        let (region, previous, next) = (data.parent, data.previous, data.next);
        if region == NONE {
            return;
        }
        (data.parent, data.previous, data.next) = (NONE, NONE, NONE);
        match previous {
            NONE => self.regions[region].first_block = next,
            _ => self.blocks[previous].next = next,
        }
        match next {
            NONE => self.regions[region].last_block = previous,
            _ => self.blocks[next].previous = previous,
        }
    }
}

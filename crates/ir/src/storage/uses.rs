//! Intrusive use lists: from a value to the operands that read it, and from a block to the branches that target it.

use super::arena::Arena;
use super::{NONE, Span, Storage};

/// An operand or a successor, chained to the other uses of its target. The newest use comes first.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub target: u32,
    pub owner: u32,
    pub previous: u32,
    pub next: u32,
}

impl Link {
    pub fn unset(owner: u32) -> Self {
        Self { target: NONE, owner, previous: NONE, next: NONE }
    }
}

#[inline]
fn chain(links: &mut Arena<Link>, link: u32, target: u32, head: &mut u32) {
    let next = std::mem::replace(head, link);
    let record = &mut links[link];
    (record.target, record.previous, record.next) = (target, NONE, next);
    if next != NONE {
        links[next].previous = link;
    }
}

/// Leaves the link's `target` as it is, so that an erased op still shows what it used.
#[inline]
fn unchain(links: &mut Arena<Link>, link: u32, head: &mut u32) {
    let Link { previous, next, .. } = links[link];
    if next != NONE {
        links[next].previous = previous;
    }
    if previous == NONE { *head = next } else { links[previous].next = next }
}

impl Storage {
    #[inline]
    pub fn link_operand(&mut self, link: u32, value: u32) {
        chain(&mut self.operands, link, value, &mut self.values[value].first_use);
    }

    #[inline]
    pub fn unlink_operand(&mut self, link: u32) {
        let value = self.operands[link].target;
        unchain(&mut self.operands, link, &mut self.values[value].first_use);
    }

    pub fn link_successor(&mut self, link: u32, block: u32) {
        chain(&mut self.successors, link, block, &mut self.blocks[block].first_use);
    }

    pub fn unlink_successor(&mut self, link: u32) {
        let block = self.successors[link].target;
        unchain(&mut self.successors, link, &mut self.blocks[block].first_use);
    }

    pub fn unlink_successors(&mut self, successors: Span) {
        successors.indices().for_each(|link| self.unlink_successor(link));
    }

    /// Takes an op's operands and successors off their use lists.
    #[inline]
    pub fn drop_references(&mut self, op: u32) {
        let data = self.ops[op];
        data.operands.indices().for_each(|link| self.unlink_operand(link));
        self.unlink_successors(self.successors_of(&data));
    }
}

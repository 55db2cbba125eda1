//! Memory that can become values, or be split into smaller pieces.

use terrace_ir::{Ir, List, Op, Rewriter, Type, Use, Value, interface};

/// Memory that holds one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemorySlot {
    pub(crate) pointer: Value,
    pub(crate) content: Type,
}

impl MemorySlot {
    /// The slot that `pointer` points to, which holds one value of the type `content`.
    pub const fn new(pointer: Value, content: Type) -> Self {
        Self { pointer, content }
    }

    /// The result through which alone it is reached.
    pub fn pointer(&self) -> Value {
        self.pointer
    }

    /// The type of what it holds.
    pub fn content(&self) -> Type {
        self.content
    }
}

/// An op that allocates slots. It is erased once none of its results is used.
pub trait PromotableAllocation: Send + Sync {
    /// The slots that may become values.
    fn slots(&self, ir: &Ir, op: Op) -> List<MemorySlot>;

    /// Builds, at the insertion point, what `slot` holds before the first store.
    fn initial_value(&self, rw: &mut Rewriter, op: Op, slot: MemorySlot) -> Value;
}
interface!(PromotableAllocation);

/// All that an op does with a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SlotAccess {
    /// Its only result is the content.
    Load,
    /// This operand becomes the content.
    Store(Use),
    /// Nothing that matters once the slot is a value, as with a lifetime marker. It has no results.
    Marker,
}

/// An op that can go when a slot that it uses becomes a value.
pub trait PromotableAccess: Send + Sync {
    /// What it does with `slot`, or `None` if that needs the memory.
    fn access(&self, ir: &Ir, op: Op, slot: MemorySlot) -> Option<SlotAccess>;
}
interface!(PromotableAccess);

/// An op that allocates aggregates whose parts could be allocated apart. It is erased once none of its results is used.
pub trait DestructurableAllocation: Send + Sync {
    /// The results that point to such aggregates.
    fn aggregates(&self, ir: &Ir, op: Op) -> List<Value>;

    /// Allocates, at the insertion point, the part of `aggregate` that has the number `part`.
    fn allocate_part(&self, rw: &mut Rewriter, op: Op, aggregate: Value, part: u64) -> Value;
}
interface!(DestructurableAllocation);

/// An op that may use just one part of an aggregate.
pub trait DestructurableAccess: Send + Sync {
    /// The number of the part, if the op is known to stay within it and lets no pointer escape.
    fn part(&self, ir: &Ir, op: Op, aggregate: Value) -> Option<u64>;

    /// Makes the op use `part`, which was allocated on its own, and no longer `aggregate`.
    fn redirect(&self, rw: &mut Rewriter, op: Op, aggregate: Value, part: Value);
}
interface!(DestructurableAccess);

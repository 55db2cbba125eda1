//! What the rewriter tells its listeners.

use std::any::Any;

use super::Rewriter;
use crate::{Block, Ir, Op, Region, Value};

/// One change to the IR. What is about to disappear is announced before the change, and the rest after it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// An op was created. Of a cloned nest, each op is announced once the whole is complete.
    OpCreated(Op),
    /// An op was moved, with all that it holds.
    OpMoved {
        /// The op, in its new place.
        op: Op,
        /// The block that held it.
        from: Option<Block>,
    },
    /// A part of an op is about to change. [`Event::OpModified`] follows.
    OpModifying {
        /// The op, still as it was.
        op: Op,
        /// What will change.
        part: OpPart,
    },
    /// An op's attributes, result types, successors, location or number of operands changed.
    OpModified(Op),
    /// An op stopped using a value in one of its operands.
    OperandChanged {
        /// The user.
        op: Op,
        /// What it used before.
        old: Value,
    },
    /// An op is about to be erased in favour of other values. Moving all uses of its results and then erasing it
    /// gives this event too.
    OpReplaced {
        /// The op, still whole.
        op: Op,
        /// What takes the place of each result; `None` for one that was simply unused.
        with: &'a [Option<Value>],
    },
    /// An op is about to be erased. Of a nest, each op is announced, last to first, before any goes.
    OpErased(Op),
    /// All uses of a value are about to move to another.
    ValueReplaced {
        /// The value that loses its uses.
        old: Value,
        /// The value that gets them.
        new: Value,
    },
    /// A block was created.
    BlockCreated(Block),
    /// A block was moved, with all that it holds.
    BlockMoved {
        /// The block, in its new place.
        block: Block,
        /// The region that held it.
        from: Option<Region>,
    },
    /// A block's arguments changed in number, type or location.
    BlockModified(Block),
    /// A block is about to be erased.
    BlockErased(Block),
    /// The changes up to the matching [`Event::StepFinished`] are one rewrite. Steps nest.
    StepStarted {
        /// The pattern, fold or transformation.
        name: &'static str,
        /// The op that it is tried on, if it says.
        op: Option<Op>,
    },
    /// The innermost step is over.
    StepFinished {
        /// Whether it says that it changed the IR.
        applied: bool,
    },
    /// A transaction began. Transactions nest.
    TransactionStarted,
    /// The innermost transaction is over.
    TransactionFinished {
        /// If false, every change since it began has been undone, without further events.
        committed: bool,
    },
}

/// What an [`Event::OpModifying`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OpPart {
    /// One of the op's properties.
    Property,
    /// Its discardable attributes.
    Discardable,
    /// Its location.
    Location,
}

/// Follows the changes that a [`Rewriter`] makes.
pub trait Listener: Any {
    /// Called once for each change.
    fn notify(&mut self, ir: &Ir, event: Event<'_>);
}

impl Rewriter<'_> {
    /// Tells `listener` of every change from now on.
    pub fn add_listener(&mut self, listener: impl Listener) {
        self.listeners.push(Box::new(listener));
    }

    /// Whether anyone listens.
    #[inline]
    #[doc(hidden)]
    pub fn has_listeners(&self) -> bool {
        !self.listeners.is_empty() || self.reviewer.is_some()
    }

    /// The `L` that was added last.
    #[inline]
    pub fn listener<L: Listener>(&mut self) -> Option<&mut L> {
        self.listener_with_ir().map(|(listener, _)| listener)
    }

    /// The `L` that was added last, and the IR for it to read.
    #[inline]
    pub fn listener_with_ir<L: Listener>(&mut self) -> Option<(&mut L, &Ir)> {
        let mut listeners = self.listeners.iter_mut().rev();
        Some((listeners.find_map(|listener| (&mut **listener as &mut dyn Any).downcast_mut())?, self.ir))
    }

    /// Removes the `L` that was added last, and returns it.
    pub fn remove_listener<L: Listener>(&mut self) -> Option<L> {
        let position = self.listeners.iter().rposition(|listener| (&**listener as &dyn Any).is::<L>())?;
        let listener: Box<dyn Any> = self.listeners.remove(position);
        listener.downcast().ok().map(|listener| *listener)
    }

    /// Counts a change and announces it.
    #[inline]
    pub(super) fn changed(&mut self, event: Event<'_>) {
        self.ir.revision += 1;
        self.notify(event);
    }

    #[inline]
    pub(super) fn notify(&mut self, event: Event<'_>) {
        for listener in &mut self.listeners {
            listener.notify(self.ir, event);
        }
        if let Some(reviewer) = &mut self.reviewer {
            reviewer.notify(self.ir, event);
        }
    }
}

//! Taking over all that another `Ir` holds, which is far faster than copying it op by op.

use super::Rewriter;
use crate::storage::Offsets;
use crate::{Block, Ir, Op, Value};

/// Turns the handles of an absorbed `Ir` into those of the one that absorbed it.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Absorbed(Offsets);

impl Absorbed {
    /// What `op` has become.
    pub fn op(self, op: Op) -> Op {
        op.shifted(self.0.ops)
    }

    /// What `value` has become.
    pub fn value(self, value: Value) -> Value {
        value.shifted(self.0.values)
    }

    /// What `block` has become.
    pub fn block(self, block: Block) -> Block {
        block.shifted(self.0.blocks)
    }
}

impl Rewriter<'_> {
    /// Makes all that `other` holds part of this IR, detached from the rest. It is for readers: no listener is told, and
    /// it cannot be undone.
    #[doc(hidden)]
    pub fn absorb(&mut self, other: Ir) -> Absorbed {
        assert!(!self.has_listeners() && !self.in_transaction(), "an Ir is absorbed only while nobody listens");
        self.blobs().adopt(other.blobs());
        other.take_diagnostics().into_iter().for_each(|diagnostic| self.emit(diagnostic));
        self.ir.revision += other.revision;
        Absorbed(self.ir.storage.append(other.storage))
    }
}

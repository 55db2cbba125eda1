//! Ops that read or replace a part of a tensor.

use terrace_ir::{Ir, List, Op, Rewriter, Use, Value, interface};

use crate::{OffsetSizeAndStride, Slice};

/// An op that touches only a part of a tensor.
pub trait Subset: Send + Sync {
    /// The operand that is the whole tensor.
    fn container(&self, ir: &Ir, op: Op) -> Use;

    /// A slice outside which nothing is touched, if one is known.
    fn touched_slice(&self, ir: &Ir, op: Op) -> Option<Slice> {
        Some(op.interface::<dyn OffsetSizeAndStride>(ir)?.slice(ir, op))
    }

    /// Whether the part is all of that slice, in its order: nothing is masked, padded, repeated or transposed.
    fn is_whole_slice(&self, _ir: &Ir, _op: Op) -> bool {
        true
    }
}
interface!(Subset);

/// An op whose only result is a part of its container.
pub trait SubsetExtraction: Subset {}
interface!(SubsetExtraction, extends = [Subset]);

/// An op that gives its container with a part replaced.
pub trait SubsetInsertion: Subset {
    /// The operand that is the new part.
    fn inserted(&self, _ir: &Ir, op: Op) -> Use {
        Use::new(op, 0)
    }

    /// The updated container, unless the op leaves that to its parent.
    fn updated(&self, ir: &Ir, op: Op) -> Option<Value> {
        op.iter_results(ir).next()
    }

    /// Extracts from the container, at the insertion point, the part that is replaced, with the type of the new part.
    fn build_extraction(&self, rw: &mut Rewriter, op: Op) -> Option<Value>;

    /// The values that [`Self::build_extraction`] uses.
    fn extraction_operands(&self, ir: &Ir, op: Op) -> List<Value> {
        let mut operands = op.operands(ir);
        operands.remove(self.inserted(ir, op).position());
        operands
    }
}
interface!(SubsetInsertion, extends = [Subset]);

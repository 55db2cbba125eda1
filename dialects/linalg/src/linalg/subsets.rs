//! `linalg.copy` as an insertion whose part is the whole.

use terrace_interfaces::{Subset, SubsetInsertion};
use terrace_ir::{Ir, Op, Rewriter, Use, Value};

pub(super) struct WholeCopy;

impl Subset for WholeCopy {
    fn container(&self, ir: &Ir, op: Op) -> Use {
        Use::new(op, op.operand_count(ir) - 1)
    }
}

impl SubsetInsertion for WholeCopy {
    fn build_extraction(&self, rw: &mut Rewriter, op: Op) -> Option<Value> {
        let whole = self.container(rw, op).value(rw);
        // A copy may also convert its elements.
        (whole.ty(rw) == op.operand(rw, 0).ty(rw)).then_some(whole)
    }
}

//! Transfers as ops on a part of a tensor.

use terrace_interfaces::{Folded, Slice, Subset, SubsetExtraction, SubsetInsertion};
use terrace_ir::{Ir, List, Op, Rewriter, TypedOp, Use, Value};
use terrace_irdl::Natives;

use super::{Transfer, TransferRead, TransferWrite};

pub(super) fn bind(natives: &mut Natives) {
    for name in [TransferRead::NAME, TransferWrite::NAME] {
        natives.model::<dyn Subset>(name, &TransferredBox);
    }
    natives.model::<dyn SubsetExtraction>(TransferRead::NAME, &TransferredBox);
    natives.model::<dyn SubsetInsertion>(TransferWrite::NAME, &TransferredBox);
}

struct TransferredBox;

impl Subset for TransferredBox {
    fn container(&self, ir: &Ir, op: Op) -> Use {
        Use::new(op, Transfer::of(ir, op).map_or(0, Transfer::base_position))
    }

    fn touched_slice(&self, ir: &Ir, op: Op) -> Option<Slice> {
        let transfer = Transfer::of(ir, op).filter(|transfer| !transfer.vector(ir).ty(ir).is_scalable())?;
        let sizes: List<_> = transfer.extents(ir).iter().map(|extent| Folded::index(extent.size)).collect();
        let offsets = transfer.indices(ir).into_iter().map(Folded::Value).collect();
        let strides = List::from_elem(Folded::index(1), sizes.len());
        Some(Slice::new(offsets, sizes, strides))
    }

    fn is_whole_slice(&self, ir: &Ir, op: Op) -> bool {
        Transfer::of(ir, op).is_some_and(|transfer| {
            let along = transfer.base_dims(ir);
            !transfer.is_masked(ir) && !transfer.may_stick_out(ir) && !along.contains(&None) && along.is_sorted()
        })
    }
}

impl SubsetExtraction for TransferredBox {}

impl SubsetInsertion for TransferredBox {
    /// What is written is a vector, which is no view of the tensor.
    fn build_extraction(&self, _: &mut Rewriter, _: Op) -> Option<Value> {
        None
    }
}

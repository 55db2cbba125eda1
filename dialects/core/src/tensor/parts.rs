//! The slice ops as subset ops.

use terrace_interfaces::{Subset, SubsetExtraction, SubsetInsertion};
use terrace_ir::{Ir, Op, Rewriter, TypedOp, Use, Value};
use terrace_irdl::Natives;

use super::{ExtractSlice, InsertSlice, ParallelInsertSlice};
use crate::shaped::slice_of;

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn SubsetExtraction>(ExtractSlice::NAME, &Extraction);
    for name in [InsertSlice::NAME, ParallelInsertSlice::NAME] {
        natives.model::<dyn SubsetInsertion>(name, &Insertion);
    }
}

struct Extraction;

impl Subset for Extraction {
    fn container(&self, _: &Ir, op: Op) -> Use {
        Use::new(op, 0)
    }
}

impl SubsetExtraction for Extraction {}

struct Insertion;

impl Subset for Insertion {
    fn container(&self, _: &Ir, op: Op) -> Use {
        Use::new(op, 1)
    }
}

impl SubsetInsertion for Insertion {
    fn build_extraction(&self, rw: &mut Rewriter, op: Op) -> Option<Value> {
        let (ty, container, slice) = (op.operand(rw, 0).ty(rw), op.operand(rw, 1), slice_of(rw, op));
        Some(ExtractSlice::build_as(rw, ty, container, &slice).result(rw))
    }
}

//! Parts and reshapes of empty tensors are empty tensors.

use terrace_dialects_core::shaped;
use terrace_dialects_core::tensor::{CollapseShape, Concat, Empty, ExpandShape, ExtractSlice};
use terrace_interfaces::{Folded, PatternSet, reify_shape};
use terrace_ir::{Op, Rewriter, Rewritten, TypedOp};

/// Adds the patterns that replace a slice, a reshape or a concatenation of `tensor.empty` ops with one.
#[doc(hidden)]
pub fn add_empty_tensor_patterns(patterns: &mut PatternSet) {
    for name in [ExtractSlice::NAME, ExpandShape::NAME, CollapseShape::NAME, Concat::NAME] {
        patterns.add_for(name, rearranged_empty);
    }
}

/// op(empty) => empty
fn rearranged_empty(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let mut tensors = op.operands(rw).into_iter().filter(|operand| operand.ty(rw).is_tensor());
    tensors.all(|tensor| tensor.defined_by::<Empty>(rw).is_some()).then_some(())?;
    let result = op.result(rw, 0);
    let (shape, dynamic) = Folded::split(&reify_shape(rw, result)?);
    let empty = Empty::create(rw, result.ty(rw).with_shape(&shape), &dynamic);
    Some(shaped::replace_with_cast(rw, op, empty))
}

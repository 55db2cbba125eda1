//! The sizes of results.

use terrace_interfaces::{BoundsBuilder, Quantity, Relation, ValueBounds};
use terrace_ir::{Ir, Op, TypedOp, Value};
use terrace_irdl::Natives;

use super::*;
use crate::shaped::sizes::{ResultSizes, Size, like_operand, listed, rank_bounds, reshaped, sliced};
use crate::shaped::slice_of;

static SIZES: &[(&str, ResultSizes)] =
    &[(AssumeAlignment::NAME, ResultSizes(like_operand::<0>)), (ExpandShape::NAME, ResultSizes(reshaped))];

static ONLY_FOR_BOUNDS: &[(&str, ResultSizes)] = &[
    (Alloc::NAME, ResultSizes(listed::<0>)),
    (Alloca::NAME, ResultSizes(listed::<0>)),
    (Realloc::NAME, ResultSizes(listed::<1>)),
    (View::NAME, ResultSizes(listed::<2>)),
    (Cast::NAME, ResultSizes(like_operand::<0>)),
    (MemorySpaceCast::NAME, ResultSizes(like_operand::<0>)),
    (CollapseShape::NAME, ResultSizes(reshaped)),
    (SubView::NAME, ResultSizes(|ir, op, _, at| sliced(ir, op, &SubView::wrap(op).dropped_dims(ir), at))),
    (ReinterpretCast::NAME, ResultSizes(|ir, op, _, at| slice_of(ir, op).sizes().get(at).copied().map(Size::given))),
    (DistinctObjects::NAME, ResultSizes(|ir, op, result, at| Some(Size::of(op.operand(ir, result.position(ir)), at)))),
    (Transpose::NAME, ResultSizes(transposed)),
];

pub(super) fn bind(natives: &mut Natives) {
    ResultSizes::bind(natives, SIZES, ONLY_FOR_BOUNDS);
    natives.model::<dyn ValueBounds>(Rank::NAME, &rank_bounds);
    natives.model::<dyn ValueBounds>(ExtractStridedMetadata::NAME, &extracted_size);
}

fn transposed(ir: &Ir, op: Op, _: Value, dimension: usize) -> Option<Size> {
    let op = Transpose::wrap(op);
    Some(Size::of(op.source(ir), op.permutation(ir).results()[dimension].as_dim()? as usize))
}

fn extracted_size(ir: &Ir, op: Op, subject: Quantity, bounds: &mut dyn BoundsBuilder) {
    let op = ExtractStridedMetadata::wrap(op);
    if let Some(dimension) = op.sizes(ir).iter().position(|&size| subject == Quantity::Value(size)) {
        let size = bounds.size(op.source(ir), dimension);
        bounds.state(Relation::Equal, size);
    }
}

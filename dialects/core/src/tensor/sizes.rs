//! The sizes of results.

use terrace_interfaces::ValueBounds;
use terrace_ir::{DYNAMIC, Ir, Op, TypedOp, Value, list};
use terrace_irdl::Natives;

use super::*;
use crate::shaped::shape_of;
use crate::shaped::sizes::{Part, ResultSizes, Size, like_operand, listed, rank_bounds, reshaped, sliced};

static SIZES: &[(&str, ResultSizes)] = &[
    (Empty::NAME, ResultSizes(listed::<0>)),
    (Generate::NAME, ResultSizes(listed::<0>)),
    (Splat::NAME, ResultSizes(listed::<1>)),
    (InsertSlice::NAME, ResultSizes(like_operand::<1>)),
    (ExpandShape::NAME, ResultSizes(reshaped)),
    (CollapseShape::NAME, ResultSizes(reshaped)),
    (ExtractSlice::NAME, ResultSizes(|ir, op, _, at| sliced(ir, op, &ExtractSlice::wrap(op).dropped_dims(ir), at))),
    (Pad::NAME, ResultSizes(padded)),
    (Concat::NAME, ResultSizes(concatenated)),
];

static ONLY_FOR_BOUNDS: &[(&str, ResultSizes)] = &[
    (Cast::NAME, ResultSizes(like_operand::<0>)),
    (Bitcast::NAME, ResultSizes(like_operand::<0>)),
    (Scatter::NAME, ResultSizes(like_operand::<1>)),
];

pub(super) fn bind(natives: &mut Natives) {
    ResultSizes::bind(natives, SIZES, ONLY_FOR_BOUNDS);
    natives.model::<dyn ValueBounds>(Rank::NAME, &rank_bounds);
}

fn padded(ir: &Ir, op: Op, _: Value, dimension: usize) -> Option<Size> {
    let op = Pad::wrap(op);
    let [low, high] = [op.mixed_low(ir), op.mixed_high(ir)].map(|padding| Part::Given(padding[dimension]));
    Some(Size::Sum(list![Part::SizeOf(op.source(ir), dimension), low, high]))
}

fn concatenated(ir: &Ir, op: Op, _: Value, dimension: usize) -> Option<Size> {
    let inputs = op.operands(ir);
    if Concat::wrap(op).dim(ir) == dimension as i64 {
        return Some(Size::Sum(inputs.iter().map(|&input| Part::SizeOf(input, dimension)).collect()));
    }
    let input = inputs.iter().find(|&&input| shape_of(ir, input)[dimension] != DYNAMIC).or(inputs.first())?;
    Some(Size::of(*input, dimension))
}

//! The ranges of the integers in vectors.

use terrace_interfaces::{InferIntRange, IntRange, Reading, range_of_first_operand};
use terrace_ir::{ApInt, Ir, Op, TypedOp};
use terrace_irdl::Natives;

use super::shape::sizes;
use super::{Broadcast, Extract, Insert, ShapeCast, Step, Transpose};

pub(super) fn bind(natives: &mut Natives) {
    for name in [Broadcast::NAME, Extract::NAME, ShapeCast::NAME, Transpose::NAME] {
        natives.model::<dyn InferIntRange>(name, &range_of_first_operand);
    }
    natives.model::<dyn InferIntRange>(Insert::NAME, &range_of_insert);
    natives.model::<dyn InferIntRange>(Step::NAME, &range_of_step);
}

fn range_of_insert(_: &Ir, _: Op, operands: &[IntRange]) -> IntRange {
    operands[0].union(&operands[1])
}

fn range_of_step(ir: &Ir, op: Op, _: &[IntRange]) -> IntRange {
    let ty = op.result(ir, 0).ty(ir);
    if ty.is_scalable() {
        return IntRange::of_type(ty);
    }
    let width = IntRange::width_of(ty);
    IntRange::between(Reading::Unsigned, ApInt::zero(width), ApInt::from_i64(width, sizes(ty)[0] - 1))
}

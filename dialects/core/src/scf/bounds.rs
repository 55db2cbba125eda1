//! The value bounds that do not follow from the loop and branch interfaces.

use terrace_interfaces::{BoundsBuilder, Quantity, Relation};
use terrace_ir::{Ir, Op, TypedOp};

use super::Forall;

/// A shared output keeps the shape that it starts with.
pub(super) fn shared_output(ir: &Ir, op: Op, subject: Quantity, bounds: &mut dyn BoundsBuilder) {
    let op = Forall::wrap(op);
    if let Some(position) = op.shared_outputs(ir).iter().position(|&output| Some(output) == subject.value()) {
        let size = bounds.expr(subject.of(op.outputs(ir)[position]));
        bounds.state(Relation::Equal, size);
    }
}

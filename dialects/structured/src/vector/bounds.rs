//! Value bounds.

use terrace_interfaces::{BoundsBuilder, Quantity, Relation, ValueBounds};
use terrace_ir::{Ir, Op};
use terrace_irdl::Natives;

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn ValueBounds>("vector.vscale", &vector_scale);
}

fn vector_scale(_: &Ir, _: Op, _: Quantity, bounds: &mut dyn BoundsBuilder) {
    let scale = bounds.expr(Quantity::VectorScale);
    bounds.state(Relation::Equal, scale);
}

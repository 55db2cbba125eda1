//! Giving ranges to the analysis, and reading them back.

use terrace_interfaces::Reading::{Signed, Unsigned};
use terrace_interfaces::{InferIntRange, IntRange, RecordIntRange, range_of_first_operand};
use terrace_ir::{ApInt, Attribute, Diagnostic, Ir, Op, Rewriter, Signedness, Type, TypedOp};
use terrace_irdl::Natives;

use super::{ReflectBounds, WithBounds};

const SIGNED: [&str; 2] = ["smin", "smax"];
const UNSIGNED: [&str; 2] = ["umin", "umax"];

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_with_bounds", verify_with_bounds);
    natives.model::<dyn InferIntRange>(WithBounds::NAME, &given_range);
    natives.model::<dyn InferIntRange>(ReflectBounds::NAME, &range_of_first_operand);
    natives.model::<dyn RecordIntRange>(ReflectBounds::NAME, &Reflect);
}

fn bound(ir: &Ir, op: Op, name: &str) -> ApInt {
    op.attribute(ir, name).and_then(Attribute::as_int).expect("the op was verified to have its bounds").clone()
}

fn verify_with_bounds(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let width = IntRange::width_of(op.result(ir, 0).ty(ir));
    match SIGNED.into_iter().chain(UNSIGNED).find(|name| bound(ir, op, name).width() != width) {
        Some(name) => Err(op.error(ir, format!("needs '{name}' to have {width} bits, as its result does"))),
        None => Ok(()),
    }
}

fn given_range(ir: &Ir, op: Op, _: &[IntRange]) -> IntRange {
    IntRange::new(SIGNED.map(|name| bound(ir, op, name)), UNSIGNED.map(|name| bound(ir, op, name)))
}

struct Reflect;

impl RecordIntRange for Reflect {
    fn record(&self, rw: &mut Rewriter, op: Op, range: &IntRange) {
        let element = op.result(rw, 0).ty(rw).element_or_self();
        for (names, reading, sign) in [(SIGNED, Signed, Signedness::Signed), (UNSIGNED, Unsigned, Signedness::Unsigned)]
        {
            let ty = if element.is_index() { element } else { Type::integer(range.width(), sign) };
            for (name, bound) in names.into_iter().zip(range.bounds(reading)) {
                rw.set_attribute(op, name, Attribute::integer(ty, bound.clone()));
            }
        }
    }
}

//! Canonicalization patterns.

mod arithmetic;
mod compare;
mod conversion;
mod select;

use terrace_interfaces::{PatternSet, constant_value};
use terrace_ir::{ApInt, Ir, Value};

use crate::scalar::folding::uniform_int;

pub(super) fn populate(patterns: &mut PatternSet) {
    arithmetic::populate(patterns);
    conversion::populate(patterns);
    compare::populate(patterns);
    select::populate(patterns);
}

/// The scalar integer constant that defines `value`.
fn scalar_int(ir: &Ir, value: Value) -> Option<&'static ApInt> {
    constant_value(ir, value)?.as_int()
}

/// Whether `value` is an integer constant, or a splat of one, that passes `test`.
fn is_uniformly(ir: &Ir, value: Value, test: impl FnOnce(&ApInt) -> bool) -> bool {
    constant_value(ir, value).and_then(uniform_int).is_some_and(|int| test(&int))
}

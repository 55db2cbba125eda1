//! The custom calls whose meaning is known.

use terrace_ir::{Attribute, OpState, Type};

use super::{Lowered, matrices};
use crate::source::Source;

/// These only say where or how a value is kept, which does not matter on one device.
const ANNOTATIONS: [&str; 6] = [
    "Sharding",
    "LayoutConstraint",
    "annotate_device_placement",
    "MoveToHost",
    "MoveToDevice",
    "xla.sdy.FuncResultSharding",
];

pub(super) fn is_known(target: &str) -> bool {
    ANNOTATIONS.contains(&target) || target == "shape_assertion" || matrices::routine_of(target).is_some()
}

pub(super) fn custom_call<'a>(op: &Source<'a>) -> Lowered<'a> {
    let target = op.text("call_target_name");
    match matrices::routine_of(target) {
        Some(routine) => matrices::lower_routine(op, routine),
        None if ANNOTATIONS.contains(&target) => Ok(op.operands()),
        None => shape_assertion(op),
    }
}

fn shape_assertion<'a>(op: &Source<'a>) -> Lowered<'a> {
    let condition = op.operands().first().copied().filter(|it| it.count() == 1 && it.element == Type::int(1));
    let condition = condition.ok_or("cannot be lowered: a shape assertion needs a condition")?.only();
    op.builder.with(|rw| {
        let mut assertion = OpState::new(rw.context().op_def("cf.assert").expect("the pass checks for its dialects"));
        let message = op.op.attribute(rw, "error_message").and_then(Attribute::as_str);
        assertion.operands_mut().push(condition.value);
        assertion.set_attribute("msg", Attribute::string(message.unwrap_or("a shape assertion failed")));
        rw.create(&assertion);
    });
    Ok(Vec::new())
}

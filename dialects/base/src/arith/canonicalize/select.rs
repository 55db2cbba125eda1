//! Patterns for `arith.select`.

use terrace_interfaces::PatternSet;
use terrace_ir::{ApInt, Rewriter, Rewritten, Value};

use super::{is_uniformly, scalar_int};
use crate::arith::*;
use crate::scalar::emitter::Emitter;
use crate::scalar::folding::binary_operands;

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(nested_on_same_condition);
    patterns.add(negated_condition);
    patterns.add(select_of_zero_and_one);
}

fn replace_with_select(rw: &mut Rewriter, op: Select, operands: [Value; 3]) -> Rewritten {
    let new = rw.emit::<Select>(&operands);
    rw.replace(op, new)
}

/// select(c, a, select(c, _, b)) => select(c, a, b), and select(c, select(c, a, _), b) => select(c, a, b)
fn nested_on_same_condition(op: Select, rw: &mut Rewriter) -> Option<Rewritten> {
    let (condition, if_true, if_false) = (op.condition(rw), op.true_value(rw), op.false_value(rw));
    let nested = |value: Value| value.defined_by::<Select>(rw).filter(|inner| inner.condition(rw) == condition);
    let operands = match nested(if_false) {
        Some(inner) => [condition, if_true, inner.false_value(rw)],
        None => [condition, nested(if_true)?.true_value(rw), if_false],
    };
    Some(replace_with_select(rw, op, operands))
}

/// select(~c, a, b) => select(c, b, a)
fn negated_condition(op: Select, rw: &mut Rewriter) -> Option<Rewritten> {
    let (condition, mask) = binary_operands::<XOrI>(rw, op.condition(rw))?;
    let operands = [condition, op.false_value(rw), op.true_value(rw)];
    is_uniformly(rw, mask, ApInt::is_all_ones).then(|| replace_with_select(rw, op, operands))
}

/// select(c, 1, 0) => extui(c), and select(c, 0, 1) => extui(~c)
fn select_of_zero_and_one(op: Select, rw: &mut Rewriter) -> Option<Rewritten> {
    let ty = op.result(rw).ty(rw);
    let (if_true, if_false) = (scalar_int(rw, op.true_value(rw))?, scalar_int(rw, op.false_value(rw))?);
    let bit = match op.condition(rw) {
        _ if !ty.is_signless_integer() => return None,
        condition if if_true.is_one() && if_false.is_zero() => condition,
        condition if if_true.is_zero() && if_false.is_one() => rw.with_int::<XOrI>(condition, 1),
        _ => return None,
    };
    let extended = if ty.is_int(1) { bit } else { rw.convert::<ExtUI>(bit, ty) };
    Some(rw.replace(op, extended))
}

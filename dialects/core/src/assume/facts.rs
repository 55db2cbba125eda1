//! What each assumption says: to the analyses, and when it runs.

use terrace_interfaces::Reading::Signed;
use terrace_interfaces::{Divisor, InferDivisor, InferIntRange, IntRange, Scalar, ScalarSemantics, UndefinedBehavior};
use terrace_ir::{ApInt, Attribute, Ir, List, Op, Type, TypedOp};
use terrace_irdl::Natives;

use super::{Divisible, InRange};

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_range", |op: InRange, ir| {
        check_bounds(op.result(ir).ty(ir), op.min(ir), op.max(ir)).map_err(|problem| op.error(ir, problem))
    });
    natives.model::<dyn InferIntRange>(InRange::NAME, &narrowed_range);
    natives.model::<dyn InferDivisor>(Divisible::NAME, &|ir: &Ir, op, operands: &[Divisor]| {
        operands[0].and(Divisor::new(Divisible::wrap(op).divisor(ir).unsigned_abs()))
    });
    for (name, check) in [(InRange::NAME, &IS_IN_RANGE), (Divisible::NAME, &IS_DIVISIBLE)] {
        natives.model::<dyn ScalarSemantics>(name, check);
        natives.fold_for(name, true_of_constant);
    }
}

/// What is wrong with these bounds for values of type `ty`.
pub(super) fn check_bounds(ty: Type, min: i64, max: i64) -> Result<(), String> {
    let width = IntRange::width_of(ty);
    match [min, max].into_iter().find(|&bound| ApInt::from_i64(64, bound).significant_bits() > width) {
        Some(bound) => Err(format!("has the bound {bound}, which is no signed value of '{}'", ty.element_or_self())),
        None if min > max => Err(format!("has the lower bound {min}, which is above the upper bound {max}")),
        None => Ok(()),
    }
}

fn assumed_range(ir: &Ir, op: Op) -> IntRange {
    let op = InRange::wrap(op);
    let width = IntRange::width_of(op.result(ir).ty(ir));
    IntRange::between(Signed, ApInt::from_i64(width, op.min(ir)), ApInt::from_i64(width, op.max(ir)))
}

fn narrowed_range(ir: &Ir, op: Op, operands: &[IntRange]) -> IntRange {
    let assumed = assumed_range(ir, op);
    let may_hold = assumed.orders(&operands[0], Signed).any(|order| order.is_eq());
    if may_hold { assumed.intersection(&operands[0]) } else { assumed }
}

/// Whether an assumption holds for one element, and what to say if it does not.
struct Check(fn(&Ir, Op, &ApInt) -> bool, &'static str);

static IS_IN_RANGE: Check =
    Check(|ir, op, value| assumed_range(ir, op).contains(value), "a value is outside its assumed range");

static IS_DIVISIBLE: Check = Check(
    |ir, op, value| {
        let width = value.width().max(64);
        let divisor = ApInt::from_i64(width, Divisible::wrap(op).divisor(ir));
        value.sext(width).srem(&divisor).is_some_and(|remainder| remainder.is_zero())
    },
    "a value is no multiple of its assumed divisor",
);

impl ScalarSemantics for Check {
    fn evaluate(&self, ir: &Ir, op: Op, operands: &[Scalar]) -> Result<List<Scalar>, UndefinedBehavior> {
        match operands {
            [Scalar::Int(value)] if !self.0(ir, op, value) => Err(UndefinedBehavior::new(self.1)),
            _ => Ok(operands.into()),
        }
    }
}

/// assume(constant) => constant, if it is true. A false one stays, so that running it is still reported.
fn true_of_constant(op: Op, ir: &Ir, constants: &[Option<Attribute>]) -> Option<Attribute> {
    let constant = constants[0]?;
    let element = constant.as_dense().map_or(Some(constant), |dense| dense.splat_value())?;
    let semantics = op.interface::<dyn ScalarSemantics>(ir)?;
    semantics.evaluate(ir, op, &[Scalar::Int(element.as_int()?.clone())]).ok().map(|_| constant)
}

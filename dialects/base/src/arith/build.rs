//! Creating constants.

use terrace_interfaces::{Folded, MaterializeConstant};
use terrace_ir::{ApFloat, Attribute, Op, OpState, Rewriter, Type, TypedOp, Value};

use super::Constant;
use super::verify::constant_fault;
use crate::scalar::folding::{filled, splat};
use crate::ub::PoisonConstants;

fn create(rw: &mut Rewriter, value: Attribute, ty: Type) -> Op {
    let mut state = OpState::new(Constant::definition());
    state.properties_mut()[0] = Some(value);
    state.result_types_mut().push(ty);
    rw.create(&state)
}

/// Creates an `arith.constant` of an integer, a float or elements.
#[track_caller]
pub fn constant(rw: &mut Rewriter, value: Attribute) -> Value {
    create(rw, value, value.ty().expect("a constant has a type")).result(rw, 0)
}

/// Creates a constant of type `index`.
pub fn constant_index(rw: &mut Rewriter, value: i64) -> Value {
    constant(rw, Attribute::index(value))
}

/// Creates a constant of an integer type or `index`, or of a static shape filled with one.
#[track_caller]
pub fn constant_int(rw: &mut Rewriter, ty: Type, value: i64) -> Value {
    constant(rw, filled(ty, value).expect("a constant has a static shape"))
}

/// Creates the constant nearest to `value` of a float type, or of a static shape filled with it.
#[track_caller]
pub fn constant_float(rw: &mut Rewriter, ty: Type, value: f64) -> Value {
    let element = ty.element_or_self();
    let value = ApFloat::from_f64(element.float_format().expect("the type holds floats"), value);
    constant(rw, splat(ty, Attribute::float(element, value)).expect("a constant has a static shape"))
}

/// The value itself, or a new constant of type `index`.
#[track_caller]
pub fn index_value(rw: &mut Rewriter, index: Folded) -> Value {
    match index {
        Folded::Value(value) => value,
        Folded::Constant(value) => constant_index(rw, value.as_i64().expect("an index is an integer")),
    }
}

/// Materializes what `arith.constant` can hold, and poison. Other dialects may use it as their own model.
#[doc(hidden)]
pub struct Constants;

impl MaterializeConstant for Constants {
    fn materialize(&self, rw: &mut Rewriter, value: Attribute, ty: Type) -> Option<Op> {
        if value.ty() == Some(ty) && constant_fault(value, ty).is_none() {
            return Some(create(rw, value, ty));
        }
        PoisonConstants.materialize(rw, value, ty)
    }
}

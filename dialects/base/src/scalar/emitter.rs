//! Writing a formula as ops.

use terrace_ir::{ApFloat, ApInt, Attribute, OpState, Rewriter, Type, TypedOp, Value};

use super::folding::splat;
use crate::arith::{self, Bitcast, CmpF, CmpFPredicate, CmpI, CmpIPredicate, Select};

/// Creates ops with one result at the insertion point. Constants take scalar types or static shapes.
pub(crate) trait Emitter {
    /// A `T` whose result has type `ty`.
    fn emit_as<T: TypedOp>(&mut self, ty: Type, operands: &[Value]) -> Value;
    /// A `T` whose result has the type of its last operand.
    fn emit<T: TypedOp>(&mut self, operands: &[Value]) -> Value;
    /// A conversion `T` of each element of `value` to `element`.
    fn convert<T: TypedOp>(&mut self, value: Value, element: Type) -> Value;
    /// A constant with the type of `like`.
    fn bits_like(&mut self, like: Value, bits: ApInt) -> Value;
    /// A constant with the type of `like`.
    fn int_like(&mut self, like: Value, value: i64) -> Value;
    /// A constant with the type of `like`.
    fn float_like(&mut self, like: Value, value: f64) -> Value;
    fn compare_ints(&mut self, predicate: CmpIPredicate, lhs: Value, rhs: Value) -> Value;
    fn compare_floats(&mut self, predicate: CmpFPredicate, lhs: Value, rhs: Value) -> Value;
    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value;

    /// `T(lhs, constant)`
    fn with_int<T: TypedOp>(&mut self, lhs: Value, constant: i64) -> Value {
        let rhs = self.int_like(lhs, constant);
        self.emit::<T>(&[lhs, rhs])
    }

    /// `T(lhs, constant)`
    fn with_float<T: TypedOp>(&mut self, lhs: Value, constant: f64) -> Value {
        let rhs = self.float_like(lhs, constant);
        self.emit::<T>(&[lhs, rhs])
    }

    /// The bits of floats, as integers.
    fn bits_of(&mut self, floats: Value) -> Value;

    fn compare_to_int(&mut self, predicate: CmpIPredicate, lhs: Value, constant: i64) -> Value {
        let rhs = self.int_like(lhs, constant);
        self.compare_ints(predicate, lhs, rhs)
    }

    fn compare_to_float(&mut self, predicate: CmpFPredicate, lhs: Value, constant: f64) -> Value {
        let rhs = self.float_like(lhs, constant);
        self.compare_floats(predicate, lhs, rhs)
    }
}

fn constant_like(rw: &mut Rewriter, like: Value, element: impl FnOnce(Type) -> Attribute) -> Value {
    let ty = like.ty(rw);
    arith::constant(rw, splat(ty, element(ty.element_or_self())).expect("the shape is static"))
}

impl Emitter for Rewriter<'_> {
    fn emit_as<T: TypedOp>(&mut self, ty: Type, operands: &[Value]) -> Value {
        let mut state = OpState::new(T::definition());
        state.operands_mut().extend_from_slice(operands);
        state.result_types_mut().push(ty);
        self.create(&state).result(self, 0)
    }

    fn emit<T: TypedOp>(&mut self, operands: &[Value]) -> Value {
        self.emit_as::<T>(operands[operands.len() - 1].ty(self), operands)
    }

    fn convert<T: TypedOp>(&mut self, value: Value, element: Type) -> Value {
        self.emit_as::<T>(value.ty(self).with_element_type(element), &[value])
    }

    fn bits_of(&mut self, floats: Value) -> Value {
        let width = floats.ty(self).element_or_self().bit_width().expect("the value holds floats");
        self.convert::<Bitcast>(floats, Type::int(width))
    }

    fn bits_like(&mut self, like: Value, bits: ApInt) -> Value {
        constant_like(self, like, |ty| Attribute::integer(ty, bits))
    }

    fn int_like(&mut self, like: Value, value: i64) -> Value {
        constant_like(self, like, |ty| Attribute::int(ty, value))
    }

    fn float_like(&mut self, like: Value, value: f64) -> Value {
        let format = |ty: Type| ty.float_format().expect("the value holds floats");
        constant_like(self, like, |ty| Attribute::float(ty, ApFloat::from_f64(format(ty), value)))
    }

    fn compare_ints(&mut self, predicate: CmpIPredicate, lhs: Value, rhs: Value) -> Value {
        CmpI::create(self, lhs, rhs, predicate).result(self)
    }

    fn compare_floats(&mut self, predicate: CmpFPredicate, lhs: Value, rhs: Value) -> Value {
        CmpF::create(self, lhs, rhs, predicate).result(self)
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit::<Select>(&[condition, if_true, if_false])
    }
}

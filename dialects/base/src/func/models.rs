//! How the dialect takes part in folding, canonicalization and inlining.

use terrace_interfaces::{Inliner, MaterializeConstant, PatternSet, Side, constant_value};
use terrace_ir::{Attribute, Block, Ir, Op, Rewriter, Rewritten, Type, Value};

use super::{Call, CallIndirect, Constant, Func};
use crate::cf;

pub(super) struct FunctionConstants;

impl MaterializeConstant for FunctionConstants {
    fn materialize(&self, rw: &mut Rewriter, value: Attribute, ty: Type) -> Option<Op> {
        let name = value.as_flat_symbol_ref().filter(|_| ty.as_function().is_some())?;
        Some(Constant::create(rw, ty, name).into())
    }
}

/// Only `no_inline`, on the call or on the function, keeps a call from being inlined.
pub(super) struct InlineUnlessMarked;

impl Inliner for InlineUnlessMarked {
    fn can_inline_call(&self, ir: &Ir, call: Op, callable: Op) -> bool {
        !call.cast::<Call>(ir).is_some_and(|call| call.no_inline(ir))
            && !callable.cast::<Func>(ir).is_some_and(|function| function.no_inline(ir))
    }

    fn create_branch(&self, rw: &mut Rewriter, target: Block, operands: &[Value]) -> Option<Op> {
        Some(cf::Branch::create(rw, operands, target).into())
    }
}

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(call_of_constant);
}

/// call_indirect(constant @f) => call @f
fn call_of_constant(op: CallIndirect, rw: &mut Rewriter) -> Option<Rewritten> {
    let callee = constant_value(rw, op.callee(rw))?.as_flat_symbol_ref()?;
    let call = Call::create(rw, &op.result_types(rw), &op.callee_operands(rw), callee);
    for name in [Side::Arguments, Side::Results].map(Side::attribute_name) {
        rw.set_attribute(call, name, op.attribute(rw, name));
    }
    Some(rw.replace(op, call))
}

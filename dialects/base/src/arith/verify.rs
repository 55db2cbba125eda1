//! What `arith.irdl` cannot declare.

use terrace_ir::{Attribute, Diagnostic, Ir, Op, Signedness, Type};
use terrace_irdl::Natives;

use super::{Constant, Select};

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_constant", verify_constant);
    natives.verifier("verify_conversion", verify_conversion);
    natives.verifier("verify_index_conversion", |op: Op, ir| {
        verify_conversion(op, ir)?;
        verify_one_side_is_index(op, ir)
    });
    natives.verifier("verify_select", verify_select);
}

/// Why `arith.constant` cannot hold `value`, whose type is `ty`.
pub(super) fn constant_fault(value: Attribute, ty: Type) -> Option<&'static str> {
    if ty.signedness().is_some_and(|signedness| signedness != Signedness::Signless) {
        Some("must give a signless integer, not a signed or unsigned one")
    } else if value.as_int().is_none() && value.as_float().is_none() && !value.is_elements() {
        Some("value must be an integer, a float or an elements attribute")
    } else if ty.is_scalable() && !value.as_dense().is_some_and(|dense| dense.is_splat()) {
        Some("value must be a splat, since the length of a scalable vector is unknown")
    } else {
        None
    }
}

fn verify_constant(op: Constant, ir: &Ir) -> Result<(), Diagnostic> {
    constant_fault(op.value(ir), op.result(ir).ty(ir)).map_or(Ok(()), |fault| Err(op.error(ir, fault)))
}

fn source_and_target(op: Op, ir: &Ir) -> (Type, Type) {
    (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir))
}

/// A conversion changes the element type alone. It may not even refine a dynamic size of a tensor.
fn verify_conversion(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let (from, to) = source_and_target(op, ir);
    let outline =
        |ty: Type| (ty.is_shaped(), ty.is_memref(), ty.shape().filter(|_| !ty.is_memref()), ty.scalable_dims());
    if outline(from) != outline(to) {
        return Err(op.error(ir, format!("must keep the shape, but converts '{from}' to '{to}'")));
    }
    if op.operand_types(ir).iter().any(|ty| ty.encoding() != to.encoding()) {
        return Err(op.error(ir, format!("must keep the encoding, but its operands do not have that of '{to}'")));
    }
    Ok(())
}

/// Exactly one of the operand and the result holds indices.
pub(crate) fn verify_one_side_is_index(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let (from, to) = source_and_target(op, ir);
    if from.element_or_self().is_index() == to.element_or_self().is_index() {
        return Err(op.error(ir, format!("must convert between 'index' and an integer, not '{from}' to '{to}'")));
    }
    Ok(())
}

fn verify_select(op: Select, ir: &Ir) -> Result<(), Diagnostic> {
    let (condition, result) = (op.condition(ir).ty(ir), op.result(ir).ty(ir));
    let is_mask = (result.is_tensor() || result.is_vector()) && condition == result.with_element_type(Type::i1());
    if !condition.is_int(1) && !is_mask {
        let message =
            format!("expected the condition to be 'i1' or to have the shape of '{result}', but got '{condition}'");
        return Err(op.error(ir, message));
    }
    Ok(())
}

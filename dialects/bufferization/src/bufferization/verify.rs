//! What the definitions cannot say, and the dialect's attributes on other ops.

use terrace_interfaces::{EffectKind, Function, own_effects};
use terrace_ir::{Attribute, Diagnostic, Ir, Name, Op, VerifyDiscardable, shapes_compatible};
use terrace_irdl::Natives;

use super::{ACCESS, AllocTensor, BUFFER_LAYOUT, MANUAL_DEALLOCATION, MaterializeInDestination, WRITABLE};

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_alloc_tensor", verify_alloc_tensor);
    natives.verifier("verify_materialize", verify_materialize);
    natives.verifier("verify_same_shape", verify_same_shape);
    natives.model::<dyn VerifyDiscardable>("bufferization", &Annotations);
}

fn verify_alloc_tensor(op: AllocTensor, ir: &Ir) -> Result<(), Diagnostic> {
    let expected = if op.copy(ir).is_some() { 0 } else { op.result(ir).ty(ir).dynamic_dim_count() };
    match op.dynamic_sizes(ir).len() {
        given if given == expected => Ok(()),
        given => Err(op.error(ir, format!("expected {expected} dynamic sizes, but got {given}"))),
    }
}

fn verify_materialize(op: MaterializeInDestination, ir: &Ir) -> Result<(), Diagnostic> {
    let (source, dest) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    let problem = if op.result_count(ir) != usize::from(dest.is_tensor()) {
        "must have a result if and only if its destination is a tensor".into()
    } else if op.restrict(ir) && dest.is_tensor() {
        "can be 'restrict' only if its destination is a memref".into()
    } else if op.writable(ir) != dest.is_memref() {
        "must be 'writable' if and only if its destination is a memref".into()
    } else if source.rank() != dest.rank() || !shapes_compatible(source, dest) {
        format!("cannot put '{source}' in '{dest}', whose shape differs")
    } else {
        return Ok(());
    };
    Err(op.error(ir, problem))
}

fn verify_same_shape(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    if from.shape() == to.shape() {
        return Ok(());
    }
    Err(op.error(ir, format!("expected '{from}' and '{to}' to have the same shape")))
}

struct Annotations;

impl VerifyDiscardable for Annotations {
    fn verify(&self, ir: &Ir, op: Op, name: Name, _: Attribute) -> Result<(), Diagnostic> {
        if name.as_str() != MANUAL_DEALLOCATION {
            return Err(op.error(ir, format!("has the attribute '{name}', which is not one for ops")));
        }
        let effects = own_effects(ir, op).unwrap_or_default();
        if effects.iter().any(|effect| matches!(effect.kind(), EffectKind::Allocate | EffectKind::Free)) {
            return Ok(());
        }
        Err(op.error(ir, format!("has the attribute '{name}', but neither allocates nor frees")))
    }

    fn verify_in_signature(&self, ir: &Ir, op: Op, name: Name, value: Attribute) -> Result<(), Diagnostic> {
        let is_declaration = op.interface::<dyn Function>(ir).is_some_and(|function| function.body(ir, op).is_none());
        let problem = match name.as_str() {
            WRITABLE if value.as_bool().is_none() => "must be a boolean",
            WRITABLE if is_declaration => "needs a function with a body",
            ACCESS if !matches!(value.as_str(), Some("none" | "read" | "write" | "read-write")) => {
                r#"must be "none", "read", "write" or "read-write""#
            }
            BUFFER_LAYOUT if value.as_affine_map().is_none() && value.as_strided().is_none() => "must be a layout",
            WRITABLE | ACCESS | BUFFER_LAYOUT => return Ok(()),
            _ => "is not one for arguments",
        };
        Err(op.error(ir, format!("has the attribute '{name}', which {problem}")))
    }
}

//! Scalar ops that have no kernels: compiled code calls their reference semantics.

use cranelift_codegen::ir as clif;
use terrace_interfaces::ScalarSemantics;
use terrace_interpreter::ScalarType;
use terrace_ir::{Op, Type};
use terrace_runtime::native::Service;

use super::{Parts, Translator};
use crate::program::Compiled;
use crate::repr::parts_of;

impl Translator<'_, '_> {
    pub(super) fn call_semantics(
        &mut self,
        op: Op,
        types: &[Type],
        results: &[Type],
        operands: &[clif::Value],
    ) -> Compiled<Parts> {
        let ir = self.ir;
        if op.interface::<dyn ScalarSemantics>(ir).is_none() || op.successor_count(ir) > 0 {
            return Err(self.unsupported("there is no native code for it"));
        }
        if let Some(ty) = types.iter().chain(results).find(|&&ty| ScalarType::of(ty).is_none()) {
            return Err(self.unsupported(format!("there is no native code for it on '{ty}'")));
        }
        let number = self.program.surroundings.reference_ops.number(ir, op);
        Ok(self.request(Service::Semantics(number), operands, &parts_of(results)))
    }
}

//! Scalar ops that have no kernels: compiled code calls their reference semantics.

use cranelift_codegen::ir as clif;
use terrace_interfaces::ScalarSemantics;
use terrace_interpreter::ScalarType;
use terrace_ir::{List, Op, Type};
use terrace_runtime::native::Service;

use super::{Parts, Translator};
use crate::executable::placed;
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
        let semantics = op.interface::<dyn ScalarSemantics>(ir).filter(|_| op.successor_count(ir) == 0);
        let semantics = semantics.ok_or_else(|| self.unsupported("there is no native code for it"))?;
        let scalar = |ty: Type| {
            ScalarType::of(ty).ok_or_else(|| self.unsupported(format!("there is no native code for it on '{ty}'")))
        };
        let inputs = types.iter().copied().map(scalar).collect::<Compiled<Vec<_>>>()?;
        let outputs = results.iter().copied().map(scalar).collect::<Compiled<Vec<_>>>()?;
        let evaluate = move |bytes: &mut [u8]| {
            let operands: List<_> = placed(&inputs).map(|(ty, start)| ty.read(&bytes[start..])).collect();
            let results = semantics
                .evaluate(ir, op, &operands)
                .map_err(|reason| format!("has undefined behaviour: {}", reason.0))?;
            placed(&outputs).zip(&results).for_each(|((ty, start), result)| ty.write(result, &mut bytes[start..]));
            Ok(())
        };
        Ok(self.request(Service::Custom(Box::new(evaluate)), operands, &parts_of(results)))
    }
}

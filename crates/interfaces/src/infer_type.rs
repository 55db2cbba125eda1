//! Result types that follow from operands and properties.

use terrace_ir::{Diagnostic, Ir, List, Op, OpState, Rewriter, Type, interface};

/// An op whose result types need not be given. Where its definition's constraints fix them, it gets a model unasked.
pub trait InferType: Send + Sync {
    /// The result types of an op made from `state`, whose own result types are ignored. The state comes straight
    /// from the parser, so it may be malformed.
    fn infer(&self, ir: &Ir, state: &OpState) -> Result<List<Type>, String>;

    /// Whether an op may have the types `actual` where `inferred` were inferred.
    fn are_compatible(&self, inferred: &[Type], actual: &[Type]) -> bool {
        inferred == actual
    }

    /// Fails if the result types of `op` contradict the inferred ones.
    fn verify(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
        let mut state = OpState::like(ir, op);
        state.set_regions(op.regions(ir));
        let inferred = self.infer(ir, &state).map_err(|reason| op.error(ir, reason))?;
        if self.are_compatible(&inferred, state.result_types()) {
            return Ok(());
        }
        Err(op.error(ir, format!("has result types {:?}, but {inferred:?} were inferred", state.result_types())))
    }
}
interface!(InferType, verify = <dyn InferType>::verify);

/// Creates an op with the result types that its [`InferType`] model gives. Panics if it gives none, since the caller
/// then passed operands that the op does not take.
#[track_caller]
pub fn create_inferred(rw: &mut Rewriter, state: &mut OpState) -> Op {
    if state.def().results().is_empty() {
        return rw.create(state);
    }
    let model = rw.context().op_interface::<dyn InferType>(state.def());
    match model.ok_or_else(|| "it does not implement InferType".into()).and_then(|model| model.infer(rw, state)) {
        Ok(types) => state.set_result_types(types),
        Err(reason) => panic!("cannot infer the result types of '{}': {reason}", state.def().name()),
    }
    rw.create(state)
}

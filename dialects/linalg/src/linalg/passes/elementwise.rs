//! From elementwise ops on tensors to `linalg.generic`.

use terrace_dialects_core::{shaped, tensor};
use terrace_interfaces::IteratorType;
use terrace_ir::{AffineMap, List, Op, OpState, Rewriter, Rewritten, Trait, Type, Value, verify};

use crate::linalg::Generic;

/// op(tensors) => generic { op(elements) }. A scalar operand is the same in each iteration.
#[doc(hidden)]
pub fn elementwise_to_generic(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    if !op.has_trait(rw, Trait::Elementwise) || op.region_count(rw) > 0 || op.result_count(rw) == 0 {
        return None;
    }
    let (inputs, results) = (op.operands(rw), op.result_types(rw));
    let model = *inputs.iter().find(|input| input.ty(rw).is_ranked_tensor())?;
    let is_supported = |ty: Type| ty.is_ranked_tensor() || !ty.is_shaped();
    if !inputs.iter().all(|input| is_supported(input.ty(rw))) || !results.iter().all(|ty| ty.is_ranked_tensor()) {
        return None;
    }
    rw.attempt(|rw| replace_by_generic(rw, op, model))
}

/// Gives up, halfway, if the op does not take scalars.
fn replace_by_generic(rw: &mut Rewriter, op: Op, model: Value) -> Option<Rewritten> {
    let (inputs, results, mut takes_scalars) = (op.operands(rw), op.result_types(rw), false);
    let outputs: List<Value> = results.iter().map(|&ty| destination(rw, &inputs, model, ty)).collect();
    let loops = model.ty(rw).rank().unwrap_or_default();
    let map = |operand: &Value| AffineMap::minor_identity(loops as u32, operand.ty(rw).rank().unwrap_or(0) as u32);
    let maps: List<AffineMap> = inputs.iter().chain(&outputs).map(map).collect();
    let generic = Generic::build(rw, &inputs, &outputs, &maps, &vec![IteratorType::Parallel; loops], |rw, elements| {
        let mut state = OpState::like(rw, op);
        state.set_operands(elements[..inputs.len()].into());
        state.set_result_types(results.iter().map(|ty| ty.element_or_self()).collect());
        let scalar = rw.create(&state);
        takes_scalars = verify(rw, scalar).is_ok();
        scalar.results(rw)
    });
    takes_scalars.then(|| rw.replace(op, generic))
}

/// An input of type `ty`, or else an empty tensor of it with the sizes of `model`.
fn destination(rw: &mut Rewriter, inputs: &[Value], model: Value, ty: Type) -> Value {
    if let Some(&input) = inputs.iter().find(|input| input.ty(rw) == ty) {
        return input;
    }
    let sizes = shaped::mixed_sizes(rw, model);
    let empty = tensor::Empty::build(rw, &sizes, ty.element_or_self()).result(rw);
    shaped::cast_to(rw, empty, ty)
}

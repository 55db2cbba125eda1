//! The standard interfaces of the ops.

use terrace_dialects_core::shaped::dim_size;
use terrace_interfaces::{CopyLike, Effect, EffectKind, Folded, InferType, MemoryEffects, ReifyRankedShapedType};
use terrace_ir::{Ir, List, Op, OpState, Rewriter, Type, TypedOp, Value};
use terrace_irdl::Natives;

use super::{AllocTensor, Clone, Dealloc, MaterializeInDestination};

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn CopyLike>(Clone::NAME, &CopiesToResult);
    natives.model::<dyn InferType>(Dealloc::NAME, &FlagForEachRetained);
    natives.model::<dyn MemoryEffects>(MaterializeInDestination::NAME, &WritesDestination);
    natives.model::<dyn ReifyRankedShapedType>(AllocTensor::NAME, &allocated_size);
    natives.model::<dyn ReifyRankedShapedType>(MaterializeInDestination::NAME, &destination_size);
}

pub(super) fn allocated_size(rw: &mut Rewriter, op: Op, result: Value, dimension: usize) -> Option<Folded> {
    let op = AllocTensor::wrap(op);
    match op.copy(rw) {
        Some(original) => Some(dim_size(rw, original, dimension)),
        None => Folded::merge(result.ty(rw).shape()?, &op.dynamic_sizes(rw)).get(dimension).copied(),
    }
}

fn destination_size(rw: &mut Rewriter, op: Op, _: Value, dimension: usize) -> Option<Folded> {
    Some(dim_size(rw, op.operand(rw, 1), dimension))
}

struct CopiesToResult;

impl CopyLike for CopiesToResult {
    fn copy_source(&self, ir: &Ir, op: Op) -> Value {
        op.operand(ir, 0)
    }

    fn copy_target(&self, ir: &Ir, op: Op) -> Value {
        op.result(ir, 0)
    }
}

struct FlagForEachRetained;

impl InferType for FlagForEachRetained {
    fn infer(&self, ir: &Ir, state: &OpState) -> Result<List<Type>, String> {
        let conditions = state.operands().iter().filter(|operand| !operand.ty(ir).is_memref()).count();
        let retained = state.operands().len().checked_sub(2 * conditions);
        let retained = retained.ok_or("has more conditions than buffers")?;
        Ok(List::from_elem(Type::int(1), retained))
    }
}

struct WritesDestination;

impl MemoryEffects for WritesDestination {
    fn effects(&self, ir: &Ir, op: Op) -> List<Effect> {
        let buffers = op.iter_operands(ir).filter(|operand| operand.ty(ir).is_memref());
        buffers.map(|buffer| Effect::new(EffectKind::Write, buffer)).collect()
    }
}

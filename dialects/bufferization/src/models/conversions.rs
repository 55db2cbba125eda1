//! The ops of the bufferization dialect, and `tensor.empty`.

use terrace_dialects_core::{memref, tensor};
use terrace_ir::{Diagnostic, Ir, List, Op, Rewriter, Type, TypedOp, Use, Value};

use super::Models;
use super::destination::writes_destinations;
use crate::bufferization::{AllocTensor, DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor};
use crate::one_shot::types::buffer_like;
use crate::one_shot::{Alias, BufferTypes, Bufferizable, Bufferizer, Facts};

pub(super) const MODELS: Models = &[
    (AllocTensor::NAME, &Allocation),
    (tensor::Empty::NAME, &Allocation),
    (DeallocTensor::NAME, &Deallocation),
    (MaterializeInDestination::NAME, &Materialization),
    (ToTensor::NAME, &FromBuffer),
    (ToBuffer::NAME, &IntoBuffer),
];

struct Allocation;

fn original(ir: &Ir, op: Op) -> Option<Value> {
    op.cast::<AllocTensor>(ir)?.copy(ir)
}

impl Bufferizable for Allocation {
    fn defines(&self, facts: &Facts, result: Value) -> Option<bool> {
        Some(original(facts.ir(), result.defining_op(facts.ir())?).is_some())
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        let op = value.defining_op(ir)?;
        let space = match (op.cast::<AllocTensor>(ir).and_then(|op| op.memory_space(ir)), original(ir, op)) {
            (Some(space), _) => Some(space),
            (None, Some(original)) => types.of(ir, original)?.memory_space(),
            (None, None) => return types.allocated(value.ty(ir)),
        };
        Some(buffer_like(value.ty(ir), None, space))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        if op.is_unused(rw) {
            rw.erase(op);
            return Ok(());
        }
        let ty = buffers.type_of(rw, op.result(rw, 0))?;
        let buffer = match original(rw, op) {
            Some(original) => buffers.buffer(rw, original).map(|original| buffers.duplicate(rw, original, ty))?,
            None => buffers.allocate(rw, ty, &op.operand_group(rw, 0)),
        };
        buffers.replace(rw, op, &[buffer])
    }
}

struct Deallocation;

impl Bufferizable for Deallocation {
    fn reads(&self, _: &Facts, _: Use) -> bool {
        false
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let buffer = buffers.buffer(rw, op.operand(rw, 0))?;
        memref::Dealloc::create(rw, buffer);
        buffers.replace(rw, op, &[])
    }
}

struct Materialization;

impl Bufferizable for Materialization {
    writes_destinations!();

    fn reads(&self, _: &Facts, operand: Use) -> bool {
        operand.position() == 0
    }

    fn must_stay_in_place(&self, _: &Facts, operand: Use) -> bool {
        operand.position() == 1
    }

    fn is_elementwise(&self, _: &Facts, _: Use, _: Use) -> bool {
        true
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let (dest, source) = (buffers.buffer(rw, op.operand(rw, 1))?, buffers.buffer(rw, op.operand(rw, 0))?);
        memref::Copy::create(rw, source, dest);
        buffers.replace(rw, op, &[dest][..op.result_count(rw)])
    }
}

/// `to_tensor` stays until its users have gone.
struct FromBuffer;

impl Bufferizable for FromBuffer {
    fn is_writable(&self, facts: &Facts, value: Value) -> bool {
        value.defined_by::<ToTensor>(facts.ir()).is_some_and(|op| op.writable(facts.ir()))
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        types.of(ir, value)
    }

    fn bufferize(&self, _: &mut Rewriter, _: &mut Bufferizer, _: Op) -> Result<(), Diagnostic> {
        Ok(())
    }
}

/// `to_buffer` cancels against the `to_tensor` that its operand has become, once all ops are done.
struct IntoBuffer;

impl Bufferizable for IntoBuffer {
    fn writes(&self, facts: &Facts, operand: Use) -> bool {
        !ToBuffer::wrap(operand.op()).read_only(facts.ir())
    }

    fn bufferize(&self, _: &mut Rewriter, _: &mut Bufferizer, _: Op) -> Result<(), Diagnostic> {
        Ok(())
    }
}

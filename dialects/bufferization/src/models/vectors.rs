//! The ops of the vector dialect that take tensors.

use terrace_dialects_core::memref;
use terrace_interfaces::constant_int;
use terrace_ir::{Diagnostic, InsertionPoint, Ir, List, Op, OpState, Region, Rewriter, Trait, Type, Use, Value};

use super::Models;
use super::control_flow::{Yield, yielded_operands};
use super::destination::{move_to_buffers, writes_destinations};
use crate::one_shot::types::buffer_like;
use crate::one_shot::{Alias, BufferTypes, Bufferizable, Bufferizer, Facts};

const MASK: &str = "vector.mask";

pub(super) const MODELS: Models = &[
    ("vector.transfer_read", &Reader),
    ("vector.gather", &Gather),
    ("vector.transfer_write", &TransferWrite),
    ("vector.scatter", &Scatter),
    (MASK, &Mask),
    ("vector.yield", &Yield),
];

/// An op that reads a buffer as it reads a tensor.
struct Reader;

impl Bufferizable for Reader {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let operands = buffers.operands(rw, op)?;
        rw.set_operands(op, &operands);
        Ok(())
    }
}

/// `buffer`, or a copy in which elements are as far apart as in a tensor, since a lane's distance may span rows.
fn without_gaps(rw: &mut Rewriter, buffers: &Bufferizer, buffer: Value) -> Value {
    let ty = buffer.ty(rw);
    if ty.rank() <= Some(1) || memref::has_identity_layout(ty) {
        return buffer;
    }
    buffers.duplicate(rw, buffer, buffer_like(ty, None, ty.memory_space()))
}

struct Gather;

impl Bufferizable for Gather {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let mut operands = buffers.operands(rw, op)?;
        operands[0] = without_gaps(rw, buffers, operands[0]);
        rw.set_operands(op, &operands);
        Ok(())
    }
}

struct TransferWrite;

impl Bufferizable for TransferWrite {
    writes_destinations!();

    /// The old elements matter unless the vector is sure to cover them all.
    fn reads(&self, facts: &Facts, operand: Use) -> bool {
        let (ir, op) = (facts.ir(), operand.op());
        let (vector, tensor) = (op.operand(ir, 0).ty(ir), operand.value(ir).ty(ir));
        let is_masked = !op.operand_group(ir, 3).is_empty()
            || op.parent_op(ir).is_some_and(|parent| parent.name(ir).as_str() == MASK);
        let map = op.attribute(ir, "permutation_map").and_then(|map| map.as_affine_map());
        let covers = |sizes: &[i64], lengths: &[i64]| {
            sizes.len() == lengths.len() && sizes.iter().zip(lengths).all(|(size, length)| size <= length)
        };
        is_masked
            || !tensor.has_static_shape()
            || !map.is_some_and(|map| map.is_identity())
            || op.operand_group(ir, 2).iter().any(|&index| constant_int(ir, index) != Some(0))
            || !tensor.shape().zip(vector.shape()).is_some_and(|(sizes, lengths)| covers(sizes, lengths))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        move_to_buffers(rw, buffers, op)
    }
}

struct Scatter;

impl Bufferizable for Scatter {
    fn writes(&self, _: &Facts, _: Use) -> bool {
        true
    }

    fn aliases(&self, facts: &Facts, operand: Use) -> List<Alias> {
        operand.op().iter_results(facts.ir()).map(Alias::same).collect()
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        types.of(ir, value.defining_op(ir)?.operand(ir, 0))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let mut state = OpState::like(rw, op);
        state.set_operands(buffers.operands(rw, op)?);
        state.set_result_types(List::new());
        let buffer = state.operands()[0];
        let target = without_gaps(rw, buffers, buffer);
        state.operands_mut()[0] = target;
        rw.create(&state);
        if target != buffer {
            memref::Copy::create(rw, target, buffer);
        }
        buffers.replace(rw, op, &[buffer])
    }
}

struct Mask;

impl Bufferizable for Mask {
    fn alias_candidates(&self, facts: &Facts, op: Op) -> List<Use> {
        yielded_operands(facts.ir(), op)
    }

    fn is_repetitive(&self, _: &Ir, _: Op, _: Region) -> bool {
        false
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        types.of(ir, value.defining_op(ir)?.region(ir, 0).ops(ir).last()?.operand(ir, value.position(ir)))
    }

    /// The region may hold only the masked op, so the copies and conversions around it move out.
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let inner: Vec<Op> = op.region(rw, 0).ops(rw).collect();
        let Some((&terminator, body)) = inner.split_last() else { return Ok(()) };
        if let Some(&masked) = body.last() {
            buffers.bufferize(rw, masked)?;
        }
        let mut yielded = terminator.operands(rw);
        let is_masked = |ir: &Ir, inner: Op| {
            !["bufferization", "memref"].contains(&inner.def(ir).dialect().as_str())
                && !inner.has_trait(ir, Trait::ConstantLike)
        };
        let (mut is_past, after) = (false, InsertionPoint::after(rw, op));
        for inner in op.region(rw, 0).ops(rw).collect::<Vec<_>>() {
            if is_masked(rw, inner) {
                is_past = true;
            } else {
                let copies_back = is_past && inner.is::<memref::Copy>(rw);
                rw.move_op(inner, if copies_back { after } else { InsertionPoint::Before(op) });
            }
        }
        if yielded.iter().any(|value| value.ty(rw).is_tensor() && value.is_defined_inside(rw, op)) {
            return Err(op.error(rw, "masks an op that is not bufferized"));
        }
        let kept: List<Value> = yielded.iter().copied().filter(|value| !value.ty(rw).is_tensor()).collect();
        rw.set_operands(terminator, &kept);
        let mut state = OpState::like(rw, op);
        state.result_types_mut().retain(|ty| !ty.is_tensor());
        let results = terrace_interfaces::rebuild_op(rw, op, state).results(rw);
        yielded
            .iter_mut()
            .filter(|value| kept.contains(value))
            .zip(results)
            .for_each(|(value, result)| *value = result);
        rw.replace(op, yielded);
        Ok(())
    }
}

//! The effects of a nest, and how it gets buffers.

use std::ops::Range;

use terrace_dialects_bufferization::one_shot::{Alias, BufferTypes, Bufferizable, Bufferizer, Facts};
use terrace_dialects_core::memref;
use terrace_interfaces::{DestinationStyle, Effect, EffectKind, MemoryEffects};
use terrace_ir::{Diagnostic, Ir, List, Op, Rewriter, Type, TypedOp, Use, Value};
use terrace_irdl::Natives;

use super::{Buffers, Nest, strides};

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn DestinationStyle>(Nest::NAME, &NestModel);
    natives.model::<dyn MemoryEffects>(Nest::NAME, &NestModel);
    natives.model::<dyn Bufferizable>(Nest::NAME, &NestModel);
}

struct NestModel;

impl Nest {
    /// Whether it writes every element of its output.
    pub fn fills_output(self, ir: &Ir) -> bool {
        self.output(ir).ty(ir).element_count() == Some(self.parallel(ir).iter().product::<i64>() as u64)
    }

    /// Whether `operand` is the output of a nest.
    pub(crate) fn is_output(ir: &Ir, operand: Use) -> bool {
        operand.op().is::<Self>(ir) && operand.position() + 1 == operand.op().operand_count(ir)
    }
}

impl DestinationStyle for NestModel {
    fn init_range(&self, ir: &Ir, op: Op) -> Range<usize> {
        op.operand_count(ir) - 1..op.operand_count(ir)
    }
}

impl MemoryEffects for NestModel {
    fn effects(&self, ir: &Ir, op: Op) -> List<Effect> {
        let kind =
            |position| if Nest::is_output(ir, Use::new(op, position)) { EffectKind::Write } else { EffectKind::Read };
        let buffers = op.iter_operands(ir).enumerate().filter(|(_, value)| value.ty(ir).is_memref());
        buffers.map(|(position, buffer)| Effect::new(kind(position), buffer)).collect()
    }
}

impl Bufferizable for NestModel {
    fn reads(&self, facts: &Facts, operand: Use) -> bool {
        !(Nest::is_output(facts.ir(), operand) && Nest::wrap(operand.op()).fills_output(facts.ir()))
    }

    fn writes(&self, facts: &Facts, operand: Use) -> bool {
        Nest::is_output(facts.ir(), operand)
    }

    fn aliases(&self, facts: &Facts, operand: Use) -> List<Alias> {
        let result = Nest::wrap(operand.op()).result(facts.ir()).filter(|_| Nest::is_output(facts.ir(), operand));
        result.into_iter().map(Alias::same).collect()
    }

    fn is_elementwise(&self, facts: &Facts, read: Use, _: Use) -> bool {
        let (ir, op, mut buffers) = (facts.ir(), Nest::wrap(read.op()), Buffers::default());
        let (nest, input) = (op.nest(ir, &mut buffers), read.value(ir));
        let positions = nest.reads_of(buffers.number(input));
        input.ty(ir) == op.output(ir).ty(ir)
            && positions.is_some_and(|positions| positions.iter().all(|&at| *at == nest.write))
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        types.of(ir, Nest::wrap(value.defining_op(ir)?).output(ir))
    }

    /// Positions change with the strides of a buffer. Where they would not be linear, the nest works on a dense copy.
    fn bufferize(&self, rw: &mut Rewriter, bufferizer: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let (op, mut tensors, mut buffers) = (Nest::wrap(op), Buffers::default(), Buffers::default());
        let mut nest = op.nest(rw, &mut tensors);
        let dense_type = |ty: Type| Type::memref(ty.shape().unwrap_or_default(), ty.element_or_self());
        let mut inputs = Vec::new();
        for tensor in tensors.values().collect::<Vec<_>>() {
            let mut input = bufferizer.buffer(rw, tensor)?;
            if let Some(ty) = strided_type(rw, tensor, input) {
                match strides(ty).and_then(|layout| nest.reading_as(tensors.number(tensor), ty.shape()?, &layout)) {
                    Some(moved) => nest = moved,
                    None => input = bufferizer.duplicate(rw, input, dense_type(ty)),
                }
            }
            inputs.push(buffers.number(input));
        }
        let (output, mut copy) = (bufferizer.buffer(rw, op.output(rw))?, None);
        if let Some(ty) = strided_type(rw, op.output(rw), output) {
            match strides(ty).and_then(|layout| nest.writing_as(ty.shape()?, &layout)) {
                Some(moved) => nest = moved,
                None if op.fills_output(rw) => copy = Some(bufferizer.allocate(rw, dense_type(ty), &[])),
                None => copy = Some(bufferizer.duplicate(rw, output, dense_type(ty))),
            }
        }
        Nest::build(rw, &nest.map_buffers(|tensor| inputs[tensor.0]), &buffers, copy.unwrap_or(output));
        copy.into_iter().for_each(|copy| _ = memref::Copy::create(rw, copy, output));
        bufferizer.replace(rw, *op, op.result(rw).map(|_| output).as_slice())
    }
}

/// The type of `buffer`, if that holds the elements of `tensor` at other positions.
fn strided_type(ir: &Ir, tensor: Value, buffer: Value) -> Option<Type> {
    let (tensor, buffer) = (tensor.ty(ir), buffer.ty(ir));
    let dense =
        tensor.shape().filter(|_| tensor.is_tensor()).map(|shape| Type::memref(shape, tensor.element_or_self()))?;
    (strides(buffer) != strides(dense)).then_some(buffer)
}

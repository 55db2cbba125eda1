//! Replacing ops on tensors with ops on buffers. A tensor whose op is done is a `to_tensor` of its buffer.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects_core::memref;
use terrace_interfaces::{Function, is_memory_effect_free};
use terrace_ir::{Attribute, Diagnostic, InsertionPoint, Ir, List, Op, Rewriter, Type, Use, Value, ValueOwner};

use super::interface::{defined_tensors, model_of, owner, tensor_operands};
use super::{BufferTypes, OneShotOptions};
use crate::bufferization::{ToBuffer, ToTensor, cast_or_copy, dynamic_sizes};

/// What a [`Bufferizable`](super::Bufferizable) model builds with.
pub struct Bufferizer<'a> {
    pub(super) types: BufferTypes<'a>,
    /// The `to_tensor` and `to_buffer` ops that may turn out to be needless.
    conversions: Vec<Op>,
    /// The functions that some call relies on the signature of.
    pub(crate) called: FxHashSet<Op>,
    /// For each symbol table that got a constant, its globals by their elements.
    pub(crate) globals: FxHashMap<Op, FxHashMap<Attribute, memref::Global>>,
    /// For each name of such a global, how many suffixes were tried.
    pub(crate) suffixes: FxHashMap<String, usize>,
}

impl<'a> Bufferizer<'a> {
    pub(super) fn new(options: &'a OneShotOptions) -> Self {
        let (conversions, called, globals, suffixes) = Default::default();
        Self { types: BufferTypes::new(options), conversions, called, globals, suffixes }
    }

    /// The types of buffers.
    pub fn types(&self) -> &BufferTypes<'a> {
        &self.types
    }

    /// The type of the buffer of `tensor`.
    pub fn type_of(&self, ir: &Ir, tensor: Value) -> Result<Type, Diagnostic> {
        let unknown = || {
            owner(ir, tensor)
                .error(ir, format!("has a '{}' for which no memory space and layout follow", tensor.ty(ir)))
        };
        self.types.of(ir, tensor).ok_or_else(unknown)
    }

    pub(crate) fn alignment(&self) -> Option<i64> {
        Some(self.types.options().alignment.into()).filter(|&bytes| bytes != 0)
    }

    /// The buffer of `value`, or `value` itself if it is not a tensor.
    pub fn buffer(&mut self, rw: &mut Rewriter, value: Value) -> Result<Value, Diagnostic> {
        if !value.ty(rw).is_tensor() {
            return Ok(value);
        }
        if let Some(conversion) = value.defined_by::<ToTensor>(rw) {
            return Ok(conversion.buffer(rw));
        }
        let ty = self.type_of(rw, value)?;
        let conversion = rw.at(after_definition(rw, value), |rw| ToBuffer::create(rw, ty, value));
        self.conversions.push(*conversion);
        Ok(conversion.buffer(rw))
    }

    /// The [`buffer`](Self::buffer) of each operand of `op`.
    pub fn operands(&mut self, rw: &mut Rewriter, op: Op) -> Result<List<Value>, Diagnostic> {
        op.operands(rw).into_iter().map(|operand| self.buffer(rw, operand)).collect()
    }

    /// Gives `operand` its buffer under the type `ty`: cast if that is safe, and otherwise copied.
    pub fn pass_as(&mut self, rw: &mut Rewriter, operand: Use, ty: Type) -> Result<(), Diagnostic> {
        let (op, buffer) = (operand.op(), self.buffer(rw, operand.value(rw))?);
        let from = buffer.ty(rw);
        let converted =
            (from.memory_space() == ty.memory_space()).then(|| cast_or_copy(rw, buffer, ty, self.alignment()));
        let converted =
            converted.flatten().ok_or_else(|| op.error(rw, format!("has a '{from}' where '{ty}' is needed")))?;
        rw.set_operand(op, operand.position(), converted);
        Ok(())
    }

    /// Passes each tensor among `operands` as the buffer of the value that receives it.
    pub fn pass_to(
        &mut self,
        rw: &mut Rewriter,
        op: Op,
        operands: std::ops::Range<usize>,
        receivers: &[Value],
    ) -> Result<(), Diagnostic> {
        for (position, &receiver) in operands.zip(receivers) {
            if op.operand(rw, position).ty(rw).is_tensor() {
                let ty = if receiver.ty(rw).is_tensor() { self.type_of(rw, receiver)? } else { receiver.ty(rw) };
                self.pass_as(rw, Use::new(op, position), ty)?;
            }
        }
        Ok(())
    }

    /// A new buffer of type `ty`.
    pub fn allocate(&self, rw: &mut Rewriter, ty: Type, dynamic_sizes: &[Value]) -> Value {
        let allocation = memref::Alloc::create(rw, ty, dynamic_sizes, &[]);
        rw.set_attribute(allocation, "alignment", self.alignment().map(Attribute::i64));
        allocation.memref(rw)
    }

    /// A new buffer of type `ty` with the elements of `buffer`.
    pub fn duplicate(&self, rw: &mut Rewriter, buffer: Value, ty: Type) -> Value {
        let sizes = dynamic_sizes(rw, buffer, ty);
        let copy = self.allocate(rw, ty, &sizes);
        memref::Copy::create(rw, buffer, copy);
        copy
    }

    /// `buffer` as a tensor of type `ty`.
    pub fn tensor(&mut self, rw: &mut Rewriter, buffer: Value, ty: Type) -> Value {
        let conversion = ToTensor::create(rw, ty, buffer);
        self.conversions.push(*conversion);
        conversion.result(rw)
    }

    /// Replaces `op` with `values`, which has a buffer for each tensor.
    pub fn replace(&mut self, rw: &mut Rewriter, op: Op, values: &[Value]) -> Result<(), Diagnostic> {
        let typed = values.iter().zip(op.result_types(rw));
        let results: List<Value> =
            typed.map(|(&value, ty)| if ty.is_tensor() { self.tensor(rw, value, ty) } else { value }).collect();
        rw.replace(op, results);
        Ok(())
    }

    /// Turns the results and block arguments of `op` that are tensors into their buffers.
    pub fn retype(&mut self, rw: &mut Rewriter, op: Op) -> Result<(), Diagnostic> {
        for value in defined_tensors(rw, op) {
            let (tensor_type, buffer_type) = (value.ty(rw), self.type_of(rw, value)?);
            rw.set_type(value, buffer_type);
            let tensor = rw.at(after_definition(rw, value), |rw| self.tensor(rw, value, tensor_type));
            rw.replace_uses_if(value, tensor, |ir, used| Some(used.op()) != tensor.defining_op(ir));
        }
        Ok(())
    }

    /// Bufferizes `op` but not what it holds, if it works on tensors, has a model and is not left out.
    pub fn bufferize(&mut self, rw: &mut Rewriter, op: Op) -> Result<(), Diagnostic> {
        let Some(model) = model_of(rw, self.types.options(), op).filter(|_| works_on_tensors(rw, op)) else {
            return Ok(());
        };
        let refusal = op.error(rw, "has an attribute whose rule forbids bufferizing it");
        let point = op.parent_block(rw).map(|_| InsertionPoint::Before(op));
        rw.set_current_location(op.location(rw));
        rw.at(point, |rw| rw.step_on("bufferize", op, |rw| Some(model.bufferize(rw, self, op)))).unwrap_or(Err(refusal))
    }

    /// Bufferizes `ops`, which come before the ops that they hold.
    pub(super) fn bufferize_all(&mut self, rw: &mut Rewriter, ops: &[Op]) -> Result<(), Diagnostic> {
        self.types.infer(rw, ops);
        self.conversions.extend(ops.iter().filter(|op| op.is::<ToBuffer>(rw) || op.is::<ToTensor>(rw)));
        for &op in ops {
            if op.is_alive(rw) {
                self.bufferize(rw, op)?;
            }
        }
        self.remove_conversions(rw);
        let options = self.types.options();
        let is_left_over = |op: Op| {
            let is_dead = || op.is_unused(rw) && is_memory_effect_free(rw, op);
            op.is_alive(rw)
                && options.includes(rw, op)
                && model_of(rw, options, op).is_none()
                && works_on_tensors(rw, op)
                && !is_dead()
        };
        match ops.iter().find(|&&op| !options.allows_unknown_ops && is_left_over(op)) {
            Some(op) => {
                Err(op.error(rw, "was not bufferized: it works on tensors, but does not implement Bufferizable"))
            }
            None => Ok(()),
        }
    }

    fn remove_conversions(&mut self, rw: &mut Rewriter) {
        let conversions = std::mem::take(&mut self.conversions);
        for &op in &conversions {
            let to_buffer = op.is_alive(rw).then(|| op.cast::<ToBuffer>(rw)).flatten();
            let Some(inner) = to_buffer.and_then(|op| op.tensor(rw).defined_by::<ToTensor>(rw)) else { continue };
            if inner.buffer(rw).defining_op(rw) == Some(op) {
                continue;
            }
            rw.focus(op);
            rw.step("to_buffer_of_to_tensor", |rw| {
                let buffer = cast_or_copy(rw, inner.buffer(rw), op.result(rw, 0).ty(rw), self.alignment())?;
                Some(rw.replace(op, buffer))
            });
        }
        for &op in conversions.iter().rev() {
            if op.is_alive(rw) && op.is::<ToTensor>(rw) && op.is_unused(rw) {
                rw.erase(op);
            }
        }
    }
}

fn after_definition(ir: &Ir, value: Value) -> InsertionPoint {
    match value.owner(ir) {
        ValueOwner::Op(op) => InsertionPoint::after(ir, op),
        ValueOwner::Block(block) => InsertionPoint::start(ir, block),
    }
}

fn works_on_tensors(ir: &Ir, op: Op) -> bool {
    let signature = op.interface::<dyn Function>(ir).map(|function| function.signature(ir, op));
    tensor_operands(ir, op).next().is_some()
        || !defined_tensors(ir, op).is_empty()
        || signature.is_some_and(|ty| ty.inputs().iter().chain(ty.results()).any(|ty| ty.is_tensor()))
}

//! Giving the result of one op a new buffer, ahead of bufferization.

use terrace_dialects_bufferization::bufferization::{AllocTensor, MaterializeInDestination, ToBuffer, ToTensor};
use terrace_dialects_bufferization::one_shot::{bufferize_in_place, result_sources};
use terrace_dialects_core::{memref, require, shaped, tensor};
use terrace_dialects_linalg::linalg;
use terrace_interfaces::reify_shape;
use terrace_ir::{Attribute, DYNAMIC, Diagnostic, InsertionPoint, Op, Rewriter, Type, Value};

use super::destination::{fill_with_padding, has_no_border, interior};
use super::{CopyKind, shape_of};
use crate::atomically;
use crate::indices::dynamic_sizes;

/// What kind of buffer a result gets.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct AllocationOptions {
    /// Its memory space.
    pub memory_space: Option<Attribute>,
    /// How a tensor is copied into it.
    pub copy: CopyKind,
    /// Whether it is on the stack.
    pub on_stack: bool,
    /// Whether one on the heap is freed at the end of its block, past which the result must then not be used.
    pub deallocates: bool,
    /// Whether the op itself stays on tensors, and only its destinations are put into buffers.
    pub only_destinations: bool,
}

impl AllocationOptions {
    /// Creates a buffer for `tensor`, which is an operand or a result of `op`.
    fn allocate(self, rw: &mut Rewriter, op: Op, tensor: Value) -> Result<Value, Diagnostic> {
        let ty = tensor.ty(rw);
        require!(op, rw, ty.is_ranked_tensor(), "has a '{ty}', for which no buffer can be allocated");
        let sizes = match reify_shape(rw, tensor) {
            Some(sizes) => sizes,
            None if tensor.defining_op(rw) != Some(op) => shaped::mixed_sizes(rw, tensor),
            None => return Err(op.error(rw, "cannot compute the sizes of its result")),
        };
        let ty = Type::memref_with(shape_of(rw, tensor), ty.element_or_self(), None, self.memory_space);
        let sizes = dynamic_sizes(rw, ty, &sizes);
        if self.on_stack {
            return Ok(memref::Alloca::create(rw, ty, &sizes, &[]).memref(rw));
        }
        let buffer = memref::Alloc::create(rw, ty, &sizes, &[]).memref(rw);
        if let Some(block) = buffer.parent_block(rw).filter(|_| self.deallocates) {
            let end = block.terminator(rw).map_or(InsertionPoint::End(block), InsertionPoint::Before);
            rw.at(end, |rw| memref::Dealloc::create(rw, buffer));
        }
        Ok(buffer)
    }

    fn copy_into(self, rw: &mut Rewriter, tensor: Value, buffer: Value) {
        if self.copy == CopyKind::Materialize {
            let copy = MaterializeInDestination::create(rw, None, tensor, buffer);
            rw.set_attribute(copy, "writable", Attribute::unit());
            return;
        }
        let shape = shape_of(rw, tensor);
        let layout = Attribute::strided(DYNAMIC, &vec![DYNAMIC; shape.len()]);
        let ty = Type::memref_with(shape, tensor.ty(rw).element_or_self(), Some(layout), None);
        let source = ToBuffer::create(rw, ty, tensor);
        rw.set_attribute(source, "read_only", Attribute::unit());
        match self.copy {
            CopyKind::Linalg => _ = linalg::Copy::build(rw, source.buffer(rw), buffer),
            _ => _ = memref::Copy::create(rw, source.buffer(rw), buffer),
        }
    }
}

/// Creates a tensor of the type of `model` that is the only way to `buffer`, and may be written.
fn as_tensor(rw: &mut Rewriter, buffer: Value, model: Value) -> Value {
    let conversion = ToTensor::create(rw, model.ty(rw), buffer);
    rw.set_attribute(conversion, "restrict", Attribute::unit());
    rw.set_attribute(conversion, "writable", Attribute::unit());
    conversion.result(rw)
}

/// For an op whose result is in a new buffer anyway.
fn replace_creation(rw: &mut Rewriter, op: Op, options: AllocationOptions) -> Result<Value, Diagnostic> {
    require!(op, rw, !options.only_destinations, "has no destination");
    let result = op.result(rw, 0);
    let buffer = options.allocate(rw, op, result)?;
    if let Some(pad) = op.cast::<tensor::Pad>(rw) {
        if !has_no_border(rw, pad) {
            fill_with_padding(rw, pad, buffer);
        }
        let view = interior(rw, pad).cut(rw, op, buffer)?;
        options.copy_into(rw, pad.source(rw), view);
    } else if let Some(original) = op.cast::<AllocTensor>(rw).and_then(|op| op.copy(rw)) {
        options.copy_into(rw, original, buffer);
    }
    let tensor = as_tensor(rw, buffer, result);
    rw.replace(op, tensor);
    Ok(buffer)
}

/// Bufferizes `op`, whose destinations are in `buffers` already, and makes its results their only tensors.
fn bufferize_into(rw: &mut Rewriter, op: Op, buffers: &[Value]) -> Result<(), Diagnostic> {
    rw.position_after(op);
    rw.at(None, |rw| bufferize_in_place(rw, op))?;
    let users = buffers.iter().flat_map(|buffer| buffer.users(rw));
    for conversion in users.filter_map(|user| user.cast::<ToTensor>(rw)).collect::<Vec<_>>() {
        if conversion.is_unused(rw) {
            rw.erase(conversion);
        } else {
            let renewed = as_tensor(rw, conversion.buffer(rw), conversion.result(rw));
            rw.replace(conversion, renewed);
        }
    }
    Ok(())
}

/// Puts the results of `op` into new buffers, into which its destinations are copied first. Gives those buffers.
pub fn bufferize_to_allocation(
    rw: &mut Rewriter,
    op: Op,
    options: AllocationOptions,
) -> Result<Vec<Value>, Diagnostic> {
    atomically(rw, op, |rw| {
        if op.is::<tensor::Pad>(rw) || op.is::<AllocTensor>(rw) {
            return Ok(vec![replace_creation(rw, op, options)?]);
        }
        // A mask passes on the results of the op that it holds.
        let masked = (op.name(rw) == "vector.mask").then(|| op.region(rw, 0).ops(rw).next()).flatten();
        let writer = masked.unwrap_or(op);
        let sources = result_sources(rw, writer).filter(|sources| !sources.is_empty());
        let sources =
            sources.ok_or_else(|| op.error(rw, "has no destination that each tensor result is written to"))?;
        let touches_tensors =
            |inner: Op| inner.iter_operands(rw).chain(inner.iter_results(rw)).any(|value| value.ty(rw).is_tensor());
        let is_leaf = options.only_destinations || !writer.walk(rw).skip(1).any(touches_tensors);
        require!(op, rw, is_leaf, "holds ops on tensors, so only its destinations can be bufferized");

        let mut buffers = Vec::new();
        for source in sources {
            let tensor = source.operand.value(rw);
            let buffer = options.allocate(rw, op, tensor)?;
            if source.is_defined {
                options.copy_into(rw, tensor, buffer);
            }
            let moved = as_tensor(rw, buffer, tensor);
            rw.set_operand(writer, source.operand.position(), moved);
            buffers.push(buffer);
        }
        if !options.only_destinations {
            bufferize_into(rw, op, &buffers)?;
        }
        Ok(buffers)
    })
}

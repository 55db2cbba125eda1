//! Memory on the heap, on the stack and in globals.

use terrace_dialects_core::memref::{self, has_identity_layout};
use terrace_dialects_llvm::llvm::{self, Linkage, pointer_type};
use terrace_ir::{Attribute, DYNAMIC, InsertionPoint, List, Op, Rewriter, Rewritten, Type, Value, Visibility};
use terrace_passes::{Converted, Refusal};

use super::descriptor::{View, merge, pointer_into, pointers, row_major};
use crate::emitter::Emitter;
use crate::formula::evaluate;
use crate::patterns::Patterns;
use crate::types::{address_space, nested_arrays};

/// What `malloc` aligns to.
const HEAP_ALIGNMENT: i64 = 16;
/// Stands for the allocated pointer of a global, so that freeing one is easy to recognise.
const NOT_ALLOCATED: i64 = 0xdead_beef;

pub fn populate(patterns: &mut Patterns) {
    patterns.add(on_heap);
    patterns.add(on_stack);
    patterns.add(free);
    patterns.add(scope);
    patterns.add(global);
    patterns.add(address_of_global);
}

/// The layout of an allocation, and how many elements it spans.
struct Shape {
    offset: Value,
    sizes: List<Value>,
    strides: List<Value>,
    span: Value,
}

impl Shape {
    /// `operands` are the dynamic sizes, and then the dynamic offset and strides.
    fn of(ty: Type, operands: &[Value], b: &mut Emitter) -> Result<Self, Refusal> {
        let operands = &mut operands.iter().copied();
        let sizes = merge(ty.shape().unwrap_or_default(), operands, b);
        let Some((strides, offset)) = ty.strides_and_offset().filter(|_| !has_identity_layout(ty)) else {
            let (strides, span) = row_major(&sizes, b);
            return Ok(Self { offset: b.index(0), sizes, strides, span });
        };
        let is_dynamic = offset == DYNAMIC || strides.contains(&DYNAMIC);
        if is_dynamic && ty.layout().and_then(Attribute::as_strided).is_none() {
            return Err("a layout with symbols must be written as 'strided<…>'".into());
        }
        let (offset, strides) = (merge(&[offset], operands, b)[0], merge(&strides, operands, b));
        let span = evaluate(b, &[&[offset], &sizes[..], &strides[..]].concat(), |x| {
            let ((sizes, strides), one, zero) = (x[1..].split_at(sizes.len()), x[0].int(1), x[0].int(0));
            let reaches =
                sizes.iter().zip(strides).map(|(&size, &stride)| ((size - one) * stride).with("intr.smax", zero));
            reaches.fold(x[0] + one, |span, reach| span + reach)
        });
        Ok(Self { offset, sizes, strides, span })
    }

    fn replace(self, op: Op, [allocated, aligned]: [Value; 2], b: &mut Emitter) -> Converted {
        let Self { offset, sizes, strides, .. } = self;
        let descriptor = View { allocated, aligned, offset, sizes, strides }.pack(op.result(b, 0).ty(b), b);
        Ok(b.replace(op, descriptor))
    }
}

/// The alignment that LLVM assumes for a vector, if `element` holds vectors.
fn vector_alignment(element: Type, b: &Emitter) -> Option<i64> {
    let lanes = element.shape().filter(|_| element.is_vector())?.last().copied().unwrap_or(1) as u64;
    let bits = lanes.checked_mul(b.convert(element.element_or_self()).bit_width().unwrap_or(64).into())?;
    Some(bits.div_ceil(8).next_power_of_two() as i64)
}

fn heap_function(b: &Emitter, of_c: &'static str, generic: &'static str) -> &'static str {
    if b.settings.generic_functions { generic } else { of_c }
}

fn in_space(pointer: Value, ty: Type, b: &mut Emitter) -> Value {
    if pointer.ty(b) == ty { pointer } else { b.emit("addrspacecast", ty, &[pointer]) }
}

fn on_heap(op: memref::Alloc, operands: &[Value], b: &mut Emitter) -> Converted {
    let ty = op.memref(b).ty(b);
    let (shape, element) = (Shape::of(ty, operands, b)?, ty.element_or_self());
    let size = b.byte_size(b.convert(element), shape.span);
    let alignment = op.alignment(b).max(vector_alignment(element, b).filter(|&natural| natural > HEAP_ALIGNMENT));
    let allocate = heap_function(b, "malloc", "_mlir_memref_to_llvm_alloc");
    // How far `number` is below the next multiple of `alignment`.
    let gap = |number: Value, alignment: i64, b: &mut Emitter| {
        evaluate(b, &[number], |x| (x[0].int(0) - x[0]) & x[0].int(alignment - 1))
    };
    let pair = if b.settings.aligned_alloc {
        let alignment = alignment.unwrap_or(1).max(HEAP_ALIGNMENT);
        let padding = gap(size, alignment, b);
        let arguments = [b.index(alignment), b.apply("add", &[size, padding])];
        let allocate = heap_function(b, "aligned_alloc", "_mlir_memref_to_llvm_aligned_alloc");
        [b.ask_library(allocate, pointer_type(), &arguments)?; 2]
    } else if let Some(alignment) = alignment {
        let padded = evaluate(b, &[size], |x| x[0] + x[0].int(alignment));
        let start = b.ask_library(allocate, pointer_type(), &[padded])?;
        let address = b.emit("ptrtoint", b.settings.index, &[start]);
        let padding = gap(address, alignment, b);
        [start, b.advance(start, Type::int(8), padding)]
    } else {
        [b.ask_library(allocate, pointer_type(), &[size])?; 2]
    };
    let pair = pair.map(|pointer| in_space(pointer, pointer_into(ty), b));
    shape.replace(*op, pair, b)
}

fn on_stack(op: memref::Alloca, operands: &[Value], b: &mut Emitter) -> Converted {
    let (ty, alignment) = (op.memref(b).ty(b), op.alignment(b));
    let (shape, element) = (Shape::of(ty, operands, b)?, b.convert(ty.element_or_self()));
    let room = llvm::Alloca::create(b, pointer_into(ty), shape.span, element);
    let alignment = alignment.map(|given| given.max(vector_alignment(ty.element_or_self(), b).unwrap_or(1)));
    room.set_alignment(b, alignment);
    shape.replace(*op, [room.res(b); 2], b)
}

fn free(op: memref::Dealloc, operands: &[Value], b: &mut Emitter) -> Converted {
    let [allocated, _] = pointers(operands[0], op.memref(b).ty(b), b);
    let allocated = in_space(allocated, pointer_type(), b);
    b.call_library(heap_function(b, "free", "_mlir_memref_to_llvm_free"), None, &[allocated])?;
    Ok(b.erase(op))
}

fn scope(op: memref::AllocaScope, _: &[Value], b: &mut Emitter) -> Converted {
    Ok(inline_alloca_scope(op, b).ok_or("it has no body")?)
}

/// Puts the body in the place of `op`, between saving and restoring the stack.
pub fn inline_alloca_scope(op: memref::AllocaScope, rw: &mut Rewriter) -> Option<Rewritten> {
    let body = op.body_region(rw).entry_block(rw)?;
    let exit = body.terminator(rw)?;
    let (saved, results) = (llvm::IntrStacksave::create(rw, pointer_type()).res(rw), exit.operands(rw));
    rw.erase(exit);
    rw.inline_block(body, InsertionPoint::Before(*op), &[]);
    llvm::IntrStackrestore::create(rw, saved);
    Some(rw.replace(op, results))
}

fn global(op: memref::Global, _: &[Value], b: &mut Emitter) -> Converted {
    let (memref, name, initial) = (op.type_(b), op.sym_name(b), op.initial_value(b));
    b.require_types(&[memref])?;
    if !has_identity_layout(memref) {
        return Err("a global must be laid out in row-major order".into());
    }
    let ty = nested_arrays(memref.shape().unwrap_or_default(), b.convert(memref.element_or_self()));
    let is_local = op.visibility(b) != Visibility::Public && initial.is_some();
    let (is_constant, alignment) = (op.constant(b), op.alignment(b));
    let new = llvm::Global::create(b, name, ty, if is_local { Linkage::Private } else { Linkage::External });
    new.set_constant(b, is_constant);
    new.set_alignment(b, alignment);
    new.set_addr_space(b, address_space(memref).unwrap_or(0));
    match initial {
        Some(initial) if initial.is_unit() => {
            let region = new.initializer(b);
            let block = b.append_block(region, &[]);
            b.position_at_end(block);
            let anything = b.emit("mlir.undef", ty, &[]);
            llvm::Return::create(b, Some(anything));
        }
        _ => {
            let elements = initial.map(Attribute::stored_elements);
            let only = elements.and_then(Attribute::as_dense).filter(|_| memref.rank() == Some(0));
            new.set_value(b, only.map(|dense| dense.get(0)).or(elements));
        }
    }
    Ok(b.replace(op, new))
}

fn address_of_global(op: memref::GetGlobal, _: &[Value], b: &mut Emitter) -> Converted {
    let (ty, name) = (op.result(b).ty(b), op.name(b));
    if !has_identity_layout(ty) {
        return Err("a global must be laid out in row-major order".into());
    }
    let (aligned, mark) = (llvm::AddressOf::create(b, pointer_into(ty), name).res(b), b.index(NOT_ALLOCATED));
    let allocated = b.emit("inttoptr", pointer_into(ty), &[mark]);
    let descriptor = View::fixed(ty, allocated, aligned, b).pack(ty, b);
    Ok(b.replace(op, descriptor))
}

//! Memory that outlasts calls.

use std::sync::Arc;

use cranelift_codegen::ir::InstBuilder;
use terrace_dialects_core::memref;
use terrace_interpreter::{ScalarType, place_elements};
use terrace_ir::{Attribute, Blob, Ir, Op, Type, TypedOp, Value};
use terrace_runtime::native::{Global, Process, Service};
use terrace_runtime::{Buffer, Layout};

use super::allocation::alignment;
use super::{MemRef, Parts, Rule, Translator, element_size};
use crate::program::Compiled;
use crate::repr::WORD;
use crate::translate::values::CONSTANT_MEMORY;

/// A smaller constant is copied, and so is aligned.
const SMALLEST_SHARED: usize = 4096;
const LEAST_ALIGNMENT: usize = 64;

pub(super) const RULES: &[Rule] = &[Rule(memref::GetGlobal::NAME, get_global)];

fn get_global(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (result, global) = (op.result(t.ir, 0), t.resolve(memref::GetGlobal::wrap(op).name(t.ir))?);
    if !t.program.globals.contains_key(&global) {
        let (memory, origin) = create(t, memref::Global::wrap(global)).map_err(|error| global.error(t.ir, error))?;
        t.program.globals.insert(global, (t.program.image.globals.len(), origin));
        t.program.image.globals.push(memory);
        t.program.image.keeps_allocations |= result
            .ty(t.ir)
            .element_type()
            .is_some_and(|element| element.is_memref() || element.as_function().is_some());
    }
    let (number, origin) = t.program.globals[&global];
    let table = t.b.ins().load(WORD, CONSTANT_MEMORY, t.process, Process::GLOBALS);
    let extent = t.b.ins().load(WORD, CONSTANT_MEMORY, table, 8 * number as i32);
    let start = t.extent_start(extent);
    let data = t.b.ins().iadd_imm_u(start, origin as i64);
    t.allocations.note_whole_and_live(result, !matches!(t.program.image.globals[number], Global::Constant(_)));
    let memref = t.unallocated(result.ty(t.ir), &[], &[])?;
    Ok(t.result(&MemRef { extent, data, ..memref }))
}

/// Gives the global's memory, and the byte of it that positions count from.
fn create(t: &Translator, global: memref::Global) -> Result<(Global, usize), String> {
    let (ty, (layout, elements)) = (global.type_(t.ir), global.storage(t.ir)?);
    let (origin, after) = layout.allocation(element_size(ty))?;
    let (size, alignment) = (origin.saturating_add(after), alignment(t.ir, *global).max(LEAST_ALIGNMENT));
    let Some(elements) = elements else { return Ok((Global::Variable { size, alignment, contents: None }, origin)) };
    let may_share = global.constant(t.ir) && size >= SMALLEST_SHARED && layout == Layout::row_major(&layout.sizes);
    let is_usable = |blob: &Blob| blob.len() == size && is_aligned_enough(t.ir, global, blob);
    if let Some(blob) = may_share.then(|| stored_bytes(elements, ty)).flatten().filter(is_usable) {
        return Ok((Global::Constant(Arc::new(blob)), 0));
    }
    let mut contents = Buffer::zeroed(size, alignment)?;
    place_elements(elements, &layout, element_size(ty), &mut contents, origin)?;
    Ok((Global::Variable { size, alignment, contents: Some(contents) }, origin))
}

/// Whether `data` can be used where it lies. A stored model keeps it at the least alignment. No program relies on the
/// alignment that bufferization gives to a tensor's constant, so that is not worth a copy of each weight.
fn is_aligned_enough(ir: &Ir, global: memref::Global, data: &[u8]) -> bool {
    let (asked, was_tensor) = (alignment(ir, *global), global.sym_name(ir).starts_with("__constant_"));
    asked <= LEAST_ALIGNMENT && (was_tensor || data.as_ptr().addr().is_multiple_of(asked))
}

/// The data of an attribute, if it keeps numbers as a memref of `ty` does.
fn stored_bytes(elements: Attribute, ty: Type) -> Option<Blob> {
    let (elements, element) = (elements.stored_elements(), ScalarType::of(ty.element_type()?)?);
    let blob = elements.as_dense().map(|dense| dense.bytes()).or_else(|| elements.blob());
    blob.filter(|_| !matches!(element, ScalarType::Int(width) if width % 8 != 0))
}

impl Translator<'_, '_> {
    /// Lets the mapped constants that `op` has read leave memory, so that they and what is made of them are never
    /// all there at once.
    pub(in crate::translate) fn release_constants(&mut self, op: Op) {
        let ir = self.ir;
        if op.has_trait(ir, terrace_ir::Trait::Terminator) || op.iter_results(ir).any(|one| one.ty(ir).is_memref()) {
            return;
        }
        let viewed =
            |value: &Value| value.defining_op(ir)?.iter_operands(ir).next().filter(|one| one.ty(ir).is_memref());
        let mut released = Vec::new();
        for operand in op.walk(ir).flat_map(|op| op.iter_operands(ir)).filter(|one| one.ty(ir).is_memref()) {
            let base = std::iter::successors(Some(operand), viewed).last().unwrap_or(operand);
            let is_outside = base.defining_op(ir).is_some_and(|one| one.parent_block(ir) == op.parent_block(ir));
            if is_outside && self.allocations.is_constant(base) && !released.contains(&base) {
                released.push(base);
                self.request(Service::Release, &[self.value(base)], &[]);
            }
        }
    }
}

//! Loads, stores and copies.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use terrace_dialects_core::memref::{self, strided_end};
use terrace_dialects_core::scf;
use terrace_interfaces::constant_int;
use terrace_ir::{Ir, Op, TypedOp, Value, list};
use terrace_runtime::native::{Extent, Service};

use super::{MEMORY, MemRef, Parts, Rule, Translator, element_repr, element_size};
use crate::program::Compiled;
use crate::repr::WORD;

pub(super) const RULES: &[Rule] = &[
    Rule(memref::Load::NAME, load),
    Rule(memref::Store::NAME, store),
    Rule(memref::Copy::NAME, copy),
    Rule(memref::DmaStart::NAME, transfer),
    // A transfer is over when `dma_start` is, and a prefetch is only a hint.
    Rule(memref::DmaWait::NAME, |_, _| Ok(Parts::new())),
    Rule(memref::Prefetch::NAME, |_, _| Ok(Parts::new())),
];

/// What is done with an element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
}

impl Access {
    /// What says why it is not allowed.
    pub fn failure(self) -> Service {
        if self == Self::Read { Service::FailAccess } else { Service::FailWrite }
    }
}

impl Translator<'_, '_> {
    /// The address of an element of `value`, which is checked to be in bounds and in live memory.
    pub(super) fn element_address(&mut self, value: Value, indices: &[Value], access: Access) -> clif::Value {
        let (memref, size) = (self.memref(value), element_size(value.ty(self.ir)));
        let position = self.checked_position(value, &memref, indices);
        let bytes = self.b.ins().imul_imm_u(position, size as i64);
        let address = self.b.ins().iadd(memref.data, bytes);
        if self.program.checked && !self.allocations.allows(value, access) {
            let bounds = self.extent_bounds(memref.extent, access);
            let is_outside = self.is_outside(bounds, address, size);
            self.fail_if(is_outside, access.failure(), &[memref.extent]);
        }
        address
    }

    fn checked_position(&mut self, value: Value, memref: &MemRef, indices: &[Value]) -> clif::Value {
        let (shape, native) = (value.ty(self.ir).shape().unwrap_or_default(), self.all_parts(indices));
        for (dimension, (&index, &size)) in native.iter().zip(&memref.sizes).enumerate() {
            if self.program.checked && !is_known_below(self.ir, indices[dimension], shape[dimension]) {
                let is_outside = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, size);
                self.fail_if(is_outside, Service::FailIndex(dimension), &[index, size]);
            }
        }
        self.position(memref, &native)
    }

    /// The start and the size of the memory of `extent` that allows `access`.
    pub(super) fn extent_bounds(&mut self, extent: clif::Value, access: Access) -> [clif::Value; 2] {
        let size = if access == Access::Read { Extent::SIZE } else { Extent::WRITABLE_SIZE };
        [self.extent_start(extent), self.b.ins().load(WORD, MEMORY, extent, size)]
    }

    /// Whether an access of `size` bytes at `address` leaves these bounds.
    pub(super) fn is_outside(&mut self, bounds: [clif::Value; 2], address: clif::Value, size: usize) -> clif::Value {
        let mut distance = self.b.ins().isub(address, bounds[0]);
        // Otherwise the element is a whole number of such elements from both ends.
        if !size.is_power_of_two() || size > 1 && self.program.retypes_memory {
            let last_byte = self.b.ins().iadd_imm_u(distance, size as i64 - 1);
            distance = self.b.ins().umax(distance, last_byte);
        }
        self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, distance, bounds[1])
    }

    pub(super) fn copy(&mut self, source: &MemRef, target: &MemRef, element_size: usize) {
        let descriptors = [self.spill_memref(source), self.spill_memref(target)];
        self.request(Service::Copy(element_size), &descriptors, &[]);
    }
}

/// Whether `index` is a constant, or the count of a loop between constants, that is at least 0 and below `size`.
fn is_known_below(ir: &Ir, index: Value, size: i64) -> bool {
    let owner = index.defining_block(ir).and_then(|block| block.parent_op(ir)?.cast::<scf::For>(ir));
    let range = match owner.filter(|owner| owner.induction_variable(ir) == index) {
        Some(owner) => constant_int(ir, owner.lower_bound(ir)).zip(constant_int(ir, owner.upper_bound(ir))),
        None => constant_int(ir, index).map(|index| (index, index.saturating_add(1))),
    };
    range.is_some_and(|(start, end)| 0 <= start && start < end && end <= size)
}

fn load(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, memref::Load::wrap(op));
    let (address, repr) =
        (t.element_address(op.memref(ir), &op.indices(ir), Access::Read), element_repr(op.memref(ir).ty(ir)));
    let parts = t.load_parts(&repr.parts(), address, 0);
    Ok(t.make_valid(repr, parts))
}

fn store(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, memref::Store::wrap(op));
    let address = t.element_address(op.memref(ir), &op.indices(ir), Access::Write);
    t.store_parts(&t.parts(op.value(ir)), address);
    Ok(Parts::new())
}

fn copy(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let descriptors = [0, 1].map(|position| t.descriptor_of(op.operand(t.ir, position)));
    Ok(t.request(Service::Copy(element_size(op.operand(t.ir, 0).ty(t.ir))), &descriptors, &[]))
}

/// Copies the whole chunks, and then what is left.
fn transfer(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let transfer = memref::DmaStart::wrap(op).transfer(t.ir);
    let (ends, counts, one) = (transfer.ends(), t.all_parts(&transfer.counts()), t.word(1));
    let strided = strided_end(t.ir, ends.map(|end| end.0)).map_err(|reason| op.error(t.ir, reason))?;
    let (stride, chunk) = if let [_, stride, chunk] = counts[..] { (stride, chunk) } else { (one, one) };
    let is_invalid = t.compare_with(IntCC::SignedLessThan, chunk, 1);
    t.fail_if(is_invalid, Service::Fail("has chunks without elements".into()), &[]);
    let (whole, rest) = (t.b.ins().sdiv(counts[0], chunk), t.b.ins().srem(counts[0], chunk));
    let [source, target] = [0, 1].map(|end| {
        let ((buffer, indices), step) = (ends[end], if end == strided { stride } else { chunk });
        let memref = t.memref(buffer);
        let offset = t.checked_position(buffer, &memref, indices);
        let chunks = MemRef { offset, sizes: list![whole, chunk], strides: list![step, one], ..memref };
        let offset = t.position(&chunks, &[whole]);
        [MemRef { offset, sizes: list![rest], strides: list![one], ..chunks }, chunks]
    });
    let size = element_size(ends[0].0.ty(t.ir));
    source.iter().zip(&target).rev().for_each(|(source, target)| t.copy(source, target, size));
    Ok(Parts::new())
}

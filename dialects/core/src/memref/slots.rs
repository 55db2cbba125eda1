//! Stack buffers as memory slots.

use terrace_dialects_base::ub;
use terrace_interfaces::{
    DestructurableAccess, DestructurableAllocation, MemorySlot, PromotableAccess, PromotableAllocation, SlotAccess,
    constant_int,
};
use terrace_ir::{Ir, List, Op, Rewriter, Type, TypedOp, Use, Value};
use terrace_irdl::Natives;

use super::{Alloca, Load, Store};
use crate::shaped::shape_of;

/// A larger buffer stays whole.
const MAX_PARTS: i64 = 16;

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn PromotableAllocation>(Alloca::NAME, &StackBuffer);
    natives.model::<dyn DestructurableAllocation>(Alloca::NAME, &StackBuffer);
    for (name, access) in [(Load::NAME, &ElementAccess { buffer: 0 }), (Store::NAME, &ElementAccess { buffer: 1 })] {
        natives.model::<dyn PromotableAccess>(name, access);
        natives.model::<dyn DestructurableAccess>(name, access);
    }
}

struct StackBuffer;

fn element_count(ir: &Ir, buffer: Value) -> Option<i64> {
    buffer.ty(ir).element_count()?.try_into().ok()
}

fn element_of(ir: &Ir, buffer: Value) -> Type {
    buffer.ty(ir).element_type().expect("a buffer has elements")
}

impl PromotableAllocation for StackBuffer {
    fn slots(&self, ir: &Ir, op: Op) -> List<MemorySlot> {
        let single = op.iter_results(ir).filter(|&buffer| element_count(ir, buffer) == Some(1));
        single.map(|pointer| MemorySlot::new(pointer, element_of(ir, pointer))).collect()
    }

    fn initial_value(&self, rw: &mut Rewriter, _: Op, slot: MemorySlot) -> Value {
        ub::Poison::create(rw, slot.content()).result(rw)
    }
}

impl DestructurableAllocation for StackBuffer {
    fn aggregates(&self, ir: &Ir, op: Op) -> List<Value> {
        // Under another layout, two indices may name one element.
        let is_split = |&buffer: &Value| {
            matches!(element_count(ir, buffer), Some(2..=MAX_PARTS)) && super::has_identity_layout(buffer.ty(ir))
        };
        op.iter_results(ir).filter(is_split).collect()
    }

    fn allocate_part(&self, rw: &mut Rewriter, _: Op, aggregate: Value, _: u64) -> Value {
        let ty = Type::memref_with(&[], element_of(rw, aggregate), None, aggregate.ty(rw).memory_space());
        Alloca::create(rw, ty, &[], &[]).memref(rw)
    }
}

/// A load or a store, whose operands are the stored value if there is one, the buffer and the indices.
struct ElementAccess {
    buffer: usize,
}

impl ElementAccess {
    fn only_addresses(&self, ir: &Ir, op: Op, pointer: Value) -> bool {
        op.iter_operands(ir).position(|operand| operand == pointer) == Some(self.buffer)
    }
}

impl PromotableAccess for ElementAccess {
    fn access(&self, ir: &Ir, op: Op, slot: MemorySlot) -> Option<SlotAccess> {
        let is_whole = element_of(ir, slot.pointer()) == slot.content();
        let access = if op.is::<Load>(ir) { SlotAccess::Load } else { SlotAccess::Store(Use::new(op, 0)) };
        (is_whole && self.only_addresses(ir, op, slot.pointer())).then_some(access)
    }
}

impl DestructurableAccess for ElementAccess {
    fn part(&self, ir: &Ir, op: Op, aggregate: Value) -> Option<u64> {
        self.only_addresses(ir, op, aggregate).then_some(())?;
        let mut indices = op.iter_operands(ir).skip(self.buffer + 1).zip(shape_of(ir, aggregate));
        indices.try_fold(0, |part: u64, (index, &size)| {
            let index = constant_int(ir, index).filter(|index| (0..size).contains(index))?;
            part.checked_mul(size as u64)?.checked_add(index as u64)
        })
    }

    fn redirect(&self, rw: &mut Rewriter, op: Op, _: Value, part: Value) {
        rw.set_operands(op, &[&op.operands(rw)[..self.buffer], &[part]].concat());
        if op.attribute(rw, "alignment").is_some() {
            rw.set_attribute(op, "alignment", None);
        }
    }
}

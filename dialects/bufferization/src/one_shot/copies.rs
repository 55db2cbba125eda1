//! The copies that let every operand be in place.

use terrace_dialects_base::arith;
use terrace_interfaces::{Folded, reify_shape};
use terrace_ir::{Attribute, DYNAMIC, Diagnostic, List, Op, Rewriter, Use, Value};

use super::interface::tensor_operands;
use super::{Analysis, BufferTypes, Facts};
use crate::bufferization::{AllocTensor, ToBuffer, dynamic_sizes};

/// A new buffer for an operand.
pub(super) struct PlannedCopy {
    operand: Use,
    /// A view of the operand that is copied instead, since it may be smaller.
    view: Option<Value>,
    has_elements: bool,
}

impl PlannedCopy {
    fn new(facts: &Facts, operand: Use, has_elements: bool) -> Self {
        let (ir, op) = (facts.ir(), operand.op());
        let view = match facts.aliases(operand)[..] {
            [only] if op.results(ir)[..] == [only.value] && !facts.writes(operand) => Some(only.value),
            _ => None,
        };
        let view = view.filter(|&view| view.ty(ir).is_ranked_tensor() && facts.sources(view).len() == 1);
        Self { operand, view, has_elements }
    }

    /// One for each operand of `ops` that is written.
    pub fn before_writes(facts: &Facts, ops: &[Op]) -> Vec<Self> {
        let ir = facts.ir();
        let is_copied = |&operand: &Use| {
            let model = facts.model(operand.op()).filter(|_| !operand.op().is::<ToBuffer>(ir));
            model.is_some_and(|model| model.writes(facts, operand) && !model.must_stay_in_place(facts, operand))
        };
        let operands = ops.iter().flat_map(|&op| tensor_operands(ir, op)).filter(is_copied);
        operands.map(|operand| Self::new(facts, operand, facts.reads(operand))).collect()
    }

    /// Those that the analysis of `ops` calls for.
    pub fn after_analysis(analysis: &Analysis, ops: &[Op]) -> Result<Vec<Self>, Diagnostic> {
        let (facts, mut copies) = (&analysis.facts, Vec::new());
        for (op, model) in ops.iter().filter_map(|&op| Some((op, facts.model(op)?))) {
            let moved = tensor_operands(facts.ir(), op).filter(|operand| !analysis.in_place.contains(operand));
            copies.extend(moved.map(|operand| Self::new(facts, operand, facts.needs_elements(operand))));
            for operand in model.further_copies(analysis, op)? {
                explain(facts, operand, |remark| {
                    remark.with_note(op.location(facts.ir()), "this op needs a buffer of its own")
                });
                copies.push(Self { operand, view: None, has_elements: true });
            }
        }
        Ok(copies)
    }

    /// Inserts it as an `alloc_tensor`, in the memory space that `types` gives the original.
    pub fn insert(self, rw: &mut Rewriter, types: &BufferTypes) -> Result<(), Diagnostic> {
        let op = self.operand.op();
        let original = self.view.unwrap_or_else(|| self.operand.value(rw));
        let ty = original.ty(rw);
        if !ty.is_ranked_tensor() {
            return Err(op.error(rw, format!("needs a copy of '{ty}', which has no rank")));
        }
        rw.focus(op);
        if self.view.is_some() {
            rw.position_after(op);
        }
        let copy = if self.has_elements {
            AllocTensor::create(rw, ty, &[], Some(original), None)
        } else {
            let sizes = sizes_of(rw, original);
            let copy = AllocTensor::create(rw, ty, &sizes, None, None);
            if let Some(like) = types.of(rw, original) {
                rw.set_attribute(copy, "memory_space", like.memory_space().unwrap_or(Attribute::i64(0)));
            }
            copy
        };
        let new = copy.result(rw);
        match self.view {
            Some(view) => drop(rw.replace_uses_if(view, new, |ir, used| {
                used.op() != *copy && !used.op().is::<terrace_dialects_core::tensor::Dim>(ir)
            })),
            None => drop(rw.set_operand(op, self.operand.position(), new)),
        }
        Ok(())
    }
}

/// The dynamic sizes of `tensor`, from the operands of its op where that can tell them.
fn sizes_of(rw: &mut Rewriter, tensor: Value) -> List<Value> {
    let ty = tensor.ty(rw);
    let Some(sizes) = reify_shape(rw, tensor) else { return dynamic_sizes(rw, tensor, ty) };
    let dynamic = sizes.into_iter().zip(ty.shape().unwrap_or_default()).filter(|&(_, &size)| size == DYNAMIC);
    dynamic.map(|(size, _): (Folded, _)| arith::index_value(rw, size)).collect()
}

/// Remarks that `operand` is copied, with what `give_reason` adds, if the options ask for that.
pub(super) fn explain(facts: &Facts, operand: Use, give_reason: impl FnOnce(Diagnostic) -> Diagnostic) {
    let (ir, op) = (facts.ir(), operand.op());
    if facts.options().explains_copies && facts.model(op).is_some() {
        let message = format!("operand #{} of '{}' gets a new buffer", operand.position(), op.name(ir));
        ir.emit(give_reason(Diagnostic::remark(op.location(ir), message)));
    }
}

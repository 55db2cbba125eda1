//! Atomic updates of an element.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use terrace_dialects_base::arith::{self, AtomicRMWKind};
use terrace_dialects_core::memref::{AtomicRMW, GenericAtomicRMW};
use terrace_ir::{Op, TypedOp, Value, list};

use super::access::Access;
use super::{MEMORY, Parts, Rule, Translator, element_repr};
use crate::program::Compiled;

pub(super) const RULES: &[Rule] = &[Rule(AtomicRMW::NAME, by_kind), Rule(GenericAtomicRMW::NAME, by_region)];

fn by_kind(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, AtomicRMW::wrap(op));
    let (operand, ty) = (t.value(op.value(ir)), op.value(ir).ty(ir));
    update(t, op.memref(ir), &op.indices(ir), |t, old| {
        let Some(tag) = combining_op(op.update_kind(ir)) else { return Ok(operand) };
        let new = t.kernels(tag, &[ty, ty], &[ty], &[old, operand]);
        Ok(new.ok_or_else(|| t.unsupported(format!("there is no atomic arithmetic on '{ty}'")))?[0])
    })
}

fn by_region(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, op) = (t.ir, GenericAtomicRMW::wrap(op));
    update(t, op.memref(ir), &op.indices(ir), |t, old| {
        Ok(t.region(op.atomic_body(ir), &[old], &op.result_types(ir))?[0])
    })
}

/// Replaces an element by what `change` makes of it, again until nothing came in between. Gives the old element.
fn update(
    t: &mut Translator,
    memref: Value,
    indices: &[Value],
    change: impl FnOnce(&mut Translator, clif::Value) -> Compiled<clif::Value>,
) -> Compiled<Parts> {
    let repr = element_repr(memref.ty(t.ir));
    if repr.parts().len() > 1 && repr.size() <= 8 {
        return Err(t.unsupported("an atomic element is a single number"));
    }
    if repr.size() > 8 {
        return Err(t.unsupported("an atomic element has 64 bits at most"));
    }
    let (ty, address) = (repr.parts()[0], t.element_address(memref, indices, Access::Write));
    let (attempt, done) = (t.block_with(&[ty.as_int()]), t.b.create_block());
    let first = t.b.ins().atomic_load(ty.as_int(), MEMORY, address);
    t.jump(attempt, &[first]);
    let expected = t.enter(attempt)[0];
    let old = t.reinterpret(ty, expected);
    let old = t.make_valid(repr, list![old]);
    let new = change(t, old[0])?;
    let new = t.reinterpret(ty.as_int(), new);
    let found = t.b.ins().atomic_cas(MEMORY, address, expected, new);
    let succeeded = t.b.ins().icmp(IntCC::Equal, found, expected);
    t.b.ins().brif(succeeded, done, &[], attempt, &[BlockArg::Value(found)]);
    t.enter(done);
    Ok(old)
}

/// The tag of the op that combines the old element with the operand; `None` if the operand replaces it.
pub(in crate::translate) fn combining_op(kind: AtomicRMWKind) -> Option<u64> {
    Some(match kind {
        AtomicRMWKind::Assign => return None,
        AtomicRMWKind::Addf => arith::AddF::TAG,
        AtomicRMWKind::Addi => arith::AddI::TAG,
        AtomicRMWKind::Andi => arith::AndI::TAG,
        AtomicRMWKind::Maximumf => arith::MaximumF::TAG,
        AtomicRMWKind::Maxnumf => arith::MaxNumF::TAG,
        AtomicRMWKind::Maxs => arith::MaxSI::TAG,
        AtomicRMWKind::Maxu => arith::MaxUI::TAG,
        AtomicRMWKind::Minimumf => arith::MinimumF::TAG,
        AtomicRMWKind::Minnumf => arith::MinNumF::TAG,
        AtomicRMWKind::Mins => arith::MinSI::TAG,
        AtomicRMWKind::Minu => arith::MinUI::TAG,
        AtomicRMWKind::Mulf => arith::MulF::TAG,
        AtomicRMWKind::Muli => arith::MulI::TAG,
        AtomicRMWKind::Ori => arith::OrI::TAG,
        AtomicRMWKind::Xori => arith::XOrI::TAG,
    })
}

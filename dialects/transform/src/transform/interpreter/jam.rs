//! Unrolling an `scf.for`, and merging the copies of its inner loops.

use rustc_hash::FxHashMap;
use terrace_dialects_base::arith;
use terrace_dialects_core::jam::jam_iterations;
use terrace_dialects_core::memref;
use terrace_dialects_core::scf::For;
use terrace_interfaces::{EffectKind, constant_int, fold_new, own_effects, underlying_buffer};
use terrace_ir::{Ir, Op, Rewriter, Rewritten, Trait, Value};

/// The memref that `op` loads from or stores to, and its first dimension that `counter` indexes.
fn access_at(ir: &Ir, op: Op, counter: Value) -> Option<(Value, usize)> {
    let first = op.is::<memref::Load>(ir).then_some(0).or(op.is::<memref::Store>(ir).then_some(1))?;
    Some((op.operand(ir, first), op.iter_operands(ir).skip(first + 1).position(|index| index == counter)?))
}

/// Whether each iteration has its own elements of every buffer that is written. Different values that are no views
/// are taken to be different buffers.
fn are_iterations_independent(ir: &Ir, op: For) -> bool {
    let mut buffers = FxHashMap::<Value, (bool, Vec<Option<(Value, usize)>>)>::default();
    for inner in op.walk(ir).filter(|inner| !inner.has_trait(ir, Trait::RecursiveMemoryEffects)) {
        let Some(effects) = own_effects(ir, inner) else { return false };
        for effect in effects {
            let Some(memref) = effect.value() else { return false };
            let (is_written, accesses) = buffers.entry(underlying_buffer(ir, memref)).or_default();
            *is_written |= effect.kind() != EffectKind::Read;
            accesses.push(access_at(ir, inner, op.induction_variable(ir)));
        }
    }
    buffers.into_iter().all(|(buffer, (is_written, accesses))| {
        let is_private = buffer.is_defined_inside(ir, *op) && buffer.defined_by::<memref::Alloc>(ir).is_some();
        !is_written || is_private || accesses.iter().all(|access| access.is_some() && *access == accesses[0])
    })
}

/// Repeats the body `factor` times, or as often as it runs. That must be known, and be a multiple of the factor.
pub(super) fn unroll_and_jam(rw: &mut Rewriter, op: For, factor: u64) -> Option<Rewritten> {
    if factor == 1 || op.body(rw).ops_without_terminator(rw).next().is_none() {
        return Some(Rewritten);
    }
    let (count, step) =
        (op.trip_count(rw).filter(|&count| count > 0)?, constant_int(rw, op.step(rw)).filter(|&step| step > 0)?);
    let (factor, ty) = (factor.min(count), op.step(rw).ty(rw));
    let width = if ty.is_index() { 64 } else { ty.bit_width()?.clamp(1, 64) };
    step.checked_mul(factor as i64).filter(|stride| stride >> (width - 1) == 0)?;
    let inner_loops: Vec<For> = op.walk(rw).skip(1).filter_map(|inner| inner.cast(rw)).collect();
    let is_invariant = |inner: &For| inner.iter_operands(rw).take(3).all(|bound| !bound.is_defined_inside(rw, *op));
    let can_merge =
        inner_loops.is_empty() || (inner_loops.iter().all(is_invariant) && are_iterations_independent(rw, op));
    (op.result_count(rw) == 0 && count % factor == 0 && can_merge).then_some(())?;

    let counter = op.induction_variable(rw);
    jam_iterations(rw, *op, factor, &|rw, copy| {
        let offset = arith::constant_int(rw, ty, copy * step);
        arith::AddI::create(rw, counter, offset).result(rw)
    });
    let factor = arith::constant_int(rw, ty, factor as i64);
    let stride = arith::MulI::create(rw, op.step(rw), factor);
    let stride = fold_new(rw, stride)[0];
    op.set_step(rw, stride);
    op.promote_single_iteration(rw).or(Some(Rewritten))
}

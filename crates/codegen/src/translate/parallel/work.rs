//! Whether the iterations of a loop may run on several threads, and how much work one is.

use rustc_hash::FxHashSet;
use terrace_dialects_base::func;
use terrace_dialects_core::{memref, scf};
use terrace_dialects_structured::vector;
use terrace_interfaces::{Callable, LoopBounds};
use terrace_ir::{Ir, Op};
use terrace_runtime::MathFunction;

use crate::repr::lane_count;

/// What is assumed of a loop whose bounds are not constants.
pub(super) const UNKNOWN_TRIPS: u64 = 32;
/// What is assumed of an op whose work is not in sight, in units of a plain op.
const UNKNOWN_WORK: u64 = 256;

/// Whether nothing in `op`, or in what it calls, shows the order of iterations or hands memory between threads.
pub(super) fn ignores_order(ir: &Ir, op: Op) -> bool {
    let (mut pending, mut seen) = (vec![op], FxHashSet::default());
    while let Some(scope) = pending.pop() {
        for op in scope.walk(ir) {
            let callee = op.cast::<func::Call>(ir).and_then(|call| op.resolve_name(ir, call.callee(ir)));
            let is_harmless = match callee {
                Some(callee) if has_body(ir, callee) => {
                    pending.extend(seen.insert(callee).then_some(callee));
                    true
                }
                Some(callee) => callee.symbol_name(ir).and_then(|name| MathFunction::named(name.as_str())).is_some(),
                None => is_private_to_thread(ir, op, scope),
            };
            if !is_harmless {
                return false;
            }
        }
    }
    true
}

fn has_body(ir: &Ir, function: Op) -> bool {
    function.interface::<dyn Callable>(ir).is_some_and(|callable| callable.body(ir, function).is_some())
}

fn is_private_to_thread(ir: &Ir, op: Op, scope: Op) -> bool {
    if op.is::<memref::Dealloc>(ir) {
        let allocation = op.operand(ir, 0).defined_by::<memref::Alloc>(ir);
        return allocation.is_some_and(|allocation| allocation.self_and_ancestors(ir).any(|one| one == scope));
    }
    let shows_order = op.is::<vector::Print>(ir)
        || op.is::<func::CallIndirect>(ir)
        || op.is::<memref::AtomicRMW>(ir)
        || op.is::<memref::GenericAtomicRMW>(ir);
    let stores_memrefs = op.iter_operands(ir).any(|one| one.ty(ir).element_type().is_some_and(|ty| ty.is_memref()));
    !shows_order && !stores_memrefs && !op.is::<memref::Realloc>(ir)
}

/// The iterations of a loop with constant bounds.
pub(super) fn trip_count(ir: &Ir, bounds: LoopBounds) -> Option<u64> {
    let [lower, upper, step] = bounds.parts().map(|bound| bound.constant_int(ir));
    let step = u64::try_from(step?).ok().filter(|&step| step > 0)?;
    Some(if lower? < upper? { upper?.abs_diff(lower?).div_ceil(step) } else { 0 })
}

/// A guess at the iterations of a nest.
pub(super) fn nest_trips(ir: &Ir, bounds: &[LoopBounds]) -> u64 {
    bounds.iter().map(|&bounds| trip_count(ir, bounds).unwrap_or(UNKNOWN_TRIPS)).fold(1, u64::saturating_mul)
}

/// A guess at the plain ops that run when each region of `op` does once.
pub(super) fn work_inside(ir: &Ir, op: Op) -> u64 {
    let blocks = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir));
    blocks.flat_map(|block| block.ops(ir)).map(|op| work(ir, op)).fold(0, u64::saturating_add)
}

fn work(ir: &Ir, op: Op) -> u64 {
    let trips = if let Some(op) = op.cast::<scf::For>(ir) {
        nest_trips(ir, &[op.bounds(ir)])
    } else if let Some(op) = op.cast::<scf::Parallel>(ir) {
        nest_trips(ir, &op.bounds(ir))
    } else if let Some(op) = op.cast::<scf::Forall>(ir) {
        nest_trips(ir, &op.bounds(ir))
    } else if op.is::<func::Call>(ir) || op.is::<memref::Copy>(ir) {
        return UNKNOWN_WORK;
    } else if op.is::<scf::While>(ir) {
        UNKNOWN_TRIPS
    } else {
        1
    };
    let lanes = op.iter_results(ir).map(|result| lane_count(result.ty(ir)) as u64 / 4).sum::<u64>();
    work_inside(ir, op).saturating_mul(trips).saturating_add(1 + lanes)
}

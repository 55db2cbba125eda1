//! `--affine-loop-invariant-code-motion`

use rustc_hash::FxHashMap;
use terrace_interfaces::{is_pure, own_effects};
use terrace_ir::{InsertionPoint, Ir, Op, Rewriter, Rewritten};

use super::nests::loops_inside_out;
use crate::affine::analysis::{Buffer, touches};
use crate::affine::{Access, For, If, Parallel, Prefetch};

pub(super) fn hoist_invariants(rw: &mut Rewriter, function: Op) {
    for looping in loops_inside_out(rw, function) {
        let traffic = Traffic::of(rw, looping);
        // An op with unknown effects may be a check that stops the program before the rest of the body runs.
        let always_runs = looping.trip_count(rw) > Some(0) && !traffic.0.contains_key(&(Some(Buffer::Unknown), true));
        for op in looping.body(rw).ops_without_terminator(rw).collect::<Vec<_>>() {
            if op.walk(rw).all(|inner| is_invariant(rw, inner, op, looping, &traffic))
                && (always_runs || is_pure(rw, op))
            {
                rw.step("hoist_invariant", |rw| {
                    rw.move_op(op, InsertionPoint::Before(*looping));
                    Some(Rewritten)
                });
            }
        }
    }
}

/// How many ops of a loop read and how many write each buffer, and under `None` any buffer.
struct Traffic(FxHashMap<(Option<Buffer>, bool), usize>);

impl Traffic {
    fn of(ir: &Ir, looping: For) -> Self {
        let mut counts = FxHashMap::default();
        for touch in touches(ir, *looping) {
            [Some(touch.buffer), None]
                .into_iter()
                .for_each(|buffer| *counts.entry((buffer, touch.is_write)).or_default() += 1);
        }
        Self(counts)
    }

    /// How many may write, or else read, the memory of `buffer`.
    fn count(&self, buffer: Buffer, is_write: bool) -> usize {
        let count = |buffer| self.0.get(&(buffer, is_write)).copied().unwrap_or(0);
        if buffer == Buffer::Unknown { count(None) } else { count(Some(buffer)) + count(Some(Buffer::Unknown)) }
    }
}

/// Whether `op`, which is or lies in `candidate`, does the same in each iteration, and to the same effect if only once.
fn is_invariant(ir: &Ir, op: Op, candidate: Op, looping: For, traffic: &Traffic) -> bool {
    if op
        .iter_operands(ir)
        .any(|value| value.is_defined_inside(ir, *looping) && !value.is_defined_inside(ir, candidate))
    {
        return false;
    }
    let Some(access) = Access::of(ir, op) else {
        let is_structure = op.is::<For>(ir) || op.is::<If>(ir) || op.is::<Parallel>(ir) || op.is::<Prefetch>(ir);
        return is_structure || own_effects(ir, op).is_some_and(|effects| effects.is_empty());
    };
    let buffer = Buffer::of(ir, access.memref(ir));
    traffic.count(buffer, true) == usize::from(access.is_write())
        && !(access.is_write() && traffic.count(buffer, false) > 0)
}

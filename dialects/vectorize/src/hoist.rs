//! Moving transfers that a loop repeats out of it.

use terrace_analysis::{BoundsAnalysis, Formula};
use terrace_dialects_core::{affine, memref, scf};
use terrace_dialects_structured::vector::{Transfer, TransferRead};
use terrace_interfaces::{Call, LoopLike, Relation, is_memory_effect_free, underlying_buffer};
use terrace_ir::{InsertionPoint, Ir, List, Op, Rewriter, Value};
use terrace_passes::hoist_loop_invariant_code;

/// Hoists what is invariant out of the loops inside `root`. That includes a read of a box of a buffer that the loop
/// does not write, and a read and a later write of one box, between which the loop then carries the vector.
///
/// The caller promises that buffers which are not views of one value do not overlap, that no lane which sticks out of
/// its buffer affects another, and, without `checks_trip_count`, that an empty loop's accesses would be valid.
pub fn hoist_redundant_transfers(rw: &mut Rewriter, root: Op, checks_trip_count: bool) {
    loop {
        let revision = rw.revision();
        for op in root.post_order(rw) {
            if op != root && op.interface::<dyn LoopLike>(rw).is_some() {
                hoist_loop_invariant_code(rw, op);
            }
        }
        for read in root.walk(rw).filter_map(|op| op.cast::<TransferRead>(rw)).collect::<Vec<_>>() {
            let hoist = |rw: &mut Rewriter| hoist_read(rw, read, checks_trip_count);
            while read.parent_op(rw) != Some(root) && rw.step_on("hoist_transfer", *read, hoist).is_some() {}
        }
        if rw.revision() == revision {
            return;
        }
    }
}

fn hoist_read(rw: &mut Rewriter, op: TransferRead, checks_trip_count: bool) -> Option<()> {
    let (read, base) = (Transfer::Read(op), op.base(rw));
    let looping = op.parent_op(rw).filter(|parent| parent.is::<scf::For>(rw) || parent.is::<affine::For>(rw))?;
    let model = looping.interface::<dyn LoopLike>(rw)?;
    let is_invariant = op.iter_operands(rw).all(|operand| !operand.is_defined_inside(rw, looping));
    (is_invariant && base.ty(rw).is_memref() && (!checks_trip_count || runs_at_least_once(rw, looping, model)))
        .then_some(())?;
    (!is_reached_unseen(rw, base, looping)).then_some(())?;
    let others: Vec<Op> =
        accesses(rw, base).into_iter().filter(|&user| user != *op && looping.contains(rw, user)).collect();
    if others.iter().all(|other| other.is::<TransferRead>(rw)) {
        rw.move_op(op, InsertionPoint::Before(looping));
        return Some(());
    }
    let pairs_with = |write: &Transfer| {
        let is_later = write.parent_block(rw) == op.parent_block(rw) && op.is_before(rw, **write);
        let is_alike =
            write.base(rw) == base && write.has_box_of(rw, read) && !write.is_masked(rw) && !read.is_masked(rw);
        matches!(write, Transfer::Write(_)) && is_later && is_alike
    };
    let write = others.iter().filter_map(|&other| Transfer::of(rw, other)).find(pairs_with)?;
    for &other in others.iter().filter(|&&other| other != *write) {
        Transfer::of(rw, other).filter(|&other| other.base(rw) == base && are_disjoint(rw, write, other))?;
    }
    rw.move_op(op, InsertionPoint::Before(looping));
    let vector = op.vector(rw);
    let carry = &mut |rw: &mut Rewriter, carried: &[Value]| {
        rw.replace_uses_if(vector, carried[0], |ir, used| {
            carried[0].parent_region(ir).is_some_and(|body| body.ancestor_of(ir, used.op()).is_some())
        });
        List::from_elem(write.vector(rw), 1)
    };
    let looping = model.add_carried_values(rw, looping, &[vector], carry).expect("a 'for' can carry values");
    rw.move_op(*write, InsertionPoint::after(rw, looping));
    let last = looping.result(rw, looping.result_count(rw) - 1);
    rw.set_operand(*write, 0, last);
    Some(())
}

fn runs_at_least_once(rw: &mut Rewriter, looping: Op, model: &dyn LoopLike) -> bool {
    let bounds = model.bounds(rw, looping).filter(|_| !model.has_unsigned_bounds(rw, looping));
    model.trip_count(rw, looping).is_some_and(|count| count > 0)
        || bounds.is_some_and(|bounds| {
            BoundsAnalysis::ask(rw, |facts, ir| facts.proves(ir, bounds[0].lower(), Relation::Less, bounds[0].upper()))
        })
}

/// Whether `looping` may reach `buffer` without naming it: through another `get_global`, its own or a callee's.
fn is_reached_unseen(ir: &Ir, buffer: Value, looping: Op) -> bool {
    let Some(global) = underlying_buffer(ir, buffer).defined_by::<memref::GetGlobal>(ir) else { return false };
    let is_namesake = |operand: Value| {
        let other = underlying_buffer(ir, operand).defined_by::<memref::GetGlobal>(ir);
        other.is_some_and(|other| other != global && other.name(ir) == global.name(ir))
    };
    looping.walk(ir).any(|op| op.interface::<dyn Call>(ir).is_some() || op.iter_operands(ir).any(is_namesake))
}

/// The ops with effects that use `buffer`, what it views, or a value that comes from those.
fn accesses(ir: &Ir, buffer: Value) -> Vec<Op> {
    let (mut aliases, mut accesses, mut next): (Vec<Value>, _, _) =
        (vec![underlying_buffer(ir, buffer)], Vec::new(), 0);
    while let Some(&alias) = aliases.get(next) {
        for user in alias.users(ir) {
            // A terminator may pass it to the results or the regions of the op around it.
            let holder =
                user.parent_op(ir).filter(|_| user.has_trait(ir, terrace_ir::Trait::Terminator)).unwrap_or(user);
            let arguments = holder
                .regions(ir)
                .into_iter()
                .filter(|_| !holder.has_trait(ir, terrace_ir::Trait::IsolatedFromAbove))
                .flat_map(|region| region.arguments(ir));
            for derived in holder.iter_results(ir).chain(arguments).filter(|value| value.ty(ir).is_memref()) {
                if !aliases.contains(&derived) {
                    aliases.push(derived);
                }
            }
            accesses.extend(Some(user).filter(|&user| !is_memory_effect_free(ir, user)));
        }
        next += 1;
    }
    accesses
}

/// Whether two transfers on one buffer are known to touch different elements.
fn are_disjoint(rw: &mut Rewriter, a: Transfer, b: Transfer) -> bool {
    BoundsAnalysis::ask(rw, |facts, ir| {
        let mut precedes = |first: Transfer, second: Transfer, dim: usize| {
            let (extent, start) = (first.extents(ir)[dim], Formula::from(first.indices(ir)[dim]));
            !extent.is_scalable && facts.proves(ir, start + extent.size, Relation::AtMost, second.indices(ir)[dim])
        };
        (0..a.indices(ir).len()).any(|dim| precedes(a, b, dim) || precedes(b, a, dim))
    })
}

//! `--affine-loop-unroll-jam`

use terrace_ir::{Ir, List, Op, Rewriter, Rewritten, TypedOp, Value};
use terrace_passes::{Options, Pass};

use super::nests::{
    has_bounds_from_outside, loops_inside_out, offset_from, ordered_touches, remark, remark_dependence,
};
use super::unroll::{split_off_remainder, unrolled_step};
use crate::affine::For;
use crate::affine::analysis::{Dependence, Direction, find_conflict};
use crate::jam::jam_iterations;

pub(super) fn pass(options: &mut Options) -> impl Pass + use<> {
    let factor = options.get("unroll-jam-factor", 4u32, "How many iterations of the outer loop run together");
    if factor == 0 {
        options.reject("option 'unroll-jam-factor' must be positive");
    }
    super::infallible(move |rw: &mut Rewriter, function: Op| {
        let first = function.regions(rw).first().and_then(|body| body.entry_block(rw)?.first_op(rw));
        if let Some(op) = first.and_then(|op| op.cast::<For>(rw)) {
            rw.focus(op);
            rw.step("unroll_and_jam", |rw| unroll_and_jam(rw, op, factor.into()));
        }
    })
}

/// Unrolls `op` and merges the copies of its inner loops, unless a dependence forbids that.
pub fn unroll_and_jam(rw: &mut Rewriter, op: For, factor: u64) -> Option<Rewritten> {
    if factor == 1 {
        return op.promote_single_iteration(rw);
    }
    let new_step = unrolled_step(rw, op, factor).filter(|_| is_legal(rw, op))?;
    split_off_remainder(rw, op, factor as i64);
    let (count, step) = (op.induction_variable(rw), op.step(rw));
    jam_iterations(rw, *op, factor, &|rw, copy| offset_from(count, copy * step).create_apply(rw));
    op.set_step(rw, new_step);
    op.promote_single_iteration(rw).or(Some(Rewritten))
}

fn is_legal(ir: &Ir, op: For) -> bool {
    let touches = ordered_touches(ir, op);
    if op.result_count(ir) > 0 {
        remark(ir, op, "not unrolled and jammed: each iteration needs the values that the one before it carries");
    } else if !loops_inside_out(ir, *op).into_iter().all(|inner| has_bounds_from_outside(ir, inner, op)) {
        remark(ir, op, "not unrolled and jammed: the bounds of an inner loop change within the nest");
    } else if let Some(pair) = find_conflict(&touches, &touches, |first, second| is_reversed(ir, op, first, second)) {
        remark_dependence(ir, op, "not unrolled and jammed", pair);
    } else {
        return true;
    }
    false
}

/// The ops that hold `op`, from a child of `outer` down to the first that is not a loop.
fn path(ir: &Ir, outer: For, op: Op) -> List<Op> {
    let mut path: List<Op> = op.self_and_ancestors(ir).take_while(|&holder| holder != *outer).collect();
    path.reverse();
    path.truncate(path.iter().take_while(|holder| holder.is::<For>(ir)).count() + 1);
    path
}

/// Whether `second` in a later iteration of `outer` may come to run before `first` in an earlier one.
fn is_reversed(ir: &Ir, outer: For, first: Op, second: Op) -> bool {
    let (ours, theirs) = (path(ir, outer, first), path(ir, outer, second));
    let shared = ours.iter().zip(&theirs).take_while(|(ours, theirs)| ours == theirs && ours.is::<For>(ir)).count();
    let counts: List<Value> = ours[..shared].iter().map(|&inner| For::wrap(inner).induction_variable(ir)).collect();
    let (ours, theirs) = (ours[shared], theirs[shared]);
    let mut between = std::iter::successors(Some(theirs), |&op| op.next(ir).filter(|_| op != ours));
    let is_in_earlier_run = theirs.is_before(ir, ours) && between.any(|op| op.is::<For>(ir));
    let mut dependence = Dependence::new(ir, (first, *outer), (second, *outer));
    (0..shared + usize::from(is_in_earlier_run)).any(|depth| {
        let inner = counts.iter().take(depth + 1).enumerate();
        let inner =
            inner.map(|(at, &count)| (count, count, if at < depth { Direction::Same } else { Direction::Backward }));
        dependence.may_have(inner.chain([(
            outer.induction_variable(ir),
            outer.induction_variable(ir),
            Direction::Forward,
        )]))
    })
}

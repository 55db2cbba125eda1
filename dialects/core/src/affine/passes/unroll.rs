//! `--affine-loop-unroll`

use terrace_ir::{InsertionPoint, Ir, Mapping, Op, Rewriter, Rewritten, TypedOp};
use terrace_passes::{Options, Pass};

use super::nests::{loops_inside_out, offset_from, remark, trip_count_is_multiple};
use crate::affine::For;
use crate::affine::analysis::is_never_negative;

/// No loop is unrolled into more ops than this.
const MAX_UNROLLED_OPS: u64 = 1 << 20;

#[derive(Clone, Copy)]
struct Unroller {
    /// `None` to unroll fully.
    factor: Option<u64>,
    up_to_factor: bool,
    repetitions: u32,
    full_threshold: Option<u64>,
    unrolls_remainder: bool,
}

pub(super) fn pass(options: &mut Options) -> impl Pass + use<> {
    let factor =
        options.get("unroll-factor", 4i64, "How many copies of the body a loop gets, or -1 to unroll it fully");
    if factor == 0 || factor < -1 {
        options.reject(format!("option 'unroll-factor' must be positive or -1, not {factor}"));
    }
    let unroller = Unroller {
        factor: factor.try_into().ok(),
        up_to_factor: options.get("unroll-up-to-factor", false, "Fully unroll a loop that is shorter than the factor"),
        repetitions: options.get("unroll-num-reps", 1, "How often the innermost loops are unrolled"),
        full_threshold: options.optional("unroll-full-threshold", "With a factor of -1, unroll every loop this short"),
        unrolls_remainder: options.get("cleanup-unroll", false, "Fully unroll a loop that the factor does not divide"),
    };
    super::infallible(move |rw: &mut Rewriter, root: Op| unroller.run(rw, root))
}

impl Unroller {
    fn run(self, rw: &mut Rewriter, root: Op) {
        let threshold = self.full_threshold.filter(|_| self.factor.is_none());
        for _ in 0..if threshold.is_some() { 1 } else { self.repetitions } {
            let mut loops = loops_inside_out(rw, root);
            loops.retain(|op| match threshold {
                Some(threshold) => op.trip_count(rw).is_some_and(|count| count <= threshold),
                None => !op.walk(rw).skip(1).any(|inner| inner.is::<For>(rw)),
            });
            let unroll = |op: &For| {
                rw.focus(*op);
                rw.step("unroll", |rw| unroll_by(rw, *op, self.factor_for(rw, *op)?)).is_some()
            };
            if loops.into_iter().filter(unroll).count() == 0 {
                break;
            }
        }
    }

    fn factor_for(self, ir: &Ir, op: For) -> Option<u64> {
        let count = op.trip_count(ir);
        match self.factor {
            Some(factor) if self.up_to_factor => Some(count.map_or(factor, |count| count.min(factor))),
            Some(factor) if !self.unrolls_remainder || trip_count_is_multiple(ir, op, factor as i64) => Some(factor),
            _ => count,
        }
    }
}

/// The step of `op` once it does `factor` iterations at a time, if it can be made to.
pub(super) fn unrolled_step(ir: &Ir, op: For, factor: u64) -> Option<i64> {
    let size = op.body(ir).walk(ir).count() as u64 - 1;
    if size == 0 || factor < 2 || op.step(ir) < 1 || op.trip_count(ir).is_some_and(|count| count < factor) {
        return None;
    }
    if size.saturating_mul(factor) > MAX_UNROLLED_OPS {
        remark(ir, op, &format!("not unrolled: {factor} copies of the body would be more than {MAX_UNROLLED_OPS} ops"));
        return None;
    }
    let has_plain_bounds = op.lower_bound_map(ir).result_count() == 1 && op.upper_bound_map(ir).result_count() == 1;
    (has_plain_bounds || trip_count_is_multiple(ir, op, factor as i64))
        .then(|| op.step(ir).checked_mul(factor as i64))?
}

/// Makes the trip count a multiple of `factor`, by leaving the last iterations to a copy of the loop.
pub(super) fn split_off_remainder(rw: &mut Rewriter, op: For, factor: i64) {
    let Some(counts) = op.trip_counts(rw).filter(|_| !trip_count_is_multiple(rw, op, factor)) else { return };
    let (lower, both) = (op.lower_bound(rw), op.lower_bound(rw).concat(&counts));
    let (start, count) = (both.results()[0], both.results()[1]);
    let split = both.with_results([start + (count - count % factor) * op.step(rw)]).normalized(rw);
    let remainder = For::wrap(rw.at(InsertionPoint::after(rw, *op), |rw| rw.clone_op(op, &mut Mapping::new())));
    for (old, new) in op.results(rw).into_iter().zip(remainder.results(rw)) {
        rw.replace_all_uses(old, new);
    }
    remainder.set_inits(rw, &op.results(rw));
    // If the bounds cross, the split lies below the upper one, and the remainder must still not run.
    let start = if is_never_negative(rw, *op, &counts) { split.clone() } else { split.concat(&lower).canonical(rw) };
    remainder.set_lower_bound(rw, &start);
    remainder.promote_single_iteration(rw);
    op.set_upper_bound(rw, &split);
}

/// Repeats the body `factor` times, with a second loop for the remainder. The insertion point must be at `op`.
pub fn unroll_by(rw: &mut Rewriter, op: For, factor: u64) -> Option<Rewritten> {
    if factor == 1 {
        return op.promote_single_iteration(rw);
    }
    let (old_step, new_step) = (op.step(rw), unrolled_step(rw, op, factor)?);
    split_off_remainder(rw, op, factor as i64);
    let (count, last) = (op.induction_variable(rw), op.terminator(rw));
    let (body, is_counted): (Vec<_>, _) = (op.body(rw).ops_without_terminator(rw).collect(), !count.is_unused(rw));
    let mut carried = last.operands(rw);
    rw.position_before(last);
    for copy in 1..factor as i64 {
        let mut mapping = Mapping::new();
        mapping.map_all(&op.iter_args(rw), &carried);
        if is_counted {
            mapping.map(count, offset_from(count, copy * old_step).create_apply(rw));
        }
        body.iter().for_each(|&original| _ = rw.clone_op(original, &mut mapping));
        carried = mapping.values(&last.operands(rw));
    }
    rw.set_operands(last, &carried);
    op.set_step(rw, new_step);
    op.promote_single_iteration(rw).or(Some(Rewritten))
}

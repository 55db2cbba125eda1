//! `--affine-loop-normalize`

use terrace_ir::{AffineExpr, Attribute, Block, List, Op, Rewriter, Rewritten, Value};
use terrace_passes::{Options, Pass};

use super::nests::is_normalized;
use crate::affine::{AppliedMap, For, Parallel};

pub(super) fn pass(options: &mut Options) -> impl Pass + use<> {
    let promotes = options.get("promote-single-iter", false, "Replace a loop that runs once with its body");
    super::infallible(move |rw: &mut Rewriter, root: Op| {
        for op in root.post_order(rw) {
            if let Some(counting) = op.cast::<For>(rw) {
                rw.focus(op);
                let promoted = rw
                    .step("promote_single_iteration", |rw| promotes.then(|| counting.promote_single_iteration(rw))?);
                promoted.or_else(|| rw.step("normalize_for", |rw| normalize_for(counting, rw)));
            } else if let Some(parallel) = op.cast(rw) {
                rw.focus(op);
                rw.step("normalize_parallel", |rw| normalize_parallel(parallel, rw));
            }
        }
    })
}

/// `start + count * step`
fn scaled(start: &AppliedMap, count: Value, step: i64) -> AppliedMap {
    let steps = AffineExpr::dim(start.map().dim_count()) * step;
    AppliedMap::from_parts(&[start.results()[0] + steps], &[start.dims(), &[count]].concat(), start.symbols())
}

/// Makes the users of each count use its map instead, which is applied at the start of `body`.
fn recompute(rw: &mut Rewriter, body: Block, counts: impl IntoIterator<Item = (Value, AppliedMap)>) {
    rw.position_at_start(body);
    for (count, map) in counts {
        let old_count = map.create_apply(rw);
        rw.replace_uses_if(count, old_count, |ir, user| Some(user.op()) != old_count.defining_op(ir));
    }
}

fn normalize_for(op: For, rw: &mut Rewriter) -> Option<Rewritten> {
    let counts = op.trip_counts(rw).filter(|_| !is_normalized(rw, op))?;
    let count = op.induction_variable(rw);
    recompute(rw, op.body(rw), [(count, scaled(&op.lower_bound(rw), count, op.step(rw)).canonical(rw))]);
    op.set_lower_bound(rw, &AppliedMap::constant(0));
    op.set_upper_bound(rw, &counts);
    Some(op.set_step(rw, 1))
}

fn normalize_parallel(op: Parallel, rw: &mut Rewriter) -> Option<Rewritten> {
    let (ranges, both) = (op.ranges(rw), op.upper_bounds(rw).concat(&op.lower_bounds(rw)));
    let is_plain = both.results().len() == 2 * ranges.len() && ranges.iter().all(|&(.., step)| step > 0);
    if !is_plain || ranges.iter().all(|(lower, _, step)| lower.map().as_single_constant() == Some(0) && *step == 1) {
        return None;
    }
    let counts = op.body(rw).arguments(rw).into_iter().zip(&ranges);
    recompute(rw, op.body(rw), counts.map(|(count, (lower, _, step))| (count, scaled(lower, count, *step))));
    let (ends, starts) = both.results().split_at(ranges.len());
    let spans = both.with_results(ends.iter().zip(starts).map(|(&end, &start)| end - start)).normalized(rw);
    let trips = spans.with_results(spans.results().iter().zip(&ranges).map(|(span, &(.., step))| span.ceil_div(step)));
    op.set_bounds(rw, &AppliedMap::from_parts(&vec![0.into(); ranges.len()], &[], &[]), &trips);
    Some(op.set_steps(rw, &List::from_elem(Attribute::i64(1), ranges.len())))
}

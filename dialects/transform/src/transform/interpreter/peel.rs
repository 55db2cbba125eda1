//! `transform.loop.peel`

use terrace_analysis::{BoundsAnalysis, Formula};
use terrace_dialects_base::arith;
use terrace_dialects_core::{affine, scf};
use terrace_interfaces::{Folded, Relation};
use terrace_ir::{AffineExpr, InsertionPoint, Ir, List, Rewriter, TypedOp, Value};
use terrace_irdl::Natives;

use super::unroll::{continue_after, known};
use super::{Outcome, State, define_transform};
use crate::transform::Peel;

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, peel);
}

/// Where the first iteration ends, or the partial last one starts. `None` if it is known that there is no such one.
fn peeling_point(rw: &mut Rewriter, op: scf::For, peels_front: bool) -> Option<Value> {
    let bounds = [op.lower_bound(rw), op.upper_bound(rw), op.step(rw)];
    let [lower, upper, step] = bounds.map(|bound| known(rw, bound).map(i128::from));
    let is_needless = match (lower, upper, step) {
        (Some(lower), Some(upper), Some(step)) if peels_front => upper - lower <= step,
        (Some(lower), Some(upper), Some(step)) => step <= 1 || upper <= lower || (upper - lower) % step == 0,
        _ => !peels_front && step.is_some_and(|step| step <= 1),
    };
    (!is_needless).then_some(())?;
    let is_ordered = BoundsAnalysis::new().proves(rw, bounds[0], Relation::AtMost, bounds[1]);
    let end = if is_ordered { bounds[1] } else { arith::MaxSI::create(rw, bounds[0], bounds[1]).result(rw) };
    let [lower, upper, step] = [0, 1, 2].map(AffineExpr::symbol);
    let point = if peels_front { lower + step } else { upper - (upper - lower) % step };
    let point = affine::folded_expr(rw, point, &[bounds[0], end, bounds[2]].map(Folded::from));
    let point = arith::index_value(rw, point);
    let may_overshoot = peels_front && known(rw, point).zip(known(rw, end)).is_none();
    Some(if may_overshoot { arith::MinSI::create(rw, point, end).result(rw) } else { point })
}

/// The position of the result of `min` that is always its least, given that `least` is at most `other`.
fn least_result(ir: &Ir, min: affine::Min, least: &Formula, other: &Formula) -> Option<usize> {
    let (applied, mut bounds) = (affine::applied_maps(ir, *min).pop()?, BoundsAnalysis::new());
    let results = Formula::results_of(applied.map(), applied.operands());
    let mut holds =
        |result: &Formula, relation, limit: &Formula| bounds.proves(ir, result.clone(), relation, limit.clone());
    let position = results.iter().position(|result| holds(result, Relation::Equal, least))?;
    let is_no_less = |result| holds(result, Relation::AtLeast, least) || holds(result, Relation::AtLeast, other);
    results.iter().all(is_no_less).then_some(position)
}

/// min(step, end - i) => step in a loop of whole steps up to `end`, and end - i in the one that is left.
fn resolve_minima(rw: &mut Rewriter, op: scf::For, end: Value, has_whole_steps: bool) {
    let (step, rest) = (Formula::from(op.step(rw)), Formula::from(end) - op.induction_variable(rw));
    let (least, other) = if has_whole_steps { (&step, &rest) } else { (&rest, &step) };
    for min in op.walk(rw).filter_map(|inner| inner.cast::<affine::Min>(rw)).collect::<Vec<_>>() {
        let Some(position) = least_result(rw, min, least, other) else { continue };
        let operands: List<Folded> = min.iter_operands(rw).map(Folded::from).collect();
        let value = rw.at(InsertionPoint::Before(*min), |rw| {
            let folded = affine::folded_apply(rw, min.map(rw).sub_map([position]), &operands);
            arith::index_value(rw, folded)
        });
        rw.replace(min, value);
    }
}

fn peel(op: Peel, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let peels_front = op.peel_front(state.script());
    state.apply_to_each(rw, |state, rw, target| {
        let first = scf::For::wrap(target);
        if !first.step(rw).ty(rw).is_index() || target.attribute(rw, "unsignedCmp").is_some() {
            return Err(state.failure_on(rw, target, "needs a loop with signed bounds of type 'index'"));
        }
        let point = match peeling_point(rw, first, peels_front) {
            Some(point) => point,
            None if !peels_front && !op.fail_if_already_divisible(state.script()) => return Ok([vec![target], vec![]]),
            None => return Err(state.failure_on(rw, target, "finds no iteration to peel")),
        };
        let (end, second) = (first.upper_bound(rw), continue_after(rw, first, point));
        first.set_upper_bound(rw, point);
        if peels_front {
            return Ok([vec![*second], vec![target]]);
        }
        resolve_minima(rw, first, end, true);
        resolve_minima(rw, second, end, false);
        Ok([vec![target], vec![*second]])
    })
}

//! Deciding `affine.min` and `affine.max` by the bounds of the loops around them.

use terrace_analysis::{BoundsAnalysis, Formula};
use terrace_dialects_base::arith;
use terrace_dialects_core::affine::{self, Extremum};
use terrace_interfaces::{LoopLike, PatternSet, Relation};
use terrace_ir::{InsertionPoint, Ir, Op, Rewriter, Rewritten, TypedOp, Value};

pub(super) fn populate(patterns: &mut PatternSet) {
    for name in [affine::Min::NAME, affine::Max::NAME] {
        patterns.add_for(name, decide_in_loops);
    }
}

/// Replaces a minimum or a maximum with the one of its results that it always gives. `margins` are never negative
/// where `op` runs.
pub(super) fn decide(rw: &mut Rewriter, op: Op, margins: &[Formula]) -> Option<Rewritten> {
    let (is_min, applied) =
        (Extremum::of(rw, op).map(|_| op.is::<affine::Min>(rw))?, affine::applied_maps(rw, op).pop()?);
    let (results, mut facts) = (Formula::results_of(applied.map(), applied.operands()), BoundsAnalysis::new());
    let mut beats = |winner: &Formula, other: &Formula| {
        let lead = if is_min { other.clone() - winner.clone() } else { winner.clone() - other.clone() };
        [Formula::from(0)]
            .iter()
            .chain(margins)
            .any(|margin| facts.proves(rw, lead.clone(), Relation::AtLeast, margin.clone()))
    };
    let position = results.iter().position(|winner| results.iter().all(|other| beats(winner, other)))?;
    let decided = applied.with_results([applied.results()[position]]).canonical(rw);
    let value = rw.at(InsertionPoint::Before(op), |rw| match decided.as_folded() {
        Some(folded) => arith::index_value(rw, folded),
        None => decided.create_apply(rw),
    });
    Some(rw.replace(op, value))
}

fn never_runs(ir: &Ir, op: Op) -> bool {
    op.interface::<dyn LoopLike>(ir).is_some_and(|model| model.trip_count(ir, op) == Some(0))
}

/// Anything could be proved of a loop that never runs, and nothing gained.
fn decide_in_loops(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let is_dead = op.ancestors(rw).any(|outer| never_runs(rw, outer));
    let mut margins: Vec<Formula> = op.iter_operands(rw).filter_map(|operand| distance_to_last(rw, operand)).collect();
    margins.extend(margins.iter().cloned().reduce(|sum, margin| sum + margin).filter(|_| margins.len() > 1));
    if is_dead { None } else { decide(rw, op, &margins) }
}

/// How far `counter` is from its last value, if it is the induction variable of a loop with a constant step.
fn distance_to_last(ir: &Ir, counter: Value) -> Option<Formula> {
    let looping = counter.defining_block(ir)?.parent_op(ir)?;
    let model = looping.interface::<dyn LoopLike>(ir).filter(|model| !model.has_unsigned_bounds(ir, looping))?;
    let position = model.induction_variables(ir, looping).iter().position(|&other| other == counter)?;
    let bounds = model.bounds(ir, looping)?[position];
    let (step, span) =
        (bounds.step().constant_int(ir).filter(|&step| step > 1)?, Formula::from(bounds.upper()) - bounds.lower() - 1);
    Some(Formula::new(span.expr().floor_div(step) * step, span.operands()) + bounds.lower() - counter)
}

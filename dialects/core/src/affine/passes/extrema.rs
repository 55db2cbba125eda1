//! `--affine-simplify-min-max`

use terrace_analysis::{BoundsAnalysis, Formula};
use terrace_interfaces::Relation::{self, AtLeast, AtMost, Less};
use terrace_ir::{AffineExpr, AffineExprKind, AffineOp, Ir, Op, Rewriter, Rewritten, TypedOp};
use terrace_passes::{FrozenPatterns, GreedyConfig, Pass, PassContext, apply_patterns_greedily};

use crate::affine::{AppliedMap, Apply, Extremum, Max, Min, applied_maps, canonicalize};

pub(super) fn pass() -> impl Pass {
    let patterns = FrozenPatterns::from_fn(|patterns| {
        for root in [Min::NAME, Max::NAME] {
            patterns.add_for(root, decided_extremum);
        }
        patterns.add(quotient_of_one_tile);
        canonicalize::populate_extrema(patterns);
    });
    // From the top, a rewrite invalidates nothing that has been asked about yet.
    let config = GreedyConfig::default().with_top_down(true);
    move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
        BoundsAnalysis::during(rw, |rw| apply_patterns_greedily(rw, op, &patterns, &config).map(drop))
    }
}

fn formulas(applied: &AppliedMap) -> Vec<Formula> {
    Formula::results_of(applied.map(), applied.operands())
}

/// min(a, b, …) => a, if a is never above the others; likewise max.
fn decided_extremum(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let relation = if Extremum::of(rw, op)? == Extremum::Min { AtMost } else { AtLeast };
    let applied = applied_maps(rw, op).remove(0);
    let winner = BoundsAnalysis::ask(rw, |bounds, ir| winner(bounds, ir, &formulas(&applied), relation))?;
    let result = applied.with_results([applied.results()[winner]]).canonical(rw).create_apply(rw);
    Some(rw.replace(op, result))
}

/// The position of the result that stands in `relation` to all others.
fn winner(bounds: &mut BoundsAnalysis, ir: &Ir, results: &[Formula], relation: Relation) -> Option<usize> {
    let mut beats = |a: usize, b: usize| bounds.proves(ir, results[a].clone(), relation, results[b].clone());
    let best = (0..results.len()).reduce(|best, next| if beats(next, best) { next } else { best })?;
    (0..results.len()).all(|other| other == best || beats(best, other)).then_some(best)
}

/// min(a, n) ceildiv n => 1, if the minimum is positive; likewise for the same quotient rounded down.
fn quotient_of_one_tile(op: Apply, rw: &mut Rewriter) -> Option<Rewritten> {
    let applied = op.applied(rw);
    applied.operands().iter().find(|operand| operand.defined_by::<Min>(rw).is_some())?;
    let simplified = BoundsAnalysis::ask(rw, |bounds, ir| {
        applied.results()[0].substitute(&mut |part| is_one(bounds, ir, &applied, part).then(|| 1.into()))
    });
    (simplified != applied.results()[0]).then(|| {
        let result = applied.with_results([simplified]).canonical(rw).create_apply(rw);
        rw.replace(op, result)
    })
}

fn is_one(bounds: &mut BoundsAnalysis, ir: &Ir, applied: &AppliedMap, expr: AffineExpr) -> bool {
    let mut holds =
        |lhs, relation, rhs| bounds.proves(ir, formulas(&applied.with_results([lhs - rhs])).remove(0), relation, 0);
    match expr.kind() {
        AffineExprKind::Binary(AffineOp::CeilDiv, a, b) => {
            holds(a, AtLeast, AffineExpr::constant(1)) && holds(a, AtMost, b)
        }
        AffineExprKind::Binary(AffineOp::FloorDiv, a, b) => holds(a, AtLeast, b) && holds(a, Less, b * 2),
        _ => false,
    }
}

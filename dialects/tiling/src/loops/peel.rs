//! Moving the first or the partial last iteration of a loop into a loop of its own.

use terrace_analysis::{BoundsAnalysis, Formula};
use terrace_dialects_base::arith;
use terrace_dialects_core::affine;
use terrace_dialects_core::scf::For;
use terrace_interfaces::{Folded, Relation, constant_int, fold_new};
use terrace_ir::{AffineExpr, Mapping, Op, Rewriter, TypedOp, Value};
use terrace_passes::{FrozenPatterns, GreedyConfig, Options, Pass, PassContext, apply_patterns_greedily};

use super::extrema;

/// The two loops that peeling leaves.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Peeled {
    /// The one with most iterations.
    pub main: For,
    /// The one with at most one.
    pub single: For,
}

/// Adds a copy of `op` that goes on from `start` with its results.
pub fn continue_after(rw: &mut Rewriter, op: For, start: Value) -> For {
    rw.position_after(op);
    let (remainder, results) = (For::wrap(rw.clone_op(op, &mut Mapping::new())), op.results(rw));
    for (&old, new) in results.iter().zip(remainder.results(rw)) {
        rw.replace_all_uses(old, new);
    }
    remainder.set_lower_bound(rw, start);
    remainder.set_init_args(rw, &results);
    remainder
}

/// Where the first iteration ends, or the partial last one starts. `None` if it is known that there is no such one.
fn peeling_point(rw: &mut Rewriter, op: For, peels_front: bool) -> Option<Value> {
    let bounds = [op.lower_bound(rw), op.upper_bound(rw), op.step(rw)];
    let ([lower, upper, step], ty) = (bounds.map(|bound| constant_int(rw, bound).map(i128::from)), bounds[0].ty(rw));
    let is_needless = match (lower, upper, step) {
        (Some(lower), Some(upper), Some(step)) if peels_front => upper - lower <= step,
        (Some(lower), Some(upper), Some(step)) => step <= 1 || upper <= lower || (upper - lower) % step == 0,
        _ => !peels_front && step.is_some_and(|step| step <= 1),
    };
    (!is_needless).then_some(())?;
    let is_ordered = BoundsAnalysis::new().proves(rw, bounds[0], Relation::AtMost, bounds[1]);
    let end = if is_ordered { bounds[1] } else { arith::MaxSI::create(rw, bounds[0], bounds[1]).result(rw) };
    if !ty.is_index() {
        return Some(narrow_peeling_point(rw, [bounds[0], end, bounds[2]], peels_front));
    }
    let [lower, upper, step] = [0, 1, 2].map(AffineExpr::symbol);
    let point = if peels_front { lower + step } else { upper - (upper - lower) % step };
    let point = affine::folded_expr(rw, point, &[bounds[0], end, bounds[2]].map(Folded::from));
    let point = arith::index_value(rw, point);
    let may_overshoot = peels_front && constant_int(rw, point).zip(constant_int(rw, end)).is_none();
    Some(if may_overshoot { arith::MinSI::create(rw, point, end).result(rw) } else { point })
}

/// Likewise for ordered bounds of an integer type, whose distance fits it as an unsigned number.
fn narrow_peeling_point(rw: &mut Rewriter, [lower, upper, step]: [Value; 3], peels_front: bool) -> Value {
    let distance = *arith::SubI::create(rw, upper, lower);
    let distance = fold_new(rw, distance)[0];
    let part = if peels_front {
        *arith::MinUI::create(rw, distance, step)
    } else {
        // A loop that never runs may have the step 0.
        let one = arith::constant_int(rw, step.ty(rw), 1);
        let divisor = arith::MaxUI::create(rw, step, one);
        let divisor = fold_new(rw, divisor)[0];
        *arith::RemUI::create(rw, distance, divisor)
    };
    let part = fold_new(rw, part)[0];
    let point = if peels_front { *arith::AddI::create(rw, lower, part) } else { *arith::SubI::create(rw, upper, part) };
    fold_new(rw, point)[0]
}

/// Decides the minima and maxima in `op`, given that `margin` is never negative there.
fn decide_extrema(rw: &mut Rewriter, op: For, margin: Formula) {
    for inner in op.walk(rw).collect::<Vec<_>>() {
        extrema::decide(rw, inner, std::slice::from_ref(&margin));
    }
}

/// Peels the first iteration off `op`, or else the last if that may be partial. `None` if it is known that there is
/// nothing to peel, or if the bounds are unsigned.
pub fn peel_loop(rw: &mut Rewriter, op: For, peels_front: bool) -> Option<Peeled> {
    rw.focus(op);
    let point = op.attribute(rw, "unsignedCmp").is_none().then(|| peeling_point(rw, op, peels_front))??;
    let (end, step, second) = (op.upper_bound(rw), op.step(rw), continue_after(rw, op, point));
    op.set_upper_bound(rw, point);
    if peels_front {
        return Some(Peeled { main: second, single: op });
    }
    if step.ty(rw).is_index() {
        decide_extrema(rw, op, Formula::from(end) - op.induction_variable(rw) - step);
        decide_extrema(rw, second, Formula::from(step) - 1 - end + second.induction_variable(rw));
    }
    Some(Peeled { main: op, single: second })
}

pub(super) fn pass(options: &mut Options) -> impl Pass + use<> {
    let peels_front = options.get("peel-front", false, "Peel the first iteration rather than the last");
    let skips_partial = options.get("skip-partial", true, "Leave the loops inside a partial iteration as they are");
    move |rw: &mut Rewriter, root: Op, _: &mut PassContext| {
        let mut pending = vec![root];
        while let Some(op) = pending.pop() {
            let peeled = op
                .cast::<For>(rw)
                .and_then(|looping| rw.step_on("peel_loop", op, |rw| peel_loop(rw, looping, peels_front)));
            let single = peeled.map(|peeled| *peeled.single).filter(|_| peels_front || !skips_partial);
            for outer in single.into_iter().chain([peeled.map_or(op, |peeled| *peeled.main)]) {
                let inner = outer.regions(rw).into_iter().flat_map(|region| region.ops(rw));
                pending.extend(inner.filter(|inner| inner.region_count(rw) > 0));
            }
        }
        apply_patterns_greedily(rw, root, &FrozenPatterns::from_fn(|_| {}), &GreedyConfig::default()).map(drop)
    }
}

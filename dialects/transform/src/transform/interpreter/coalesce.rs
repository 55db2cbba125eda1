//! `transform.loop.coalesce`

use terrace_analysis::BoundsAnalysis;
use terrace_dialects_base::arith;
use terrace_dialects_core::affine;
use terrace_dialects_core::scf::For;
use terrace_interfaces::{Folded, Relation, inline_region};
use terrace_ir::{AffineExpr, AffineMap, InsertionPoint, Ir, List, Op, Rewriter};
use terrace_irdl::Natives;

use super::{Outcome, State, define_transform};
use crate::transform::Coalesce;

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, coalesce);
}

/// `op`, and each loop that is all that the one before it holds.
fn perfect_nest(ir: &Ir, op: For) -> Vec<For> {
    let only_inner = |outer: &For| {
        let first = outer.body(ir).first_op(ir)?;
        first.cast::<For>(ir).filter(|_| first.next(ir) == Some(outer.terminator(ir)))
    };
    std::iter::successors(Some(op), only_inner).collect()
}

/// Whether `band` runs over a box, and only passes its carried values through to the innermost loop.
fn can_join(ir: &Ir, band: &[For]) -> bool {
    let is_plain = |op: &For| {
        let is_fixed = op.iter_operands(ir).take(3).all(|bound| !bound.is_defined_inside(ir, *band[0]));
        is_fixed
            && op.step(ir).ty(ir).is_index()
            && op.attribute(ir, "unsignedCmp").is_none()
            && op.trip_count(ir) != Some(0)
    };
    let passes_through = |pair: &[For]| {
        let carried = pair[0].iter_args(ir);
        carried == pair[1].init_args(ir)
            && carried.iter().all(|value| value.single_use(ir).is_some())
            && pair[0].terminator(ir).operands(ir) == pair[1].results(ir)
    };
    band.iter().all(is_plain) && band.windows(2).all(passes_through)
}

/// Creates the number of iterations of each loop. Two negative ones would have a positive product, so at most one
/// may be below zero.
fn trip_counts(rw: &mut Rewriter, band: &[For]) -> List<Folded> {
    let ([lower, upper, step], mut may_be_negative) = ([0, 1, 2].map(AffineExpr::symbol), false);
    let count = |op: &For| {
        let bounds = op.bounds(rw);
        let count = affine::folded_expr(rw, (upper - lower).ceil_div(step), &bounds.parts());
        let is_doubtful = !BoundsAnalysis::new().proves(rw, bounds.lower(), Relation::AtMost, bounds.upper());
        let is_clamped = is_doubtful && std::mem::replace(&mut may_be_negative, true);
        if is_clamped { affine::folded_max(rw, AffineMap::identity(2), &[count, Folded::index(0)]) } else { count }
    };
    band.iter().map(count).collect()
}

/// Makes the first loop of `band` run over all its points, and moves the innermost body into it.
fn join(rw: &mut Rewriter, band: &[For]) {
    let (outermost, innermost) = (band[0], band[band.len() - 1]);
    rw.focus(outermost);
    let counts = trip_counts(rw, band);
    let product = (1..counts.len() as u32).fold(AffineExpr::symbol(0), |product, at| product * AffineExpr::symbol(at));
    let [start, step] = [0, 1].map(|number| arith::constant_index(rw, number));
    let total = affine::folded_expr(rw, product, &counts);
    let total = arith::index_value(rw, total);

    rw.position_at_start(outermost.body(rw));
    let (linear, basis) = (outermost.induction_variable(rw), counts.into_iter().map(Some).collect::<List<_>>());
    let old_uses: Vec<_> = band.iter().map(|op| op.induction_variable(rw).uses(rw).collect::<Vec<_>>()).collect();
    let digits = affine::DelinearizeIndex::build(rw, linear, &basis);
    for ((op, digit), uses) in band.iter().zip(digits).zip(old_uses).rev() {
        let (bounds, position) = (op.bounds(rw), AffineExpr::dim(0) * AffineExpr::symbol(1) + AffineExpr::symbol(0));
        let counter = affine::folded_expr(rw, position, &[digit.into(), bounds.lower(), bounds.step()]);
        let counter = arith::index_value(rw, counter);
        uses.into_iter().for_each(|used| _ = rw.set_operand(used.op(), used.position(), counter));
    }
    let arguments = [&[linear][..], &outermost.iter_args(rw)].concat();
    let yielded = inline_region(rw, innermost.region(rw), InsertionPoint::Before(*band[1]), &arguments);
    rw.set_operands(outermost.terminator(rw), &yielded);
    rw.erase(band[1]);
    outermost.set_lower_bound(rw, start);
    outermost.set_upper_bound(rw, total);
    outermost.set_step(rw, step);
}

/// Joins the longest bands of the perfect nest at `op`, from the inside out. Gives `op` if there were any.
fn coalesce_nest(rw: &mut Rewriter, op: For) -> Option<Op> {
    let (nest, mut joined) = (perfect_nest(rw, op), None);
    let mut end = nest.len();
    while end > 1 {
        let start = (0..end - 1).find(|&start| can_join(rw, &nest[start..end]));
        if let Some(start) = start {
            join(rw, &nest[start..end]);
            joined = Some(*op);
        }
        end = start.unwrap_or(end - 1);
    }
    joined
}

/// The joined loop keeps the attributes of `op`, as an `scf.for` does.
fn coalesce_affine_nest(rw: &mut Rewriter, op: affine::For) -> Option<Op> {
    let attributes = op.discardable(rw);
    let joined = affine::coalesce_nest(rw, op)?;
    rw.set_discardable(joined, attributes);
    Some(*joined)
}

fn coalesce(_: Coalesce, state: &mut State, rw: &mut Rewriter) -> Outcome {
    state.apply_to_each(rw, |state, rw, target| {
        let joined = match target.cast(rw) {
            Some(op) => coalesce_nest(rw, op),
            None => target.cast(rw).and_then(|op| coalesce_affine_nest(rw, op)),
        };
        let problem = "needs a perfect nest of loops over 'index' values whose bounds do not depend on each other";
        Ok([vec![joined.ok_or_else(|| state.failure_on(rw, target, problem))?]])
    })
}

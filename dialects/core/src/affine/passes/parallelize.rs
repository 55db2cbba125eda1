//! `--affine-parallelize`

use terrace_ir::{InsertionPoint, Ir, List, Op, Rewriter, Rewritten, Value};
use terrace_passes::{Options, Pass};

use super::nests::shared_touches;
use super::reductions::Reduction;
use crate::affine::analysis::{Dependence, Direction, find_conflict};
use crate::affine::{Access, For, Parallel};

pub(super) fn pass(options: &mut Options) -> impl Pass + use<> {
    let max_nested = options.optional("max-nested", "How deep parallel loops may nest").unwrap_or(usize::MAX);
    let reduces =
        options.get("parallel-reductions", false, "Also take loops that carry reductions, which are then reassociated");
    super::infallible(move |rw: &mut Rewriter, function: Op| {
        for op in function.walk(rw).filter_map(|op| op.cast::<For>(rw)).collect::<Vec<_>>() {
            let has_room = op.ancestors(rw).filter(|holder| holder.is::<Parallel>(rw)).count() < max_nested;
            if let Some(reductions) = reductions(rw, op).filter(|found| has_room && (reduces || found.is_empty()))
                && has_independent_iterations(rw, op)
            {
                rw.focus(op);
                rw.step("parallelize", |rw| Some(parallelize(rw, op, &reductions)));
            }
        }
    })
}

fn has_independent_iterations(ir: &Ir, op: For) -> bool {
    let (touches, count) = (shared_touches(ir, op), op.induction_variable(ir));
    let is_carried =
        |first, second| Dependence::new(ir, (first, *op), (second, *op)).may_have([(count, count, Direction::Forward)]);
    op.step(ir) > 0
        && touches.iter().all(|touch| Access::of(ir, touch.op).is_some())
        && find_conflict(&touches, &touches, is_carried).is_none()
}

/// A carried value whose only use is to be combined with `part` and yielded.
struct Accumulation {
    reduction: Reduction,
    combiner: Op,
    part: Value,
}

/// `None` if a carried value is not a reduction.
fn reductions(ir: &Ir, op: For) -> Option<Vec<Accumulation>> {
    let accumulation = |(carried, yielded): (Value, Value)| {
        let usage = carried.single_use(ir).filter(|usage| yielded.defining_op(ir) == Some(usage.op()))?;
        let reduction = Reduction::of_op(ir, usage.op()).filter(|_| yielded.single_use(ir).is_some())?;
        Some(Accumulation { reduction, combiner: usage.op(), part: usage.op().operand(ir, 1 - usage.position()) })
    };
    op.iter_args(ir).into_iter().zip(op.terminator(ir).operands(ir)).map(accumulation).collect()
}

fn parallelize(rw: &mut Rewriter, op: For, accumulations: &[Accumulation]) -> Rewritten {
    let reductions: List<_> = accumulations.iter().map(|one| (one.reduction.kind, one.part.ty(rw))).collect();
    let (body, last) = (op.body(rw), op.terminator(rw));
    let parallel =
        Parallel::without_body(rw, &reductions, &[op.lower_bound(rw)], &[op.upper_bound(rw)], &[op.step(rw)]);
    let results = last.operands(rw);
    rw.move_block(body, parallel.region(rw), None);
    rw.set_operands(last, &accumulations.iter().map(|one| one.part).collect::<List<_>>());
    for ((accumulation, init), total) in accumulations.iter().zip(op.inits(rw)).zip(parallel.results(rw)) {
        rw.move_op(accumulation.combiner, InsertionPoint::Before(*op));
        rw.set_operands(accumulation.combiner, &[init, total]);
        terrace_dialects_base::arith::allow_overflow(rw, accumulation.combiner);
    }
    rw.erase_arguments(body, |position| position > 0);
    rw.replace(op, results)
}

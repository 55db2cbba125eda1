//! The passes that act on the ranges of integers.

mod narrow;
mod optimize;
mod unsigned;

use terrace_analysis::IntRangeAnalysis;
use terrace_analysis::dataflow::Facts;
use terrace_interfaces::{IntRange, RecordIntRange};
use terrace_ir::{Ir, List, Op, Rewriter, Value};
use terrace_passes::PassRegistry;

pub(crate) fn register_range_passes(registry: &mut PassRegistry) {
    registry.add("int-range-optimizations", "Fold what the ranges of integers decide", optimize::run);
    registry.add_with_options(
        "arith-int-range-narrowing",
        "Compute in fewer bits where the ranges of integers allow it",
        narrow::Narrow::new,
    );
    registry.add("arith-unsigned-when-equivalent", "Use unsigned ops where no value is negative", unsigned::run);
}

/// Finds the ranges inside `root`, and tells the ops that record theirs.
fn analyse(rw: &mut Rewriter, root: Op) -> Facts {
    let facts = IntRangeAnalysis::solve(rw, root);
    let with_model =
        |op: Op| Some((op, op.interface::<dyn RecordIntRange>(rw)?, facts.get(op.iter_results(rw).next()?)?));
    for (op, model, range) in root.walk(rw).filter_map(with_model).collect::<Vec<_>>() {
        model.record(rw, op, range);
    }
    facts
}

/// The ranges of `values`, if all are integers that are ever computed.
fn ranges_of(facts: &Facts, values: impl Iterator<Item = Value>) -> Option<List<&IntRange>> {
    values.map(|value| facts.get::<IntRange>(value).filter(|range| range.width() > 0)).collect()
}

/// The ranges of the operands of `op`, then those of its results.
fn ranges_around<'f>(ir: &Ir, facts: &'f Facts, op: Op) -> Option<List<&'f IntRange>> {
    ranges_of(facts, op.iter_operands(ir).chain(op.iter_results(ir)))
}

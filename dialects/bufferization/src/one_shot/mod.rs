//! One-shot bufferization: every tensor gets a buffer, and a buffer is copied only where a write would spoil a read.

mod alias_sets;
mod analysis;
mod annotate;
pub(crate) mod calls;
mod conflicts;
mod copies;
mod facts;
pub(crate) mod interface;
mod options;
mod order;
mod rewrite;
mod single_op;
mod spans;
pub(crate) mod types;

pub use analysis::Analysis;
use annotate::Annotations;
use copies::PlannedCopy;
pub use facts::Facts;
pub use interface::{Alias, Bufferizable};
pub use options::{DefaultSpace, Heuristic, LayoutChoice, OneShotOptions};
pub use rewrite::Bufferizer;
use rustc_hash::FxHashSet;
pub use single_op::{ResultSource, bufferize_in_place, result_sources};
use terrace_ir::{Diagnostic, Ir, Op, Rewriter};
pub use types::BufferTypes;

use crate::bufferization::ToTensor;
use crate::models::functions::tighten_results;

/// Bufferizes `root` and all that it holds.
pub fn one_shot_bufferize(rw: &mut Rewriter, root: Op, options: &OneShotOptions) -> Result<(), Diagnostic> {
    let functions = calls::callees_first(rw, root);
    let (copies, annotations) = plan(rw, root, &functions, options)?;
    if let Some(annotations) = annotations {
        annotations.apply(rw);
        return Ok(());
    }
    if !copies.is_empty() {
        let mut types = BufferTypes::new(options);
        types.infer(rw, &root.walk(rw).collect::<Vec<_>>());
        for copy in copies {
            rw.step("copy_operand", |rw| Some(copy.insert(rw, &types))).transpose()?;
        }
    }
    let rest = outside(rw, root.walk(rw), &functions);
    let mut bufferizer = Bufferizer::new(options);
    for function in functions {
        let (ops, signature): (Vec<Op>, _) = (function.walk(rw).collect(), function.attribute(rw, "function_type"));
        bufferizer.bufferize_all(rw, &ops)?;
        if options.boundary_layout == LayoutChoice::Inferred && !bufferizer.called.contains(&function) {
            tighten_results(rw, function, signature);
        }
    }
    bufferizer.bufferize_all(rw, &rest)
}

/// Those of `ops` that are in none of `functions`.
fn outside(ir: &Ir, ops: impl IntoIterator<Item = Op>, functions: &[Op]) -> Vec<Op> {
    let functions: FxHashSet<Op> = functions.iter().copied().collect();
    ops.into_iter().filter(|op| !op.self_and_ancestors(ir).any(|outer| functions.contains(&outer))).collect()
}

fn plan(
    ir: &Ir,
    root: Op,
    functions: &[Op],
    options: &OneShotOptions,
) -> Result<(Vec<PlannedCopy>, Option<Annotations>), Diagnostic> {
    let mut analysis = Analysis::new(Facts::new(ir, options), root);
    let (mut copies, mut analyzed) = (Vec::new(), Vec::new());
    let bodies = functions.iter().map(|&function| (Some(function), function.post_order(ir)));
    for (function, ops) in bodies.chain([(None, outside(ir, root.post_order(ir), functions))]) {
        let name = function.and_then(|function| function.symbol_name(ir));
        if options.copies_before_writes
            || options.unanalyzed_functions.iter().any(|skipped| name.is_some_and(|name| name.as_str() == skipped))
        {
            copies.extend(PlannedCopy::before_writes(&analysis.facts, &ops));
            continue;
        }
        require_restrict(&analysis.facts, &ops)?;
        analysis.decide_all(&ops)?;
        copies.extend(PlannedCopy::after_analysis(&analysis, &ops)?);
        if let Some(function) = function.filter(|_| options.function_boundaries) {
            analysis.summarize(function);
        }
        analyzed.extend(ops);
    }
    for &(operand, conflict) in &analysis.conflicts {
        copies::explain(&analysis.facts, operand, |remark| conflict.explain(ir, remark));
    }
    Ok((copies, options.analysis_only.then(|| Annotations::new(&analysis, root, &analyzed))))
}

/// The analysis sees no aliases between buffers, so each that becomes a tensor must promise to have none.
fn require_restrict(facts: &Facts, ops: &[Op]) -> Result<(), Diagnostic> {
    let ir = facts.ir();
    let mut conversions = ops.iter().filter_map(|op| op.cast::<ToTensor>(ir));
    match conversions.find(|op| !op.restrict(ir) && !op.is_unused(ir) && facts.model(**op).is_some()) {
        Some(op) => Err(op.error(ir, "needs 'restrict' to be analyzed: another tensor could share its buffer")),
        None => Ok(()),
    }
}

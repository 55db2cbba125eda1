//! `--remove-dead-values`
//!
//! Dead values that are still passed along give way to poison first. That leaves every dead value unused, so that each
//! later step keeps the IR valid, and a place that can't be removed merely holds poison.

use rustc_hash::FxHashSet;
use terrace_analysis::dataflow::{Facts, FlowGraph};
use terrace_analysis::{Live, Liveness};
use terrace_interfaces::{
    ArgAndResultAttrs, Call, Function, RegionBranch, Side, erase_operands, erase_results, would_be_trivially_dead,
};
use terrace_ir::{Diagnostic, FunctionType, Ir, List, Op, Rewriter, Rewritten, Trait, Type, Value};

use crate::review::Blocked;
use crate::{
    FrozenPatterns, GreedyConfig, Options, Pass, PassContext, Strictness, apply_patterns_to_ops, erase_dead_code,
};

/// Creates a poison value at the insertion point.
type CreatePoison = fn(&mut Rewriter, Type) -> Value;

/// Erases the ops, block arguments, loop-carried values, and arguments and results of private functions, on which no
/// effect depends.
pub struct RemoveDeadValues {
    create_poison: CreatePoison,
    canonicalizes: bool,
    patterns: FrozenPatterns,
}

impl RemoveDeadValues {
    /// The pass, with a way to create a poison value at the insertion point.
    pub fn new(options: &mut Options, create_poison: CreatePoison) -> Self {
        let canonicalizes =
            options.get("canonicalize", true, "Drop the dead arguments and results of ops with regions");
        Self { create_poison, canonicalizes, patterns: FrozenPatterns::canonicalization() }
    }

    fn poison_dead_operands(&self, rw: &mut Rewriter, graph: &FlowGraph, live: &Facts) {
        let passes_values = |op: &Op| graph.is_transparent(*op) || op.has_trait(rw, Trait::Terminator);
        for op in graph.root().walk(rw).skip(1).filter(passes_values).collect::<Vec<_>>() {
            let consumed: FxHashSet<Value> = graph.consumed_operands(rw, op).into_iter().collect();
            let is_dead = |operand: Value| live.get::<Live>(operand).is_none() && !consumed.contains(&operand);
            if op.iter_operands(rw).any(is_dead) {
                rw.focus(op);
                rw.step_on("poison_dead_operands", op, |rw| {
                    let mut operands = op.operands(rw);
                    for operand in operands.iter_mut().filter(|operand| is_dead(**operand)) {
                        *operand = (self.create_poison)(rw, operand.ty(rw));
                    }
                    Some(rw.set_operands(op, &operands))
                });
            }
        }
    }
}

impl Pass for RemoveDeadValues {
    fn run(&self, rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        let graph = FlowGraph::new(rw, root);
        let live = Liveness::solve(rw, &graph);
        // A dead op that must stay still runs, and may trap on poison.
        let blocked = Blocked::of(rw);
        let is_dead = |op: Op| op.iter_results(rw).all(|result| live.get::<Live>(result).is_none());
        if !root.walk(rw).any(|op| is_dead(op) && blocked.keeps(rw, op) && would_be_trivially_dead(rw, op)) {
            self.poison_dead_operands(rw, &graph, &live);
        }
        erase_unneeded(rw, root);
        shrink_functions(rw, root);
        if self.canonicalizes {
            let branches = |op: &Op| op.interface::<dyn RegionBranch>(rw).is_some();
            let ops: Vec<Op> = root.walk(rw).skip(1).filter(branches).collect();
            let config = GreedyConfig { strictness: Strictness::ExistingAndNewOps, ..GreedyConfig::default() };
            apply_patterns_to_ops(rw, &ops, &self.patterns, &config)?;
        }
        erase_unneeded(rw, root);
        Ok(())
    }
}

fn erase_unneeded(rw: &mut Rewriter, root: Op) {
    for region in root.regions(rw) {
        erase_dead_code(rw, region);
    }
}

/// Takes the unused arguments and results from the functions all of whose calls are known.
fn shrink_functions(rw: &mut Rewriter, root: Op) {
    let graph = FlowGraph::new(rw, root);
    let closed = |op: Op| Some((op, op.interface::<dyn Function>(rw)?, graph.all_calls_to(op)?));
    for (function, model, calls) in root.walk(rw).filter_map(closed).collect::<Vec<_>>() {
        rw.step_on("shrink_signature", function, |rw| shrink_function(rw, function, model, calls));
    }
}

fn shrink_function(rw: &mut Rewriter, function: Op, model: &dyn Function, calls: &[Op]) -> Option<Rewritten> {
    let (body, signature) = (model.body(rw, function)?, model.signature(rw, function));
    let entry = body.entry_block(rw)?;
    let argument_range = |ir: &Ir, call: Op| Some(call.interface::<dyn Call>(ir)?.argument_range(ir, call));
    let (inputs, results) = (signature.inputs(), signature.results());
    let fits = |&call: &Op| {
        argument_range(rw, call).is_some_and(|range| range.len() == inputs.len())
            && call.result_count(rw) == results.len()
    };
    calls.iter().all(fits).then_some(())?;

    let exits: Vec<Op> = body.blocks(rw).filter_map(|block| block.last_op(rw)).collect();
    let (returns, others): (Vec<Op>, Vec<Op>) = exits.iter().partition(|exit| exit.has_trait(rw, Trait::ReturnLike));
    let are_returns_known = others.iter().all(|exit| exit.successor_count(rw) > 0 && exit.def(rw).is_registered());
    let is_unused = |position| are_returns_known && calls.iter().all(|call| call.result(rw, position).is_unused(rw));
    let dead_results: List<bool> = (0..results.len()).map(is_unused).collect();
    for exit in returns.into_iter().filter(|_| dead_results.contains(&true)) {
        erase_operands(rw, exit, |position| dead_results[position]);
    }
    let dead_arguments: List<bool> = entry.arguments(rw).iter().map(|argument| argument.is_unused(rw)).collect();
    (dead_arguments.contains(&true) || dead_results.contains(&true)).then_some(())?;

    for &op in calls.iter().chain([&function]) {
        drop_attributes(rw, op, Side::Arguments, &dead_arguments);
        drop_attributes(rw, op, Side::Results, &dead_results);
    }
    for &call in calls {
        let arguments = argument_range(rw, call).unwrap_or_default();
        erase_operands(rw, call, |position| {
            arguments.contains(&position) && dead_arguments[position - arguments.start]
        });
        if dead_results.contains(&true) {
            erase_results(rw, call, &dead_results);
        }
    }
    rw.erase_arguments(entry, |position| dead_arguments[position]);
    let (inputs, results) = (kept(inputs, &dead_arguments), kept(results, &dead_results));
    model.set_signature(rw, function, FunctionType::new(&inputs, &results));
    Some(Rewritten)
}

fn kept<T: Copy>(all: &[T], is_dead: &[bool]) -> List<T> {
    all.iter().zip(is_dead).filter_map(|(&one, is_dead)| (!is_dead).then_some(one)).collect()
}

fn drop_attributes(rw: &mut Rewriter, op: Op, side: Side, is_dead: &[bool]) {
    if let Some(model) = op.interface::<dyn ArgAndResultAttrs>(rw) {
        let all: List<_> = (0..is_dead.len()).map(|position| model.attrs_at(rw, op, side, position)).collect();
        model.set_all_attrs(rw, op, side, &kept(&all, is_dead));
    }
}

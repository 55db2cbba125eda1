//! `--inline`
//!
//! Callees come before their callers. Each group of callables that call each other is simplified and has its calls
//! inlined, in turns, until nothing is left to inline.

mod call_graph;
mod call_site;
mod references;

use std::collections::VecDeque;

use terrace_ir::{Diagnostic, Ir, Op, Rewriter, Trait};

pub use call_site::{BodyUse, can_inline_call, inline_call};

use self::call_graph::{CallGraph, own_ops};
use self::references::References;
use crate::review::Blocked;
use crate::{Options, Pass, PassContext, Pipeline};

/// Copies may add this many ops to a program, and [`GROWTH_FACTOR`] more for each op that it started with. Without a
/// bound, a few dozen functions that each call the next twice would fill any memory.
const FREE_GROWTH: usize = 200_000;
const GROWTH_FACTOR: usize = 32;

pub(crate) struct Inline {
    default_pipeline: Pipeline,
    op_pipelines: Vec<Pipeline>,
    max_iterations: u32,
    /// The size that a callee may have, in percent of its caller's.
    threshold: u32,
}

impl Inline {
    pub fn new(options: &mut Options) -> Self {
        Self {
            default_pipeline: options.passes("default-pipeline", "canonicalize", "The passes that simplify a callable"),
            op_pipelines: options
                .pipelines("op-pipelines", "Other passes for some kinds of callable, as in func.func(cse)"),
            max_iterations: options.get(
                "max-iterations",
                4,
                "How often a group of callables is simplified and inlined into",
            ),
            threshold: options.get(
                "inlining-threshold",
                u32::MAX,
                "The largest callee, in percent of the size of its caller",
            ),
        }
    }

    fn pipeline_for(&self, ir: &Ir, op: Op) -> &Pipeline {
        self.op_pipelines
            .iter()
            .find(|pipeline| pipeline.anchor() == Some(op.name(ir)))
            .unwrap_or(&self.default_pipeline)
    }
}

impl Pass for Inline {
    fn run(&self, rw: &mut Rewriter, root: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
        if !root.has_trait(rw, Trait::SymbolTable) {
            return Err(root.error(rw, "is not a symbol table, so pass 'inline' cannot run on it"));
        }
        let (graph, blocked) = (CallGraph::new(rw, root), Blocked::of(rw));
        let mut run = Run {
            options: self,
            references: References::new(rw, &graph, root, &blocked),
            sizes: vec![0; graph.len()],
            is_dead: vec![false; graph.len()],
            growth_left: FREE_GROWTH + GROWTH_FACTOR * root.walk(rw).count(),
            has_warned: false,
            graph: &graph,
        };
        let outcome = graph.components().iter().try_for_each(|component| run.process(rw, component, cx));
        for op in (0..graph.len()).filter(|&node| run.is_dead[node]).map(|node| graph.op(node)) {
            if op.is_alive(rw) {
                rw.step_on("erase_dead_callable", op, |rw| Some(rw.erase(op)));
            }
        }
        outcome
    }
}

struct Run<'a> {
    options: &'a Inline,
    graph: &'a CallGraph,
    references: References,
    /// How many ops each node holds, once it has been reached.
    sizes: Vec<usize>,
    is_dead: Vec<bool>,
    growth_left: usize,
    has_warned: bool,
}

/// A call that may be inlined.
struct Site {
    call: Op,
    caller: usize,
    /// The inlining that brought it here, as an index into the history.
    origin: Option<usize>,
}

/// The callee of each inlining of a round, with the inlining that brought its call.
type History = Vec<(usize, Option<usize>)>;

impl Run<'_> {
    fn process(&mut self, rw: &mut Rewriter, component: &[usize], cx: &mut PassContext) -> Result<(), Diagnostic> {
        for _ in 0..self.options.max_iterations.max(1) {
            component.iter().try_for_each(|&node| self.simplify(rw, node, cx))?;
            if !self.inline_round(rw, component) {
                break;
            }
        }
        Ok(())
    }

    fn simplify(&mut self, rw: &mut Rewriter, node: usize, cx: &mut PassContext) -> Result<(), Diagnostic> {
        let op = self.graph.op(node);
        if self.is_dead[node] {
            return Ok(());
        }
        // Passes on a callable that holds others could erase nodes of the graph.
        if op.has_trait(rw, Trait::IsolatedFromAbove) && !self.graph.holds_callables(node) {
            cx.run_pipeline(rw, op, self.options.pipeline_for(rw, op))?;
            self.references.recount(rw, self.graph, node);
        }
        self.sizes[node] = op.walk(rw).count() - 1;
        Ok(())
    }

    /// Inlines the calls of `component`, and those that this brings into it. Returns whether there were any.
    fn inline_round(&mut self, rw: &mut Rewriter, component: &[usize]) -> bool {
        let (mut pending, mut history) = (VecDeque::new(), History::new());
        for &node in component {
            if self.references.count(node) == 0 {
                self.bury(node);
            } else if !self.is_dead[node] {
                pending.extend(self.sites(rw, &self.graph.ops(rw, node), node, None));
            }
        }
        // From last to first, so that splitting a block at each of its calls moves each op only once. Only
        // in a cycle does the order show in the result, and there it is first to last.
        let next = if component.len() == 1 { VecDeque::pop_back } else { VecDeque::pop_front };
        while let Some(Site { call, caller, origin }) = next(&mut pending) {
            let Some(callee) = self.graph.callee(rw, call).filter(|_| !self.is_dead[caller]) else { continue };
            let mut ancestry = std::iter::successors(origin.map(|at| history[at]), |&(_, at)| Some(history[at?]));
            if !ancestry.any(|(inlined, _)| inlined == callee)
                && let Some(ops) = self.try_inline(rw, call, caller, callee)
            {
                history.push((callee, origin));
                pending.extend(self.sites(rw, &own_ops(rw, ops), caller, Some(history.len() - 1)));
            }
        }
        !history.is_empty()
    }

    fn sites(&self, ir: &Ir, ops: &[Op], caller: usize, origin: Option<usize>) -> Vec<Site> {
        ops.iter()
            .filter(|&&op| self.graph.callee(ir, op).is_some())
            .map(|&call| Site { call, caller, origin })
            .collect()
    }

    fn try_inline(&mut self, rw: &mut Rewriter, call: Op, caller: usize, callee: usize) -> Option<Vec<Op>> {
        let (callable, size) = (self.graph.op(callee), self.sizes[callee]);
        let is_last_use = self.references.count(callee) == 1 && !self.graph.holds_callables(callee);
        if !self.is_worthwhile(caller, callee)
            || !(is_last_use || self.may_grow(rw, call, size))
            || !can_inline_call(rw, call, callable)
        {
            return None;
        }
        let ops = inline_call(rw, call, callable, if is_last_use { BodyUse::Move } else { BodyUse::Copy })?;
        let all: Vec<Op> = ops.iter().flat_map(|op| op.walk(rw)).collect();
        self.references.drop_call(caller, callee);
        self.references.add(rw, self.graph, caller, &all);
        self.sizes[caller] += all.len();
        if is_last_use {
            self.bury(callee);
        } else {
            self.growth_left -= size;
        }
        Some(ops)
    }

    /// Inlining a callee that calls itself, or calls straight back, would only unroll the recursion.
    fn is_worthwhile(&self, caller: usize, callee: usize) -> bool {
        let percent = self.sizes[callee] * 100 / self.sizes[caller].max(1);
        let is_small = self.options.threshold != 0 && percent <= self.options.threshold as usize;
        is_small && !self.graph.called(callee, callee) && !self.graph.called(callee, caller)
    }

    fn may_grow(&mut self, ir: &Ir, call: Op, size: usize) -> bool {
        if size > self.growth_left && !std::mem::replace(&mut self.has_warned, true) {
            let message = "this call is not inlined, and others may not be, because the program would grow too large";
            ir.emit(Diagnostic::warning(call.location(ir), message));
        }
        size <= self.growth_left
    }

    fn bury(&mut self, node: usize) {
        self.is_dead[node] = true;
        self.references.forget(node);
    }
}

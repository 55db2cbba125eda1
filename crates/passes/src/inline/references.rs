//! How often each callable is referred to, kept up to date while bodies change.

use rustc_hash::FxHashMap;
use terrace_ir::{Ir, List, Op, Trait};

use super::call_graph::{CallGraph, own_ops};
use crate::review::Blocked;
use crate::transforms::{is_exported, referenced_symbols};

/// What a callable starts with if it may have uses that are not counted here, so that none seems to be its last.
const UNSEEN_USES: usize = 2;

pub(super) struct References {
    /// For each node, how many ops refer to it.
    counts: Vec<usize>,
    /// For each node, how many ops of its body refer to each other node.
    seen_in: Vec<FxHashMap<usize, usize>>,
}

/// The nodes that `op` refers to, each once.
fn targets(ir: &Ir, graph: &CallGraph, op: Op) -> List<usize> {
    let mut nodes: List<usize> =
        referenced_symbols(ir, op).into_iter().filter_map(|symbol| graph.number(symbol)).collect();
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

impl References {
    pub fn new(ir: &Ir, graph: &CallGraph, root: Op, blocked: &Blocked) -> Self {
        let is_pinned = |op: Op| {
            op == root
                || !op.has_trait(ir, Trait::Symbol)
                || is_exported(ir, op, root)
                || !op.is_unused(ir)
                || blocked.keeps(ir, op)
        };
        let counts = (0..graph.len()).map(|node| if is_pinned(graph.op(node)) { UNSEEN_USES } else { 0 }).collect();
        let mut references = Self { counts, seen_in: vec![FxHashMap::default(); graph.len()] };
        for target in own_ops(ir, [root]).into_iter().flat_map(|op| targets(ir, graph, op)) {
            references.counts[target] += 1;
        }
        (0..graph.len()).for_each(|node| references.recount(ir, graph, node));
        references
    }

    pub fn count(&self, node: usize) -> usize {
        self.counts[node]
    }

    /// Looks at the body of `node` afresh.
    pub fn recount(&mut self, ir: &Ir, graph: &CallGraph, node: usize) {
        self.forget(node);
        self.add(ir, graph, node, &graph.ops(ir, node));
    }

    /// Counts `ops`, which are new in the body of `node`.
    pub fn add(&mut self, ir: &Ir, graph: &CallGraph, node: usize, ops: &[Op]) {
        for target in ops.iter().flat_map(|&op| targets(ir, graph, op)) {
            self.counts[target] += 1;
            *self.seen_in[node].entry(target).or_default() += 1;
        }
    }

    /// Stops counting the body of `node`.
    pub fn forget(&mut self, node: usize) {
        self.seen_in[node].drain().for_each(|(target, count)| self.counts[target] -= count);
    }

    /// Stops counting one call from `caller` to `callee`.
    pub fn drop_call(&mut self, caller: usize, callee: usize) {
        if let Some(count) = self.seen_in[caller].get_mut(&callee).filter(|count| **count > 0) {
            *count -= 1;
            self.counts[callee] -= 1;
        }
    }
}

//! Which values matter to what a program does.

use rustc_hash::FxHashMap;
use terrace_interfaces::would_be_trivially_dead;
use terrace_ir::{Ir, Op, Trait, Value};

use crate::dataflow::{Facts, FlowGraph, Solver, SparseBackward, Visit, mark};

mark!(
    /// An effect, a decision of control flow or an unknown caller may depend on the value.
    Live on Value
);

/// Finds [`Live`] facts. A value without one may be replaced by any other.
#[derive(Default)]
pub struct Liveness {
    /// Of the ops with regions, which each of their terminators asks about.
    is_erasable: FxHashMap<Op, bool>,
}

impl Liveness {
    /// The live values of `graph`. Code that never runs counts like any other.
    pub fn solve(ir: &Ir, graph: &FlowGraph) -> Facts {
        Solver::new().with_sparse_backward(Self::default()).solve_graph(ir, graph)
    }

    fn is_erasable(&mut self, ir: &Ir, op: Op) -> bool {
        let ask = || would_be_trivially_dead(ir, op);
        if op.region_count(ir) == 0 { ask() } else { *self.is_erasable.entry(op).or_insert_with(ask) }
    }
}

impl SparseBackward for Liveness {
    type Fact = Live;

    fn transfer(&mut self, cx: &mut Visit, op: Op, operands: &[Value]) {
        let (ir, root) = (cx.ir(), cx.graph().root());
        // What a terminator does matters if the op around it does.
        let is_own_reason = |op: &Op| *op == root || !op.has_trait(ir, Trait::Terminator);
        let reason = op.self_and_ancestors(ir).find(is_own_reason).unwrap_or(root);
        let is_needed = reason == root
            || reason.iter_results(ir).any(|result| cx.get::<Live>(result).is_some())
            || !self.is_erasable(ir, reason);
        if is_needed {
            operands.iter().for_each(|&operand| cx.join(operand, Live));
        }
    }
}

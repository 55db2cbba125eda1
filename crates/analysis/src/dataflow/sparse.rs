//! Analyses whose facts are about values.

use terrace_ir::{Ir, List, Op, Trait, Value};

use super::{Analysis, Direction, EdgeId, Fact, Solver, Visit};

/// An analysis whose facts flow from definitions to uses. Branches, regions and calls are taken care of.
pub trait SparseForward {
    /// What it finds for each value.
    type Fact: Fact<Anchor = Value>;

    /// What holds for `value` wherever it comes from.
    fn unknown(&self, ir: &Ir, value: Value) -> Self::Fact;

    /// The fact of each result of `op`, given that of each operand; `None` if nothing is known of them.
    fn transfer(&mut self, cx: &mut Visit, op: Op, operands: &[Self::Fact]) -> Option<List<Self::Fact>>;

    /// The fact of an argument or result that gets no operand along `edge`, such as an induction variable; `None` if
    /// it has no value so far.
    fn produced(&mut self, cx: &mut Visit, _edge: EdgeId, value: Value) -> Option<Self::Fact> {
        Some(self.unknown(cx.ir(), value))
    }
}

/// An analysis whose facts flow from uses to definitions. Branches, regions and calls are taken care of.
pub trait SparseBackward {
    /// What it finds for each value.
    type Fact: Fact<Anchor = Value>;

    /// Reads the facts of the results of `op`, and joins facts into `operands`: those that `op` does not simply pass
    /// on to a known place.
    fn transfer(&mut self, cx: &mut Visit, op: Op, operands: &[Value]);
}

impl<'a> Solver<'a> {
    /// Adds `analysis`.
    pub fn with_sparse_forward(self, analysis: impl SparseForward + 'a) -> Self {
        self.with(Forward(analysis))
    }

    /// Adds `analysis`.
    pub fn with_sparse_backward(self, analysis: impl SparseBackward + 'a) -> Self {
        self.with(Backward(analysis))
    }
}

struct Forward<A>(A);

impl<A: SparseForward> Forward<A> {
    fn give_up(&self, cx: &mut Visit, values: impl IntoIterator<Item = Value>) {
        values.into_iter().for_each(|value| cx.join(value, self.0.unknown(cx.ir(), value)));
    }
}

impl<A: SparseForward> Analysis for Forward<A> {
    fn visit_root(&mut self, cx: &mut Visit, root: Op) {
        let ir = cx.ir();
        if !root.has_trait(ir, Trait::IsolatedFromAbove) {
            self.give_up(cx, root.regions(ir).into_iter().flat_map(|region| region.captured_values(ir)));
        }
    }

    fn visit_op(&mut self, cx: &mut Visit, op: Op) {
        let ir = cx.ir();
        if op.result_count(ir) == 0 || cx.graph().is_transparent(op) {
            return;
        }
        let operands = op.iter_operands(ir).map(|operand| cx.get::<A::Fact>(operand));
        let Some(operands) = operands.collect::<Option<List<_>>>() else { return };
        match self.0.transfer(cx, op, &operands).filter(|facts| facts.len() == op.result_count(ir)) {
            Some(facts) => op.iter_results(ir).zip(facts).for_each(|(result, fact)| cx.join(result, fact)),
            None => self.give_up(cx, op.iter_results(ir)),
        }
    }

    fn visit_edge(&mut self, cx: &mut Visit, edge: EdgeId) {
        for (slot, (input, operand)) in cx.graph().edge(edge).transfers(cx.ir()).enumerate() {
            let fact = match operand {
                Some(operand) => cx.get::<A::Fact>(operand),
                None => self.0.produced(cx, edge, input),
            };
            if let Some(fact) = fact {
                cx.join_or_widen(input, fact, slot);
            }
        }
    }
}

struct Backward<A>(A);

impl<A: SparseBackward> Analysis for Backward<A> {
    fn direction(&self) -> Direction {
        Direction::Backward
    }

    fn visit_op(&mut self, cx: &mut Visit, op: Op) {
        let operands = cx.graph().consumed_operands(cx.ir(), op);
        if !operands.is_empty() {
            self.0.transfer(cx, op, &operands);
        }
    }

    fn visit_edge(&mut self, cx: &mut Visit, edge: EdgeId) {
        for (slot, (input, operand)) in cx.graph().edge(edge).transfers(cx.ir()).enumerate() {
            if let Some(operand) = operand
                && let Some(fact) = cx.get::<A::Fact>(input)
            {
                cx.join_or_widen(operand, fact, slot);
            }
        }
    }
}

//! Analyses whose facts are about the places between ops.

use terrace_ir::{Block, Ir, Op};

use super::{Analysis, Direction, EdgeId, EdgeKind, Fact, Solver, Target, Visit};

/// A place between two ops, or at either end of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    /// Just before an op.
    Before(Op),
    /// After the last op of a block.
    End(Block),
}

impl Position {
    /// Just after `op`, which is in a block.
    pub fn after(ir: &Ir, op: Op) -> Self {
        op.next(ir).map_or_else(|| Self::End(op.parent_block(ir).expect("the op is in a block")), Self::Before)
    }

    /// Before the first op of `block`.
    pub fn start(ir: &Ir, block: Block) -> Self {
        block.first_op(ir).map_or(Self::End(block), Self::Before)
    }

    fn of_target(ir: &Ir, target: Target) -> Self {
        match target {
            Target::Block(block) => Self::start(ir, block),
            Target::After(op) => Self::after(ir, op),
        }
    }
}

/// An analysis of a state that each op changes for those after it. Branches, regions and calls are taken care of.
pub trait DenseForward {
    /// The state.
    type Fact: Fact<Anchor = Position>;

    /// The state where control comes from an unknown place.
    fn unknown(&self) -> Self::Fact;

    /// The state after `op`. This stands for its regions and its callee too, as no edges lead through them.
    fn transfer(&mut self, cx: &mut Visit, op: Op, before: Self::Fact) -> Self::Fact;

    /// The state at the target of `edge`, from that at its source.
    fn transfer_edge(&mut self, _cx: &mut Visit, _edge: EdgeId, before: Self::Fact) -> Self::Fact {
        before
    }
}

/// An analysis of a state that each op changes for those before it. Branches, regions and calls are taken care of.
pub trait DenseBackward {
    /// The state.
    type Fact: Fact<Anchor = Position>;

    /// The state where control goes to an unknown place.
    fn unknown(&self) -> Self::Fact;

    /// The state before `op`. This stands for its regions and its callee too, as no edges lead through them.
    fn transfer(&mut self, cx: &mut Visit, op: Op, after: Self::Fact) -> Self::Fact;

    /// The state at the source of `edge`, from that at its target.
    fn transfer_edge(&mut self, _cx: &mut Visit, _edge: EdgeId, after: Self::Fact) -> Self::Fact {
        after
    }
}

impl<'a> Solver<'a> {
    /// Adds `analysis`.
    pub fn with_dense_forward(self, analysis: impl DenseForward + 'a) -> Self {
        self.with(Forward(analysis))
    }

    /// Adds `analysis`.
    pub fn with_dense_backward(self, analysis: impl DenseBackward + 'a) -> Self {
        self.with(Backward(analysis))
    }
}

struct Forward<A>(A);

impl<A: DenseForward> Analysis for Forward<A> {
    fn visit_op(&mut self, cx: &mut Visit, op: Op) {
        if !cx.graph().is_transparent(op)
            && let Some(before) = cx.get(Position::Before(op))
        {
            let after = self.0.transfer(cx, op, before);
            cx.join(Position::after(cx.ir(), op), after);
        }
    }

    fn visit_edge(&mut self, cx: &mut Visit, id: EdgeId) {
        let (ir, edge) = (cx.ir(), cx.graph().edge(id));
        let state = match edge.kind() {
            EdgeKind::Unknown => Some(self.0.unknown()),
            EdgeKind::Enter(_) | EdgeKind::Call => cx.get(Position::Before(edge.source())),
            _ => cx.get(Position::after(ir, edge.source())),
        };
        if let Some(state) = state {
            let state = self.0.transfer_edge(cx, id, state);
            cx.join_or_widen(Position::of_target(ir, edge.target()), state, 0);
        }
    }
}

struct Backward<A>(A);

impl<A: DenseBackward> Analysis for Backward<A> {
    fn direction(&self) -> Direction {
        Direction::Backward
    }

    fn visit_op(&mut self, cx: &mut Visit, op: Op) {
        let end = Position::after(cx.ir(), op);
        if cx.graph().escapes(op) {
            cx.join(end, self.0.unknown());
        }
        if !cx.graph().is_transparent(op)
            && let Some(after) = cx.get(end)
        {
            let before = self.0.transfer(cx, op, after);
            cx.join(Position::Before(op), before);
        }
    }

    fn visit_edge(&mut self, cx: &mut Visit, id: EdgeId) {
        let (ir, edge) = (cx.ir(), cx.graph().edge(id));
        let source = match edge.kind() {
            EdgeKind::Unknown => return,
            EdgeKind::Enter(_) | EdgeKind::Call => Position::Before(edge.source()),
            _ => Position::after(ir, edge.source()),
        };
        if let Some(state) = cx.get(Position::of_target(ir, edge.target())) {
            let state = self.0.transfer_edge(cx, id, state);
            cx.join_or_widen(source, state, 0);
        }
    }
}

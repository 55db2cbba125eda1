//! Which blocks run, and which edges are taken.

use std::marker::PhantomData;

use terrace_interfaces::{Branch, RegionBranch, RegionPoint, region_terminator};
use terrace_ir::{Attribute, Ir, List, Op, Value};

use crate::dataflow::{Analysis, EdgeId, EdgeKind, Fact, Reached, Taken, Target, Visit};

/// A fact that can show a value to be constant.
pub trait MaybeConstant: Fact<Anchor = Value> {
    /// The constant that `value` is, if this fact holds for it.
    fn constant(&self, ir: &Ir, value: Value) -> Option<Attribute>;
}

/// Finds [`Reached`] and [`Taken`]. It decides conditions by the facts `F`, so the solver needs an analysis of those.
pub struct DeadCode<F>(PhantomData<F>);

impl<F> Default for DeadCode<F> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<F: MaybeConstant> DeadCode<F> {
    /// `None` while an operand has no value.
    fn constant_operands(cx: &mut Visit, op: Op) -> Option<List<Option<Attribute>>> {
        let ir = cx.ir();
        op.iter_operands(ir).map(|operand| Some(cx.get::<F>(operand)?.constant(ir, operand))).collect()
    }
}

impl<F: MaybeConstant> Analysis for DeadCode<F> {
    fn finds_reachable_code(&self) -> bool {
        true
    }

    fn visit_root(&mut self, cx: &mut Visit, root: Op) {
        cx.graph().edges_from(root).for_each(|edge| cx.join(edge, Taken));
    }

    fn visit_op(&mut self, cx: &mut Visit, op: Op) {
        let (ir, graph) = (cx.ir(), cx.graph());
        let mut choice = None;
        for id in graph.edges_from(op) {
            let kind = graph.edge(id).kind();
            if !matches!(kind, EdgeKind::Call | EdgeKind::Return | EdgeKind::Unknown) {
                let choose = || Some(Choice::of(ir, op, &Self::constant_operands(cx, op)?));
                if !choice.get_or_insert_with(choose).as_ref().is_some_and(|choice| choice.allows(kind)) {
                    continue;
                }
            }
            cx.join(id, Taken);
        }
    }

    fn visit_edge(&mut self, cx: &mut Visit, edge: EdgeId) {
        if let Target::Block(block) = cx.graph().edge(edge).target() {
            cx.join(block, Reached);
        }
    }
}

/// Where the interfaces of an op say that it goes. `None` stands for anywhere.
struct Choice {
    successor: Option<usize>,
    entries: Option<List<RegionPoint>>,
    exits: Option<List<RegionPoint>>,
}

impl Choice {
    fn of(ir: &Ir, op: Op, constants: &[Option<Attribute>]) -> Self {
        let narrows = constants.iter().any(Option::is_some);
        let (branch, regions) = (op.interface::<dyn Branch>(ir), op.interface::<dyn RegionBranch>(ir));
        Self {
            successor: branch.and_then(|model| model.taken_successor(ir, op, constants)),
            entries: regions.filter(|_| narrows).map(|model| model.entry_successors(ir, op, constants)),
            exits: region_terminator(ir, op).filter(|_| narrows).map(|model| model.successors(ir, op, constants)),
        }
    }

    fn allows(&self, kind: EdgeKind) -> bool {
        match kind {
            EdgeKind::Successor(number) => self.successor.is_none_or(|taken| taken == number),
            EdgeKind::Enter(point) => self.entries.as_ref().is_none_or(|points| points.contains(&point)),
            EdgeKind::Leave(point) => self.exits.as_ref().is_none_or(|points| points.contains(&point)),
            EdgeKind::Call | EdgeKind::Return | EdgeKind::Unknown => true,
        }
    }
}

//! Taking down what models say.

use rustc_hash::FxHashMap;
use terrace_interfaces::{BoundsBuilder, Interval, Quantity, Relation, ValueBounds};
use terrace_ir::{AffineExpr, DYNAMIC, Ir, List, Op, Value};

use super::graph::{Graph, NodeId, Term};
use super::terms::Lowered;

/// All that was said about one quantity.
#[derive(Default)]
pub(super) struct Record {
    pub statements: List<(Relation, AffineExpr)>,
    /// What each symbol of the statements stands for.
    pub operands: List<NodeId>,
    /// Limits that come from ranges rather than from statements.
    pub limits: Interval,
    /// By how much a loop changes it in one iteration.
    pub growth: Interval,
    pub unless_poison: bool,
    /// The ops that were looked at.
    pub ops: List<Op>,
    /// The operands that have no summary yet. If there are any, the rest does not count.
    pub missing: List<NodeId>,
}

pub(super) struct Recorder<'a> {
    pub graph: &'a mut Graph,
    pub ir: &'a Ir,
    pub id: NodeId,
    pub subject: Quantity,
    pub record: Record,
    symbols: FxHashMap<NodeId, AffineExpr>,
}

/// The width of an index or a signless integer that is narrow enough to have bounds.
pub(super) fn integer_width(ir: &Ir, value: Value) -> Option<u32> {
    let ty = value.ty(ir);
    if ty.is_index() {
        Some(64)
    } else {
        ty.int_width().filter(|width| ty.is_signless_integer() && (1..=64).contains(width))
    }
}

impl<'a> Recorder<'a> {
    pub fn describe(graph: &'a mut Graph, ir: &'a Ir, id: NodeId) -> Record {
        let subject = graph.quantity(id).expect("an operation is summarized when it is met");
        let mut recorder = Self { graph, ir, id, subject, record: Record::default(), symbols: FxHashMap::default() };
        if let Some(value) = subject.value() {
            recorder.describe_value(value);
        }
        recorder.record
    }

    fn describe_value(&mut self, value: Value) {
        let ir = self.ir;
        let Some(op) = value.defining_op(ir).or_else(|| value.parent_block(ir)?.parent_op(ir)) else { return };
        self.reads(op);
        if let Some(dimension) = self.subject.dimension() {
            let ty = value.ty(ir);
            match ty.shape().filter(|_| !ty.is_scalable()).and_then(|shape| shape.get(dimension)) {
                Some(&DYNAMIC) => {}
                Some(&size) => return self.state(Relation::Equal, size.into()),
                None => return,
            }
        } else if integer_width(ir, value).is_none() {
            return;
        }
        if let Some(model) = op.interface::<dyn ValueBounds>(ir) {
            model.describe(ir, op, self.subject, self);
        }
        if self.record.statements.is_empty() && self.is_complete() {
            self.describe_by_interfaces(op, value);
        }
    }

    /// Whether all that has been mentioned has a summary.
    pub fn is_complete(&self) -> bool {
        self.record.missing.is_empty()
    }

    pub fn symbol(&mut self, id: NodeId) -> AffineExpr {
        *self.symbols.entry(id).or_insert_with(|| {
            if !self.graph.is_ready(id) && self.graph.quantity(id).is_some() {
                self.record.missing.push(id);
            }
            self.record.operands.push(id);
            AffineExpr::symbol(self.record.operands.len() as u32 - 1)
        })
    }

    pub fn lower(&mut self, expr: AffineExpr) -> Lowered {
        self.graph.lower(expr, &self.record.operands)
    }

    /// States that the subject exceeds `base` by an amount in `excess`.
    pub fn state_excess(&mut self, base: AffineExpr, excess: Interval) {
        if let Some(amount) = excess.as_constant() {
            return self.state(Relation::Equal, base + amount);
        }
        for (relation, limit) in [(Relation::AtLeast, excess.min()), (Relation::AtMost, excess.max())] {
            if let Some(limit) = limit {
                self.state(relation, base + limit);
            }
        }
    }
}

impl BoundsBuilder for Recorder<'_> {
    fn expr(&mut self, quantity: Quantity) -> AffineExpr {
        let id = self.graph.node(Term::Quantity(quantity));
        let symbol = self.symbol(id);
        self.record.unless_poison |= self.graph.is_unless_poison(id);
        self.graph.node_interval(id).as_constant().map_or(symbol, AffineExpr::constant)
    }

    fn state(&mut self, relation: Relation, expr: AffineExpr) {
        self.record.statements.push(match relation {
            Relation::Less => (Relation::AtMost, expr - 1),
            Relation::Greater => (Relation::AtLeast, expr + 1),
            _ => (relation, expr),
        });
    }

    fn interval(&mut self, expr: AffineExpr) -> Interval {
        if !self.is_complete() {
            return Interval::default();
        }
        let lowered = self.lower(expr);
        self.graph.tight_interval(&lowered)
    }

    fn unless_poison(&mut self) {
        self.record.unless_poison = true;
    }

    fn reads(&mut self, op: Op) {
        self.record.ops.push(op);
    }
}

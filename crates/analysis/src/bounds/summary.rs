//! What is kept about each node.

use terrace_interfaces::{Interval, Quantity, Relation};
use terrace_ir::{AffineExpr, Ir, List};
use terrace_presburger::Linear;

use super::graph::{Graph, NodeId};
use super::intervals::NATURAL;
use super::recorder::{Record, integer_width};

/// A longer sum is not substituted, but becomes an atom.
const MAX_TERMS: usize = 16;
/// How many constraints the digest of an atom has.
const MAX_DIGEST: usize = 4;

#[derive(Default)]
pub(super) struct Summary {
    /// What its op said, over `operands`.
    pub statements: List<(Relation, AffineExpr)>,
    pub operands: List<NodeId>,
    /// Its value over atoms. That of an atom is itself.
    pub form: Linear,
    /// For an atom: forms over it and earlier atoms that are not negative.
    pub constraints: Vec<Linear>,
    /// Weaker constraints, in which earlier atoms have given way to their own bounds, all the way back.
    pub digest: Vec<Linear>,
    pub interval: Interval,
    /// By how much a loop changes it in one iteration.
    pub growth: Interval,
    /// Whether any of this may be false where it is poison.
    pub unless_poison: bool,
}

fn is_small(form: &Linear) -> bool {
    let mut numbers = form.terms().iter().map(|(_, factor)| factor).chain([form.constant()]);
    form.terms().len() <= MAX_TERMS && numbers.all(|number| number.to_i64().is_some())
}

impl Summary {
    pub fn of_quantity(graph: &mut Graph, ir: &Ir, id: NodeId, record: Record) -> Self {
        let Record { statements, operands, limits, growth, unless_poison, .. } = record;
        let mut interval = inherent_limits(graph, ir, id).intersection(limits);
        let (mut constraints, mut exact) = (Vec::new(), None);
        for &(relation, expr) in &statements {
            let bound = graph.lower(expr, &operands);
            let [min, max] = bound.interval.intersection(graph.loose_interval(&bound.form)).parts();
            if relation != Relation::AtMost {
                constraints.push(Linear::var(id) - bound.form.clone());
                interval = interval.intersection(Interval::new(min, None));
            }
            if relation != Relation::AtLeast {
                constraints.push(bound.form.clone() - Linear::var(id));
                interval = interval.intersection(Interval::new(None, max));
            }
            // Substitution would lose whatever else was said.
            let is_all = relation == Relation::Equal && statements.len() == 1 && limits == Interval::default();
            exact = Some(bound.form).filter(|form| is_all && is_small(form));
        }
        let summary = match interval.as_constant().map(Linear::from).or(exact) {
            Some(form) => Self { form, interval, ..Self::default() },
            None => Self::of_atom(graph, id, constraints, interval),
        };
        Self { statements, operands, growth, unless_poison, ..summary }
    }

    pub fn of_atom(graph: &Graph, id: NodeId, constraints: Vec<Linear>, interval: Interval) -> Self {
        let direct = constraints.iter().filter(|constraint| constraint.coefficient(id).is_unit());
        let digests = direct.take(2 * MAX_DIGEST).map(|constraint| digest(graph, id, constraint));
        let digest = digests
            .filter(|form| form.coefficient(id).is_unit() && form.terms().len() > 1 && is_small(form))
            .take(MAX_DIGEST)
            .collect();
        Self { form: Linear::var(id), constraints, digest, interval, ..Self::default() }
    }

    /// The operands that the statements mention, in order.
    pub fn mentioned(&self) -> impl Iterator<Item = NodeId> {
        let mut is_mentioned = vec![false; self.operands.len()];
        for (_, expr) in &self.statements {
            expr.walk(&mut |part| part.as_symbol().into_iter().for_each(|at| is_mentioned[at as usize] = true));
        }
        self.operands.iter().zip(is_mentioned).filter_map(|(&operand, is_mentioned)| is_mentioned.then_some(operand))
    }
}

/// `constraint` with each atom but `id` cancelled by a multiple of a constraint from that atom's digest.
fn digest(graph: &Graph, id: NodeId, constraint: &Linear) -> Linear {
    let cancellations = constraint.terms().iter().filter(|&&(atom, _)| atom != id).filter_map(|(atom, factor)| {
        let cancels = |bound: &&Linear| bound.coefficient(*atom).is_negative() != factor.is_negative();
        Some(graph.summary(*atom)?.digest.iter().find(cancels)?.clone() * factor.abs())
    });
    cancellations.fold(constraint.clone(), |sum, cancellation| sum + cancellation)
}

/// The limits that its kind puts on a quantity. Those of 64 bits would only get in the way.
fn inherent_limits(graph: &Graph, ir: &Ir, id: NodeId) -> Interval {
    match graph.quantity(id) {
        Some(Quantity::Value(value)) => {
            integer_width(ir, value).filter(|&width| width < 64).map(Interval::signed).unwrap_or_default()
        }
        Some(Quantity::Size(..)) => NATURAL,
        Some(Quantity::VectorScale) => graph.vector_scale.intersection(Interval::new(Some(1), None)),
        _ => Interval::default(),
    }
}

//! The constraints around one query, as a polyhedron.

use rustc_hash::FxHashMap;
use terrace_interfaces::{Interval, Relation};
use terrace_presburger::{Budget, Linear, Polyhedron, Quotient, SymbolicBounds, Var};

use super::graph::{Graph, NodeId};
use super::terms::{Lowered, atoms};

/// This many atoms, the nearest, bring their constraints. As many again bring their digests, and the rest their limits.
const NEAR_ATOMS: usize = 12;
const STEPS_FOR_A_QUERY: u64 = 50_000;

fn budget() -> Budget {
    Budget::new(STEPS_FOR_A_QUERY)
}

/// Variable 0 is the form that is asked about, and the others are nodes.
pub(super) struct System {
    set: Polyhedron,
    nodes: Vec<NodeId>,
    vars: FxHashMap<NodeId, Var>,
}

impl System {
    /// What is known of `form` and of `others`.
    pub fn new(graph: &Graph, form: &Linear, others: &[NodeId]) -> Self {
        let mut system = Self { set: Polyhedron::new(1), nodes: Vec::new(), vars: FxHashMap::default() };
        let subject = system.translate(form) - Linear::var(0);
        system.set.add_equality(subject);
        others.iter().for_each(|&other| system.mention(other));
        let (mut position, mut constrained) = (0, 0);
        while let Some(&id) = system.nodes.get(position) {
            position += 1;
            let Some(summary) = graph.summary(id) else { continue };
            system.limit(position, summary.interval);
            if summary.form != Linear::var(id) {
                let definition = system.translate(&summary.form) - Linear::var(position);
                system.set.add_equality(definition);
            } else if !summary.constraints.is_empty() && constrained < 2 * NEAR_ATOMS {
                constrained += 1;
                for constraint in if constrained <= NEAR_ATOMS { &summary.constraints } else { &summary.digest } {
                    let constraint = system.translate(constraint);
                    system.set.add_inequality(constraint);
                }
            }
        }
        system
    }

    fn mention(&mut self, id: NodeId) {
        self.vars.entry(id).or_insert_with(|| {
            self.nodes.push(id);
            self.set.add_var()
        });
    }

    fn translate(&mut self, form: &Linear) -> Linear {
        atoms(form).for_each(|atom| self.mention(atom));
        form.rename(|atom| self.vars[&atom])
    }

    fn limit(&mut self, var: Var, interval: Interval) {
        interval.min().into_iter().for_each(|min| self.set.add_inequality(Linear::var(var) - min));
        interval.max().into_iter().for_each(|max| self.set.add_inequality(-Linear::var(var) + max));
    }

    /// The nodes that it mentions, nearest first.
    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    /// The bounds of the form over the variables of `inputs`, which it must mention.
    pub fn bounds(&self, inputs: &[NodeId]) -> SymbolicBounds {
        let inputs: Vec<_> = inputs.iter().map(|input| self.vars[input]).collect();
        self.set.symbolic_bounds(0, &inputs, &mut budget()).unwrap_or_default()
    }

    /// What `bound` divides, over nodes.
    pub fn dividend(&self, bound: &Quotient) -> Linear {
        bound.dividend().rename(|var| self.nodes[var - 1])
    }

    fn interval(&self) -> Interval {
        let bounds = self.bounds(&[]);
        let number = |bound: &Quotient| bound.evaluate(&[]).to_i64();
        Interval::new(bounds.lower().iter().filter_map(number).max(), bounds.upper().iter().filter_map(number).min())
    }
}

impl Graph {
    /// Whether the loose interval of `form` is as good as any.
    fn is_unconstrained(&self, form: &Linear) -> bool {
        atoms(form).all(|atom| self.summary(atom).is_none_or(|summary| summary.constraints.is_empty()))
    }

    pub fn tight_interval(&self, lowered: &Lowered) -> Interval {
        let loose = lowered.interval.intersection(self.loose_interval(&lowered.form));
        if loose.as_constant().is_some() || self.is_unconstrained(&lowered.form) {
            return loose;
        }
        loose.intersection(System::new(self, &lowered.form, &[]).interval())
    }

    /// Whether `lowered` is known to stand in `relation` to zero.
    pub fn proves(&self, lowered: &Lowered, relation: Relation) -> bool {
        let wanted = match relation {
            Relation::Less => Interval::new(None, Some(-1)),
            Relation::AtMost => Interval::new(None, Some(0)),
            Relation::Equal => Interval::between(0, 0),
            Relation::AtLeast => Interval::new(Some(0), None),
            Relation::Greater => Interval::new(Some(1), None),
        };
        let loose = lowered.interval.intersection(self.loose_interval(&lowered.form));
        if loose.intersection(wanted) == loose {
            return true;
        }
        if self.is_unconstrained(&lowered.form) {
            return false;
        }
        let mut system = System::new(self, &lowered.form, &[]);
        system.limit(0, loose);
        let goals = [wanted.min().map(|min| Linear::var(0) - min), wanted.max().map(|max| -Linear::var(0) + max)];
        goals.iter().flatten().all(|goal| system.set.implies(goal, &mut budget()) == Ok(true))
    }

    /// Lower and upper bounds of `form` over the atoms that are `usable`.
    pub fn linear_bounds(&self, form: &Linear, usable: &dyn Fn(NodeId) -> bool) -> Vec<Linear> {
        let system = System::new(self, form, &[]);
        let inputs: Vec<_> = system.nodes().iter().copied().filter(|&id| usable(id)).collect();
        let bounds = system.bounds(&inputs);
        let whole = bounds.lower().iter().chain(bounds.upper()).filter(|bound| bound.divisor().is_unit());
        whole.map(|bound| system.dividend(bound)).collect()
    }
}

//! Bounds in terms of other quantities.

use rustc_hash::FxHashSet;
use terrace_interfaces::{Quantity, Relation};
use terrace_ir::{AffineExpr, Ir, List, Op, Trait, Value};
use terrace_presburger::{Int, Linear, Quotient};

use super::graph::{Graph, NodeId, Term};
use super::system::System;
use super::terms::atoms;
use super::{BoundKind, BoundsAnalysis, Formula};

/// How many nodes a search for the inputs of a bound visits, and how many an expression is spelled out through.
const MAX_VISITS: usize = 32;

type Allowed<'a> = &'a dyn Fn(Quantity) -> bool;

impl BoundsAnalysis {
    /// A bound of `formula` over the nearest quantities that are `allowed`. Of several, a constant is preferred.
    pub fn bound(
        &mut self,
        ir: &Ir,
        formula: impl Into<Formula>,
        side: BoundKind,
        allowed: Allowed,
    ) -> Option<Formula> {
        self.bound_from(ir, &formula.into(), side, &[], allowed)
    }

    /// A bound of `formula` that uses only `inputs`.
    pub fn dependent_bound(
        &mut self,
        ir: &Ir,
        formula: impl Into<Formula>,
        side: BoundKind,
        inputs: &[Quantity],
    ) -> Option<Formula> {
        self.bound_from(ir, &formula.into(), side, inputs, &|quantity| inputs.contains(&quantity))
    }

    /// A bound of `formula` that uses none of `values`, nor anything computed from them.
    pub fn independent_bound(
        &mut self,
        ir: &Ir,
        formula: impl Into<Formula>,
        side: BoundKind,
        values: &[Value],
    ) -> Option<Formula> {
        let dependents = std::mem::take(&mut self.dependents).updated(ir, values);
        let is_independent = |quantity: Quantity| quantity.value().is_none_or(|value| !dependents.all.contains(&value));
        let bound = self.bound(ir, formula, side, &is_independent);
        self.dependents = dependents;
        bound
    }

    fn bound_from(
        &mut self,
        ir: &Ir,
        formula: &Formula,
        side: BoundKind,
        known_inputs: &[Quantity],
        allowed: Allowed,
    ) -> Option<Formula> {
        let known_inputs = self.summarized(ir, known_inputs);
        let (lowered, operands) = self.lower(ir, formula);
        if let Some(constant) = lowered.form.as_constant() {
            return constant.to_i64().map(Formula::from);
        }
        let mut speller = Speller { graph: &self.graph, allowed, inputs: Vec::new(), fuel: 0 };
        let is_complete = speller.find_inputs(&operands);
        known_inputs.iter().for_each(|&input| speller.add_input(input));
        let spelled = speller
            .attempt(|speller| speller.statement(formula.expr(), &operands))
            .or_else(|| {
                speller.attempt(|speller| speller.only_bound(operands[formula.expr().as_symbol()? as usize], side))
            })
            .or_else(|| speller.attempt(|speller| speller.form(&lowered.form)))
            .or_else(|| speller.projected(&lowered.form, side, is_complete));
        spelled.or_else(|| {
            let interval = self.graph.tight_interval(&lowered);
            let constant = match side {
                BoundKind::Lower => interval.min(),
                BoundKind::Upper => interval.max(),
                BoundKind::Exact => interval.as_constant(),
            };
            constant.map(Formula::from)
        })
    }
}

/// `form` with an expression for each atom.
pub(super) fn sum_of(form: &Linear, atom: &mut dyn FnMut(NodeId) -> Option<AffineExpr>) -> Option<AffineExpr> {
    let add = |sum: AffineExpr, (id, factor): &(NodeId, Int)| Some(sum + atom(*id)? * factor.to_i64()?);
    Some(form.terms().iter().try_fold(0.into(), add)? + form.constant().to_i64()?)
}

/// Writes nodes as expressions over allowed quantities.
struct Speller<'a> {
    graph: &'a Graph,
    allowed: Allowed<'a>,
    /// The node of each symbol.
    inputs: Vec<NodeId>,
    fuel: usize,
}

impl Speller<'_> {
    fn is_allowed(&self, id: NodeId) -> bool {
        self.graph.quantity(id).is_some_and(self.allowed)
    }

    fn add_input(&mut self, id: NodeId) {
        if !self.inputs.contains(&id) {
            self.inputs.push(id);
        }
    }

    /// Lists the allowed nodes that `roots` are defined by, nearest first. Tells whether those are all.
    fn find_inputs(&mut self, roots: &[NodeId]) -> bool {
        let (mut queue, mut position) = (roots.to_vec(), 0);
        while let Some(&id) = queue.get(position).filter(|_| position < MAX_VISITS) {
            position += 1;
            let next: List<_> = match (self.graph.term(id), self.graph.summary(id)) {
                _ if self.is_allowed(id) => {
                    self.add_input(id);
                    continue;
                }
                (Term::Operation(_, lhs, rhs), _) => atoms(lhs).chain(atoms(rhs)).collect(),
                (_, summary) => summary.into_iter().flat_map(|summary| summary.mentioned()).collect(),
            };
            for next in next {
                if queue.len() <= MAX_VISITS && !queue.contains(&next) {
                    queue.push(next);
                }
            }
        }
        position == queue.len()
    }

    /// What `spell` gives, if that is affine.
    fn attempt(&mut self, spell: impl FnOnce(&mut Self) -> Option<AffineExpr>) -> Option<Formula> {
        self.fuel = MAX_VISITS;
        let expr = spell(self).filter(|expr| expr.is_pure_affine())?;
        let operands: List<_> = self.inputs.iter().filter_map(|&input| self.graph.quantity(input)).collect();
        Some(Formula::new(expr, &operands).simplified())
    }

    fn node(&mut self, id: NodeId) -> Option<AffineExpr> {
        if let Some(constant) = self.graph.node_interval(id).as_constant() {
            return Some(constant.into());
        }
        if self.is_allowed(id) {
            self.add_input(id);
            return self.inputs.iter().position(|&input| input == id).map(|at| AffineExpr::symbol(at as u32));
        }
        self.fuel = self.fuel.checked_sub(1)?;
        let graph = self.graph;
        if let Term::Operation(op, lhs, rhs) = graph.term(id) {
            return Some(AffineExpr::binary(*op, self.form(lhs)?, self.form(rhs)?));
        }
        let summary = graph.summary(id)?;
        let mut equalities = summary.statements.iter().filter(|(relation, _)| *relation == Relation::Equal);
        equalities.find_map(|&(_, expr)| self.statement(expr, &summary.operands))
    }

    fn form(&mut self, form: &Linear) -> Option<AffineExpr> {
        sum_of(form, &mut |atom| self.node(atom))
    }

    fn statement(&mut self, expr: AffineExpr, operands: &[NodeId]) -> Option<AffineExpr> {
        const MAX_SIZE: u32 = 256;
        let (mut symbols, mut is_spelled) = (vec![None; operands.len()], true);
        expr.walk(&mut |part| {
            if let Some(at) = part.as_symbol().map(|at| at as usize).filter(|&at| is_spelled && symbols[at].is_none()) {
                symbols[at] = self.node(operands[at]);
                is_spelled = symbols[at].is_some();
            }
        });
        let spelled = is_spelled.then(|| expr.substitute(&mut |part| symbols[part.as_symbol()? as usize]));
        spelled.filter(|spelled| spelled.size() <= MAX_SIZE)
    }

    /// The bound that the op of `id` states, if it states just one on that side.
    fn only_bound(&mut self, id: NodeId, side: BoundKind) -> Option<AffineExpr> {
        let opposite = match side {
            BoundKind::Lower => Relation::AtMost,
            BoundKind::Upper => Relation::AtLeast,
            BoundKind::Exact => return None,
        };
        let summary = self.graph.summary(id)?;
        let bounds: List<_> = summary.statements.iter().filter(|(relation, _)| *relation != opposite).collect();
        let [&(_, expr)] = bounds[..] else { return None };
        self.statement(expr, &summary.operands)
    }

    /// The bound that is left when all but the inputs are eliminated.
    fn projected(&mut self, form: &Linear, side: BoundKind, has_all_inputs: bool) -> Option<Formula> {
        let system = System::new(self.graph, form, &self.inputs);
        if !has_all_inputs {
            let distant: Vec<_> = system.nodes().iter().copied().filter(|&id| self.is_allowed(id)).collect();
            distant.into_iter().for_each(|id| self.add_input(id));
        }
        let bounds = system.bounds(&self.inputs);
        let bound = match side {
            BoundKind::Lower => preferred(bounds.lower()),
            BoundKind::Upper => preferred(bounds.upper()),
            BoundKind::Exact => bounds.equal(),
        }?;
        self.attempt(|speller| Some(speller.form(&system.dividend(bound))?.floor_div(bound.divisor().to_i64()?)))
    }
}

/// A constant, or else the first bound that will not overflow when it is computed from inputs of ordinary size.
fn preferred(bounds: &[Quotient]) -> Option<&Quotient> {
    let is_small = |number: &Int| number.to_i64().is_some_and(|number| i32::try_from(number).is_ok());
    let is_modest =
        |form: &Linear| is_small(form.constant()) && form.terms().iter().all(|(_, factor)| is_small(factor));
    let constant = bounds.iter().find(|bound| bound.dividend().as_constant().is_some());
    constant.or_else(|| bounds.iter().find(|bound| is_modest(bound.dividend())))
}

/// All that is computed from some values, as of one revision of the IR.
#[derive(Default)]
pub(super) struct Dependents {
    sources: List<Value>,
    revision: u64,
    all: FxHashSet<Value>,
}

impl Dependents {
    fn updated(self, ir: &Ir, sources: &[Value]) -> Self {
        if self.revision == ir.revision() && self.sources[..] == *sources {
            return self;
        }
        let (mut all, mut users, mut pending) = (FxHashSet::default(), FxHashSet::default(), sources.to_vec());
        while let Some(value) = pending.pop() {
            if all.insert(value) {
                for user in value.users(ir) {
                    let parent = user
                        .parent_op(ir)
                        .filter(|op| user.next(ir).is_none() && !op.has_trait(ir, Trait::IsolatedFromAbove));
                    for op in parent.into_iter().chain([user]).filter(|&op| users.insert(op)) {
                        add_defined_values(ir, op, &mut pending);
                    }
                }
            }
        }
        Self { sources: sources.into(), revision: ir.revision(), all }
    }
}

/// The results of `op`, and the arguments that it passes control to.
fn add_defined_values(ir: &Ir, op: Op, values: &mut Vec<Value>) {
    values.extend(op.iter_results(ir));
    values.extend(op.regions(ir).into_iter().flat_map(|region| region.arguments(ir)));
    values.extend(op.successors(ir).into_iter().flat_map(|block| block.arguments(ir)));
}

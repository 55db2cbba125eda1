//! Values that are one of several others.

use terrace_interfaces::{BoundsBuilder, Interval, RegionBranch, RegionPoint, region_edges, region_terminator};
use terrace_ir::{AffineExpr, Ir, List, Op, Value};
use terrace_presburger::Linear;

use super::graph::NodeId;
use super::recorder::Recorder;
use super::terms::Lowered;

/// How many expressions the alternatives are all compared with.
const MAX_BASES: usize = 4;

impl Recorder<'_> {
    pub fn describe_select(&mut self, op: Op, [condition, if_true, if_false]: [Value; 3]) {
        if condition.ty(self.ir).shape().is_some() {
            // The choice is made for each element, so all shapes are the same.
            return [if_true, if_false, condition].into_iter().for_each(|value| self.state_same_as(value));
        }
        self.state_one_of(op, &[if_true, if_false]);
    }

    pub fn describe_branch_result(&mut self, model: &dyn RegionBranch, op: Op, result: Value) -> Option<()> {
        let ir = self.ir;
        has_only_known_exits(ir, op).then_some(())?;
        let mut alternatives = List::new();
        for edge in region_edges(ir, op, model).into_iter().filter(|edge| edge.target() == RegionPoint::Parent) {
            let position = edge.inputs().iter().position(|&input| input == result)?;
            alternatives.push(edge.source().operand(ir, edge.operands().clone().nth(position)?));
            self.reads(edge.source());
        }
        self.state_one_of(op, &alternatives);
        Some(())
    }

    /// States the bounds that all `alternatives` share, in terms of what is defined outside `op`.
    fn state_one_of(&mut self, op: Op, alternatives: &[Value]) {
        let exprs: List<_> = alternatives.iter().map(|&value| self.expr(self.subject.of(value))).collect();
        if !self.is_complete() {
            return;
        }
        let alternatives: Vec<_> = exprs.into_iter().map(|expr| self.lower(expr)).collect();
        for base in self.bases(op, &alternatives) {
            let (excess, Some(expr)) = (self.excess_over(&alternatives, &base), self.expr_of(&base)) else { continue };
            if excess.as_constant().is_some() {
                self.record.statements.clear();
                return self.state_excess(expr, excess);
            }
            self.state_excess(expr, excess);
        }
        self.record.limits = self.excess_over(&alternatives, &0.into());
    }

    fn excess_over(&self, alternatives: &[Lowered], base: &Linear) -> Interval {
        let excesses = alternatives.iter().map(|alternative| {
            let interval = if base.terms().is_empty() { alternative.interval } else { Interval::default() };
            self.graph.tight_interval(&Lowered { form: alternative.form.clone() - base.clone(), interval })
        });
        excesses.reduce(Interval::hull).unwrap_or_default()
    }

    /// The variable parts of the alternatives or of their bounds.
    fn bases(&self, op: Op, alternatives: &[Lowered]) -> Vec<Linear> {
        // What may be poison could be so where another alternative is chosen.
        let is_usable = |atom: NodeId| {
            let is_outside = |value: Value| !value.is_defined_inside(self.ir, op);
            !self.graph.is_unless_poison(atom)
                && self.graph.is_made_of(atom, &|quantity| quantity.value().is_none_or(is_outside))
        };
        let mut bases = Vec::new();
        for alternative in alternatives.iter().take(MAX_BASES) {
            let candidates = if alternative.form.terms().iter().all(|&(atom, _)| is_usable(atom)) {
                vec![alternative.form.clone()]
            } else {
                self.graph.linear_bounds(&alternative.form, &is_usable)
            };
            for candidate in candidates {
                let base = candidate.clone() - candidate.constant().clone();
                if !base.terms().is_empty() && !bases.contains(&base) && bases.len() < MAX_BASES {
                    bases.push(base);
                }
            }
        }
        bases
    }

    fn expr_of(&mut self, form: &Linear) -> Option<AffineExpr> {
        super::symbolic::sum_of(form, &mut |atom| Some(self.symbol(atom)))
    }
}

fn has_only_known_exits(ir: &Ir, op: Op) -> bool {
    let mut terminators =
        op.regions(ir).into_iter().flat_map(|region| region.blocks(ir)).map(|block| block.last_op(ir));
    terminators
        .all(|last| last.is_some_and(|last| last.successor_count(ir) > 0 || region_terminator(ir, last).is_some()))
}

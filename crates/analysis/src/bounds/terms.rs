//! Expressions as linear forms over atoms.

use terrace_interfaces::{Interval, Quantity};
use terrace_ir::{AffineExpr, AffineExprKind, AffineOp};
use terrace_presburger::{Int, Linear};

use super::graph::{Graph, NodeId, Term};
use super::intervals;
use super::summary::Summary;

/// An expression over atoms, and limits that its operands put on it.
#[derive(Clone)]
pub(super) struct Lowered {
    pub form: Linear,
    pub interval: Interval,
}

pub(super) fn atoms(form: &Linear) -> impl Iterator<Item = NodeId> + Clone {
    form.terms().iter().map(|&(atom, _)| atom)
}

impl Graph {
    pub fn node_interval(&self, id: NodeId) -> Interval {
        self.summary(id).map(|summary| summary.interval).unwrap_or_default()
    }

    pub fn node_form(&self, id: NodeId) -> Linear {
        self.summary(id).map_or_else(|| Linear::var(id), |summary| summary.form.clone())
    }

    pub fn is_unless_poison(&self, id: NodeId) -> bool {
        self.summary(id).is_some_and(|summary| summary.unless_poison)
    }

    /// The limits of `form` if its atoms had nothing to do with each other.
    pub fn loose_interval(&self, form: &Linear) -> Interval {
        let point = |number: &Int| Interval::new(number.to_i64(), number.to_i64());
        let terms =
            form.terms().iter().map(|(atom, factor)| intervals::product(self.node_interval(*atom), point(factor)));
        terms.fold(point(form.constant()), intervals::sum)
    }

    /// Whether `id` is a quantity that is `wanted`, or a small expression over such.
    pub fn is_made_of(&self, id: NodeId, wanted: &dyn Fn(Quantity) -> bool) -> bool {
        const MAX_STEPS: usize = 64;
        let mut pending = vec![id];
        for _ in 0..MAX_STEPS {
            match pending.pop().map(|id| self.term(id)) {
                None => return true,
                Some(&Term::Quantity(quantity)) if wanted(quantity) => {}
                Some(Term::Quantity(_)) => return false,
                Some(Term::Operation(_, lhs, rhs)) => pending.extend(atoms(lhs).chain(atoms(rhs))),
            }
        }
        false
    }

    /// `expr`, whose symbols stand for `operands`.
    pub fn lower(&mut self, expr: AffineExpr, operands: &[NodeId]) -> Lowered {
        match expr.kind() {
            AffineExprKind::Constant(number) => {
                Lowered { form: number.into(), interval: Interval::between(number, number) }
            }
            AffineExprKind::Symbol(position) => {
                let id = operands[position as usize];
                Lowered { form: self.node_form(id), interval: self.node_interval(id) }
            }
            AffineExprKind::Dim(_) => {
                panic!("a bound has only the symbols that it was handed, but {expr} is a dimension")
            }
            AffineExprKind::Binary(op, lhs, rhs) => {
                let (lhs, rhs) = (self.lower(lhs, operands), self.lower(rhs, operands));
                Lowered {
                    interval: intervals::apply(op, lhs.interval, rhs.interval),
                    form: self.apply(op, lhs.form, rhs.form),
                }
            }
        }
    }

    fn apply(&mut self, op: AffineOp, lhs: Linear, rhs: Linear) -> Linear {
        let divisor = rhs.as_constant().filter(|&divisor| *divisor > Int::ZERO).cloned();
        match (op, divisor) {
            (AffineOp::Add, _) => lhs + rhs,
            (AffineOp::Mul, _) => match (lhs.as_constant().cloned(), rhs.as_constant().cloned()) {
                (_, Some(factor)) => lhs * factor,
                (Some(factor), _) => rhs * factor,
                _ if lhs.terms() <= rhs.terms() => self.operation(op, lhs, rhs),
                _ => self.operation(op, rhs, lhs),
            },
            (AffineOp::FloorDiv, Some(divisor)) => self.quotient(lhs, divisor),
            (AffineOp::CeilDiv, Some(divisor)) => self.quotient(lhs + rhs - 1, divisor),
            (AffineOp::Mod, Some(divisor)) => lhs.clone() - self.quotient(lhs, divisor.clone()) * divisor,
            _ => self.operation(op, lhs, rhs),
        }
    }

    fn quotient(&mut self, dividend: Linear, divisor: Int) -> Linear {
        if dividend.terms().iter().all(|(_, factor)| factor.gcd(&divisor) == divisor) {
            let terms = dividend.terms().iter().map(|(atom, factor)| (*atom, factor.floor_div(&divisor)));
            return Linear::new(terms, dividend.constant().floor_div(&divisor));
        }
        self.operation(AffineOp::FloorDiv, dividend, divisor.into())
    }

    /// The atom for `lhs op rhs`, which equal expressions share.
    fn operation(&mut self, op: AffineOp, lhs: Linear, rhs: Linear) -> Linear {
        let id = self.node(Term::Operation(op, lhs.clone(), rhs.clone()));
        if self.summary(id).is_none() {
            let is_by_constant = rhs.as_constant().is_some();
            let [a, b] = [&lhs, &rhs].map(|form| {
                let loose = Lowered { form: form.clone(), interval: self.loose_interval(form) };
                if is_by_constant { loose.interval } else { self.tight_interval(&loose) }
            });
            let constraints = operation_constraints(op, Linear::var(id), (&lhs, a), (&rhs, b));
            let sources = atoms(&lhs).chain(atoms(&rhs));
            let mut summary = Summary::of_atom(self, id, constraints, intervals::apply(op, a, b));
            summary.unless_poison = sources.clone().any(|source| self.is_unless_poison(source));
            self.store(id, summary, sources);
        }
        Linear::var(id)
    }
}

/// Forms that are not negative if `result` is `lhs op rhs`.
fn operation_constraints(
    op: AffineOp,
    result: Linear,
    (lhs, a): (&Linear, Interval),
    (rhs, b): (&Linear, Interval),
) -> Vec<Linear> {
    let mut constraints = Vec::new();
    if op == AffineOp::Mul {
        for (factor, range, other) in [(lhs, a, b), (rhs, b, a)] {
            if range.is_at_least(0) {
                constraints.extend(other.min().map(|min| result.clone() - factor.clone() * min));
                constraints.extend(other.max().map(|max| factor.clone() * max - result.clone()));
            }
        }
    } else if !b.is_at_least(1) {
        // It may have no value.
    } else if let Some(divisor) = rhs.as_constant() {
        let remainder = lhs.clone() - result * divisor.clone();
        constraints = vec![rhs.clone() - 1 - remainder.clone(), remainder];
    } else {
        constraints.extend(a.is_at_least(0).then(|| lhs.clone() - result.clone()));
        constraints.extend((op == AffineOp::Mod).then(|| rhs.clone() - 1 - result));
    }
    constraints
}

//! The slots of one definition: its properties or parameters, its operand and result groups, and its variables.

use std::sync::Arc;

use terrace_ir::{Arity, Attribute, Diagnostic, Ir, Op};
use terrace_irdl_syntax::{Field, Quantifier};

use super::Compiler;
use crate::Scrutiny;
use crate::constraint::functions::first_type;
use crate::constraint::satisfiable::may_be_met;
use crate::constraint::{Constraint, Datum, Term};
use crate::inference::{Rule, group_datum};

/// What a slot stands for, with its number among its kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// A property of an op, or a parameter of a type or an attribute.
    Property(usize),
    Operand(usize),
    Result(usize),
    Variable,
}

#[derive(Clone)]
pub(crate) struct Slot {
    pub field: &'static Field,
    pub role: Role,
    pub arity: Arity,
    /// `None` until it is compiled.
    pub constraint: Option<Arc<Constraint>>,
    pub default: Option<Attribute>,
}

impl Slot {
    pub fn name(&self) -> &'static str {
        &self.field.name.text
    }

    pub fn constraint(&self) -> &Constraint {
        self.constraint.as_deref().unwrap_or(&Constraint::Any)
    }

    /// What the slot holds for `op`; `None` for a variable, and for what is absent.
    #[inline]
    pub fn read(&self, ir: &Ir, op: Op) -> Option<Datum> {
        let types = |values: terrace_ir::List<terrace_ir::Value>| {
            group_datum(self.arity, &values.iter().map(|value| value.ty(ir)).collect::<terrace_ir::List<_>>())
        };
        match self.role {
            Role::Property(slot) => op.property(ir, slot).or(self.default).map(Datum::from),
            Role::Operand(group) => types(op.operand_group(ir, group)),
            Role::Result(group) => types(op.result_group(ir, group)),
            Role::Variable => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Signature {
    pub slots: Vec<Slot>,
    /// Every way in which one slot follows from others.
    pub rules: Vec<Rule>,
}

impl Signature {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.slots.iter().position(|slot| slot.name() == name)
    }

    pub fn select(&self, wanted: impl Fn(Role) -> bool) -> impl Iterator<Item = usize> {
        (0..self.slots.len()).filter(move |&slot| wanted(self.slots[slot].role))
    }

    pub fn operands(&self) -> impl Iterator<Item = usize> {
        self.select(|role| matches!(role, Role::Operand(_)))
    }

    pub fn results(&self) -> impl Iterator<Item = usize> {
        self.select(|role| matches!(role, Role::Result(_)))
    }

    pub fn is_variadic(&self, slot: usize) -> bool {
        self.slots[slot].arity == Arity::Variadic
    }

    /// Records that `target` is what `term` gives, where `is_list` says that it gives a list of types.
    /// Nothing but a list tells how many members a result group has.
    pub fn add_rule(&mut self, target: usize, term: Term, is_list: bool) {
        let slot = &self.slots[target];
        let term = match (slot.role, slot.arity, is_list) {
            (Role::Result(_), Arity::Variadic, false) | (Role::Result(_), Arity::Optional, _) => return,
            (_, Arity::One | Arity::Optional, true) => Term::Call(&first_type, vec![term]),
            _ => term,
        };
        self.rules.push(Rule { target, term });
    }

    fn derive_rules(&mut self, slot: usize) {
        let Some(constraint) = self.slots[slot].constraint.clone() else { return };
        let is_variadic = self.is_variadic(slot);
        for term in constraint.builders() {
            let is_list = match term {
                Term::Slot(source) => self.is_variadic(source),
                _ => is_variadic && matches!(*constraint, Constraint::Equals(Term::Call(..) | Term::List(_))),
            };
            self.add_rule(slot, term, is_list);
        }
        if let Constraint::Equals(Term::Slot(other)) = *constraint {
            return self.add_rule(other, Term::Slot(slot), is_variadic);
        }
        let subject = if is_variadic { Term::Call(&first_type, vec![Term::Slot(slot)]) } else { Term::Slot(slot) };
        let mut bindings = Vec::new();
        constraint.bindings(&subject, &mut bindings);
        bindings.into_iter().for_each(|(target, term)| self.add_rule(target, term, false));
    }
}

pub(crate) fn arity(field: &Field) -> Arity {
    match field.quantifier {
        Quantifier::One | Quantifier::Default => Arity::One,
        Quantifier::Optional => Arity::Optional,
        Quantifier::Variadic => Arity::Variadic,
    }
}

impl Compiler<'_> {
    /// Fills in the signature. `property_number` maps the position of a property's declaration to its number.
    pub fn compile_signature(&mut self, property_number: impl Fn(usize) -> usize) -> Result<(), Diagnostic> {
        let definition = self.definition;
        let fields = || {
            let variables = definition.variables.iter().map(|field| (field, Role::Variable));
            let properties =
                definition.properties.iter().zip((0..).map(|position| Role::Property(property_number(position))));
            let operands = definition.operands.iter().zip((0..).map(Role::Operand));
            variables.chain(properties).chain(operands).chain(definition.results.iter().zip((0..).map(Role::Result)))
        };
        let others = definition.regions.iter().chain(&definition.successors);
        self.scope.check_unique(fields().map(|(field, _)| field).chain(others).map(|field| &field.name))?;
        let declare = |(field, role)| Slot { field, role, arity: arity(field), constraint: None, default: None };
        self.signature.slots = fields().map(declare).collect();
        for (slot, (field, role)) in fields().enumerate() {
            let problem = match (role, field.quantifier) {
                (Role::Variable, Quantifier::One) => None,
                (Role::Variable, _) => Some("a variable cannot be optional or variadic"),
                (Role::Property(_), Quantifier::Variadic) => Some("an attribute cannot be variadic: use ArrayOf<…>"),
                (Role::Property(_), _) => None,
                _ => field.default.as_ref().map(|_| "only an attribute can have a default"),
            };
            if let Some(problem) = problem {
                return Err(self.scope.error(field.name.position, problem));
            }
            let constraint = self.constraint(&field.constraint)?;
            let needs_type = matches!(role, Role::Operand(_) | Role::Result(_));
            if self.scope.scrutiny == Scrutiny::Full && !may_be_met(&constraint, needs_type, self.signature.slots.len())
            {
                let (subject, written) = (if needs_type { "no type" } else { "nothing" }, field.shown());
                return Err(self.scope.error(written.position, format!("{subject} meets the constraint '{written}'")));
            }
            let default = field.default.as_ref().map(|written| self.value(written, &constraint)).transpose()?;
            let slot = &mut self.signature.slots[slot];
            (slot.constraint, slot.default) = (Some(Arc::new(constraint)), default);
        }
        (0..self.signature.slots.len()).for_each(|slot| self.signature.derive_rules(slot));
        Ok(())
    }
}

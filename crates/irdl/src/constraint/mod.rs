//! Constraints, compiled.
//!
//! A definition's operand groups, result groups, properties and variables each have a *slot* in an environment.
//! Checking a constraint binds the slots of its variables, and evaluating a [`Term`] reads slots.

pub(crate) mod builtins;
mod datum;
pub(crate) mod functions;
pub(crate) mod satisfiable;
mod term;

use std::sync::Arc;

use smallvec::SmallVec;
use terrace_ir::{Attribute, ParametricDef};

use crate::enums::EnumDef;
use builtins::{Arguments, Builtin};
pub use datum::Datum;
pub(crate) use term::Term;

pub(crate) type Function = &'static (dyn Fn(&[Datum]) -> Option<Datum> + Send + Sync);
pub(crate) type Predicate = &'static (dyn Fn(Datum, &mut CustomArguments) -> bool + Send + Sync);
pub(crate) type Slots = SmallVec<[Option<Datum>; 8]>;

#[derive(Clone)]
pub(crate) enum Constraint {
    Any,
    /// Exactly what the term gives.
    Equals(Term),
    AnyOf(Vec<Constraint>),
    All(Vec<Constraint>),
    Not(Box<Constraint>),
    /// The first subject must meet the constraint and is bound to the slot; later ones must equal it.
    Variable(usize, Arc<Constraint>),
    Builtin {
        builtin: &'static Builtin,
        numbers: Vec<i64>,
        parts: Vec<Constraint>,
    },
    /// Any builtin type or attribute with this kind name.
    Kind {
        is_type: bool,
        name: &'static str,
    },
    /// An instance whose leading parameters meet these constraints.
    Parametric(&'static ParametricDef, Vec<Constraint>),
    Enum(&'static EnumDef),
    Native(Predicate, Vec<Constraint>),
}

impl Constraint {
    /// The instances of `def` whose parameters meet `parts`. If there is only one, it is compared by address.
    pub fn instances_of(def: &'static ParametricDef, parts: Vec<Self>) -> Self {
        let constant = |part: &Self| match part {
            Self::Equals(term @ Term::Constant(Datum::Type(_) | Datum::Attribute(_))) => Some(term.clone()),
            _ => None,
        };
        let is_complete = def.behavior().is_some() && parts.len() == def.parameter_names().len();
        let constants = parts.iter().map(constant).collect::<Option<Vec<_>>>().filter(|_| is_complete);
        match constants.and_then(|constants| Term::Instance(def, constants).evaluate(&[])) {
            Some(instance) => Self::Equals(Term::Constant(instance)),
            None => Self::Parametric(def, parts),
        }
    }

    /// How many nodes it has, with those of its variables.
    pub fn size(&self) -> usize {
        1 + self.children().iter().map(Self::size).sum::<usize>()
    }

    pub fn accepts(&self, subject: Datum, slots: &mut Slots) -> bool {
        match self {
            Self::Any => true,
            Self::Equals(Term::Constant(expected @ Datum::Type(_))) => subject == *expected,
            Self::Equals(term) => term.evaluate(slots).is_some_and(|expected| subject.may_equal(expected)),
            Self::AnyOf(choices) => choices.iter().any(|choice| choice.accepts_or_unbinds(subject, slots)),
            Self::All(parts) => parts.iter().all(|part| part.accepts(subject, slots)),
            Self::Not(inner) => !inner.accepts(subject, &mut slots.clone()) || inner.reads_unknown(slots),
            Self::Variable(slot, constraint) => match slots[*slot] {
                Some(bound) => bound == subject,
                None => constraint.accepts(subject, slots) && *slots[*slot].insert(subject) == subject,
            },
            Self::Builtin { builtin, numbers, parts } => {
                (builtin.test)(subject, numbers) && builtin.has_parts(subject, parts, slots)
            }
            Self::Kind { is_type: true, name } => subject.as_type().is_some_and(|ty| ty.kind_name() == *name),
            Self::Kind { is_type: false, name } => subject.to_attribute().map(Attribute::kind_name) == Some(name),
            Self::Parametric(wanted, parts) => subject.as_dialect().is_some_and(|(def, parameters)| {
                def == *wanted
                    && parts.iter().zip(parameters).all(|(part, &parameter)| part.accepts(parameter.into(), slots))
            }),
            Self::Enum(definition) => subject.as_attribute().is_some_and(|attribute| definition.accepts(attribute)),
            Self::Native(test, arguments) => test(subject, &mut CustomArguments { arguments, slots }),
        }
    }

    /// A choice that fails leaves no variable bound.
    fn accepts_or_unbinds(&self, subject: Datum, slots: &mut Slots) -> bool {
        if self.children().is_empty() {
            return self.accepts(subject, slots);
        }
        let before = slots.clone();
        let accepted = self.accepts(subject, slots);
        if !accepted {
            *slots = before;
        }
        accepted
    }

    pub fn children(&self) -> &[Constraint] {
        match self {
            Self::AnyOf(parts)
            | Self::All(parts)
            | Self::Builtin { parts, .. }
            | Self::Parametric(_, parts)
            | Self::Native(_, parts) => parts,
            Self::Not(inner) => std::slice::from_ref(inner),
            Self::Variable(_, inner) => std::slice::from_ref(inner),
            Self::Any | Self::Equals(_) | Self::Kind { .. } | Self::Enum(_) => &[],
        }
    }

    /// Visits the slots that its terms read.
    pub fn for_each_read(&self, visit: &mut dyn FnMut(usize)) {
        match self {
            Self::Equals(term) => term.for_each_slot(visit),
            _ => self.children().iter().for_each(|child| child.for_each_read(visit)),
        }
    }

    fn reads_unknown(&self, slots: &Slots) -> bool {
        let mut is_unknown = false;
        self.for_each_read(&mut |slot| is_unknown |= slots[slot] == Some(Datum::Unknown));
        is_unknown
    }

    /// Whether it has a variable under a `Not`, or has one at all if it `is_negated` itself.
    pub fn negates_variable(&self, is_negated: bool) -> bool {
        let is_negated = is_negated || matches!(self, Self::Not(_));
        is_negated && matches!(self, Self::Variable(..))
            || self.children().iter().any(|child| child.negates_variable(is_negated))
    }

    /// The first `find` among the constraints that every accepted subject itself meets.
    pub fn find_implied<'a, T>(&'a self, find: &dyn Fn(&'a Constraint) -> Option<T>) -> Option<T> {
        find(self).or_else(|| match self {
            Self::All(_) | Self::Variable(..) => self.children().iter().find_map(|child| child.find_implied(find)),
            _ => None,
        })
    }

    /// The dialect's type or attribute that every accepted subject is an instance of.
    pub fn parametric(&self) -> Option<(&'static ParametricDef, &[Constraint])> {
        self.find_implied(&Self::own_parametric)
    }

    /// Like [`Constraint::parametric`], without looking into variables or conjunctions.
    pub fn own_parametric(&self) -> Option<(&'static ParametricDef, &[Constraint])> {
        match self {
            Self::Parametric(def, parts) => Some((def, parts)),
            Self::Equals(Term::Constant(instance)) => Some((instance.as_dialect()?.0, &[])),
            Self::AnyOf(choices) => {
                let def_of = |choice: &Self| choice.own_parametric().map(|found| found.0);
                let def = def_of(choices.first()?)?;
                choices[1..].iter().all(|choice| def_of(choice) == Some(def)).then_some((def, &[]))
            }
            _ => None,
        }
    }

    /// Terms that each give the one subject which it accepts, once their slots are known.
    pub fn builders(&self) -> Vec<Term> {
        let of_parts = |parts: &[Constraint]| {
            parts.iter().map(|part| part.builders().into_iter().next()).collect::<Option<Vec<_>>>()
        };
        match self {
            Self::Equals(term) => vec![term.clone()],
            Self::Variable(slot, _) => vec![Term::Slot(*slot)],
            Self::All(parts) => parts.iter().flat_map(Self::builders).collect(),
            Self::Builtin { builtin: Builtin { build: Some(build), .. }, parts, .. } if !parts.is_empty() => {
                of_parts(parts).map(|terms| Term::Call(build, terms)).into_iter().collect()
            }
            Self::Parametric(def, parts) if parts.len() == def.parameter_names().len() => {
                of_parts(parts).map(|terms| Term::Instance(def, terms)).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// For each slot that follows from an accepted `subject`, the term that gives it.
    pub fn bindings(&self, subject: &Term, found: &mut Vec<(usize, Term)>) {
        match self {
            Self::Variable(slot, _) | Self::Equals(Term::Slot(slot)) => found.push((*slot, subject.clone())),
            Self::All(parts) => parts.iter().for_each(|part| part.bindings(subject, found)),
            Self::Builtin { builtin: Builtin { arguments: Arguments::Parts(projections), .. }, parts, .. } => {
                for (part, projection) in parts.iter().zip(*projections) {
                    part.bindings(&Term::Call(projection, vec![subject.clone()]), found);
                }
            }
            Self::Parametric(_, parts) => {
                for (position, part) in parts.iter().enumerate() {
                    part.bindings(&Term::Parameter(Box::new(subject.clone()), position), found);
                }
            }
            _ => {}
        }
    }
}

impl Builtin {
    #[inline]
    fn has_parts(&self, subject: Datum, parts: &[Constraint], slots: &mut Slots) -> bool {
        match (&self.arguments, parts) {
            (Arguments::Parts(projections), _) => parts.iter().zip(*projections).all(|(part, projection)| {
                matches!(part, Constraint::Any)
                    || projection(&[subject]).is_some_and(|projected| part.accepts(projected, slots))
            }),
            (Arguments::Members, [each]) => {
                subject.members().is_some_and(|members| members.into_iter().all(|member| each.accepts(member, slots)))
            }
            _ => true,
        }
    }
}

/// The arguments of `custom<name>(…)`, each of which can be used as a constraint or, if it has one value, as that.
pub struct CustomArguments<'a> {
    arguments: &'a [Constraint],
    slots: &'a mut Slots,
}

impl CustomArguments<'_> {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.arguments.len()
    }

    /// The value of the argument at `position`, unless it is missing or allows several.
    pub fn value(&self, position: usize) -> Option<Datum> {
        match self.arguments.get(position)? {
            Constraint::Equals(term) => term.evaluate(self.slots),
            other => other.builders().iter().find_map(|term| term.evaluate(self.slots)),
        }
    }

    /// Whether `subject` meets the argument at `position`, whose variables are then bound. A missing one is `Any`.
    pub fn accepts(&mut self, position: usize, subject: Datum) -> bool {
        self.arguments.get(position).is_none_or(|argument| argument.accepts_or_unbinds(subject, self.slots))
    }
}

//! Checking what a definition declares.

use std::fmt::Display;

use terrace_ir::{
    Arity, Attribute, Diagnostic, Group, Invariant, Ir, List, Location, Name, Op, Type, shapes_compatible,
};
use terrace_irdl_syntax::Expr;

use crate::accepted::Shape;
use crate::constraint::{Constraint, Datum, Slots, Term, functions};
use crate::load::{Role, Scope, Signature};

/// What the subjects of a [`Relation::Match`] must have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aspect {
    Type,
    /// The type, except that a dynamic size or an unranked shape agrees with any.
    CompatibleType,
    ElementType,
    Rank,
    Shape,
    CompatibleShape,
    ElementCount,
}

impl Aspect {
    /// The aspect of a type, in words and as a value.
    fn of(self, ty: Type) -> (&'static str, Datum) {
        let shape = || functions::shape(&[Datum::Type(ty)]).unwrap_or(Datum::Unknown);
        let count = |count: Option<u64>, scalar| {
            if ty.is_shaped() {
                count.map_or(Datum::Unknown, |count| Datum::Int(count as i64))
            } else {
                Datum::Int(scalar)
            }
        };
        match self {
            Self::Type | Self::CompatibleType => ("type", Datum::Type(ty)),
            Self::ElementType => ("element type", Datum::Type(ty.element_or_self())),
            Self::Rank => ("rank", count(ty.rank().map(|rank| rank as u64), 0)),
            Self::Shape | Self::CompatibleShape => ("shape", shape()),
            Self::ElementCount => ("element count", count(ty.element_count(), 1)),
        }
    }

    #[inline]
    fn agrees(self, left: Type, right: Type) -> bool {
        let compatible = || {
            left.is_shaped()
                && right.is_shaped()
                && left.scalable_dims() == right.scalable_dims()
                && shapes_compatible(left, right)
        };
        left == right
            || match self {
                Self::Type => false,
                Self::CompatibleType => {
                    let same_kind = left.is_tensor() == right.is_tensor() && left.is_vector() == right.is_vector();
                    let same_encoding =
                        left.rank().is_none() || right.rank().is_none() || left.encoding() == right.encoding();
                    same_kind && same_encoding && left.element_type() == right.element_type() && compatible()
                }
                Self::CompatibleShape => compatible() || (!left.is_shaped() && !right.is_shaped()),
                _ => match (self.of(left).1, self.of(right).1) {
                    (Datum::Unknown, _) | (_, Datum::Unknown) => true,
                    (left, right) => left == right,
                },
            }
    }
}

pub(crate) enum Relation {
    Match(Aspect, Vec<usize>),
    Holds(Term),
    /// The entry blocks of a group of regions have arguments that meet these constraints.
    RegionArguments(usize, Vec<Constraint>),
}

/// Why a check failed, and where the definition asks for it.
pub(crate) struct Violation {
    pub message: String,
    pub required_by: &'static Expr,
}

/// The constraints and relations of one definition, in the order they are checked.
pub(crate) struct Checker {
    pub signature: &'static Signature,
    scope: &'static Scope,
    /// Each slot with a constraint, and the slots that the constraint reads. Those that read none come first, since
    /// they bind the variables.
    constrained: Vec<(usize, Vec<usize>)>,
    relations: Vec<(Relation, &'static Expr)>,
    /// The slots that some term reads, which are filled before the checks.
    observed: Vec<usize>,
    /// Whether it looks at types and properties only, so that it gives equal ops the same answer.
    is_repeatable: bool,
}

/// What a definition is checked on.
pub(crate) trait Subject {
    /// What a slot with [`Role::Property`] is called.
    const PROPERTY: &'static str;

    /// Visits the members of a slot until `visit` returns false; then gives that member and its position.
    fn find_member(
        &self,
        signature: &Signature,
        slot: usize,
        visit: impl FnMut(Datum) -> bool,
    ) -> Option<(usize, Datum)>;
    fn read(&self, signature: &Signature, slot: usize) -> Option<Datum>;

    /// The argument types of each region in a group.
    fn region_arguments(&self, _group: usize) -> Vec<List<Type>> {
        Vec::new()
    }
}

impl Subject for (&Ir, Op) {
    const PROPERTY: &'static str = "attribute";

    #[inline]
    fn find_member(
        &self,
        signature: &Signature,
        slot: usize,
        mut visit: impl FnMut(Datum) -> bool,
    ) -> Option<(usize, Datum)> {
        let ((ir, op), mut fails) = (*self, |&(_, member): &(usize, Datum)| !visit(member));
        match signature.slots[slot].role {
            Role::Property(number) => op.property(ir, number).map(|value| (0, value.into())).filter(fails),
            Role::Operand(group) => op
                .operand_range(ir, group)
                .map(|at| Datum::Type(op.operand(ir, at).ty(ir)))
                .enumerate()
                .find(&mut fails),
            Role::Result(group) => {
                op.result_range(ir, group).map(|at| Datum::Type(op.result(ir, at).ty(ir))).enumerate().find(&mut fails)
            }
            Role::Variable => None,
        }
    }

    fn read(&self, signature: &Signature, slot: usize) -> Option<Datum> {
        signature.slots[slot].read(self.0, self.1)
    }

    fn region_arguments(&self, group: usize) -> Vec<List<Type>> {
        let (ir, op) = *self;
        let positions = Group::range(op.def(ir).regions(), group, op.region_count(ir), None);
        positions.map(|at| op.region(ir, at).arguments(ir).iter().map(|argument| argument.ty(ir)).collect()).collect()
    }
}

/// The parameters of a type or an attribute. An optional one that is absent is stored as `unit`.
impl Subject for &[Attribute] {
    const PROPERTY: &'static str = "parameter";

    fn find_member(
        &self,
        signature: &Signature,
        slot: usize,
        mut visit: impl FnMut(Datum) -> bool,
    ) -> Option<(usize, Datum)> {
        self.read(signature, slot).filter(|&member| !visit(member)).map(|member| (0, member))
    }

    fn read(&self, signature: &Signature, slot: usize) -> Option<Datum> {
        let slot = &signature.slots[slot];
        let Role::Property(number) = slot.role else { return None };
        self.get(number).filter(|value| slot.arity == Arity::One || !value.is_unit()).map(|&value| value.into())
    }
}

impl Checker {
    pub fn new(
        scope: &'static Scope,
        signature: &'static Signature,
        relations: Vec<(Relation, &'static Expr)>,
    ) -> Self {
        let mut constrained = Vec::new();
        for slot in signature.select(|role| role != Role::Variable) {
            let (constraint, mut reads) = (signature.slots[slot].constraint(), Vec::new());
            constraint.for_each_read(&mut |read| reads.push(read));
            constrained.extend((!matches!(constraint, Constraint::Any)).then_some((slot, reads)));
        }
        // What binds a variable comes before what reads or negates it.
        constrained.sort_by_key(|(slot, reads)| {
            !reads.is_empty() || signature.slots[*slot].constraint().negates_variable(false)
        });
        let mut observed: Vec<usize> = constrained.iter().flat_map(|(_, reads)| reads).copied().collect();
        for (relation, _) in &relations {
            let observe = &mut |slot| observed.push(slot);
            match relation {
                Relation::Holds(term) => term.for_each_slot(observe),
                Relation::RegionArguments(_, each) => each.iter().for_each(|one| one.for_each_read(observe)),
                Relation::Match(..) => {}
            }
        }
        observed.retain(|&slot| signature.slots[slot].role != Role::Variable);
        observed.sort_unstable();
        observed.dedup();
        let is_repeatable = !relations.iter().any(|(relation, _)| matches!(relation, Relation::RegionArguments(..)));
        Self { signature, scope, constrained, relations, observed, is_repeatable }
    }

    #[inline]
    pub fn run(&self, subject: &impl Subject) -> Result<(), Violation> {
        let mut slots = Slots::from_elem(None, self.signature.slots.len());
        for &slot in &self.observed {
            slots[slot] = Some(subject.read(self.signature, slot).unwrap_or(Datum::Unknown));
        }
        for (slot, reads) in &self.constrained {
            // A variable that only absent operands would have bound constrains nothing.
            if reads.iter().all(|&read| slots[read].is_some()) {
                self.check_slot(subject, *slot, &mut slots)?;
            }
        }
        for (relation, required_by) in &self.relations {
            let outcome = match relation {
                Relation::Match(aspect, matched) => self.check_match(subject, *aspect, matched),
                Relation::Holds(term) => check_holds(term, required_by, slots.clone()),
                Relation::RegionArguments(group, constraints) => subject
                    .region_arguments(*group)
                    .iter()
                    .try_for_each(|types| check_arguments(types, constraints, required_by, &mut slots)),
            };
            outcome.map_err(|message| Violation { message, required_by })?;
        }
        Ok(())
    }

    #[inline]
    fn check_slot<S: Subject>(&self, subject: &S, number: usize, slots: &mut Slots) -> Result<(), Violation> {
        let slot = &self.signature.slots[number];
        let constraint = slot.constraint();
        let failure = match constraint {
            Constraint::Equals(term)
                if slot.arity == Arity::Variadic
                    && let Some(Datum::Types(all)) = term.evaluate(slots) =>
            {
                subject.read(self.signature, number).filter(|&found| found != Datum::Types(all)).map(|found| (0, found))
            }
            _ => subject.find_member(self.signature, number, |member| constraint.accepts(member, slots)),
        };
        failure.map_or(Ok(()), |(position, found)| Err(self.unmet(number, position, found, slots, S::PROPERTY)))
    }

    #[cold]
    fn unmet(&self, slot: usize, position: usize, found: Datum, slots: &Slots, property: &str) -> Violation {
        let slot = &self.signature.slots[slot];
        let noun = match slot.role {
            Role::Operand(_) => "operand",
            Role::Result(_) => "result",
            _ => property,
        };
        let (required_by, is_member) =
            (slot.field.shown(), slot.arity == Arity::Variadic && !matches!(found, Datum::Types(_)));
        let wanted = match slot.constraint() {
            &Constraint::Variable(variable, _) if slots[variable].is_none() => {
                self.signature.slots[variable].field.shown().to_string()
            }
            Constraint::Equals(Term::Constant(_)) => required_by.to_string(),
            other => match other.builders().iter().find_map(|term| term.evaluate(slots)) {
                Some(exact) => format!("{required_by}, here {exact}"),
                None => required_by.to_string(),
            },
        };
        let member = if is_member { format!(" #{position}") } else { String::new() };
        Violation {
            message: format!("{noun} '{}'{member} must be {wanted}, but got {found}", slot.name()),
            required_by,
        }
    }

    fn check_match(&self, subject: &impl Subject, aspect: Aspect, matched: &[usize]) -> Result<(), String> {
        let differ = |left: usize, left_value: &dyn Display, right: usize, right_value: &dyn Display| {
            let (noun, [left, right]) =
                (aspect.of(Type::none()).0, [left, right].map(|slot| self.signature.slots[slot].name()));
            Err(format!("requires the same {noun} for '{left}' and '{right}', but got {left_value} and {right_value}"))
        };
        if aspect == Aspect::Type && matched.iter().all(|&slot| self.signature.is_variadic(slot)) && matched.len() > 1 {
            let lists: List<_> =
                matched.iter().filter_map(|&slot| Some((slot, subject.read(self.signature, slot)?))).collect();
            return lists
                .iter()
                .find(|other| other.1 != lists[0].1)
                .map_or(Ok(()), |other| differ(lists[0].0, &lists[0].1, other.0, &other.1));
        }
        // Agreement is not transitive where sizes are dynamic, so each type meets every different one before it.
        let (mut seen, mut clash): (List<(usize, Type)>, _) = (List::new(), None);
        for &slot in matched {
            subject.find_member(self.signature, slot, |member| {
                if let Some(ty) = member.own_type().filter(|&ty| seen.iter().all(|earlier| earlier.1 != ty)) {
                    clash = seen.iter().find(|earlier| !aspect.agrees(earlier.1, ty)).map(|&earlier| (earlier, ty));
                    seen.push((slot, ty));
                }
                clash.is_none()
            });
            if let Some(((earlier, left), right)) = clash {
                return differ(earlier, &aspect.of(left).1, slot, &aspect.of(right).1);
            }
        }
        Ok(())
    }
}

fn check_arguments(
    types: &[Type],
    constraints: &[Constraint],
    written: &Expr,
    slots: &mut Slots,
) -> Result<(), String> {
    if types.len() != constraints.len() {
        return Err(format!("expects its region to have {} arguments, but it has {}", constraints.len(), types.len()));
    }
    match types.iter().zip(constraints).position(|(&ty, constraint)| !constraint.accepts(Datum::Type(ty), slots)) {
        Some(at) => Err(format!("region argument #{at} must be {}, but got '{}'", written.children()[at], types[at])),
        None => Ok(()),
    }
}

fn check_holds(term: &Term, written: &Expr, mut slots: Slots) -> Result<(), String> {
    slots.iter_mut().for_each(|slot| *slot = slot.or(Some(Datum::Unknown)));
    if term.evaluate(&slots).is_some_and(|truth| truth.as_int() != Some(0)) {
        return Ok(());
    }
    let show = |side: &Term| side.evaluate(&slots).map_or("nothing".into(), |value| value.to_string());
    Err(match term {
        Term::Binary(op, sides) if op.is_comparison() => {
            format!("requires {written}, but got {} and {}", show(&sides[0]), show(&sides[1]))
        }
        _ => format!("requires {written}"),
    })
}

/// The error for `op`, with a note that points into its definition.
#[cold]
fn broken(ir: &Ir, op: Op, message: impl Display, scope: &Scope, required_by: &Expr) -> Diagnostic {
    let (file, position) = (scope.file, required_by.position);
    let note = format!("required by {required_by} at {file}:{}:{}", position.line, position.column);
    op.error(ir, message).with_note(Location::unknown(), note)
}

impl Invariant for Checker {
    fn check(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
        let shape = self.is_repeatable.then(|| Shape::of(ir, op)).flatten();
        if !shape.as_ref().is_some_and(Shape::was_accepted) {
            self.run(&(ir, op))
                .map_err(|violation| broken(ir, op, violation.message, self.scope, violation.required_by))?;
            shape.into_iter().for_each(Shape::accept);
        }
        Ok(())
    }
}

/// What a definition says about an op's surroundings and regions.
pub(crate) enum Placement {
    HasParent(Vec<Name>),
    /// The regions of a group have between this many blocks.
    BlockCount {
        group: usize,
        least: usize,
        most: usize,
    },
    Elementwise,
}

pub(crate) struct Structural {
    pub rule: Placement,
    pub scope: &'static Scope,
    pub required_by: &'static Expr,
}

impl Invariant for Structural {
    fn check(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
        let outcome = match &self.rule {
            Placement::HasParent(names) if op.parent_op(ir).is_some_and(|parent| names.contains(&parent.name(ir))) => {
                Ok(())
            }
            Placement::HasParent(names) => Err(format!(
                "expects parent op {}",
                names.iter().map(|name| format!("'{name}'")).collect::<Vec<_>>().join(" or ")
            )),
            &Placement::BlockCount { group, least, most } => check_block_counts(ir, op, group, least, most),
            Placement::Elementwise => check_elementwise(ir, op),
        };
        outcome.map_err(|message| broken(ir, op, message, self.scope, self.required_by))
    }
}

fn check_block_counts(ir: &Ir, op: Op, group: usize, least: usize, most: usize) -> Result<(), String> {
    let groups = op.def(ir).regions();
    for position in Group::range(groups, group, op.region_count(ir), None) {
        let count = op.region(ir, position).blocks(ir).take(least.max(1) + 1).count();
        if !(least..=most).contains(&count) {
            let problem = match (count, least) {
                (0, _) => "must not be empty".into(),
                (_, 0 | 1) if most == 1 => "must not have more than one block".into(),
                _ => format!("must have {least} blocks"),
            };
            return Err(format!("region '{}' {problem}", groups[group].name()));
        }
    }
    Ok(())
}

fn check_elementwise(ir: &Ir, op: Op) -> Result<(), String> {
    let is_mapped = |ty: &Type| ty.is_vector() || ty.is_tensor();
    let (operands, results) =
        (op.iter_operands(ir).map(|value| value.ty(ir)), op.iter_results(ir).map(|value| value.ty(ir)));
    let Some(first) = operands.clone().find(is_mapped) else {
        let scalar_only = || "has a vector or tensor result, so it needs such an operand".into();
        return results.clone().find(is_mapped).map_or(Ok(()), |_| Err(scalar_only()));
    };
    if !results.clone().all(|ty| is_mapped(&ty)) {
        return Err("has a vector or tensor operand, so all its results must be such".into());
    }
    let all: List<Type> = operands.filter(is_mapped).chain(results).collect();
    let disagree = |(&left, &right): (&Type, &Type)| {
        right.is_vector() != first.is_vector() || !Aspect::CompatibleShape.agrees(left, right)
    };
    match all.iter().flat_map(|left| all.iter().map(move |right| (left, right))).find(|&pair| disagree(pair)) {
        Some((left, right)) => {
            Err(format!("works element by element, but '{left}' and '{right}' differ in kind or shape"))
        }
        None => Ok(()),
    }
}

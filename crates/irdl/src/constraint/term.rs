//! Expressions, compiled.

use std::cell::Cell;

use terrace_ir::{Attribute, DYNAMIC, List, ParametricDef, Type};
use terrace_irdl_syntax::BinaryOp;

use super::{Datum, Function};

/// An expression over the slots of an environment.
#[derive(Clone)]
pub(crate) enum Term {
    Constant(Datum),
    Slot(usize),
    Call(Function, Vec<Term>),
    Binary(BinaryOp, Box<[Term; 2]>),
    List(Vec<Term>),
    /// The type or attribute with these parameters.
    Instance(&'static ParametricDef, Vec<Term>),
    Parameter(Box<Term>, usize),
}

impl Term {
    /// `None` if a slot is empty, or an operation is given what it does not take.
    pub fn evaluate(&self, slots: &[Option<Datum>]) -> Option<Datum> {
        let all = |terms: &[Term]| terms.iter().map(|term| term.evaluate(slots)).collect::<Option<List<Datum>>>();
        match self {
            Self::Constant(datum) => Some(*datum),
            Self::Slot(slot) => slots[*slot],
            Self::Call(function, arguments) => {
                let arguments = all(arguments)?;
                if arguments.contains(&Datum::Unknown) { Some(Datum::Unknown) } else { function(&arguments) }
            }
            Self::Binary(op @ (BinaryOp::And | BinaryOp::Or), pair) => {
                let decisive = *op == BinaryOp::Or;
                let truth = |term: &Term| match term.evaluate(slots)? {
                    Datum::Unknown => Some(None),
                    known => Some(Some(known.as_int()? != 0)),
                };
                let left = truth(&pair[0])?;
                let right = if left == Some(decisive) { left } else { truth(&pair[1])? };
                Some(right.filter(|&right| right == decisive || left.is_some()).map_or(Datum::Unknown, Datum::Bool))
            }
            Self::Binary(op, pair) => binary(*op, pair[0].evaluate(slots)?, pair[1].evaluate(slots)?),
            Self::List(items) => list(&all(items)?),
            Self::Instance(def, parameters) => {
                let parameters = all(parameters)?.into_iter().map(Datum::to_attribute).collect::<Option<List<_>>>()?;
                are_valid(def, &parameters).then_some(())?;
                Some(match def.is_type() {
                    true => Datum::Type(Type::dialect(def, &parameters)),
                    false => Datum::Attribute(Attribute::dialect(def, &parameters)),
                })
            }
            Self::Parameter(instance, position) => match instance.evaluate(slots)? {
                Datum::Unknown => Some(Datum::Unknown),
                instance => instance.as_dialect()?.1.get(*position).map(|&parameter| parameter.into()),
            },
        }
    }

    pub fn for_each_slot(&self, visit: &mut dyn FnMut(usize)) {
        match self {
            Self::Constant(_) => {}
            Self::Slot(slot) => visit(*slot),
            Self::Call(_, terms) | Self::List(terms) | Self::Instance(_, terms) => {
                terms.iter().for_each(|term| term.for_each_slot(visit));
            }
            Self::Binary(_, pair) => pair.iter().for_each(|term| term.for_each_slot(visit)),
            Self::Parameter(instance, _) => instance.for_each_slot(visit),
        }
    }
}

/// Whether `def` takes `parameters`. Checking them may build further instances, and without end if `def` names itself.
fn are_valid(def: &ParametricDef, parameters: &[Attribute]) -> bool {
    const DEEPEST: u32 = 6;
    thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let are_valid = depth < DEEPEST && def.behavior().is_none_or(|behavior| behavior.verify(parameters).is_ok());
    DEPTH.set(depth);
    are_valid
}

/// Types or numbers as one datum.
pub(super) fn list(items: &[Datum]) -> Option<Datum> {
    let number = |&item: &Datum| if item == Datum::Unknown { Some(DYNAMIC) } else { item.as_int() };
    match items.iter().map(number).collect::<Option<List<i64>>>() {
        Some(numbers) => Some(Datum::ints(&numbers)),
        None => Some(Datum::types(&items.iter().map(|item| item.as_type()).collect::<Option<List<Type>>>()?)),
    }
}

fn binary(op: BinaryOp, left: Datum, right: Datum) -> Option<Datum> {
    if left == Datum::Unknown || right == Datum::Unknown {
        return Some(Datum::Unknown);
    }
    if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
        let are_equal =
            left.as_int().zip(right.as_int()).map_or_else(|| left.may_equal(right), |(left, right)| left == right);
        let is_open = |side| matches!(side, Datum::Ints(numbers) if numbers.contains(&DYNAMIC));
        if op == BinaryOp::NotEqual && are_equal && (is_open(left) || is_open(right)) {
            return Some(Datum::Unknown);
        }
        return Some(Datum::Bool(are_equal == (op == BinaryOp::Equal)));
    }
    let (left, right) = (left.as_int()?, right.as_int()?);
    let floor_quotient = || Some(left.checked_div(right)? - i64::from(left % right != 0 && (left < 0) != (right < 0)));
    Some(match op {
        BinaryOp::Less => Datum::Bool(left < right),
        BinaryOp::LessOrEqual => Datum::Bool(left <= right),
        BinaryOp::Greater => Datum::Bool(left > right),
        BinaryOp::GreaterOrEqual => Datum::Bool(left >= right),
        BinaryOp::Add => Datum::Int(left.checked_add(right)?),
        BinaryOp::Subtract => Datum::Int(left.checked_sub(right)?),
        BinaryOp::Multiply => Datum::Int(left.checked_mul(right)?),
        BinaryOp::Divide => Datum::Int(floor_quotient()?),
        BinaryOp::Remainder => Datum::Int(left.wrapping_sub(floor_quotient()?.wrapping_mul(right))),
        BinaryOp::And | BinaryOp::Or | BinaryOp::Equal | BinaryOp::NotEqual => return None,
    })
}

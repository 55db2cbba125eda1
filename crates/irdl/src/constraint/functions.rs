//! The functions that every definition can call.

use terrace_ir::{DYNAMIC, List, Type};

use super::{Datum, Function, term};

type Plain = fn(&[Datum]) -> Option<Datum>;

/// Name, number of arguments, and meaning.
static FUNCTIONS: &[(&str, usize, Plain)] = &[
    ("type", 1, type_of),
    ("element_type", 1, element_type),
    ("i1_like", 1, |x| map_types(x[0], |ty| Some(ty.with_element_type(Type::i1())))),
    ("with_element_type", 2, |x| map_types(x[0], |ty| valid(ty.with_element_type(x[1].as_type()?)))),
    ("tensor_like", 1, |x| map_types(x[0], tensor_like)),
    ("complex_element", 1, complex_element),
    ("complex_of", 1, complex_of),
    ("inputs", 1, |x| Some(Datum::Types(x[0].as_type()?.as_function()?.inputs()))),
    ("results", 1, |x| Some(Datum::Types(x[0].as_type()?.as_function()?.results()))),
    ("shape", 1, shape),
    ("rank", 1, |x| on_shape(x[0], |shape| Some(Datum::Int(shape.len() as i64)))),
    ("dim", 2, |x| on_shape(x[0], |shape| index(&[Datum::Ints(shape), x[1]]))),
    ("element_count", 1, element_count),
    ("dynamic_dims", 1, dynamic_dims),
    ("bit_width", 1, |x| {
        Some(x[0].own_type()?.element_or_self().bit_width().map_or(Datum::Unknown, |bits| Datum::Int(bits.into())))
    }),
    ("len", 1, |x| {
        Some(Datum::Int(
            x[0].members().map(|all| all.len()).or_else(|| Some(x[0].as_attribute()?.as_dense()?.len()))? as i64
        ))
    }),
    ("sum", 1, |x| reduce(x[0], 0, i64::checked_add)),
    ("product", 1, |x| reduce(x[0], 1, i64::checked_mul)),
    ("min", 2, |x| Some(Datum::Int(x[0].as_int()?.min(x[1].as_int()?)))),
    ("max", 2, |x| Some(Datum::Int(x[0].as_int()?.max(x[1].as_int()?)))),
    ("ceil_div", 2, |x| ceil_div(x[0].as_int()?, x[1].as_int()?).map(Datum::Int)),
    ("not", 1, |x| Some(Datum::Bool(x[0].as_int()? == 0))),
];

/// The function called `name`, and how many arguments it takes.
pub(crate) fn function(name: &str) -> Option<(Function, usize)> {
    FUNCTIONS.iter().find(|entry| entry.0 == name).map(|(_, count, function)| (function as Function, *count))
}

pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|entry| entry.0)
}

fn valid(ty: Type) -> Option<Type> {
    ty.verify().is_ok().then_some(ty)
}

fn map_types(types: Datum, map: impl Fn(Type) -> Option<Type>) -> Option<Datum> {
    match types {
        Datum::Types(types) => Some(Datum::types(&types.iter().map(|&ty| map(ty)).collect::<Option<List<_>>>()?)),
        one => map(one.own_type()?).map(Datum::Type),
    }
}

pub(crate) fn type_of(x: &[Datum]) -> Option<Datum> {
    if let Datum::Types(_) = x[0] { Some(x[0]) } else { x[0].own_type().map(Datum::Type) }
}

pub(crate) fn element_type(x: &[Datum]) -> Option<Datum> {
    map_types(x[0], |ty| Some(ty.element_or_self()))
}

pub(crate) fn complex_element(x: &[Datum]) -> Option<Datum> {
    map_types(x[0], Type::complex_element)
}

pub(crate) fn complex_of(x: &[Datum]) -> Option<Datum> {
    map_types(x[0], |ty| valid(Type::complex(ty)))
}

fn tensor_like(ty: Type) -> Option<Type> {
    let element = ty.element_type()?;
    valid(ty.shape().map_or_else(|| Type::unranked_tensor(element), |shape| Type::tensor(shape, element)))
}

/// A scalar has the empty shape.
pub(crate) fn shape(x: &[Datum]) -> Option<Datum> {
    let ty = x[0].own_type()?;
    Some(if ty.is_shaped() { ty.shape().map_or(Datum::Unknown, Datum::Ints) } else { Datum::Ints(&[]) })
}

fn on_shape(shaped: Datum, compute: impl Fn(&'static [i64]) -> Option<Datum>) -> Option<Datum> {
    match shape(&[shaped])? {
        Datum::Ints(shape) => compute(shape),
        unknown => Some(unknown),
    }
}

pub(crate) fn element_count(x: &[Datum]) -> Option<Datum> {
    on_shape(x[0], |shape| reduce(Datum::Ints(shape), 1, i64::checked_mul))
}

fn dynamic_dims(x: &[Datum]) -> Option<Datum> {
    let count = |sizes: &[i64]| Some(Datum::Int(sizes.iter().filter(|&&size| size == DYNAMIC).count() as i64));
    x[0].as_ints().map_or_else(|| on_shape(x[0], count), |sizes| count(&sizes))
}

fn reduce(list: Datum, start: i64, combine: fn(i64, i64) -> Option<i64>) -> Option<Datum> {
    let numbers = list.as_ints()?;
    if numbers.contains(&DYNAMIC) {
        Some(Datum::Unknown)
    } else {
        numbers.into_iter().try_fold(start, combine).map(Datum::Int)
    }
}

fn ceil_div(dividend: i64, divisor: i64) -> Option<i64> {
    Some(dividend.checked_div(divisor)? + i64::from(dividend % divisor != 0 && (dividend < 0) == (divisor < 0)))
}

fn members(list: Datum) -> Option<List<Datum>> {
    list.as_ints().map(|numbers| numbers.into_iter().map(Datum::size).collect()).or_else(|| list.members())
}

/// A position in a list of `length` members, counted from the end if it is negative.
fn from_start(position: Datum, length: usize) -> Option<i64> {
    position.as_int().map(|position| if position < 0 { position + length as i64 } else { position })
}

/// `list[position]`
pub(crate) fn index(x: &[Datum]) -> Option<Datum> {
    let members = members(x[0])?;
    members.get(usize::try_from(from_start(x[1], members.len())?).ok()?).copied()
}

/// `list[start:end]`
pub(crate) fn slice(x: &[Datum]) -> Option<Datum> {
    let members = members(x[0])?;
    let clamped = |bound| Some(from_start(bound, members.len())?.clamp(0, members.len() as i64) as usize);
    let part = members.get(clamped(x[1])?..clamped(x[2])?).unwrap_or_default();
    if part.is_empty() && matches!(x[0], Datum::Types(_)) { Some(Datum::Types(&[])) } else { term::list(part) }
}

/// The first type of a variadic group.
pub(crate) fn first_type(x: &[Datum]) -> Option<Datum> {
    if let Datum::Types(types) = x[0] { types.first().copied().map(Datum::Type) } else { Some(x[0]) }
}

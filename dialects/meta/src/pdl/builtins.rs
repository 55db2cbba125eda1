//! The native functions that every pattern can call.

use terrace_interfaces::{constant_value, is_pure};
use terrace_ir::{ApInt, Attribute, Ir};

use super::{Entity, Hooks, Kind};

pub(super) fn add(hooks: &mut Hooks) {
    hooks.predicate("has_one_use", &[Kind::Value], |ir, given| given[0].values()[0].single_use(ir).is_some());
    hooks.predicate("is_unused", &[Kind::Op], |ir, given| given[0].as_op().is_some_and(|op| op.is_unused(ir)));
    hooks.predicate("is_pure", &[Kind::Op], |ir, given| given[0].as_op().is_some_and(|op| is_pure(ir, op)));
    hooks.predicate("same_value", &[Kind::Value; 2], |_, given| given[0] == given[1]);
    hooks.predicate("same_type", &[Kind::Type; 2], |_, given| given[0] == given[1]);
    hooks.predicate("same_attribute", &[Kind::Attribute; 2], |_, given| given[0] == given[1]);
    hooks.predicate("is_integer_type", &[Kind::Type], |_, given| given[0].types()[0].is_int_or_index());
    hooks.predicate("is_float_type", &[Kind::Type], |_, given| given[0].types()[0].is_float());
    hooks.predicate("less_than", &[Kind::Attribute; 2], |_, given| {
        integers(given).is_some_and(|(a, b)| a.scmp(b).is_lt())
    });
    add_attribute_function(hooks, "constant_value", &[Kind::Value], |ir, given| {
        constant_value(ir, given[0].values()[0])
    });
    add_attribute_function(hooks, "log2", &[Kind::Attribute], |_, given| exact_log2(given[0].as_attribute()?));
    for (name, combine) in
        [("add", ApInt::add as fn(&ApInt, &ApInt) -> ApInt), ("sub", ApInt::sub), ("mul", ApInt::mul)]
    {
        add_attribute_function(hooks, name, &[Kind::Attribute; 2], move |_, given| {
            let (a, b) = integers(given)?;
            Some(Attribute::integer(given[0].as_attribute()?.ty()?, combine(a, b)))
        });
    }
}

/// Adds a function that gives one attribute, both as a constraint and as a rewrite.
fn add_attribute_function(
    hooks: &mut Hooks,
    name: &str,
    takes: &[Kind],
    function: impl Fn(&Ir, &[Entity]) -> Option<Attribute> + Copy + Send + Sync + 'static,
) {
    let call = move |ir: &Ir, given: &[Entity]| Some(vec![Entity::Attribute(function(ir, given)?)]);
    hooks.constraint(name, takes, &[Kind::Attribute], call);
    hooks.rewrite(name, takes, &[Kind::Attribute], move |rw, given| call(rw, given));
}

/// Two integers of one type.
fn integers(given: &[Entity]) -> Option<(&'static ApInt, &'static ApInt)> {
    let (a, b) = (given[0].as_attribute()?, given[1].as_attribute()?);
    a.as_int().zip(b.as_int()).filter(|_| a.ty() == b.ty())
}

fn exact_log2(number: Attribute) -> Option<Attribute> {
    let power = number.as_int()?.to_u128().filter(|bits| bits.is_power_of_two())?;
    Some(Attribute::int(number.ty()?, power.ilog2().into()))
}

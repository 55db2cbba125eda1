//! The `irdl` dialect.

mod syntax;
mod verify;

use terrace_ir::{Attribute, Ir, Op};
use terrace_irdl::{Natives, StaticDialect};

pub(crate) use verify::name_problem;

include!(concat!(env!("OUT_DIR"), "/irdl.rs"));

/// The `irdl` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[], bind);

/// On a dialect: it may use what upstream lacks, and its ops have properties.
#[doc(hidden)]
pub const EXTENDED: &str = "irdl.extended";
/// On a constraint: each use is tested on its own, rather than having to be equal.
#[doc(hidden)]
pub const STATELESS: &str = "irdl.stateless";

fn bind(natives: &mut Natives) {
    natives.directive("Body", &syntax::Body);
    natives.directive("NamedValues", &syntax::NamedValues);
    natives.directive("AttributeList", &syntax::AttributeList);
    natives.parameter_directive("Variadicities", &syntax::Variadicities);
    natives.verifier("container", verify::container);
    natives.verifier("names", verify::names);
    natives.verifier("base", verify::base);
    natives.verifier("parametric", verify::parametric);
}

/// The ops in a dialect or a definition.
pub(crate) fn contents(ir: &Ir, container: Op) -> Vec<Op> {
    container.region(ir, 0).ops(ir).collect()
}

pub(crate) fn is_definition(ir: &Ir, op: Op) -> bool {
    op.is::<Operation>(ir) || op.is::<TypeDefinition>(ir) || op.is::<AttributeDefinition>(ir)
}

pub(crate) fn is_stateless(ir: &Ir, op: Op) -> bool {
    op.discardable(ir).get(STATELESS).is_some()
}

/// The type or attribute that a reference in `user` means. References start outside the dialect.
pub(crate) fn referenced(ir: &Ir, user: Op, reference: Attribute) -> Option<Op> {
    let definition = user.enclosing::<Dialect>(ir)?.resolve_symbol(ir, reference)?;
    (definition.is::<TypeDefinition>(ir) || definition.is::<AttributeDefinition>(ir)).then_some(definition)
}

/// The name and the variadicity of each operand of an op that lists operands, results, attributes or regions.
pub(crate) fn entries(ir: &Ir, list: Op) -> Vec<(&'static str, Variadicity)> {
    let names = list.attribute(ir, "names").or_else(|| list.attribute(ir, "attributeValueNames"));
    let counts =
        list.attribute(ir, "variadicity").and_then(VariadicityArrayAttr::cast).map_or(&[][..], |array| array.value());
    let count = |position: usize| counts.get(position).and_then(|&count| VariadicityAttr::cast(count));
    let entry = |(position, name): (usize, &Attribute)| {
        (name.as_str().unwrap_or_default(), count(position).map_or(Variadicity::Single, VariadicityAttr::value))
    };
    names.and_then(Attribute::as_array).unwrap_or_default().iter().enumerate().map(entry).collect()
}

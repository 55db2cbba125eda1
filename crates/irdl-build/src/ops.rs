//! Rust types for `irdl.Operation`.

use terrace_irdl_syntax::{Definition, Field, Quantifier};

use crate::inferable::has_inferable_results;
use crate::names::{doc, identifier, snake_case, type_name};
use crate::representation::Representation;
use crate::{Scope, emit};

pub(crate) fn generate(out: &mut String, scope: &Scope, op: &Definition, index: usize) {
    let (name, full_name) = (type_name(op, ""), format!("{}.{}", scope.dialect.name.text, op.name.text));
    emit!(out, "rt::typed_op!({} {name}, {full_name:?}, {index});", doc(&full_name, op));
    emit!(out, "#[allow(clippy::all)] impl {name} {{");
    value_accessors(out, &op.operands, "operand", op.has_operand_segments());
    value_accessors(out, &op.results, "result", op.has_result_segments());
    operand_setters(out, &op.operands);
    trailing_accessors(out, &op.regions, "region", "Region");
    trailing_accessors(out, &op.successors, "successor", "Block");
    op.properties.iter().for_each(|property| property_accessors(out, scope, property, slot(op, property)));
    builders(out, scope, op);
    emit!(out, "}}");
}

fn slot(op: &Definition, property: &Field) -> usize {
    op.property_slots().iter().take_while(|&&name| name != property.name.text).count()
}

fn accessor(out: &mut String, noun: &str, field: &Field, output: &str, body: &str) {
    emit!(out, "/// The {noun} `{}`.\n#[inline] #[track_caller]", field.name.text);
    emit!(out, "pub fn {}(self, ir: &rt::Ir) -> {output} {{ {body} }}", identifier(&field.name.text));
}

fn setter(out: &mut String, noun: &str, field: &Field, input: &str, body: &str) {
    emit!(out, "/// Sets the {noun} `{}`.\n#[inline]", field.name.text);
    let name = snake_case(&field.name.text);
    emit!(out, "pub fn set_{name}(self, rw: &mut rt::Rewriter, value: {input}) -> rt::Rewritten {{ {body} }}");
}

fn value_accessors(out: &mut String, groups: &[Field], noun: &str, has_segments: bool) {
    for (index, group) in groups.iter().enumerate() {
        let range = format!("self.0.{noun}_range(ir, {index})");
        let is_fixed = !has_segments && groups[..index].iter().all(|earlier| earlier.quantifier == Quantifier::One);
        let (output, body) = match group.quantifier {
            Quantifier::Variadic => ("rt::List<rt::Value>", format!("self.0.{noun}_group(ir, {index})")),
            Quantifier::Optional => ("Option<rt::Value>", format!("{range}.next().map(|at| self.0.{noun}(ir, at))")),
            _ if is_fixed => ("rt::Value", format!("self.0.{noun}(ir, {index})")),
            _ => ("rt::Value", format!("self.0.{noun}(ir, {range}.start)")),
        };
        accessor(out, noun, group, output, &body);
    }
}

/// The type of a parameter that gives a group's members, and an expression that makes a slice of it.
fn group_parameter(group: &Field, member: &str, name: &str) -> (String, String) {
    match group.quantifier {
        Quantifier::Variadic => (format!("&[rt::{member}]"), name.into()),
        Quantifier::Optional => (format!("Option<rt::{member}>"), format!("{name}.as_slice()")),
        _ => (format!("rt::{member}"), format!("&[{name}]")),
    }
}

fn operand_setters(out: &mut String, groups: &[Field]) {
    for (index, group) in groups.iter().enumerate() {
        let (input, slice) = group_parameter(group, "Value", "value");
        let body = match group.quantifier {
            Quantifier::One => format!("rw.set_operand(self.0, self.0.operand_range(rw, {index}).start, value)"),
            _ => format!("rw.set_operand_group(self.0, {index}, {slice})"),
        };
        setter(out, "operand", group, &input, &body);
    }
}

/// Regions or successors, of which only the last group can be variadic.
fn trailing_accessors(out: &mut String, groups: &[Field], noun: &str, handle: &str) {
    for (index, group) in groups.iter().enumerate() {
        let (output, body) = match group.quantifier {
            Quantifier::Variadic => {
                (format!("rt::List<rt::{handle}>"), format!("self.0.{noun}s(ir)[{index}..].into()"))
            }
            _ => (format!("rt::{handle}"), format!("self.0.{noun}(ir, {index})")),
        };
        accessor(out, noun, group, &output, &body);
    }
}

fn property_accessors(out: &mut String, scope: &Scope, property: &Field, slot: usize) {
    let noun = "property";
    if scope.is_unit(&property.constraint) {
        accessor(out, noun, property, "bool", &format!("self.0.property(ir, {slot}).is_some()"));
        return setter(
            out,
            noun,
            property,
            "bool",
            &format!("rw.set_property(self.0, {slot}, value.then(rt::Attribute::unit))"),
        );
    }
    let Representation { output, input, decode, encode } = scope.representation(&property.constraint);
    let read = format!("rt::decode(self.0.property_or_default(ir, {slot}), |attribute| {decode})");
    if property.quantifier == Quantifier::Optional && property.default.is_none() {
        accessor(out, noun, property, &format!("Option<{output}>"), &read);
        let body = format!("rw.set_property(self.0, {slot}, value.map(|value| {encode}))");
        setter(out, noun, property, &format!("Option<{input}>"), &body);
    } else {
        accessor(out, noun, property, &output, &format!("rt::required({read}, ir, self.0, {slot})"));
        setter(out, noun, property, &input, &format!("rw.set_property(self.0, {slot}, {encode})"));
    }
}

/// The parameters of the builders, and the statements that put them into `state`.
#[derive(Default)]
struct Builder {
    parameters: Vec<(String, String)>,
    body: String,
}

impl Builder {
    /// Takes a parameter for each of `groups`, and returns them as a list of slices.
    fn groups(&mut self, groups: &[Field], member: &str, suffix: &str) -> String {
        let slice = |group: &Field| {
            let name = identifier(&format!("{}{suffix}", group.name.text));
            let (ty, slice) = group_parameter(group, member, &name);
            self.parameters.push((name, ty));
            slice
        };
        groups.iter().map(slice).collect::<Vec<_>>().join(", ")
    }
}

fn builders(out: &mut String, scope: &Scope, op: &Definition) {
    let (infers, mut builder) = (has_inferable_results(scope, op), Builder::default());
    if !infers && !op.results.is_empty() {
        let groups = builder.groups(&op.results, "Type", "_type");
        emit!(builder.body, "state.set_result_groups(&[{groups}]);");
    }
    let groups = builder.groups(&op.operands, "Value", "");
    emit!(builder.body, "state.set_operand_groups(&[{groups}]);");
    for property in
        op.properties.iter().filter(|one| one.quantifier == Quantifier::One && !scope.is_unit(&one.constraint))
    {
        let (Representation { input, encode, .. }, name) =
            (scope.representation(&property.constraint), identifier(&property.name.text));
        emit!(
            builder.body,
            "state.properties_mut()[{}] = Some({{ let value = {name}; {encode} }});",
            slot(op, property)
        );
        builder.parameters.push((name, input));
    }
    if !op.successors.is_empty() {
        let groups = builder.groups(&op.successors, "Block", "");
        emit!(builder.body, "state.set_successors(<[&[rt::Block]]>::concat(&[{groups}]).into());");
    }
    let declared: String = builder.parameters.iter().map(|(name, ty)| format!("{name}: {ty}, ")).collect();
    let passed: String = builder.parameters.iter().map(|(name, _)| format!("{name}, ")).collect();
    let left_out = if infers { "regions or result types" } else { "regions" };
    emit!(
        out,
        "/// The parts of such an op, without {left_out}.\n#[inline] pub fn state({declared}) -> rt::OpState {{"
    );
    emit!(out, "let mut state = rt::OpState::new(<Self as rt::TypedOp>::definition());\n{}state }}", builder.body);
    emit!(out, "/// Creates such an op at the insertion point. Its regions are empty.\n#[inline] #[track_caller]");
    emit!(out, "pub fn create(rw: &mut rt::Rewriter, {declared}) -> Self {{");
    emit!(out, "Self(rt::create(rw, &mut Self::state({passed}), {infers})) }}");
}

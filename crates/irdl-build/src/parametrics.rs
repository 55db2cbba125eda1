//! Rust types for `irdl.Type` and `irdl.Attribute`.

use terrace_irdl_syntax::{Definition, Quantifier};

use crate::names::{doc, identifier, type_name};
use crate::representation::Representation;
use crate::{Scope, emit};

pub(crate) fn generate(out: &mut String, scope: &Scope, definition: &Definition, is_type: bool, index: usize) {
    let (handle, sigil) = if is_type { ("Type", '!') } else { ("Attribute", '#') };
    let name = type_name(definition, if is_type { "Type" } else { "Attr" });
    let doc = doc(&format!("{sigil}{}.{}", scope.dialect.name.text, definition.name.text), definition);
    emit!(out, "rt::typed_parametric!({doc} {name}, {handle}, {index});");
    emit!(out, "#[allow(clippy::all)] impl {name} {{");
    let (mut parameters, mut encoded) = (Vec::new(), Vec::new());
    for (position, field) in definition.properties.iter().enumerate() {
        let Representation { output, input, decode, encode } = scope.representation(&field.constraint);
        let parameter = identifier(&field.name.text);
        let read = format!("rt::decode(rt::parameter(self.0.as_dialect(), {position}), |attribute| {decode})");
        emit!(out, "/// The parameter `{}`.\n#[inline]", field.name.text);
        if field.quantifier == Quantifier::Optional && field.default.is_none() {
            emit!(out, "pub fn {parameter}(self) -> Option<{output}> {{ {read} }}");
            parameters.push(format!("{parameter}: Option<{input}>"));
            encoded.push(format!("{parameter}.map_or_else(rt::Attribute::unit, |value| {encode})"));
        } else {
            emit!(out, "pub fn {parameter}(self) -> {output} {{ {read}.expect(\"the parameter was verified\") }}");
            parameters.push(format!("{parameter}: {input}"));
            encoded.push(format!("{{ let value = {parameter}; {encode} }}"));
        }
    }
    emit!(out, "/// The instance with these parameters.");
    emit!(out, "pub fn get({}) -> rt::{handle} {{", parameters.join(", "));
    emit!(out, "rt::{handle}::dialect(Self::definition(), &[{}]) }} }}", encoded.join(", "));
}

//! Types and attributes.

use super::constraint::Constraint;
use super::cpp::{self, between, normalize};
use super::draft::{Definition, Entry, name};
use super::records::Record;
use super::{Importer, format};

/// What follows the dialect's name in that of a type or an attribute.
pub(super) fn mnemonic(definition: Record<'_>) -> &str {
    let full = |field| definition.text(field).split_once('.').map(|(_, rest)| rest).filter(|rest| !rest.is_empty());
    let given = Some(definition.text("mnemonic")).filter(|mnemonic| !mnemonic.is_empty());
    given.or_else(|| full("typeName")).or_else(|| full("attrName")).unwrap_or(definition.text("cppClassName"))
}

impl<'a> Importer<'a> {
    pub(super) fn parametric(&mut self, record: Record<'a>) -> Definition {
        let (keyword, class) = (if record.is("TypeDef") { "Type" } else { "Attribute" }, record.text("cppClassName"));
        let description = record.exact_text("description").unwrap_or_default();
        let mut definition = Definition::new(keyword, mnemonic(record), record.text("summary"), description);
        let mut written = record.exact_text("assemblyFormat").map(String::from);
        let (mut fields, mut is_declarative) = (Vec::new(), !record.flag("hasCustomAssemblyFormat"));
        for (label, parameter) in record.arguments("parameters") {
            let is_self_type = parameter.is_ok_and(|parameter| parameter.is("AttributeSelfTypeParameter"));
            let mut label = if is_self_type { "type" } else { label.unwrap_or("value") };
            // In IRDL, an attribute's parameter of this name is the type of its value.
            if label == "type" && !is_self_type && keyword == "Attribute" {
                label = "type_";
                written = written.filter(|format| !format.contains("struct(") && !format.contains("$type_"));
                written = written.map(|format| format.replace("$type", "$type_"));
            }
            let (constraint, has_notation) = self.parameter(parameter);
            // ODS's `params` leaves out the attribute's own type, which IRDL's does not.
            is_declarative &=
                if is_self_type { !record.text("assemblyFormat").contains("params") } else { has_notation };
            fields.push(Entry::or(format!("{}: {constraint}", name(label)), format!("{}: Optional<Any>", name(label))));
        }
        let needs_syntax = !is_declarative || (written.is_none() && !fields.is_empty());
        definition.list("Parameters", fields);
        match written {
            _ if needs_syntax => definition.clause(Entry::new(format::syntax_clause(&format!("parse{class}")))),
            Some(text) => definition.clause(format::clause(&text, &format!("parse{class}"))),
            None => {}
        }
        if record.flag("genVerifyDecl") {
            definition.clause(Entry::new(format!("irdl.Verifier {}", name(&format!("verify{class}")))));
        }
        definition
    }

    /// A parameter's constraint, and whether a format spells it as ODS's does.
    fn parameter(&mut self, parameter: Result<Record<'a>, &'a str>) -> (String, bool) {
        let (record, class) = (parameter.ok(), parameter.map_or_else(|class| class, |record| record.text("cppType")));
        let class = normalize(class);
        let known = match record {
            Some(record) if record.is("EnumInfo") || record.is("AttrTypeConstraint") => Some(self.constraint(record)),
            _ => self.value_of_class(&class),
        };
        let is_known = known.is_some();
        let constraint = known.unwrap_or_else(|| match between(&class, "ArrayRef<", ">") {
            Some(member) => Constraint::of("ArrayOf", self.value_of_class(member)),
            None => Constraint::any(),
        });
        let Some(record) = record else { return (constraint.to_string(), is_known) };
        let is_library = ["EnumParameter", "EnumInfo", "StringRefParameter"].iter().any(|class| record.is(class));
        let has_notation = is_known && (is_library || record.text("parser").is_empty());
        let default = record.text("defaultValue");
        match self.default_value(default, self.find_class("EnumInfo", &class), "") {
            Some(value) => (format!("Default<{constraint}, {value}>"), has_notation),
            None if default.is_empty() => (constraint.to_string(), has_notation),
            None => {
                let is_absence =
                    default.ends_with("()") || ["nullopt", "nullptr", "{}"].contains(&cpp::unqualified(default));
                (format!("Optional<{constraint}>"), has_notation && is_absence)
            }
        }
    }
}

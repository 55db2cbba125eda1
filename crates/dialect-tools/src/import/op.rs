//! Ops: their operands, results, attributes, regions, successors and syntax.

use super::constraint::Constraint;
use super::cpp::{self, between};
use super::draft::{Definition, Entry, name};
use super::records::Record;
use super::{Importer, format};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Operand,
    Result,
    Attribute,
}

pub(super) struct Field {
    pub name: String,
    pub role: Role,
    /// `Optional`, `Variadic`, `Default` or nothing.
    pub quantifier: &'static str,
    pub constraint: Constraint,
    default: Option<String>,
    /// Whether a format spells it as ODS's does.
    has_notation: bool,
}

/// An op that is being translated.
pub(super) struct OpDraft<'a> {
    pub record: Record<'a>,
    pub fields: Vec<Field>,
    pub traits: Vec<String>,
    pub interfaces: Vec<String>,
    pub effects: Vec<String>,
    /// Whether C++ checks something that the definition does not say.
    pub needs_verifier: bool,
}

impl OpDraft<'_> {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// The name of an op's C++ class, which is that of its record without the dialect's prefix.
pub(super) fn class_name(op: Record<'_>) -> &str {
    op.name().split_once('_').map_or(op.name(), |(_, class)| class)
}

impl Field {
    fn entry(&self, class: &str) -> Entry {
        let spelt = |quantifier: &str, inside: String| match quantifier {
            "" => format!("{}: {inside}", name(&self.name)),
            _ => format!("{}: {quantifier}<{inside}>", name(&self.name)),
        };
        let constraint = &self.constraint;
        match &self.default {
            Some(value) => Entry::or(
                spelt(self.quantifier, format!("{constraint}, {value}")),
                spelt("Optional", constraint.to_string()),
            ),
            None => {
                let hook = format!("custom<{}>()", name(&format!("{class}_{}", self.name)));
                Entry::or(spelt(self.quantifier, constraint.to_string()), spelt(self.quantifier, hook))
            }
        }
    }
}

impl<'a> Importer<'a> {
    pub(super) fn op(&mut self, record: Record<'a>) -> Definition {
        let needs_verifier = record.flag("hasVerifier") || record.flag("hasRegionVerifier");
        let (fields, traits, interfaces, effects) = Default::default();
        let mut op = OpDraft { record, fields, traits, interfaces, effects, needs_verifier };
        self.fields(&mut op, "arguments");
        self.fields(&mut op, "results");
        self.traits(&mut op);

        let (class, description) = (class_name(record), record.exact_text("description").unwrap_or_default());
        let mut definition = Definition::new("Operation", record.text("opName"), record.text("summary"), description);
        for (keyword, role) in [("Operands", Role::Operand), ("Results", Role::Result), ("Attributes", Role::Attribute)]
        {
            let fields = op.fields.iter().filter(|field| field.role == role);
            definition.list(keyword, fields.map(|field| field.entry(class)).collect());
        }
        definition.list("Regions", groups(&mut op, "regions", "region"));
        definition.list("Successors", groups(&mut op, "successors", "dest"));
        for (keyword, listed) in [("Traits", &op.traits), ("Interfaces", &op.interfaces)] {
            let hook = |text: &str| format!("{class}_{}", text.split('<').next().unwrap_or(text));
            definition.list(keyword, listed.iter().map(|text| Entry::or(text.clone(), hook(text))).collect());
        }
        definition.list("Effects", op.effects.iter().map(Entry::new).collect());
        syntax(&op).into_iter().chain(self.default_dialect(record)).for_each(|clause| definition.clause(clause));
        if op.needs_verifier {
            definition.clause(Entry::new(format!("irdl.Verifier {}", name(&format!("verify{class}")))));
        }
        definition
    }

    fn fields(&mut self, op: &mut OpDraft<'a>, dag: &str) {
        for (label, argument) in op.record.arguments(dag) {
            let Ok(argument) = argument else { continue };
            let record = argument.record("constraint").filter(|_| argument.is("OpVariable")).unwrap_or(argument);
            let mut field = match dag {
                "results" => self.values(record, Role::Result),
                _ if record.is("TypeConstraint") => self.values(record, Role::Operand),
                _ if record.is("Property") => self.property(record),
                _ => self.attribute(record),
            };
            let stem = if field.role == Role::Result { "result" } else { "argument" };
            let is_free =
                |name: &String| op.field(name).is_none() && op.record.arguments(dag).all(|one| one.0 != Some(name));
            let mut unnamed = std::iter::once(stem.into()).chain((1..).map(|number| format!("{stem}{number}")));
            field.name = label.map(String::from).or_else(|| unnamed.find(is_free)).unwrap_or_default();
            let subject = Some(field.name.as_str()).filter(|_| field.role != Role::Attribute);
            op.effects
                .extend(argument.records("decorators").filter_map(|effect| super::traits::effect(effect, subject)));
            op.needs_verifier |= record.is("VariadicOfVariadic");
            op.fields.push(field);
        }
    }

    fn values(&mut self, record: Record<'a>, role: Role) -> Field {
        let quantifier = ["Variadic", "Optional"].into_iter().find(|class| record.is(class)).unwrap_or_default();
        let base = record.record("baseType").filter(|_| !quantifier.is_empty()).unwrap_or(record);
        let (constraint, has_notation) = (self.constraint(base), !record.is("VariadicOfVariadic"));
        Field { name: String::new(), role, quantifier, constraint, default: None, has_notation }
    }

    fn attribute(&mut self, record: Record<'a>) -> Field {
        let info = |base: Record<'a>| base.record("enum").or(Some(base).filter(|base| base.is("EnumInfo")));
        let (constraint, code) = (self.constraint(record), record.text("defaultValue"));
        let default = self.default_value(code, record.chain("baseAttr").find_map(info), record.text("storageType"));
        let (quantifier, default) = match default {
            _ if constraint == Constraint::word("UnitAttr") => ("", None),
            Some(_) if !record.flag("isOptional") => ("Default", default),
            None if !record.flag("isOptional") && code.is_empty() => ("", None),
            _ => ("Optional", default),
        };
        Field { name: String::new(), role: Role::Attribute, quantifier, constraint, default, has_notation: true }
    }

    /// A property that is no attribute in C++. The generic form may leave any of them out.
    fn property(&mut self, record: Record<'a>) -> Field {
        let base = record.chain("baseProperty").last().unwrap_or(record);
        let (storage, info) = (base.text("storageType"), base.record("enum"));
        let known = match info {
            _ if base.is("_cls_UnitProp") || base.name() == "UnitProp" => Some(Constraint::word("UnitAttr")),
            Some(info) if base.record("attrForm").is_none() => Some(self.enumeration(info)),
            None if base.is("IntProp") => Some(Constraint::word("IntegerAttr")),
            None if ["bool", "std::string"].contains(&storage) => self.value_of_class(storage),
            _ => None,
        };
        let default = known.as_ref().and(info).and_then(|_| self.default_value(record.text("defaultValue"), info, ""));
        let quantifier = if default.is_some() { "Default" } else { "Optional" };
        let has_notation = known.is_some() && !base.is("IntProp") && !record.is("OptionalProp");
        let constraint = known.unwrap_or_else(|| self.hook_constraint(storage));
        Field { name: String::new(), role: Role::Attribute, quantifier, constraint, default, has_notation }
    }

    fn default_dialect(&self, record: Record) -> Option<Entry> {
        let code = cpp::normalize(record.text("extraClassDeclaration"));
        let returned = code.split_once("getDefaultDialect(){return")?.1.split(';').next()?;
        let dialect = between(returned, "\"", "\"")?;
        let dialect = if dialect == self.dialect.text("name") { &self.draft.name } else { dialect };
        Some(Entry::new(format!("irdl.DefaultDialect {}", name(dialect))))
    }
}

/// The regions or the successors.
fn groups(op: &mut OpDraft, dag: &str, stem: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (position, (label, group)) in op.record.arguments(dag).enumerate() {
        let Ok(group) = group else { continue };
        let label = label.map_or_else(|| format!("{stem}{position}"), name);
        let each = group.record("predicate").map_or(String::new(), |test| cpp::normalize(test.text("predExpr")));
        let constraint = match cpp::unparenthesized(&each) {
            "hasNItems($_self,1)" => "SingleBlock".into(),
            "hasNItemsOrLess($_self,1)" => "AtMostOneBlock".into(),
            "hasNItemsOrMore($_self,1)" => "NonEmpty".into(),
            test if let Some(count) = between(test, "hasNItems($_self,", ")") => format!("Blocks<{count}>"),
            test => {
                op.needs_verifier |= test != "true" && group.record("predicate").is_some();
                "Any".into()
            }
        };
        entries.push(Entry::new(match constraint.as_str() {
            _ if group.is("VariadicRegion") || group.is("VariadicSuccessor") => {
                format!("{label}: Variadic<{constraint}>")
            }
            "Any" => label,
            _ => format!("{label}: {constraint}"),
        }));
    }
    entries
}

fn syntax(op: &OpDraft) -> Option<Entry> {
    let hook = format!("parse{}", class_name(op.record));
    let native = || Entry::new(format::syntax_clause(&hook));
    let Some(written) = op.record.exact_text("assemblyFormat") else {
        return op.record.flag("hasCustomAssemblyFormat").then(native);
    };
    let is_foreign = |field: &Field| !field.has_notation && format::mentions(written, &field.name);
    Some(if op.fields.iter().any(is_foreign) { native() } else { format::clause(written, &hook) })
}

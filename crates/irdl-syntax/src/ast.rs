//! Dialects and their definitions, with templates already expanded.

use crate::{Expr, Position};

/// A name or a string, and where it was written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    /// Without quotes or escapes.
    pub text: String,
    /// Of its first character.
    pub position: Position,
}

/// `irdl.Dialect`.
#[derive(Clone, Debug, Default)]
pub struct Dialect {
    /// The prefix of what it defines.
    pub name: Text,
    /// `irdl.Summary`.
    pub summary: Option<Text>,
    /// `irdl.Description`.
    pub description: Option<Text>,
    /// The numbers of `irdl.Version`.
    pub version: Vec<u64>,
    /// `irdl.AllowUnknown`.
    pub allows_unknown: bool,
    /// `irdl.OptionalHooks`.
    pub has_optional_hooks: bool,
    /// `irdl.Alias`.
    pub aliases: Vec<Alias>,
    /// `irdl.Enum` and `irdl.Flags`.
    pub enums: Vec<Enum>,
    /// The source of each item that is not a type, an attribute, an op or a template.
    pub items: Vec<Text>,
    /// `irdl.Discardable`.
    pub discardables: Vec<Discardable>,
    /// `irdl.Type`.
    pub types: Vec<Definition>,
    /// `irdl.Attribute`.
    pub attributes: Vec<Definition>,
    /// `irdl.Operation`.
    pub ops: Vec<Definition>,
}

/// `irdl.Alias`.
#[derive(Clone, Debug)]
pub struct Alias {
    /// What it is called.
    pub name: Text,
    /// The names between `<` and `>`.
    pub parameters: Vec<Text>,
    /// What it stands for.
    pub body: Expr,
}

/// `irdl.Discardable`.
#[derive(Clone, Debug)]
pub struct Discardable {
    /// What it is called, without the dialect's prefix.
    pub name: Text,
    /// What its value must meet.
    pub constraint: Expr,
    /// What becomes of it when its op is rewritten.
    pub rule: Option<Text>,
    /// How `propagate` merges, or the function that `convert` calls.
    pub argument: Option<Text>,
}

/// `irdl.Enum` or `irdl.Flags`.
#[derive(Clone, Debug)]
pub struct Enum {
    /// What it is called.
    pub name: Text,
    /// The width of the signless integer that stores it.
    pub width: u32,
    /// What stands between flags; `None` for a plain enum.
    pub separator: Option<String>,
    /// Each case's keyword and value.
    pub cases: Vec<(Text, i64)>,
}

/// How many of something a [`Field`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// No wrapper.
    One,
    /// `Optional<…>`.
    Optional,
    /// `Variadic<…>`.
    Variadic,
    /// `Default<…, value>`.
    Default,
}

/// `name: constraint`.
#[derive(Clone, Debug)]
pub struct Field {
    /// What it is called.
    pub name: Text,
    /// The wrapper around the constraint.
    pub quantifier: Quantifier,
    /// What each member must meet.
    pub constraint: Expr,
    /// The constraint as its author wrote it, if `constraint` is an optimised form of that.
    pub written: Option<Expr>,
    /// The wrapper's second argument.
    pub default: Option<Expr>,
}

impl Field {
    /// The constraint to show to people.
    pub fn shown(&self) -> &Expr {
        self.written.as_ref().unwrap_or(&self.constraint)
    }
}

/// An op, a type or an attribute. Each member holds the clause of the same name.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "docs/irdl.md describes the clauses")]
pub struct Definition {
    pub name: Text,
    pub summary: Option<Text>,
    pub description: Option<Text>,
    pub examples: Vec<Text>,
    pub variables: Vec<Field>,
    pub operands: Vec<Field>,
    pub results: Vec<Field>,
    /// `irdl.Attributes` of an op, or `irdl.Parameters` of a type or an attribute.
    pub properties: Vec<Field>,
    pub regions: Vec<Field>,
    pub successors: Vec<Field>,
    pub traits: Vec<Expr>,
    pub interfaces: Vec<Expr>,
    pub effects: Vec<Expr>,
    pub requirements: Vec<Expr>,
    pub result_names: Vec<Text>,
    pub format: Option<Text>,
    pub syntax: Option<Text>,
    pub verifier: Option<Text>,
    pub default_dialect: Option<Text>,
    pub rust_name: Option<Text>,
}

impl Definition {
    /// Whether `irdl.Traits` lists `name`.
    pub fn has_trait(&self, name: &str) -> bool {
        self.traits.iter().any(|listed| listed.head() == Some(name))
    }

    /// Whether an op records the length of each operand group in a property.
    pub fn has_operand_segments(&self) -> bool {
        self.has_segments(&self.operands, "AttrSizedOperandSegments", "SameVariadicOperandSize")
    }

    /// Whether an op records the length of each result group in a property.
    pub fn has_result_segments(&self) -> bool {
        self.has_segments(&self.results, "AttrSizedResultSegments", "SameVariadicResultSize")
    }

    fn has_segments(&self, groups: &[Field], always: &str, never: &str) -> bool {
        let varying = groups.iter().filter(|group| group.quantifier != Quantifier::One).count();
        self.has_trait(always) || (varying > 1 && !self.has_trait(never))
    }

    /// The names of an op's properties in the order of their slots, with those that record the lengths of groups.
    pub fn property_slots(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.properties.iter().map(|field| field.name.text.as_str()).collect();
        names.extend(self.has_operand_segments().then_some("operandSegmentSizes"));
        names.extend(self.has_result_segments().then_some("resultSegmentSizes"));
        names.sort_unstable();
        names
    }
}

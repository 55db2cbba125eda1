//! Finding formats whose printed form would not read back as it was meant.

use terrace_ir::{Arity, OpSchema, Presence};

use super::Notation;
use super::elements::Element;
use super::op::{Leaf, Typed};

/// The kind of token with which an element starts, or by which it is misled.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Literal(&'static str),
    Operand,
    Type,
    Successor,
    /// An attribute of this kind.
    Attribute(&'static str),
    Other,
}

pub(super) fn check(elements: &[Element<Leaf>], schema: &OpSchema) -> Result<(), String> {
    Follow { schema }.sequence(elements, &[]).map(drop)
}

struct Follow<'a> {
    schema: &'a OpSchema,
}

impl Follow<'_> {
    /// Checks `elements`, which `after` may follow, and returns what they may start with.
    fn sequence(&self, elements: &[Element<Leaf>], after: &[Start]) -> Result<Vec<Start>, String> {
        elements.iter().rev().try_fold(after.to_vec(), |after, element| self.element(element, after))
    }

    fn element(&self, element: &Element<Leaf>, mut after: Vec<Start>) -> Result<Vec<Start>, String> {
        let (start, may_be_absent) = match element {
            Element::Space | Element::Newline | Element::Leaf(Leaf::Flag(_)) => return Ok(after),
            Element::Literal(_, text) => (Start::Literal(text), false),
            Element::Leaf(Leaf::Property(_, Notation::Plain)) if after.contains(&Start::Literal(":")) => {
                return Err(
                    "this format is ambiguous: a ':' after an attribute of open type would read as its type".into()
                );
            }
            Element::Leaf(leaf) => self.leaf(leaf),
            Element::Optional { present, otherwise, .. } => {
                let first = self.sequence(present, &after)?[0];
                after = self.sequence(otherwise, &after)?;
                (first, true)
            }
            Element::Oilist(clauses) => {
                for clause in clauses {
                    let first = self.sequence(clause, &after)?[0];
                    after = may_be_left_out(first, after)?;
                }
                return Ok(after);
            }
        };
        if may_be_absent { may_be_left_out(start, after) } else { Ok(vec![start]) }
    }

    fn leaf(&self, leaf: &Leaf) -> (Start, bool) {
        let schema = self.schema;
        match leaf {
            Leaf::Operands(which) => (Start::Operand, which.arity(&schema.operands) != Arity::One),
            Leaf::Successors(which) => (Start::Successor, which.arity(&schema.successors) != Arity::One),
            Leaf::Types(Typed::Operands(which), _) => (Start::Type, which.arity(&schema.operands) != Arity::One),
            Leaf::Types(Typed::Results(which), _) => (Start::Type, which.arity(&schema.results) != Arity::One),
            Leaf::Regions(_) => (Start::Literal("{"), false),
            Leaf::AttrDict { keyword } => (Start::Literal(if *keyword { "attributes" } else { "{" }), true),
            Leaf::Property(slot, notation) => {
                let start = match notation {
                    Notation::Number(ty) if !ty.is_int(1) => Start::Attribute("a number"),
                    Notation::String => Start::Attribute("a string"),
                    Notation::SymbolName | Notation::SymbolRef => Start::Attribute("a symbol"),
                    _ => Start::Other,
                };
                (start, schema.properties[*slot].presence() == Presence::Optional)
            }
            _ => (Start::Other, false),
        }
    }
}

/// What may come first where an element that starts with `start` may be left out before `after`.
fn may_be_left_out(start: Start, mut after: Vec<Start>) -> Result<Vec<Start>, String> {
    let what = match start {
        Start::Literal(text) => format!("'{text}'"),
        Start::Operand => "an operand".into(),
        Start::Type => "a type".into(),
        Start::Successor => "a successor".into(),
        Start::Attribute(kind) => kind.into(),
        Start::Other => String::new(),
    };
    if start != Start::Other && after.contains(&start) {
        return Err(format!("this format is ambiguous: {what} could start an optional element or the one after it"));
    }
    after.insert(0, start);
    Ok(after)
}

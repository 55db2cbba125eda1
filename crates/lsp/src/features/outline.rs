//! The tree of what a document defines.

use serde_json::{Value, json};

use crate::index::{Kind, Occurrence};
use crate::workspace::Document;

/// Definitions that are nested more deeply than this are listed beside each other.
const MAX_DEPTH: usize = 32;

/// The protocol's `SymbolKind`, for what an outline shows.
fn symbol_kind(kind: Kind) -> Option<u8> {
    match kind {
        Kind::Value | Kind::Block => None,
        Kind::Dialect => Some(3),
        Kind::Field => Some(8),
        Kind::Constraint | Kind::Template => Some(11),
        Kind::Symbol | Kind::Op => Some(12),
        Kind::Attribute | Kind::AttributeAlias => Some(14),
        Kind::Type | Kind::TypeAlias => Some(23),
    }
}

pub(super) fn outline(document: &Document) -> Value {
    let shown = document.index.definitions().filter(|one| symbol_kind(one.kind).is_some() && !one.name.is_empty());
    symbols(document, &mut shown.peekable(), usize::MAX, 0)
}

/// The symbols for the `definitions` before the offset `end`.
fn symbols<'a>(
    document: &Document,
    definitions: &mut std::iter::Peekable<impl Iterator<Item = &'a Occurrence>>,
    end: usize,
    depth: usize,
) -> Value {
    let mut found = Vec::new();
    while let Some(definition) = definitions.next_if(|next| next.span.start < end) {
        let is_field = definition.kind == Kind::Field;
        let span = if is_field { &definition.span } else { &document.index.statements[definition.statement].span };
        found.push(json!({
            "name": format!("{}{}", definition.kind.sigil(), &document.text.as_str()[definition.name.clone()]),
            "kind": symbol_kind(definition.kind),
            "range": document.text.range(span),
            "selectionRange": document.text.range(&definition.span),
            "children": symbols(document, definitions, if depth < MAX_DEPTH { span.end } else { 0 }, depth + 1),
        }));
    }
    found.into()
}

//! What is shown for the name under the cursor.

use serde_json::{Value, json};
use terrace::ir::{Context, Type};
use terrace_dialect_tools::reference_entry;
use terrace_irdl::syntax_of;
use terrace_irdl_syntax::{Definition, Dialect};

use super::Cursor;
use crate::index::{Entity, Kind, Occurrence};
use crate::workspace::Document;

/// How many bytes of a definition are quoted.
const QUOTED: usize = 400;

/// The ops, the types or the attributes of `dialect`.
pub(super) fn definitions(dialect: &Dialect, kind: Kind) -> &[Definition] {
    match kind {
        Kind::Op => &dialect.ops,
        Kind::Type => &dialect.types,
        Kind::Attribute => &dialect.attributes,
        _ => &[],
    }
}

fn documentation(context: &Context, kind: Kind, name: &str) -> Option<String> {
    let (dialect, mnemonic) = name.split_once('.')?;
    let all = definitions(syntax_of(context.dialect(dialect)?)?, kind);
    Some(reference_entry(&format!("{}{name}", kind.sigil()), all.iter().find(|one| one.name.text == mnemonic)?))
}

/// The types that the definition of a value stands for, with commas between them.
pub(super) fn type_of(document: &Document, definition: &Occurrence) -> Option<String> {
    let (results, start) = (&document.index.results, definition.span.start);
    let types = match results.binary_search_by_key(&start, |result| result.0) {
        Ok(number) => document.checked.types.get(&results[number].1)?.get(results[number].2.clone())?,
        Err(_) => document.checked.types.get(&start)?,
    };
    Some(types.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
}

/// The first line of the statement that holds a definition.
fn quotation(document: &Document, definition: &Occurrence) -> String {
    let statement = &document.text.as_str()[document.index.statements[definition.statement].span.clone()];
    let shown = if definition.kind == Kind::Field { statement } else { statement.lines().next().unwrap_or_default() };
    let cut = shown.floor_char_boundary(QUOTED);
    format!("{}{}", shown[..cut].trim_end_matches([' ', '{']), if cut < shown.len() { "…" } else { "" })
}

impl Cursor<'_> {
    pub(super) fn hover(&self) -> Option<Value> {
        let occurrence = self.occurrence()?;
        let docs = match &occurrence.entity {
            Entity::Global(kind, name) => documentation(&self.workspace.context, *kind, name),
            Entity::Local(_) => None,
        };
        let markdown = docs.or_else(|| {
            let (document, definition) = self.definition()?;
            let typed = |ty| format!("{} : {ty}", &document.text.as_str()[definition.span.clone()]);
            let code = type_of(document, definition).filter(|_| definition.kind == Kind::Value).map(typed);
            let language = if document.index.is_concise { "irdl" } else { "mlir" };
            Some(format!("```{language}\n{}\n```", code.unwrap_or_else(|| quotation(document, definition))))
        })?;
        let range = self.document.text.range(&occurrence.span);
        Some(json!({ "contents": { "kind": "markdown", "value": markdown.trim_end() }, "range": range }))
    }
}

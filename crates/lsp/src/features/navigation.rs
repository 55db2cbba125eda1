//! Definitions, references and renaming.

use lsp_server::ErrorCode;
use serde_json::{Map, Value, json};

use super::{Cursor, Refusal, location};
use crate::index::{Entity, Kind, Occurrence, is_name_part};
use crate::workspace::Document;

fn refuse<T>(reason: String) -> Result<T, Refusal> {
    Err(Refusal(ErrorCode::RequestFailed, reason))
}

impl<'a> Cursor<'a> {
    /// Everywhere that the name under the cursor is written with the same meaning.
    fn namesakes(&self) -> impl Iterator<Item = (&'a Document, &'a Occurrence)> + use<'a> {
        let (entity, here) = (self.occurrence().map(|occurrence| &occurrence.entity), self.document);
        let may_hold =
            move |document: &&Document| matches!(entity, Some(Entity::Global(..))) || document.uri == here.uri;
        let all = self.workspace.documents().filter(may_hold);
        all.flat_map(|document| document.index.occurrences.iter().map(move |occurrence| (document, occurrence)))
            .filter(move |found| Some(&found.1.entity) == entity)
    }

    pub(super) fn definition(&self) -> Option<(&'a Document, &'a Occurrence)> {
        self.namesakes().find(|found| found.1.scope.is_some())
    }

    pub(super) fn locations(&self, is_wanted: impl Fn(&Occurrence) -> bool) -> Value {
        self.namesakes()
            .filter(|found| is_wanted(found.1))
            .map(|(document, found)| location(document, &found.span))
            .collect()
    }

    pub(super) fn renamable(&self) -> Result<&'a Occurrence, Refusal> {
        match (self.occurrence(), self.definition()) {
            (Some(occurrence), _) if occurrence.kind == Kind::Dialect => refuse("a dialect cannot be renamed".into()),
            (Some(occurrence), Some(_)) => Ok(occurrence),
            (Some(_), None) => refuse("this name is not defined in an open file".into()),
            (None, _) => refuse("there is no name here".into()),
        }
    }

    pub(super) fn rename(&self, wanted: &str) -> Result<Value, Refusal> {
        let kind = self.renamable()?.kind;
        let name = wanted.strip_prefix(kind.sigil()).unwrap_or(wanted);
        if !is_valid(kind, name) {
            return refuse(format!("'{wanted}' cannot be written as a name here"));
        }
        if self.definition().is_some_and(|(document, definition)| is_taken(document, definition, name)) {
            return refuse(format!("'{}{name}' is already defined", kind.sigil()));
        }
        let mut changes = Map::new();
        for (document, occurrence) in self.namesakes() {
            let edits = changes.entry(&document.uri).or_insert(json!([])).as_array_mut();
            let edit = json!({ "range": document.text.range(&occurrence.name), "newText": name });
            edits.into_iter().for_each(|edits| edits.push(edit.clone()));
        }
        Ok(json!({ "changes": changes }))
    }
}

fn is_valid(kind: Kind, name: &str) -> bool {
    let is_word =
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') && name.bytes().all(is_name_part);
    match kind {
        Kind::Value | Kind::Block => is_word || (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())),
        Kind::Symbol | Kind::Op => is_word,
        _ => is_word && !name.contains(['.', '$']),
    }
}

/// Whether another definition called `name` would hide `definition`, or be hidden by it.
fn is_taken(document: &Document, definition: &Occurrence, name: &str) -> bool {
    let statements = &document.index.statements;
    let is_within = |inner: usize, outer: usize| statements[outer].span.contains(&statements[inner].span.start);
    let are_constraints = |kinds: [Kind; 2]| {
        kinds.contains(&Kind::Constraint) && (kinds.contains(&Kind::Type) || kinds.contains(&Kind::Attribute))
    };
    document.index.definitions().any(|other| {
        let scopes_meet = other.scope.zip(definition.scope).is_some_and(|(theirs, own)| {
            theirs == own || (other.kind == Kind::Value && (is_within(theirs, own) || is_within(own, theirs)))
        });
        let is_alike = other.kind == definition.kind || are_constraints([other.kind, definition.kind]);
        is_alike
            && scopes_meet
            && other.entity != definition.entity
            && &document.text.as_str()[other.name.clone()] == name
    })
}

//! What can be written at the cursor.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use terrace_irdl::{standard_constraints, standard_traits, syntax_of};

use super::Cursor;
use super::hover::{definitions, type_of};
use crate::index::{Kind, is_name_part};

const KEYWORDS: &str = "Dialect Alias Enum Flags Type Attribute Operation Template AllowUnknown OptionalHooks Summary \
    Description Example ConstraintVar Operands Results Attributes Parameters Regions Successors Traits Interfaces \
    Effects Require Format Syntax Verifier ResultNames DefaultDialect RustName Version Discardable";
const SCALARS: &str = "i1 i8 i16 i32 i64 index f16 bf16 f32 f64";
const CONTAINERS: &str = "tensor memref vector complex tuple";

/// The protocol's `CompletionItemKind`s.
const FUNCTION: u8 = 3;
const VARIABLE: u8 = 6;
const CLASS: u8 = 7;
const KEYWORD: u8 = 14;

/// A label, its kind, and a line about it.
type Candidate = (String, u8, Option<String>);

fn words<'a>(prefix: &str, words: impl Iterator<Item = &'a str>) -> Vec<Candidate> {
    words.map(|word| (format!("{prefix}{word}"), KEYWORD, None)).collect()
}

impl Cursor<'_> {
    pub(super) fn completions(&self) -> Value {
        let before = &self.document.text.as_str()[..self.offset];
        let is_part = |byte: &u8| is_name_part(*byte) && *byte != b'$';
        let word_start = before.len() - before.bytes().rev().take_while(is_part).count();
        let start = before[..word_start].strip_suffix(['%', '^', '@', '!', '#', '$']).map_or(word_start, str::len);
        let (sigil, word) = (&before[start..word_start], &before[word_start..]);
        let mut candidates =
            if self.document.index.is_concise { self.in_dialect(sigil, word) } else { self.in_program(sigil, word) };
        let mut seen = FxHashSet::default();
        candidates.retain(|candidate| seen.insert(candidate.0.clone()));
        let range = self.document.text.range(&(start..self.offset));
        let item = |(label, kind, detail): Candidate| json!({ "label": label, "kind": kind, "detail": detail, "textEdit": { "range": range, "newText": label } });
        json!({ "isIncomplete": !word.contains('.'), "items": candidates.into_iter().map(item).collect::<Value>() })
    }

    fn in_program(&self, sigil: &str, word: &str) -> Vec<Candidate> {
        match sigil {
            "%" => self.visible(sigil, &[Kind::Value]),
            "^" => self.visible(sigil, &[Kind::Block]),
            "@" => self.visible(sigil, &[Kind::Symbol]),
            "!" => [self.visible(sigil, &[Kind::TypeAlias]), self.of_dialects(Kind::Type, word)].concat(),
            "#" => [self.visible(sigil, &[Kind::AttributeAlias]), self.of_dialects(Kind::Attribute, word)].concat(),
            _ if word.contains('.') => self.of_dialects(Kind::Op, word),
            _ => {
                [self.of_dialects(Kind::Op, word), words("", SCALARS.split(' ').chain(CONTAINERS.split(' ')))].concat()
            }
        }
    }

    fn in_dialect(&self, sigil: &str, word: &str) -> Vec<Candidate> {
        let index = &self.document.index;
        let clause = &self.document.text.as_str()
            [index.statements[index.statement_at(self.offset.saturating_sub(1))].span.start..];
        let keywords = words("irdl.", KEYWORDS.split_whitespace());
        match sigil {
            "$" => self.visible(sigil, &[Kind::Field]),
            _ if word.starts_with("irdl.") => keywords,
            _ if clause.starts_with("irdl.Traits") => {
                [words("", standard_traits()), self.visible("", &[Kind::Field, Kind::Op])].concat()
            }
            _ => {
                let own =
                    self.visible(sigil, &[Kind::Field, Kind::Constraint, Kind::Type, Kind::Attribute, Kind::Template]);
                let standard =
                    standard_constraints().chain(SCALARS.split(' ')).chain(["Optional", "Variadic", "Default"]);
                [own, words(sigil, standard), if sigil.is_empty() { keywords } else { Vec::new() }].concat()
            }
        }
    }

    /// What this document defines around the cursor. A value counts once the statement that defines it has ended.
    fn visible(&self, sigil: &str, kinds: &[Kind]) -> Vec<Candidate> {
        let index = &self.document.index;
        let here = index.statement_at(self.offset.saturating_sub(1));
        let around: FxHashSet<usize> = index.ancestors(here).collect();
        let visible = index.definitions().filter(|one| {
            let is_ready =
                one.span.end < self.offset && (one.scope == Some(one.statement) || !around.contains(&one.statement));
            kinds.contains(&one.kind)
                && one.scope.is_some_and(|scope| around.contains(&scope))
                && (one.kind != Kind::Value || is_ready)
        });
        // Blocks and symbols are looked up in one scope only.
        let innermost = visible.clone().filter_map(|one| one.scope).max();
        let visible = visible.filter(|one| one.scope == innermost || !matches!(one.kind, Kind::Block | Kind::Symbol));
        let text = self.document.text.as_str();
        visible
            .map(|one| (format!("{sigil}{}", &text[one.name.clone()]), VARIABLE, type_of(self.document, one)))
            .collect()
    }

    /// The ops, types or attributes of the dialect that `word` names, or else of all.
    fn of_dialects(&self, kind: Kind, word: &str) -> Vec<Candidate> {
        let (context, wanted) = (&self.workspace.context, word.split_once('.').map(|(dialect, _)| dialect));
        let names = context.dialect_names().into_iter().filter(|name| wanted.is_none_or(|wanted| *name == wanted));
        let mut candidates = Vec::new();
        for dialect in names.filter_map(|name| syntax_of(context.dialect(name)?)) {
            candidates.extend(definitions(dialect, kind).iter().map(|one| {
                let label = format!("{}{}.{}", kind.sigil(), dialect.name.text, one.name.text);
                (
                    label,
                    if kind == Kind::Op { FUNCTION } else { CLASS },
                    one.summary.as_ref().map(|summary| summary.text.clone()),
                )
            }));
        }
        candidates
    }
}

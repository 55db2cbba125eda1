//! The index of a file in IRDL's concise language.

use rustc_hash::{FxHashMap, FxHashSet};

use super::token::{Token, Tokens};
use super::{Entity, Index, Kind, Occurrence};
use crate::text::Span;

/// The keywords that define a name.
const ITEMS: [(&str, Kind); 8] = [
    ("irdl.Dialect", Kind::Dialect),
    ("irdl.Alias", Kind::Constraint),
    ("irdl.Enum", Kind::Constraint),
    ("irdl.Flags", Kind::Constraint),
    ("irdl.Type", Kind::Type),
    ("irdl.Attribute", Kind::Attribute),
    ("irdl.Operation", Kind::Op),
    ("irdl.Template", Kind::Template),
];

/// The clauses that list fields.
const LISTS: [&str; 8] =
    ["ConstraintVar", "ConstraintVars", "Operands", "Results", "Attributes", "Parameters", "Regions", "Successors"];

/// A name whose meaning is found once all definitions are known.
struct Mention<'a> {
    token: Token<'a>,
    statement: usize,
    dialect: &'a str,
    /// What it may be besides a field, in the order of trial.
    kinds: &'static [Kind],
    prefers_field: bool,
}

#[derive(Default)]
struct Indexer<'a> {
    index: Index,
    /// The file, a dialect, an item and a clause, as far as they are open, each with its keyword's token.
    open: Vec<(usize, usize)>,
    dialect: &'a str,
    /// The brackets and the names before them, in the current item or clause.
    brackets: Vec<(&'a str, &'a str)>,
    /// The offset of each definition's fields, and whether the field is a variable.
    fields: FxHashMap<(usize, &'a str), (usize, bool)>,
    mentions: Vec<Mention<'a>>,
}

pub(super) fn index(tokens: &Tokens, text: &str) -> Index {
    let mut indexer = Indexer::default();
    indexer.index.is_concise = true;
    indexer.open.push((indexer.index.open(0..text.len(), None), usize::MAX));
    (0..tokens.0.len()).for_each(|number| indexer.token(tokens, number));
    indexer.resolve();
    indexer.index
}

fn item_kind(keyword: &str) -> Option<Kind> {
    ITEMS.iter().find(|item| item.0 == keyword).map(|item| item.1)
}

impl<'a> Indexer<'a> {
    fn keyword(&self, tokens: &Tokens<'a>, depth: usize) -> &'a str {
        self.open.get(depth).map_or("", |open| tokens.at(open.1).text)
    }

    fn token(&mut self, tokens: &Tokens<'a>, number: usize) {
        let token = tokens.at(number);
        let has_body = !matches!(item_kind(self.keyword(tokens, 2)), None | Some(Kind::Constraint));
        let is_in_enum = self.brackets.last().is_some_and(|bracket| bracket.0 == "{") && !has_body;
        if token.text.starts_with("irdl.") && !token.text[5..].starts_with(char::is_lowercase) {
            let depth = match item_kind(token.text) {
                Some(Kind::Dialect) => 1,
                None if has_body => 3,
                _ => 2,
            };
            self.open.truncate(depth);
            let parent = self.open.last().map(|open| open.0);
            self.open.push((self.index.open(token.span(), parent), number));
            self.brackets.clear();
        } else if token.text == "}" && !(is_in_enum && self.open.len() > 2) {
            self.open.truncate(if has_body { 3 } else { 2 });
            self.extend_to(token);
            self.open.truncate(self.open.len().max(2) - 1);
            return self.brackets.clear();
        }
        self.extend_to(token);
        match token.text {
            "(" | "<" | "[" | "{" if token.text != "<" || tokens.before(number).span().end == token.start => {
                self.brackets.push((token.text, tokens.before(number).text))
            }
            ">" if self.brackets.last().is_none_or(|bracket| bracket.0 != "<") => {}
            ")" | ">" | "]" | "}" => _ = self.brackets.pop(),
            _ if is_in_enum => {}
            _ if token.is_word() || token.is_string() || token.has_sigil('!') || token.has_sigil('#') => {
                self.name(tokens, number)
            }
            _ => {}
        }
    }

    fn extend_to(&mut self, token: Token) {
        self.open[1..].iter().for_each(|open| self.index.statements[open.0].span.end = token.span().end);
    }

    fn name(&mut self, tokens: &Tokens<'a>, number: usize) {
        let (token, before) = (tokens.at(number), tokens.before(number).text);
        let (statement, first) = self.open[self.open.len() - 1];
        let keyword = tokens.at(first).text.strip_prefix("irdl.").unwrap_or_default();
        let (bracket, owner) = self.brackets.last().copied().unwrap_or_default();
        let starts_entry = self.brackets.len() == 1 && (before == bracket || before == ",");
        let is_parameter = bracket == "<" && owner == tokens.at(first.wrapping_add(1)).text && self.open.len() == 3;
        let is_argument = self.brackets.len() > 1;
        let kinds: &[Kind] = match keyword {
            _ if number == first || owner == "custom" => return,
            _ if let Some(kind) = item_kind(before) => return self.define_item(kind, token, statement),
            _ if starts_entry && (LISTS.contains(&keyword) || is_parameter) => {
                return self.define_field(token, statement, keyword.starts_with("ConstraintVar") || is_parameter);
            }
            "Format" if token.is_string() => return self.format(token, statement),
            "Traits" if ["HasParent", "SingleBlockImplicitTerminator"].contains(&owner) => &[Kind::Op],
            "Traits" | "Interfaces" | "Effects" if !is_argument => return,
            "Syntax" | "Verifier" | "RustName" | "ResultNames" | "DefaultDialect" => return,
            _ if token.is_string() || tokens.at(number + 1).text == "(" => return,
            "Operation" | "Type" | "Attribute" | "Template" if bracket.is_empty() => &[Kind::Template],
            _ if token.has_sigil('!') => &[Kind::Constraint, Kind::Type],
            _ if token.has_sigil('#') => &[Kind::Constraint, Kind::Attribute],
            _ => &[Kind::Constraint, Kind::Type, Kind::Attribute],
        };
        let prefers_field = kinds[0] != Kind::Op && (!LISTS.contains(&keyword) || (is_argument && bracket == "("));
        self.mentions.push(Mention { token, statement, dialect: self.dialect, kinds, prefers_field });
    }

    fn occur(&mut self, kind: Kind, entity: Entity, token: Token, name: Span, statement: usize, scope: Option<usize>) {
        self.index.occurrences.push(Occurrence { kind, entity, span: token.span(), name, statement, scope });
    }

    fn define_item(&mut self, kind: Kind, token: Token<'a>, statement: usize) {
        let (name, span) = token.name();
        let full_name = if kind == Kind::Dialect { name.into() } else { format!("{}.{name}", self.dialect) };
        if kind == Kind::Dialect {
            self.dialect = name;
        }
        self.index.statements[statement].owner = statement;
        self.occur(
            kind,
            Entity::Global(kind, full_name),
            token,
            span,
            statement,
            self.index.statements[statement].parent,
        );
    }

    fn define_field(&mut self, token: Token<'a>, statement: usize, is_variable: bool) {
        let ((name, span), owner) = (token.name(), self.index.statements[statement].owner);
        self.fields.entry((owner, name)).or_insert((token.start, is_variable));
        self.occur(Kind::Field, Entity::Local(token.start), token, span, statement, Some(owner));
    }

    fn format(&mut self, string: Token<'a>, statement: usize) {
        for (dollar, _) in string.text.match_indices('$') {
            let rest = &string.text[dollar + 1..];
            let length = rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
            let token = Token { text: &rest[..length], start: string.start + dollar + 1, starts_line: false };
            self.mentions.push(Mention { token, statement, dialect: self.dialect, kinds: &[], prefers_field: true });
        }
    }

    fn resolve(&mut self) {
        let items: FxHashSet<Entity> = self.index.definitions().map(|definition| definition.entity.clone()).collect();
        for Mention { token, statement, dialect, kinds, prefers_field } in std::mem::take(&mut self.mentions) {
            let (name, span) = token.name();
            let (first, rest) = name.split_once('.').unwrap_or((name, ""));
            let field = self.fields.get(&(self.index.statements[statement].owner, first)).copied();
            let find = |full_name: String| {
                let entity = |&kind: &Kind| (kind, Entity::Global(kind, full_name.clone()));
                kinds.iter().map(entity).find(|found| items.contains(&found.1))
            };
            let own = find(format!("{dialect}.{name}"));
            // What another file defines is not known here, so the sigil has to tell.
            let foreign = || {
                let guess = if token.is_word() { kinds.first() } else { kinds.last() };
                guess.map(|&kind| (kind, Entity::Global(kind, name.into())))
            };
            let (kind, entity, span) = match (field, own) {
                (Some((field, is_variable)), own) if is_variable || prefers_field || own.is_none() => {
                    (Kind::Field, Entity::Local(field), span.start..span.start + first.len())
                }
                (_, Some((kind, entity))) => (kind, entity, span),
                _ if !rest.is_empty()
                    && let Some((kind, entity)) = find(name.into()).or_else(foreign) =>
                {
                    (kind, entity, span.end - rest.len()..span.end)
                }
                _ => continue,
            };
            self.occur(kind, entity, token, span, statement, None);
        }
    }
}

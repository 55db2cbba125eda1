//! Definitions and uses of `#name` and `!name`.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrace_ir::{Attribute, Child, did_you_mean};

use super::attr_parser::{AttrParser, ParseResult};
use super::token::Token;

/// How many bytes longer than the whole source one alias may be once the aliases in it are written out.
pub const MAX_ALIAS_EXPANSION: usize = 64 << 20;

#[derive(Clone, Copy)]
struct Definition {
    value: Child,
    /// The length of its text with every alias written out.
    length: usize,
}

/// The aliases defined so far, by their name with its `#` or `!`.
#[derive(Clone, Default)]
pub(super) struct Aliases<'a> {
    definitions: Arc<FxHashMap<&'a str, Definition>>,
    /// Inside a definition, the total length of the aliases that it has used.
    expansion: Option<usize>,
}

impl Aliases<'_> {
    pub(super) fn in_definition(&self) -> bool {
        self.expansion.is_some()
    }

    pub(super) fn attribute(&self, name: &str) -> Option<Attribute> {
        if let Child::Attribute(attr) = self.definitions.get(name)?.value { Some(attr) } else { None }
    }
}

impl AttrParser<'_> {
    /// Whether the `#name` or `!name` that is next is an alias rather than something of a dialect.
    pub(super) fn at_alias(&self) -> bool {
        self.lexer.following_byte() != b'<' && !self.lexer.bytes().contains(&b'.')
    }

    /// `#name = attribute` or `!name = type`
    pub(super) fn parse_alias_definition(&mut self) -> ParseResult {
        let (name, position, is_type) = (self.lexer.text(), self.position(), self.at(Token::BangName));
        if name.contains('.') {
            return Err(self.error("an alias cannot have a '.' in its name: such names belong to dialects"));
        }
        if self.aliases.definitions.contains_key(name) {
            return Err(self.error(format_args!("redefinition of alias '{name}'")));
        }
        self.advance();
        self.expect(Token::Equal)?;
        let start = self.lexer.start();
        self.aliases.expansion = Some(0);
        let value = if is_type { Child::Type(self.parse_type()?) } else { Child::Attribute(self.parse_attribute()?) };
        let length = self.aliases.expansion.take().unwrap_or(0).saturating_add(self.lexer.previous_end() - start);
        if length > MAX_ALIAS_EXPANSION + self.lexer.source().len() {
            let limit = MAX_ALIAS_EXPANSION >> 20;
            return Err(self.error_at(position, format_args!("'{name}' expands to more than the limit of {limit} MiB")));
        }
        Arc::make_mut(&mut self.aliases.definitions).insert(name, Definition { value, length });
        Ok(())
    }

    /// Consumes an alias and gives what it stands for.
    pub(super) fn parse_alias_use(&mut self) -> ParseResult<Child> {
        let name = self.lexer.text();
        let Some(&Definition { value, length }) = self.aliases.definitions.get(name) else {
            let hint = did_you_mean(name, self.aliases.definitions.keys());
            return Err(self.error(format_args!("undefined alias '{name}'{hint}")));
        };
        self.aliases.expansion = self.aliases.expansion.map(|total| total.saturating_add(length));
        self.advance();
        Ok(value)
    }
}

//! The parser that types and attributes are given: its state, tokens, keywords, strings and lists.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrace_ir::{Attribute, BlobOwner, FileLocations, Location, Name, Type};
use terrace_ir::{Context, Diagnostic};

use super::Source;
use super::aliases::Aliases;
use super::identities::Identities;
use super::lexer::{Lexer, unescape};
use super::token::{Position, Token};

/// The result of a step of parsing.
pub type ParseResult<T = ()> = Result<T, Diagnostic>;

/// How deep types, attributes, locations and affine expressions may nest, counting what aliases stand for.
pub const MAX_ATTRIBUTE_DEPTH: u32 = 512;

const PROGRESS_STEP: usize = 1 << 20;

/// Reads tokens, types and attributes.
///
/// An `eat` or `parse_optional` method consumes nothing unless it finds the start of what it looks for.
pub struct AttrParser<'a> {
    pub(super) lexer: Lexer<'a>,
    pub(super) context: &'a Context,
    pub(super) blobs: BlobOwner,
    pub(super) aliases: Aliases<'a>,
    /// Types with parameters, by their source text.
    pub(super) known_types: FxHashMap<Box<[u8]>, Type>,
    /// What each distinct attribute refers to, by its number.
    pub(super) distinct: FxHashMap<u64, Attribute>,
    pub(super) identities: Arc<Identities>,
    /// How many more bytes element literals may decode to.
    pub(super) element_budget: usize,
    locations: FileLocations,
    depth: u32,
    progress: Option<&'a (dyn Fn(usize) + Sync)>,
    next_report: usize,
}

/// A place that a parser can [`rewind`](AttrParser::rewind) to.
#[derive(Clone, Copy)]
pub struct Checkpoint<'a>(Lexer<'a>);

impl<'a> AttrParser<'a> {
    pub(super) fn new(context: &'a Context, blobs: BlobOwner, source: Source<'a>) -> Self {
        let Source { text, file, first_line, progress } = source;
        // Enough for 128-bit elements of one digit each, and for some very wide integers besides.
        let element_budget = text.len().saturating_mul(16).saturating_add(256 << 20);
        Self {
            lexer: Lexer::new(text, first_line),
            context,
            blobs,
            aliases: Aliases::default(),
            known_types: FxHashMap::default(),
            distinct: FxHashMap::default(),
            identities: Arc::default(),
            element_budget,
            locations: FileLocations::new(file),
            depth: 0,
            progress,
            next_report: PROGRESS_STEP,
        }
    }

    /// A parser for another place in the same file, which knows the aliases so far.
    pub(super) fn fork(&self, lexer: Lexer<'a>, element_budget: usize) -> Self {
        Self {
            lexer,
            blobs: self.blobs.clone(),
            aliases: self.aliases.clone(),
            known_types: FxHashMap::default(),
            distinct: FxHashMap::default(),
            identities: self.identities.clone(),
            element_budget,
            progress: None,
            ..*self
        }
    }

    /// Runs `parse`, which must consume all of `source`. Large constants live as long as `blobs`.
    pub fn parse_all<T>(
        context: &'a Context,
        blobs: &BlobOwner,
        source: Source<'a>,
        parse: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        let mut parser = Self::new(context, blobs.clone(), source);
        let result = parse(&mut parser)?;
        parser.expect(Token::End)?;
        Ok(result)
    }

    /// Tells the caller how far the text has been consumed, if that is much further than last time.
    #[inline]
    pub(super) fn report_progress(&mut self) {
        let consumed = self.lexer.previous_end();
        if consumed >= self.next_report {
            self.next_report = consumed + PROGRESS_STEP;
            self.progress.inspect(|progress| progress(consumed));
        }
    }

    /// The dialects that are known.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.context
    }

    /// The owner of the large constants that are read.
    pub fn blobs(&self) -> &BlobOwner {
        &self.blobs
    }

    /// Where the next token starts.
    #[inline]
    pub fn position(&self) -> Position {
        self.lexer.position()
    }

    /// `position` as a location in the file being read.
    #[inline]
    pub fn location_of(&self, position: Position) -> Location {
        self.locations.at(position.line, position.column)
    }

    /// An error at `position`.
    #[cold]
    pub fn error_at(&self, position: Position, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.location_of(position), message)
    }

    /// An error at the next token. If that token is malformed, the error says so instead.
    #[cold]
    pub fn error(&self, message: impl Display) -> Diagnostic {
        match self.peek() {
            Token::Invalid => self.error_at(self.position(), self.lexer.complaint()),
            _ => self.error_at(self.position(), message),
        }
    }

    /// The error "expected `what`", placed where that is missing.
    #[cold]
    pub fn expected(&self, what: impl Display) -> Diagnostic {
        let found = match self.peek() {
            Token::Invalid => return self.error(what),
            Token::End | Token::String => self.peek().to_string(),
            _ => format!("'{:.40}'", String::from_utf8_lossy(self.lexer.bytes())),
        };
        self.error_at(self.lexer.gap_position(), format_args!("expected {what}, but found {found}"))
    }

    /// The current place, to try one reading and then another.
    #[inline]
    pub fn checkpoint(&self) -> Checkpoint<'a> {
        Checkpoint(self.lexer)
    }

    /// Goes back to `checkpoint`. Only tokens are given back: what was defined since stays defined.
    #[inline]
    pub fn rewind(&mut self, checkpoint: Checkpoint<'a>) {
        self.lexer = checkpoint.0;
    }

    /// The kind of the next token.
    #[inline]
    pub fn peek(&self) -> Token {
        self.lexer.token()
    }

    /// Whether the next token is a `token`.
    #[inline]
    pub fn at(&self, token: Token) -> bool {
        self.peek() == token
    }

    /// Consumes the next token, whatever it is.
    #[inline]
    pub fn advance(&mut self) {
        self.lexer.advance();
    }

    /// Consumes a `token` if one is next.
    #[inline]
    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.at(token);
        if found {
            self.advance();
        }
        found
    }

    /// Consumes a `token`.
    pub fn expect(&mut self, token: Token) -> ParseResult {
        if self.eat(token) { Ok(()) } else { Err(self.expected(token)) }
    }

    /// The next token, if it is a keyword.
    #[inline]
    pub fn peek_keyword(&self) -> Option<&'a str> {
        self.at(Token::Keyword).then(|| self.lexer.text())
    }

    /// Whether `keyword` is next.
    #[inline]
    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.at(Token::Keyword) && self.lexer.bytes() == keyword.as_bytes()
    }

    /// Consumes `keyword` if it is next.
    #[inline]
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.eat(Token::Keyword)
    }

    /// Consumes one of `keywords` if it is next, and gives its index.
    pub fn eat_one_of(&mut self, keywords: &[impl AsRef<str>]) -> Option<usize> {
        keywords.iter().position(|keyword| self.eat_keyword(keyword.as_ref()))
    }

    /// Consumes `keyword`.
    pub fn expect_keyword(&mut self, keyword: &str) -> ParseResult {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.expected(format_args!("'{keyword}'"))) }
    }

    /// Any keyword, if one is next.
    pub fn parse_optional_keyword(&mut self) -> Option<&'a str> {
        let keyword = self.peek_keyword()?;
        self.advance();
        Some(keyword)
    }

    /// Any keyword.
    pub fn parse_keyword(&mut self) -> ParseResult<&'a str> {
        self.parse_optional_keyword().ok_or_else(|| self.expected(Token::Keyword))
    }

    /// A string of any bytes, with its escapes resolved.
    pub fn parse_bytes(&mut self) -> ParseResult<Cow<'a, [u8]>> {
        let literal = self.lexer.bytes();
        self.expect(Token::String)?;
        Ok(unescape(literal))
    }

    /// A UTF-8 string, with its escapes resolved.
    pub fn parse_string(&mut self) -> ParseResult<Cow<'a, str>> {
        let position = self.position();
        let bytes = self.parse_bytes()?;
        self.utf8(bytes, position)
    }

    /// A UTF-8 string, if a string is next.
    pub fn parse_optional_string(&mut self) -> ParseResult<Option<Cow<'a, str>>> {
        self.at(Token::String).then(|| self.parse_string()).transpose()
    }

    /// `name` or `"name"`
    pub fn parse_keyword_or_string(&mut self) -> ParseResult<Cow<'a, str>> {
        match self.peek() {
            Token::Keyword => self.parse_keyword().map(Cow::Borrowed),
            Token::String => self.parse_string(),
            _ => Err(self.expected("a keyword or a string")),
        }
    }

    /// `@name` or `@"name"`
    pub fn parse_symbol_name(&mut self) -> ParseResult<Name> {
        let (position, token) = (self.position(), self.lexer.bytes());
        self.expect(Token::SymbolName)?;
        let bytes = if token[1] == b'"' { unescape(&token[1..]) } else { Cow::Borrowed(&token[1..]) };
        Ok(Name::new(&self.utf8(bytes, position)?))
    }

    /// A symbol name, if one is next.
    pub fn parse_optional_symbol_name(&mut self) -> ParseResult<Option<Name>> {
        self.at(Token::SymbolName).then(|| self.parse_symbol_name()).transpose()
    }

    pub(super) fn utf8(&self, bytes: Cow<'a, [u8]>, position: Position) -> ParseResult<Cow<'a, str>> {
        let text = match bytes {
            Cow::Borrowed(bytes) => std::str::from_utf8(bytes).ok().map(Cow::Borrowed),
            Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::Owned),
        };
        text.ok_or_else(|| self.error_at(position, "this text must be valid UTF-8"))
    }

    /// `< inside >`
    pub fn in_angles<T>(&mut self, inside: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        self.expect(Token::Less)?;
        let result = inside(self)?;
        self.expect(Token::Greater)?;
        Ok(result)
    }

    /// `( inside )`
    pub fn in_parens<T>(&mut self, inside: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        self.expect(Token::LParen)?;
        let result = inside(self)?;
        self.expect(Token::RParen)?;
        Ok(result)
    }

    /// Runs `inside` one level deeper. Recursive syntax goes through here, so that it cannot overflow the stack.
    #[inline]
    pub fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        self.check_depth(self.depth + 1, self.position())?;
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }

    #[inline]
    pub(super) fn check_depth(&self, depth: u32, position: Position) -> ParseResult {
        if depth <= MAX_ATTRIBUTE_DEPTH {
            return Ok(());
        }
        Err(self.error_at(position, format_args!("this nests deeper than the limit of {MAX_ATTRIBUTE_DEPTH} levels")))
    }
}

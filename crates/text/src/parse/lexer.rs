//! Splits bytes into tokens, one at a time, keeping count of lines.

use std::borrow::Cow;

use super::token::{Position, Token};

const LETTER: u8 = 1;
const DIGIT: u8 = 2;
/// May continue a bare identifier.
const BARE: u8 = 4;
/// May be part of what follows `%`, `^`, `#` or `!`.
const SUFFIX: u8 = 8;
const HEX: u8 = 16;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b'a'..=b'f' | b'A'..=b'F' => LETTER | BARE | SUFFIX | HEX,
            b'g'..=b'z' | b'G'..=b'Z' | b'_' => LETTER | BARE | SUFFIX,
            b'0'..=b'9' => DIGIT | BARE | SUFFIX | HEX,
            b'$' | b'.' => BARE | SUFFIX,
            b'-' => SUFFIX,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// A source and the current token in it. A copy is a checkpoint to come back to.
#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    source: &'a [u8],
    token: Token,
    start: usize,
    end: usize,
    line: u32,
    line_start: usize,
    /// Where the token before this one ended.
    previous_end: usize,
    /// What is wrong with an invalid token.
    complaint: &'static str,
}

impl<'a> Lexer<'a> {
    /// Starts at the first token of `source`, whose first line has the number `line`.
    pub(crate) fn new(source: &'a [u8], line: u32) -> Self {
        Self::at_line(source, text_start(source), line)
    }

    /// Starts at the first token after `start`, where the line with the number `line` begins.
    pub(crate) fn at_line(source: &'a [u8], start: usize, line: u32) -> Self {
        let mut lexer = Self {
            source,
            token: Token::End,
            start,
            end: start,
            line,
            line_start: start,
            previous_end: start,
            complaint: "",
        };
        lexer.advance();
        lexer
    }

    /// The same place in the same text, which `source` borrows for longer.
    pub(crate) fn over(self, source: &[u8]) -> Lexer<'_> {
        let Self { token, start, end, line, line_start, previous_end, complaint, .. } = self;
        Lexer { source, token, start, end, line, line_start, previous_end, complaint }
    }

    #[inline]
    pub(crate) fn token(&self) -> Token {
        self.token
    }

    #[inline]
    pub(crate) fn source(&self) -> &'a [u8] {
        self.source
    }

    /// The bytes of the current token.
    #[inline]
    pub(crate) fn bytes(&self) -> &'a [u8] {
        &self.source[self.start..self.end]
    }

    /// The text of the current token, which is not a string.
    #[inline]
    pub(crate) fn text(&self) -> &'a str {
        std::str::from_utf8(self.bytes()).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn start(&self) -> usize {
        self.start
    }

    #[inline]
    pub(crate) fn end(&self) -> usize {
        self.end
    }

    #[inline]
    pub(crate) fn previous_end(&self) -> usize {
        self.previous_end
    }

    /// The byte right after the current token, or 0 at the end.
    #[inline]
    pub(crate) fn following_byte(&self) -> u8 {
        self.at(self.end)
    }

    pub(crate) fn complaint(&self) -> &'static str {
        self.complaint
    }

    #[inline]
    pub(crate) fn position(&self) -> Position {
        Position { line: self.line, column: column(self.start - self.line_start) }
    }

    /// Where something is missing: at the current token or, if that begins a line, after the token before it.
    pub(crate) fn gap_position(&self) -> Position {
        let before = &self.source[..self.previous_end];
        let lines = memchr::memchr_iter(b'\n', &self.source[self.previous_end..self.start]).count();
        if lines == 0 || before.len() == text_start(before) {
            return self.position();
        }
        let line_start = memchr::memrchr(b'\n', before).map_or(text_start(before), |newline| newline + 1);
        Position { line: self.line.saturating_sub(lines as u32), column: column(before.len() - line_start) }
    }

    /// Goes on from `offset`, which is on the current line: within the current token or after it.
    #[inline]
    pub(crate) fn resume_at(&mut self, offset: usize) {
        self.end = offset;
        self.advance();
    }

    /// Goes on from `offset`, which may be any number of lines ahead.
    pub(crate) fn skip_to(&mut self, offset: usize) {
        for newline in memchr::memchr_iter(b'\n', &self.source[self.start..offset]) {
            self.line = self.line.saturating_add(1);
            self.line_start = self.start + newline + 1;
        }
        self.resume_at(offset);
    }

    /// Moves to the next token.
    pub(crate) fn advance(&mut self) {
        self.previous_end = self.end;
        let mut start = self.end;
        let (token, end) = loop {
            let Some(&byte) = self.source.get(start) else { break (Token::End, start) };
            let next = start + 1;
            break match byte {
                b' ' | b'\t' | b'\r' | 0 => {
                    start = next;
                    continue;
                }
                b'\n' => {
                    self.line = self.line.saturating_add(1);
                    self.line_start = next;
                    start = next + self.source[next..].iter().take_while(|&&byte| byte == b' ').count();
                    continue;
                }
                b'/' if self.at(next) == b'/' => {
                    let rest = &self.source[next..];
                    start = next + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => (Token::Keyword, self.skip(next, BARE)),
                b'0'..=b'9' => self.number(start),
                b'%' => self.suffix(Token::ValueName, next),
                b'^' => self.suffix(Token::BlockName, next),
                b'!' => self.suffix(Token::BangName, next),
                b'#' if self.source[next..].starts_with(b"-}") => (Token::MetadataEnd, start + 3),
                b'#' => self.suffix(Token::HashName, next),
                b'@' => self.symbol(next),
                b'"' => self.string(Token::String, next),
                b'-' if self.at(next) == b'>' => (Token::Arrow, start + 2),
                b'{' if self.source[next..].starts_with(b"-#") => (Token::MetadataBegin, start + 3),
                b'.' if self.source[next..].starts_with(b"..") => (Token::Ellipsis, start + 3),
                b':' => (Token::Colon, next),
                b',' => (Token::Comma, next),
                b'=' => (Token::Equal, next),
                b'(' => (Token::LParen, next),
                b')' => (Token::RParen, next),
                b'{' => (Token::LBrace, next),
                b'}' => (Token::RBrace, next),
                b'[' => (Token::LSquare, next),
                b']' => (Token::RSquare, next),
                b'<' => (Token::Less, next),
                b'>' => (Token::Greater, next),
                b'-' => (Token::Minus, next),
                b'+' => (Token::Plus, next),
                b'*' => (Token::Star, next),
                b'/' => (Token::Slash, next),
                b'?' => (Token::Question, next),
                b'|' => (Token::Bar, next),
                _ => self.invalid("unexpected character", next),
            };
        };
        (self.token, self.start, self.end) = (token, start, end);
    }

    #[inline]
    fn at(&self, offset: usize) -> u8 {
        self.source.get(offset).copied().unwrap_or(0)
    }

    /// The first offset from `offset` on whose byte is not of `class`.
    #[inline]
    fn skip(&self, mut offset: usize, class: u8) -> usize {
        while offset < self.source.len() && is(self.source[offset], class) {
            offset += 1;
        }
        offset
    }

    #[cold]
    fn invalid(&mut self, complaint: &'static str, end: usize) -> (Token, usize) {
        self.complaint = complaint;
        (Token::Invalid, end)
    }

    #[inline]
    fn suffix(&mut self, token: Token, from: usize) -> (Token, usize) {
        let end = self.skip(from, if is(self.at(from), DIGIT) { DIGIT } else { SUFFIX });
        if end == from { self.invalid("expected a name after this character", end) } else { (token, end) }
    }

    fn symbol(&mut self, from: usize) -> (Token, usize) {
        match self.at(from) {
            b'"' => self.string(Token::SymbolName, from + 1),
            byte if is(byte, LETTER) => (Token::SymbolName, self.skip(from, BARE)),
            _ => self.invalid("a symbol name starts with a letter, '_' or a quote", from),
        }
    }

    fn number(&self, start: usize) -> (Token, usize) {
        if self.source[start] == b'0' && self.at(start + 1) == b'x' && is(self.at(start + 2), HEX) {
            return (Token::Integer, self.skip(start + 2, HEX));
        }
        let end = self.skip(start, DIGIT);
        if self.at(end) != b'.' {
            return (Token::Integer, end);
        }
        let end = self.skip(end + 1, DIGIT);
        let exponent = end + 1 + usize::from(matches!(self.at(end + 1), b'+' | b'-'));
        let has_exponent = matches!(self.at(end), b'e' | b'E') && is(self.at(exponent), DIGIT);
        (Token::Float, if has_exponent { self.skip(exponent, DIGIT) } else { end })
    }

    fn string(&mut self, token: Token, from: usize) -> (Token, usize) {
        match string_end(self.source, from) {
            Ok(end) => (token, end),
            Err(complaint) => self.invalid(complaint, from),
        }
    }
}

/// The offset after the byte-order mark, if there is one.
fn text_start(source: &[u8]) -> usize {
    const MARK: &str = "\u{feff}";
    if source.starts_with(MARK.as_bytes()) { MARK.len() } else { 0 }
}

#[inline]
fn column(bytes_before: usize) -> u32 {
    u32::try_from(bytes_before + 1).unwrap_or(u32::MAX)
}

/// The offset after the quote that closes the string whose contents start at `from`.
pub(crate) fn string_end(source: &[u8], mut from: usize) -> Result<usize, &'static str> {
    const UNCLOSED: &str = "this string has no closing '\"' on its line";
    loop {
        from += memchr::memchr3(b'"', b'\\', b'\n', &source[from..]).ok_or(UNCLOSED)?;
        match source[from..] {
            [b'"', ..] => return Ok(from + 1),
            [b'\n', ..] => return Err(UNCLOSED),
            [_, b'"' | b'\\' | b'n' | b't', ..] => from += 2,
            [_, high, low, ..] if is(high, HEX) && is(low, HEX) => from += 3,
            _ => return Err(r#"unknown escape in this string: use \", \\, \n, \t or two hexadecimal digits"#),
        }
    }
}

/// The bytes that a well-formed string literal, quotes included, stands for.
pub(crate) fn unescape(literal: &[u8]) -> Cow<'_, [u8]> {
    let mut rest = &literal[1..literal.len() - 1];
    if !rest.contains(&b'\\') {
        return Cow::Borrowed(rest);
    }
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, length) = match *rest {
            [] => return Cow::Owned(bytes),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte @ (b'"' | b'\\'), ..] => (byte, 2),
            [b'\\', high, low, ..] => (digit(high) << 4 | digit(low), 3),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

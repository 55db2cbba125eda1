//! Reading the characters of an IRDL file.

use crate::{Position, SyntaxError, Text};

/// A cursor that always rests on the start of a token.
pub(crate) struct Lexer<'a> {
    source: &'a str,
    offset: usize,
    line: u32,
    line_start: usize,
    /// Where the last token ended.
    token_end: usize,
    pinned: Option<Position>,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str) -> Self {
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        let mut lexer = Self { source, offset: 0, line: 1, line_start: 0, token_end: 0, pinned: None };
        lexer.advance(0);
        lexer
    }

    pub fn rest(&self) -> &'a str {
        &self.source[self.offset..]
    }

    pub fn position(&self) -> Position {
        self.pinned.unwrap_or(Position { line: self.line, column: (self.offset - self.line_start) as u32 + 1 })
    }

    /// Makes everything seem to stand at `position`, for text that is embedded in another file.
    pub fn pin(&mut self, position: Position) {
        self.pinned = Some(position);
    }

    /// The tokens that have been read of `earlier_rest`.
    pub fn consumed_of(&self, earlier_rest: &str) -> &'a str {
        &self.source[self.source.len() - earlier_rest.len()..self.token_end]
    }

    pub fn expect_end(&self) -> Result<(), SyntaxError> {
        if self.rest().is_empty() { Ok(()) } else { Err(self.expected("the end")) }
    }

    /// Whether space stands between the last token and the next.
    pub fn follows_space(&self) -> bool {
        self.offset > self.token_end
    }

    /// Moves past a token of `length` bytes, and past the space and comments after it.
    pub fn advance(&mut self, length: usize) {
        let (bytes, token_end) = (self.source.as_bytes(), self.offset + length);
        let mut in_comment = false;
        while let Some(&byte) = bytes.get(self.offset) {
            if byte == b'\n' {
                (self.line, self.line_start, in_comment) = (self.line + 1, self.offset + 1, false);
            } else if self.offset >= token_end && !in_comment && !byte.is_ascii_whitespace() {
                in_comment = bytes[self.offset..].starts_with(b"//");
                if !in_comment {
                    break;
                }
            }
            self.offset += 1;
        }
        self.token_end = token_end;
    }

    pub fn eat(&mut self, punctuation: &str) -> bool {
        let found = self.rest().starts_with(punctuation);
        if found {
            self.advance(punctuation.len());
        }
        found
    }

    pub fn expect(&mut self, punctuation: &str) -> Result<(), SyntaxError> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(&format!("'{punctuation}'"))) }
    }

    pub fn expected(&self, wanted: &str) -> SyntaxError {
        let found = match (self.peek_word(), self.rest().chars().next()) {
            (_, None) => "the end of the file".into(),
            ("", Some(next)) => format!("'{}'", next.escape_debug()),
            (word, _) => format!("'{word}'"),
        };
        self.position().error(format!("expected {wanted}, but found {found}"))
    }

    /// The identifier or number that comes next, with any dots in it.
    pub fn peek_word(&self) -> &'a str {
        let is_part = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
        &self.rest()[..self.rest().bytes().take_while(|&byte| is_part(byte)).count()]
    }

    pub fn word(&mut self, wanted: &str) -> Result<&'a str, SyntaxError> {
        let word = self.peek_word();
        if !word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            return Err(self.expected(wanted));
        }
        self.advance(word.len());
        Ok(word)
    }

    /// An identifier, or a string in its place.
    pub fn name(&mut self) -> Result<Text, SyntaxError> {
        let position = self.position();
        if self.rest().starts_with('"') {
            self.string()
        } else {
            Ok(Text { text: self.word("a name")?.into(), position })
        }
    }

    pub fn string(&mut self) -> Result<Text, SyntaxError> {
        let opening = self.position();
        let unterminated = || opening.error("this string does not end");
        if let Some(body) = self.rest().strip_prefix(r#"""""#) {
            let body = &body[..body.find(r#"""""#).ok_or_else(unterminated)?];
            self.advance(body.len() + 6);
            return Ok(dedent(body, opening));
        }
        let mut rest = self.rest().strip_prefix('"').ok_or_else(|| self.expected("a string"))?;
        let mut text = String::new();
        loop {
            let stop = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | b'\n')).ok_or_else(unterminated)?;
            text.push_str(&rest[..stop]);
            match rest.as_bytes()[stop..] {
                [b'"', ..] => break self.advance(self.rest().len() - rest.len() + stop + 1),
                [b'\\', b'n', ..] => text.push('\n'),
                [b'\\', escaped @ (b'"' | b'\\'), ..] => text.push(escaped.into()),
                [b'\\', ..] => return Err(opening.error(r#"this string has an escape other than \", \\ and \n"#)),
                _ => return Err(unterminated()),
            }
            rest = &rest[stop + 2..];
        }
        Ok(Text { text, position: Position { column: opening.column + 1, ..opening } })
    }
}

fn dedent(body: &str, opening: Position) -> Text {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let mut lines = body.trim_end().lines();
    let first = lines.next().unwrap_or_default().trim();
    let common = lines.clone().filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    let mut text = String::from(first);
    for line in lines {
        if !text.is_empty() {
            text.push('\n');
        }
        text.push_str(line.get(common..).unwrap_or_default());
    }
    let position = match first {
        "" => Position { line: opening.line + 1, column: common as u32 + 1 },
        _ => Position { column: opening.column + 3, ..opening },
    };
    Text { text, position }
}

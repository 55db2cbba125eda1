//! A lexer for both languages that accepts anything.

use crate::text::Span;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    pub starts_line: bool,
}

/// The comment between the parts of a file that are read on their own. It is the only comment that is a token.
pub(super) const SPLIT_MARKER: &str = "// -----";

impl<'a> Token<'a> {
    pub fn span(self) -> Span {
        self.start..self.start + self.text.len()
    }

    pub fn is_word(self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    pub fn is_string(self) -> bool {
        self.text.starts_with('"')
    }

    /// Whether it is a name after `sigil`.
    pub fn has_sigil(self, sigil: char) -> bool {
        self.text.starts_with(sigil) && self.text.len() > 1
    }

    /// Its text without a sigil and quotes, and where that is.
    pub fn name(self) -> (&'a str, Span) {
        let unprefixed = self.text.trim_start_matches(['%', '^', '@', '#', '!', '"']);
        let (start, name) = (self.span().end - unprefixed.len(), unprefixed.trim_end_matches('"'));
        (name, start..start + name.len())
    }
}

/// Whether `byte` can stand inside a name.
pub(crate) fn is_name_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$.".contains(&byte)
}

pub(super) struct Tokens<'a>(pub Vec<Token<'a>>);

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut tokens, mut start, mut starts_line) = (Vec::new(), 0, true);
        while let Some(first) = text[start..].chars().next() {
            let rest = &text[start..];
            let token = &rest[..token_length(rest, first)];
            if starts_line && token.trim_end() == SPLIT_MARKER {
                tokens.push(Token { text: SPLIT_MARKER, start, starts_line });
            } else if !first.is_whitespace() && !token.starts_with("//") {
                tokens.push(Token { text: token, start, starts_line });
                starts_line = false;
            }
            starts_line |= first == '\n';
            start += token.len();
        }
        Self(tokens)
    }

    /// The token with this number; beyond either end, an empty one.
    pub fn at(&self, number: usize) -> Token<'a> {
        self.0.get(number).copied().unwrap_or(Token { text: "", start: 0, starts_line: true })
    }

    pub fn before(&self, number: usize) -> Token<'a> {
        self.at(number.wrapping_sub(1))
    }
}

fn token_length(rest: &str, first: char) -> usize {
    let name = |from: usize, dashes: bool| {
        let is_part = |at: &usize| match rest.as_bytes()[*at..] {
            [b'-', b'>', ..] => false,
            [byte, ..] => is_name_part(byte) || (dashes && byte == b'-'),
            [] => false,
        };
        from + (from..).take_while(is_part).count()
    };
    match first {
        '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
        '"' if rest.starts_with("\"\"\"") => rest[3..].find("\"\"\"").map_or(rest.len(), |end| end + 6),
        '"' => string_length(rest),
        '@' if rest[1..].starts_with('"') => 1 + string_length(&rest[1..]),
        '%' | '^' | '#' | '!' => name(1, true),
        '@' => name(1, false),
        _ if first.is_ascii_alphanumeric() || first == '_' => name(0, false),
        _ if rest.starts_with("->") || rest.starts_with("::") => 2,
        _ => first.len_utf8(),
    }
}

/// A string that is not closed ends with its line.
fn string_length(rest: &str) -> usize {
    let mut is_escaped = true;
    for (offset, byte) in rest.bytes().enumerate() {
        match byte {
            b'\n' => return offset,
            b'"' if !is_escaped => return offset + 1,
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    rest.len()
}

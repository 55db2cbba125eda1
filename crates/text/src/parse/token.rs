//! Tokens and their places in the source.

use std::fmt;

/// A place in the source, for errors and locations. Lines and columns count from 1; columns count bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub(crate) line: u32,
    pub(crate) column: u32,
}

/// The kind of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Token {
    /// The end of the source.
    End,
    /// Text that is no token. An error raised here says what is wrong with it.
    Invalid,
    /// A bare identifier: `to`, `i32`, `arith.addi`.
    Keyword,
    /// `@name` or `@"name"`
    SymbolName,
    /// `#name`
    HashName,
    /// `%name`
    ValueName,
    /// `^name`
    BlockName,
    /// `!name`
    BangName,
    /// A decimal or hexadecimal integer, without its sign.
    Integer,
    /// A decimal number with a point, without its sign.
    Float,
    /// A string in double quotes.
    String,
    /// `->`
    Arrow,
    /// `:`
    Colon,
    /// `,`
    Comma,
    /// `...`
    Ellipsis,
    /// `=`
    Equal,
    /// `>`
    Greater,
    /// `{`
    LBrace,
    /// `(`
    LParen,
    /// `[`
    LSquare,
    /// `<`
    Less,
    /// `-`
    Minus,
    /// `+`
    Plus,
    /// `?`
    Question,
    /// `}`
    RBrace,
    /// `)`
    RParen,
    /// `]`
    RSquare,
    /// `/`
    Slash,
    /// `*`
    Star,
    /// `|`
    Bar,
    /// `{-#`
    MetadataBegin,
    /// `#-}`
    MetadataEnd,
}

const PUNCTUATION: [(Token, &str); 21] = [
    (Token::Arrow, "->"),
    (Token::Colon, ":"),
    (Token::Comma, ","),
    (Token::Ellipsis, "..."),
    (Token::Equal, "="),
    (Token::Greater, ">"),
    (Token::LBrace, "{"),
    (Token::LParen, "("),
    (Token::LSquare, "["),
    (Token::Less, "<"),
    (Token::Minus, "-"),
    (Token::Plus, "+"),
    (Token::Question, "?"),
    (Token::RBrace, "}"),
    (Token::RParen, ")"),
    (Token::RSquare, "]"),
    (Token::Slash, "/"),
    (Token::Star, "*"),
    (Token::Bar, "|"),
    (Token::MetadataBegin, "{-#"),
    (Token::MetadataEnd, "#-}"),
];

impl Token {
    /// The punctuation that is spelt `text`.
    pub fn punctuation(text: &str) -> Option<Self> {
        PUNCTUATION.iter().find(|entry| entry.1 == text).map(|entry| entry.0)
    }

    /// How it is spelt, if it is punctuation.
    pub fn spelling(self) -> Option<&'static str> {
        PUNCTUATION.iter().find(|entry| entry.0 == self).map(|entry| entry.1)
    }
}

/// Names the token as it would follow "expected".
impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::End => "the end of the input",
            Self::Keyword => "a keyword",
            Self::SymbolName => "a symbol name such as '@name'",
            Self::HashName => "a name starting with '#'",
            Self::ValueName => "an SSA value such as '%name'",
            Self::BlockName => "a block name such as '^name'",
            Self::BangName => "a name starting with '!'",
            Self::Integer => "an integer",
            Self::Float => "a floating-point number",
            Self::String => "a string",
            _ => return write!(f, "'{}'", self.spelling().unwrap_or_default()),
        })
    }
}

/// What surrounds a comma-separated list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delimiter {
    /// Nothing.
    None,
    /// `( … )`
    Paren,
    /// `[ … ]`
    Square,
    /// `< … >`
    Angle,
    /// `{ … }`
    Brace,
    /// `( … )`, or no list at all.
    OptionalParen,
    /// `[ … ]`, or no list at all.
    OptionalSquare,
    /// `< … >`, or no list at all.
    OptionalAngle,
    /// `{ … }`, or no list at all.
    OptionalBrace,
}

impl Delimiter {
    /// The tokens that open and close the list.
    #[inline]
    pub(crate) fn tokens(self) -> Option<(Token, Token)> {
        match self {
            Self::None => None,
            Self::Paren | Self::OptionalParen => Some((Token::LParen, Token::RParen)),
            Self::Square | Self::OptionalSquare => Some((Token::LSquare, Token::RSquare)),
            Self::Angle | Self::OptionalAngle => Some((Token::Less, Token::Greater)),
            Self::Brace | Self::OptionalBrace => Some((Token::LBrace, Token::RBrace)),
        }
    }

    #[inline]
    pub(crate) fn is_optional(self) -> bool {
        matches!(self, Self::OptionalParen | Self::OptionalSquare | Self::OptionalAngle | Self::OptionalBrace)
    }
}

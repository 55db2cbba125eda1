//! The concise IRDL language as a syntax tree. It knows no IR, so that build scripts can use it cheaply.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod ast;
mod expression;
mod lexer;
mod parser;
mod template;

use std::sync::LazyLock;

pub use ast::*;
pub use expression::{BinaryOp, Expr, ExprKind, Sigil};
pub use parser::{is_concise, parse, parse_expression};

/// The aliases that every dialect can use.
pub static PRELUDE: LazyLock<Dialect> =
    LazyLock::new(|| parse(include_str!("prelude.irdl")).expect("the prelude is valid").remove(0));

/// A place in a file. Both numbers start at 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The byte within the line.
    pub column: u32,
}

/// A mistake in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Where it is.
    pub position: Position,
    /// What is wrong.
    pub message: String,
}

impl Position {
    fn error(self, message: impl Into<String>) -> SyntaxError {
        SyntaxError { position: self, message: message.into() }
    }
}

//! Constraints and expressions, which share one grammar.

use std::fmt;

use crate::Position;

/// Says whether a name is a type's or an attribute's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sigil {
    /// `!`
    Type,
    /// `#`
    Attribute,
}

/// An infix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "see `spelling`")]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl BinaryOp {
    /// Every operator.
    pub const ALL: [Self; 13] = {
        use BinaryOp::*;
        [
            Or,
            And,
            Equal,
            NotEqual,
            Less,
            LessOrEqual,
            Greater,
            GreaterOrEqual,
            Add,
            Subtract,
            Multiply,
            Divide,
            Remainder,
        ]
    };

    /// How it is written.
    pub fn spelling(self) -> &'static str {
        ["||", "&&", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "%"][self as usize]
    }

    /// Whether it compares its operands.
    pub fn is_comparison(self) -> bool {
        self.precedence() == Self::Equal.precedence()
    }

    pub(crate) fn precedence(self) -> u8 {
        [1, 2, 3, 3, 3, 3, 3, 3, 4, 4, 5, 5, 5][self as usize]
    }
}

/// A constraint or an expression.
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// Where it starts.
    pub position: Position,
}

/// The forms of an [`Expr`].
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// `name`, `!dialect.name<arguments>` or `variable.parameter`.
    Name(Option<Sigil>, String, Vec<Expr>),
    /// `function(arguments)`.
    Call(String, Vec<Expr>),
    /// `custom<name>(arguments)`.
    Custom(String, Vec<Expr>),
    /// A whole number.
    Int(i64),
    /// A number with a point.
    Float(f64),
    /// A string.
    Str(String),
    /// `[items]`.
    List(Vec<Expr>),
    /// `lhs op rhs`.
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// `list[index]`.
    Index(Box<[Expr; 2]>),
    /// `list[start:end]`, where a missing start is 0 and a missing end is `i64::MAX`.
    Slice(Box<[Expr; 3]>),
}

impl Expr {
    /// A name with no sigil and no arguments.
    pub fn name(name: impl Into<String>, position: Position) -> Self {
        Self { kind: ExprKind::Name(None, name.into(), Vec::new()), position }
    }

    /// The name that it starts with, if it is a name with or without arguments.
    pub fn head(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(_, name, _) => Some(name),
            _ => None,
        }
    }

    /// Its text, if it is a name without arguments or a string.
    pub fn as_word(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(_, name, arguments) if arguments.is_empty() => Some(name),
            ExprKind::Str(text) => Some(text),
            _ => None,
        }
    }

    /// Its arguments, items or operands.
    pub fn children(&self) -> &[Expr] {
        match &self.kind {
            ExprKind::Name(_, _, children)
            | ExprKind::Call(_, children)
            | ExprKind::Custom(_, children)
            | ExprKind::List(children) => children,
            ExprKind::Binary(_, pair) | ExprKind::Index(pair) => &pair[..],
            ExprKind::Slice(parts) => &parts[..],
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_) => &[],
        }
    }

    /// How many nodes it has.
    pub fn node_count(&self) -> usize {
        1 + self.children().iter().map(Self::node_count).sum::<usize>()
    }

    /// The arguments of `And<…>`, or else the expression itself.
    pub fn conjuncts(&self) -> &[Expr] {
        if self.head() == Some("And") { self.children() } else { std::slice::from_ref(self) }
    }

    /// Its arguments, items or operands, to change.
    pub fn children_mut(&mut self) -> &mut [Expr] {
        match &mut self.kind {
            ExprKind::Name(_, _, children)
            | ExprKind::Call(_, children)
            | ExprKind::Custom(_, children)
            | ExprKind::List(children) => children,
            ExprKind::Binary(_, pair) | ExprKind::Index(pair) => &mut pair[..],
            ExprKind::Slice(parts) => &mut parts[..],
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_) => &mut [],
        }
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, open: &str, items: &[Expr], close: &str) -> fmt::Result {
    f.write_str(open)?;
    for (position, item) in items.iter().enumerate() {
        write!(f, "{}{item}", if position > 0 { ", " } else { "" })?;
    }
    f.write_str(close)
}

/// As it would be written.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ExprKind::Name(sigil, name, arguments) => {
                write!(f, "{}{name}", sigil.map_or("", |sigil| if sigil == Sigil::Type { "!" } else { "#" }))?;
                if arguments.is_empty() { Ok(()) } else { write_list(f, "<", arguments, ">") }
            }
            ExprKind::Call(name, arguments) => write_list(f, &format!("{name}("), arguments, ")"),
            ExprKind::Custom(name, arguments) => write_list(f, &format!("custom<{name}>("), arguments, ")"),
            ExprKind::Int(value) => write!(f, "{value}"),
            ExprKind::Float(value) => write!(f, "{value:?}"),
            ExprKind::Str(text) => {
                write!(f, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
            }
            ExprKind::List(items) => write_list(f, "[", items, "]"),
            ExprKind::Binary(op, pair) => {
                let side = |side: &Expr, least: u8| match side.kind {
                    ExprKind::Binary(inner, _) if inner.precedence() < least => format!("({side})"),
                    _ => side.to_string(),
                };
                write!(
                    f,
                    "{} {} {}",
                    side(&pair[0], op.precedence()),
                    op.spelling(),
                    side(&pair[1], op.precedence() + 1)
                )
            }
            ExprKind::Index(pair) => write!(f, "{}[{}]", pair[0], pair[1]),
            ExprKind::Slice(parts) => match parts[2].kind {
                ExprKind::Int(i64::MAX) => write!(f, "{}[{}:]", parts[0], parts[1]),
                _ => write!(f, "{}[{}:{}]", parts[0], parts[1], parts[2]),
            },
        }
    }
}

//! The statements of a document and the names in them, found from its tokens alone.

mod irdl;
mod mlir;
mod statements;
mod token;

use terrace::ir::Context;

use crate::text::Span;
pub(crate) use token::is_name_part;

/// What a name can stand for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Value,
    Block,
    Symbol,
    TypeAlias,
    AttributeAlias,
    Dialect,
    Op,
    Type,
    Attribute,
    /// An alias or an enum of a dialect.
    Constraint,
    Template,
    /// An operand, result, attribute, region, variable or parameter in a definition.
    Field,
}

impl Kind {
    pub fn sigil(self) -> &'static str {
        match self {
            Self::Value => "%",
            Self::Block => "^",
            Self::Symbol => "@",
            Self::TypeAlias | Self::Type => "!",
            Self::AttributeAlias | Self::Attribute => "#",
            _ => "",
        }
    }
}

/// What one name stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Entity {
    /// In this document: the offset of the name that defines it.
    Local(usize),
    /// In a dialect: `dialect.name`.
    Global(Kind, String),
}

/// A place where a name is written.
pub(crate) struct Occurrence {
    pub kind: Kind,
    pub entity: Entity,
    /// With its sigil, its quotes and its dialect.
    pub span: Span,
    /// Without them.
    pub name: Span,
    pub statement: usize,
    /// For a definition, the statement that it can be seen throughout.
    pub scope: Option<usize>,
}

/// An op, a block's label, an alias, an item or a clause of IRDL, or a whole part of the file.
pub(crate) struct Statement {
    pub span: Span,
    /// Where the name of the op or the keyword ends.
    pub head_end: usize,
    /// `None` for a part of the file.
    pub parent: Option<usize>,
    /// The nearest statement, from itself outwards, that defines a symbol or an item, or else the part of the file.
    pub owner: usize,
}

#[derive(Default)]
pub(crate) struct Index {
    /// In the order of their starts.
    pub statements: Vec<Statement>,
    /// In the order of the text.
    pub occurrences: Vec<Occurrence>,
    /// Each `loc(…)` that replaces the place of an op or an argument.
    pub locations: Vec<Span>,
    /// For the first value that each name in front of an op defines: the offsets of the name and of the op's name,
    /// and the results that it stands for.
    pub results: Vec<(usize, usize, Span)>,
    /// Whether the text is in IRDL's concise language.
    pub is_concise: bool,
}

impl Index {
    pub fn new(text: &str, context: &Context) -> Self {
        let tokens = token::Tokens::new(text);
        let mut index = if terrace_irdl_syntax::is_concise(text) {
            irdl::index(&tokens, text)
        } else {
            mlir::index(&tokens, text, context)
        };
        index.occurrences.sort_by_key(|occurrence| occurrence.span.start);
        index
    }

    /// The name that `offset` is in, or at the end of.
    pub fn occurrence_at(&self, offset: usize) -> Option<&Occurrence> {
        let before = &self.occurrences[..self.occurrences.partition_point(|one| one.span.start <= offset)];
        before.last().filter(|one| offset <= one.span.end)
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Occurrence> + Clone {
        self.occurrences.iter().filter(|occurrence| occurrence.scope.is_some())
    }

    /// `statement` and those around it.
    pub fn ancestors(&self, statement: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(statement), |&inner| self.statements[inner].parent)
    }

    /// The innermost statement that holds `offset`.
    pub fn statement_at(&self, offset: usize) -> usize {
        let latest = self.statements.partition_point(|one| one.span.start <= offset).saturating_sub(1);
        let holds =
            |&number: &usize| offset < self.statements[number].span.end || self.statements[number].parent.is_none();
        self.ancestors(latest).find(holds).unwrap_or(0)
    }

    /// The parts of the file.
    pub fn parts(&self) -> impl Iterator<Item = &Span> {
        self.statements.iter().filter(|one| one.parent.is_none()).map(|one| &one.span)
    }

    fn open(&mut self, span: Span, parent: Option<usize>) -> usize {
        let number = self.statements.len();
        let owner = parent.map_or(number, |parent| self.statements[parent].owner);
        self.statements.push(Statement { head_end: span.end, span, parent, owner });
        number
    }
}

/// The token of `text` that `offset` starts or is in.
pub(crate) fn token_at(text: &str, offset: usize) -> Span {
    const LONGEST: usize = 200;
    let rest = &text[offset..text.floor_char_boundary(offset + LONGEST)];
    let first = token::Tokens::new(rest.lines().next().unwrap_or_default()).at(0);
    offset..offset + if first.start == 0 { first.text.len() } else { 0 }
}

//! Which op stands for which clause of the concise language, for the clauses that are only text.

use terrace_irdl_syntax::{Definition, Expr, Text};

/// An op's name, and the clause that it stands for.
type Table<T> = &'static [(&'static str, fn(&mut Definition) -> &mut T)];

pub(crate) const TEXTS: Table<Option<Text>> = &[
    ("irdl.summary", |definition| &mut definition.summary),
    ("irdl.description", |definition| &mut definition.description),
    ("irdl.format", |definition| &mut definition.format),
    ("irdl.syntax", |definition| &mut definition.syntax),
    ("irdl.verifier", |definition| &mut definition.verifier),
    ("irdl.rust_name", |definition| &mut definition.rust_name),
    ("irdl.default_dialect", |definition| &mut definition.default_dialect),
];

pub(crate) const TEXT_LISTS: Table<Vec<Text>> = &[
    ("irdl.example", |definition| &mut definition.examples),
    ("irdl.result_name", |definition| &mut definition.result_names),
];

pub(crate) const EXPRESSION_LISTS: Table<Vec<Expr>> = &[
    ("irdl.trait", |definition| &mut definition.traits),
    ("irdl.interface", |definition| &mut definition.interfaces),
    ("irdl.effect", |definition| &mut definition.effects),
    ("irdl.require", |definition| &mut definition.requirements),
];

/// The clause of `definition` that the op called `name` stands for, if it is in `table`.
pub(crate) fn clause<'a, T>(table: Table<T>, name: &str, definition: &'a mut Definition) -> Option<&'a mut T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1(definition))
}

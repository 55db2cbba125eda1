//! Loads dialects from IRDL: constraints become verifiers and type inference, formats become parsers and printers,
//! and native hooks are bound by name. docs/irdl.md describes the language.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod constraint;
mod enums;
mod format;
#[doc(hidden)]
pub mod generated;
mod inference;
mod invariants;
mod load;
mod models;
mod natives;
mod parametric;
mod static_dialect;

pub use constraint::Datum;
pub use constraint::builtins::scalar_type;
pub use format::{Directive, DirectiveArgument, ParameterDirective, parse_index_list, print_index_list};
pub use load::{load_dialects, load_syntax, parse_dialects, syntax_of};
pub use natives::Natives;
pub use parametric::ParameterSyntax;
pub use static_dialect::{Source, StaticDialect};

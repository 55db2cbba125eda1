//! Loads dialects from IRDL: constraints become verifiers and type inference, formats become parsers and printers,
//! and native hooks are bound by name. docs/irdl.md describes the language.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod accepted;
mod constraint;
mod control_flow;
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
mod roles;
mod static_dialect;

pub use constraint::builtins::scalar_type;
pub use constraint::{CustomArguments, Datum};
pub use control_flow::InlineUnlessBound;
pub use format::{Directive, DirectiveArgument, ParameterDirective, parse_index_list, print_index_list};
pub use load::{
    Scrutiny, load_dialects, load_syntax, missing_hooks, parse_dialects, standard_constraints, standard_traits,
    syntax_of,
};
pub use natives::{ListedArgument, Natives};
pub use parametric::ParameterSyntax;
pub use static_dialect::{Source, StaticDialect};

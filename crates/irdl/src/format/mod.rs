//! Declarative formats: compiled once, then run to parse and to print.

mod directive;
mod elements;
mod notation;
mod op;
mod op_parse;
mod op_print;
mod parameters;
mod syntax;

use terrace_ir::Diagnostic;
use terrace_irdl_syntax::{Position, Text};

pub use directive::{Directive, DirectiveArgument, ParameterDirective, parse_index_list, print_index_list};
pub(crate) use notation::Notation;
pub(crate) use op::OpFormat;
pub(crate) use parameters::ParameterFormat;

use crate::load::Scope;

/// Where the character at `offset` of a format stands in its file.
fn position_in(format: &Text, offset: usize) -> Position {
    let before = &format.text[..offset];
    let column = before.rsplit('\n').next().unwrap_or_default().len() as u32;
    Position {
        line: format.position.line + before.matches('\n').count() as u32,
        column: format.position.column + column,
    }
}

fn located(scope: &Scope, format: &Text, (offset, message): syntax::Problem) -> Diagnostic {
    scope.error(position_in(format, offset), message)
}

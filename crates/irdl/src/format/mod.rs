//! Declarative formats: compiled once, then run to parse and to print.

mod ambiguity;
mod directive;
mod elements;
mod notation;
mod op;
mod op_parse;
mod op_print;
mod parameters;
mod syntax;

use rustc_hash::FxHashMap;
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

/// Whether `table` has every native directive that `nodes` name. Fails if one is missing that the dialect needs.
fn has_directives<T>(
    scope: &Scope,
    format: &Text,
    nodes: &[syntax::Node],
    table: &FxHashMap<String, T>,
) -> Result<bool, Diagnostic> {
    let mut has_all = true;
    for node in nodes {
        if let syntax::NodeKind::Directive { name: "custom", hook, .. } = node.kind {
            let name = Text { text: hook.into(), position: position_in(format, node.offset) };
            has_all &= scope.hook(table, "directive", &name)?.is_some();
        }
        for children in node.children() {
            has_all &= has_directives(scope, format, children, table)?;
        }
    }
    Ok(has_all)
}

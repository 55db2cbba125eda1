//! The assertions by which an exported program checks the sizes of its arguments.

use terrace_ir::{Attribute, Diagnostic, Ir, Op, Rewriter};

use super::dynamism::call_target;
use crate::stablehlo::verify::constant_list;

pub(super) fn is_assertion(ir: &Ir, op: Op) -> bool {
    call_target(ir, op) == Some("shape_assertion") && op.operand_count(ir) > 0 && op.result_count(ir) == 0
}

/// Erases an assertion that holds, and fails with the message of one that does not. An undecided one stays.
pub(super) fn check(rw: &mut Rewriter, op: Op) -> Result<(), Diagnostic> {
    let known = |operand| constant_list(rw, operand).filter(|all| all.len() == 1).map(|all| all[0]);
    let values: Vec<Option<i64>> = op.iter_operands(rw).map(known).collect();
    match values[0] {
        Some(0) => {
            let template = op.attribute(rw, "error_message").and_then(Attribute::as_str).unwrap_or("it has no message");
            let message = fill_in(template, &values[1..]);
            return Err(Diagnostic::error(op.location(rw), format!("a shape assertion fails: {message}")));
        }
        Some(_) => _ = rw.erase(op),
        None => {}
    }
    Ok(())
}

/// Replaces `{0}` by the first value, and so on. A width or a style after the number is dropped.
fn fill_in(template: &str, values: &[Option<i64>]) -> String {
    let mut pieces = template.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    let filled = |piece: &str| {
        let (field, rest) = piece.split_once('}')?;
        let value = values.get(field.split([':', ',']).next()?.parse::<usize>().ok()?)?;
        Some(value.map_or_else(|| format!("?{rest}"), |value| format!("{value}{rest}")))
    };
    pieces.fold(start, |message, piece| message + &filled(piece).unwrap_or_else(|| format!("{{{piece}")))
}

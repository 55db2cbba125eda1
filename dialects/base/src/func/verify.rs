//! Checks that calls, returns and references agree with the signatures of their functions.

use terrace_ir::{Diagnostic, Ir, Name, Op, SymbolUser, Type, TypedOp};

use super::{Call, Constant, Func, Return};

pub(super) fn verify_return(op: Return, ir: &Ir) -> Result<(), Diagnostic> {
    let Some(function) = op.parent_op(ir).and_then(|parent| parent.cast::<Func>(ir)) else { return Ok(()) };
    check_types(ir, *op, "operand", &op.operand_types(ir), function, function.function_type(ir).results())
}

/// Fails unless `found`, the types of the operands or results of `op`, are those that `function` declares.
fn check_types(
    ir: &Ir,
    op: Op,
    noun: &str,
    found: &[Type],
    function: Func,
    declared: &[Type],
) -> Result<(), Diagnostic> {
    if found == declared {
        return Ok(());
    }
    let name = function.sym_name(ir);
    let message = match found.iter().zip(declared).position(|(found, declared)| found != declared) {
        Some(at) if found.len() == declared.len() => {
            format!("{noun} #{at} has type '{}', but the signature of @{name} says '{}'", found[at], declared[at])
        }
        _ => format!("has {} {noun}s, but the signature of @{name} says {}", found.len(), declared.len()),
    };
    Err(op.error(ir, message).with_note(function.location(ir), format_args!("@{name} is declared here")))
}

fn find_function(ir: &Ir, user: Op, name: Name) -> Result<Func, Diagnostic> {
    let function = user.resolve_name(ir, name).and_then(|symbol| symbol.cast::<Func>(ir));
    function.ok_or_else(|| user.error(ir, format_args!("'{name}' does not reference a valid function")))
}

pub(super) struct CallsFunction;

impl SymbolUser for CallsFunction {
    fn verify_symbol_uses(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
        let function = find_function(ir, op, Call::wrap(op).callee(ir))?;
        let signature = function.function_type(ir);
        check_types(ir, op, "operand", &op.operand_types(ir), function, signature.inputs())?;
        check_types(ir, op, "result", &op.result_types(ir), function, signature.results())
    }
}

pub(super) struct NamesFunction;

impl SymbolUser for NamesFunction {
    fn verify_symbol_uses(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
        let function = find_function(ir, op, Constant::wrap(op).value(ir))?;
        check_types(ir, op, "result", &op.result_types(ir), function, &[function.function_type(ir).into()])
    }
}

//! The ops that mark, print and check the payload.

use std::io::Write;

use terrace_ir::{Attribute, Diagnostic, Rewriter};
use terrace_irdl::Natives;
use terrace_text::{PrintOptions, print_to_string};

use super::{Member, Outcome, State, define_transform};
use crate::transform::{Annotate, EmitParamAsRemark, EmitRemarkAt, Print, Verify};

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, annotate);
    define_transform(natives, emit_param_as_remark);
    define_transform(natives, emit_remark_at);
    define_transform(natives, print);
    define_transform(natives, verify);
}

fn annotate(op: Annotate, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let (targets, name) = (state.ops(rw, op.target(script)), op.name(script));
    let values = op.param(script).map_or(vec![Attribute::unit()], |param| state.params(param));
    if values.len() != 1 && values.len() != targets.len() {
        return Err(state.failure(format_args!("has {} parameters for {} ops", values.len(), targets.len())));
    }
    for (target, &value) in targets.into_iter().zip(values.iter().cycle()) {
        let transaction = rw.begin();
        rw.set_attribute(target, name, value);
        // Later steps rely on what the op's verifier says of its properties.
        if target.def(rw).property_slot(name).is_some() && terrace_ir::verify(rw, target).is_err() {
            rw.roll_back(transaction);
            return Err(state.failure_on(rw, target, format_args!("cannot set the property '{name}' to {value}")));
        }
        rw.commit(transaction);
    }
    Ok(())
}

fn print(op: Print, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let name = op.name(script).map(|name| format!("{name} ")).unwrap_or_default();
    let (targets, scope) = match op.target(script) {
        Some(handle) => (state.ops(rw, handle), ""),
        None => (vec![state.root()], "top-level "),
    };
    let (mut text, mut options) = (format!("[[[ IR printer: {name}{scope}]]]\n"), PrintOptions::default());
    options = options.with_local_scope(op.use_local_scope(script)).with_skip_regions(op.skip_regions(script));
    for target in targets.into_iter().filter(|target| target.is_alive(rw)) {
        options = options.with_generic(!op.assume_verified(script) && terrace_ir::verify(rw, target).is_err());
        text += print_to_string(rw, target, &options).trim_end();
        text.push('\n');
    }
    Ok(std::io::stdout().write_all(text.as_bytes()).map_err(|error| state.error(format!("cannot write: {error}")))?)
}

fn verify(op: Verify, state: &mut State, rw: &mut Rewriter) -> Outcome {
    for target in state.ops(rw, op.target(state.script())) {
        if let Err(errors) = terrace_ir::verify(rw, target) {
            let add_note = |all: Diagnostic, error: &Diagnostic| all.with_note(error.location(), error.message());
            return Err(errors.diagnostics().iter().fold(state.error("failed to verify the payload"), add_note).into());
        }
    }
    Ok(())
}

fn emit_remark_at(op: EmitRemarkAt, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let message = op.message(state.script());
    for member in state.members(rw, op.at(state.script())) {
        match member {
            Member::Op(target) => rw.emit(Diagnostic::remark(target.location(rw), message)),
            Member::Value(value) => {
                let role = if value.defining_op(rw).is_some() { "an op result" } else { "a block argument" };
                let note = format!("value handle points to {role} #{}", value.position(rw));
                rw.emit(Diagnostic::remark(value.location(rw), message).with_note(value.location(rw), note));
            }
            Member::Param(_) => {}
        }
    }
    Ok(())
}

fn emit_param_as_remark(op: EmitParamAsRemark, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let params: Vec<String> = state.params(op.param(script)).iter().map(Attribute::to_string).collect();
    let message = op.message(script).map(|message| format!("{message} ")).unwrap_or_default() + &params.join(", ");
    let places = match op.anchor(script) {
        Some(anchor) => state.ops(rw, anchor).into_iter().map(|target| target.location(rw)).collect(),
        None => vec![op.location(script)],
    };
    places.into_iter().for_each(|place| rw.emit(Diagnostic::remark(place, &message)));
    Ok(())
}

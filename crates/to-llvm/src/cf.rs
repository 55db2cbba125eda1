//! The cf dialect.

use terrace_dialects_base::cf;
use terrace_dialects_llvm::llvm::{self, pointer_type};
use terrace_ir::{Op, OpState, Type, TypedOp, Value};
use terrace_passes::Converted;

use crate::emitter::Emitter;
use crate::patterns::Patterns;

pub fn populate(patterns: &mut Patterns) {
    for (root, mnemonic) in [(cf::Branch::NAME, "br"), (cf::CondBranch::NAME, "cond_br"), (cf::Switch::NAME, "switch")]
    {
        patterns.add_for(root, move |op, operands, b| branch(op, mnemonic, operands, b));
    }
    patterns.add(assertion);
}

/// The branches of both dialects have the same operands and attributes. The successors' arguments are converted too.
fn branch(op: Op, mnemonic: &str, operands: &[Value], b: &mut Emitter) -> Converted {
    let mut state = OpState::new(llvm::definition(mnemonic));
    state.set_operands(operands.into());
    state.set_successors(op.successors(b));
    for (name, value) in op.attributes(b) {
        let name = if name == "llvm.loop_annotation" { "loop_annotation" } else { name.as_str() };
        let is_void = name == "branch_weights" && value.as_i32_array().is_some_and(<[i32]>::is_empty);
        if state.def().property_slot(name).is_some() && !is_void {
            state.set_attribute(name, value);
        }
    }
    if let Some(cases) = op.cast::<cf::Switch>(b).and_then(|switch| switch.case_values(b)?.as_dense()) {
        let signless = cases.bitcast(cases.ty().with_element_type(operands[0].ty(b)));
        state.set_attribute("case_values", signless.into());
    }
    let branch = b.create(&state);
    state.successors().iter().for_each(|&block| b.convert_arguments(block, |_| true));
    Ok(b.replace(op, branch))
}

/// Prints the message, writes out what is buffered, and aborts.
fn assertion(op: cf::Assert, operands: &[Value], b: &mut Emitter) -> Converted {
    let [before, failure, after] = b.split_around_new_block(&[])?;
    b.position_at_end(before);
    llvm::CondBr::create(b, operands[0], &[], &[], after, failure);
    b.position_at_end(failure);
    let message = b.c_string(op.attribute(b, "msg").and_then(|text| text.as_bytes()).unwrap_or_default())?;
    b.ask_library("puts", Type::int(32), &[message])?;
    let all_streams = b.emit("mlir.zero", pointer_type(), &[]);
    b.ask_library("fflush", Type::int(32), &[all_streams])?;
    b.call_library("abort", None, &[])?;
    llvm::Unreachable::create(b);
    Ok(b.erase(op))
}

//! The `vector` dialect.

mod interpret;

use terrace_interfaces::{InlineAnywhere, Inliner};
use terrace_ir::{Diagnostic, Ir, Op};
use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/vector.rs"));

/// The `vector` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&terrace_dialects_base::arith::DIALECT], bind);

fn bind(natives: &mut Natives) {
    interpret::bind(natives);
    natives.verifier("verify_print", verify_print);
    natives.verifier("verify_access", verify_access);
    natives.model::<dyn Inliner>("vector", &InlineAnywhere);
}

fn verify_print(op: Print, ir: &Ir) -> Result<(), Diagnostic> {
    let prints_more = op.source(ir).is_some() || op.punctuation(ir) != PrintPunctuation::Newline;
    if op.string_literal(ir).is_some() && prints_more {
        return Err(op.error(ir, "cannot print a value or punctuation along with a string"));
    }
    Ok(())
}

/// A load or a store.
fn verify_access(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let (vector, buffer) = match op.cast::<Load>(ir) {
        Some(load) => (load.result(ir).ty(ir), load.base(ir).ty(ir)),
        None => (op.operand(ir, 0).ty(ir), op.operand(ir, 1).ty(ir)),
    };
    let is_one_element = !vector.is_scalable() && vector.element_count() == Some(1);
    let is_contiguous =
        buffer.strides_and_offset().is_some_and(|(strides, _)| strides.last().is_none_or(|&last| last == 1));
    let element = buffer.element_or_self();
    let rules = [
        (is_one_element || is_contiguous, "the last dimension of the buffer must have stride 1"),
        (element.is_vector() || buffer.rank() >= vector.rank(), "the buffer must have at least the rank of the vector"),
        (
            element == vector || element == vector.element_or_self(),
            "the buffer must hold such vectors, or their elements",
        ),
    ];
    match rules.into_iter().find(|&(holds, _)| !holds) {
        Some((_, rule)) => Err(op.error(ir, format!("cannot access '{buffer}' as '{vector}': {rule}"))),
        None => Ok(()),
    }
}

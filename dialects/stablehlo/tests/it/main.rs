//! Tests of the StableHLO dialects that a file of text cannot express.

mod bytecode;
mod inference;

use terrace_ir::{Context, Ir, Op};

/// The program that the `exported-*.mlirbc` files hold, as jaxlib 0.10.2 wrote them.
const EXPORTED: &str = include_str!("exported.mlir");

fn new_ir() -> Ir {
    let mut context = Context::new();
    for &dialect in terrace_dialects_base::DIALECTS.iter().chain(terrace_dialects_stablehlo::DIALECTS) {
        context.register(dialect);
    }
    Ir::new(context)
}

fn parse(text: &str) -> (Ir, Op) {
    let mut ir = new_ir();
    let module = terrace_text::parse(&mut ir, terrace_text::Source::new(text, "test.mlir")).unwrap();
    (ir, module)
}

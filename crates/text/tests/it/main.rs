//! Tests of the parser and the printer, on unregistered ops and on a small dialect with syntax of its own.

mod ahead;
mod custom;
mod errors;
mod limits;
mod round_trip;
mod toy;

use terrace_ir::{Context, Diagnostic, Ir};
use terrace_text::{PrintOptions, Source, parse, print_to_string};

fn context() -> Context {
    let mut context = Context::new();
    context.register(toy::dialect());
    context.set_allows_unregistered(true);
    context
}

fn reprint_in(context: Context, text: &str, options: PrintOptions) -> Result<String, Diagnostic> {
    let mut ir = Ir::new(context);
    let module = parse(&mut ir, Source::new(text, "in.mlir"))?;
    Ok(print_to_string(&ir, module, &options))
}

#[track_caller]
fn reprint(text: &str, options: PrintOptions) -> String {
    reprint_in(context(), text, options).unwrap()
}

/// Checks that `input` prints as `expected` inside the implicit module, and that the output reads back the same.
#[track_caller]
fn check(input: &str, expected: &str) {
    let body: String = expected.trim_start_matches('\n').lines().map(|line| format!("  {line}\n")).collect();
    let output = reprint(input, PrintOptions::default());
    assert_eq!(output, format!("\"builtin.module\"() ({{\n{body}}}) : () -> ()\n\n"));
    assert_eq!(reprint(&output, PrintOptions::default()), output);
}

#[track_caller]
fn check_unchanged(text: &str) {
    check(text, text);
}

#[track_caller]
fn error(text: &str) -> String {
    reprint_in(context(), text, PrintOptions::default()).unwrap_err().to_string()
}

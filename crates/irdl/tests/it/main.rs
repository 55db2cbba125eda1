//! Dialects loaded from text, seen through the programs that they accept, print and refuse.

mod constraints;
mod definitions;
mod formats;

use terrace_ir::{Context, Diagnostic, Ir, verify};
use terrace_irdl::{Natives, load_dialects};
use terrace_text::{PrintOptions, Source};

const BUILTIN: &str =
    "irdl.Dialect builtin { irdl.Operation module { irdl.Regions (body) irdl.Traits (NoTerminator) } }";

/// A context with the dialect `d`, whose body is `items`.
fn load_with(items: &str, natives: Natives) -> Result<Context, Diagnostic> {
    let mut context = Context::new();
    context.set_allows_unregistered(true);
    for dialect in load_dialects("d.irdl", &format!("irdl.Dialect d {{\n{items}\n}}\n{BUILTIN}"), natives, &|_| None)? {
        context.register(dialect);
    }
    Ok(context)
}

fn load(items: &str) -> Context {
    load_with(items, Natives::new()).unwrap()
}

/// The last op of a program, printed after it verified.
fn last_line(context: &Context, program: &str, generic: bool) -> Result<String, String> {
    let mut ir = Ir::new(context.clone());
    let module =
        terrace_text::parse(&mut ir, Source::new(program, "in.mlir")).map_err(|error| error.message().to_owned())?;
    verify(&ir, module).map_err(|errors| errors.first().message().to_owned())?;
    let options = PrintOptions::default().with_generic(generic);
    let text = terrace_text::print_to_string(&ir, module, &options);
    let lines: Vec<&str> = text.trim_end().lines().collect();
    let start = lines.iter().position(|line| line.contains("d.") && !line.contains("u.source")).unwrap();
    Ok(lines[start..lines.len() - 1].iter().map(|line| &line[2..]).collect::<Vec<_>>().join("\n"))
}

/// `op` after an op that defines `%0#0`, `%0#1` … with `types`.
fn with_values(types: &str, op: &str) -> String {
    format!("%0:{} = \"u.source\"() : () -> ({types}, none)\n{op}", types.split(", ").count() + 1)
}

//! Every example in the definition of a built-in dialect is a valid program that survives printing.

use std::sync::Arc;

use terrace::ir::{Context, Diagnostic, Ir, verify};
use terrace::text::{PrintOptions, Source, parse, print_to_string};

/// `text` in the generic and in the custom form.
fn forms(context: &Arc<Context>, text: &str) -> Result<[String; 2], Diagnostic> {
    let mut ir = Ir::new(context.clone());
    let module = parse(&mut ir, Source::new(text, "example"))?;
    verify(&ir, module)?;
    Ok([true, false].map(|generic| print_to_string(&ir, module, &PrintOptions::default().with_generic(generic))))
}

/// Returns the generic form.
fn round_trip(context: &Arc<Context>, example: &str) -> Result<String, String> {
    let printed = forms(context, example).map_err(|error| format!("{error}\n{example}"))?;
    for text in &printed {
        let again = forms(context, text).map_err(|error| format!("{error}\n{text}"))?;
        if again != printed {
            return Err(format!("{}reads back as\n{}", printed[0], again[0]));
        }
    }
    Ok(printed[0].clone())
}

#[test]
fn examples_verify_and_round_trip() {
    let context = Arc::new(terrace::default_context());
    let (mut count, mut failures) = (0, Vec::new());
    for dialect in context.dialect_names().into_iter().filter_map(|name| context.dialect(name)) {
        let ops = dialect.ops().iter().map(|op| (op.name(), op.docs(), true));
        let parametrics = dialect.parametrics().iter().map(|entry| (entry.def().full_name(), entry.docs(), false));
        for (name, docs, is_op) in ops.chain(parametrics).chain([(dialect.name(), dialect.docs(), false)]) {
            for example in docs.examples() {
                count += 1;
                match round_trip(&context, example) {
                    Ok(generic) if !is_op || generic.contains(&format!("\"{name}\"")) => {}
                    Ok(_) => failures.push(format!("{name}: its example does not use it")),
                    Err(problem) => failures.push(format!("{name}: {problem}")),
                }
            }
        }
    }
    assert!(count > 0, "no dialect has an example");
    assert!(failures.is_empty(), "{} of {count} examples failed:\n\n{}", failures.len(), failures.join("\n\n"));
}

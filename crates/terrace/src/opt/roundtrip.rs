//! `--verify-roundtrip`

use terrace_ir::{Diagnostic, Ir, Location, Op};
use terrace_text::{PrintOptions, Source, parse, print_to_string};

/// Fails unless `module`, printed in the generic and in the custom form, reads back as it is.
pub(super) fn check_roundtrip(ir: &Ir, module: Op) -> Result<(), Diagnostic> {
    let in_full = PrintOptions { generic: true, debuginfo: true, ..PrintOptions::default() };
    let original = print_to_string(ir, module, &in_full);
    let custom = print_to_string(ir, module, &PrintOptions { generic: false, ..in_full });
    for (form, text) in [("generic", &original), ("custom", &custom)] {
        let failure = |problem: &str| module.error(ir, format!("printed in the {form} form {problem}"));
        let mut copy = Ir::new(ir.context().clone());
        let reread = parse(&mut copy, Source::new(text, "<printed>"))
            .map_err(|error| failure("cannot be read back").with_note(error.location(), error.message()))?;
        let reprinted = print_to_string(&copy, reread, &in_full);
        if reprinted != original {
            let (before, after) = original.lines().zip(reprinted.lines()).find(|(a, b)| a != b).unwrap_or_default();
            return Err(failure("reads back as something else")
                .with_note(Location::unknown(), format!("before: {}", before.trim()))
                .with_note(Location::unknown(), format!("after: {}", after.trim())));
        }
    }
    Ok(())
}

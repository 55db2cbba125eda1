//! `--verify-roundtrip`

use terrace_ir::{Diagnostic, Ir, Location, Op};
use terrace_text::{PrintOptions, Source, parse, print_to_string};

/// Fails unless `module`, printed in the generic and in the custom form, reads back as it is.
pub(super) fn check_roundtrip(ir: &Ir, module: Op) -> Result<(), Diagnostic> {
    let in_full = PrintOptions { generic: true, debuginfo: true, ..PrintOptions::default() };
    for (form, generic) in [("generic", true), ("custom", false)] {
        // A custom form need not keep the locations of block arguments and implied terminators.
        let compared = PrintOptions { debuginfo: generic, ..in_full };
        let original = print_to_string(ir, module, &compared);
        let text = &print_to_string(ir, module, &PrintOptions { generic, ..in_full });
        let failure = |problem: &str| module.error(ir, format!("printed in the {form} form {problem}"));
        let mut copy = Ir::new(ir.context().clone());
        let reread = parse(&mut copy, Source::new(text, "<printed>"))
            .map_err(|error| failure("cannot be read back").with_note(error.location(), error.message()))?;
        let reprinted = print_to_string(&copy, reread, &compared);
        if reprinted != original {
            let (before, after) = original.lines().zip(reprinted.lines()).find(|(a, b)| a != b).unwrap_or_default();
            return Err(failure("reads back as something else")
                .with_note(Location::unknown(), format!("before: {}", before.trim()))
                .with_note(Location::unknown(), format!("after: {}", after.trim())));
        }
    }
    Ok(())
}

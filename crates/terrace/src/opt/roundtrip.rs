//! `--verify-roundtrip`

use terrace_bytecode::{WriteOptions, encode};
use terrace_ir::{Diagnostic, Ir, Location, Op};
use terrace_text::{PrintOptions, Source, parse, print_to_string};

/// Fails unless `module`, in the generic form, in the custom form and as bytecode, reads back as it is.
pub(super) fn check_roundtrip(ir: &Ir, module: Op) -> Result<(), Diagnostic> {
    let in_full = PrintOptions::default().with_generic(true).with_debuginfo(true);
    for (form, generic) in [("printed in the generic form", true), ("printed in the custom form", false)] {
        let text = &print_to_string(ir, module, &in_full.with_generic(generic));
        // A custom form need not keep the locations of block arguments and implied terminators.
        let compared = in_full.with_debuginfo(generic);
        compare(ir, module, form, &compared, |copy| parse(copy, Source::new(text, "<printed>")))?;
    }
    let bytes = encode(ir, module, &WriteOptions::default())?.to_vec();
    let source = terrace_bytecode::Source::new(bytes, "<written>");
    compare(ir, module, "written as bytecode", &in_full, |copy| terrace_bytecode::read(copy, source))
}

/// Fails unless what `reread` gives prints as `module` does.
fn compare(
    ir: &Ir,
    module: Op,
    form: &str,
    compared: &PrintOptions,
    reread: impl FnOnce(&mut Ir) -> Result<Op, Diagnostic>,
) -> Result<(), Diagnostic> {
    let failure = |problem: &str| module.error(ir, format!("{form} {problem}"));
    let mut copy = Ir::new(ir.context().clone());
    let reread = reread(&mut copy)
        .map_err(|error| failure("cannot be read back").with_note(error.location(), error.message()))?;
    let (original, reprinted) = (print_to_string(ir, module, compared), print_to_string(&copy, reread, compared));
    if reprinted == original {
        return Ok(());
    }
    let (before, after) = original.lines().zip(reprinted.lines()).find(|(a, b)| a != b).unwrap_or_default();
    Err(failure("reads back as something else")
        .with_note(Location::unknown(), format!("before: {}", before.trim()))
        .with_note(Location::unknown(), format!("after: {}", after.trim())))
}

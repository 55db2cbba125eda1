//! No file makes the reader panic, recurse without end or allocate out of proportion.

use terrace_bytecode::{LazyModule, Source};
use terrace_ir::{Attribute, Ir, OpDef, OpState, Rewriter, verify};

use crate::{SAMPLE, error, loaded, on_large_stack, parsed, printed, toy, written};

#[test]
fn a_truncated_file_is_an_error() {
    let context = toy::context("");
    for version in [0, 6] {
        let bytes = written(&parsed(&context, SAMPLE), version);
        for length in 0..bytes.len() {
            assert!(loaded(&context, bytes[..length].to_vec()).is_err(), "{length} bytes of version {version}");
        }
    }
}

#[test]
fn a_changed_file_is_an_error_or_some_ir() {
    on_large_stack(|| {
        let context = toy::context("1");
        let bytes = written(&parsed(&context, SAMPLE), 6);
        let (mut refused, mut accepted) = (0, 0);
        for (position, &byte) in bytes.iter().enumerate() {
            // A zero starts a number of 64 bits, and 8 one of 28.
            for replacement in [0, 8, byte.wrapping_add(2), byte.wrapping_sub(2)] {
                let (mut ir, mut changed) = (Ir::new(context.clone()), bytes.clone());
                changed[position] = replacement;
                let lazy = LazyModule::open(&mut ir, Source::new(changed, "in.mlirbc"));
                let Ok(module) = lazy.and_then(|lazy| lazy.finish(&mut ir)) else {
                    refused += 1;
                    continue;
                };
                _ = verify(&ir, module);
                accepted += usize::from(printed(&(ir, module)).contains("builtin.module"));
            }
        }
        assert!(refused > accepted && accepted > 0, "{refused} refused, {accepted} accepted");
    });
}

/// The error for a module with an attribute of `depth` arrays, each of which holds the next `width` times.
fn error_of_arrays(depth: usize, width: usize) -> String {
    let context = toy::context("");
    let (mut ir, module) = parsed(&context, "");
    let nested = (0..depth).fold(Attribute::unit(), |inner, _| Attribute::array(&vec![inner; width]));
    Rewriter::new(&mut ir).set_attribute(module, "nested", nested);
    error(&context, written(&(ir, module), 6))
}

#[test]
fn attributes_that_are_too_deep_or_expand_too_far_are_refused() {
    on_large_stack(|| {
        assert!(error_of_arrays(2000, 1).ends_with("nesting is deeper than the limit of 512"));
        assert!(error_of_arrays(60, 2).ends_with("this attribute expands to more than the limit of 64 MiB"));
    });
}

#[test]
fn regions_that_are_too_deep_are_refused() {
    on_large_stack(|| {
        let context = toy::context("");
        let (mut ir, module) = parsed(&context, "");
        let mut rw = Rewriter::new(&mut ir);
        (0..2000).fold(module, |outer, _| {
            let region = rw.add_region(outer);
            let block = rw.append_block(region, &[]);
            rw.position_at_end(block);
            rw.create(&OpState::new(OpDef::unregistered("x.nest".into())))
        });
        drop(rw);
        assert!(error(&context, written(&(ir, module), 6)).ends_with("regions nest deeper than the limit of 1024"));
    });
}

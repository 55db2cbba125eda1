//! Files that each release wrote, under `tests/formats`, still open whole. They are never rewritten.

use std::fs;

use crate::{in_checkout, printed_by};

/// The folder of each release.
fn releases() -> Vec<String> {
    let names = fs::read_dir(in_checkout("tests/formats")).unwrap().map(|entry| entry.unwrap().file_name());
    let folders: Vec<_> = names.map(|name| format!("tests/formats/{}", name.display())).collect();
    assert!(!folders.is_empty());
    folders
}

/// All that a file holds, which its `.mlir` file spells in the generic form.
fn check_whole(folder: &str, file: &str, flags: &str, text: &str) {
    let read = |file| printed_by(folder, &format!("opt {file} {flags} --mlir-print-debuginfo --mlir-print-op-generic"));
    assert_eq!(read(file), read(text), "{folder}/{file}");
}

#[test]
fn bytecode_holds_what_its_text_does() {
    for folder in releases() {
        for file in ["program-v1.mlirbc", "program-v6.mlirbc"] {
            check_whole(&folder, file, "", "program.mlir");
        }
    }
}

#[test]
fn both_forms_of_a_definition_read_their_versioned_dialect() {
    for folder in releases() {
        for definition in ["shop.irdl", "shop-lowered.mlir"] {
            check_whole(&folder, "order.mlirbc", &format!("--irdl-file {definition}"), "order.mlir");
        }
    }
}

/// With its native code where that still fits, and else from its bytecode.
#[cfg(feature = "jit")]
#[test]
fn a_compiled_model_runs() {
    for folder in releases() {
        assert_eq!(printed_by(&folder, "run program.trc --input 2xf32=1,2"), "2xf32=14.0,20.0\n");
    }
}

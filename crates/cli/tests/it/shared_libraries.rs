//! Calls of C functions, from a library that the test builds with `rustc`.

use std::path::Path;
use std::process::Command;

#[test]
fn c_functions_get_and_return_upstreams_descriptors() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/foreign");
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libforeign.so");
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2024", "--crate-type=cdylib", "-o"]).arg(&library).arg(folder.join("library.rs"));
    assert!(rustc.status().unwrap().success());

    let mut terrace = Command::new(env!("CARGO_BIN_EXE_terrace"));
    let output =
        terrace.arg("run").arg(folder.join("caller.mlir")).arg("--shared-libs").arg(&library).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(String::from_utf8_lossy(&output.stdout), "6\nin C: -3 1 0.5\n2\n2\n20\n7\n");
}

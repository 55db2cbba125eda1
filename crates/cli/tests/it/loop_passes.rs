//! Loop passes leave what a program prints as it is.

use std::process::{Command, Stdio};

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/files");

/// What the program in `file` prints after `passes` have run on its module.
pub fn printed_after(file: &str, passes: &str) -> String {
    let terrace = || Command::new(env!("CARGO_BIN_EXE_terrace"));
    let (pipeline, program) = (format!("--pass-pipeline=builtin.module({passes})"), format!("{FILES}/{file}"));
    let mut opt =
        terrace().args(["opt", &pipeline, &program]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let run = terrace().args(["run", "--interpret", "-"]).stdin(opt.stdout.take().unwrap()).output().unwrap();
    assert!(
        opt.wait().unwrap().success() && run.status.success(),
        "{passes}: {}",
        String::from_utf8_lossy(&run.stderr)
    );
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn affine_passes_keep_the_checksums() {
    let printed_after = |passes: &str| printed_after("affine/same-results.mlir", &format!("func.func({passes})"));
    let expected = printed_after("cse");
    for passes in [
        "lower-affine",
        "affine-loop-tile{tile-size=3},canonicalize",
        "affine-loop-tile{tile-size=4 separate},affine-loop-normalize,affine-simplify-structures",
        "affine-loop-unroll{unroll-factor=3},affine-scalrep",
        "affine-loop-unroll-jam",
        "affine-loop-fusion,affine-loop-invariant-code-motion,affine-loop-coalescing",
        "affine-parallelize{parallel-reductions},lower-affine",
    ] {
        assert_eq!(printed_after(passes), expected, "after {passes}");
    }
}

#[test]
fn unrolling_keeps_the_iterations_of_unsigned_loops() {
    assert_eq!(printed_after("transform/unsigned-unroll.mlir", "transform-interpreter"), "1440\n0\n502\n");
}

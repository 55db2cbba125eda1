//! The generic passes, on a loop and a type that they have never heard of.

use std::process::Command;

fn dsp_opt(flags: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dsp-opt"));
    let output = command.current_dir(env!("CARGO_MANIFEST_DIR")).arg("filter.mlir").args(flags).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{text}");
    text
}

#[test]
fn the_swapped_model_lets_a_division_leave_the_loop() {
    assert!(dsp_opt(&["--count-cycles"]).contains("takes 272 cycles"));
    assert!(dsp_opt(&["--loop-invariant-code-motion", "--count-cycles"]).contains("takes 188 cycles"));
}

#[test]
fn a_constant_is_followed_around_the_loop() {
    let text = dsp_opt(&["--sccp"]);
    assert!(!text.contains("arith.muli") && text.contains("return %0#0, %c1"), "{text}");
}

#[test]
fn the_range_of_a_sample_decides_a_comparison() {
    let text = dsp_opt(&["--int-range-optimizations"]);
    assert!(!text.contains("arith.cmpi") && text.contains(", %true : !dsp.word<24>, !dsp.word<24>, i1\n  }"), "{text}");
}

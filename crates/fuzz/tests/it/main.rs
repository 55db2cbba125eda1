//! A short, seeded run of each target.

use std::process::Command;

fn fuzz(target: &str, inputs: u32) {
    let output = Command::new(env!("CARGO_BIN_EXE_terrace-fuzz"))
        .args(["--target", target, "--inputs", &inputs.to_string(), "--seconds", "3600", "--patience", "600"])
        .args(["--faults", concat!(env!("CARGO_TARGET_TMPDIR"), "/faults")])
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/files"))
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{report}{}", String::from_utf8_lossy(&output.stderr));
    let accepted: u32 = report.split(" accepted").next().unwrap().rsplit(' ').next().unwrap().parse().unwrap();
    assert!((inputs / 50..inputs).contains(&accepted), "the mutations are too harsh or too mild: {report}");
}

#[test]
fn text() {
    ["text", "verifier"].into_iter().for_each(|target| fuzz(target, 500));
}

#[test]
fn passes() {
    ["canonicalize", "passes", "pipeline"].into_iter().for_each(|target| fuzz(target, 500));
}

#[test]
fn other_formats() {
    ["bytecode", "irdl", "npy"].into_iter().for_each(|target| fuzz(target, 500));
}

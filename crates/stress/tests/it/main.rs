//! A short run on random programs.

use std::process::Command;

#[test]
fn random_programs_show_no_fault() {
    let output = Command::new(env!("CARGO_BIN_EXE_terrace-stress")).args(["--programs", "100"]).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{report}{}", String::from_utf8_lossy(&output.stderr));
    let count =
        |what: &str| report.split(what).next().unwrap().split_whitespace().last().unwrap().parse::<u32>().unwrap();
    assert!(count(" validations") > 100 && count(" compiled") > 80, "too little was checked: {report}");
}

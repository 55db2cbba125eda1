//! `terrace dialect import`, on the dump of a small dialect.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use expect_test::{expect, expect_file};

const DUMP: &str = include_str!("toy.json");

/// The standard output, or else the standard error of a failure; and the standard error.
fn terrace(arguments: &[&str], input: &str) -> (Result<String, String>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_terrace"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/import")).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [printed, reported] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (if output.status.success() { Ok(printed) } else { Err(reported.clone()) }, reported)
}

fn import(dump: &str) -> Result<String, String> {
    terrace(&["dialect", "import", "-"], dump).0
}

#[test]
fn a_dump_becomes_a_concise_file_and_a_report() {
    let (file, report) = terrace(&["dialect", "import", "toy.json"], "");
    expect_file!["toy.irdl"].assert_eq(&file.unwrap());
    expect![[r#"
        imported 'toy': 4 ops, 2 types, 1 attributes
        8 hooks stand for C++: InferType, Marks, MemoryEffects, Primed, RegionBranch, isWet, parsePipeType, verifyPumpOp
    "#]]
    .assert_eq(&report);
}

const PROGRAM: &str = r#"module {
  func.func @f(%arg0: !toy.tank<litres = 5>, %arg1: tensor<4xi16>) -> !toy.pipe<2x? -> [up]> {
    %0 = toy.pump %arg0, %arg1 at <fast> {strokes = 2 : i32} : <litres = 5>, tensor<4xi16>
    toy.cycle {
      %2 = toy.pump %arg0, %arg1 : <litres = 5>, tensor<4xi16>
    }
    %1 = "toy.drain"(%0) : (i16) -> !toy.pipe<2x? -> [up]>
    return %1 : !toy.pipe<2x? -> [up]>
  }
}
"#;

#[test]
fn the_file_works_without_its_hooks() {
    let passes = ["--canonicalize", "--cse", "--sccp", "--inline", "--loop-invariant-code-motion"];
    let (printed, reported) = terrace(&[&["opt", "--irdl-file=toy.irdl"], &passes[..]].concat(), PROGRAM);
    assert_eq!(printed.unwrap().trim_end(), PROGRAM.trim_end());
    assert_eq!(reported.matches("warning: ").count(), 1);
}

#[test]
fn translated_constraints_are_checked() {
    let refusal = |old, new| terrace(&["opt", "--irdl-file=toy.irdl"], &PROGRAM.replace(old, new)).0.unwrap_err();
    assert!(refusal("4xi16", "4x4xi16").contains("operand 'levels' must be"));
    assert!(refusal("strokes = 2", "strokes = 0").contains("attribute 'strokes' must be"));
}

#[test]
fn a_built_in_name_needs_another() {
    let dump = DUMP.replace("\"name\": \"toy\"", "\"name\": \"arith\"");
    assert!(terrace(&["dialect", "import", "-"], &dump).1.contains("needs --rename"));
    let renamed = terrace(&["dialect", "import", "-", "--rename", "mine"], &dump).0.unwrap();
    assert!(renamed.contains("irdl.Dialect mine {"));
}

#[test]
fn a_format_that_does_not_load_becomes_a_hook() {
    assert!(import(&DUMP.replace(" `,` type($levels)", "")).unwrap().contains("irdl.Syntax parsePumpOp"));
}

#[test]
fn bad_dumps_are_errors() {
    assert!(import("{").unwrap_err().contains("it is not JSON"));
    assert!(import("[]").unwrap_err().contains("llvm-tblgen --dump-json"));
    assert!(import(r#"{"!instanceof": {}}"#).unwrap_err().contains("it defines no dialect"));
    let mut dump: serde_json::Value = serde_json::from_str(DUMP).unwrap();
    let predicate = dump["Toy_Level"]["predicate"].clone();
    dump[predicate["def"].as_str().unwrap()]["children"][0] = predicate.clone();
    assert!(import(&dump.to_string()).unwrap_err().contains("refer to themselves"));
}

//! Reproducers, and the reducer.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const TERRACE: &str = env!("CARGO_BIN_EXE_terrace");

/// `--convert-scf-to-cf` is harmless to it, but `--one-shot-bufferize` refuses the unknown op on a tensor.
const PROGRAM: &str = r#"
func.func private @helper(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}
func.func @main(%n: index, %x: i32, %flag: i1, %t: tensor<4xi32>) -> i32 attributes {user.note} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %x) -> i32 {
    %0 = func.call @helper(%acc) : (i32) -> i32
    %1 = scf.if %flag -> i32 {
      scf.yield %0 : i32
    } else {
      %2 = "user.trouble"(%t) : (tensor<4xi32>) -> i32
      scf.yield %2 : i32
    }
    scf.yield %1 : i32
  }
  cf.cond_br %flag, ^left, ^right
^left:
  return %sum : i32
^right:
  return %x : i32
}
"#;

fn folder_with_program(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("input.mlir"), PROGRAM).unwrap();
    folder
}

fn terrace(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(TERRACE).args(arguments).arg("--allow-unregistered-dialect").current_dir(folder).output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

#[test]
fn a_reproducer_repeats_the_failure() {
    let folder = folder_with_program("reproducer");
    let failing =
        ["opt", "input.mlir", "--inline", "--one-shot-bufferize", "--mlir-pass-pipeline-crash-reproducer=crash.mlir"];
    for is_local in [false, true] {
        let flag = format!("--mlir-pass-pipeline-local-reproducer={is_local}");
        let first = terrace(&folder, &[&failing[..], &[&flag]].concat());
        let reproducer = fs::read_to_string(folder.join("crash.mlir")).unwrap();
        assert_eq!([reproducer.contains("(inline"), reproducer.contains("call @helper")], [!is_local; 2]);
        let again = terrace(&folder, &["opt", "crash.mlir", "--run-reproducer"]);
        assert_eq!((first.status.code(), again.status.code()), (Some(1), Some(1)));
        assert_eq!(text(&first.stderr).lines().next(), text(&again.stderr).lines().next());
    }
}

#[test]
fn a_run_that_succeeds_leaves_a_reproducer_only_on_request() {
    let folder = folder_with_program("no-failure");
    let flags = ["--mlir-pass-pipeline-crash-reproducer=crash.mlir", "--mlir-generate-reproducer=always.mlir"];
    let direct = terrace(&folder, &[&["opt", "input.mlir", "--convert-scf-to-cf"], &flags[..]].concat());
    assert!(direct.status.success() && !folder.join("crash.mlir").exists());
    assert_eq!(text(&terrace(&folder, &["opt", "always.mlir", "--run-reproducer"]).stdout), text(&direct.stdout));
    assert!(
        text(&terrace(&folder, &["opt", "input.mlir", "--run-reproducer"]).stderr).contains("this is no reproducer")
    );
}

#[test]
fn reducing_keeps_only_what_fails() {
    let folder = folder_with_program("reduce");
    let failing = format!("'{TERRACE}' opt --allow-unregistered-dialect --one-shot-bufferize");
    // Success and failure can each mean that a candidate is interesting.
    for test in [format!("{failing} %s 2>&1 | grep -q user.trouble"), failing] {
        let reduced = terrace(&folder, &["reduce", "input.mlir", "--test", &test]);
        let expected = "module {
  func.func @main(%arg0: tensor<4xi32>) {
    %0 = \"user.trouble\"(%arg0) : (tensor<4xi32>) -> i32
    return
  }
}";
        assert_eq!(text(&reduced.stdout).trim(), expected, "{}", text(&reduced.stderr));
    }
}

#[test]
fn a_test_that_tells_nothing_apart_is_refused() {
    let refused = terrace(&folder_with_program("blind"), &["reduce", "input.mlir", "--test", "true"]);
    assert!(!refused.status.success() && text(&refused.stderr).contains("the same way on an empty module"));
}

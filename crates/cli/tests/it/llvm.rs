//! LLVM's tools accept what `terrace translate` writes, and running it prints what the interpreter does.
//!
//! These need LLVM 22 and MLIR's runner libraries, so they run only with `--ignored`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const TERRACE: &str = env!("CARGO_BIN_EXE_terrace");

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/files/llvm")
}

/// What `program` prints for `input`, which must be neither an error nor a warning.
fn pipe(program: &str, arguments: &[&str], input: &str) -> String {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{program}: {error}"));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && complaint.is_empty(), "{program} {arguments:?}: {}: {complaint}", output.status);
    String::from_utf8(output.stdout).unwrap()
}

fn translate(text: &str) -> String {
    pipe(TERRACE, &["translate", "--mlir-to-llvmir"], text)
}

fn run_lowered(text: &str, lowering: &str) -> String {
    let start = "define i32 @start() {\n  call void @main()\n  ret i32 0\n}\n";
    let llvm_ir = translate(&pipe(TERRACE, &["opt", lowering, "--mlir-print-debuginfo"], text)) + start;
    let libraries = pipe("llvm-config-22", &["--libdir"], "");
    let [half, plain, memrefs] = ["float16", "c_runner", "runner"]
        .map(|name| format!("--dlopen={}/libmlir_{name}_utils.so.22.1", libraries.trim()));
    pipe("lli-22", &["--entry-function=start", &half, &plain, &memrefs], &llvm_ir)
}

/// Whether two outputs have the same words, and numbers that differ in their last digit at most.
fn agree(expected: &str, got: &str) -> bool {
    let near = |(want, have): (&str, &str)| {
        let numbers =
            [want, have].map(|word| word.trim_end_matches(',').parse::<f64>().ok().filter(|_| want.contains('.')));
        want.replace("-nan", "nan") == have.replace("-nan", "nan")
            || matches!(numbers, [Some(want), Some(have)] if (want - have).abs() <= 2e-5 * want.abs())
    };
    let [expected, got] = [expected, got].map(str::split_whitespace);
    expected.clone().count() == got.clone().count() && expected.zip(got).all(near)
}

#[test]
#[ignore = "needs lli-22"]
fn lowered_programs_print_what_the_interpreter_does() {
    let files = folder().join("programs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<PathBuf> = files.filter(|path| path.extension().is_some_and(|kind| kind == "mlir")).collect();
    assert!(!programs.is_empty());
    for path in programs {
        let [text, expected] =
            [path.clone(), path.with_extension("out")].map(|file| std::fs::read_to_string(file).unwrap());
        for lowering in ["--lower-to-llvm", "--lower-to-llvm=use-aligned-alloc"] {
            let got = run_lowered(&text, lowering);
            assert!(agree(&expected, &got), "{} prints under {lowering}:\n{got}", path.display());
        }
    }
}

#[test]
#[ignore = "needs lli-22"]
fn a_library_reads_a_descriptor_through_the_c_interface() {
    let text = r#"
        func.func private @printMemrefShapeF32(memref<*xf32>) attributes {llvm.emit_c_interface}
        func.func @main() {
          %buffer = memref.alloca() : memref<2x3xf32>
          %any = memref.cast %buffer : memref<2x3xf32> to memref<*xf32>
          call @printMemrefShapeF32(%any) : (memref<*xf32>) -> ()
          return
        }"#;
    let printed = run_lowered(text, "--lower-to-llvm");
    assert!(printed.contains("rank = 2 offset = 0 sizes = [2, 3] strides = [3, 1]"), "{printed}");
}

#[test]
#[ignore = "needs llvm-as-22"]
fn llvm_accepts_the_translations() {
    for name in ["translate-instructions.mlir", "translate-symbols.mlir"] {
        pipe("llvm-as-22", &["--disable-output"], &translate(&std::fs::read_to_string(folder().join(name)).unwrap()));
    }
}

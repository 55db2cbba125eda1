//! `terrace compile`, and running what it writes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A folder of its own for one test.
struct Folder(PathBuf);

impl Folder {
    fn new(name: &str) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.join(name), contents).unwrap();
    }

    /// Standard output and then standard error.
    fn terrace(&self, line: &str) -> String {
        let output =
            Command::new(env!("CARGO_BIN_EXE_terrace")).args(line.split(' ')).current_dir(&self.0).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(text.contains("error: ").into()), "{text}");
        text
    }
}

/// A product with weights that are large enough to be mapped, and an op that has only reference semantics.
fn classifier() -> String {
    let weights: Vec<String> = (0..2)
        .map(|row| format!("{:?}", Vec::from_iter((0..1024).map(|at| ((at * (7 + row)) % 1031) as f32 / 64.0))))
        .collect();
    format!(
        "func.func @main(%x: tensor<1x2xf32>, %bias: f32) -> tensor<1x1024xf32> {{
          %weights = arith.constant dense<[{}]> : tensor<2x1024xf32>
          %wide = arith.extf %bias : f32 to f128
          %square = arith.mulf %wide, %wide : f128
          %narrow = arith.truncf %square : f128 to f32
          %start = tensor.splat %narrow : tensor<1x1024xf32>
          %0 = linalg.matmul ins(%x, %weights : tensor<1x2xf32>, tensor<2x1024xf32>) outs(%start : tensor<1x1024xf32>) -> tensor<1x1024xf32>
          return %0 : tensor<1x1024xf32>
        }}",
        weights.join(", ")
    )
}

const INPUTS: &str = "--input 1x2xf32=64,0 --input f32=3";

fn compiled_classifier(name: &str) -> Folder {
    let folder = Folder::new(name);
    folder.write("model.mlir", classifier());
    assert_eq!(folder.terrace("compile model.mlir -o model.trc"), "");
    folder
}

#[test]
fn a_model_file_computes_what_its_program_does() {
    let folder = compiled_classifier("model-file");
    let expected = folder.terrace(&format!("run model.mlir {INPUTS} --interpret"));
    assert!(expected.starts_with("1x1024xf32=9.0,16.0,23.0,"));
    assert_eq!(folder.terrace(&format!("run model.trc {INPUTS}")), expected);

    folder.write(
        "identity.mlir",
        "func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> { return %x : tensor<?x?xf32> }",
    );
    assert_eq!(folder.terrace(&format!("run model.trc {INPUTS} --output y.npy")), "");
    assert_eq!(folder.terrace("run identity.mlir --input y.npy"), expected);

    let timing: serde_json::Value = folder.terrace(&format!("run model.trc {INPUTS} --bench")).parse().unwrap();
    assert!(timing["compile_s"].as_f64() > Some(0.0) && timing["run_ms"].as_f64() > Some(0.0));
    assert_eq!(
        folder.terrace("run model.trc --input 2xf32=0 --input f32=3"),
        "model.mlir:1:1: error: 'func.func' op takes 1x2xf32 as input #0, but is given 2xf32\n"
    );
    assert_eq!(
        folder.terrace("run model.trc -e main"),
        "terrace run: error: '-e' cannot be used with a compiled model\n"
    );
}

#[test]
fn the_best_classes_are_listed() {
    let folder = compiled_classifier("classes");
    folder.write("labels.txt", (0..1024).map(|class| format!("class {class}\n")).collect::<String>());
    let listed = folder.terrace(&format!("run model.trc {INPUTS} --top 2 --labels labels.txt"));
    assert_eq!(listed, " 63.31%   589  class 589\n 23.29%   147  class 147\n");
    folder.write("labels.txt", "only\n");
    let refused = folder.terrace(&format!("run model.trc {INPUTS} --top 2 --labels labels.txt"));
    assert_eq!(refused, "terrace run: error: the result has 1024 classes, but there are 1 labels\n");
}

#[test]
fn code_that_cannot_run_is_compiled_again() {
    let folder = compiled_classifier("recompiling");
    let (file, run) = (fs::read(folder.0.join("model.trc")).unwrap(), format!("run model.trc {INPUTS} --top 1"));
    let expected = folder.terrace(&run);
    let place = |text: &str| file.windows(text.len()).rposition(|window| window == text.as_bytes()).unwrap();
    let changes = [
        (place("\"format_version\":") + 17, "(format 9), and this is"),
        (place("\"features\":[\"") + 13, "which this machine lacks"),
        (place("{\"format_version\"") - 20, "its native code is damaged"),
    ];
    for (position, reason) in changes {
        folder.write("model.trc", [&file[..position], b"9", &file[position + 1..]].concat());
        let text = folder.terrace(&run);
        let note = text.strip_prefix(&expected).unwrap();
        assert!(
            note.starts_with("terrace run: note: compiling 'model.trc' again, since ") && note.contains(reason),
            "{note}"
        );
    }
    for end in [8, 5000, file.len() - 1] {
        folder.write("model.trc", &file[..end]);
        assert_eq!(folder.terrace(&run), "error: cannot load 'model.trc': it is truncated or damaged\n");
    }
}

#[test]
fn a_constant_that_is_used_in_place_cannot_be_written() {
    let folder = Folder::new("constant");
    let program = format!(
        "memref.global constant @table : memref<2000xi32> = dense<{:?}>
         func.func @main(%i: index) {{
           %table = memref.get_global @table : memref<2000xi32>
           %old = memref.load %table[%i] : memref<2000xi32>
           vector.print %old : i32
           memref.store %old, %table[%i] : memref<2000xi32>
           return
         }}",
        Vec::from_iter(0..2000)
    );
    folder.write("table.mlir", program);
    assert_eq!(folder.terrace("compile table.mlir -o table.trc"), "");
    let expected = "1999\ntable.mlir:6:12: error: 'memref.store' op writes to a constant global\n";
    assert_eq!(folder.terrace("run table.trc --input index=1999"), expected);
}

#[test]
#[cfg(target_os = "linux")]
fn c_calls_an_object_file() {
    if Command::new("cc").arg("--version").output().is_err() {
        return eprintln!("skipped: there is no C compiler");
    }
    let (folder, sources) = (Folder::new("object"), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/foreign"));
    folder.write("scale.mlir", fs::read(sources.join("scale.mlir")).unwrap());
    assert_eq!(folder.terrace("compile scale.mlir --emit=object -o scale.o"), "");

    let built =
        Command::new(env!("CARGO")).args(["build", "-p", "terrace-c", "--message-format=json"]).output().unwrap();
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<serde_json::Value>().flatten();
    let mut libraries = messages.filter(|message| message["target"]["name"] == "terrace_c");
    let library = libraries.find_map(|message| Some(message["filenames"][0].as_str()?.to_owned())).unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I.", "-o", "main"]).arg(sources.join("main.c"));
    let linked = cc.args(["scale.o", &library, "-lm", "-lpthread", "-ldl"]).current_dir(&folder.0).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&linked.stderr), "");

    let printed = Command::new(folder.0.join("main")).output().unwrap().stdout;
    let expected = "1.5 16 25 10\n1 16 25 20\n0.5 16 25 30\nscale.mlir:10:3: 'cf.assert' op failed: it is empty\n";
    assert_eq!(String::from_utf8_lossy(&printed), expected);
}

//! The application, on a model as text and as a compiled file.

use std::fs::File;
use std::io::Write;
use std::process::{Command, Stdio};

use terrace::ir::Ir;
use terrace::run::{CompileOptions, ModelFile, find_entry};

const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/compass.mlir");

fn classify(model: &str, lines: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_classify"));
    command.arg(model).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn text_and_a_compiled_file_classify_alike() {
    let compiled = concat!(env!("CARGO_TARGET_TMPDIR"), "/compass.trc");
    let mut ir = Ir::new(terrace::default_context());
    let module = terrace::read_file(&mut ir, MODEL).unwrap();
    let entry = find_entry(&ir, module, None).unwrap();
    let file = ModelFile::compile(&mut ir, entry, &CompileOptions::default()).unwrap();
    file.write_to(&mut File::create(compiled).unwrap()).unwrap();

    for model in [MODEL, compiled] {
        assert_eq!(classify(model, "2 0\n0 -1\n"), "class 0: 0.776\nclass 3: 0.534\n");
    }
}

#[test]
fn a_line_of_the_wrong_length_is_an_error() {
    let text = classify(MODEL, "1 2 3\n");
    assert!(text.contains("'2xf32' takes 8 bytes") && !text.contains("class"), "{text}");
}

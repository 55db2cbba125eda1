//! Runs each `.mlir` file under `tests/files`, and compares what it prints with the `.out` file beside it.
//!
//! A file starts with one or more lines such as `// RUN: opt --cse`. The file's name is added as the last argument,
//! or stands where `%s` does. `UPDATE_EXPECT=1` rewrites the `.out` files, and `FILTER=text` runs only the files whose
//! path contains that text. A file with no `RUN` line must be named by another file of its folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

#[test]
fn files_print_what_is_expected() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/files").canonicalize().unwrap();
    let filter = std::env::var("FILTER").unwrap_or_default();
    let mut files = mlir_files(&root);
    files.retain(|file| file.strip_prefix(&root).unwrap().to_string_lossy().contains(&filter));
    files.retain(|file| cfg!(feature = "jit") || !file.starts_with(root.join("run")));
    assert!(!files.is_empty(), "no file under {} matches '{filter}'", root.display());
    let failed: Vec<_> = files.iter().filter(|file| std::panic::catch_unwind(|| check(file)).is_err()).collect();
    assert!(failed.is_empty(), "{} of {} files failed: {failed:#?}", failed.len(), files.len());
}

fn mlir_files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let files = paths.into_iter().flat_map(|path| if path.is_dir() { mlir_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "mlir")).collect()
}

fn read(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()
}

fn check(file: &Path) {
    let (folder, name, text) = (file.parent().unwrap(), file.file_name().unwrap().to_str().unwrap(), read(file));
    let commands: Vec<&str> = text.lines().map_while(|line| line.strip_prefix("// RUN:")).map(str::trim).collect();
    let transcript = match commands[..] {
        [] => {
            let is_named = mlir_files(folder).iter().any(|other| other != file && read(other).contains(name));
            return assert!(is_named, "{} does not start with a '// RUN:' line", file.display());
        }
        [command] => run(command, folder, name),
        _ => commands.iter().map(|command| format!("// RUN: {command}\n{}", run(command, folder, name))).collect(),
    };
    expect_test::expect_file![file.with_extension("out")].assert_eq(&transcript);
}

/// Standard output, then standard error and the exit code if there is anything to say about them.
fn run(command: &str, folder: &Path, name: &str) -> String {
    let line = if command.contains("%s") { command.replace("%s", name) } else { format!("{command} {name}") };
    let mut terrace = Command::new(env!("CARGO_BIN_EXE_terrace"));
    terrace.args(words(&line)).current_dir(folder).env_remove("RUST_BACKTRACE").stdin(Stdio::null());
    let output = terrace.output().unwrap();
    let mut transcript = String::from_utf8_lossy(&output.stdout).into_owned();
    if !output.stderr.is_empty() {
        transcript += &format!("--- stderr\n{}", String::from_utf8_lossy(&output.stderr));
    }
    let code = output.status.code().unwrap_or_else(|| panic!("'terrace {line}' was killed: {transcript}"));
    assert!(!transcript.contains("internal error:") && !transcript.contains("' panicked:"), "{line}: {transcript}");
    if code == 0 { transcript } else { format!("{transcript}--- exit code {code}\n") }
}

/// Splits at the spaces outside quotes, and drops the quotes, as a shell does.
fn words(line: &str) -> Vec<String> {
    let (mut words, mut quote) = (vec![String::new()], None);
    for c in line.chars() {
        match (c, quote) {
            ('"' | '\'', None) => quote = Some(c),
            (_, Some(open)) if c == open => quote = None,
            (' ', None) => words.push(String::new()),
            _ => words.last_mut().unwrap().push(c),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

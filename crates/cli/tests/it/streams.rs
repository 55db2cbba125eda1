//! Where `opt` reads from and writes to, and what it leaves behind when that fails.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

const EMPTY: &str = "module {\n}\n\n";

fn new_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("streams").join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn opt_with(folder: &Path, arguments: &[&str], input: &str, stdout: impl Into<Stdio>) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_terrace-opt"));
    command.args(arguments).current_dir(folder).stdin(Stdio::piped()).stdout(stdout).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

fn opt(folder: &Path, arguments: &[&str], input: &str) -> Output {
    opt_with(folder, arguments, input, Stdio::piped())
}

fn error_of(output: Output) -> String {
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn bytecode_is_written_and_recognised() {
    let (folder, text) = (new_folder("bytecode"), "module @kept {\n}\n\n");
    for version in [0, 6] {
        let flag = format!("--emit-bytecode-version={version}");
        assert!(opt(&folder, &["--emit-bytecode", &flag, "-o", "out"], text).status.success());
        assert_eq!(fs::read(folder.join("out")).unwrap()[..5], [b'M', b'L', 0xEF, b'R', 2 * version + 1]);
        assert_eq!(opt(&folder, &["out", "--split-input-file=kept"], "").stdout, text.as_bytes());
    }
    assert!(error_of(opt(&folder, &["--emit-bytecode-version=1"], "")).contains("needs '--emit-bytecode'"));
    assert!(error_of(opt(&folder, &["--emit-bytecode", "--emit-bytecode-version=7"], "")).contains("from 0 to 6"));
}

#[test]
fn an_existing_file_survives_failure() {
    let folder = new_folder("survives");
    fs::write(folder.join("out"), "precious").unwrap();
    let error = error_of(opt(&folder, &["-split-input-file", "-o", "out"], "module {}\n// -----\n%"));
    assert!(error.starts_with("<stdin>:3:1: error: "), "{error}");
    assert_eq!(fs::read_to_string(folder.join("out")).unwrap(), "precious");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn output_follows_links_and_keeps_permissions() {
    let folder = new_folder("links");
    fs::write(folder.join("old"), "a longer text than the new one").unwrap();
    fs::set_permissions(folder.join("old"), fs::Permissions::from_mode(0o640)).unwrap();
    for target in ["old", "new"] {
        let link = format!("to-{target}");
        symlink(target, folder.join(&link)).unwrap();
        assert!(opt(&folder, &["-o", &link], "").status.success());
        assert!(folder.join(link).is_symlink());
        assert_eq!(fs::read_to_string(folder.join(target)).unwrap(), EMPTY);
    }
    assert_eq!(fs::metadata(folder.join("old")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(opt(&folder, &["-o=/dev/stdout"], "").stdout, EMPTY.as_bytes());
}

#[test]
fn a_large_file_can_be_rewritten_in_place_and_quoted() {
    let (folder, padding) = (new_folder("large"), "// padding\n".repeat(300_000));
    fs::write(folder.join("good"), &padding).unwrap();
    assert!(opt(&folder, &["good", "-o", "good"], "").status.success());
    assert_eq!(fs::read_to_string(folder.join("good")).unwrap(), EMPTY);

    fs::write(folder.join("bad"), format!("func.func @public_declaration()\n{padding}")).unwrap();
    assert!(error_of(opt(&folder, &["bad"], "")).contains("1 | func.func @public_declaration()\n"));
}

#[test]
fn trouble_with_files_takes_one_line() {
    let folder = new_folder("trouble");
    for (arguments, problem) in [
        (&["absent.mlir"][..], "cannot read 'absent.mlir': no such file or directory"),
        (&["."], "cannot read '.': is a directory"),
        (&["-o", "absent/out"], "cannot write 'absent/out': no such file or directory"),
        (&["-o", "."], "cannot write '.': is a directory"),
    ] {
        assert_eq!(error_of(opt(&folder, arguments, "")), format!("terrace opt: error: {problem}\n"));
    }
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    // Longer than a pipe holds, in case a process that another test is starting has the reading end for a moment.
    let long = format!("module attributes {{a.b = \"{}\"}} {{}}", "x".repeat(1 << 20));
    assert_eq!(
        error_of(opt_with(&folder, &[], &long, writer)),
        "terrace opt: error: cannot write '<stdout>': broken pipe\n"
    );
}

#[test]
fn an_excerpt_of_a_huge_line_is_short() {
    let text = format!("module attributes {{a.b = \"{0}\", ?, c.d = \"{0}\"}} {{}}", "é".repeat(50_000));
    let error = error_of(opt(&new_folder("huge"), &[], &text));
    assert!(error.len() < 600 && error.contains(", ?, c.d") && error.contains('^'), "{error}");
}

#[test]
fn line_endings_and_a_byte_order_mark_make_no_difference() {
    let (folder, clean) =
        (new_folder("endings"), "// expected-error @below {{}}\nfunc.func @f()\n// -----\nmodule {}\n");
    let messy = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"));
    let [clean, messy] = [clean, &messy].map(|text| opt(&folder, &["-split-input-file", "-verify-diagnostics"], text));
    assert!(clean.status.success());
    assert_eq!(clean, messy);
}

#[test]
fn reports_and_listings_name_their_subjects() {
    let folder = new_folder("listings");
    let timing = String::from_utf8(opt(&folder, &["--cse", "--mlir-timing"], "").stderr).unwrap();
    assert!(
        ["Parser", "  CSE", "Output", "Total"].iter().all(|row| timing.contains(&format!("%)  {row}\n"))),
        "{timing}"
    );
    for (flag, wanted) in
        [("--help", "Examples:"), ("--list-passes", "max-iterations"), ("--show-dialects", ",builtin,")]
    {
        let output = opt(&folder, &[flag], "");
        assert!(output.status.success() && String::from_utf8(output.stdout).unwrap().contains(wanted), "{flag}");
    }
}

//! Completing commands and flags in bash.

use std::path::Path;
use std::process::Command;

fn complete(words: &str) -> String {
    let folder = Path::new(env!("CARGO_BIN_EXE_terrace")).parent().unwrap().display();
    let script = format!(
        "PATH=\"{folder}:$PATH\"; eval \"$(terrace completions bash)\"
         COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _terrace; echo \"${{COMPREPLY[@]}}\""
    );
    let output = Command::new("bash").args(["-c", &script]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().into()
}

#[test]
fn bash_completes_commands_flags_and_passes() {
    assert_eq!(complete("terrace val"), "validate");
    assert_eq!(complete("terrace run --check-l"), "--check-leaks");
    assert_eq!(complete("terrace opt input.mlir --kernel-fu"), "--kernel-fuse");
    assert_eq!(complete("terrace opt inp"), "");
}

//! The `completions` command. Its scripts read the flags from `--help`, so they suit any version.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use terrace::driver::{CommandLine, Stop, print_to_stdout, run_command};

const USAGE: &str = "Prints a script that completes commands and flags in bash, zsh or fish.

Usage: terrace completions SHELL

Examples:
  source <(terrace completions bash)
  terrace completions fish > ~/.config/fish/completions/terrace.fish";

const BASH: &str = include_str!("terrace.bash");

pub(crate) fn command(arguments: Vec<OsString>) -> ExitCode {
    run_command("terrace completions", || {
        let mut shell: Option<PathBuf> = None;
        let mut flags = CommandLine::new(USAGE);
        flags.file(&mut shell);
        flags.parse(arguments)?;
        match shell.unwrap_or_default().to_string_lossy().as_ref() {
            "bash" => print_to_stdout(BASH),
            "zsh" => print_to_stdout(&format!("autoload -U bashcompinit && bashcompinit\n{BASH}")),
            "fish" => print_to_stdout(include_str!("terrace.fish")),
            other => Err(Stop::Error(format!("expected bash, zsh or fish, not '{other}'"))),
        }
    })
}

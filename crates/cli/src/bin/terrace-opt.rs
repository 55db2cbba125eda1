//! `terrace opt` under a name of its own, for where `mlir-opt` stood.
//!
//! It hands over to the `terrace` beside it, so that the compiler is linked and installed once.

use std::env;
use std::io::Result;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let terrace = env::current_exe().map(|own| own.with_file_name(format!("terrace{}", env::consts::EXE_SUFFIX)));
    terrace.and_then(|terrace| hand_over(Command::new(terrace).arg("opt").args(env::args_os().skip(1)))).unwrap_or_else(
        |error| {
            eprintln!("terrace-opt: error: cannot start the 'terrace' that belongs beside it: {error}");
            ExitCode::FAILURE
        },
    )
}

#[cfg(unix)]
fn hand_over(command: &mut Command) -> Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> Result<ExitCode> {
    Ok(if command.status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

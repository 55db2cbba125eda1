//! The `translate` command.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::default_context;
use crate::driver::{CommandLine, InputOptions, Output, Stop, run_command};

const USAGE: &str = "Writes a module of the llvm dialect as LLVM IR, with its locations as line tables.

Usage: terrace translate --mlir-to-llvmir [FILE] [OPTIONS]

Example:
  terrace opt input.mlir --lower-to-llvm --mlir-print-debuginfo | terrace translate --mlir-to-llvmir -o input.ll";

/// Does what `terrace translate` does with `arguments`. It is meant to be the whole of `main`.
pub fn command(arguments: Vec<OsString>) -> ExitCode {
    run_command("terrace translate", || {
        let (mut options, mut path, mut to_llvm) = (InputOptions::default(), PathBuf::from("-"), false);
        let mut flags = CommandLine::new(USAGE);
        flags.switch("mlir-to-llvmir", "Write the text of LLVM IR", &mut to_llvm);
        flags.text("o", "FILE", "Write to FILE, which stays as it was on failure", |given| path = given.into());
        options.declare(&mut flags);
        flags.parse(arguments)?;
        if !to_llvm {
            return Err(Stop::Error("no translation is chosen: pass '--mlir-to-llvmir'".into()));
        }
        let input = options.open(default_context())?;
        let (ir, module) = input.load()?;
        let text = terrace_llvm_export::to_llvm_ir(&ir, module).map_err(|error| {
            input.reporter().report(&error);
            Stop::Reported
        })?;
        let mut output = Output::new(path);
        output.write_with(|out| out.write_all(text.as_bytes()))?;
        output.commit()
    })
}

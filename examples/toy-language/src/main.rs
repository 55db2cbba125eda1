//! `frac FILE [--emit]`: compiles a little language of exact fractions to native code, and runs it.
//!
//! The source becomes a tree (`syntax`), then ops of a dialect of its own (`dialect`, `emit`). Built-in passes optimise
//! those, and a conversion turns them into integer arithmetic (`lower`). `--emit` prints the optimised ops instead.

mod dialect;
mod emit;
mod lower;
mod syntax;

use std::process::ExitCode;

use terrace::ir::{Location, verify};
use terrace::passes::{PassManager, Pipeline};
use terrace::prelude::*;
use terrace::run::{CompileOptions, Runner};
use terrace::text::{PrintOptions, print_to_string};

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut reporter = terrace::Reporter::new();
    let outcome = match &arguments[..] {
        [file] => read(file, &mut reporter).and_then(|(ir, module)| run(ir, module)),
        [file, flag] if flag == "--emit" => read(file, &mut reporter)
            .map(|(ir, module)| print!("{}", print_to_string(&ir, module, &PrintOptions::default()))),
        _ => Err(unlocated("usage: frac FILE [--emit]")),
    };
    outcome.inspect_err(|error| reporter.report(error)).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn unlocated(message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Location::unknown(), message)
}

/// The optimised module of `file`.
fn read(file: &str, reporter: &mut terrace::Reporter) -> Result<(Ir, Op), Diagnostic> {
    let text = std::fs::read_to_string(file).map_err(|error| unlocated(format!("cannot read '{file}': {error}")))?;
    reporter.add_text(file, &text);
    let mut ir = Ir::new(dialect::context()?);
    let module = emit::emit(&mut Rewriter::new(&mut ir), &syntax::parse(file, &text)?)?;
    verify(&ir, module)?;
    run_passes(&mut ir, module, "inline,canonicalize,cse,symbol-dce")?;
    Ok((ir, module))
}

fn run(mut ir: Ir, module: Op) -> Result<(), Diagnostic> {
    run_passes(&mut ir, module, "lower-frac,canonicalize")?;
    Runner::compiled(CompileOptions::default()).run(&mut ir, module, &[], &mut std::io::stdout()).map(|_| ())
}

fn run_passes(ir: &mut Ir, module: Op, names: &str) -> Result<(), Diagnostic> {
    let mut passes = terrace::default_passes();
    passes.add("lower-frac", "Turn each fraction into two integers", lower::lower);
    let pipeline = Pipeline::parse(&format!("builtin.module({names})"), &passes).map_err(unlocated)?;
    PassManager::new().run(&pipeline, ir, module)
}

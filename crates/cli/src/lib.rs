//! The `terrace` command, which hands over to a subcommand. It is a library so that the Python package can offer it.

mod completions;

use std::ffi::OsString;
use std::process::ExitCode;

use terrace::commands;
use terrace::driver::{CommandLine, Stop, run_command};
use terrace::ir::did_you_mean;

struct Subcommand {
    name: &'static str,
    summary: &'static str,
    /// Is given the arguments after the name.
    run: fn(Vec<OsString>) -> ExitCode,
}

const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        name: "opt",
        summary: "Read MLIR, verify it, run passes on it and print it",
        run: |arguments| terrace::Opt::new("terrace opt").run(arguments),
    },
    Subcommand {
        name: "dialect",
        summary: "Check, lower, document, count or import the definitions of dialects",
        run: commands::dialect,
    },
    Subcommand {
        name: "run",
        summary: "Compile a program to native code and run it, or interpret it",
        run: commands::run,
    },
    Subcommand {
        name: "validate",
        summary: "Check that a changed program does what the original does",
        run: commands::validate,
    },
    Subcommand {
        name: "reduce",
        summary: "Shrink a program while a command still finds it interesting",
        run: commands::reduce,
    },
    #[cfg(feature = "jit")]
    Subcommand {
        name: "compile",
        summary: "Compile a program to a model file for 'run', or to an object file",
        run: commands::compile,
    },
    Subcommand { name: "translate", summary: "Write the llvm dialect as LLVM IR", run: commands::translate },
    Subcommand { name: "lsp", summary: "Serve an editor, for .mlir and .irdl files", run: terrace_lsp::command },
    Subcommand {
        name: "completions",
        summary: "Print a script that completes commands in a shell",
        run: completions::command,
    },
];

/// Does what `terrace` does with the `arguments` after its name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let mut arguments = arguments.into_iter();
    let first = arguments.next().unwrap_or_else(|| "--help".into());
    match SUBCOMMANDS.iter().find(|subcommand| first == subcommand.name) {
        Some(subcommand) => (subcommand.run)(arguments.collect()),
        None => run_command("terrace", || explain(&first.to_string_lossy())),
    }
}

/// Answers a first argument that is no subcommand.
fn explain(argument: &str) -> Result<(), Stop> {
    if argument.starts_with('-') {
        CommandLine::new(usage()).parse([argument.into()])?;
    }
    let names: Vec<&str> = SUBCOMMANDS.iter().map(|subcommand| subcommand.name).collect();
    let suggestion = Some(did_you_mean(argument, &names)).filter(|suggestion| !suggestion.is_empty());
    let advice = suggestion.unwrap_or_else(|| format!("; the commands are {}", names.join(", ")));
    Err(Stop::Error(format!("unknown command '{argument}'{advice}")))
}

fn usage() -> String {
    let line = |subcommand: &Subcommand| format!("  {:13}{}\n", subcommand.name, subcommand.summary);
    format!(
        "Terrace reads, transforms and runs MLIR.

Usage: terrace COMMAND [FILE] [OPTIONS]

Commands:
{}
Example:
  terrace opt input.mlir --canonicalize --cse

'terrace COMMAND --help' lists a command's options.",
        SUBCOMMANDS.iter().map(line).collect::<String>()
    )
}

//! The `run` command.

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use terrace_interfaces::Scalar;
use terrace_interpreter::{Limits, number_kind};
use terrace_ir::{Diagnostic, Ir, Op, Type};
use terrace_runtime::{NumberKind, scientific};

use super::entry::signature;
use super::{Runner, find_entry};
use crate::default_context;
use crate::driver::{CommandLine, InputOptions, Stop, run_command};

const USAGE: &str = "Compiles a function and what it reaches to native code, and runs it.

Usage: terrace run [FILE] [OPTIONS]

Examples:
  terrace run examples/polynomial.mlir
  terrace run input.mlir -e test --interpret";

#[derive(Default)]
struct RunOptions {
    input: InputOptions,
    entry: Option<String>,
    unchecked: bool,
    shared_libraries: Vec<PathBuf>,
    interprets: bool,
    checks_leaks: bool,
    max_steps: Option<usize>,
}

/// Does what `terrace run` does with `arguments`. It is meant to be the whole of `main`.
pub fn command(arguments: Vec<OsString>) -> ExitCode {
    run_command("terrace run", || {
        let options = RunOptions::parse(arguments)?;
        let runner = options.runner()?;
        let input = options.input.open(default_context())?;
        let (mut ir, module) = input.load()?;
        let capacity = if io::stdout().is_terminal() { 0 } else { 64 << 10 };
        let mut out = BufWriter::with_capacity(capacity, io::stdout());
        let outcome = run_and_print(&runner, &mut ir, module, &mut out);
        out.flush().map_err(|error| Stop::io("write to", "standard output", &error))?;
        outcome.map_err(|error| {
            input.reporter().report(&error);
            Stop::Reported
        })
    })
}

impl RunOptions {
    fn parse(arguments: Vec<OsString>) -> Result<Self, Stop> {
        let mut this = Self::default();
        let mut flags = CommandLine::new(USAGE);
        this.input.declare(&mut flags);
        flags.text("e", "NAME", "Run the function NAME (default: main)", |name| this.entry = Some(name.into()));

        flags.section("Native code");
        flags.switch("unchecked", "Don't check memory accesses and divisions", &mut this.unchecked);
        flags.text(
            "shared-libs",
            "FILES",
            "Look for declared functions in these libraries, with commas between",
            |paths| this.shared_libraries.extend(paths.split(',').filter(|path| !path.is_empty()).map(PathBuf::from)),
        );

        flags.section("Interpreter");
        flags.switch(
            "interpret",
            "Use the reference interpreter, which reports undefined behaviour",
            &mut this.interprets,
        );
        flags.switch("check-leaks", "Fail if memory is never freed", &mut this.checks_leaks);
        flags.value("max-steps", "N", "Fail after running N ops", |steps| this.max_steps = Some(steps));
        flags.parse(arguments)?;
        Ok(this)
    }

    fn runner(&self) -> Result<Runner, Stop> {
        let (misplaced, problem) = match self.interprets {
            true => (
                [("unchecked", self.unchecked), ("shared-libs", !self.shared_libraries.is_empty())],
                "cannot be used with",
            ),
            false => ([("check-leaks", self.checks_leaks), ("max-steps", self.max_steps.is_some())], "needs"),
        };
        if let Some((flag, _)) = misplaced.into_iter().find(|&(_, is_given)| is_given) {
            return Err(Stop::Error(format!("'--{flag}' {problem} '--interpret'")));
        }
        let limits = self.max_steps.map_or(Limits::default(), |steps| Limits::default().with_steps(steps as u64));
        let runner =
            if self.interprets { Runner::interpreted_with(limits, self.checks_leaks) } else { self.native_runner()? };
        Ok(self.entry.iter().fold(runner, Runner::with_entry))
    }

    #[cfg(feature = "jit")]
    fn native_runner(&self) -> Result<Runner, Stop> {
        let options = super::CompileOptions::default().unchecked(self.unchecked);
        Ok(Runner::compiled(options.shared_libraries(self.shared_libraries.clone())))
    }

    #[cfg(not(feature = "jit"))]
    fn native_runner(&self) -> Result<Runner, Stop> {
        Err(Stop::Error("this build lacks the 'jit' feature, and so can only run programs with '--interpret'".into()))
    }
}

fn run_and_print(runner: &Runner, ir: &mut Ir, module: Op, out: &mut (dyn Write + Send)) -> Result<(), Diagnostic> {
    let entry = find_entry(ir, module, runner.entry.as_deref())?;
    let (types, location) = (signature(ir, entry).results(), entry.location(ir));
    for (result, &ty) in runner.run(ir, module, &[], out)?.iter().zip(types) {
        let text =
            result_text(result, ty).ok_or_else(|| Diagnostic::error(location, "the entry function returns poison"))?;
        writeln!(out, "{text}")
            .map_err(|error| Diagnostic::error(location, format!("cannot write the result: {error}")))?;
    }
    Ok(())
}

/// As mlir-runner prints a result.
fn result_text(result: &Scalar, ty: Type) -> Option<String> {
    Some(match result {
        Scalar::Int(value) => {
            value.display(ty.is_index() || matches!(number_kind(ty)?, NumberKind::Signed(_))).to_string()
        }
        Scalar::Float(value) => scientific(value.to_f64()),
        Scalar::Complex(real, imaginary) => {
            format!("({},{})", scientific(real.to_f64()), scientific(imaginary.to_f64()))
        }
        Scalar::Poison => return None,
    })
}

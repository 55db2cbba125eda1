//! The `run` command.

#[cfg(feature = "jit")]
mod native;

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use terrace_interpreter::Limits;
use terrace_ir::Diagnostic;
use terrace_runtime::{Tensor, TensorType, npy};

use super::classes::Ranking;
use super::entry::{signature, tensor_type};
use super::interpret::Interpretation;
use super::values::{print_result, read_input};
use super::{MODEL_MAGIC, find_entry};
use crate::default_context;
use crate::driver::{CommandLine, Input, InputOptions, Output, Progress, Stop, run_command};

const USAGE: &str =
    "Compiles a function and what it reaches to native code, and runs it. FILE may also be a compiled model.

Usage: terrace run [FILE] [OPTIONS]

Examples:
  terrace run examples/polynomial.mlir
  terrace run model.mlirbc --input x.npy --output y.npy --threads 2
  terrace run model.trc --input photo.npy --top 5 --labels labels.txt
  terrace run input.mlir -e test --input 2x2xf32=1,2,3,4 --interpret";

type Results = Result<Vec<Tensor<'static>>, Stop>;
type Out<'a> = &'a mut (dyn Write + Send);

#[derive(Default)]
struct RunOptions {
    input: InputOptions,
    entry: Option<String>,
    inputs: Vec<String>,
    outputs: Vec<PathBuf>,
    top: Option<usize>,
    labels: Option<PathBuf>,
    unchecked: bool,
    shared_libraries: Vec<PathBuf>,
    instructions: Option<String>,
    benches: bool,
    profiles: bool,
    prints_pipeline: bool,
    interprets: bool,
    checks_leaks: bool,
    max_steps: Option<usize>,
}

/// Does what `terrace run` does with `arguments`. It is meant to be the whole of `main`.
pub fn command(arguments: Vec<OsString>) -> ExitCode {
    run_command("terrace run", || {
        let options = RunOptions::parse(arguments)?;
        let capacity = if io::stdout().is_terminal() { 0 } else { 64 << 10 };
        let mut out = BufWriter::with_capacity(capacity, io::stdout());
        let outcome = options.run(&mut out);
        out.flush().map_err(unwritable).and(outcome)
    })
}

fn unwritable(error: io::Error) -> Stop {
    Stop::io("write to", "standard output", &error)
}

/// Fails if one of `flags` is given.
fn refuse(flags: &[(&str, bool)], problem: &str) -> Result<(), Stop> {
    flags.iter().find(|flag| flag.1).map_or(Ok(()), |(flag, _)| Err(Stop::Error(format!("'{flag}' {problem}"))))
}

/// Shows `error` after what has been printed.
fn report(input: &Input, error: &Diagnostic, out: Out) -> Stop {
    _ = out.flush();
    input.reporter().report(error);
    Stop::Reported
}

impl RunOptions {
    fn parse(arguments: Vec<OsString>) -> Result<Self, Stop> {
        let mut this = Self::default();
        let mut flags = CommandLine::new(USAGE);
        this.input.declare(&mut flags);
        flags.text("e", "NAME", "Run the function NAME (default: main)", |name| this.entry = Some(name.into()));

        flags.section("Arguments and results");
        flags.text("input", "VALUE", "The next argument: a .npy file, or as in 2x2xf32=1,2,3,4", |value| {
            this.inputs.push(value.into())
        });
        flags.text("output", "FILE", "Write the next result to a .npy file (default: print them)", |path| {
            this.outputs.push(path.into())
        });
        flags.value("top", "N", "Print the N best classes of a classifier", |count| this.top = Some(count));
        flags.text("labels", "FILE", "The name of each class, on a line of its own", |path| {
            this.labels = Some(path.into())
        });

        flags.section("Native code");
        flags.switch("unchecked", "Don't check memory accesses and divisions", &mut this.unchecked);
        flags.text(
            "shared-libs",
            "FILES",
            "Look for declared functions in these libraries, with commas between",
            |paths| this.shared_libraries.extend(paths.split(',').filter(|path| !path.is_empty()).map(PathBuf::from)),
        );
        flags.text("instructions", "SET", "Use no vectors wider than those of portable, avx2 or avx512", |set| {
            this.instructions = Some(set.into())
        });
        flags.switch("profile", "List the time of each kernel on standard error", &mut this.profiles);
        flags.switch("bench", "Print only the times of compiling and of a warm call, as JSON", &mut this.benches);
        flags.switch("print-pipeline", "Print the passes that lower the program, and stop", &mut this.prints_pipeline);

        flags.section("Interpreter");
        flags.switch(
            "interpret",
            "Use the reference interpreter, which reports undefined behaviour",
            &mut this.interprets,
        );
        flags.switch("check-leaks", "Fail if memory is never freed", &mut this.checks_leaks);
        flags.value("max-steps", "N", "Fail after running N ops", |steps| this.max_steps = Some(steps));
        flags.parse(arguments)?;
        this.check_combination().map(|()| this)
    }

    fn check_combination(&self) -> Result<(), Stop> {
        refuse(&[("--labels", self.labels.is_some() && self.top.is_none())], "needs '--top'")?;
        refuse(&[("--top", self.top == Some(0))], "must be at least 1")?;
        refuse(&[("--top", self.top.is_some() && self.benches)], "cannot be used with '--bench'")?;
        if self.prints_pipeline {
            let flags = [
                ("--top", self.top.is_some()),
                ("--bench", self.benches),
                ("--profile", self.profiles),
                ("--output", !self.outputs.is_empty()),
            ];
            refuse(&flags, "cannot be used with '--print-pipeline'")?;
        }
        if !self.interprets {
            let flags = [("--check-leaks", self.checks_leaks), ("--max-steps", self.max_steps.is_some())];
            return refuse(&flags, "needs '--interpret'");
        }
        let flags = [
            ("--unchecked", self.unchecked),
            ("--shared-libs", !self.shared_libraries.is_empty()),
            ("--instructions", self.instructions.is_some()),
            ("--profile", self.profiles),
            ("--bench", self.benches),
            ("--print-pipeline", self.prints_pipeline),
        ];
        refuse(&flags, "cannot be used with '--interpret'")
    }

    fn run(&self, out: Out) -> Result<(), Stop> {
        let ranking = self.top.map(|count| Ranking::new(count, self.labels.as_deref())).transpose()?;
        let start = Instant::now();
        let input = self.input.open(default_context())?;
        let results = match input.file().bytes().starts_with(MODEL_MAGIC) {
            true => self.load_and_run(&input, start, out)?,
            false => self.read_and_run(&input, start, out)?,
        };
        self.write_outputs(&results, out)?;
        match ranking {
            Some(ranking) => out.write_all(ranking.describe(&results)?.as_bytes()).map_err(unwritable),
            None if self.benches || !self.outputs.is_empty() => Ok(()),
            None => results.iter().try_for_each(|result| print_result(result, out)).map_err(unwritable),
        }
    }

    /// Runs a program, which was opened at `start`.
    fn read_and_run(&self, input: &Input, start: Instant, out: Out) -> Results {
        let (mut ir, module) = input.load()?;
        let entry = find_entry(&ir, module, self.entry.as_deref()).map_err(|error| report(input, &error, out))?;
        let (reading, ty) = (start.elapsed(), signature(&ir, entry));
        let types: Vec<_> = ty.inputs().iter().map_while(|&ty| tensor_type(ty)).collect();
        let inputs = self.read_inputs(&types)?;
        self.check_outputs(ty.results().len())?;
        if !self.interprets {
            return self.compile_and_run(input, (ir, entry), &inputs, reading, out);
        }
        let progress = Progress::new("interpreting");
        let results = self.interpretation().call(&mut ir, entry, &inputs, &mut progress.until_written(out));
        results.map_err(|error| report(input, &error, out))
    }

    fn read_inputs(&self, types: &[TensorType]) -> Results {
        let read = |(position, text): (usize, &String)| read_input(text, types.get(position).map(TensorType::element));
        self.inputs.iter().enumerate().map(read).collect()
    }

    fn check_outputs(&self, results: usize) -> Result<(), Stop> {
        let (given, plural) = (self.outputs.len(), if results == 1 { "" } else { "s" });
        if given == 0 || given == results {
            return Ok(());
        }
        Err(Stop::Error(format!("the entry function has {results} result{plural}, but '--output' names {given}")))
    }

    fn interpretation(&self) -> Interpretation {
        let limits = self.max_steps.map_or(Limits::default(), |steps| Limits::default().with_steps(steps as u64));
        Interpretation { limits, checks_leaks: self.checks_leaks }
    }

    #[cfg(not(feature = "jit"))]
    fn compile_and_run(
        &self,
        input: &Input,
        _: (terrace_ir::Ir, terrace_ir::Op),
        _: &[Tensor],
        _: std::time::Duration,
        out: Out,
    ) -> Results {
        self.load_and_run(input, Instant::now(), out)
    }

    #[cfg(not(feature = "jit"))]
    fn load_and_run(&self, _: &Input, _: Instant, _: Out) -> Results {
        Err(Stop::Error("this build lacks the 'jit' feature, and so can only run programs with '--interpret'".into()))
    }

    /// No file is replaced unless all can be written.
    fn write_outputs(&self, results: &[Tensor], out: Out) -> Result<(), Stop> {
        out.flush().map_err(unwritable)?;
        let mut files: Vec<Output> = self.outputs.iter().map(Output::new).collect();
        files.iter_mut().zip(results).try_for_each(|(file, result)| file.write_with(|to| npy::write(result, to)))?;
        files.into_iter().try_for_each(Output::commit)
    }
}

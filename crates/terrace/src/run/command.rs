//! The `run` command.

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use terrace_interpreter::Limits;
use terrace_ir::{Diagnostic, Ir, Op};
use terrace_runtime::{Tensor, TensorType, npy};

use super::entry::{signature, tensor_type};
use super::find_entry;
use super::interpret::Interpretation;
use super::values::{print_result, read_input};
use crate::default_context;
use crate::driver::{CommandLine, Input, InputOptions, Output, Stop, run_command};

const USAGE: &str = "Compiles a function and what it reaches to native code, and runs it.

Usage: terrace run [FILE] [OPTIONS]

Examples:
  terrace run examples/polynomial.mlir
  terrace run model.mlirbc --input x.npy --output y.npy --threads 2
  terrace run input.mlir -e test --input 2x2xf32=1,2,3,4 --interpret";

type Out<'a> = &'a mut (dyn Write + Send);

#[derive(Default)]
struct RunOptions {
    input: InputOptions,
    entry: Option<String>,
    inputs: Vec<String>,
    outputs: Vec<PathBuf>,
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
        let refuse = |flags: &[(&str, bool)], problem: &str| match flags.iter().find(|flag| flag.1) {
            Some((flag, _)) => Err(Stop::Error(format!("'--{flag}' {problem}"))),
            None => Ok(()),
        };
        if self.prints_pipeline {
            let flags = [("bench", self.benches), ("profile", self.profiles), ("output", !self.outputs.is_empty())];
            refuse(&flags, "cannot be used with '--print-pipeline'")?;
        }
        if !self.interprets {
            let flags = [("check-leaks", self.checks_leaks), ("max-steps", self.max_steps.is_some())];
            return refuse(&flags, "needs '--interpret'");
        }
        let flags = [
            ("unchecked", self.unchecked),
            ("shared-libs", !self.shared_libraries.is_empty()),
            ("instructions", self.instructions.is_some()),
            ("profile", self.profiles),
            ("bench", self.benches),
            ("print-pipeline", self.prints_pipeline),
        ];
        refuse(&flags, "cannot be used with '--interpret'")
    }

    fn run(&self, out: Out) -> Result<(), Stop> {
        let start = Instant::now();
        let input = self.input.open(default_context())?;
        let (mut ir, module) = input.load()?;
        let entry = find_entry(&ir, module, self.entry.as_deref()).map_err(|error| report(&input, &error, out))?;
        let (loading, ty) = (start.elapsed(), signature(&ir, entry));
        let types: Vec<_> = ty.inputs().iter().map_while(|&ty| tensor_type(ty)).collect();
        let inputs = self.read_inputs(&types)?;
        self.check_outputs(ty.results().len())?;
        let results = match self.interprets {
            true => {
                self.interpretation().call(&mut ir, entry, &inputs, out).map_err(|error| report(&input, &error, out))
            }
            false => self.run_natively(&input, (ir, entry), &inputs, Instant::now() - loading, out),
        };
        self.deliver(&results?, out)
    }

    fn read_inputs(&self, types: &[TensorType]) -> Result<Vec<Tensor<'static>>, Stop> {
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

    /// Compiling counts from `start`.
    #[cfg(feature = "jit")]
    fn run_natively(
        &self,
        input: &Input,
        (mut ir, entry): (Ir, Op),
        inputs: &[Tensor],
        start: Instant,
        out: Out,
    ) -> Result<Vec<Tensor<'static>>, Stop> {
        let instructions = self.instructions.as_deref().map(str::parse).transpose().map_err(Stop::Error)?;
        let options = super::CompileOptions::default().unchecked(self.unchecked).threads(self.input.threads());
        let options = options.shared_libraries(self.shared_libraries.clone()).instructions(instructions);
        let given: Vec<TensorType> = inputs.iter().map(Tensor::ty).collect();
        if self.prints_pipeline {
            let pipeline = super::lowering::whole_pipeline(&mut ir, entry, &given, &options)
                .map_err(|error| report(input, &error, out))?;
            return writeln!(out, "{pipeline}").map_err(unwritable).map(|()| Vec::new());
        }
        let compiled = super::entry::check_entry(&ir, entry).and_then(|(types, _)| {
            TensorType::check_all(&types, inputs).map_err(|reason| entry.error(&ir, reason))?;
            super::specialize(&mut ir, entry, &given)?;
            super::Model::compile(&mut ir, entry, &options)
        });
        let mut model = compiled.map_err(|error| report(input, &error, out))?;
        let (compile_s, mut results) = (start.elapsed().as_secs_f64(), Vec::new());
        drop(ir);
        if self.profiles {
            let table = super::profile::profile(&mut model, inputs).map_err(|error| report(input, &error, out))?;
            crate::driver::print_to_stderr(&table);
        }
        if !self.benches {
            model.call_into(inputs, &mut results, out).map_err(|error| report(input, &error, out))?;
            return Ok(results);
        }
        let (results, time) = super::bench::bench(&mut model, inputs).map_err(|error| report(input, &error, out))?;
        let run_ms = time.as_secs_f64() * 1e3;
        writeln!(out, "{{\"compile_s\": {compile_s:.6}, \"run_ms\": {run_ms:.6}}}").map_err(unwritable)?;
        Ok(results)
    }

    #[cfg(not(feature = "jit"))]
    fn run_natively(
        &self,
        _: &Input,
        _: (Ir, Op),
        _: &[Tensor],
        _: Instant,
        _: Out,
    ) -> Result<Vec<Tensor<'static>>, Stop> {
        Err(Stop::Error("this build lacks the 'jit' feature, and so can only run programs with '--interpret'".into()))
    }

    /// No file is replaced unless all can be written.
    fn deliver(&self, results: &[Tensor], out: Out) -> Result<(), Stop> {
        if self.outputs.is_empty() && !self.benches {
            return results.iter().try_for_each(|result| print_result(result, out)).map_err(unwritable);
        }
        out.flush().map_err(unwritable)?;
        let mut files: Vec<Output> = self.outputs.iter().map(Output::new).collect();
        files.iter_mut().zip(results).try_for_each(|(file, result)| file.write_with(|to| npy::write(result, to)))?;
        files.into_iter().try_for_each(Output::commit)
    }
}

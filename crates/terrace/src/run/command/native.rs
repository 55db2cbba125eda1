//! What the `run` command does with native code.

use std::time::{Duration, Instant};

use terrace_ir::{Ir, Op};
use terrace_runtime::{Tensor, TensorType};

use super::{Out, Results, RunOptions, refuse, report, unwritable};
use crate::driver::{Input, Progress, Stop, print_to_stderr};
use crate::run::bench::bench;
use crate::run::lowering::whole_pipeline;
use crate::run::profile::profile;
use crate::run::{CompileOptions, Model, input_types, specialize};

impl RunOptions {
    fn compile_options(&self) -> Result<CompileOptions, Stop> {
        let instructions = self.instructions.as_deref().map(str::parse).transpose().map_err(Stop::Error)?;
        let options = CompileOptions::default().with_unchecked(self.unchecked).with_threads(self.input.threads());
        Ok(options.with_shared_libraries(self.shared_libraries.clone()).with_instruction_set(instructions))
    }

    /// Reading the program took the time `reading`.
    pub(super) fn compile_and_run(
        &self,
        input: &Input,
        (mut ir, entry): (Ir, Op),
        inputs: &[Tensor],
        reading: Duration,
        out: Out,
    ) -> Results {
        let (start, options) = (Instant::now(), self.compile_options()?);
        let given: Vec<TensorType> = inputs.iter().map(Tensor::ty).collect();
        if self.prints_pipeline {
            let pipeline =
                whole_pipeline(&mut ir, entry, &given, &options).map_err(|error| report(input, &error, out))?;
            return writeln!(out, "{pipeline}").map_err(unwritable).map(|()| Vec::new());
        }
        let compiled = Progress::during("compiling", || {
            TensorType::check_all(&input_types(&ir, entry)?, inputs).map_err(|reason| entry.error(&ir, reason))?;
            specialize(&mut ir, entry, &given)?;
            Model::compile(&mut ir, entry, &options)
        });
        let (model, compiling) = (compiled.map_err(|error| report(input, &error, out))?, reading + start.elapsed());
        drop(ir);
        self.call(input, model, inputs, compiling, out)
    }

    /// Runs a compiled model, which was opened at `start`.
    pub(super) fn load_and_run(&self, input: &Input, start: Instant, out: Out) -> Results {
        let flags = [
            ("-e", self.entry.is_some()),
            ("--unchecked", self.unchecked),
            ("--instructions", self.instructions.is_some()),
            ("--print-pipeline", self.prints_pipeline),
            ("--interpret", self.interprets),
        ];
        refuse(&flags, "cannot be used with a compiled model")?;
        let unnamed = || Stop::Error("a compiled model must be a file, not standard input".into());
        let (path, mut progress) = (self.input.path().ok_or_else(unnamed)?, None);
        let loaded = Model::load(path, input.context().clone(), &self.compile_options()?, |reason| {
            print_to_stderr(&format!("terrace run: note: compiling '{}' again, since {reason}\n", path.display()));
            progress = Some(Progress::new("compiling"));
        });
        drop(progress);
        let (model, loading) = (loaded.map_err(|error| report(input, &error, out))?, start.elapsed());
        let inputs = self.read_inputs(model.input_types())?;
        self.check_outputs(model.result_types().len())?;
        self.call(input, model, &inputs, loading, out)
    }

    fn call(&self, input: &Input, mut model: Model, inputs: &[Tensor], compiling: Duration, out: Out) -> Results {
        // The results are those of the first call, since later ones may see the globals that it changed.
        let (mut results, mut nowhere) = (Vec::new(), std::io::sink());
        let shown: Out = if self.benches { &mut nowhere } else { &mut *out };
        let outcome = model.call_into(inputs, &mut results, &mut Progress::new("running").until_written(shown));
        outcome.map_err(|error| report(input, &error, out))?;
        if self.profiles {
            let table = Progress::during("profiling", || profile(&mut model, inputs));
            print_to_stderr(&table.map_err(|error| report(input, &error, out))?);
        }
        if self.benches {
            let timed = Progress::during("timing", || bench(&mut model, inputs));
            let time = timed.map_err(|error| report(input, &error, out))?;
            let (compile_s, run_ms) = (compiling.as_secs_f64(), time.as_secs_f64() * 1e3);
            writeln!(out, "{{\"compile_s\": {compile_s:.6}, \"run_ms\": {run_ms:.6}}}").map_err(unwritable)?;
        }
        Ok(results)
    }
}

//! Taking each part of the input through the pipeline.

use std::mem::ManuallyDrop;

use terrace_bytecode::{WriteOptions, encode};
use terrace_ir::{Diagnostic, Ir, Location, Op, Severity, verify};
use terrace_passes::{PassManager, Pipeline};
use terrace_text::print_annotated;

use super::Passes;
use super::expectations::Expectations;
use super::listings;
use super::options::{OptOptions, SPLIT_MARKER};
use super::reproducer::{self, LocalReproducer};
use super::roundtrip::check_roundtrip;
use super::split::{Part, split};
use super::timing::Timer;
use crate::driver::{Input, Output, Stop, print_to_stderr};

pub(super) struct Session<'a> {
    options: &'a OptOptions,
    input: &'a Input,
    manager: PassManager,
    /// Under `--run-reproducer`, that of the latest part.
    pipeline: Pipeline,
    registry: &'a Passes,
    local_reproducer: Option<LocalReproducer>,
    output: Output,
    timer: Timer,
}

impl<'a> Session<'a> {
    pub fn new(
        options: &'a OptOptions,
        input: &'a Input,
        manager: PassManager,
        pipeline: Pipeline,
        registry: &'a Passes,
        local_reproducer: Option<LocalReproducer>,
    ) -> Self {
        let output = Output::new(options.output.as_deref().unwrap_or("-"));
        Self { options, input, manager, pipeline, registry, local_reproducer, output, timer: Timer::start() }
    }

    pub fn run(mut self) -> Result<(), Stop> {
        let file = self.input.file();
        let parts = split(file.bytes(), self.options.input_marker.as_deref().filter(|_| !file.is_bytecode()));
        let marker = self.options.output_marker.as_deref().unwrap_or(SPLIT_MARKER);
        let mut succeeded = true;
        for (position, part) in parts.iter().enumerate() {
            let mut ir = ManuallyDrop::new(Ir::new(self.input.context().clone()));
            succeeded &= self.process(&mut ir, part)?;
            if position + 1 < parts.len() {
                drop(ManuallyDrop::into_inner(ir));
                self.output.write_with(|out| writeln!(out, "{marker}"))?;
            }
        }
        if self.options.shows_statistics {
            print_to_stderr(&listings::statistics(&self.pipeline));
        }
        if self.options.shows_timing {
            print_to_stderr(&self.timer.report(&self.pipeline));
        }
        if succeeded { self.output.commit() } else { Err(Stop::Reported) }
    }

    /// Returns whether all went well, or as the part's comments expect.
    fn process(&mut self, ir: &mut Ir, part: &Part) -> Result<bool, Stop> {
        let outcome = self.transform(ir, part);
        let mut diagnostics = ir.take_diagnostics();
        let module = outcome.map_err(|errors| diagnostics.extend(errors)).ok();
        let is_error = |diagnostic: &Diagnostic| diagnostic.severity() == Severity::Error;
        let module = module.filter(|_| self.options.checked_diagnostics.is_some() || !diagnostics.iter().any(is_error));
        if let Some(checked) = self.options.checked_diagnostics {
            diagnostics = Expectations::read(self.input.file(), part).check(&diagnostics, checked);
        }
        diagnostics.iter().for_each(|diagnostic| self.input.reporter().report(diagnostic));
        if let Some((module, options)) = module.zip(self.options.bytecode) {
            self.write_bytecode(ir, module, &options)?;
        } else if let Some(module) = module {
            let is_invalid = !self.options.verifies_each && verify(ir, module).is_err();
            let asked = self.options.print.options();
            let options = if is_invalid { asked.with_generic(true) } else { asked };
            let notes = self.options.printed_analysis.filter(|_| !is_invalid).map(|analysis| analysis.run(ir, module));
            let print = || self.output.write_with(|out| print_annotated(ir, module, &options, notes.as_deref(), out));
            self.timer.time("Output", print)?;
        }
        Ok(!diagnostics.iter().any(is_error))
    }

    fn write_bytecode(&mut self, ir: &Ir, module: Op, options: &WriteOptions) -> Result<(), Stop> {
        self.timer.time("Output", || match encode(ir, module, options) {
            Ok(encoded) => self.output.write_with(|out| encoded.write_to(out)),
            Err(error) => {
                self.input.reporter().report(&error);
                Err(Stop::Reported)
            }
        })
    }

    fn transform(&mut self, ir: &mut Ir, part: &Part) -> Result<Op, Vec<Diagnostic>> {
        let parse = || self.input.parse_part(ir, part.bytes.clone(), part.first_line);
        let mut module = self.timer.time("Parser", parse).map_err(|error| vec![error])?;
        self.timer.time("Verifier", || verify(ir, module)).map_err(Vec::from_iter)?;
        if self.options.verifies_roundtrip {
            self.timer.time("Round trip", || check_roundtrip(ir, module)).map_err(|error| vec![error])?;
        }
        let replay = self.options.reproducer.runs.then(|| reproducer::take(ir, &mut module, self.registry));
        let replay = replay.transpose().map_err(|error| vec![error])?;
        let verifies_each =
            replay.as_ref().and_then(|replay| replay.verifies_each).unwrap_or(self.options.verifies_each);
        self.manager.set_verifies(verifies_each);
        if let Some(replay) = replay {
            self.pipeline = replay.pipeline;
        }
        if self.options.dumps_pipeline && self.options.reproducer.runs {
            print_to_stderr(&listings::pipeline(&self.pipeline));
        }
        let (pipeline, files) = (&self.pipeline, &self.options.reproducer);
        let is_wanted = files.always.is_some() || files.on_failure.is_some();
        let whole =
            if is_wanted { reproducer::text(ir, module, &pipeline.to_string(), verifies_each) } else { String::new() };
        let write = |path: &str, text: &str| match reproducer::write(path, text) {
            Err(Stop::Error(reason)) => Err(Diagnostic::error(Location::unknown(), reason)),
            _ => Ok(()),
        };
        files.always.iter().try_for_each(|path| write(path, &whole)).map_err(|error| vec![error])?;
        let run = || self.manager.run_with_log(pipeline, ir, module, &mut print_to_stderr);
        let Err(error) = self.timer.time(Timer::PASSES, run) else { return Ok(module) };
        let Some(path) = &files.on_failure else { return Err(vec![error]) };
        Err(match write(path, &self.local_reproducer.as_ref().and_then(LocalReproducer::take).unwrap_or(whole)) {
            Ok(()) => vec![error.with_note(
                Location::unknown(),
                format!("'--run-reproducer {path}' repeats this{}", self.options.needed_to_repeat()),
            )],
            Err(unwritten) => vec![error, unwritten],
        })
    }
}

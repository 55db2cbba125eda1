//! Checking that a changed program does what it did: `terrace validate`, and `terrace opt --validate`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use terrace_dialects_meta::pdl::Hooks;
use terrace_ir::{Op, Rewriter};
use terrace_passes::{FrozenPatterns, GreedyConfig, PassManager, PassRegistry, Pipeline, apply_patterns_greedily};
use terrace_validate::{Lowering, Settings, validate};

use crate::driver::{CommandLine, Input, InputOptions, Stop, print_to_stdout, run_command};
use crate::opt::patterns;
use crate::{default_context, default_passes};

const USAGE: &str = "Checks on the interpreter that each function of AFTER does what it does in BEFORE.

Usage: terrace validate BEFORE AFTER [OPTIONS]

Example:
  mlir-opt input.mlir --canonicalize | terrace validate input.mlir -";

/// The flags that say how to validate.
#[derive(Default, PartialEq)]
pub(crate) struct ValidationOptions {
    seed: Option<u64>,
    samples: Option<usize>,
    exhaustive_bits: Option<u64>,
    tolerance: Option<String>,
    max_steps: Option<u64>,
    keeps_buffers_distinct: bool,
    lowering: Option<String>,
    lowering_patterns: Vec<String>,
}

impl ValidationOptions {
    pub fn declare<'a>(&'a mut self, flags: &mut CommandLine<'a>) {
        flags.value("seed", "N", "Pick other inputs (default: 0)", |seed| self.seed = Some(seed));
        flags.value("samples", "N", "Run a function on N inputs (default: 128)", |count| self.samples = Some(count));
        flags.value(
            "exhaustive-bits",
            "N",
            "Try every input if the arguments have at most N bits (default: 12)",
            |bits| {
                self.exhaustive_bits = Some(bits);
            },
        );
        flags.text("tolerance", "X", "Let floats differ by this share (default: 0)", |text| {
            self.tolerance = Some(text.into())
        });
        flags.value(
            "max-steps",
            "N",
            "Give up after N ops, or N/250 for each of many inputs (default: 5000000)",
            |steps| self.max_steps = Some(steps),
        );
        flags.switch("distinct-buffers", "Never pass one buffer for two arguments", &mut self.keeps_buffers_distinct);
        flags.text("meaning-patterns", "FILE", "Give ops their meaning by the PDL patterns of FILE", |path| {
            self.lowering_patterns.push(path.into());
        });
        flags.text("meaning-pipeline", "TEXT", "Give ops their meaning by these passes", |text| {
            self.lowering = Some(text.into())
        });
    }

    pub fn settings(&self, registry: &PassRegistry, hooks: &Hooks, input: &mut Input) -> Result<Settings, Stop> {
        let defaults = Settings::default();
        let mut settings = Settings::default()
            .with_seed(self.seed.unwrap_or(defaults.seed()))
            .with_samples(self.samples.unwrap_or(defaults.samples()))
            .with_max_steps(self.max_steps.unwrap_or(defaults.max_steps()))
            .with_aliases_buffers(!self.keeps_buffers_distinct);
        if settings.samples() == 0 {
            return Err(Stop::Error("'--samples' must be at least 1".into()));
        }
        match self.exhaustive_bits {
            Some(bits @ ..=32) => settings = settings.with_exhaustive_bits(bits as u32),
            Some(bits) => return Err(Stop::Error(format!("'--exhaustive-bits' must be from 0 to 32, not {bits}"))),
            None => {}
        }
        if let Some(text) = &self.tolerance {
            let tolerance = text.parse().ok().filter(|tolerance| (0.0..1.0).contains(tolerance));
            settings =
                settings
                    .with_tolerance(tolerance.ok_or_else(|| {
                        Stop::Error(format!("'--tolerance' must be from 0 to below 1, not '{text}'"))
                    })?);
        }
        if self.lowering.is_some() || !self.lowering_patterns.is_empty() {
            let patterns = FrozenPatterns::new(&patterns::load(&self.lowering_patterns, hooks, input)?);
            let pipeline = self.lowering.as_ref().map(|text| Pipeline::parse(text, registry)).transpose()?;
            settings = settings.with_lowering(lowering(patterns, pipeline));
        }
        Ok(settings)
    }
}

/// Nothing is folded, so that the folds are not trusted with the meaning that they are checked against.
fn lowering(patterns: FrozenPatterns, pipeline: Option<Pipeline>) -> Lowering {
    Arc::new(move |ir: &mut terrace_ir::Ir, module: Op| {
        let config = GreedyConfig::default().with_folds(false);
        apply_patterns_greedily(&mut Rewriter::new(ir), module, &patterns, &config)?;
        pipeline.iter().try_for_each(|pipeline| PassManager::new().run(pipeline, ir, module))
    })
}

/// Does what `terrace validate` does with `arguments`. It is meant to be the whole of `main`.
pub fn command(arguments: Vec<OsString>) -> ExitCode {
    run_command("terrace validate", || {
        let (mut input, mut options, mut paths) = (InputOptions::default(), ValidationOptions::default(), Vec::new());
        let mut flags = CommandLine::new(USAGE);
        input.declare(&mut flags);
        flags.files(&mut paths);
        flags.section("Validation");
        options.declare(&mut flags);
        flags.parse(arguments)?;
        let [before, after]: [PathBuf; 2] =
            paths.try_into().map_err(|_| Stop::Error("needs two files: the program before, and after".into()))?;
        let mut before = input.open_path(&before, default_context())?;
        let after = before.open_beside(&after)?;
        let settings = options.settings(&default_passes(), &Hooks::new(), &mut before)?;
        let ((old, old_module), (new, new_module)) = (before.load()?, after.load()?);
        let (summary, errors) = validate((&old, old_module), (&new, new_module), &settings);
        errors.iter().for_each(|error| before.reporter().report(error));
        print_to_stdout(&summary.to_string())?;
        if errors.is_empty() { Ok(()) } else { Err(Stop::Reported) }
    })
}

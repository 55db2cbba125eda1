//! Checking one random program.

use std::sync::Arc;

use fastrand::Rng;
use terrace::interfaces::Scalar;
use terrace::ir::{ApFloat, ApInt, Context, Diagnostic, FloatFormat, Ir, Op, verify};
use terrace::passes::{PassManager, PassRegistry, Pipeline};
use terrace::run::{CompileOptions, Runner};
use terrace::text::{Source, parse};
use terrace::validate::{Settings, ValidatePasses};

use crate::generator::{Program, generate};
use crate::pipelines::random_passes;

/// How many inputs each pass is validated on.
const SAMPLES: usize = 6;
/// What marks an error as a fault of a pass, rather than its refusal of a program.
const FAULTS: &[&str] =
    &["changed the meaning", "panicked", "after pass", "reported no match", "rewriting does not end"];

/// A program, the passes for it, and the arguments that its compiled code gets.
pub struct Case {
    seed: u64,
    program: Program,
    passes: Vec<(&'static str, &'static str)>,
    arguments: Vec<Scalar>,
    /// Whether the output of the passes is compiled, rather than the program itself.
    compiles_output: bool,
}

/// What a case that showed no fault covered.
#[derive(Default)]
pub struct Coverage {
    /// How many times a function was compared before and after a pass.
    pub validations: usize,
    /// How many times that was not possible.
    pub skips: usize,
    pub is_refused: bool,
    pub is_compiled: bool,
}

fn describe(error: &Diagnostic) -> String {
    error.notes().iter().fold(error.to_string(), |text, note| {
        if text.contains(note.message()) { text } else { format!("{text}\n{note}") }
    })
}

fn argument(rng: &mut Rng, ty: &str) -> Scalar {
    let small = rng.i64(-4..12);
    match FloatFormat::from_name(ty) {
        Some(format) => Scalar::Float(ApFloat::from_f64(format, small as f64 * 0.75)),
        None => Scalar::Int(ApInt::from_i64(
            ty[1..].parse().unwrap_or(64),
            if rng.bool() { small } else { rng.i32(..).into() },
        )),
    }
}

fn is_allowed(expected: &Scalar, got: &Scalar) -> bool {
    match (expected, got) {
        (Scalar::Float(expected), Scalar::Float(got)) => {
            expected.to_bits() == got.to_bits() || (expected.is_nan() && got.is_nan())
        }
        _ => *expected == Scalar::Poison || expected == got,
    }
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let (program, rng) = (generate(seed), &mut Rng::with_seed(!seed));
        let (passes, compiles_output) = (random_passes(rng, program.has_script), rng.bool());
        let arguments = program.inputs.iter().map(|ty| argument(rng, ty)).collect();
        Self { seed, program, passes, arguments, compiles_output }
    }

    /// The program, after a comment with the command that validates its passes.
    pub fn text(&self) -> String {
        let flag = |(name, options): &(&str, &str)| {
            if options.is_empty() { format!(" --{name}") } else { format!(" --{name}='{options}'") }
        };
        let flags: String = self.passes.iter().map(flag).collect();
        format!(
            "// terrace opt --validate --samples={SAMPLES} --exhaustive-bits=0 --seed={}{flags}\n{}",
            self.seed, self.program.text
        )
    }

    fn load(&self, context: &Arc<Context>) -> Result<(Ir, Op), String> {
        let mut ir = Ir::new(context.clone());
        let module = parse(&mut ir, Source::new(&self.text(), &format!("{}.mlir", self.seed)));
        let verified = module.and_then(|module| verify(&ir, module).map(|()| module).map_err(Diagnostic::from));
        verified.map(|module| (ir, module)).map_err(|error| format!("the program is invalid: {error}"))
    }

    /// Validates the passes, and compares compiled code with the interpreter. An error describes a fault.
    pub fn check(&self, context: &Arc<Context>, registry: &PassRegistry, compiles: bool) -> Result<Coverage, String> {
        let (mut ir, module) = self.load(context)?;
        if !compiles {
            return self.validate(&mut ir, module, registry);
        }
        let expected = Runner::interpreted().run(&mut ir, module, &self.arguments, &mut Vec::new());
        let mut coverage = self.validate(&mut ir, module, registry)?;
        let Ok(expected) = expected else { return Ok(coverage) };
        let is_output = self.compiles_output && !coverage.is_refused;
        let (mut ir, module) = if is_output { (ir, module) } else { self.load(context)? };
        let subject =
            format!("compiled {} the passes, on {:?}", if is_output { "after" } else { "without" }, self.arguments);
        let got = Runner::compiled(CompileOptions::default()).run(&mut ir, module, &self.arguments, &mut Vec::new());
        let got = match got {
            Ok(got) => got,
            // Code whose result is poison may have stopped at an access that was out of bounds.
            Err(_) if expected.contains(&Scalar::Poison) => return Ok(coverage),
            Err(error) => return Err(format!("{}\n{subject}", describe(&error))),
        };
        coverage.is_compiled = true;
        match expected.iter().zip(&got).position(|(expected, got)| !is_allowed(expected, got)) {
            Some(at) => Err(format!("result #{at} is {:?}, not {:?}\n{subject}", got[at], expected[at])),
            None => Ok(coverage),
        }
    }

    fn validate(&self, ir: &mut Ir, module: Op, registry: &PassRegistry) -> Result<Coverage, String> {
        let (mut pipeline, mut manager) = (Pipeline::new("builtin.module"), PassManager::new());
        for (name, options) in &self.passes {
            pipeline.add_by_name(name, options, registry).map_err(|error| error.to_string())?;
        }
        let settings = Settings::default().with_samples(SAMPLES).with_seed(self.seed).with_exhaustive_bits(0);
        let validator = ValidatePasses::new(settings);
        manager.instrument(validator.clone());
        let error = manager.run(&pipeline, ir, module).err().map(|error| describe(&error));
        if let Some(fault) = error.as_ref().filter(|error| FAULTS.iter().any(|mark| error.contains(mark))) {
            return Err(fault.clone());
        }
        let summary = validator.summary();
        let validations = summary.exhaustive() + summary.sampled();
        Ok(Coverage { validations, skips: summary.skipped(), is_refused: error.is_some(), is_compiled: false })
    }
}

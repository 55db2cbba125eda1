//! Comparing the functions of two programs.

use rustc_hash::FxHashMap;
use terrace_interpreter::ScalarType;
use terrace_ir::{Diagnostic, FunctionType, Ir, Location, Op, Type, Visibility, shapes_compatible};

use crate::inputs::{Argument, Inputs};
use crate::observe::{Observation, Subject};
use crate::program::{Path, Program, Snapshot, spell};
use crate::refinement::{Difference, Slack, Verdict, judge};
use crate::summary::Coverage;
use crate::{Settings, Summary};

/// How many times more ops the new function may run than the old, since lowering multiplies them.
const STEP_GROWTH: u64 = 20;
/// A sampled input gets this share of the steps: a huge trip count would otherwise take all the time.
const SAMPLE_SHARE: u64 = 250;
/// A function is given up on when this many inputs could not be run to the end.
const MAX_UNFINISHED: u64 = 12;

/// An input on which a function does not refine what it was.
pub(crate) struct Counterexample {
    pub path: Path,
    arguments: Vec<Argument>,
    expected: Observation,
    signature: FunctionType,
    slack: Slack,
    steps: u64,
    difference: Difference,
    location: Location,
}

impl Counterexample {
    /// Whether the function is wrong on this input in `program` too.
    pub fn refutes(&self, program: Program, settings: &Settings) -> bool {
        let Ok(lowered) = program.lowered(settings) else { return false };
        let program = lowered.as_ref().map_or(program, Snapshot::program);
        let fits = |&function: &Op| program.signature(function).is_some_and(|new| are_compatible(self.signature, new));
        let subject = program.find(&self.path).filter(fits).and_then(|function| Subject::new(program, function));
        subject.is_some_and(|new| {
            matches!(judge(&self.expected, || new.run(&self.arguments, self.steps), self.slack), Verdict::Differs(_))
        })
    }

    pub fn diagnostic(&self, message: String) -> Diagnostic {
        let arguments = self.arguments.iter().map(Argument::to_string).collect::<Vec<_>>().join(", ");
        let Difference { old, new, failure } = &self.difference;
        let notes = [format!("on the input ({arguments})"), format!("before, it {old}"), format!("after, it {new}")];
        let error = Diagnostic::error(self.location, message);
        let error = notes.into_iter().fold(error, |error, note| error.with_note(Location::unknown(), note));
        let stop = failure.iter().map(|failure| failure.diagnostic());
        stop.fold(error, |error, stop| error.with_note(stop.location(), stop.message()))
    }
}

/// Runs each public function of the module `before` that is different in `after` on both. Gives an error for each
/// that does not refine what it was. Both modules must have been verified.
pub fn validate(before: (&Ir, Op), after: (&Ir, Op), settings: &Settings) -> (Summary, Vec<Diagnostic>) {
    let [old, new] = [before, after].map(|(ir, root)| Program { ir, root });
    let mut summary = Summary::default();
    let errors = match compare_programs(old, new, None, settings, &mut summary) {
        Ok(found) => found
            .iter()
            .map(|case| case.diagnostic(format!("{} does not refine the original", spell(&case.path))))
            .collect(),
        Err(error) => vec![error],
    };
    (summary, errors)
}

/// Checks the function at `only`, or else all public ones.
pub(crate) fn compare_programs(
    old: Program,
    new: Program,
    only: Option<&Path>,
    settings: &Settings,
    summary: &mut Summary,
) -> Result<Vec<Counterexample>, Diagnostic> {
    let mut is_changed: FxHashMap<Op, bool> = FxHashMap::default();
    let mut differs = |symbol: Op| {
        let twin = || new.find(&old.path_of(symbol)?);
        *is_changed.entry(symbol).or_insert_with(|| {
            twin().is_none_or(|twin| {
                new.text(twin) != old.text(symbol)
                    || !new
                        .resources(twin)
                        .iter()
                        .map(|blob| &blob[..])
                        .eq(old.resources(symbol).iter().map(|blob| &blob[..]))
            })
        })
    };
    let mut functions = old.functions(only.and_then(|path| old.find(path)).unwrap_or(old.root));
    functions.retain(|&(_, function)| old.reached_from(function).into_iter().any(&mut differs));
    if functions.is_empty() {
        return Ok(Vec::new());
    }
    let lowered = [old.lowered(settings)?, new.lowered(settings)?];
    let [low_old, low_new] = [(old, &lowered[0]), (new, &lowered[1])]
        .map(|(plain, lowered)| lowered.as_ref().map_or(plain, Snapshot::program));
    let mut found = Vec::new();
    for (path, function) in functions {
        // A pass that sees all calls of a private function may specialise it to them.
        let coverage = if only != Some(&path) && function.visibility(old.ir) != Visibility::Public {
            Coverage::Skipped("it is private, and counts only through its callers".into())
        } else {
            match compare_function(low_old, low_new, &path, settings) {
                Ok(coverage) => coverage,
                Err(counterexample) => {
                    found.push(*counterexample);
                    Coverage::Failed
                }
            }
        };
        summary.checks.push((spell(&path), coverage));
    }
    Ok(found)
}

/// Whether a caller of a function of the type `old` can call one of the type `new`, with buffers for tensors.
fn are_compatible(old: FunctionType, new: FunctionType) -> bool {
    let stands_for = |(&old, &new): (&Type, &Type)| {
        let is_array = |ty: Type| ty.is_tensor() || ty.is_memref();
        let is_buffered = is_array(old) && new.is_memref() || old.is_tensor() && new.is_tensor();
        old == new || (is_buffered && old.element_type() == new.element_type() && shapes_compatible(old, new))
    };
    let all_fit = |old: &[Type], new: &[Type]| old.len() == new.len() && old.iter().zip(new).all(stands_for);
    all_fit(old.inputs(), new.inputs()) && all_fit(old.results(), new.results())
}

fn compare_function(
    old: Program,
    new: Program,
    path: &Path,
    settings: &Settings,
) -> Result<Coverage, Box<Counterexample>> {
    let find = |program| Subject::new(program, Program::find(program, path)?);
    let (Some(before), Some(after)) = (find(old), find(new)) else { return Ok(Coverage::Skipped("it is gone".into())) };
    let signatures = old.signature(before.function).zip(new.signature(after.function));
    let Some((signature, _)) = signatures.filter(|&(old, new)| are_compatible(old, new)) else {
        return Ok(Coverage::Skipped("its signature changed".into()));
    };
    if let Some(ty) = signature.results().iter().find(|ty| ScalarType::of(ty.element_or_self()).is_none()) {
        return Ok(Coverage::Skipped(format!("values of the type '{ty}' cannot be compared")));
    }
    let slack = Slack::of(old.ir, &old.reached_from(before.function), settings.tolerance);
    let inputs = match Inputs::new(old.ir, before.function, signature.inputs(), slack.tolerance > 0.0, settings) {
        Ok(inputs) => inputs,
        Err(reason) => return Ok(Coverage::Skipped(reason)),
    };
    let steps = if inputs.count <= 2 { settings.max_steps } else { settings.max_steps.div_ceil(SAMPLE_SHARE) };
    let (mut agreed, mut undefined, mut unfinished, mut obstacle) = (0, 0, 0, None);
    for number in 0..inputs.count {
        let (arguments, new_steps) = (inputs.get(number), steps.saturating_mul(STEP_GROWTH));
        let expected = before.run(&arguments, steps);
        match judge(&expected, || after.run(&arguments, new_steps), slack) {
            Verdict::Refines => agreed += 1,
            Verdict::Vacuous => undefined += 1,
            Verdict::Unknown(failure) => {
                unfinished += 1;
                obstacle.get_or_insert(failure);
                if unfinished == MAX_UNFINISHED {
                    break;
                }
            }
            Verdict::Differs(difference) => {
                let (path, location) = (path.clone(), after.function.location(new.ir));
                let case = Counterexample {
                    path,
                    arguments,
                    expected,
                    signature,
                    slack,
                    steps: new_steps,
                    difference,
                    location,
                };
                return Err(Box::new(case));
            }
        }
    }
    Ok(match obstacle {
        None if inputs.is_exhaustive && agreed > 0 => Coverage::Exhaustive { inputs: inputs.count },
        Some(failure) if agreed == 0 => Coverage::Skipped(failure.diagnostic().message().into()),
        None if agreed == 0 => Coverage::Skipped("it had undefined behaviour on every input that was tried".into()),
        _ => Coverage::Sampled { inputs: agreed, undefined, unfinished },
    })
}

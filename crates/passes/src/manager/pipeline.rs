//! Passes in order, and nested by the op that they run on.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use terrace_interfaces::Function;
use terrace_ir::{Ir, Name, Op, Trait};

use super::{OptionInfo, Pass};

/// Why a pipeline cannot be built.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineError(String);

impl PipelineError {
    pub(super) fn new(message: String) -> Self {
        Self(message)
    }
}

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for PipelineError {}

/// The ops that a pass can run on. All of them are isolated from above.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Anchor {
    /// Any such op.
    Any,
    /// The ops of this name.
    Op(&'static str),
    /// The ops that implement [`Function`].
    Function,
}

impl Anchor {
    pub(super) fn op_name(self) -> Option<&'static str> {
        if let Self::Op(name) = self { Some(name) } else { None }
    }

    pub(super) fn accepts(self, ir: &Ir, op: Op) -> bool {
        match self {
            Self::Any => true,
            Self::Op(name) => op.name(ir) == name,
            Self::Function => op.interface::<dyn Function>(ir).is_some(),
        }
    }
}

#[derive(Default)]
struct Measurements {
    elapsed: Duration,
    statistics: BTreeMap<&'static str, usize>,
}

/// A pass in a pipeline, with what was measured while it ran.
pub struct ScheduledPass {
    name: &'static str,
    pub(super) title: Option<&'static str>,
    pub(super) anchor: Anchor,
    pub(super) options: Vec<OptionInfo>,
    pub(super) pass: Box<dyn Pass>,
    measurements: Mutex<Measurements>,
}

impl ScheduledPass {
    pub(super) fn new(name: &'static str, pass: Box<dyn Pass>) -> Self {
        Self { name, title: None, anchor: Anchor::Any, options: Vec::new(), pass, measurements: Mutex::default() }
    }

    /// Its name in a pipeline's text.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What reports call it: its name in camel case, unless it was given a title.
    pub fn title(&self) -> String {
        let capitalize = |word: &'static str| {
            let mut letters = word.chars();
            letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters)
        };
        self.title.map_or_else(|| self.name.split('-').flat_map(capitalize).collect(), String::from)
    }

    /// How long it has run, summed over all threads.
    pub fn elapsed(&self) -> Duration {
        self.measurements().elapsed
    }

    /// What it has counted, by name.
    pub fn statistics(&self) -> BTreeMap<&'static str, usize> {
        self.measurements().statistics.clone()
    }

    pub(super) fn count(&self, statistic: &'static str, amount: usize) {
        *self.measurements().statistics.entry(statistic).or_default() += amount;
    }

    pub(super) fn add_time(&self, elapsed: Duration) {
        self.measurements().elapsed += elapsed;
    }

    fn measurements(&self) -> MutexGuard<'_, Measurements> {
        self.measurements.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The name, and the value of each option.
impl fmt::Display for ScheduledPass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |option: &OptionInfo| Some(format!("{}={}", option.name, option.value.as_ref()?));
        let mut options: Vec<String> = self.options.iter().filter_map(spell).collect();
        options.sort();
        if options.is_empty() { f.write_str(self.name) } else { write!(f, "{}{{{}}}", self.name, options.join(" ")) }
    }
}

pub(super) enum Step {
    Pass(ScheduledPass),
    Nested(Pipeline),
}

/// Passes to run on one kind of op, and pipelines to run on the ops directly inside it. It prints as the text that
/// [`Pipeline::parse`] reads; `{:#}` gives each pass a line.
pub struct Pipeline {
    anchor: Option<Name>,
    pub(super) steps: Vec<Step>,
}

impl Pipeline {
    /// An empty pipeline for the ops called `anchor`, or with `any`, for every op that all its passes accept.
    pub fn new(anchor: &str) -> Self {
        Self { anchor: (anchor != "any").then(|| anchor.into()), steps: Vec::new() }
    }

    /// The name of the ops that it runs on; `None` for any.
    pub fn anchor(&self) -> Option<Name> {
        self.anchor
    }

    /// Adds a pass, which need not be registered.
    pub fn add(&mut self, name: &'static str, pass: impl Pass + 'static) -> &mut Self {
        self.steps.push(Step::Pass(ScheduledPass::new(name, Box::new(pass))));
        self
    }

    /// The pipeline that runs next, on the ops called `anchor` directly inside this one's.
    pub fn nest(&mut self, anchor: &str) -> &mut Pipeline {
        let nested = Self::new(anchor);
        let continues = |last: &Pipeline| last.anchor.is_some() && last.anchor == nested.anchor;
        if !matches!(self.steps.last(), Some(Step::Nested(last)) if continues(last)) {
            self.steps.push(Step::Nested(nested));
        }
        match self.steps.last_mut() {
            Some(Step::Nested(last)) => last,
            _ => unreachable!("a nested pipeline was found or added"),
        }
    }

    /// All its passes, nested ones too, in order.
    pub fn passes(&self) -> Vec<&ScheduledPass> {
        let mut passes = Vec::new();
        for step in &self.steps {
            match step {
                Step::Pass(pass) => passes.push(pass),
                Step::Nested(nested) => passes.extend(nested.passes()),
            }
        }
        passes
    }

    /// Whether, when nested, it runs on `op`.
    pub(super) fn selects(&self, ir: &Ir, op: Op) -> bool {
        let accepts = |step: &Step| !matches!(step, Step::Pass(pass) if !pass.anchor.accepts(ir, op));
        match self.anchor {
            Some(name) => op.name(ir) == name,
            None => op.has_trait(ir, Trait::IsolatedFromAbove) && self.steps.iter().all(accepts),
        }
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}(", self.anchor.map_or("any", Name::as_str))?;
        for (position, step) in self.steps.iter().enumerate() {
            f.write_str(if position == 0 { "" } else { "," })?;
            let step: &dyn fmt::Display = match step {
                Step::Pass(pass) => pass,
                Step::Nested(nested) => nested,
            };
            if f.alternate() { f.write_str(&format!("\n{step:#}").replace('\n', "\n  ")) } else { step.fmt(f) }?;
        }
        f.write_str(if f.alternate() { "\n)" } else { ")" })
    }
}

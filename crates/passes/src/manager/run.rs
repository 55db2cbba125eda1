//! Running a pipeline.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use terrace_ir::{Diagnostic, Ir, Location, Name, Op, Rewriter, Trait, verify};

use super::analysis::Analyses;
use super::pipeline::Step;
use super::{Instrumentation, PassContext, Pipeline, ScheduledPass};
use crate::AttributePolicy;
use crate::review::Oversight;

/// Where IR dumps and traces go: straight out or, on a worker thread, into a buffer.
pub(super) trait Log {
    fn write(&mut self, text: &str);
}

impl<F: FnMut(&str)> Log for F {
    fn write(&mut self, text: &str) {
        self(text);
    }
}

/// Runs pipelines. Nested ones run on all cores, with the same IR, diagnostics and log as on one.
pub struct PassManager {
    verifies: bool,
    oversight: Oversight,
    instrumentations: Vec<Box<dyn Instrumentation>>,
}

impl Default for PassManager {
    fn default() -> Self {
        Self { verifies: true, oversight: Oversight::default(), instrumentations: Vec::new() }
    }
}

impl PassManager {
    /// A manager that verifies the IR after each pass that changed it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Turns verification after each pass on or off.
    pub fn set_verifies(&mut self, verifies: bool) {
        self.verifies = verifies;
    }

    /// The rules for discardable attributes that hold under each pass, besides those that dialects declare.
    pub fn attribute_policy(&mut self) -> &mut AttributePolicy {
        std::sync::Arc::make_mut(&mut self.oversight.policy)
    }

    /// Makes the location of each new op record the passes and patterns that made it.
    pub fn track_provenance(&mut self) {
        self.oversight.tracks_provenance = true;
    }

    /// Wraps each pass in `instrumentation`, inside those that were added before.
    pub fn instrument(&mut self, instrumentation: impl Instrumentation + 'static) {
        self.instrumentations.push(Box::new(instrumentation));
    }

    /// Runs `pipeline` on `root`, with the log going to standard error. If it fails on several ops, the last error is
    /// returned and the earlier ones are left in [`Ir::take_diagnostics`].
    pub fn run(&self, pipeline: &Pipeline, ir: &mut Ir, root: Op) -> Result<(), Diagnostic> {
        self.run_with_log(pipeline, ir, root, &mut |text| eprint!("{text}"))
    }

    /// Like [`PassManager::run`], with IR dumps and traces going to `log`.
    pub fn run_with_log(
        &self,
        pipeline: &Pipeline,
        ir: &mut Ir,
        root: Op,
        mut log: &mut dyn FnMut(&str),
    ) -> Result<(), Diagnostic> {
        check_anchors(ir, pipeline)?;
        self.run_anchored(&mut Rewriter::new(ir), root, pipeline, &mut log)
    }

    pub(super) fn run_anchored(
        &self,
        rw: &mut Rewriter,
        op: Op,
        pipeline: &Pipeline,
        log: &mut dyn Log,
    ) -> Result<(), Diagnostic> {
        match pipeline.anchor() {
            Some(anchor) if anchor != op.name(rw) => Err(op.error(rw, format!("cannot run a pipeline for '{anchor}'"))),
            _ => self.run_steps(rw, op, pipeline, &mut Analyses::default(), log),
        }
    }

    fn run_steps(
        &self,
        rw: &mut Rewriter,
        op: Op,
        pipeline: &Pipeline,
        analyses: &mut Analyses,
        log: &mut dyn Log,
    ) -> Result<(), Diagnostic> {
        for steps in pipeline.steps.chunk_by(|a, b| matches!((a, b), (Step::Nested(_), Step::Nested(_)))) {
            match steps {
                [Step::Pass(pass)] => {
                    check_schedulable(rw, op, pass)?;
                    self.run_instrumented(rw, op, &mut PassContext { manager: self, pass, analyses, log }, 0)?;
                }
                nested => self.run_nested(rw, op, nested, log)?,
            }
            analyses.finish_pass(rw.revision());
        }
        Ok(())
    }

    /// Runs adjacent nested pipelines as one, so that each op is handed to a thread once.
    fn run_nested(&self, rw: &mut Rewriter, parent: Op, steps: &[Step], log: &mut dyn Log) -> Result<(), Diagnostic> {
        let pipelines: Vec<&Pipeline> =
            steps.iter().filter_map(|step| if let Step::Nested(nested) = step { Some(nested) } else { None }).collect();
        let children = parent.regions(rw).into_iter().flat_map(|region| region.ops(rw));
        let ops: Vec<Op> = children.filter(|&op| pipelines.iter().any(|pipeline| pipeline.selects(rw, op))).collect();
        let work = |rw: &mut Rewriter, op: Op| {
            let (mut analyses, mut text) = (Analyses::default(), String::new());
            let mut buffer = |more: &str| text.push_str(more);
            let outcome = pipelines.iter().try_for_each(|pipeline| match pipeline.selects(rw, op) {
                true => self.run_steps(rw, op, pipeline, &mut analyses, &mut buffer),
                false => Ok(()),
            });
            (text, outcome.err())
        };
        let in_place = self.instrumentations.iter().any(|instrumentation| instrumentation.needs_whole_module());
        let mut errors = Vec::new();
        for batch in ops.chunks(if in_place { 1 } else { usize::MAX }) {
            for (text, error) in rw.for_each_isolated(batch, &work) {
                log.write(&text);
                errors.extend(error);
            }
        }
        emit_all_but_last(rw, errors)
    }

    fn run_instrumented(
        &self,
        rw: &mut Rewriter,
        op: Op,
        cx: &mut PassContext,
        depth: usize,
    ) -> Result<(), Diagnostic> {
        match self.instrumentations.get(depth) {
            Some(outer) => outer.around_pass(rw, op, cx, &mut |rw, cx| self.run_instrumented(rw, op, cx, depth + 1)),
            None => self.run_pass(rw, op, cx),
        }
    }

    fn run_pass(&self, rw: &mut Rewriter, op: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
        let (pass, location, revision, start) = (cx.pass, op.location(rw), rw.revision(), Instant::now());
        let check = |ir: &Ir| {
            if !self.verifies || ir.revision() == revision {
                return Ok(());
            }
            let blame =
                |error: Diagnostic| error.with_note(Location::unknown(), format!("after pass '{}'", pass.name()));
            verify(ir, op).or_else(|errors| emit_all_but_last(ir, errors.into_iter().map(blame).collect()))
        };
        let run_and_verify = || {
            rw.set_current_location(location);
            self.oversight.watch(rw, op, pass.name(), |rw| rw.at(None, |rw| pass.pass.run(rw, op, cx)), check)
        };
        let outcome = catch_unwind(AssertUnwindSafe(run_and_verify));
        pass.add_time(start.elapsed());
        outcome.unwrap_or_else(|panic| {
            Err(Diagnostic::error(location, format!("pass '{}' panicked: {}", pass.name(), panic_message(&*panic))))
        })
    }
}

/// The text of a caught panic.
pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let owned = || panic.downcast_ref::<String>().map(String::as_str);
    panic.downcast_ref::<&str>().copied().or_else(owned).unwrap_or("no message")
}

pub(crate) fn emit_all_but_last(ir: &Ir, mut errors: Vec<Diagnostic>) -> Result<(), Diagnostic> {
    let last = errors.pop();
    errors.into_iter().for_each(|error| ir.emit(error));
    last.map_or(Ok(()), Err)
}

fn check_schedulable(ir: &Ir, op: Op, pass: &ScheduledPass) -> Result<(), Diagnostic> {
    let problem = if !op.def(ir).is_registered() {
        "is not registered"
    } else if !op.has_trait(ir, Trait::IsolatedFromAbove) {
        "is not isolated from above"
    } else if !pass.anchor.accepts(ir, op) {
        "is of the wrong kind"
    } else {
        return Ok(());
    };
    Err(op.error(ir, format!("{problem}, so pass '{}' cannot run on it", pass.name())))
}

/// A misspelt anchor would select nothing, and silently turn its passes off.
fn check_anchors(ir: &Ir, pipeline: &Pipeline) -> Result<(), Diagnostic> {
    let dialect = |anchor: Name| anchor.split_once('.').and_then(|(dialect, _)| ir.context().dialect(dialect));
    if let Some(anchor) = pipeline.anchor()
        && ir.context().op_def(&anchor).is_none()
        && !dialect(anchor).map_or(ir.context().allows_unregistered(), |dialect| dialect.allows_unknown())
    {
        let ops = dialect(anchor).into_iter().flat_map(|dialect| dialect.ops());
        let suggestion = crate::did_you_mean(&anchor, ops.map(|op| op.name().as_str()));
        return Err(Diagnostic::error(
            Location::unknown(),
            format!("there is no op '{anchor}' to run passes on{suggestion}"),
        ));
    }
    pipeline
        .steps
        .iter()
        .try_for_each(|step| if let Step::Nested(nested) = step { check_anchors(ir, nested) } else { Ok(()) })
}

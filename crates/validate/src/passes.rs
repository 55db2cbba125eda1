//! Validating each pass of a pipeline.

use std::sync::{Arc, Mutex, PoisonError};

use terrace_ir::{Diagnostic, Event, Ir, Listener, Location, Op, Rewriter, verify};
use terrace_passes::{Instrumentation, PassContext, Proceed};

use crate::check::{Counterexample, compare_programs};
use crate::program::{Program, spell};
use crate::{Settings, Summary};

/// How many rewrites are examined in search of the one that is to blame.
const MAX_SUSPECTS: usize = 2000;

/// Makes a pass fail if a function that it changed does not refine what it was. Its clones share one summary.
#[derive(Clone)]
pub struct ValidatePasses {
    settings: Settings,
    summary: Arc<Mutex<Summary>>,
}

impl ValidatePasses {
    /// One that has checked nothing yet.
    pub fn new(settings: Settings) -> Self {
        Self { settings, summary: Arc::default() }
    }

    /// What has been checked so far.
    pub fn summary(&self) -> Summary {
        self.summary.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// Marks a rewriter on which a pass is being validated, which covers the passes that this one runs.
struct InProgress;

impl Listener for InProgress {
    fn notify(&mut self, _: &Ir, _: Event<'_>) {}
}

impl Instrumentation for ValidatePasses {
    fn around_pass(&self, rw: &mut Rewriter, op: Op, cx: &mut PassContext, proceed: Proceed) -> Result<(), Diagnostic> {
        if rw.listener::<InProgress>().is_some() {
            return proceed(rw, cx);
        }
        rw.add_listener(InProgress);
        let outcome = self.run_and_check(rw, op, cx, proceed);
        rw.remove_listener::<InProgress>();
        outcome
    }

    fn needs_whole_module(&self) -> bool {
        true
    }
}

impl ValidatePasses {
    fn run_and_check(
        &self,
        rw: &mut Rewriter,
        op: Op,
        cx: &mut PassContext,
        proceed: Proceed,
    ) -> Result<(), Diagnostic> {
        let (root, pass) = (op.ancestors(rw).last().unwrap_or(op), cx.pass().name());
        let program = Program { ir: rw, root };
        let only = program.signature(op).and_then(|_| program.path_of(op));
        let (before, revision) = (program.snapshot(only.as_ref().map(|_| op)), rw.revision());
        let (transaction, mut summary) = (rw.begin(), Summary::default());
        let found = proceed(rw, cx).and_then(|()| match rw.revision() == revision || verify(rw, op).is_err() {
            true => Ok(Vec::new()),
            false => compare_programs(
                before.program(),
                Program { ir: rw, root },
                only.as_ref(),
                &self.settings,
                &mut summary,
            ),
        });
        let checks =
            summary.checks.into_iter().map(|(function, coverage)| (format!("{function} under '{pass}'"), coverage));
        self.summary.lock().unwrap_or_else(PoisonError::into_inner).checks.extend(checks);
        let case = match found.map(|found| found.into_iter().next()) {
            Ok(Some(case)) => case,
            outcome => {
                rw.commit(transaction);
                return outcome.map(drop);
            }
        };
        // The pass runs again, with the failing input tried after each rewrite.
        rw.roll_back(transaction);
        let error = case.diagnostic(format!("pass '{pass}' changed the meaning of {}", spell(&case.path)));
        rw.add_listener(Blame {
            case,
            root,
            settings: self.settings.clone(),
            open: Vec::new(),
            examined: 0,
            culprit: None,
        });
        let repeated = proceed(rw, cx);
        let culprit = rw.remove_listener::<Blame>().and_then(|blame| blame.culprit).filter(|_| repeated.is_ok());
        let accuse =
            |error: Diagnostic, (name, location)| error.with_note(location, format!("the rewrite '{name}' made it so"));
        Err(culprit.into_iter().fold(error, accuse))
    }
}

/// Finds the first rewrite after which a counterexample applies.
struct Blame {
    case: Counterexample,
    root: Op,
    settings: Settings,
    open: Vec<(&'static str, Location)>,
    examined: usize,
    culprit: Option<(&'static str, Location)>,
}

impl Listener for Blame {
    fn notify(&mut self, ir: &Ir, event: Event<'_>) {
        match event {
            Event::StepStarted { name, op } => {
                self.open.push((name, op.map_or(Location::unknown(), |op| op.location(ir))))
            }
            Event::StepFinished { applied } => {
                let step = self.open.pop();
                if applied && self.culprit.is_none() && self.examined < MAX_SUSPECTS {
                    self.examined += 1;
                    let program = Program { ir, root: self.root };
                    self.culprit =
                        step.filter(|_| verify(ir, self.root).is_ok() && self.case.refutes(program, &self.settings));
                }
            }
            _ => {}
        }
    }
}

//! What a pass is, and what it is given.

use std::rc::Rc;

use terrace_ir::{Diagnostic, Op, Rewriter};

use super::analysis::Analyses;
use super::run::Log;
use super::{Analysis, PassManager, Pipeline, ScheduledPass};

/// A transformation of one op. A function with the signature of [`Pass::run`] is one.
pub trait Pass: Send + Sync {
    /// Changes `op` and what it holds, but neither erases nor moves it. It may run on several ops at once.
    fn run(&self, rw: &mut Rewriter, op: Op, cx: &mut PassContext) -> Result<(), Diagnostic>;
}

impl<F: Fn(&mut Rewriter, Op, &mut PassContext) -> Result<(), Diagnostic> + Send + Sync> Pass for F {
    fn run(&self, rw: &mut Rewriter, op: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
        self(rw, op, cx)
    }
}

/// Runs the pass, inside the instrumentations that were added later.
pub type Proceed<'a> = &'a mut dyn FnMut(&mut Rewriter, &mut PassContext) -> Result<(), Diagnostic>;

/// Something that wraps each run of each pass, on the thread and with the rewriter that the pass gets. This is where
/// listeners are added and removed.
pub trait Instrumentation: Send + Sync {
    /// Calls `proceed` to run the pass on `op` and verify the result.
    fn around_pass(&self, rw: &mut Rewriter, op: Op, cx: &mut PassContext, proceed: Proceed) -> Result<(), Diagnostic>;

    /// Whether it reads the siblings of the op that a pass runs on, so that passes must run in place, one at a time.
    fn needs_whole_module(&self) -> bool {
        false
    }
}

/// What the pass manager offers to one run of a pass.
pub struct PassContext<'a> {
    pub(super) manager: &'a PassManager,
    pub(super) pass: &'a ScheduledPass,
    pub(super) analyses: &'a mut Analyses,
    pub(super) log: &'a mut dyn Log,
}

impl<'a> PassContext<'a> {
    /// The pass that is running.
    pub fn pass(&self) -> &'a ScheduledPass {
        self.pass
    }

    /// The analysis `A` of `op`, computed anew only if the IR has changed.
    pub fn analysis<A: Analysis>(&mut self, rw: &Rewriter, op: Op) -> Rc<A> {
        self.analyses.get(rw, op)
    }

    /// Declares that the changes of this run leave `A` true, so that the next pass need not compute it.
    pub fn preserve<A: Analysis>(&mut self) {
        self.analyses.preserve::<A>();
    }

    /// Adds to one of the pass's statistics.
    pub fn count(&self, statistic: &'static str, amount: usize) {
        self.pass.count(statistic, amount);
    }

    /// Writes to the pass manager's log, in an order that does not depend on threads.
    pub fn log(&mut self, text: &str) {
        self.log.write(text);
    }

    /// Runs `pipeline` on `op`, which is the op of this pass or lies inside it.
    pub fn run_pipeline(&mut self, rw: &mut Rewriter, op: Op, pipeline: &Pipeline) -> Result<(), Diagnostic> {
        self.manager.run_anchored(rw, op, pipeline, self.log)
    }
}

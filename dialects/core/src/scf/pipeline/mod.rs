//! Software pipelining of `scf.for`.
//!
//! Each op of the body has a *stage*. At *time* `t`, stage `s` works on iteration `t - s`. With `M` the last stage,
//! the prologue is the times before `M`, the kernel is the loop in which all stages are busy, and the epilogue lets
//! the later stages finish. A value that is used some times after it was made is carried by the kernel that long.

mod bounds;
mod expand;
mod pass;
mod plan;

use terrace_dialects_base::ub;
use terrace_interfaces::is_pure;
use terrace_ir::{Diagnostic, InsertionPoint, Ir, List, Op, Rewriter, Value};

use super::{For, If};
pub(crate) use pass::PipelineLoops;
pub use plan::MOST_STAGES;
use plan::Plan;

/// Each op of a loop's body but its terminator, with its stage, in the order in which the kernel is to run them.
///
/// It is checked against the uses of values. That it respects the dependences through memory is up to its author.
pub type Schedule = Vec<(Op, usize)>;

/// Makes an op take effect only if an `i1` is true, and returns what stands for its results; `None` if it cannot.
/// The op is in place, and has no users yet.
pub type Predicate<'a> = &'a dyn Fn(&mut Rewriter, Op, Value) -> Option<List<Value>>;

/// Where in a pipeline an op is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PipelinePart {
    /// Before the loop, at this step of filling the pipeline.
    Prologue(usize),
    /// In the loop.
    Kernel,
    /// After the loop, at this step of draining the pipeline.
    Epilogue(usize),
}

/// How a loop is pipelined.
#[derive(Clone, Copy)]
pub struct PipelineOptions<'a> {
    pub(crate) peels_epilogue: bool,
    pub(crate) supports_dynamic_loops: bool,
    pub(crate) predicate: Predicate<'a>,
    pub(crate) annotate: &'a dyn Fn(&mut Rewriter, Op, PipelinePart),
}

impl<'a> PipelineOptions<'a> {
    /// Whether the later stages finish after the loop. If not, the loop goes on, with its early stages predicated.
    pub fn with_peels_epilogue(self, peels_epilogue: bool) -> Self {
        Self { peels_epilogue, ..self }
    }

    /// Whether a loop is pipelined that may have too few iterations to fill the pipeline, which takes predicates.
    pub fn with_supports_dynamic_loops(self, supports_dynamic_loops: bool) -> Self {
        Self { supports_dynamic_loops, ..self }
    }

    /// The default leaves a pure op as it is, and puts any other into an `scf.if` that otherwise gives poison.
    pub fn with_predicate(self, predicate: Predicate<'a>) -> Self {
        Self { predicate, ..self }
    }

    /// Is shown each copy of an op.
    pub fn with_annotate(self, annotate: &'a dyn Fn(&mut Rewriter, Op, PipelinePart)) -> Self {
        Self { annotate, ..self }
    }
}

impl Default for PipelineOptions<'_> {
    fn default() -> Self {
        Self { peels_epilogue: true, supports_dynamic_loops: false, predicate: &guard_with_if, annotate: &|_, _, _| {} }
    }
}

/// Replaces `op` with a prologue, a kernel and an epilogue, and returns the kernel; `None` if the rule for a discardable
/// attribute has blocked that. On failure nothing has changed.
pub fn pipeline_loop(
    rw: &mut Rewriter,
    op: For,
    schedule: &[(Op, usize)],
    options: &PipelineOptions,
) -> Result<Option<For>, Diagnostic> {
    let plan = Plan::new(rw, op, schedule, options)?;
    let mut failure = None;
    let kernel = rw.at(None, |rw| {
        rw.focus(op);
        rw.step_on("pipeline_loop", *op, |rw| {
            rw.attempt(|rw| expand::expand(rw, &plan, options).map_err(|error| failure = Some(error)).ok())
        })
    });
    failure.map_or(Ok(kernel), Err)
}

/// Pipelines each loop inside `root` for which `schedule` gives one, inner loops first. Returns how many it did.
pub fn pipeline_loops(
    rw: &mut Rewriter,
    root: Op,
    mut schedule: impl FnMut(&Ir, For) -> Result<Option<Schedule>, Diagnostic>,
    options: &PipelineOptions,
) -> Result<usize, Diagnostic> {
    let mut count = 0;
    for op in root.post_order(rw).into_iter().filter_map(|op| op.cast::<For>(rw)).collect::<Vec<_>>() {
        if let Some(schedule) = schedule(rw, op)? {
            count += usize::from(pipeline_loop(rw, op, &schedule, options)?.is_some());
        }
    }
    Ok(count)
}

fn guard_with_if(rw: &mut Rewriter, op: Op, condition: Value) -> Option<List<Value>> {
    let (types, results) = (op.result_types(rw), op.results(rw));
    if is_pure(rw, op) {
        return Some(results);
    }
    let adopt = |rw: &mut Rewriter| rw.insertion_point().into_iter().for_each(|point| rw.move_op(op, point));
    let guard = rw.at(InsertionPoint::after(rw, op), |rw| {
        if types.is_empty() {
            return If::build_then(rw, condition, adopt);
        }
        let run = |rw: &mut Rewriter| {
            adopt(rw);
            results
        };
        If::build(rw, &types, condition, run, |rw| {
            types.iter().map(|&ty| ub::Poison::create(rw, ty).result(rw)).collect()
        })
    });
    Some(guard.iter_results(rw).collect())
}

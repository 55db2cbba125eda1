//! Transforming isolated ops side by side.
//!
//! The IR is frozen, each op is copied into an overlay whose low indices read the frozen base, the work runs there,
//! and what changed is copied back. The ops are cut into jobs and rounds by their sizes alone, and one thread takes
//! the same path as many, so the result never depends on the thread count.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use rayon::prelude::*;

use super::clone::Cloner;
use super::{Mapping, Rewriter};
use crate::{Ir, Op, Trait};

/// Enough ops to outweigh handing a job to a thread.
const OPS_PER_JOB: usize = 1000;
/// Bounds the memory that the copies of one round take.
const JOBS_PER_ROUND: usize = 16;

type Work<'a, R> = &'a (dyn Fn(&mut Rewriter, Op) -> R + Sync);

/// An overlay and, for each op of its job, the outcome and the copy if that changed.
struct Finished<R> {
    overlay: Ir,
    outcomes: Vec<(R, Option<Op>)>,
}

impl Rewriter<'_> {
    /// Runs `work` on each of `ops`, on all cores where that pays, and returns the outcomes in order.
    ///
    /// `work` may change the op that it is given and what that holds, but may neither erase nor move it. It may read
    /// the ops around it, but not the bodies of its siblings. Afterwards `ops` are still valid, while handles into
    /// them may be stale. Under a listener or a transaction, the ops are changed in place, one after another.
    pub fn for_each_isolated<R: Send>(&mut self, ops: &[Op], work: Work<R>) -> Vec<R> {
        let jobs = if self.can_overlay(ops) { cut_into_jobs(self, ops) } else { Vec::new() };
        if jobs.len() < 2 {
            return ops.iter().map(|&op| self.at(None, |rw| work(rw, op))).collect();
        }
        let (mut outcomes, mut mapping) = (Vec::with_capacity(ops.len()), Mapping::new());
        for round in jobs.chunks(JOBS_PER_ROUND) {
            for (job, finished) in round.iter().zip(self.run_round(round, work)) {
                finished.overlay.take_diagnostics().into_iter().for_each(|diagnostic| self.emit(diagnostic));
                for (&op, (outcome, changed)) in job.iter().zip(finished.outcomes) {
                    if let Some(copy) = changed {
                        self.check_in(op, &finished.overlay, copy, &mut mapping);
                    }
                    outcomes.push(outcome);
                }
            }
        }
        outcomes
    }

    fn can_overlay(&self, ops: &[Op]) -> bool {
        let stands_alone = |op: &Op| {
            op.has_trait(self, Trait::IsolatedFromAbove)
                && op.operand_count(self) + op.result_count(self) + op.successor_count(self) == 0
        };
        let is_overlay = self.storage.ops.floor() > 0;
        ops.len() > 1 && !is_overlay && !self.has_listeners() && !self.in_transaction() && ops.iter().all(stands_alone)
    }

    fn run_round<R: Send>(&mut self, round: &[&[Op]], work: Work<R>) -> Vec<Finished<R>> {
        self.ir.storage.journals().into_iter().for_each(|journal| journal.freeze());
        let base: &Ir = self.ir;
        let finished = catch_unwind(AssertUnwindSafe(|| match base.context().thread_pool() {
            Some(pool) => {
                pool.install(|| round.par_iter().with_max_len(1).map(|job| run_job(base, job, work)).collect())
            }
            None => round.iter().map(|job| run_job(base, job, work)).collect(),
        }));
        self.ir.storage.journals().into_iter().for_each(|journal| journal.thaw());
        finished.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Makes `op` what `copy` has become.
    fn check_in(&mut self, op: Op, overlay: &Ir, copy: Op, mapping: &mut Mapping) {
        mapping.clear();
        for (region, source) in op.regions(self).into_iter().zip(copy.regions(overlay)) {
            self.clear_region(region);
            self.copy_region(Some(overlay), source, region, None, mapping);
        }
        for (slot, &property) in copy.properties(overlay).iter().enumerate() {
            self.set_property(op, slot, property);
        }
        self.set_discardable(op, copy.discardable(overlay));
        self.set_location(op, copy.location(overlay));
    }
}

fn cut_into_jobs<'a>(ir: &Ir, ops: &'a [Op]) -> Vec<&'a [Op]> {
    let mut size = 0;
    ops.split_inclusive(|op| {
        size += op.walk(ir).take(OPS_PER_JOB).count();
        size >= OPS_PER_JOB && std::mem::take(&mut size) > 0
    })
    .collect()
}

fn run_job<R>(base: &Ir, job: &[Op], work: Work<R>) -> Finished<R> {
    let (mut overlay, mut mapping) = (base.overlay(), Mapping::new());
    let run = |&op: &Op| {
        mapping.clear();
        let mut cloner = Cloner::new(&mut overlay, Some(base), &mut mapping);
        let copy = cloner.op(op, true);
        cloner.finish();
        // The copy knows its surroundings, though they don't list it.
        overlay.storage.ops[copy.index].parent = op.data(base).parent;
        let revision = overlay.revision();
        let outcome = work(&mut Rewriter::new(&mut overlay), copy);
        (outcome, (overlay.revision() != revision).then_some(copy))
    };
    let outcomes = job.iter().map(run).collect();
    overlay.storage.journals().into_iter().for_each(|journal| journal.detach());
    Finished { overlay, outcomes }
}

//! Conversions between the kinds of loop.

use std::sync::LazyLock;

use terrace_dialects_base::arith::{self, CmpIPredicate};
use terrace_interfaces::inline_region;
use terrace_ir::{Diagnostic, InsertionPoint, Ir, List, Op, Rewriter, Rewritten, Value};
use terrace_passes::{FrozenPatterns, GreedyConfig, PassContext, apply_patterns_greedily};

use crate::scf::build::types_of;
use crate::scf::{For, Forall, Parallel, While, build_loop_nest};

fn here(rw: &Rewriter) -> InsertionPoint {
    rw.insertion_point().expect("a builder sets the insertion point")
}

impl For {
    /// The comparison of the counter with the upper bound that lets the loop go on.
    pub fn predicate(self, ir: &Ir) -> CmpIPredicate {
        if self.unsigned_cmp(ir) { CmpIPredicate::Ult } else { CmpIPredicate::Slt }
    }
}

/// Replaces `op` with a nest of `scf.for` that carries the shared outputs from one iteration to the next.
pub fn forall_to_for(op: Forall, rw: &mut Rewriter) -> Rewritten {
    let results = build_loop_nest(rw, &op.bounds(rw), &op.outputs(rw), |rw, counters, outputs| {
        op.inline_body(rw, counters, outputs)
    });
    rw.replace(op, results)
}

/// Replaces `op` with a nest of `scf.for` that carries the reductions from one iteration to the next.
pub(super) fn parallel_to_for(op: Parallel, rw: &mut Rewriter) -> Rewritten {
    let body = |rw: &mut Rewriter, counters: &[Value], so_far: &[Value]| op.inline_body(rw, here(rw), counters, so_far);
    let results = build_loop_nest(rw, &op.bounds(rw), &op.init_vals(rw), body);
    rw.replace(op, results)
}

/// Replaces `op`, which must have dimensions and no shared outputs, with an `scf.parallel`.
pub fn forall_to_parallel(op: Forall, rw: &mut Rewriter) -> Rewritten {
    let parallel = Parallel::build(rw, &op.bounds(rw), |rw, counters| drop(op.inline_body(rw, counters, &[])));
    rw.set_attribute(parallel, "mapping", op.attribute(rw, "mapping"));
    rw.replace(op, parallel)
}

/// The counter becomes the first carried value.
fn for_to_while(op: For, rw: &mut Rewriter) -> Option<Rewritten> {
    let inits = [&[op.lower_bound(rw)], &op.init_args(rw)[..]].concat();
    let test = |rw: &mut Rewriter, carried: &[Value]| {
        (
            arith::CmpI::create(rw, carried[0], op.upper_bound(rw), op.predicate(rw)).result(rw),
            List::from_slice(carried),
        )
    };
    let body = |rw: &mut Rewriter, carried: &[Value]| {
        let next = arith::AddI::create(rw, carried[0], op.step(rw)).result(rw);
        let mut yielded = inline_region(rw, op.region(rw), here(rw), carried);
        yielded.insert(0, next);
        yielded
    };
    let new = While::build(rw, &types_of(rw, &inits), &inits, test, body);
    rw.set_discardable(new, op.discardable(rw));
    Some(rw.replace(op, &new.results(rw)[1..]))
}

pub(super) fn check_sequential_meaning(ir: &Ir, op: Forall) -> Result<(), Diagnostic> {
    if op.writes_only_slices(ir) {
        Ok(())
    } else {
        Err(op.error(ir, "cannot be put in sequence: one of its writes is not an insertion of a slice"))
    }
}

fn foralls_in(ir: &Ir, root: Op) -> Vec<Forall> {
    root.walk(ir).filter_map(|op| op.cast(ir)).collect()
}

pub(super) fn run_forall_to_for(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    for op in foralls_in(rw, root) {
        check_sequential_meaning(rw, op)?;
        rw.focus(op);
        rw.step_on("forall_to_for", *op, |rw| Some(forall_to_for(op, rw)));
    }
    Ok(())
}

pub(super) fn run_forall_to_parallel(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let loops = foralls_in(rw, root);
    if let Some(op) = loops.iter().find(|op| op.result_count(rw) > 0) {
        return Err(op.error(rw, "has shared outputs, which 'scf.parallel' cannot have: bufferize first"));
    }
    for op in loops {
        let convert = if op.rank(rw) == 0 { forall_to_for } else { forall_to_parallel };
        rw.focus(op);
        rw.step_on("forall_to_parallel", *op, |rw| Some(convert(op, rw)));
    }
    Ok(())
}

pub(super) fn run_for_to_while(rw: &mut Rewriter, root: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    static PATTERNS: LazyLock<FrozenPatterns> = LazyLock::new(|| {
        FrozenPatterns::from_fn(|patterns| {
            patterns.add(for_to_while);
        })
    });
    apply_patterns_greedily(rw, root, &PATTERNS, &GreedyConfig::default()).map(drop)
}

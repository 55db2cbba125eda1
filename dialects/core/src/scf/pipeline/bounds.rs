//! The index arithmetic of a pipeline. It counts iterations, so no comparison meets a number that has wrapped.

use terrace_dialects_base::arith::{self, CmpIPredicate};
use terrace_interfaces::{create_inferred, fold_new};
use terrace_ir::{Ir, Op, OpState, Rewriter, Value};

use super::For;

/// What is needed to run the iteration that is some number of steps ahead.
pub(super) struct Ahead {
    /// That number of steps.
    pub distance: Value,
    /// Whether the loop has more iterations than that number.
    pub exists: Value,
    /// The induction variable that far from the start.
    pub in_prologue: Value,
    /// The induction variable that far from the end of a kernel whose epilogue is peeled.
    pub in_epilogue: Value,
    /// Below which the induction variable must be for the iteration that far ahead to exist.
    pub limit: Value,
}

/// Values that are computed before the prologue.
pub(super) struct Bounds {
    /// For 0 steps, and so on up to the last stage.
    pub ahead: Vec<Ahead>,
    pub is_below: CmpIPredicate,
    created: Vec<Op>,
}

fn folded(rw: &mut Rewriter, mut state: OpState) -> Value {
    let op = create_inferred(rw, &mut state);
    fold_new(rw, op)[0]
}

impl Bounds {
    /// The insertion point must be just before `op`.
    pub fn new(rw: &mut Rewriter, op: For, last_stage: usize) -> Self {
        let (lower, step, previous) = (op.lower_bound(rw), op.step(rw), op.previous(rw));
        let is_below = if op.unsigned_cmp(rw) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
        let count = trip_count(rw, op, is_below);
        let numbers: Vec<Value> = (0..=last_stage).map(|number| constant_like(rw, step, number)).collect();
        let mut limit_of = |&number: &Value| {
            let at_least = folded(rw, arith::MaxUI::state(count, number));
            let remaining = folded(rw, arith::SubI::state(at_least, number));
            let length = folded(rw, arith::MulI::state(remaining, step));
            folded(rw, arith::AddI::state(lower, length))
        };
        let mut limits: Vec<Value> = numbers[1..].iter().map(&mut limit_of).collect();
        limits.insert(0, op.upper_bound(rw));
        let ahead_by = |(&number, &limit): (&Value, &Value)| {
            let distance = folded(rw, arith::MulI::state(step, number));
            Ahead {
                distance,
                exists: folded(rw, arith::CmpI::state(number, count, CmpIPredicate::Ult)),
                in_prologue: folded(rw, arith::AddI::state(lower, distance)),
                in_epilogue: folded(rw, arith::AddI::state(limits[last_stage], distance)),
                limit,
            }
        };
        let ahead = numbers.iter().zip(&limits).map(ahead_by).collect();
        Self { ahead, is_below, created: ops_between(rw, previous, *op) }
    }

    pub fn erase_unused(self, rw: &mut Rewriter) {
        for op in self.created {
            if op.is_unused(rw) {
                rw.erase(op);
            }
        }
    }
}

/// Last to first.
fn ops_between(ir: &Ir, before: Option<Op>, after: Op) -> Vec<Op> {
    std::iter::successors(after.previous(ir), |op| op.previous(ir)).take_while(|&op| Some(op) != before).collect()
}

fn constant_like(rw: &mut Rewriter, model: Value, number: usize) -> Value {
    let ty = model.ty(rw);
    arith::constant_int(rw, ty, number as i64)
}

/// `lower < upper ? (upper - lower - 1) / step + 1 : 0`, as an unsigned number.
fn trip_count(rw: &mut Rewriter, op: For, is_below: CmpIPredicate) -> Value {
    let (lower, upper, step) = (op.lower_bound(rw), op.upper_bound(rw), op.step(rw));
    let (zero, one) = (constant_like(rw, step, 0), constant_like(rw, step, 1));
    let runs = folded(rw, arith::CmpI::state(lower, upper, is_below));
    let length = folded(rw, arith::SubI::state(upper, lower));
    let span = folded(rw, arith::SubI::state(length, one));
    let later = folded(rw, arith::DivUI::state(span, step));
    let count = folded(rw, arith::AddI::state(later, one));
    folded(rw, arith::Select::state(runs, count, zero))
}

//! The ranges of integers.

use terrace_interfaces::Reading::{Signed, Unsigned};
use terrace_interfaces::{Folded, InferIntRange, IntRange, LoopBounds, LoopLike};
use terrace_ir::{ApInt, Attribute, Ir, List, Op, Trait, Value};

use crate::dataflow::{EdgeId, Fact, Facts, Solver, SparseForward, Visit};
use crate::{DeadCode, MaybeConstant};

impl Fact for IntRange {
    type Anchor = Value;

    fn join(&self, other: &Self) -> Self {
        self.union(other)
    }

    fn widen(&self, other: &Self) -> Self {
        self.widened_by(other)
    }

    fn is_final(&self) -> bool {
        self.is_full()
    }
}

impl MaybeConstant for IntRange {
    fn constant(&self, ir: &Ir, value: Value) -> Option<Attribute> {
        self.as_attribute(value.ty(ir))
    }
}

/// Finds an [`IntRange`] for each value, from [`InferIntRange`] models and the bounds of loops.
pub struct IntRangeAnalysis;

impl IntRangeAnalysis {
    /// The ranges and the reachable code inside `root`, each found with the help of the other.
    pub fn solve(ir: &Ir, root: Op) -> Facts {
        Solver::new().with(DeadCode::<IntRange>::default()).with_sparse_forward(Self).solve(ir, root)
    }
}

impl SparseForward for IntRangeAnalysis {
    type Fact = IntRange;

    fn unknown(&self, ir: &Ir, value: Value) -> IntRange {
        IntRange::of_type(value.ty(ir))
    }

    fn transfer(&mut self, cx: &mut Visit, op: Op, operands: &[IntRange]) -> Option<List<IntRange>> {
        let ir = cx.ir();
        if op.iter_results(ir).all(|result| IntRange::width_of(result.ty(ir)) == 0) {
            return None;
        }
        let Some(model) = op.interface::<dyn InferIntRange>(ir) else {
            return op.has_trait(ir, Trait::ForwardsOperand).then(|| operands.iter().take(1).cloned().collect());
        };
        let ranges = model.result_ranges(ir, op, operands);
        Some(op.iter_results(ir).zip(ranges).map(|(result, range)| checked(ir, result, range)).collect())
    }

    fn produced(&mut self, cx: &mut Visit, _: EdgeId, value: Value) -> Option<IntRange> {
        let ir = cx.ir();
        let owner = value.defining_block(ir).and_then(|block| block.parent_op(ir));
        let Some(owner) = owner.filter(|&owner| owner != cx.graph().root()) else {
            return Some(self.unknown(ir, value));
        };
        if let Some(model) = owner.interface::<dyn InferIntRange>(ir) {
            let operands: List<_> = owner.iter_operands(ir).map(|operand| cx.get(operand)).collect::<Option<_>>()?;
            if let Some(range) = model.argument_range(ir, owner, value, &operands) {
                return Some(checked(ir, value, range));
            }
        }
        match Counter::of(ir, owner, value) {
            Some(counter) => counter_range(cx, &counter, self.unknown(ir, value)),
            None => Some(self.unknown(ir, value)),
        }
    }
}

/// `range`, unless its width is not that of `value`.
fn checked(ir: &Ir, value: Value, range: IntRange) -> IntRange {
    let width = IntRange::width_of(value.ty(ir));
    if range.width() == width { range } else { IntRange::full(width) }
}

/// How an induction variable counts.
pub(crate) struct Counter {
    pub bounds: LoopBounds,
    pub is_unsigned: bool,
}

impl Counter {
    /// `None` unless `value` is an induction variable of `owner` with known bounds.
    pub fn of(ir: &Ir, owner: Op, value: Value) -> Option<Self> {
        let model = owner.interface::<dyn LoopLike>(ir)?;
        let dimension = model.induction_variables(ir, owner).iter().position(|&variable| variable == value)?;
        let bounds = *model.bounds(ir, owner)?.get(dimension)?;
        Some(Self { bounds, is_unsigned: model.has_unsigned_bounds(ir, owner) })
    }
}

/// `None` if the loop does not run, as far as is known yet.
fn counter_range(cx: &mut Visit, counter: &Counter, full: IntRange) -> Option<IntRange> {
    let mut range_of = |bound| match bound {
        Folded::Value(value) => cx.get(value),
        Folded::Constant(constant) => Some(IntRange::of_attribute(constant).unwrap_or_else(|| full.clone())),
    };
    let [lower, upper, step] = counter.bounds.parts();
    let (lower, upper, step): (IntRange, _, _) = (range_of(lower)?, range_of(upper)?, range_of(step)?);
    let reading = if counter.is_unsigned { Unsigned } else { Signed };
    let counts_down = reading == Signed && step.max(Signed).is_negative();
    if full.width() == 0 || lower.width() != full.width() || upper.width() != full.width() || counts_down {
        return Some(full);
    }
    let last = upper.max(reading).sub(&ApInt::one(full.width()));
    let may_run = lower.orders(&upper, reading).any(|order| order.is_lt());
    may_run.then(|| IntRange::between(reading, lower.min(reading).clone(), last))
}

//! What divides each integer.

use terrace_interfaces::{Divisor, Folded, InferDivisor, SelectLike, constant_value};
use terrace_ir::{ApInt, Attribute, Ir, List, Op, Trait, Value, list};

use crate::dataflow::{EdgeId, Fact, Facts, Solver, SparseForward, Visit};
use crate::int_range::Counter;

impl Fact for Divisor {
    type Anchor = Value;

    fn join(&self, other: &Self) -> Self {
        self.common(*other)
    }

    fn is_final(&self) -> bool {
        *self == Self::ONE
    }
}

/// Finds a [`Divisor`] for each value, from constants, [`InferDivisor`] models and the steps of loops.
pub struct DivisibilityAnalysis;

impl DivisibilityAnalysis {
    /// The divisors of the values inside `root`.
    pub fn solve(ir: &Ir, root: Op) -> Facts {
        Solver::new().with_sparse_forward(Self).solve(ir, root)
    }
}

impl SparseForward for DivisibilityAnalysis {
    type Fact = Divisor;

    fn unknown(&self, _: &Ir, _: Value) -> Divisor {
        Divisor::ONE
    }

    fn transfer(&mut self, cx: &mut Visit, op: Op, operands: &[Divisor]) -> Option<List<Divisor>> {
        let ir = cx.ir();
        let divisor = if let Some(model) = op.interface::<dyn InferDivisor>(ir) {
            model.result_divisor(ir, op, operands)
        } else if let Some(select) = op.interface::<dyn SelectLike>(ir) {
            let [_, first, second] = select.choices(ir, op);
            cx.get::<Divisor>(first)?.common(cx.get(second)?)
        } else if op.has_trait(ir, Trait::ForwardsOperand) {
            *operands.first()?
        } else {
            divisor_of(constant_value(ir, op.result(ir, 0))?)
        };
        Some(list![divisor])
    }

    fn produced(&mut self, cx: &mut Visit, _: EdgeId, value: Value) -> Option<Divisor> {
        let ir = cx.ir();
        let owner = value.defining_block(ir).and_then(|block| block.parent_op(ir));
        let counter = owner.filter(|&owner| owner != cx.graph().root()).and_then(|owner| Counter::of(ir, owner, value));
        let Some(Counter { bounds, is_unsigned }) = counter else { return Some(Divisor::ONE) };
        let mut of_bound = |bound| match bound {
            Folded::Value(value) => cx.get(value),
            Folded::Constant(constant) => Some(divisor_of(constant)),
        };
        let common = of_bound(bounds.lower())?.common(of_bound(bounds.step())?);
        Some(if is_unsigned { common.after_wrapping() } else { common })
    }
}

fn divisor_of(constant: Attribute) -> Divisor {
    let element = constant.as_dense().map_or(Some(constant), |dense| dense.splat_value());
    let value = element.and_then(Attribute::as_int).and_then(ApInt::to_i64);
    value.map_or(Divisor::ONE, |value| Divisor::new(value.unsigned_abs()))
}

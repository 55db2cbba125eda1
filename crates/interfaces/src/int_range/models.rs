//! The interfaces through which ops take part in range analysis, and models that fit many ops.

use terrace_ir::{ApInt, DYNAMIC, Ir, List, Op, Rewriter, Value, interface, list};

use super::IntRange;
use super::Reading::Signed;
use crate::{ShapedDim, constant_value};

/// An op that can bound its results. A function from the ranges of the operands to that of the only result is a model.
pub trait InferIntRange: Send + Sync {
    /// The range of each result, given that of each operand.
    fn result_ranges(&self, ir: &Ir, op: Op, operands: &[IntRange]) -> List<IntRange>;

    /// The range of an argument that the op makes up for one of its regions.
    fn argument_range(&self, _ir: &Ir, _op: Op, _argument: Value, _operands: &[IntRange]) -> Option<IntRange> {
        None
    }
}
interface!(InferIntRange);

impl<F: Fn(&Ir, Op, &[IntRange]) -> IntRange + Send + Sync> InferIntRange for F {
    fn result_ranges(&self, ir: &Ir, op: Op, operands: &[IntRange]) -> List<IntRange> {
        list![self(ir, op, operands)]
    }
}

/// An op that records in its attributes what range analysis has found for its first result.
pub trait RecordIntRange: Send + Sync {
    /// Records `range`.
    fn record(&self, rw: &mut Rewriter, op: Op, range: &IntRange);
}
interface!(RecordIntRange);

/// The [`InferIntRange`] model of a constant.
pub fn range_of_constant(ir: &Ir, op: Op, _: &[IntRange]) -> IntRange {
    let result = op.result(ir, 0);
    constant_value(ir, result).and_then(IntRange::of_attribute).unwrap_or_else(|| IntRange::of_type(result.ty(ir)))
}

/// The [`InferIntRange`] model of an op that only rearranges the elements of its first operand.
pub fn range_of_first_operand(_: &Ir, _: Op, operands: &[IntRange]) -> IntRange {
    operands[0].clone()
}

/// The [`InferIntRange`] model of a [`ShapedDim`] op whose last operand is the number of the dimension.
pub fn range_of_dimension(ir: &Ir, op: Op, operands: &[IntRange]) -> IntRange {
    let of_size = |&size: &i64| {
        let [min, max] = if size == DYNAMIC { [0, i64::MAX] } else { [size; 2] }.map(|size| ApInt::from_i64(64, size));
        IntRange::between(Signed, min, max)
    };
    let of_shape = || {
        let shape = op.interface::<dyn ShapedDim>(ir)?.shaped_value(ir, op).ty(ir).shape()?;
        let [first, last] = operands.last()?.bounds(Signed).each_ref().map(ApInt::to_i64);
        let numbers = first?..=last?;
        let sizes = (0..).zip(shape).filter(|(number, _)| numbers.contains(number)).map(|(_, size)| of_size(size));
        sizes.reduce(|all, one| all.union(&one))
    };
    of_shape().unwrap_or_else(|| of_size(&DYNAMIC))
}

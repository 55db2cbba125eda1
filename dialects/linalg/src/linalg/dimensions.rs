//! The roles that loops play in a contraction or a convolution.

use terrace_interfaces::{IteratorType, is_memory_effect_free};
use terrace_ir::{AffineExpr, AffineMap, AffineOp, Block, Ir, List, Op, Value};

use super::StructuredOp;

/// Whether exactly one index of `map` uses the loop, and is its counter alone.
fn indexes_plainly(map: AffineMap, counter: usize) -> bool {
    let mut users = map.results().iter().filter(|index| index.uses_dim(counter as u32));
    users.next().is_some_and(|index| index.as_dim().is_some()) && users.next().is_none()
}

/// The loops that `output` does not use are reductions.
pub(crate) fn iterators_for(output: AffineMap) -> List<IteratorType> {
    let kind = |is_unused| if is_unused { IteratorType::Reduction } else { IteratorType::Parallel };
    output.unused_dims().into_iter().map(kind).collect()
}

/// The loops of a product of two inputs, in ascending order by role.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct ContractionDims {
    /// Parallel, and used by all three operands.
    pub batch: List<usize>,
    /// Parallel, and used by the first input and the output.
    pub m: List<usize>,
    /// Parallel, and used by the second input and the output.
    pub n: List<usize>,
    /// Reductions that both inputs use.
    pub k: List<usize>,
}

impl ContractionDims {
    /// The roles in `op`, if it has two inputs and one output.
    pub fn of(ir: &Ir, op: StructuredOp) -> Option<Self> {
        let maps = <[AffineMap; 3]>::try_from(&op.indexing_maps(ir)[..]).ok().filter(|_| op.input_count(ir) == 2)?;
        Some(Self::with_iterators(maps, &op.iterator_types(ir)))
    }

    fn with_iterators(maps: [AffineMap; 3], kinds: &[IteratorType]) -> Self {
        let mut dims = Self::default();
        for (counter, kind) in kinds.iter().enumerate() {
            match (kind, maps.map(|map| indexes_plainly(map, counter))) {
                (IteratorType::Parallel, [true, true, true]) => dims.batch.push(counter),
                (IteratorType::Parallel, [true, false, true]) => dims.m.push(counter),
                (IteratorType::Parallel, [false, true, true]) => dims.n.push(counter),
                (IteratorType::Reduction, [true, true, _]) => dims.k.push(counter),
                _ => {}
            }
        }
        dims
    }
}

/// `value`, or what a chain of effect-free ops of one operand made it from.
fn before_unary_ops(ir: &Ir, block: Block, mut value: Value) -> Value {
    for op in block.ops(ir).rev() {
        if value.defining_op(ir) == Some(op) && op.operand_count(ir) == 1 && is_memory_effect_free(ir, op) {
            value = op.operand(ir, 0);
        }
    }
    value
}

/// The ops `f` and `g`, if `body` computes `g(out, f(a, b))`, in any order of operands and through any unary ops.
#[doc(hidden)]
pub fn contraction_body(ir: &Ir, body: Block) -> Option<(Op, Op)> {
    let (&[a, b, out], &[yielded]) = (&body.arguments(ir)[..], &body.terminator(ir)?.operands(ir)[..]) else {
        return None;
    };
    let binary = |value| {
        let op = before_unary_ops(ir, body, value).defining_op(ir)?;
        let is_binary = op.operand_count(ir) == 2 && op.result_count(ir) == 1;
        is_binary.then(|| (op, [0, 1].map(|side| before_unary_ops(ir, body, op.operand(ir, side)))))
    };
    let (reduction, [left, right]) = binary(yielded)?;
    let (product, factors) = binary(if left == out { right } else { (right == out).then_some(left)? })?;
    (factors == [a, b] || factors == [b, a]).then_some((product, reduction))
}

/// The loops of a convolution or a pooling, by role.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct ConvolutionDims {
    /// Parallel, in the image and the output.
    pub batch: List<usize>,
    /// Parallel, and moving the window.
    pub output_image: List<usize>,
    /// Parallel, in the filter and the output.
    pub output_channel: List<usize>,
    /// Reductions within the window, in the order of `output_image`.
    pub filter_loop: List<usize>,
    /// Reductions over the image and the filter.
    pub input_channel: List<usize>,
    /// Parallel, in all three operands.
    pub depth: List<usize>,
    /// The factor of each of `output_image`.
    pub strides: List<i64>,
    /// The factor of each of `filter_loop`.
    pub dilations: List<i64>,
}

/// The loop and the factor of `counter` or `counter * factor`.
fn scaled_counter(term: AffineExpr) -> Option<(usize, i64)> {
    let (counter, factor) = term.as_binary_with_constant(AffineOp::Mul).unwrap_or((term, 1));
    Some((counter.as_dim()? as usize, factor))
}

impl ConvolutionDims {
    /// The roles in `op`, whose first inputs are the image and the filter, if it slides a window.
    pub fn of(ir: &Ir, op: StructuredOp) -> Option<Self> {
        let (maps, kinds) = (op.indexing_maps(ir), op.iterator_types(ir));
        if op.input_count(ir) < 2 || maps.len() != op.input_count(ir) + 1 {
            return None;
        }
        let (operands, mut dims) = ([maps[0], maps[1], maps[maps.len() - 1]], Self::default());
        let window = |index: &AffineExpr| {
            let (first, second) = index.as_binary(AffineOp::Add)?;
            let (first, second) = (scaled_counter(first)?, scaled_counter(second)?);
            let (slide, within) =
                if kinds[first.0] == IteratorType::Parallel { (first, second) } else { (second, first) };
            let slides = kinds[slide.0] == IteratorType::Parallel && indexes_plainly(operands[2], slide.0);
            (slides && kinds[within.0] == IteratorType::Reduction).then_some((slide, within))
        };
        let mut windows: List<_> = operands[0].results().iter().filter_map(window).collect();
        windows.sort_unstable();
        (dims.output_image, dims.strides) = windows.iter().map(|window| window.0).unzip();
        (dims.filter_loop, dims.dilations) = windows.iter().map(|window| window.1).unzip();
        for (counter, kind) in kinds.iter().enumerate() {
            match (kind, operands.map(|map| indexes_plainly(map, counter))) {
                (IteratorType::Parallel, [true, false, true]) => dims.batch.push(counter),
                (IteratorType::Parallel, [true, true, true]) => dims.depth.push(counter),
                (IteratorType::Parallel, [false, true, true]) => dims.output_channel.push(counter),
                (IteratorType::Reduction, [true, true, _]) => dims.input_channel.push(counter),
                _ => {}
            }
        }
        (!windows.is_empty()).then_some(dims)
    }
}

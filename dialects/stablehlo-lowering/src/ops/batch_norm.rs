//! Batch normalization. Floats of fewer than 32 bits are summed as `f32`.

use terrace_ir::Type;

use crate::build::{Nest, Scalar, Tensor, loop_dims};
use crate::source::Source;

/// A function of an element of some whole tensors, and then of some lists with an entry for each feature.
type Formula<'a, 'f> = &'f dyn Fn(&[Scalar<'a>]) -> Scalar<'a>;

/// What the three ops share.
struct Batch<'a> {
    operand: Tensor<'a>,
    feature: usize,
    epsilon: f64,
    /// The type to compute in.
    wide: Type,
}

impl<'a> Batch<'a> {
    fn new(op: &Source<'a>) -> Self {
        let operand = op.operand(0);
        let epsilon = op.attribute("epsilon").and_then(|it| it.as_float()).expect("the op is verified").to_f64();
        Self { operand, feature: op.dimension("feature_index"), epsilon, wide: crate::build::widened(operand.element) }
    }

    /// The number of elements that share a feature.
    fn size(&self) -> i64 {
        self.operand.count() / self.operand.shape[self.feature]
    }

    fn nest(&self, wholes: &[Tensor<'a>], lists: &[Tensor<'a>]) -> Nest<'a> {
        let rank = self.operand.rank();
        Nest::new(self.operand.builder, rank)
            .inputs(wholes, &loop_dims(0..rank))
            .inputs(lists, &loop_dims([self.feature]))
    }

    fn evaluate(&self, formula: Formula<'a, '_>, elements: &[Scalar<'a>]) -> Scalar<'a> {
        formula(&elements.iter().map(|element| element.convert(self.wide)).collect::<Vec<_>>())
    }

    fn map(&self, wholes: &[Tensor<'a>], lists: &[Tensor<'a>], formula: Formula<'a, '_>) -> Tensor<'a> {
        let output = self.operand.builder.empty(self.operand.shape, self.operand.element);
        let nest = self.nest(wholes, lists).outputs(&[output], &loop_dims(0..output.rank()));
        nest.compute(&|elements| self.evaluate(formula, elements).convert(output.element))
    }

    /// The sum of `formula` for each feature.
    fn sum(&self, wholes: &[Tensor<'a>], lists: &[Tensor<'a>], formula: Formula<'a, '_>) -> Tensor<'a> {
        let zeros = self.operand.builder.zeros(&[self.operand.shape[self.feature]], self.wide);
        let nest = self.nest(wholes, lists).outputs(&[zeros], &loop_dims([self.feature]));
        nest.build(&|elements, sums| vec![sums[0] + self.evaluate(formula, elements)])[0]
    }

    fn mean(&self, lists: &[Tensor<'a>], formula: Formula<'a, '_>) -> Tensor<'a> {
        self.sum(&[self.operand], lists, formula).map(self.wide, &|sum| sum / self.size())
    }

    fn inverse_deviation(&self, variance: Tensor<'a>) -> Tensor<'a> {
        variance.map(self.wide, &|variance| (variance.convert(self.wide) + self.epsilon).sqrt().recip())
    }

    fn normalize(&self, [scale, offset, mean, variance]: [Tensor<'a>; 4]) -> Tensor<'a> {
        let lists = [mean, self.inverse_deviation(variance), scale, offset];
        self.map(&[self.operand], &lists, &|x| (x[0] - x[1]) * x[2] * x[3] + x[4])
    }
}

pub(super) fn inference<'a>(op: &Source<'a>) -> Tensor<'a> {
    Batch::new(op).normalize([1, 2, 3, 4].map(|position| op.operand(position)))
}

pub(super) fn training<'a>(op: &Source<'a>) -> Vec<Tensor<'a>> {
    let batch = Batch::new(op);
    let mean = batch.mean(&[], &|x| x[0]);
    let variance = batch.mean(&[mean], &|x| (x[0] - x[1]) * (x[0] - x[1]));
    let output = batch.normalize([op.operand(1), op.operand(2), mean, variance]);
    vec![output, mean.convert(op.element()), variance.convert(op.element())]
}

pub(super) fn gradients<'a>(op: &Source<'a>) -> Vec<Tensor<'a>> {
    let batch = Batch::new(op);
    let [operand, scale, mean, variance, gradient] = [0, 1, 2, 3, 4].map(|position| op.operand(position));
    let inverse = batch.inverse_deviation(variance);
    let of_offset = batch.sum(&[gradient], &[], &|x| x[0]);
    let of_scale = batch.sum(&[gradient, operand], &[mean, inverse], &|x| x[0] * (x[1] - x[2]) * x[3]);
    let of_operand = batch.map(&[gradient, operand], &[mean, inverse, scale, of_offset, of_scale], &|x| {
        let [gradient, operand, mean, inverse, scale, of_offset, of_scale] =
            std::array::from_fn(|position| x[position]);
        scale * inverse * (gradient - (of_offset + (operand - mean) * inverse * of_scale) / batch.size())
    });
    vec![of_operand, of_scale.convert(op.element()), of_offset.convert(op.element())]
}

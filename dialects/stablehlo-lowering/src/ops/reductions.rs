//! Reductions over dimensions and over windows.

use terrace_ir::{AffineExpr, Type};

use crate::build::{Builder, Nest, Scalar, Tensor, loop_dims};
use crate::source::{Source, dimensions, other_dimensions, pick};

/// The inputs of a reduction, and its initial values in the types that its computation takes.
fn inputs_and_inits<'a>(op: &Source<'a>) -> (Vec<Tensor<'a>>, Vec<Scalar<'a>>) {
    let mut inputs = op.operands();
    let inits = inputs.split_off(inputs.len() / 2);
    (inputs, inits.iter().zip(op.computation(0).argument_types()).map(|(init, ty)| init.only().convert(ty)).collect())
}

fn filled<'a>(op: &Source<'a>, inits: &[Scalar<'a>]) -> Vec<Tensor<'a>> {
    inits.iter().map(|&init| op.builder.filled(op.shape(), init)).collect()
}

fn in_result_types<'a>(op: &Source<'a>, tensors: Vec<Tensor<'a>>) -> Vec<Tensor<'a>> {
    tensors.iter().zip(op.result_types()).map(|(tensor, ty)| tensor.convert(ty.element_or_self())).collect()
}

pub(super) fn reduce<'a>(op: &Source<'a>) -> Vec<Tensor<'a>> {
    let (inputs, inits) = inputs_and_inits(op);
    let (rank, starts) = (inputs[0].rank(), filled(op, &inits));
    if inputs[0].count() == 0 {
        return in_result_types(op, starts);
    }
    let kept = other_dimensions(rank, &dimensions(op.attribute("dimensions")));
    let nest = Nest::new(op.builder, rank).inputs(&inputs, &loop_dims(0..rank)).outputs(&starts, &loop_dims(kept));
    in_result_types(op, nest.build(&|elements, totals| op.computation(0).apply(&[totals, elements].concat())))
}

/// How a window moves over each dimension of an input.
struct Windows {
    sizes: Vec<i64>,
    strides: Vec<i64>,
    dilations: Vec<i64>,
    /// The distance between the elements of the input.
    spacing: Vec<i64>,
    low: Vec<i64>,
    high: Vec<i64>,
}

impl Windows {
    fn new(op: &Source, rank: usize) -> Self {
        let names = ["window_dimensions", "window_strides", "window_dilations", "base_dilations"];
        let ([sizes, strides, dilations, spacing], [low, high]) =
            (names.map(|name| op.factors(name, rank)), op.padding(rank));
        Self { sizes, strides, dilations, spacing, low, high }
    }

    /// The dimensions in which a window has more than one element.
    fn wide_dims(&self) -> Vec<usize> {
        (0..self.sizes.len()).filter(|&dim| self.sizes[dim] > 1).collect()
    }

    /// A nest with a loop for each dimension of `outputs`, and then one for each wide dimension of a window.
    fn nest<'a>(&self, builder: Builder<'a>, outputs: &[Tensor<'a>]) -> Nest<'a> {
        let (rank, sizes) = (self.sizes.len(), pick(&self.sizes, &self.wide_dims()));
        Nest::new(builder, rank + sizes.len()).outputs(outputs, &loop_dims(0..rank))
    }

    /// Adds the input that gives the loops over a window their sizes, and is never read.
    fn with_extent<'a>(&self, nest: Nest<'a>, model: Tensor<'a>) -> Nest<'a> {
        let (rank, sizes) = (self.sizes.len(), pick(&self.sizes, &self.wide_dims()));
        nest.input(model.builder.empty(&sizes, model.element), &loop_dims(rank..rank + sizes.len()))
    }

    /// The loop of [`Windows::nest`] that runs along a window in `dim`.
    fn loop_along(&self, dim: usize) -> Option<usize> {
        self.wide_dims().iter().position(|&wide| wide == dim).map(|position| self.sizes.len() + position)
    }

    /// The dimension along which each window holds all elements up to its own or, if backward, from its own.
    fn as_scan(&self, shape: &[i64]) -> Option<(usize, bool)> {
        let [dim] = self.wide_dims()[..] else { return None };
        let is_dense = self.strides.iter().chain(&self.dilations).chain(&self.spacing).all(|&factor| factor == 1);
        let pads_once = self.low.iter().chain(&self.high).filter(|&&amount| amount != 0).count() == 1;
        let reach = self.sizes[dim] - 1;
        (is_dense && pads_once && self.sizes[dim] >= shape[dim] && (self.low[dim] == reach || self.high[dim] == reach))
            .then_some((dim, self.high[dim] == reach))
    }
}

pub(super) fn reduce_window<'a>(op: &Source<'a>) -> Vec<Tensor<'a>> {
    let (inputs, inits) = inputs_and_inits(op);
    let windows = Windows::new(op, inputs[0].rank());
    if let Some((dim, is_backward)) = windows.as_scan(inputs[0].shape) {
        return in_result_types(op, scan(op, &inputs, &inits, dim, is_backward));
    }
    let pad = |(input, &init): (&Tensor<'a>, &Scalar<'a>)| {
        input.convert(init.ty).pad(init, &windows.low, &windows.high, &windows.spacing)
    };
    let padded: Vec<Tensor> = inputs.iter().zip(&inits).map(pad).collect();
    let index = |dim: usize| {
        let start = AffineExpr::dim(dim as u32) * windows.strides[dim];
        windows
            .loop_along(dim)
            .map_or(start, |position| start + AffineExpr::dim(position as u32) * windows.dilations[dim])
    };
    let indices: Vec<AffineExpr> = (0..inputs[0].rank()).map(index).collect();
    let nest = windows.with_extent(windows.nest(op.builder, &filled(op, &inits)).inputs(&padded, &indices), padded[0]);
    let totals = nest.build(&|elements, totals| op.computation(0).apply(&[totals, &elements[..totals.len()]].concat()));
    in_result_types(op, totals)
}

/// The running totals along `dim`, in linear time.
fn scan<'a>(
    op: &Source<'a>,
    inputs: &[Tensor<'a>],
    inits: &[Scalar<'a>],
    dim: usize,
    is_backward: bool,
) -> Vec<Tensor<'a>> {
    let (builder, length) = (op.builder, inputs[0].shape[dim]);
    let outputs = inits.iter().map(|init| builder.empty(op.shape(), init.ty)).collect();
    builder.for_each_part(inputs, outputs, &[dim], &|rows, outputs| {
        let (outputs, _) = builder.repeat(length, (outputs, inits.to_vec()), &|step, (outputs, totals)| {
            let index = [if is_backward { builder.index(length - 1) - step } else { step }];
            let elements: Vec<Scalar> = rows.iter().map(|row| row.at(&index)).collect();
            let in_order = if is_backward { [elements, totals] } else { [totals, elements] };
            let totals = op.computation(0).apply(&in_order.concat());
            (outputs.iter().zip(&totals).map(|(output, &total)| output.set(&index, total)).collect(), totals)
        });
        outputs
    })
}

/// A parallel nest finds the element that each window selects, and then a loop adds the sources up there, in order.
pub(super) fn select_and_scatter<'a>(op: &Source<'a>) -> Tensor<'a> {
    let (builder, operand, source) = (op.builder, op.operand(0), op.operand(1));
    let (select, scatter) = (op.computation(0), op.computation(1));
    let start = builder.filled(&[operand.count()], op.operand(2).only().convert(scatter.argument_types()[0]));
    if source.count() == 0 {
        return start.reshape(op.shape()).convert(op.element());
    }
    let windows = Windows::new(op, operand.rank());
    // Where the best element so far lies in row-major order, or -1.
    let nothing =
        [builder.zeros(source.shape, operand.element), builder.filled(source.shape, builder.int(Type::int(64), -1))];
    let chosen = windows.with_extent(windows.nest(builder, &nothing), operand).build(&|_, best| {
        let (mut is_inside, mut indices, mut position) = (builder.bool(true), Vec::new(), builder.index(0));
        for (dim, &size) in operand.shape.iter().enumerate() {
            let start = builder.counter(dim) * windows.strides[dim] - windows.low[dim];
            let index = windows.loop_along(dim).map_or(start, |along| start + builder.counter(along));
            indices.push(index.clamped_index(size - 1));
            (is_inside, position) = (is_inside & index.eq(indices[dim]), position * size + index);
        }
        let candidate = operand.at(&indices);
        let wins = is_inside & (best[1].lt(0) | !select.apply(&[best[0], candidate])[0]);
        vec![wins.select(candidate, best[0]), wins.select(position.convert(best[1].ty), best[1])]
    });
    let totals = builder.for_indices(source.shape, start, &|indices, totals| {
        let position = [chosen[1].at(indices).convert(Type::index())];
        builder.when(position[0].ge(0), totals, &|totals| {
            totals.set(&position, scatter.apply(&[totals.at(&position), source.at(indices)])[0])
        })
    });
    totals.reshape(op.shape()).convert(op.element())
}

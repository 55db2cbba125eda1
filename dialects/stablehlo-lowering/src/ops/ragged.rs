//! Products in which one dimension of the left side is cut into groups of given sizes.

use terrace_ir::Type;

use super::products::{Product, accumulator_type, product};
use crate::build::{Nest, Scalar, Tensor, loop_dims};
use crate::source::{Source, dimensions, other_dimensions, pick};

/// The group of each index along a dimension of size `length`, for each list in `sizes`. Past the end, their number.
fn group_numbers(sizes: Tensor, length: i64) -> Tensor {
    let (builder, last, long) = (sizes.builder, sizes.rank() - 1, Type::int(64));
    builder.generate(&[&sizes.shape[..last], &[length]].concat(), long, &|at| {
        let [passed, _] = builder.repeat(sizes.shape[last], [builder.int(long, 0); 2], &|group, [passed, start]| {
            let end = start + sizes.at(&[&at[..last], &[group]].concat()).convert(long).max(0);
            [passed + end.le(at[last].convert(long)).convert(long), end]
        });
        passed
    })
}

pub(super) fn ragged_dot<'a>(op: &Source<'a>) -> Tensor<'a> {
    let (builder, [lhs, rhs, sizes]) = (op.builder, [0, 1, 2].map(|position| op.operand(position)));
    let fields = op.fields("ragged_dot_dimension_numbers");
    let [lhs_batch, rhs_batch, lhs_sum, rhs_sum, ragged, group] =
        [0, 1, 2, 3, 4, 5].map(|field| dimensions(fields[field]));
    let (ragged, count) = (ragged[0], sizes.shape[sizes.rank() - 1]);
    if lhs_batch.contains(&ragged) {
        return product([lhs, rhs], [&lhs_batch, &rhs_batch], [&lhs_sum, &rhs_sum], op.element());
    }
    if lhs.count() == 0 || rhs.count() == 0 {
        return builder.zeros(op.shape(), op.element());
    }
    let free = other_dimensions(lhs.rank(), &[&lhs_batch[..], &lhs_sum].concat());
    let is_summed = lhs_sum.contains(&ragged);
    let outer = lhs_batch.iter().chain(if is_summed { &lhs_sum } else { &free }).copied();
    let grouped: Vec<usize> = outer.take(sizes.rank() - 1).chain([ragged]).collect();
    let numbers = group_numbers(sizes, lhs.shape[ragged]);

    // The dimension of the groups is left out of the right side.
    let rhs_dims = other_dimensions(rhs.rank(), &group);
    let within =
        |dims: &[usize]| dims.iter().map(|&dim| dim - group.iter().filter(|&&it| it < dim).count()).collect::<Vec<_>>();
    let shapes = [lhs.shape, &pick(rhs.shape, &rhs_dims)];
    let Product { shape, loops } =
        Product::new(shapes, [&lhs_batch, &within(&rhs_batch)], [&lhs_sum, &within(&rhs_sum)]);
    // A summed dimension gives a result for each group, along one more loop in front.
    let extra = usize::from(is_summed);
    let [lhs_loops, rhs_loops] = loops.map(|loops| loops.iter().map(|position| position + extra).collect::<Vec<_>>());
    let accumulator = accumulator_type(&[lhs, rhs], op.element());
    let sums = Nest::new(builder, extra + shape.len() + lhs_sum.len())
        .input(lhs, &loop_dims(lhs_loops.iter().copied()))
        .input(numbers, &loop_dims(pick(&lhs_loops, &grouped)))
        .outputs(&[builder.zeros(op.shape(), accumulator)], &loop_dims(0..extra + shape.len()))
        .build(&|inputs, sums| {
            let mut at: Vec<Scalar> = rhs_loops.iter().map(|&position| builder.counter(position)).collect();
            group.iter().for_each(|&dim| at.insert(dim, inputs[1].clamped_index(count - 1)));
            let counts =
                if is_summed { inputs[1].convert(Type::index()).eq(builder.counter(0)) } else { inputs[1].lt(count) };
            vec![counts.select(sums[0] + inputs[0].convert(accumulator) * rhs.at(&at).convert(accumulator), sums[0])]
        });
    sums[0].convert(op.element())
}

//! Sums of products: a fill, and one nest that reads the operands in their own layouts.

use terrace_ir::{AffineExpr, Type};

use super::Lowered;
use crate::build::{Nest, Tensor, loop_dims};
use crate::source::{Source, dimensions, other_dimensions};

/// A tensor, and the indices at which a nest reads it.
pub(super) type Factor<'a> = (Tensor<'a>, Vec<AffineExpr>);

/// The type in which products are summed: that of the result, but no narrower than `f32` or than a float operand.
fn accumulator_type(factors: &[Factor], result: Type) -> Type {
    let floats = factors.iter().map(|(tensor, _)| tensor.element).filter(|element| element.is_float());
    match result.is_float() {
        true => floats.chain([result, Type::f32()]).max_by_key(|ty| ty.constant_width()).unwrap_or(result),
        false => result,
    }
}

/// Sums the products of `factors` over all of `loops` loops but the first, which run along `shape`.
pub(super) fn contract<'a>(factors: &[Factor<'a>], loops: usize, shape: &[i64], element: Type) -> Tensor<'a> {
    let builder = factors[0].0.builder;
    if factors.iter().any(|(tensor, _)| tensor.count() == 0) {
        return builder.zeros(shape, element);
    }
    let accumulator = accumulator_type(factors, element);
    let nest = Nest::new(builder, loops).outputs(&[builder.zeros(shape, accumulator)], &loop_dims(0..shape.len()));
    let nest = factors.iter().fold(nest, |nest, (tensor, indices)| nest.input(*tensor, indices));
    let sums = nest.build(&|elements, sums| {
        let product = elements.iter().map(|element| element.convert(accumulator)).reduce(|a, b| a * b);
        vec![sums[0] + product.expect("there are factors")]
    });
    sums[0].convert(element)
}

/// The product whose dimensions are the batch, and the free ones of each side.
pub(super) fn product<'a>(
    sides: [Tensor<'a>; 2],
    batch: [&[usize]; 2],
    contracting: [&[usize]; 2],
    element: Type,
) -> Tensor<'a> {
    let free = [0, 1].map(|side| other_dimensions(sides[side].rank(), &[batch[side], contracting[side]].concat()));
    let first_free = [batch[0].len(), batch[0].len() + free[0].len()];
    let mut shape = vec![0; first_free[1] + free[1].len()];
    let rank = shape.len();
    let factors = [0, 1].map(|side| {
        let mut loops = vec![0; sides[side].rank()];
        for (dims, first) in [(batch[side], 0), (&free[side], first_free[side]), (contracting[side], rank)] {
            dims.iter().zip(first..).for_each(|(&dim, position)| loops[dim] = position);
        }
        loops.iter().zip(sides[side].shape).filter(|(at, _)| **at < rank).for_each(|(&at, &size)| shape[at] = size);
        (sides[side], loop_dims(loops))
    });
    contract(&factors, rank + contracting[0].len(), &shape, element)
}

pub(super) fn dot<'a>(op: &Source<'a>) -> Tensor<'a> {
    let sides = [op.operand(0), op.operand(1)];
    product(sides, [&[], &[]], [&[sides[0].rank() - 1], &[0]], op.element())
}

pub(super) fn dot_general<'a>(op: &Source<'a>) -> Tensor<'a> {
    let roles: Vec<_> = op.fields("dot_dimension_numbers").iter().map(|&list| dimensions(list)).collect();
    product([op.operand(0), op.operand(1)], [&roles[0], &roles[1]], [&roles[2], &roles[3]], op.element())
}

/// Takes one letter for each dimension, as in `ij,jk->ik`. An ellipsis stands for the dimensions that are left.
pub(super) fn einsum<'a>(op: &Source<'a>) -> Lowered<'a> {
    let config = op.text("einsum_config").replace(' ', "");
    let malformed = || format!("cannot be lowered: \"{config}\" does not describe its operands and its result");
    let (inputs, output) = config.split_once("->").ok_or_else(malformed)?;
    let (operands, terms): (_, Vec<&str>) = (op.operands(), inputs.split(',').collect());
    // The size of each loop, by its label.
    let mut loops: Vec<(i64, i64)> = Vec::new();
    let mut bind = |term: &str, shape: &[i64]| -> Option<Vec<usize>> {
        let position = |(label, &size): (i64, &i64)| {
            let known = loops.iter().position(|known| known.0 == label).unwrap_or(loops.len());
            loops.extend((known == loops.len()).then_some((label, size)));
            (loops[known].1 == size).then_some(known)
        };
        labels(term, shape.len())?.into_iter().zip(shape).map(position).collect()
    };
    let is_plain = |positions: &Vec<usize>| positions.iter().copied().eq(0..positions.len());
    bind(output, op.shape()).filter(is_plain).filter(|_| terms.len() == operands.len()).ok_or_else(malformed)?;
    let factors = terms.iter().zip(operands).map(|(term, tensor)| Some((tensor, loop_dims(bind(term, tensor.shape)?))));
    let factors: Vec<Factor> = factors.collect::<Option<_>>().ok_or_else(malformed)?;
    Ok(vec![contract(&factors, loops.len(), op.shape(), op.element())])
}

/// A number for each of `rank` dimensions: its letter or, within an ellipsis, its negative distance from the end of that.
fn labels(term: &str, rank: usize) -> Option<Vec<i64>> {
    let letters =
        |text: &str| text.chars().map(|it| it.is_alphabetic().then_some(it as i64)).collect::<Option<Vec<_>>>();
    let Some((before, after)) = term.split_once("...") else { return letters(term).filter(|all| all.len() == rank) };
    let (before, after) = (letters(before)?, letters(after)?);
    let elided = rank.checked_sub(before.len() + after.len())? as i64;
    Some(before.into_iter().chain(-elided..0).chain(after).collect())
}

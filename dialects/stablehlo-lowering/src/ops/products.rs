//! Sums of products: a fill, and one nest that reads the operands in their own layouts.

use terrace_ir::{AffineExpr, Type};

use super::Lowered;
use crate::build::{Nest, Tensor, loop_dims};
use crate::source::{Source, dimensions, other_dimensions, pick};

/// A tensor, and the indices at which a nest reads it.
pub(super) type Factor<'a> = (Tensor<'a>, Vec<AffineExpr>);

/// The type in which products are summed: that of the result, but no narrower than `f32` or than a float operand.
pub(super) fn accumulator_type(factors: &[Tensor], result: Type) -> Type {
    let floats = factors.iter().map(|tensor| tensor.element).filter(|element| element.is_float());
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
    let accumulator = accumulator_type(&factors.iter().map(|factor| factor.0).collect::<Vec<_>>(), element);
    let nest = Nest::new(builder, loops).outputs(&[builder.zeros(shape, accumulator)], &loop_dims(0..shape.len()));
    let nest = factors.iter().fold(nest, |nest, (tensor, indices)| nest.input(*tensor, indices));
    let sums = nest.build(&|elements, sums| {
        let product = elements.iter().map(|element| element.convert(accumulator)).reduce(|a, b| a * b);
        vec![sums[0] + product.expect("there are factors")]
    });
    sums[0].convert(element)
}

/// The loops of a product: its batch, the free dimensions of each side, and then the summed ones.
pub(super) struct Product {
    pub shape: Vec<i64>,
    /// For each side, the loop that each of its dimensions runs along.
    pub loops: [Vec<usize>; 2],
}

impl Product {
    pub fn new(sides: [&[i64]; 2], batch: [&[usize]; 2], contracting: [&[usize]; 2]) -> Self {
        let free = [0, 1].map(|side| other_dimensions(sides[side].len(), &[batch[side], contracting[side]].concat()));
        let shape = [pick(sides[0], batch[0]), pick(sides[0], &free[0]), pick(sides[1], &free[1])].concat();
        let loops = [0, 1].map(|side| {
            let (mut loops, first_free) = (vec![0; sides[side].len()], batch[0].len() + side * free[0].len());
            for (dims, first) in [(batch[side], 0), (&free[side], first_free), (contracting[side], shape.len())] {
                dims.iter().zip(first..).for_each(|(&dim, position)| loops[dim] = position);
            }
            loops
        });
        Self { shape, loops }
    }
}

pub(super) fn product<'a>(
    sides: [Tensor<'a>; 2],
    batch: [&[usize]; 2],
    contracting: [&[usize]; 2],
    element: Type,
) -> Tensor<'a> {
    let Product { shape, loops: [lhs, rhs] } = Product::new(sides.map(|side| side.shape), batch, contracting);
    contract(
        &[(sides[0], loop_dims(lhs)), (sides[1], loop_dims(rhs))],
        shape.len() + contracting[0].len(),
        &shape,
        element,
    )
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

//! Sorting. Where a comparator only compares one key of each record, the keys are computed once and sorted as integers.

use terrace_dialects_stablehlo::stablehlo::{self, ComparisonDirection};
use terrace_ir::{Block, Ir, Op, Type, Value};

use super::merge_sort::{Precedes, merge_sort};
use crate::build::{Kind, Nest, Scalar, Tensor, loop_dims};
use crate::functions::{comparison_direction, comparison_key};
use crate::source::Source;

/// How many ops of a comparator are looked at in search of a key.
const LARGEST_KEY: usize = 4096;

pub(super) fn sort<'a>(op: &Source<'a>) -> Vec<Tensor<'a>> {
    let (builder, inputs, comparator) = (op.builder, op.operands(), op.computation(0));
    let dim = op.int("dimension").unwrap_or(-1).rem_euclid(inputs[0].rank() as i64) as usize;
    let interleave =
        |a: &[Scalar<'a>], b: &[Scalar<'a>]| a.iter().zip(b).flat_map(|(&a, &b)| [a, b]).collect::<Vec<_>>();
    let Some((comparison, key, is_descending)) = find_key(op) else {
        return merge_sort(&inputs, dim, &|a, b| comparator.apply(&interleave(a, b))[0]);
    };
    let key_type = builder.with(|rw| key.ty(rw)).element_or_self();
    let order = stable_order(&inputs, dim, key_type, &|record| {
        let key = comparison_key(&comparison, comparator.evaluate(&interleave(record, record), &[key])[0]);
        // Adding zero makes the two zeros of a float the same.
        let key = match key.ty.float_format() {
            Some(format) if format.has_negative_zero() => (key + 0).total_order_key(),
            Some(_) => key.total_order_key(),
            None => key,
        };
        if is_descending { !key } else { key }
    });
    inputs.iter().map(|&input| permute(input, order, dim)).collect()
}

/// The `k` largest elements of each row in descending total order, and their indices.
pub(super) fn top_k(input: Tensor, k: i64) -> Vec<Tensor> {
    let dim = input.rank() - 1;
    let order = match input.element.is_complex() {
        true => with_positions(input, dim, &|a, b| a[0].gt(b[0])),
        false => stable_order(&[input], dim, input.element, &|x| {
            !if x[0].ty.is_float() { x[0].total_order_key() } else { x[0] }
        }),
    };
    let order = order.narrow(dim, 0, k);
    vec![permute(input, order, dim), order.convert(Type::int(32))]
}

/// For a comparator that is `key(a) < key(b)` or `key(a) > key(b)`: the comparison, the key of `a`, and whether larger
/// keys go first.
fn find_key<'a>(op: &Source<'a>) -> Option<(Source<'a>, Value, bool)> {
    let comparator = op.computation(0);
    let returned = comparator.returned()[0];
    let (comparison, key) = op.builder.with(|rw| {
        let comparison = Op::from(returned.defined_by::<stablehlo::Compare>(rw)?);
        let (first, second) = (comparison.operand(rw, 0), comparison.operand(rw, 1));
        let is_real = !first.ty(rw).element_or_self().is_complex();
        (is_real && are_mirrored(rw, comparator.block, first, second)).then_some((comparison, first))
    })?;
    let comparison = Source::new(op.builder, comparison);
    match comparison_direction(&comparison) {
        ComparisonDirection::LT => Some((comparison, key, false)),
        ComparisonDirection::GT => Some((comparison, key, true)),
        _ => None,
    }
}

/// Whether `first` is the same function of the even arguments of `block` as `second` is of the odd ones.
fn are_mirrored(ir: &Ir, block: Block, first: Value, second: Value) -> bool {
    let mut pending = vec![(first, second)];
    for _ in 0..LARGEST_KEY {
        let Some((a, b)) = pending.pop() else { return true };
        let is_inside = |value: Value| value.parent_block(ir) == Some(block);
        let agree = match (a.defining_op(ir), b.defining_op(ir)) {
            _ if !is_inside(a) || !is_inside(b) => a == b,
            (None, None) => a.position(ir).is_multiple_of(2) && b.position(ir) == a.position(ir) + 1,
            (Some(x), Some(y)) => {
                pending.extend(x.iter_operands(ir).zip(y.iter_operands(ir)));
                let shape = |op: Op| (op.name(ir), op.properties(ir), op.operand_count(ir), op.result_types(ir));
                x.region_count(ir) == 0 && shape(x) == shape(y) && a.position(ir) == b.position(ir)
            }
            _ => false,
        };
        if !agree {
            return false;
        }
    }
    false
}

/// For each place along `dim`, the position of the record that goes there when they are ordered by `key`, which is an
/// integer as wide as `key_type`.
fn stable_order<'a>(
    inputs: &[Tensor<'a>],
    dim: usize,
    key_type: Type,
    key: &dyn Fn(&[Scalar<'a>]) -> Scalar<'a>,
) -> Tensor<'a> {
    let (builder, long) = (inputs[0].builder, Type::int(64));
    let width = key_type.constant_width().expect("the key is real");
    if width > 32 || inputs[0].shape[dim] > i32::MAX.into() {
        let ty = if key_type.is_float() { Type::int(width) } else { key_type };
        return with_positions(builder.map(inputs, ty, key), dim, &|a, b| a[0].lt(b[0]));
    }
    // A key above its position makes one number, and no two are equal.
    let packed = builder.map(inputs, long, &|record| {
        let key = key(record);
        let signed = if key.kind() == Kind::Unsigned { key.convert(long) - (1 << 31) } else { key.convert(long) };
        signed << 32 | builder.counter(dim).convert(long)
    });
    merge_sort(&[packed], dim, &|a, b| a[0].lt(b[0]))[0].convert(Type::int(32))
}

/// Sorts `keys` together with their positions, and gives those.
fn with_positions<'a>(keys: Tensor<'a>, dim: usize, precedes: Precedes<'a, '_>) -> Tensor<'a> {
    let positions = keys.builder.generate(keys.shape, Type::int(64), &|indices| indices[dim].convert(Type::int(64)));
    merge_sort(&[keys, positions], dim, precedes)[1]
}

/// The elements of `input` at the positions `order` along `dim`.
fn permute<'a>(input: Tensor<'a>, order: Tensor<'a>, dim: usize) -> Tensor<'a> {
    let builder = input.builder;
    Nest::over(builder, order.shape, &[input.element]).input(order, &loop_dims(0..order.rank())).compute(&|position| {
        let index = |along| match along == dim {
            true => position[0].clamped_index(input.shape[dim] - 1),
            false => builder.counter(along),
        };
        input.at(&(0..input.rank()).map(index).collect::<Vec<_>>())
    })
}

//! Ops that make tensors, or move their elements.

use terrace_interfaces::Folded;
use terrace_ir::{Attribute, DenseElements, Type};

use super::Lowered;
use crate::build::{Kind, Nest, Scalar, Tensor, loop_dims};
use crate::source::{Source, dimensions};

pub(super) fn constant<'a>(op: &Source<'a>) -> Tensor<'a> {
    op.builder.constant(op.attribute("value").expect("the op is verified"))
}

pub(super) fn constant_like<'a>(op: &Source<'a>) -> Lowered<'a> {
    let value = op.attribute("value").expect("the op is verified");
    let element = match value.ty().filter(|&ty| ty.is_int_or_index() || ty.is_float()) {
        Some(ty) => op.builder.element(value, ty),
        None => {
            let parts = value.as_dialect().map(|(_, parts)| parts).unwrap_or_default();
            let part = |position: usize| Some(op.builder.float(Type::f64(), parts.get(position)?.as_float()?.to_f64()));
            let (real, imaginary) = part(0).zip(part(1)).ok_or("cannot be lowered: its value is not a number")?;
            real.with_imaginary(imaginary)
        }
    };
    Ok(vec![op.builder.filled(op.shape(), element.convert(op.element()))])
}

pub(super) fn iota<'a>(op: &Source<'a>) -> Tensor<'a> {
    let (dim, element) = (op.dimension("iota_dimension"), op.element());
    let is_short = op.shape()[dim] <= i32::MAX.into() && !element.is_integer();
    Nest::over(op.builder, op.shape(), &[element]).compute(&|_| {
        let index = op.builder.counter(dim);
        if is_short { index.convert(Type::int(32)) } else { index }.convert(element)
    })
}

pub(super) fn broadcast<'a>(op: &Source<'a>) -> Tensor<'a> {
    let (operand, rank) = (op.operand(0), op.shape().len());
    operand.rearrange(op.shape(), &loop_dims(rank - operand.rank()..rank))
}

pub(super) fn broadcast_in_dim<'a>(op: &Source<'a>) -> Tensor<'a> {
    let (operand, loops) = (op.operand(0), dimensions(op.attribute("broadcast_dimensions")));
    if operand.shape == op.shape() && loops.is_sorted() {
        return operand;
    }
    Nest::over(op.builder, op.shape(), &[operand.element])
        .broadcast_input(operand, &loops, op.shape())
        .compute(&|it| it[0])
}

pub(super) fn transpose<'a>(op: &Source<'a>) -> Tensor<'a> {
    op.operand(0).transpose(&dimensions(op.attribute("permutation")))
}

pub(super) fn reverse<'a>(op: &Source<'a>) -> Tensor<'a> {
    op.operand(0).reverse(&dimensions(op.attribute("dimensions")))
}

pub(super) fn slice<'a>(op: &Source<'a>) -> Tensor<'a> {
    op.operand(0).slice(op.list("start_indices"), op.shape(), op.list("strides"))
}

/// The offsets nearest to `starts` at which a part of shape `sizes` lies inside `whole`.
fn clamped_offsets(starts: &[Tensor], whole: &[i64], sizes: &[i64]) -> Vec<Folded> {
    let offset = |(dim, start): (usize, &Tensor)| {
        let limit = whole[dim] - sizes[dim];
        match start.constant_elements().and_then(|elements| elements.int(0)) {
            _ if limit == 0 => Folded::index(0),
            Some(known) if Kind::of(start.element) == Kind::Signed => {
                Folded::index(known.to_i64().unwrap_or_default().clamp(0, limit))
            }
            Some(known) => Folded::index(known.low_u64().min(limit as u64) as i64),
            None => start.only().clamped_index(limit).value.into(),
        }
    };
    starts.iter().enumerate().map(offset).collect()
}

pub(super) fn dynamic_slice<'a>(op: &Source<'a>) -> Tensor<'a> {
    let operands = op.operands();
    operands[0].slice_at(&clamped_offsets(&operands[1..], operands[0].shape, op.shape()), op.shape())
}

pub(super) fn dynamic_update_slice<'a>(op: &Source<'a>) -> Tensor<'a> {
    let operands = op.operands();
    let (whole, update) = (operands[0], operands[1]);
    match update.count() {
        0 => whole,
        _ if update.shape == whole.shape => update,
        _ => whole.update_at(&clamped_offsets(&operands[2..], whole.shape, update.shape), update),
    }
}

/// The entries of a list of sizes, as indices.
fn entries(list: Tensor) -> Vec<Scalar> {
    (0..list.shape[0]).map(|position| list.at(&[list.builder.index(position)]).convert(Type::index())).collect()
}

/// The type of the result says how many elements there are, so the limits are not needed.
pub(super) fn real_dynamic_slice<'a>(op: &Source<'a>) -> Tensor<'a> {
    let (operand, starts, strides) = (op.operand(0), entries(op.operand(1)), entries(op.operand(3)));
    if operand.count() == 0 {
        return op.builder.zeros(op.shape(), operand.element);
    }
    op.builder.generate(op.shape(), operand.element, &|indices| {
        let source = |dim: usize| (starts[dim] + indices[dim] * strides[dim]).clamped_index(operand.shape[dim] - 1);
        operand.at(&(0..operand.rank()).map(source).collect::<Vec<_>>())
    })
}

pub(super) fn pad<'a>(op: &Source<'a>) -> Tensor<'a> {
    let spacing: Vec<i64> = op.list("interior_padding").iter().map(|gap| gap.saturating_add(1)).collect();
    op.operand(0).pad(op.operand(1).only(), op.list("edge_padding_low"), op.list("edge_padding_high"), &spacing)
}

pub(super) fn dynamic_pad<'a>(op: &Source<'a>) -> Tensor<'a> {
    let (operand, value) = (op.operand(0), op.operand(1).only());
    if operand.count() == 0 {
        return op.builder.filled(op.shape(), value);
    }
    let (low, gaps) = (entries(op.operand(2)), entries(op.operand(4)));
    op.builder.generate(op.shape(), operand.element, &|indices| {
        let (mut is_inside, mut source) = (op.builder.bool(true), Vec::new());
        for (dim, &index) in indices.iter().enumerate() {
            let (offset, spacing) = (index - low[dim], (gaps[dim] + 1).max(1));
            source.push((offset / spacing).clamped_index(operand.shape[dim] - 1));
            is_inside = is_inside & (source[dim] * spacing).eq(offset);
        }
        is_inside.select(operand.at(&source), value)
    })
}

pub(super) fn get_dimension_size<'a>(op: &Source<'a>) -> Tensor<'a> {
    let size = Attribute::i32(op.operand(0).shape[op.dimension("dimension")] as i32);
    op.builder.constant(DenseElements::splat(Type::tensor(&[], Type::int(32)), size).into())
}

pub(super) fn set_dimension_size<'a>(op: &Source<'a>) -> Lowered<'a> {
    let (operand, dim) = (op.operand(0), op.dimension("dimension"));
    Ok(vec![operand.narrow(dim, 0, op.shape()[dim].min(operand.shape[dim]))])
}

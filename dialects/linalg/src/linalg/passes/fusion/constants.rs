//! Structured ops on inputs whose elements are known.

use terrace_dialects_base::arith;
use terrace_interfaces::constant_value;
use terrace_ir::{Attribute, DenseElements, Ir, List, Op, Rewriter, Rewritten, Value};

use crate::linalg::passes::operands::replace_inputs;
use crate::linalg::{Fill, Generic, StructuredOp};

/// The body uses the value of a fill in place of its elements.
pub(super) fn generic_of_fill(generic: Generic, rw: &mut Rewriter) -> Option<Rewritten> {
    let (op, mut rewritten) = (generic.structured(rw), None);
    for (input, element) in op.inputs(rw).into_iter().zip(op.body(rw).arguments(rw)) {
        if let Some(fill) = input.defined_by::<Fill>(rw).filter(|_| !element.is_unused(rw)) {
            rewritten = Some(rw.replace_all_uses(element, fill.value(rw)));
        }
    }
    rewritten
}

/// The number that `value` is, or that all elements of the tensor `value` are.
fn known_number(ir: &Ir, value: Value) -> Option<Attribute> {
    let constant = constant_value(ir, value)?;
    let number = if value.ty(ir).is_tensor() { constant.as_dense()?.splat_value()? } else { constant };
    let ty = terrace_interfaces::indexed_element(value.ty(ir));
    (number.ty() == Some(ty) && (ty.is_float() || ty.is_index() || ty.is_signless_integer())).then_some(number)
}

/// A constant scalar or splat input becomes a constant that the body uses.
pub(super) fn generic_of_splat(generic: Generic, rw: &mut Rewriter) -> Option<Rewritten> {
    let op = generic.structured(rw);
    op.inputs(rw).into_iter().enumerate().find_map(|(input, value)| {
        let number = known_number(rw, value)?;
        rw.attempt(|rw| {
            let constant = arith::constant(rw, number);
            replace_inputs(rw, op, &[input], |_, _| constant)
        })
    })
}

/// An op that only permutes the elements of a constant, which has no other use, is a constant.
pub(super) fn transpose_of_constant(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let nest = StructuredOp::of(rw, op).filter(|nest| op.operand_count(rw) == 2 && nest.input_count(rw) == 1)?;
    let (input, body) = (op.operand(rw, 0), nest.body(rw));
    input.single_use(rw)?;
    let (elements, ty) = (constant_value(rw, input)?.as_dense()?, op.iter_results(rw).next()?.ty(rw));
    let (maps, element) = (nest.indexing_maps(rw), ty.element_or_self());
    let only_forwards = body.first_op(rw) == body.last_op(rw) && nest.yielded(rw)[..] == [body.argument(rw, 0)];
    let is_number = element.is_float() || element.is_signless_integer();
    (only_forwards && is_number && input.ty(rw).is_tensor() && ty.has_static_shape()).then_some(())?;
    maps.iter().all(|map| map.is_permutation()).then_some(())?;
    let permuted = match elements.splat_value() {
        Some(value) => DenseElements::splat(ty, value),
        None => {
            let order = maps[1].compose(maps[0].inverse_permutation()?).dim_positions()?;
            let bytes = permute(&elements.bytes(), element.dense_size()?, input.ty(rw).shape()?, &order);
            DenseElements::from_bytes(ty, bytes, rw.blobs()).ok()?
        }
    };
    let constant = arith::constant(rw, permuted.into());
    Some(rw.replace(op, constant))
}

/// The row-major array of `shape`, with elements of `width` bytes, whose dimension `order[i]` becomes dimension `i`.
fn permute(bytes: &[u8], width: usize, shape: &[i64], order: &[u32]) -> Vec<u8> {
    let stride =
        |dimension: usize| shape[dimension + 1..].iter().fold(width, |all, &size| all.saturating_mul(size as usize));
    let axes: List<_> =
        order.iter().rev().map(|&from| (shape[from as usize] as usize, stride(from as usize))).collect();
    let element = |mut index: usize| {
        let start = axes.iter().fold(0, |start, &(size, stride)| {
            let digit = index % size;
            index /= size;
            start + digit * stride
        });
        &bytes[start..start + width]
    };
    (0..bytes.len() / width.max(1)).flat_map(element).copied().collect()
}

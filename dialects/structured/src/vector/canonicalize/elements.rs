//! Patterns for `extract`, `insert`, `from_elements` and `to_elements`.

use terrace_interfaces::{PatternSet, fold_new};
use terrace_ir::{Ir, List, Op, Rewriter, Rewritten, Value};

use super::{replace_with_broadcast, replace_with_shape_cast, static_position};
use crate::vector::matching::{chain, is_known, repeated, splatted};
use crate::vector::shape::{rank_of, sizes_of};
use crate::vector::{Broadcast, Extract, FromElements, Insert, ShapeCast, ToElements, Transpose, lanes};

/// The most elements that a chain of insertions is taken apart into.
const MAX_UNPACKED: u64 = 1 << 16;

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(extract_of_broadcast);
    patterns.add(extract_all_of_shape_cast);
    patterns.add(extract_of_elements);
    patterns.add(insert_everything);
    patterns.add(insert_splat_into_splat);
    patterns.add(inserts_that_fill);
    patterns.add(equal_elements);
    patterns.add(consecutive_elements);
    patterns.add(elements_of_broadcast);
    patterns.add(transpose_of_elements);
}

/// extract(broadcast(x)) => broadcast(x), if the position is only in new dimensions.
fn extract_of_broadcast(op: Extract, rw: &mut Rewriter) -> Option<Rewritten> {
    let input = repeated(rw, op.source(rw)).filter(|_| op.is_exact(rw))?;
    replace_with_broadcast(rw, *op, input)
}

/// extract(shape_cast(x)) => shape_cast(x), if all elements are extracted.
fn extract_all_of_shape_cast(op: Extract, rw: &mut Rewriter) -> Option<Rewritten> {
    let (input, ty) = (op.source(rw).defined_by::<ShapeCast>(rw)?.source(rw), op.result(rw).ty(rw));
    let is_all = ty.is_vector() && is_reshape(rw, op.source(rw), op.result(rw));
    is_all.then(|| replace_with_shape_cast(rw, *op, input))
}

/// Whether `part`, which lies at some position of `whole`, has all its elements.
fn is_reshape(ir: &Ir, whole: Value, part: Value) -> bool {
    let extent = |ty: terrace_ir::Type| (ty.element_count(), ty.scalable_dims().iter().filter(|&&is| is).count());
    extent(whole.ty(ir)) == extent(part.ty(ir))
}

fn replace_with_elements(rw: &mut Rewriter, op: Op, elements: &[Value]) -> Rewritten {
    let ty = op.result(rw, 0).ty(rw);
    let vector = FromElements::create(rw, ty, elements);
    rw.replace(op, vector)
}

/// Replaces `op` with the elements at `lanes` of its first operand, if that is made of elements.
fn pick_elements(rw: &mut Rewriter, op: Op, lanes: &terrace_interpreter::Layout) -> Option<Rewritten> {
    let ty = op.result(rw, 0).ty(rw);
    let all = op.operand(rw, 0).defined_by::<FromElements>(rw).filter(|_| ty.is_vector() && !ty.is_scalable())?;
    let elements: List<_> = lanes.positions().map(|position| all.operand(rw, position as usize)).collect();
    Some(replace_with_elements(rw, op, &elements))
}

/// extract(from_elements(a, b, c, d), 1) => from_elements(c, d)
fn extract_of_elements(op: Extract, rw: &mut Rewriter) -> Option<Rewritten> {
    let lanes = lanes::part(sizes_of(rw, op.source(rw)), op.known_position(rw)?);
    pick_elements(rw, *op, &lanes)
}

/// transpose(from_elements(a, b, c, d)) => from_elements(a, c, b, d)
fn transpose_of_elements(op: Transpose, rw: &mut Rewriter) -> Option<Rewritten> {
    let lanes = lanes::transposed(sizes_of(rw, op.vector(rw)), op.permutation(rw));
    pick_elements(rw, *op, &lanes)
}

/// insert(x, y) => broadcast(x), if x is a vector with as many elements as y.
fn insert_everything(op: Insert, rw: &mut Rewriter) -> Option<Rewritten> {
    let value = op.value_to_store(rw);
    (value.ty(rw).is_vector() && is_reshape(rw, op.dest(rw), value)).then(|| replace_with_broadcast(rw, *op, value))?
}

/// insert(broadcast(a), broadcast(a)) => broadcast(a)
fn insert_splat_into_splat(op: Insert, rw: &mut Rewriter) -> Option<Rewritten> {
    let number = splatted(rw, op.value_to_store(rw)).filter(|&number| splatted(rw, op.dest(rw)) == Some(number))?;
    replace_with_broadcast(rw, *op, number)
}

/// insert(b, insert(a, x, 0), 1) => from_elements(a, b), if the insertions leave nothing of x.
fn inserts_that_fill(op: Insert, rw: &mut Rewriter) -> Option<Rewritten> {
    let (result, shape) = (op.result(rw), sizes_of(rw, op.dest(rw)));
    let count = result.ty(rw).element_count().filter(|&count| count <= MAX_UNPACKED && !result.ty(rw).is_scalable())?;
    if result.users(rw).any(|user| user.cast::<Insert>(rw).is_some_and(|next| next.dest(rw) == result)) {
        return None;
    }
    let inserts: Vec<Insert> = chain(rw, result, Insert::dest).collect();
    let is_plain = |insert: &Insert| is_known(insert.static_position(rw)) && insert.is_exact(rw);
    if !inserts.iter().all(is_plain) || inserts[1..].iter().any(|insert| insert.result(rw).single_use(rw).is_none()) {
        return None;
    }
    let (mut is_set, mut missing) = (vec![false; count as usize], count);
    let oldest = inserts.iter().position(|insert| {
        for position in lanes::part(shape, insert.static_position(rw)).positions() {
            missing -= u64::from(!std::mem::replace(&mut is_set[position as usize], true));
        }
        missing == 0
    })?;
    let mut elements = vec![result; count as usize];
    for insert in inserts[..=oldest].iter().rev() {
        let value = insert.value_to_store(rw);
        let parts = if value.ty(rw).is_vector() {
            ToElements::create(rw, value).results(rw)
        } else {
            List::from_elem(value, 1)
        };
        lanes::place(&mut elements, &lanes::part(shape, insert.static_position(rw)), parts);
    }
    Some(replace_with_elements(rw, *op, &elements))
}

/// from_elements(a, a) => broadcast(a)
fn equal_elements(op: FromElements, rw: &mut Rewriter) -> Option<Rewritten> {
    let first = op.operand(rw, 0);
    let are_equal = op.iter_operands(rw).all(|element| element == first);
    are_equal.then(|| replace_with_broadcast(rw, *op, first))?
}

/// from_elements(x[i, 0], x[i, 1], …) => shape_cast(x[i])
fn consecutive_elements(op: FromElements, rw: &mut Rewriter) -> Option<Rewritten> {
    let first = op.operand(rw, 0).defined_by::<Extract>(rw)?;
    let (source, start, count) = (first.source(rw), first.known_position(rw)?, op.operand_count(rw));
    let shape = Some(sizes_of(rw, source)).filter(|_| count > 1 && !source.ty(rw).is_scalable())?;
    let part_at = |depth: usize| lanes::part(shape, &start[..depth]);
    let depth = (0..rank_of(rw, source)).rev().find(|&depth| part_at(depth).element_count() == Some(count))?;
    let is_at = |(element, position): (Value, i64)| {
        let extract = element.defined_by::<Extract>(rw).filter(|extract| extract.source(rw) == source);
        extract
            .and_then(|extract| extract.known_position(rw))
            .is_some_and(|at| lanes::part(shape, at).offset == position)
    };
    if !op.iter_operands(rw).zip(part_at(depth).positions()).all(is_at) {
        return None;
    }
    let part = Extract::build(rw, source, &static_position(&start[..depth]));
    let extract = part.defining_op(rw)?;
    let part = fold_new(rw, extract)[0];
    Some(replace_with_shape_cast(rw, *op, part))
}

/// to_elements(broadcast(x)) => the results of to_elements(x), repeated.
fn elements_of_broadcast(op: ToElements, rw: &mut Rewriter) -> Option<Rewritten> {
    let input = op.source(rw).defined_by::<Broadcast>(rw)?.source(rw);
    if !input.ty(rw).is_vector() || input == op.source(rw) {
        return None;
    }
    let lanes = lanes::broadcast(sizes_of(rw, input), sizes_of(rw, op.source(rw)));
    let elements: List<_> = lanes::pick(&ToElements::create(rw, input).results(rw), &lanes).collect();
    Some(rw.replace(op, elements))
}

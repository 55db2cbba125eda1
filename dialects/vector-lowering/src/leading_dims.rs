//! Dropping the leading dimensions of size 1 from the vectors that ops work on.

use terrace_dialects_structured::vector::shape::{Dim, dims, numbers, part_type, rank_of};
use terrace_dialects_structured::vector::{
    ConstantMask, Contraction, ExtractStridedSlice, Insert, InsertStridedSlice, Transfer,
};
use terrace_interfaces::{Folded, PatternSet};
use terrace_ir::{Ir, List, Op, Rewriter, Rewritten, Type, Value};

use crate::builders::{Masked, Window, broadcast, extract, reshape, to_front, transpose, with_mask};
use crate::contract::Product;
use crate::sink::{elementwise_on, elementwise_type};
use crate::transfer::{add_for_transfers, moves_elements};

/// Adds the patterns that make ops work on what lies in the leading dimensions of size 1, and broadcast their results.
pub fn add_leading_unit_dim_patterns(patterns: &mut PatternSet) {
    patterns.add(trim_extract_slice);
    patterns.add(trim_insert_slice);
    patterns.add(trim_insert);
    patterns.add(trim_constant_mask);
    add_for_transfers(patterns, "trim_transfer", trim_transfer);
    patterns.add(trim_elementwise);
    patterns.add(trim_contraction);
}

/// How many leading dimensions can go. The last always stays.
fn droppable(ty: Type) -> usize {
    dims(ty).iter().take_while(|&&dim| dim == Dim::UNIT).count().min(dims(ty).len().saturating_sub(1))
}

fn droppable_of(ir: &Ir, value: Value) -> Option<usize> {
    Some(droppable(value.ty(ir))).filter(|&count| count > 0)
}

fn trim(rw: &mut Rewriter, value: Value, count: usize) -> Value {
    if count == 0 { value } else { extract(rw, value, &vec![0; count]) }
}

fn replace_widened(rw: &mut Rewriter, op: Op, trimmed: Value) -> Rewritten {
    let result = broadcast(rw, trimmed, op.result(rw, 0).ty(rw));
    rw.replace(op, result)
}

fn trim_extract_slice(op: ExtractStridedSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let (offsets, sizes) = (numbers(op.offsets(rw)), numbers(op.sizes(rw)));
    let count = droppable_of(rw, op.source(rw)).filter(|&count| count < offsets.len())?;
    let source = trim(rw, op.source(rw), count);
    let slice = ExtractStridedSlice::build(rw, source, &offsets[count..], &sizes[count..]);
    Some(replace_widened(rw, *op, slice))
}

fn trim_insert_slice(op: InsertStridedSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let [of_value, of_dest] = [op.value_to_store(rw), op.dest(rw)].map(|value| droppable(value.ty(rw)));
    (of_value + of_dest > 0).then_some(())?;
    let (value, dest) = (trim(rw, op.value_to_store(rw), of_value), trim(rw, op.dest(rw), of_dest));
    let result = InsertStridedSlice::build(rw, value, dest, &numbers(op.offsets(rw))[of_dest..]);
    Some(replace_widened(rw, *op, result))
}

fn trim_insert(op: Insert, rw: &mut Rewriter) -> Option<Rewritten> {
    let [of_value, of_dest] = [op.value_to_store(rw), op.dest(rw)].map(|value| droppable(value.ty(rw)));
    let mut position = op.position(rw);
    (of_value + of_dest > 0 && position.len() + rank_of(rw, op.value_to_store(rw)) == rank_of(rw, op.dest(rw)))
        .then_some(())?;
    position.extend(std::iter::repeat_n(Folded::index(0), of_value));
    let (value, dest) = (trim(rw, op.value_to_store(rw), of_value), trim(rw, op.dest(rw), of_dest));
    let (statics, values) = Folded::split(&position[of_dest..]);
    let result = Insert::create(rw, value, dest, &values, &statics).result(rw);
    Some(replace_widened(rw, *op, result))
}

fn trim_constant_mask(op: ConstantMask, rw: &mut Rewriter) -> Option<Rewritten> {
    let count = droppable_of(rw, op.result(rw))?;
    let mask = ConstantMask::create(rw, part_type(op.result(rw).ty(rw), count), &op.mask_dim_sizes(rw)[count..]);
    Some(replace_widened(rw, *op, mask.result(rw)))
}

/// A dimension that may stick out has to stay.
fn trim_transfer(op: Transfer, rw: &mut Rewriter) -> Option<Rewritten> {
    let (mut window, vector, along) = (Window::of(rw, op), op.vector(rw), op.base_dims(rw));
    let count = droppable_of(rw, vector).filter(|_| moves_elements(rw, op))?;
    window.in_bounds.drain(..count).all(|flag| flag).then_some(())?;
    window.map = window.map.slice(count..along.len());
    let mut kept: List<_> =
        along.iter().zip(dims(vector.ty(rw))).skip(count).filter(|(dim, _)| dim.is_some()).collect();
    kept.sort_by_key(|&(dim, _)| *dim);
    let lanes: List<Dim> = kept.into_iter().map(|(_, lanes)| lanes).collect();
    let written = matches!(op, Transfer::Write(_)).then(|| trim(rw, vector, count));
    window.mask = window.mask.map(|mask| match dims(mask.ty(rw)) {
        _ if lanes.is_empty() => reshape(rw, mask, &[Dim::UNIT]),
        old if old.ends_with(&lanes) => trim(rw, mask, old.len() - lanes.len()),
        _ => reshape(rw, mask, &lanes),
    });
    let Transfer::Read(read) = op else {
        let write = window.write(rw, written?);
        return Some(rw.replace(*op, write));
    };
    let result = window.read(rw, part_type(vector.ty(rw), count), read.padding(rw)).vector(rw);
    Some(replace_widened(rw, *op, result))
}

fn trim_elementwise(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let ty = elementwise_type(rw, op)?;
    let (count, mut operands) = (droppable_of(rw, op.result(rw, 0))?, op.operands(rw));
    for operand in operands.iter_mut() {
        *operand = trim(rw, *operand, if operand.ty(rw).is_vector() { count } else { 0 });
    }
    let result = elementwise_on(rw, op, operands, part_type(ty, count));
    Some(replace_widened(rw, op, result))
}

/// Drops the loop of the first dimension of the accumulator.
fn trim_contraction(op: Contraction, rw: &mut Rewriter) -> Option<Rewritten> {
    let mut product = Product::of(rw, op);
    droppable_of(rw, product.operands[2])?;
    let (index, masked) = (product.loops[2][0], Masked::enter(rw, op));
    let drop_dim = |rw: &mut Rewriter, value: Value, dim: usize| {
        let is_in_front = dims(value.ty(rw))[..dim].iter().all(|&dim| dim == Dim::UNIT);
        let moved = if is_in_front { value } else { transpose(rw, value, &to_front(dim, rank_of(rw, value))) };
        trim(rw, moved, 1)
    };
    for operand in 0..3 {
        if let Some(dim) = product.position(operand, index) {
            product.operands[operand] = drop_dim(rw, product.operands[operand], dim);
        }
    }
    product.remove_loop(index);
    let mask = masked.mask.map(|mask| drop_dim(rw, mask, index));
    let smaller = product.create(rw);
    let result = with_mask(rw, smaller, mask).result(rw, 0);
    let result = broadcast(rw, result, op.result(rw).ty(rw));
    Some(masked.replace(rw, result))
}

//! What the definitions cannot say about the ops that rearrange, load and store elements.

use terrace_dialects_core::memref::has_identity_layout;
use terrace_dialects_core::require;
use terrace_ir::{DYNAMIC, Diagnostic, Ir, List, Op, Type};
use terrace_irdl::Natives;

use super::build::slice_type;
use super::shape::{Dim, dims, is_broadcastable, numbers, part_type, permuted, rank_of, row_bits, sizes, sizes_of};
use super::{
    BitCast, Broadcast, Deinterleave, Extract, ExtractStridedSlice, Insert, InsertStridedSlice, Interleave, Load,
    POISON_INDEX, Print, PrintPunctuation, ShapeCast, Shuffle, Transpose, TypeCast,
};

pub(super) type Verdict = Result<(), Diagnostic>;

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_access", verify_access);
    natives.verifier("verify_bit_cast", verify_bit_cast);
    natives.verifier("verify_broadcast", verify_broadcast);
    natives.verifier("verify_deinterleave", |op: Deinterleave, ir| {
        verify_doubling(*op, ir, op.res1(ir).ty(ir), op.source(ir).ty(ir))
    });
    natives.verifier("verify_extract", verify_extract);
    natives.verifier("verify_extract_slice", verify_extract_slice);
    natives.verifier("verify_insert", verify_insert);
    natives.verifier("verify_insert_slice", verify_insert_slice);
    natives.verifier("verify_interleave", |op: Interleave, ir| {
        verify_doubling(*op, ir, op.lhs(ir).ty(ir), op.result(ir).ty(ir))
    });
    natives.verifier("verify_print", verify_print);
    natives.verifier("verify_shape_cast", verify_shape_cast);
    natives.verifier("verify_shuffle", verify_shuffle);
    natives.verifier("verify_transpose", verify_transpose);
    natives.verifier("verify_type_cast", verify_type_cast);
}

pub(super) fn verify_result_type(op: Op, ir: &Ir, expected: Type) -> Verdict {
    let ty = op.result(ir, 0).ty(ir);
    require!(op, ir, ty == expected, "gives '{expected}', but its result has the type '{ty}'");
    Ok(())
}

fn verify_broadcast(op: Broadcast, ir: &Ir) -> Verdict {
    let (from, to) = (op.source(ir).ty(ir), op.vector(ir).ty(ir));
    let rule = "it can only add leading dimensions and stretch those of size 1";
    require!(op, ir, is_broadcastable(from, to), "cannot turn '{from}' into '{to}': {rule}");
    Ok(())
}

fn verify_shuffle(op: Shuffle, ir: &Ir) -> Verdict {
    let (first, second) = (sizes_of(ir, op.v1(ir)), sizes_of(ir, op.v2(ir)));
    require!(op, ir, first.get(1..) == second.get(1..), "mixes rows of the shapes {first:?} and {second:?}");
    let rows = first.first().unwrap_or(&1).saturating_add(*second.first().unwrap_or(&1));
    for row in op.mask(ir) {
        require!(op, ir, (POISON_INDEX..rows).contains(row), "picks row {row}, but there are {rows}");
    }
    Ok(())
}

fn verify_doubling(op: Op, ir: &Ir, half: Type, whole: Type) -> Verdict {
    let mut doubled = dims(half);
    let last = doubled.pop().unwrap_or(Dim::UNIT);
    doubled.extend(last.size.checked_mul(2).map(|size| last.resized(size)));
    let fits = doubled == dims(whole) && last.size <= i64::MAX / 2 && half.element_type() == whole.element_type();
    require!(op, ir, fits, "needs '{whole}' to be '{half}' with its last dimension doubled");
    Ok(())
}

fn verify_transpose(op: Transpose, ir: &Ir) -> Verdict {
    let (permutation, from, to) = (op.permutation(ir), sizes_of(ir, op.vector(ir)), sizes_of(ir, op.result(ir)));
    let mut sorted = List::from_slice(permutation);
    sorted.sort_unstable();
    let is_permutation = sorted.into_iter().eq(0..from.len() as i64);
    require!(op, ir, is_permutation, "needs a permutation of {} dimensions, but has {permutation:?}", from.len());
    let expected = permuted(from, permutation);
    require!(op, ir, expected[..] == *to, "gives the shape {expected:?}, but its result has {to:?}");
    Ok(())
}

fn verify_shape_cast(op: ShapeCast, ir: &Ir) -> Verdict {
    let (from, to) = (op.source(ir).ty(ir), op.result(ir).ty(ir));
    let scalable = |ty: Type| ty.scalable_dims().iter().filter(|&&is_scalable| is_scalable).count();
    require!(op, ir, from.element_count() == to.element_count(), "changes the element count from '{from}' to '{to}'");
    require!(op, ir, scalable(from) == scalable(to), "changes how many dimensions scale from '{from}' to '{to}'");
    Ok(())
}

fn verify_bit_cast(op: BitCast, ir: &Ir) -> Verdict {
    let (from, to) = (op.source(ir).ty(ir), op.result(ir).ty(ir));
    let outer = |ty: Type| sizes(ty).split_last().map(|(_, outer)| outer);
    require!(op, ir, outer(from) == outer(to), "may change only the last dimension, but turns '{from}' into '{to}'");
    require!(op, ir, row_bits(from) == row_bits(to), "changes the number of bits from '{from}' to '{to}'");
    Ok(())
}

fn verify_position(op: Op, ir: &Ir, position: &[i64], ty: Type) -> Verdict {
    for (&index, &size) in position.iter().zip(sizes(ty)) {
        let fits = index == DYNAMIC || (POISON_INDEX..size).contains(&index);
        require!(op, ir, fits, "has the index {index} for a dimension of size {size}");
    }
    Ok(())
}

fn verify_extract(op: Extract, ir: &Ir) -> Verdict {
    let (whole, position, ty) = (op.source(ir).ty(ir), op.static_position(ir), op.result(ir).ty(ir));
    verify_position(*op, ir, position, whole)?;
    // A vector of one element and that element stand for each other.
    let wraps =
        |vector: Type, element| vector.is_vector() && sizes(vector) == [1] && vector.element_or_self() == element;
    let part = part_type(whole, position.len());
    if wraps(part, ty) || wraps(ty, part) { Ok(()) } else { verify_result_type(*op, ir, part) }
}

fn verify_insert(op: Insert, ir: &Ir) -> Verdict {
    let (part, whole, position) = (op.value_to_store(ir).ty(ir), op.dest(ir).ty(ir), op.static_position(ir));
    let fits = position.len() + sizes(part).len() == sizes(whole).len();
    require!(op, ir, fits, "cannot put '{part}' into '{whole}' with {} indices", position.len());
    verify_position(*op, ir, position, whole)
}

fn verify_box(op: Op, ir: &Ir, whole: Type, offsets: &[i64], box_sizes: &[i64], strides: &[i64]) -> Verdict {
    require!(op, ir, strides.iter().all(|&stride| stride == 1), "needs strides of 1, but has {strides:?}");
    for ((dim, &offset), &size) in dims(whole).iter().zip(offsets).zip(box_sizes) {
        let fits = offset >= 0 && size >= 1 && size <= dim.size - offset;
        require!(op, ir, fits, "takes {size} elements at {offset} in a dimension of size {}", dim.size);
    }
    Ok(())
}

fn verify_extract_slice(op: ExtractStridedSlice, ir: &Ir) -> Verdict {
    let [offsets, box_sizes, strides] = [op.offsets(ir), op.sizes(ir), op.strides(ir)].map(numbers);
    let (whole, count) = (op.source(ir).ty(ir), offsets.len());
    require!(op, ir, box_sizes.len() == count && strides.len() == count, "needs as many offsets as sizes and strides");
    require!(op, ir, count <= sizes(whole).len(), "has {count} offsets for '{whole}'");
    verify_box(*op, ir, whole, &offsets, &box_sizes, &strides)?;
    let cuts_scalable = dims(whole).iter().zip(&box_sizes).any(|(dim, &size)| dim.is_scalable && dim.size != size);
    require!(op, ir, !cuts_scalable, "cannot take a part of a scalable dimension of '{whole}'");
    verify_result_type(*op, ir, slice_type(whole, &box_sizes))
}

fn verify_insert_slice(op: InsertStridedSlice, ir: &Ir) -> Verdict {
    let [offsets, strides] = [op.offsets(ir), op.strides(ir)].map(numbers);
    let (part, whole) = (op.value_to_store(ir).ty(ir), op.dest(ir).ty(ir));
    require!(op, ir, offsets.len() == sizes(whole).len(), "has {} offsets for '{whole}'", offsets.len());
    require!(op, ir, strides.len() == sizes(part).len(), "has {} strides for '{part}'", strides.len());
    verify_box(*op, ir, whole, &offsets, &op.box_sizes(ir), &strides)?;
    let differs = |(a, b): (&Dim, &Dim)| (a.is_scalable || b.is_scalable) && a != b;
    let cuts_scalable = dims(part).iter().rev().zip(dims(whole).iter().rev()).any(differs);
    require!(op, ir, !cuts_scalable, "needs the same scalable dimensions in '{part}' and '{whole}'");
    Ok(())
}

impl InsertStridedSlice {
    /// The size of the replaced box in each dimension of the destination.
    pub fn box_sizes(self, ir: &Ir) -> List<i64> {
        let part = sizes_of(ir, self.value_to_store(ir));
        std::iter::repeat_n(1, rank_of(ir, self.dest(ir)) - part.len()).chain(part.iter().copied()).collect()
    }
}

fn verify_type_cast(op: TypeCast, ir: &Ir) -> Verdict {
    let (from, to) = (op.memref(ir).ty(ir), op.result(ir).ty(ir));
    let scalars = |ty: Type| {
        let element = ty.element_or_self();
        ([sizes(ty), sizes(element)].concat(), element.element_or_self(), ty.memory_space())
    };
    require!(op, ir, has_identity_layout(from) && has_identity_layout(to), "needs buffers of the identity layout");
    let rule = "the sizes, the numbers and the memory space must stay";
    require!(op, ir, scalars(from) == scalars(to), "cannot view '{from}' as '{to}': {rule}");
    Ok(())
}

fn verify_print(op: Print, ir: &Ir) -> Verdict {
    let prints_more = op.source(ir).is_some() || op.punctuation(ir) != PrintPunctuation::Newline;
    let is_mixed = op.string_literal(ir).is_some() && prints_more;
    require!(op, ir, !is_mixed, "cannot print a value or punctuation along with a string");
    Ok(())
}

/// The rule that a load or store of `vector` in `buffer` would break.
pub(super) fn broken_access_rule(buffer: Type, vector: Type) -> Option<&'static str> {
    let is_one_element = !vector.is_scalable() && vector.element_count() == Some(1);
    let is_contiguous =
        buffer.strides_and_offset().is_some_and(|(strides, _)| strides.last().is_none_or(|&last| last == 1));
    let element = buffer.element_or_self();
    let rules = [
        (is_one_element || is_contiguous, "the last dimension of the buffer must have stride 1"),
        (buffer.rank() >= vector.rank(), "the buffer must have at least the rank of the vector"),
        (
            element == vector || element == vector.element_or_self(),
            "the buffer must hold such vectors, or their elements",
        ),
    ];
    rules.into_iter().find(|&(holds, _)| !holds).map(|(_, rule)| rule)
}

/// A load or a store.
fn verify_access(op: Op, ir: &Ir) -> Verdict {
    let (vector, buffer) = match op.cast::<Load>(ir) {
        Some(load) => (load.result(ir).ty(ir), load.base(ir).ty(ir)),
        None => (op.operand(ir, 0).ty(ir), op.operand(ir, 1).ty(ir)),
    };
    match broken_access_rule(buffer, vector) {
        Some(rule) => Err(op.error(ir, format!("cannot access '{buffer}' as '{vector}': {rule}"))),
        None => Ok(()),
    }
}

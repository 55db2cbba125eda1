//! Patterns for strided slices.

use terrace_interfaces::PatternSet;
use terrace_ir::{List, Rewriter, Rewritten};

use super::{replace_with_broadcast, replace_with_shape_cast, static_position};
use crate::vector::matching::splatted;
use crate::vector::shape::{numbers, rank_of, sizes_of};
use crate::vector::{Broadcast, Extract, ExtractStridedSlice, InsertStridedSlice};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(slice_of_broadcast);
    patterns.add(contiguous_slice);
    patterns.add(insert_what_is_there);
}

/// extract_strided_slice(broadcast(x)) => broadcast(extract_strided_slice(x))
fn slice_of_broadcast(op: ExtractStridedSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let mut input = op.source(rw).defined_by::<Broadcast>(rw)?.source(rw);
    let (own, wanted) = (sizes_of(rw, input), sizes_of(rw, op.result(rw)));
    let added = rank_of(rw, op.source(rw)) - own.len();
    if own.iter().zip(&wanted[added..]).any(|(&own, &wanted)| own != 1 && own != wanted) {
        let ranges = numbers(op.offsets(rw)).into_iter().zip(numbers(op.sizes(rw))).skip(added);
        let (offsets, sizes): (List<i64>, List<i64>) =
            ranges.zip(own).map(|(range, &size)| if size == 1 { (0, 1) } else { range }).unzip();
        input = ExtractStridedSlice::build(rw, input, &offsets, &sizes);
    }
    replace_with_broadcast(rw, *op, input)
}

/// extract_strided_slice(x) => shape_cast(extract(x)), if the slice has size 1 up to where it is whole.
fn contiguous_slice(op: ExtractStridedSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, sizes) = (op.source(rw), numbers(op.sizes(rw)));
    let whole = sizes_of(rw, source);
    let mut depth = sizes.iter().zip(whole).rposition(|(size, whole)| size != whole)? + 1;
    if source.ty(rw).is_scalable() || depth == whole.len() || sizes[..depth].iter().any(|&size| size != 1) {
        return None;
    }
    while depth + 1 < sizes.len() && sizes[depth] == 1 {
        depth += 1;
    }
    let position = static_position(&numbers(op.offsets(rw))[..depth]);
    let part = Extract::build(rw, source, &position);
    Some(replace_with_shape_cast(rw, *op, part))
}

/// insert_strided_slice(x, y) => y, if x is that slice of y or both are broadcasts of one number.
fn insert_what_is_there(op: InsertStridedSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let (value, dest) = (op.value_to_store(rw), op.dest(rw));
    let is_same_slice = |slice: ExtractStridedSlice| slice.source(rw) == dest && slice.offsets(rw) == op.offsets(rw);
    let is_same_splat = splatted(rw, value).is_some_and(|number| splatted(rw, dest) == Some(number));
    let changes_nothing = is_same_splat || value.defined_by(rw).is_some_and(is_same_slice);
    (changes_nothing && dest != op.result(rw)).then(|| rw.replace(op, dest))
}

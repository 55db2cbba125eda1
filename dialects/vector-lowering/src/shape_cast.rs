//! Shape casts as moves of the largest pieces that both shapes share.

use terrace_dialects_structured::vector::shape::{Dim, dims, part_type, sizes, vector_type};
use terrace_dialects_structured::vector::{
    ExtractStridedSlice, InsertStridedSlice, ScalableExtract, ScalableInsert, ShapeCast,
};
use terrace_interfaces::PatternSet;
use terrace_ir::{Rewriter, Rewritten, Type, Value};

use crate::builders::{extract, indices_at, insert, piece_count, poison};

/// Adds the pattern that turns `vector.shape_cast` into extractions and insertions.
pub fn add_shape_cast_patterns(patterns: &mut PatternSet) {
    patterns.add(shape_cast_by_pieces);
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

fn shape_cast_by_pieces(op: ShapeCast, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, ty) = (op.source(rw), op.result(rw).ty(rw));
    let (from, to) = (dims(source.ty(rw)), dims(ty));
    let shared = from.iter().rev().zip(to.iter().rev()).take_while(|(from, to)| from == to).count();
    // Code for scalable vectors handles one row at a time.
    let has_scalable_rows = from.iter().position(|dim| dim.is_scalable).is_some_and(|dim| dim + 1 == from.len());
    let shared = if has_scalable_rows { shared.min(1) } else { shared };
    let (from, to) = (&from[..from.len() - shared], &to[..to.len() - shared]);
    let result = match (from.last(), to.last()) {
        (Some(a), Some(b)) if a.is_scalable || b.is_scalable => {
            let width = greatest_common_divisor(a.size, b.size);
            (a.is_scalable && b.is_scalable && shared == 0).then_some(())?;
            move_slices(rw, source, ty, [from, to], width)?
        }
        (Some(a), Some(b)) if greatest_common_divisor(a.size, b.size) > 1 => {
            move_slices(rw, source, ty, [from, to], greatest_common_divisor(a.size, b.size))?
        }
        _ => move_parts(rw, source, ty, [from, to])?,
    };
    Some(rw.replace(op, result))
}

/// Moves what lies at each position of the leading dimensions `from` to its place in `to`.
fn move_parts(rw: &mut Rewriter, source: Value, ty: Type, [from, to]: [&[Dim]; 2]) -> Option<Value> {
    let count = piece_count(from).and(piece_count(to))?;
    let start = poison(rw, ty);
    Some((0..count).fold(start, |result, position| {
        let whole = from.is_empty() && !sizes(source.ty(rw)).is_empty();
        let place = indices_at(&sizes(source.ty(rw))[..from.len()], position);
        let part = if whole { source } else { extract(rw, source, &place) };
        insert(rw, part, result, &indices_at(&sizes(ty)[..to.len()], position))
    }))
}

/// Moves slices of `width` along the last dimension of `from` to their places along the last of `to`.
fn move_slices(rw: &mut Rewriter, source: Value, ty: Type, [from, to]: [&[Dim]; 2], width: i64) -> Option<Value> {
    let (depth, new_depth) = (from.len() - 1, to.len() - 1);
    let (length, new_length, is_scalable) = (from[depth].size, to[new_depth].size, from[depth].is_scalable);
    let count = piece_count(&[&from[..depth], &[Dim::fixed(length / width)]].concat())?;
    piece_count(&to[..new_depth])?;
    let mut result = poison(rw, ty);
    let (mut row, mut new_row) = (source, result);
    for start in (0..count).map(|piece| piece * width) {
        let (offset, new_offset) = (start % length, start % new_length);
        if offset == 0 && depth > 0 {
            row = extract(rw, source, &indices_at(&sizes(source.ty(rw))[..depth], start / length));
        }
        let slice = if width == length {
            row
        } else if is_scalable {
            let slice_type = vector_type(&[from[depth].resized(width)], ty.element_or_self());
            ScalableExtract::create(rw, slice_type, row, offset).result(rw)
        } else {
            ExtractStridedSlice::build(rw, row, &[offset], &[width])
        };
        if new_offset == 0 {
            new_row = poison(rw, part_type(ty, new_depth));
        }
        new_row = if width == new_length {
            slice
        } else if is_scalable {
            ScalableInsert::create(rw, slice, new_row, new_offset).result(rw)
        } else {
            let mut offsets = vec![0; sizes(ty).len() - new_depth];
            offsets[0] = new_offset;
            InsertStridedSlice::build(rw, slice, new_row, &offsets)
        };
        if new_offset + width == new_length {
            result = insert(rw, new_row, result, &indices_at(&sizes(ty)[..new_depth], start / new_length));
        }
    }
    Some(result)
}

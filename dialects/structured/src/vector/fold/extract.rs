//! The folds of `extract` and `extract_strided_slice`, which trace elements back to where they come from.

use terrace_interfaces::{Folded, constant_int};
use terrace_ir::{DYNAMIC, Ir, List, Rewriter, Rewritten, Value, list};
use terrace_irdl::Natives;

use super::{Constants, if_poison, picked, poison, resized_splat};
use crate::vector::build::number_attributes;
use crate::vector::matching::{MAX_CHAIN, chain, repeated};
use crate::vector::shape::{Dim, dims, numbers, part_type, rank_of, sizes_of};
use crate::vector::{
    Extract, ExtractStridedSlice, FromElements, Insert, InsertStridedSlice, POISON_INDEX, ShapeCast, Shuffle,
    Transpose, lanes,
};

pub(super) fn bind(natives: &mut Natives) {
    natives.fold(fold_extract);
    natives.fold_in_place(extract_from_origin);
    natives.fold(fold_slice);
    natives.fold_in_place(slice_of_inserted_slice);
}

/// A value and a position in it.
type Place = (Value, List<Folded>);

fn place(value: Value, position: impl IntoIterator<Item = i64>) -> Place {
    (value, position.into_iter().map(Folded::index).collect())
}

/// An earlier value that holds what `op` extracts.
fn origin(op: Extract, ir: &Ir) -> Option<Place> {
    if let Some(input) = repeated(ir, op.source(ir)).filter(|input| input.ty(ir) == op.result(ir).ty(ir)) {
        return Some(place(input, []));
    }
    let known = || {
        let position = op.known_position(ir)?;
        let steps = [through_extract, through_inserts, through_shuffle, through_shape_cast, through_slice];
        let more = [through_inserted_slices, through_elements];
        steps.iter().chain(&more).find_map(|step: &fn(Extract, &Ir, &[i64]) -> Option<Place>| step(op, ir, position))
    };
    let is_new = |(value, _): &Place| *value != op.source(ir) && *value != op.result(ir);
    let fits = |(value, position): &Place| part_type(value.ty(ir), position.len()) == op.result(ir).ty(ir);
    through_broadcast(op, ir).or_else(known).filter(is_new).filter(fits)
}

fn fold_extract(op: Extract, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (source, position, ty) = (op.source(ir), op.static_position(ir), op.result(ir).ty(ir));
    if position.is_empty() && source.ty(ir) == ty {
        return Some(source.into());
    }
    let constant = if_poison(constants[0])
        .or_else(|| position.contains(&POISON_INDEX).then(poison))
        .or_else(|| resized_splat(constants[0], ty))
        .or_else(|| picked(ir, constants[0], &lanes::part(sizes_of(ir, source), op.known_position(ir)?), ty));
    constant.map(Folded::from).or_else(|| origin(op, ir).filter(|(_, at)| at.is_empty()).map(|(value, _)| value.into()))
}

/// `position` with the values that are constants within `shape` written as numbers, if there are any.
pub(super) fn with_constant_indices(ir: &Ir, position: &[Folded], shape: &[i64]) -> Option<List<Folded>> {
    let fold = |(&index, &size): (&Folded, &i64)| {
        let constant = index.as_value().and_then(|value| constant_int(ir, value));
        constant.filter(|constant| (POISON_INDEX..size).contains(constant)).map_or(index, Folded::index)
    };
    Some(position.iter().zip(shape).map(fold).collect::<List<_>>()).filter(|folded| folded[..] != *position)
}

fn extract_from_origin(op: Extract, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = op.source(rw);
    let constant = with_constant_indices(rw, &op.position(rw), sizes_of(rw, source)).map(|at| (source, at));
    let (source, position) = constant.or_else(|| origin(op, rw).filter(|(value, _)| value.ty(rw).is_vector()))?;
    let (statics, values) = Folded::split(&position);
    rw.set_operands(op, &[&[source], &values[..]].concat());
    Some(op.set_static_position(rw, &statics))
}

/// extract(extract(x, i), j) => extract(x, [i, j])
fn through_extract(op: Extract, ir: &Ir, position: &[i64]) -> Option<Place> {
    let first = op.source(ir).defined_by::<Extract>(ir)?;
    Some(place(first.source(ir), first.known_position(ir)?.iter().chain(position).copied()))
}

/// Follows a position through transpositions and past the insertions that miss it, into one that holds it.
fn through_inserts(op: Extract, ir: &Ir, position: &[i64]) -> Option<Place> {
    // The dimensions that stay whole are marked -1, -2 and so on, and must end up last and in order.
    let (mut value, depth) = (op.source(ir), position.len());
    let whole: List<i64> = (1..=rank_of(ir, op.result(ir)) as i64).map(|mark| -mark).collect();
    let mut at: List<i64> = position.iter().chain(&whole).copied().collect();
    let found = |value, at: &[i64], skipped: usize| {
        (at[depth..] == whole[..]).then(|| Some(place(value, at.get(skipped..depth)?.iter().copied())))?
    };
    for _ in 0..MAX_CHAIN {
        if let Some(transpose) = value.defined_by::<Transpose>(ir) {
            transpose.permutation(ir).iter().zip(at.clone()).for_each(|(&dim, index)| at[dim as usize] = index);
            value = transpose.vector(ir);
        } else if let Some(insert) = value.defined_by::<Insert>(ir) {
            let inserted = insert.static_position(ir);
            if at.starts_with(inserted) && !inserted.contains(&POISON_INDEX) && insert.is_exact(ir) {
                return found(insert.value_to_store(ir), &at, inserted.len());
            }
            let misses = at.iter().zip(inserted).any(|(&a, &b)| a >= 0 && b != DYNAMIC && a != b);
            value = misses.then(|| insert.dest(ir))?;
        } else {
            return found(value, &at, 0).filter(|_| value != op.source(ir));
        }
    }
    None
}

/// extract(broadcast(x), i) => extract(x, j), if nothing that is extracted is repeated.
fn through_broadcast(op: Extract, ir: &Ir) -> Option<Place> {
    let input = repeated(ir, op.source(ir)).filter(|_| op.is_exact(ir))?;
    let (dims, position) = (dims(input.ty(ir)), op.position(ir));
    let depth = dims.len().checked_sub(rank_of(ir, op.result(ir)))?;
    let index = |(&index, &dim): (&Folded, &Dim)| if dim == Dim::UNIT { Folded::index(0) } else { index };
    Some((input, position[position.len() - depth..].iter().zip(&dims).map(index).collect()))
}

/// extract(shuffle(a, b), i) => extract(a, j) or extract(b, j), in one dimension.
fn through_shuffle(op: Extract, ir: &Ir, position: &[i64]) -> Option<Place> {
    let shuffle = op.source(ir).defined_by::<Shuffle>(ir)?;
    let (&[index], &[size]) = (position, sizes_of(ir, shuffle.v1(ir))) else { return None };
    let lane = shuffle.mask(ir)[index as usize];
    Some(if lane < size { place(shuffle.v1(ir), [lane]) } else { place(shuffle.v2(ir), [lane - size]) })
}

/// extract(shape_cast(x), i) => extract(x, j), if x ends in the dimensions that are extracted.
fn through_shape_cast(op: Extract, ir: &Ir, position: &[i64]) -> Option<Place> {
    let input = op.source(ir).defined_by::<ShapeCast>(ir)?.source(ir);
    let depth = rank_of(ir, input).checked_sub(rank_of(ir, op.result(ir)))?;
    if dims(input.ty(ir))[..depth].iter().any(|dim| dim.is_scalable) || input.ty(ir).element_count()? > i64::MAX as u64
    {
        return None;
    }
    let row = lanes::part(&sizes_of(ir, op.source(ir))[..position.len()], position).offset;
    Some(place(input, lanes::indices_at(&sizes_of(ir, input)[..depth], row)))
}

/// extract(extract_strided_slice(x), i) => extract(x, i + offsets)
fn through_slice(op: Extract, ir: &Ir, position: &[i64]) -> Option<Place> {
    let slice = op.source(ir).defined_by::<ExtractStridedSlice>(ir)?;
    let offsets = numbers(slice.offsets(ir)).into_iter().chain(std::iter::repeat(0));
    Some(place(slice.source(ir), position.iter().zip(offsets).map(|(index, offset)| index + offset)))
}

/// The first of the insertions that lead to `vector` that touches a box, and the box's offsets there if it holds it all.
fn inserted_box(ir: &Ir, vector: Value, offsets: &[i64], sizes: &[i64]) -> Option<(Value, List<i64>)> {
    for insert in chain(ir, vector, InsertStridedSlice::dest) {
        let starts = numbers(insert.offsets(ir));
        let within: List<i64> = offsets.iter().chain(std::iter::repeat(&0)).zip(starts).map(|(a, b)| a - b).collect();
        let mut ranges = within.iter().zip(sizes).zip(insert.box_sizes(ir));
        if ranges.clone().all(|((&start, &size), limit)| start < limit && start + size > 0) {
            let is_inside = ranges.all(|((&start, &size), limit)| start >= 0 && start + size <= limit);
            return is_inside.then(|| (insert.value_to_store(ir), within));
        }
    }
    None
}

/// extract(insert_strided_slice(x, y), i) => extract(x, i - offsets)
fn through_inserted_slices(op: Extract, ir: &Ir, position: &[i64]) -> Option<Place> {
    let source = op.source(ir);
    let (value, within) = inserted_box(ir, source, position, &lanes::part(sizes_of(ir, source), position).sizes)?;
    Some(place(value, within.get(within.len() - rank_of(ir, value)..position.len())?.iter().copied()))
}

/// extract(from_elements(a, b), 1) => b
fn through_elements(op: Extract, ir: &Ir, position: &[i64]) -> Option<Place> {
    let elements = op.source(ir).defined_by::<FromElements>(ir).filter(|_| !op.result(ir).ty(ir).is_vector())?;
    Some((elements.operand(ir, lanes::part(sizes_of(ir, op.source(ir)), position).offset as usize), list![]))
}

/// A slice that is whole, or of a constant.
fn fold_slice(op: ExtractStridedSlice, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (source, ty) = (op.source(ir), op.result(ir).ty(ir));
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    let lanes = lanes::slice(sizes_of(ir, source), &numbers(op.offsets(ir)), &numbers(op.sizes(ir)));
    resized_splat(constants[0], ty).or_else(|| picked(ir, constants[0], &lanes, ty)).map(Folded::from)
}

/// extract_strided_slice(insert_strided_slice(x, y)) => extract_strided_slice(x), if x holds the slice.
fn slice_of_inserted_slice(op: ExtractStridedSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let offsets = numbers(op.offsets(rw));
    let (value, within) = inserted_box(rw, op.source(rw), &offsets, sizes_of(rw, op.result(rw)))?;
    let count = offsets.len();
    if sizes_of(rw, value).len() != within.len() || value == op.source(rw) {
        return None;
    }
    op.set_source(rw, value);
    Some(op.set_offsets(rw, &number_attributes(&within[..count])))
}

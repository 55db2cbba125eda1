//! Ops on vectors of several dimensions as the same ops on their rows.

use terrace_dialects_base::arith::{self, CmpIPredicate};
use terrace_dialects_structured::vector::shape::{dims, numbers, part_type, rank_of, sizes, sizes_of};
use terrace_dialects_structured::vector::{
    BitCast, Deinterleave, Extract, ExtractStridedSlice, FromElements, Gather, Insert, InsertStridedSlice, Interleave,
    Load, Mask, MaskedLoad, MaskedStore, POISON_INDEX, Scatter, Shuffle, Store, ToElements,
};
use terrace_interfaces::{Folded, PatternSet};
use terrace_ir::{List, Op, OpState, Rewriter, Rewritten, Trait, Type, TypedOp, Value};

use crate::builders::{extract, folded, insert, poison, row_count, select, stack};

/// Adds the patterns that split elementwise ops, accesses, slices and shuffles into ops on rows. Slices of a row become
/// shuffles, and only the last index of an extraction or an insertion may stay dynamic.
pub fn add_unrolling_patterns(patterns: &mut PatternSet) {
    patterns.add(unroll_lanewise);
    for name in [Load::NAME, Store::NAME, MaskedLoad::NAME, MaskedStore::NAME] {
        patterns.add_for(name, unroll_access);
    }
    patterns.add(unroll_from_elements);
    patterns.add(unroll_to_elements);
    patterns.add(unroll_shuffle);
    patterns.add(unroll_extract_slice);
    patterns.add(unroll_insert_slice);
    patterns.add(extract_by_selection);
    patterns.add(insert_by_selection);
}

/// How many rows a vector of at least two dimensions has.
fn rows_to_split(ty: Type) -> Option<i64> {
    row_count(ty).filter(|_| ty.is_vector() && sizes(ty).len() > 1)
}

/// Replaces `op` with a copy for each row of its vectors, which `adjust` may change.
fn unroll(
    op: Op,
    rw: &mut Rewriter,
    mut adjust: impl FnMut(&mut Rewriter, &mut OpState, i64, &[Value]),
) -> Option<Rewritten> {
    let mut types = op.iter_operands(rw).chain(op.iter_results(rw)).map(|value| value.ty(rw));
    let count = rows_to_split(types.find(|ty| ty.is_vector())?).filter(|_| Mask::around(rw, op).is_none())?;
    drop(types);
    let start = |rw: &mut Rewriter, ty: Type| if ty.is_vector() { poison(rw, ty) } else { op.operand(rw, 0) };
    let mut results: List<Value> = op.result_types(rw).into_iter().map(|ty| start(rw, ty)).collect();
    for row in 0..count {
        let mut state = OpState::like(rw, op);
        for operand in state.operands_mut().iter_mut() {
            *operand = if operand.ty(rw).is_vector() { extract(rw, *operand, &[row]) } else { *operand };
        }
        state.result_types_mut().iter_mut().filter(|ty| ty.is_vector()).for_each(|ty| *ty = part_type(*ty, 1));
        adjust(rw, &mut state, row, &results);
        let parts = rw.create(&state).results(rw);
        for (result, part) in results.iter_mut().zip(parts) {
            *result = if part.ty(rw).is_vector() { insert(rw, part, *result, &[row]) } else { part };
        }
    }
    Some(rw.replace(op, &results))
}

/// Any op that treats each row on its own.
fn unroll_lanewise(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let by_rows = op.is::<BitCast>(rw) || op.is::<Interleave>(rw) || op.is::<Deinterleave>(rw) || op.is::<Gather>(rw);
    let is_elementwise = op.has_trait(rw, Trait::Elementwise) && op.region_count(rw) == 0;
    let is_scatter = op.is::<Scatter>(rw);
    // A scatter into a tensor goes on with the result of the row before.
    let chain = |_: &mut Rewriter, state: &mut OpState, _, results: &[Value]| {
        results.iter().filter(|_| is_scatter).for_each(|&tensor| state.operands_mut()[0] = tensor);
    };
    (by_rows || is_elementwise || is_scatter).then(|| unroll(op, rw, chain))?
}

fn unroll_access(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let first = usize::from(op.is::<Store>(rw));
    let (base, vector) = (
        op.operand(rw, first),
        op.iter_operands(rw).chain(op.iter_results(rw)).rfind(|value| value.ty(rw).is_vector())?,
    );
    let dim =
        rank_of(rw, base).checked_sub(rank_of(rw, vector)).filter(|_| !base.ty(rw).element_or_self().is_vector())?;
    unroll(op, rw, |rw, state, row, _| {
        let (index, offset) = (&mut state.operands_mut()[first + 1 + dim], arith::constant_index(rw, row));
        let sum = arith::AddI::create(rw, *index, offset);
        *index = folded(rw, sum);
        // Only the first row is known to be aligned.
        state
            .def()
            .property_slot("alignment")
            .filter(|_| row > 0)
            .into_iter()
            .for_each(|slot| state.properties_mut()[slot] = None);
    })
}

fn unroll_from_elements(op: FromElements, rw: &mut Rewriter) -> Option<Rewritten> {
    let (ty, elements) = (op.dest(rw).ty(rw), op.elements(rw));
    let count = rows_to_split(ty)?;
    let (start, width) = (poison(rw, ty), elements.len() / count as usize);
    let result = stack(rw, start, count, |rw, row| {
        FromElements::create(rw, part_type(ty, 1), &elements[row as usize * width..][..width]).dest(rw)
    });
    Some(rw.replace(op, result))
}

fn unroll_to_elements(op: ToElements, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, mut elements) = (op.source(rw), List::new());
    for row in 0..rows_to_split(source.ty(rw))? {
        let part = extract(rw, source, &[row]);
        elements.extend(ToElements::create(rw, part).elements(rw));
    }
    Some(rw.replace(op, &elements))
}

fn unroll_shuffle(op: Shuffle, rw: &mut Rewriter) -> Option<Rewritten> {
    let (ty, sources, picks) = (op.vector(rw).ty(rw), [op.v1(rw), op.v2(rw)], op.mask(rw));
    let (count, first) = (rows_to_split(ty)?, sizes_of(rw, sources[0])[0]);
    let start = poison(rw, ty);
    let result = stack(rw, start, count, |rw, row| match picks[row as usize] {
        POISON_INDEX => poison(rw, part_type(ty, 1)),
        pick if pick < first => extract(rw, sources[0], &[pick]),
        pick => extract(rw, sources[1], &[pick - first]),
    });
    Some(rw.replace(op, result))
}

fn unroll_extract_slice(op: ExtractStridedSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, ty) = (op.source(rw), op.result(rw).ty(rw));
    let (offsets, extents, count) = (numbers(op.offsets(rw)), numbers(op.sizes(rw)), row_count(ty)?);
    let first = *offsets.first()?;
    let result = if sizes(ty).len() == 1 {
        row_count(source.ty(rw))?;
        Shuffle::create(rw, source, source, &(first..first + count).collect::<Vec<_>>()).vector(rw)
    } else {
        let start = poison(rw, ty);
        stack(rw, start, count, |rw, row| {
            let part = extract(rw, source, &[first + row]);
            if offsets.len() == 1 { part } else { ExtractStridedSlice::build(rw, part, &offsets[1..], &extents[1..]) }
        })
    };
    Some(rw.replace(op, result))
}

fn unroll_insert_slice(op: InsertStridedSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let (value, dest, offsets) = (op.value_to_store(rw), op.dest(rw), numbers(op.offsets(rw)));
    let depth = rank_of(rw, dest) - rank_of(rw, value);
    let update = |rw: &mut Rewriter, dest: Value, part: Value, position: &[i64]| {
        let old = extract(rw, dest, position);
        let new = InsertStridedSlice::build(rw, part, old, &offsets[position.len()..]);
        insert(rw, new, dest, position)
    };
    let result = if value.ty(rw) == dest.ty(rw) {
        value
    } else if depth > 0 {
        update(rw, dest, value, &offsets[..depth])
    } else if offsets.len() > 1 {
        (0..row_count(value.ty(rw))?).fold(dest, |dest, row| {
            let part = extract(rw, value, &[row]);
            update(rw, dest, part, &[offsets[0] + row])
        })
    } else {
        let (count, width) = (row_count(value.ty(rw))?, row_count(dest.ty(rw))?);
        let padded: Vec<i64> = (0..width).map(|lane| if lane < count { lane } else { 0 }).collect();
        let wide = Shuffle::create(rw, value, value, &padded).vector(rw);
        let pick = |lane: i64| if (0..count).contains(&(lane - offsets[0])) { lane - offsets[0] } else { width + lane };
        Shuffle::create(rw, wide, dest, &(0..width).map(pick).collect::<Vec<_>>()).vector(rw)
    };
    Some(rw.replace(op, result))
}

/// The first dynamic index of `position` with its place and its number of values, unless it picks a lane of a row.
fn dynamic_row(position: &[Folded], ty: Type) -> Option<(usize, Value, i64)> {
    let (at, index) = position.iter().enumerate().find_map(|(at, index)| Some((at, index.as_value()?)))?;
    Some((at, index, row_count(part_type(ty, at)).filter(|_| at + 1 < dims(ty).len())?))
}

fn equals(rw: &mut Rewriter, index: Value, row: i64) -> Option<Value> {
    let row = arith::constant_index(rw, row);
    Some(arith::CmpI::create(rw, index, row, CmpIPredicate::Eq).result(rw))
}

/// x[i] => select(i == 1, x[1], x[0]), and so on.
fn extract_by_selection(op: Extract, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, mut position, ty) = (op.source(rw), op.position(rw), op.result(rw).ty(rw));
    let ((at, index, count), mut result) = (dynamic_row(&position, source.ty(rw))?, None);
    for row in 0..count {
        position[at] = Folded::index(row);
        let (statics, values) = Folded::split(&position);
        let part = Extract::create(rw, ty, source, &values, &statics).result(rw);
        let is_this = result.and_then(|_| equals(rw, index, row));
        result = Some(select(rw, is_this, part, result.unwrap_or(part)));
    }
    Some(rw.replace(op, result?))
}

/// Each row that the index may name is replaced if it does.
fn insert_by_selection(op: Insert, rw: &mut Rewriter) -> Option<Rewritten> {
    let (value, dest, position) = (op.value_to_store(rw), op.dest(rw), op.position(rw));
    let (at, index, count) = dynamic_row(&position, dest.ty(rw))?;
    let ((mut outer, _), (statics, values)) = (Folded::split(&position[..=at]), Folded::split(&position[at + 1..]));
    let result = (0..count).fold(dest, |result, row| {
        outer[at] = row;
        let old = extract(rw, dest, &outer);
        let is_whole = value.ty(rw) == old.ty(rw) && statics.is_empty();
        let new = if is_whole { value } else { Insert::create(rw, value, old, &values, &statics).result(rw) };
        let is_this = equals(rw, index, row);
        let chosen = select(rw, is_this, new, old);
        insert(rw, chosen, result, &outer)
    });
    Some(rw.replace(op, result))
}

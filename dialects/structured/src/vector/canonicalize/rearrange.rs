//! Patterns for broadcasts, shuffles, casts and transpositions.

use terrace_interfaces::PatternSet;
use terrace_ir::{List, Rewriter, Rewritten, Type};

use super::{replace_with_broadcast, replace_with_shape_cast};
use crate::vector::matching::splatted;
use crate::vector::shape::{Dim, dims, is_broadcastable, permuted, rank_of, sizes};
use crate::vector::{Broadcast, Interleave, ShapeCast, Shuffle, Transpose, lanes};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(broadcast_of_broadcast);
    patterns.add(shuffle_of_splats);
    patterns.add(shuffle_that_interleaves);
    patterns.add(shuffle_of_one_number);
    patterns.add(shape_cast_of_broadcast);
    patterns.add(transpose_of_shape_cast);
    patterns.add(transpose_of_transpose);
    patterns.add(transpose_of_broadcast);
}

/// broadcast(broadcast(x)) => broadcast(x)
fn broadcast_of_broadcast(op: Broadcast, rw: &mut Rewriter) -> Option<Rewritten> {
    let input = op.source(rw).defined_by::<Broadcast>(rw)?.source(rw);
    replace_with_broadcast(rw, *op, input)
}

/// shuffle(broadcast(a), broadcast(a)) => broadcast(a)
fn shuffle_of_splats(op: Shuffle, rw: &mut Rewriter) -> Option<Rewritten> {
    let number = splatted(rw, op.v1(rw)).filter(|&number| splatted(rw, op.v2(rw)) == Some(number))?;
    replace_with_broadcast(rw, *op, number)
}

/// shuffle(a, b) [0, n, 1, n + 1, …] => interleave(a, b)
fn shuffle_that_interleaves(op: Shuffle, rw: &mut Rewriter) -> Option<Rewritten> {
    let (first, second, ty) = (op.v1(rw), op.v2(rw), op.vector(rw).ty(rw));
    let count = i64::try_from(first.ty(rw).element_count()?).ok()?;
    let alternates = op.mask(rw).iter().copied().eq((0..count).flat_map(|lane| [lane, count + lane]));
    let is_flat = sizes(ty).len() == 1 && first.ty(rw) == second.ty(rw);
    let interleave = (alternates && is_flat).then(|| Interleave::create(rw, ty, first, second))?;
    Some(rw.replace(op, interleave))
}

/// shuffle(a, b) [0] => broadcast(a), for vectors without dimensions.
fn shuffle_of_one_number(op: Shuffle, rw: &mut Rewriter) -> Option<Rewritten> {
    let (&[lane], 0) = (op.mask(rw), rank_of(rw, op.v1(rw))) else { return None };
    let input = op.operand(rw, usize::from(lane != 0));
    replace_with_broadcast(rw, *op, input)
}

/// Whether broadcasting `input` to either type gives its elements in the same order.
fn repeats_alike(input: Type, a: Type, b: Type) -> bool {
    let periods = |ty: Type| -> List<_> {
        let (strides, to) = (lanes::part(sizes(ty), &[]).strides, dims(ty));
        let scalable_after = |at: usize| to[at..].iter().filter(|dim| dim.is_scalable).count();
        let own = (0..to.len()).rev().zip(dims(input).into_iter().rev());
        own.filter(|&(_, dim)| dim != Dim::UNIT).map(|(at, _)| (strides[at], scalable_after(at))).collect()
    };
    is_broadcastable(input, b) && periods(a) == periods(b)
}

/// shape_cast(broadcast(x)) => shape_cast(x) if nothing is repeated, or else broadcast(x) if that repeats alike.
fn shape_cast_of_broadcast(op: ShapeCast, rw: &mut Rewriter) -> Option<Rewritten> {
    let input = op.source(rw).defined_by::<Broadcast>(rw)?.source(rw);
    let (from, between, to) = (input.ty(rw), op.source(rw).ty(rw), op.result(rw).ty(rw));
    let proper = |ty: Type| dims(ty).into_iter().filter(|&dim| dim != Dim::UNIT).collect::<List<_>>();
    if from.is_vector() && proper(from) == proper(between) && input != op.source(rw) {
        return Some(replace_with_shape_cast(rw, *op, input));
    }
    repeats_alike(from, between, to).then(|| replace_with_broadcast(rw, *op, input))?
}

/// transpose(shape_cast(x)) => shape_cast(x), if the elements keep their order.
fn transpose_of_shape_cast(op: Transpose, rw: &mut Rewriter) -> Option<Rewritten> {
    let input = op.vector(rw).defined_by::<ShapeCast>(rw)?.source(rw);
    op.keeps_order(rw).then(|| replace_with_shape_cast(rw, *op, input))
}

/// transpose(transpose(x)) => transpose(x)
fn transpose_of_transpose(op: Transpose, rw: &mut Rewriter) -> Option<Rewritten> {
    let first = op.vector(rw).defined_by::<Transpose>(rw).filter(|&first| first != op)?;
    let (ty, input) = (op.result(rw).ty(rw), first.vector(rw));
    let permutation = permuted(first.permutation(rw), op.permutation(rw));
    let merged = Transpose::create(rw, ty, input, &permutation);
    Some(rw.replace(op, merged))
}

/// transpose(broadcast(x)) => broadcast(x), if no dimension moves past one that x really has.
fn transpose_of_broadcast(op: Transpose, rw: &mut Rewriter) -> Option<Rewritten> {
    let (input, permutation) = (op.vector(rw).defined_by::<Broadcast>(rw)?.source(rw), op.permutation(rw));
    let stays = |at: usize| permutation[at] == at as i64 && permutation[..at].iter().all(|&from| from < at as i64);
    let mut own = (0..permutation.len()).rev().zip(dims(input.ty(rw)).into_iter().rev());
    own.all(|(at, dim)| dim == Dim::UNIT || stays(at)).then(|| replace_with_broadcast(rw, *op, input))?
}

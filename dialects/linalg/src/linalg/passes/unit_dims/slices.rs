//! Dimensions of size 1 in slices and in padding.

use terrace_dialects_core::shaped::{self, Reassociation, drop_dims, slice_of};
use terrace_dialects_core::tensor;
use terrace_interfaces::{Folded, PatternSet, reify_shape};
use terrace_ir::{InsertionPoint, List, Op, OpState, Rewriter, Rewritten, Type, TypedOp};

use super::{RankReduction, expand_units, groups_without};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(extract_without_units);
    patterns.add_for(tensor::InsertSlice::NAME, insert_without_units);
    patterns.add_for(tensor::ParallelInsertSlice::NAME, insert_without_units);
}

/// `ty` without its dimensions of size 1, if it has any, and groups that join each to the next one that stays.
fn without_units(ty: Type) -> Option<(Type, Reassociation)> {
    let shape = ty.shape().filter(|shape| shape.contains(&1) && ty.encoding().is_none())?;
    let backwards: List<bool> = shape.iter().rev().map(|&size| size == 1).collect();
    let groups = Reassociation::from_lengths(groups_without(&backwards).groups().rev().map(|group| group.len()));
    Some((ty.with_shape(&groups.collapse_shape(shape)), groups))
}

/// extract_slice(x) : 1x4 => expand_shape(extract_slice(x) : 4)
fn extract_without_units(op: tensor::ExtractSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let ty = op.result(rw).ty(rw);
    let (reduced, groups) = without_units(ty)?;
    let smaller = tensor::ExtractSlice::build_as(rw, reduced, op.source(rw), &slice_of(rw, op)).result(rw);
    let expanded = expand_units(rw, smaller, ty, &groups);
    Some(rw.replace(op, expanded))
}

/// insert_slice(x : 1x4) => insert_slice(collapse_shape(x) : 4)
fn insert_without_units(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let source = op.operand(rw, 0);
    let (reduced, groups) = without_units(source.ty(rw))?;
    let first = if op.is::<tensor::ParallelInsertSlice>(rw) { op.parent_op(rw)? } else { op };
    let mut state = OpState::like(rw, op);
    state.operands_mut()[0] = rw.at(InsertionPoint::Before(first), |rw| shaped::collapse(rw, reduced, source, &groups));
    let smaller = rw.create(&state);
    Some(rw.replace(op, smaller))
}

/// A pad by one value drops the dimensions of size 1 that it leaves as they are.
pub(super) fn drop_unit_pad_dims(op: tensor::Pad, rw: &mut Rewriter, reduction: RankReduction) -> Option<Rewritten> {
    let (source, ty) = (op.source(rw), op.result(rw).ty(rw));
    let known = |border: Folded| border.constant_int(rw).map_or(border, Folded::index);
    let [low, high] = [op.mixed_low(rw), op.mixed_high(rw)].map(|all| all.into_iter().map(known).collect::<List<_>>());
    let (before, after) = (source.ty(rw).shape()?, ty.shape()?);
    let is_unit = |at: usize| before[at] == 1 && after[at] == 1 && shaped::all_equal(rw, &[low[at], high[at]], 0);
    let dropped: List<bool> = (0..low.len()).map(is_unit).collect();
    (dropped.contains(&true) && source.ty(rw).encoding().or(ty.encoding()).is_none()).then_some(())?;
    let padding = op.hoist_padding(rw)?;
    let (smaller, reduced) = (reduction.shrink(rw, source, &dropped), ty.with_shape(&drop_dims(after, &dropped)));
    let pad = tensor::Pad::build(
        rw,
        Some(reduced),
        smaller,
        &drop_dims(&low, &dropped),
        &drop_dims(&high, &dropped),
        padding,
    );
    pad.set_nofold(rw, op.nofold(rw));
    let mut dest = op.result(rw);
    if reduction == RankReduction::Slices {
        let sizes = reify_shape(rw, dest).expect("a pad knows its sizes");
        dest = tensor::Empty::build(rw, &sizes, ty.element_or_self()).result(rw);
    }
    let restored = reduction.restore(rw, pad.result(rw), dest, &dropped);
    Some(shaped::replace_with_cast(rw, op, restored))
}

//! `--linalg-fold-unit-extent-dims`

mod nests;
mod slices;

pub use nests::drop_unit_dims;
use terrace_dialects_core::shaped::{self, Reassociation};
use terrace_dialects_core::{memref, tensor};
use terrace_interfaces::{Folded, PatternSet};
use terrace_ir::{DYNAMIC, List, Op, Rewriter, Rewritten, Type, TypedOp, Value};
use terrace_passes::{
    FrozenPatterns, GreedyConfig, PassContext, PassRegistry, WalkOrder, apply_patterns_greedily, apply_patterns_once,
};

use super::{add_canonicalizations, add_empty_tensor_patterns};
use crate::linalg::{Generic, canonicalize};

/// How a dimension of size 1 is taken from an operand, and given back to a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RankReduction {
    /// By `collapse_shape` and `expand_shape`.
    Reshapes,
    /// By `extract_slice` or `subview`, and `insert_slice`.
    Slices,
}

pub(super) fn register(registry: &mut PassRegistry) {
    registry.add_with_options("linalg-fold-unit-extent-dims", "Drop loops and dimensions of size 1", |options| {
        let by_slices = options.get("use-rank-reducing-slices", false, "Drop them by slices rather than by reshapes");
        let reduction = if by_slices { RankReduction::Slices } else { RankReduction::Reshapes };
        let dropping = FrozenPatterns::from_fn(|patterns| add_unit_dim_patterns(patterns, reduction));
        let cleanup = FrozenPatterns::from_fn(|patterns| {
            patterns.add(nests::read_destination_as_input);
            add_unit_dim_cleanup_patterns(patterns, reduction);
        });
        move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
            apply_patterns_once(rw, op, &dropping, WalkOrder::InnerFirst)?;
            apply_patterns_greedily(rw, op, &cleanup, &GreedyConfig::default()).map(drop)
        }
    });
}

/// Adds the patterns that drop the dimensions of size 1 from `linalg.generic` and `tensor.pad`.
pub fn add_unit_dim_patterns(patterns: &mut PatternSet, reduction: RankReduction) {
    let nest = move |op: Generic, rw: &mut Rewriter| drop_unit_dims(rw, op, reduction).map(|_| Rewritten);
    patterns.add(nest).set_name("drop_unit_loops");
    patterns
        .add(move |op, rw: &mut Rewriter| slices::drop_unit_pad_dims(op, rw, reduction))
        .set_name("drop_unit_pad_dims");
}

/// Adds the patterns that merge what [`add_unit_dim_patterns`] creates into the ops around it.
#[doc(hidden)]
pub fn add_unit_dim_cleanup_patterns(patterns: &mut PatternSet, reduction: RankReduction) {
    if reduction == RankReduction::Reshapes {
        slices::populate(patterns);
        add_canonicalizations(patterns, &tensor::DIALECT, &[tensor::CollapseShape::NAME, tensor::ExpandShape::NAME]);
    }
    canonicalize::add_fill_patterns(patterns);
    add_canonicalizations(patterns, &tensor::DIALECT, &[tensor::Empty::NAME, "cast_of_empty", "dim_of_empty"]);
    add_empty_tensor_patterns(patterns);
    shaped::add_dim_patterns(patterns);
}

/// Joins each dropped dimension to the kept one before it, or else to the first.
fn groups_without(dropped: &[bool]) -> Reassociation {
    let starts: List<usize> = (0..dropped.len()).filter(|&dimension| !dropped[dimension]).collect();
    let end = |group: usize| starts.get(group + 1).copied().unwrap_or(dropped.len());
    Reassociation::from_lengths((0..starts.len()).map(|group| end(group) - if group == 0 { 0 } else { starts[group] }))
}

impl RankReduction {
    /// `value`, which has no layout or encoding, without the `dropped` dimensions.
    fn shrink(self, rw: &mut Rewriter, value: Value, dropped: &[bool]) -> Value {
        let ty = value.ty(rw);
        let reduced = ty.with_shape(&shaped::drop_dims(ty.shape().unwrap_or_default(), dropped));
        if self == Self::Reshapes {
            return shaped::collapse(rw, reduced, value, &groups_without(dropped));
        }
        let whole = shaped::whole_slice(&shaped::mixed_sizes(rw, value));
        match ty.is_tensor() {
            true => tensor::ExtractSlice::build_as(rw, reduced, value, &whole).result(rw),
            false => memref::SubView::build_as(rw, subview_type(ty, reduced, dropped), value, &whole).result(rw),
        }
    }

    /// The tensor `value` with the `dropped` dimensions back, as `dest` has them.
    fn restore(self, rw: &mut Rewriter, value: Value, dest: Value, dropped: &[bool]) -> Value {
        if self == Self::Reshapes {
            return expand_units(rw, value, dest.ty(rw), &groups_without(dropped));
        }
        let whole = shaped::whole_slice(&shaped::mixed_sizes(rw, dest));
        tensor::InsertSlice::build(rw, value, dest, &whole).result(rw)
    }
}

fn subview_type(source: Type, reduced: Type, dropped: &[bool]) -> Type {
    let layout = source
        .strides_and_offset()
        .map(|(strides, offset)| terrace_ir::Attribute::strided(offset, &shaped::drop_dims(&strides, dropped)));
    Type::memref_with(reduced.shape().unwrap_or_default(), source.element_or_self(), layout, source.memory_space())
}

/// Expands `value` to `ty`, which only adds dimensions of size 1.
fn expand_units(rw: &mut Rewriter, value: Value, ty: Type, groups: &Reassociation) -> Value {
    let shape = ty.shape().unwrap_or_default();
    let mut sizes: List<Folded> = shape.iter().map(|&size| Folded::index(size)).collect();
    for (dimension, mut group) in groups.groups().enumerate() {
        if let Some(dynamic) = group.find(|&member| shape[member] == DYNAMIC) {
            sizes[dynamic] = shaped::dim_size(rw, value, dimension);
        }
    }
    shaped::expand(rw, ty, value, groups, &sizes)
}

//! `--linalg-fuse-elementwise-ops`

mod constants;
mod expansion;
mod producer;
mod reshapes;

pub use producer::fuse_elementwise;
use terrace_dialects_core::{affine, tensor};
use terrace_interfaces::PatternSet;
use terrace_ir::{Op, Rewriter, Rewritten, TypedOp};
use terrace_passes::{FrozenPatterns, GreedyConfig, PassContext, PassRegistry, apply_patterns_greedily};

use super::{add_canonicalizations, add_unused_operand_patterns};
use crate::linalg::access::empty_like;
use crate::linalg::{Generic, canonicalize};

pub(super) fn register(registry: &mut PassRegistry) {
    registry.add_with_options(
        "linalg-fuse-elementwise-ops",
        "Fuse elementwise ops on tensors into their users",
        |_| {
            let (patterns, config) = (FrozenPatterns::from_fn(populate), GreedyConfig::default().with_top_down(true));
            move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
                apply_patterns_greedily(rw, op, &patterns, &config).map(drop)
            }
        },
    );
}

fn populate(patterns: &mut PatternSet) {
    add_elementwise_fusion_patterns(patterns);
    add_expansion_patterns(patterns);
    patterns.add(reshapes::expand_of_collapse);
    add_canonicalizations(patterns, &affine::DIALECT, &[affine::Apply::NAME]);
    add_canonicalizations(patterns, &tensor::DIALECT, &[tensor::ExpandShape::NAME, tensor::CollapseShape::NAME]);
    canonicalize::add_structured_patterns(patterns);
    patterns.add(constants::transpose_of_constant);
}

/// Adds the patterns that fuse a `linalg.generic` with constants, fills, and producers that have no other use.
pub fn add_elementwise_fusion_patterns(patterns: &mut PatternSet) {
    patterns.add(producer::generic_of_generic);
    patterns.add(constants::generic_of_fill);
    patterns.add(constants::generic_of_splat);
    patterns.add(unread_destination);
    add_unused_operand_patterns(patterns);
}

/// Adds the patterns that move `collapse_shape` down and `expand_shape` up, by giving ops more dimensions.
#[doc(hidden)]
pub fn add_expansion_patterns(patterns: &mut PatternSet) {
    patterns.add(expansion::expand_of_structured);
    patterns.add(reshapes::pad_of_collapse);
    patterns.add(reshapes::expand_of_pad);
    patterns.add(expansion::structured_of_collapse);
}

/// A destination that is overwritten without being read becomes an empty tensor, so that its producer can be fused.
fn unread_destination(generic: Generic, rw: &mut Rewriter) -> Option<Rewritten> {
    let (op, mut rewritten) = (generic.structured(rw), None);
    for operand in op.input_count(rw)..op.operand_count(rw) {
        let init = op.operand(rw, operand);
        let is_dense = init.ty(rw).is_tensor() && init.ty(rw).encoding().is_none();
        if is_dense
            && !op.reads(rw, operand)
            && init.defined_by::<tensor::Empty>(rw).is_none()
            && op.overwrites(rw, operand)
        {
            let empty = empty_like(rw, init);
            rewritten = Some(rw.set_operand(op, operand, empty));
        }
    }
    rewritten
}

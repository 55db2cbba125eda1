//! The passes of the dialect, and the rewrites that they are made of.

mod elementwise;
mod empty_tensors;
mod fusion;
mod generalize;
mod loops;
mod morph;
mod operands;
mod specialize;
mod unit_dims;

pub use elementwise::elementwise_to_generic;
pub use empty_tensors::add_empty_tensor_patterns;
pub use fusion::{add_elementwise_fusion_patterns, add_expansion_patterns, fuse_elementwise};
pub use generalize::generalize;
pub use loops::{LoopKind, lower_to_loops};
pub use morph::{decompose_projections, elementwise_of_transpose, named_to_elementwise};
pub use operands::{add_unused_operand_patterns, inline_scalar_operands};
pub use specialize::specialize;
use terrace_interfaces::{Canonicalize, PatternSet};
use terrace_ir::{Op, Rewriter};
use terrace_irdl::StaticDialect;
use terrace_passes::{FrozenPatterns, PassContext, PassRegistry, WalkOrder, apply_patterns_once};
pub use unit_dims::{RankReduction, add_unit_dim_cleanup_patterns, add_unit_dim_patterns, drop_unit_dims};

use super::{add_decomposition_patterns, decompose_pad};

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    fusion::register(registry);
    morph::register(registry);
    unit_dims::register(registry);
    registry.add_patterns(
        "linalg-inline-scalar-operands",
        "Extract inputs with constant indices in the body",
        |patterns| {
            patterns.add(inline_scalar_operands);
        },
    );
    registry.add_patterns("convert-linalg-to-loops", "Lower structured ops on buffers to scf.for", |patterns| {
        loops::add_patterns(patterns, LoopKind::Sequential);
    });
    registry.add_patterns(
        "convert-linalg-to-affine-loops",
        "Lower structured ops on buffers to affine.for",
        |patterns| {
            loops::add_patterns(patterns, LoopKind::Affine);
        },
    );
    registry.add_patterns(
        "convert-linalg-to-parallel-loops",
        "Lower structured ops on buffers to scf.parallel",
        |patterns| {
            loops::add_patterns(patterns, LoopKind::Parallel);
        },
    );
    registry.add_patterns("linalg-generalize-named-ops", "Turn structured ops into linalg.generic", |patterns| {
        patterns.add(generalize::to_generic);
    });
    add_lowering(
        registry,
        "convert-elementwise-to-linalg",
        "Turn elementwise ops on tensors into linalg.generic",
        |patterns| {
            patterns.add(elementwise_to_generic);
        },
    );
    add_lowering(registry, "convert-tensor-to-linalg", "Turn tensor.pad into a fill and an insertion", |patterns| {
        patterns.add(decompose_pad);
    });
    add_lowering(
        registry,
        "linalg-decompose",
        "Turn softmax, pack, unpack and the Winograd ops into structured ops and tensor ops",
        add_decomposition_patterns,
    );
}

/// Registers a pass that offers each op to the patterns once, and folds nothing.
fn add_lowering(registry: &mut PassRegistry, name: &'static str, summary: &'static str, populate: fn(&mut PatternSet)) {
    registry.add_with_options(name, summary, move |_| {
        let patterns = FrozenPatterns::from_fn(populate);
        move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
            apply_patterns_once(rw, op, &patterns, WalkOrder::InnerFirst).map(drop)
        }
    });
}

/// Adds the canonicalization patterns of `dialect` whose root op or own name is among `wanted`.
fn add_canonicalizations(patterns: &mut PatternSet, dialect: &StaticDialect, wanted: &[&str]) {
    let mut all = PatternSet::new();
    dialect.get().models().get::<dyn Canonicalize>().into_iter().for_each(|model| model.populate(&mut all));
    for pattern in all.patterns() {
        if wanted.contains(&pattern.name()) || pattern.root().is_some_and(|root| wanted.contains(&root.as_str())) {
            patterns.push(pattern.clone());
        }
    }
}

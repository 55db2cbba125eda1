//! The passes.

use terrace_interfaces::PatternSet;
use terrace_ir::{Diagnostic, Op, Rewriter};
use terrace_passes::{FrozenPatterns, GreedyConfig, Options, Pass, PassContext, PassRegistry, apply_patterns_greedily};

use crate::masks::create_mask_by_comparison;
use crate::rearrange::broadcast_by_rows;
use crate::reductions::{reduction_along_rows, unmask_reduction};
use crate::transfer::{add_for_transfers, mask_what_sticks_out};
use crate::{ContractionStrategy, LoopOptions, ReductionStrategy, TransposeStrategy};

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    registry.add_with_options("convert-vector-to-scf", "Turn transfers and prints of vectors into loops", to_loops);
    registry
        .add_patterns(
            "lower-vector-mask",
            "Give transfers and gathers the masks around them",
            crate::add_masked_transfer_patterns,
        )
        .on("func.func");
    registry
        .add_with_options("lower-vector-multi-reduction", "Turn multi_reduction into ops on rows", multi_reductions)
        .on("func.func");
    let to_rows = |rw: &mut Rewriter, op: Op, _: &mut PassContext| lower_to_rows(rw, op);
    registry.add("lower-vector-to-1d", "Turn vector ops into simple ones on one dimension", to_rows);
}

fn apply(rw: &mut Rewriter, root: Op, populate: impl FnOnce(&mut PatternSet)) -> Result<(), Diagnostic> {
    apply_patterns_greedily(rw, root, &FrozenPatterns::from_fn(populate), &GreedyConfig::default()).map(drop)
}

fn multi_reductions(options: &mut Options) -> impl Pass + use<> {
    let choices =
        [("inner-parallel", ReductionStrategy::InnerParallel), ("inner-reduction", ReductionStrategy::InnerReduction)];
    let strategy = options.choice("lowering-strategy", &choices, "Which dimensions end up innermost");
    move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
        apply(rw, op, |patterns| crate::add_multi_reduction_patterns(patterns, strategy))
    }
}

fn to_loops(options: &mut Options) -> impl Pass + use<> {
    let settings = LoopOptions {
        unrolls: options.get("full-unroll", false, "Make a transfer for each row rather than a loop"),
        target_rank: options.get("target-rank", 1, "The rank of the transfers that are left"),
        lowers_tensors: options.get("lower-tensors", false, "Split transfers on tensors too"),
    };
    if settings.target_rank == 0 {
        options.reject("'target-rank' must be at least 1");
    }
    move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
        apply(rw, op, crate::add_permutation_patterns)?;
        apply(rw, op, |patterns| {
            crate::add_transfer_loop_patterns(patterns, settings);
            crate::add_print_patterns(patterns);
        })
    }
}

/// Lowers the vector ops inside `root` to `scf`, `affine.apply`, `memref` and a few vector ops on at most one
/// dimension: elementwise ops, `reduction`, `broadcast` of a number, `shuffle`, `(de)interleave`, `bitcast`,
/// `from_elements`, `to_elements`, the loads, stores, gathers and scatters, and `print` of a number.
///
/// Vectors of more dimensions remain as constants, poison, arguments and elements of buffers, with `extract` and
/// `insert` to get at their rows. No `vector.mask` remains. An op is left if it would need a step for each index of a
/// scalable dimension, and so is a transfer on a tensor.
pub fn lower_to_rows(rw: &mut Rewriter, root: Op) -> Result<(), Diagnostic> {
    apply(rw, root, |patterns| {
        crate::add_masked_transfer_patterns(patterns);
        crate::add_permutation_patterns(patterns);
        crate::add_contraction_patterns(patterns, ContractionStrategy::OuterProduct);
        crate::add_outer_product_patterns(patterns);
        patterns.add(reduction_along_rows);
        crate::add_multi_reduction_patterns(patterns, ReductionStrategy::InnerParallel);
        crate::add_multi_reduction_patterns(patterns, ReductionStrategy::InnerReduction);
        crate::add_scan_patterns(patterns);
        patterns.add(unmask_reduction);
        crate::add_print_patterns(patterns);
    })?;
    apply(rw, root, |patterns| {
        crate::add_load_store_patterns(patterns, 1);
        add_for_transfers(patterns, "mask_what_sticks_out", mask_what_sticks_out);
        crate::add_permutation_patterns(patterns);
        crate::add_transfer_loop_patterns(
            patterns,
            LoopOptions { target_rank: 1, unrolls: true, lowers_tensors: false },
        );
        crate::add_mask_patterns(patterns);
        patterns.add(create_mask_by_comparison);
        crate::add_step_patterns(patterns);
        patterns.add(broadcast_by_rows);
        crate::add_transpose_patterns(patterns, TransposeStrategy::Elements, false);
        crate::add_shape_cast_patterns(patterns);
        crate::add_unrolling_patterns(patterns);
    })
}

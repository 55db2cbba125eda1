//! The ops that vectorize, and those that stand for patterns on vectors.

use terrace_dialects_core::tensor;
use terrace_dialects_structured::vector::{self, shape::Dim};
use terrace_dialects_vector_lowering as lowering;
use terrace_dialects_vector_lowering::{ContractionStrategy, LoopOptions, ReductionStrategy, TransposeStrategy};
use terrace_dialects_vectorize::{Options, add_padding_patterns, hoist_redundant_transfers, vectorize_copy};
use terrace_interfaces::{PatternSet, constant_int};
use terrace_ir::{DYNAMIC, Ir, Model, Op, Rewriter, Trait, TypedOp, Value};
use terrace_irdl::Natives;
use terrace_passes::{FrozenPatterns, GreedyConfig, apply_patterns_greedily};

use super::{Member, Outcome, PatternDescriptor, State, define_transform};
use crate::transform::*;

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, vectorize);
    define_transform(natives, vectorize_children);
    define_transform(natives, hoist_transfers);
    describe_as::<FoldTensorSubsetOpsIntoVectorTransfersPatterns>(natives, vector::add_subset_patterns);
    describe_as::<FoldTensorSubsetOpsPatterns>(natives, |patterns| {
        tensor::add_subset_patterns(patterns);
        vector::add_subset_patterns(patterns);
    });
    describe_as::<TransferPermutationPatterns>(natives, lowering::add_permutation_patterns);
    describe_as::<LowerOuterproductPatterns>(natives, lowering::add_outer_product_patterns);
    describe_as::<LowerShapeCastPatterns>(natives, lowering::add_shape_cast_patterns);
    describe_as::<LowerBroadcastPatterns>(natives, lowering::add_broadcast_patterns);
    describe_as::<LowerMasksPatterns>(natives, lowering::add_mask_patterns);
    describe_as::<LowerMaskedTransfersPatterns>(natives, lowering::add_masked_transfer_patterns);
    describe_as::<CastAwayVectorLeadingOneDimPatterns>(natives, lowering::add_leading_unit_dim_patterns);
    describe_as::<ReductionToContractPatterns>(natives, |patterns| {
        lowering::add_reduction_to_contraction_patterns(patterns);
        lowering::add_sinking_patterns(patterns);
    });
    describe(natives, lower_contraction);
    describe(natives, lower_multi_reduction);
    describe(natives, lower_transfer);
    describe(natives, lower_transpose);
    describe(natives, transfer_to_scf);
}

fn describe<T: TypedOp>(natives: &mut Natives, populate: impl Fn(T, &Ir, &mut PatternSet) + Send + Sync + 'static) {
    let model = move |script: &Ir, op: Op, patterns: &mut PatternSet| populate(T::wrap(op), script, patterns);
    natives.add_model(T::NAME, Model::owned::<dyn PatternDescriptor>(Box::new(model)));
}

fn describe_as<T: TypedOp>(natives: &mut Natives, populate: fn(&mut PatternSet)) {
    describe(natives, move |_: T, _, patterns| populate(patterns));
}

fn lower_contraction(op: LowerContractionPatterns, script: &Ir, patterns: &mut PatternSet) {
    let strategy = match op.lowering_strategy(script) {
        VectorContractLowering::Dot => ContractionStrategy::Dot,
        VectorContractLowering::Outerproduct => ContractionStrategy::OuterProduct,
        VectorContractLowering::Parallelarith => ContractionStrategy::ParallelArith,
        VectorContractLowering::Llvmintr => ContractionStrategy::Rows,
    };
    lowering::add_contraction_patterns(patterns, strategy);
}

fn lower_multi_reduction(op: LowerMultiReductionPatterns, script: &Ir, patterns: &mut PatternSet) {
    let strategy = match op.lowering_strategy(script) {
        VectorMultiReductionLowering::Innerparallel => ReductionStrategy::InnerParallel,
        VectorMultiReductionLowering::Innerreduction => ReductionStrategy::InnerReduction,
    };
    lowering::add_multi_reduction_patterns(patterns, strategy);
}

fn lower_transfer(op: LowerTransferPatterns, script: &Ir, patterns: &mut PatternSet) {
    lowering::add_load_store_patterns(patterns, usize::try_from(op.max_transfer_rank(script)).unwrap_or(usize::MAX));
}

fn lower_transpose(op: LowerTransposePatterns, script: &Ir, patterns: &mut PatternSet) {
    let strategy = match op.lowering_strategy(script) {
        VectorTransposeLowering::Eltwise | VectorTransposeLowering::Llvmintr => TransposeStrategy::Elements,
        VectorTransposeLowering::Shuffle1d => TransposeStrategy::Shuffle,
        VectorTransposeLowering::Shuffle16x16 => TransposeStrategy::Shuffle16x16,
    };
    lowering::add_transpose_patterns(patterns, strategy, op.avx2_lowering_strategy(script));
}

fn transfer_to_scf(op: TransferToScfPatterns, script: &Ir, patterns: &mut PatternSet) {
    let target_rank = usize::try_from(op.max_transfer_rank(script)).unwrap_or(usize::MAX);
    let options = LoopOptions { target_rank, unrolls: op.full_unroll(script), lowers_tensors: false };
    lowering::add_transfer_loop_patterns(patterns, options);
    lowering::add_print_patterns(patterns);
}

/// The one integer that `handle` holds, or the constant that it points to.
fn vector_size(state: &State, rw: &mut Rewriter, handle: Value) -> Outcome<i64> {
    let size = match state.members(rw, handle)[..] {
        [Member::Param(param)] => param.as_i64(),
        [Member::Value(value)] => constant_int(rw, value),
        [Member::Op(op)] if op.result_count(rw) == 1 => constant_int(rw, op.result(rw, 0)),
        _ => None,
    };
    size.ok_or_else(|| state.failure("needs one constant for each vector size"))
}

fn vectorize(op: Vectorize, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let script = state.script();
    let mut options = Options {
        gathers: op.vectorize_nd_extract(script),
        assumes_full_vectors: op.assume_dynamic_dims_match_vec_sizes(script),
        keeps_contractions: op.create_named_contraction(script),
        ..Options::default()
    };
    let mut handles = op.vector_sizes(script).into_iter();
    for (&size, &is_scalable) in op.static_vector_sizes(script).iter().zip(op.scalable_sizes(script)) {
        let handle = (size == DYNAMIC).then(|| handles.next()).flatten();
        options
            .sizes
            .push(Dim { size: handle.map_or(Ok(size), |handle| vector_size(state, rw, handle))?, is_scalable });
    }
    state.apply_to_each(rw, |state, rw, target| match terrace_dialects_vectorize::vectorize(rw, target, &options) {
        Ok(_) => Ok([]),
        Err(reason) => Err(state.failure_on(rw, target, format_args!("cannot vectorize an op: {reason}"))),
    })
}

fn vectorize_children(op: VectorizeChildrenAndApplyPatterns, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let (script, mut patterns) = (state.script(), PatternSet::new());
    let (gathers, flattens_depthwise) = (op.vectorize_nd_extract(script), op.flatten_1d_depthwise_conv(script));
    let options = Options { gathers, flattens_depthwise, ..Options::default() };
    let vectorize = move |op: Op, rw: &mut Rewriter| terrace_dialects_vectorize::vectorize(rw, op, &options).ok();
    patterns.add(vectorize).set_name("vectorize");
    if !op.disable_transfer_permutation_map_lowering_patterns(script) {
        lowering::add_permutation_patterns(&mut patterns);
    }
    if !op.disable_multi_reduction_to_contract_patterns(script) {
        lowering::add_reduction_to_contraction_patterns(&mut patterns);
    }
    lowering::add_sinking_patterns(&mut patterns);
    vector::add_subset_patterns(&mut patterns);
    patterns.add(vectorize_copy);
    if op.fold_type_extensions_into_contract(script) {
        lowering::add_extension_folding_patterns(&mut patterns);
    }
    if op.vectorize_padding(script) {
        add_padding_patterns(&mut patterns);
    }
    let patterns = FrozenPatterns::new(&patterns).with_canonicalization(|pattern| {
        pattern.root().is_some_and(|root| root == vector::TransferRead::NAME || root == vector::TransferWrite::NAME)
    });
    in_each_target(state, rw, |state, rw, target| {
        if !target.has_trait(rw, Trait::IsolatedFromAbove) {
            return Err(state
                .error("needs ops that are isolated from above")
                .with_note(target.location(rw), "this is not")
                .into());
        }
        Ok(apply_patterns_greedily(rw, target, &patterns, &GreedyConfig::default()).map(drop)?)
    })
}

fn hoist_transfers(op: HoistRedundantVectorTransfers, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let checks_trip_count = op.verify_non_zero_trip(state.script());
    in_each_target(state, rw, |_, rw, target| {
        hoist_redundant_transfers(rw, target, checks_trip_count);
        Ok(())
    })
}

/// Runs `apply`, which makes its own rewrite steps, on each target, and gives the targets as the result.
fn in_each_target(
    state: &mut State,
    rw: &mut Rewriter,
    apply: impl Fn(&State, &mut Rewriter, Op) -> Outcome,
) -> Outcome {
    let (step, script) = (state.step(), state.script());
    let mut targets = state.ops(rw, step.operand(script, 0));
    targets.iter().try_for_each(|&target| if target.is_alive(rw) { apply(state, rw, target) } else { Ok(()) })?;
    targets.retain(|target| target.is_alive(rw));
    state.set_ops(rw, step.result(script, 0), targets);
    Ok(())
}

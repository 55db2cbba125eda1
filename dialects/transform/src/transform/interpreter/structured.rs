//! The ops that change the form of linalg ops.

use terrace_dialects_linalg::linalg::{self, LoopKind, StructuredOp};
use terrace_ir::{AffineExpr, AffineMap, Attribute, Diagnostic, Op, Rewriter, TypedOp};
use terrace_irdl::Natives;
use terrace_tiling as tiling;

use super::{Outcome, State, define_transform};
use crate::transform::{
    ConvertConv2DToImg2Col, ConvertToLoops, Decompose, Generalize, Interchange, LowerPack, LowerUnpack,
    RewriteInDestinationPassingStyle, Specialize, SplitReduction,
};

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, convert_to_loops);
    define_transform(natives, generalize);
    define_transform(natives, interchange);
    define_transform(natives, lower_pack);
    define_transform(natives, lower_unpack);
    define_transform(natives, specialize);
    define_transform(natives, split_reduction);
    define_transform(natives, |_: ConvertConv2DToImg2Col, state, rw| {
        state.apply_to_each(rw, |state, rw, target| {
            Ok(tiling::convert_to_img2col(rw, target).map_err(|cause| state.refusal(cause))?.map(|op| vec![op]))
        })
    });
    define_transform(natives, |_: Decompose, state, rw| replace_each(state, rw, tiling::downscale_window));
    define_transform(natives, |_: RewriteInDestinationPassingStyle, state, rw| {
        replace_each(state, rw, tiling::rewrite_in_destination_passing_style)
    });
}

fn structured(state: &State, rw: &Rewriter, target: Op) -> Outcome<StructuredOp> {
    StructuredOp::of(rw, target).ok_or_else(|| state.failure_on(rw, target, "needs a structured op"))
}

fn listed(op: Option<impl Into<Op>>) -> Vec<Op> {
    op.into_iter().map(Into::into).collect()
}

fn replace_each(
    state: &mut State,
    rw: &mut Rewriter,
    replace: fn(&mut Rewriter, Op) -> Result<Op, Diagnostic>,
) -> Outcome {
    state.apply_to_each(rw, |state, rw, target| Ok([vec![replace(rw, target).map_err(|cause| state.refusal(cause))?]]))
}

fn split_reduction(op: SplitReduction, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let (script, mut options) = (state.script(), tiling::SplitOptions::default());
    options.factor = op.split_factor(script);
    options.position = super::sizes::position(state, op.insert_split_dimension(script))?;
    options.is_inner_parallel = op.inner_parallel(script);
    options.scales_indices = op.use_scaling_algorithm(script);
    options.allocates = op.use_alloc(script);
    state.apply_to_each(rw, |state, rw, target| {
        let split = tiling::split_reduction(rw, target, options).map_err(|cause| state.refusal(cause))?;
        Ok([split.empty, split.fill, split.partial, split.merge].map(|op| vec![op]))
    })
}

fn generalize(_: Generalize, state: &mut State, rw: &mut Rewriter) -> Outcome {
    state.apply_to_each(rw, |state, rw, target| {
        let (op, is_generic) = (structured(state, rw, target)?, target.is::<linalg::Generic>(rw));
        Ok([vec![if is_generic { target } else { *linalg::generalize(rw, op) }]])
    })
}

fn specialize(_: Specialize, state: &mut State, rw: &mut Rewriter) -> Outcome {
    state.apply_to_each(rw, |state, rw, target| {
        structured(state, rw, target)?;
        let named = target.cast(rw).map_or(Some(target), |generic| linalg::specialize(rw, generic));
        Ok([vec![named.ok_or_else(|| state.failure_on(rw, target, "finds no named op that does the same"))?]])
    })
}

fn interchange(op: Interchange, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let order: Vec<usize> = op.iterator_interchange(state.script()).iter().map(|&old| old as usize).collect();
    state.apply_to_each(rw, |state, rw, target| {
        let generic = structured(state, rw, target)?;
        if !target.is::<linalg::Generic>(rw) || !order.is_empty() && order.len() != generic.loop_count(rw) {
            return Err(state.failure_on(
                rw,
                target,
                format_args!("needs a 'linalg.generic' of {} loops", order.len()),
            ));
        }
        if !order.is_empty() {
            reorder_loops(rw, target, generic, &order);
        }
        Ok([vec![target]])
    })
}

/// Makes the loop `order[i]` the `i`th.
fn reorder_loops(rw: &mut Rewriter, op: Op, generic: StructuredOp, order: &[usize]) {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(new, &old)| places[old] = new as u32);
    let dims: Vec<AffineExpr> = places.iter().map(|&place| AffineExpr::dim(place)).collect();
    let renaming = AffineMap::new(order.len() as u32, 0, &dims);
    let maps: Vec<_> =
        generic.indexing_maps(rw).iter().map(|map| Attribute::affine_map(map.compose(renaming))).collect();
    let kinds = op.attribute(rw, "iterator_types").and_then(Attribute::as_array).unwrap_or_default();
    let kinds: Vec<_> = order.iter().map(|&old| kinds[old]).collect();
    for index in generic.index_ops(rw) {
        index.set_dim(rw, i64::from(places[index.dim(rw) as usize]));
    }
    rw.set_attribute(op, "indexing_maps", Attribute::array(&maps));
    rw.set_attribute(op, "iterator_types", Attribute::array(&kinds));
}

fn convert_to_loops(_: ConvertToLoops, state: &mut State, rw: &mut Rewriter) -> Outcome {
    state.apply_to_each(rw, |state, rw, target| {
        let loops = linalg::lower_to_loops(rw, structured(state, rw, target)?, LoopKind::Sequential);
        Ok([loops.ok_or_else(|| state.failure_on(rw, target, "needs an op on buffers"))?.to_vec()])
    })
}

/// `target` as a `T`.
fn expect_op<T: TypedOp>(state: &State, rw: &Rewriter, target: Op) -> Outcome<T> {
    target.cast(rw).ok_or_else(|| state.failure_on(rw, target, format_args!("needs a '{}'", T::NAME)))
}

fn lower_pack(op: LowerPack, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let inserts = op.lower_pad_like_with_insert_slice(state.script());
    state.apply_to_each(rw, |state, rw, target| {
        let lowered = linalg::lower_pack(rw, expect_op(state, rw, target)?, inserts);
        Ok([vec![*lowered.pad], listed(lowered.expand), listed(lowered.transpose)])
    })
}

fn lower_unpack(op: LowerUnpack, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let extracts = op.lower_unpad_like_with_extract_slice(state.script());
    state.apply_to_each(rw, |state, rw, target| {
        let lowered = linalg::lower_unpack(rw, expect_op(state, rw, target)?, extracts);
        Ok([listed(lowered.empty), listed(lowered.transpose), listed(lowered.collapse), vec![*lowered.slice]])
    })
}

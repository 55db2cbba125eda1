//! The ops that change the form of linalg ops.

use terrace_dialects_linalg::linalg::{self, LoopKind, StructuredOp};
use terrace_ir::{Op, Rewriter, TypedOp};
use terrace_irdl::Natives;

use super::{Outcome, State, define_transform};
use crate::transform::{ConvertToLoops, Generalize, LowerPack, LowerUnpack, Specialize};

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, convert_to_loops);
    define_transform(natives, generalize);
    define_transform(natives, lower_pack);
    define_transform(natives, lower_unpack);
    define_transform(natives, specialize);
}

fn structured(state: &State, rw: &Rewriter, target: Op) -> Outcome<StructuredOp> {
    StructuredOp::of(rw, target).ok_or_else(|| state.failure_on(rw, target, "needs a structured op"))
}

fn listed(op: Option<impl Into<Op>>) -> Vec<Op> {
    op.into_iter().map(Into::into).collect()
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

fn convert_to_loops(_: ConvertToLoops, state: &mut State, rw: &mut Rewriter) -> Outcome {
    state.apply_to_each(rw, |state, rw, target| {
        let loops = linalg::lower_to_loops(rw, structured(state, rw, target)?, LoopKind::Sequential);
        Ok([loops.ok_or_else(|| state.failure_on(rw, target, "needs an op on buffers"))?.to_vec()])
    })
}

/// `target` as a `T` that gives a tensor.
fn on_tensors<T: TypedOp>(state: &State, rw: &Rewriter, target: Op) -> Outcome<T> {
    let op = target.cast(rw).filter(|_| target.result_count(rw) == 1);
    op.ok_or_else(|| state.failure_on(rw, target, format_args!("needs a '{}' on tensors", T::NAME)))
}

fn lower_pack(op: LowerPack, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let inserts = op.lower_pad_like_with_insert_slice(state.script());
    state.apply_to_each(rw, |state, rw, target| {
        let lowered = linalg::lower_pack(rw, on_tensors(state, rw, target)?, inserts);
        Ok([vec![*lowered.pad], listed(lowered.expand), listed(lowered.transpose)])
    })
}

fn lower_unpack(op: LowerUnpack, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let extracts = op.lower_unpad_like_with_extract_slice(state.script());
    state.apply_to_each(rw, |state, rw, target| {
        let lowered = linalg::lower_unpack(rw, on_tensors(state, rw, target)?, extracts);
        Ok([listed(lowered.empty), listed(lowered.transpose), listed(lowered.collapse), vec![*lowered.slice]])
    })
}

//! The [`Tiling`] models of the built-in ops, attached by name so that no dialect depends on tiling.

mod accesses;
mod pad;
mod relayout;
mod softmax;
mod structured;
mod winograd;

pub(crate) use accesses::{is_monotone, linear_extent};
pub(crate) use structured::LoopNest;
use terrace_dialects_core::tensor;
use terrace_dialects_linalg::linalg;
use terrace_interfaces::IteratorType;
use terrace_ir::{Context, Ir, List, Op, OpState, Rewriter, TypedOp, Value};

use crate::{TiledOp, Tiling};

/// Attaches the models of [`Tiling`] for the built-in ops that are not structured.
pub fn attach_models(context: &mut Context) {
    let models: [(&str, &'static dyn Tiling); _] = [
        (tensor::Pad::NAME, &pad::Padding),
        (linalg::Pack::NAME, &relayout::Packing),
        (linalg::UnPack::NAME, &relayout::Unpacking),
        (linalg::Softmax::NAME, &softmax::Rows),
        (linalg::WinogradFilterTransform::NAME, &winograd::Filter),
        (linalg::WinogradInputTransform::NAME, &winograd::Input),
        (linalg::WinogradOutputTransform::NAME, &winograd::Output),
    ];
    for (name, model) in models {
        context.attach::<dyn Tiling>(name, model);
    }
}

fn rank(ir: &Ir, shaped: Value) -> usize {
    shaped.ty(ir).rank().unwrap_or_default()
}

/// A parallel loop for each dimension of `shaped`.
fn parallel_over(ir: &Ir, shaped: Value) -> List<IteratorType> {
    List::from_elem(IteratorType::Parallel, rank(ir, shaped))
}

/// Creates a copy of `op`, whose first operands are its source and its destination, on other ones.
fn copy_between(rw: &mut Rewriter, op: Op, source: Value, dest: Value) -> TiledOp {
    let mut state = OpState::like(rw, op);
    state.operands_mut()[..2].copy_from_slice(&[source, dest]);
    state.result_types_mut().fill(dest.ty(rw));
    let copy = rw.create(&state);
    TiledOp::new(rw, copy)
}

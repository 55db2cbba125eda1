//! Rewrites of the ops that are not structured into those that are.

mod pad;
mod relayout;
mod softmax;
mod winograd;
mod winograd_matrices;

pub use pad::decompose_pad;
pub use relayout::{LoweredPack, LoweredUnPack, lower_pack, lower_unpack};
pub use softmax::decompose_softmax;
use terrace_interfaces::PatternSet;
use terrace_ir::{Op, Rewriter, Rewritten, TypedOp};
pub use winograd::decompose_winograd;

use super::{Pack, Softmax, UnPack, WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform};

/// Adds the patterns after which all ops of the dialect are structured. They create `tensor.pad` ops.
pub fn add_decomposition_patterns(patterns: &mut PatternSet) {
    patterns.add(softmax);
    patterns.add(pack);
    patterns.add(unpack);
    for name in [WinogradFilterTransform::NAME, WinogradInputTransform::NAME, WinogradOutputTransform::NAME] {
        patterns.add_for(name, winograd);
    }
}

fn softmax(op: Softmax, rw: &mut Rewriter) -> Option<Rewritten> {
    decompose_softmax(rw, op).map(|_| Rewritten)
}

fn pack(op: Pack, rw: &mut Rewriter) -> Option<Rewritten> {
    lower_pack(rw, op, true);
    Some(Rewritten)
}

fn unpack(op: UnPack, rw: &mut Rewriter) -> Option<Rewritten> {
    lower_unpack(rw, op, true);
    Some(Rewritten)
}

fn winograd(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    decompose_winograd(rw, op).map(|_| Rewritten)
}

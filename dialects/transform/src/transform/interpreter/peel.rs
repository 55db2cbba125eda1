//! `transform.loop.peel`

use terrace_dialects_core::scf;
use terrace_ir::{Rewriter, TypedOp};
use terrace_irdl::Natives;
use terrace_tiling::peel_loop;

use super::{Outcome, State, define_transform};
use crate::transform::Peel;

pub(super) fn bind(natives: &mut Natives) {
    define_transform(natives, peel);
}

fn peel(op: Peel, state: &mut State, rw: &mut Rewriter) -> Outcome {
    let peels_front = op.peel_front(state.script());
    state.apply_to_each(rw, |state, rw, target| {
        if target.attribute(rw, "unsignedCmp").is_some() {
            return Err(state.failure_on(rw, target, "needs a loop with signed bounds"));
        }
        match peel_loop(rw, scf::For::wrap(target), peels_front) {
            Some(peeled) => Ok([vec![*peeled.main], vec![*peeled.single]]),
            None if !peels_front && !op.fail_if_already_divisible(state.script()) => Ok([vec![target], vec![]]),
            None => Err(state.failure_on(rw, target, "finds no iteration to peel")),
        }
    })
}

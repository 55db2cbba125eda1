//! Removing a `clone` whose source or result is freed right away.

use terrace_dialects_core::memref;
use terrace_dialects_core::shaped::cast_to;
use terrace_interfaces::{EffectKind, all_effects, underlying_buffer};
use terrace_ir::{Ir, List, Op, Rewriter, Rewritten, Value};

use super::Clone;

/// An unused clone goes. So does one that is followed in its block by the end of its source or of itself, with that end:
/// one buffer then serves as both.
pub(super) fn clone_then_free(op: Clone, rw: &mut Rewriter) -> Option<Rewritten> {
    if op.is_unused(rw) {
        return Some(rw.erase(op));
    }
    let (source, ty) = (op.input(rw), op.output(rw).ty(rw));
    if source.ty(rw) != ty && !memref::Cast::is_valid(source.ty(rw), ty) {
        return None;
    }
    let ends = [only_free(rw, op.output(rw))?, only_free(rw, underlying_buffer(rw, source))?];
    ends.iter().flatten().next()?;
    let mut following = std::iter::successors(op.next(rw), |op| op.next(rw));
    let end = following.find(|&next| ends.contains(&Some(next)) || frees(rw, next))?;
    if !ends.contains(&Some(end)) {
        return None;
    }
    let cast = cast_to(rw, source, ty);
    rw.replace(op, cast);
    Some(rw.erase(end))
}

fn frees(ir: &Ir, op: Op) -> bool {
    all_effects(ir, op).is_some_and(|effects| effects.iter().any(|effect| effect.kind() == EffectKind::Free))
}

/// The op that frees `buffer`, if any does. `None` if several do.
fn only_free(ir: &Ir, buffer: Value) -> Option<Option<Op>> {
    let ends: List<Op> = buffer.users(ir).filter(|user| user.is::<memref::Dealloc>(ir)).collect();
    (ends.len() <= 1).then(|| ends.first().copied())
}

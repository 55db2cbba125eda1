//! Canonical forms of `alloc`, `alloca`, `realloc` and `view`.

use terrace_interfaces::PatternSet;
use terrace_ir::{Dictionary, Ir, List, Op, OpState, Rewriter, Rewritten, TypedOp, Use};

use super::fold::ranked_cast_source;
use super::{Alloc, Alloca, Dealloc, Realloc, Store, View, has_identity_layout};
use crate::shaped::{refine_shape, replace_with_cast};

pub(super) fn populate(patterns: &mut PatternSet) {
    for name in [Alloc::NAME, Alloca::NAME] {
        patterns.add_for(name, allocation_of_constant_size);
    }
    for name in [Alloc::NAME, Alloca::NAME, Realloc::NAME] {
        patterns.add_for(name, allocation_never_read);
    }
    patterns.add(view_of_constant_size);
    patterns.add(view_of_cast);
}

/// alloc(%c4) : memref<?xf32> => cast(alloc() : memref<4xf32>)
fn allocation_of_constant_size(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (ty, sizes) = refine_shape(rw, op.result(rw, 0).ty(rw), &op.operand_group(rw, 0))?;
    let mut state = OpState::like(rw, op);
    state.set_operand_groups(&[&sizes, &op.operand_group(rw, 1)]);
    state.result_types_mut()[0] = ty;
    // Without its mark, a buffer that the program frees would be freed again.
    let marks =
        op.discardable(rw).entries().iter().copied().filter(|mark| mark.0 == "bufferization.manual_deallocation");
    state.set_discardable(Some(Dictionary::new(marks)).filter(|marks| !marks.is_empty()));
    let refined = rw.create(&state);
    Some(replace_with_cast(rw, op, refined))
}

/// A buffer that is only stored to and freed goes, and so do those ops.
fn allocation_never_read(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let ignores_contents =
        |ir: &Ir, used: Use| used.op().is::<Dealloc>(ir) || used.op().is::<Store>(ir) && used.position() != 0;
    if !op.result(rw, 0).uses(rw).all(|used| ignores_contents(rw, used)) {
        return None;
    }
    for user in op.users(rw).collect::<List<_>>() {
        // What a `realloc` would have freed must still be.
        if op.is::<Realloc>(rw) && user.is::<Dealloc>(rw) {
            rw.set_operand(user, 0, op.operand(rw, 0));
        } else {
            rw.erase(user);
        }
    }
    Some(rw.erase(op))
}

/// view(x)[%c4] : memref<?xf32> => cast(view(x)[] : memref<4xf32>)
fn view_of_constant_size(op: View, rw: &mut Rewriter) -> Option<Rewritten> {
    let (ty, sizes) = refine_shape(rw, op.result(rw).ty(rw), &op.sizes(rw))?;
    let refined = View::create(rw, ty, op.source(rw), op.byte_shift(rw), &sizes);
    Some(replace_with_cast(rw, op, refined))
}

/// view(cast(x)) => view(x), if x is contiguous.
fn view_of_cast(op: View, rw: &mut Rewriter) -> Option<Rewritten> {
    let buffer = ranked_cast_source(rw, op.source(rw)).filter(|&buffer| buffer != op.source(rw))?;
    has_identity_layout(buffer.ty(rw)).then(|| op.set_source(rw, buffer))
}

//! `transfer_read` and `transfer_write`.

mod loads;
mod loops;
mod permutation;

pub use loads::add_load_store_patterns;
pub(crate) use loads::mask_what_sticks_out;
pub use loops::{LoopOptions, add_transfer_loop_patterns};
pub(crate) use loops::{for_each_lane, lane_count};
pub use permutation::add_permutation_patterns;
use terrace_dialects_structured::vector::{Mask, Transfer, TransferRead, TransferWrite};
use terrace_interfaces::PatternSet;
use terrace_ir::{Ir, Op, Rewriter, Rewritten, Type, TypedOp};

/// Adds `rewrite` for the reads and writes that have no `vector.mask` around them.
pub(crate) fn add_for_transfers(
    patterns: &mut PatternSet,
    name: &'static str,
    rewrite: impl Fn(Transfer, &mut Rewriter) -> Option<Rewritten> + Copy + Send + Sync + 'static,
) {
    for root in [TransferRead::NAME, TransferWrite::NAME] {
        let bare = move |op: Op, rw: &mut Rewriter| {
            rewrite(Transfer::of(rw, op).filter(|_| Mask::around(rw, op).is_none())?, rw)
        };
        patterns.add_for(root, bare).set_name(name);
    }
}

/// Whether the vector has the element type of the base.
pub(crate) fn moves_elements(ir: &Ir, op: Transfer) -> bool {
    op.base(ir).ty(ir).element_type() == op.vector(ir).ty(ir).element_type()
}

/// Whether `ty` is a buffer whose last dimension has the stride 1.
fn has_contiguous_rows(ty: Type) -> bool {
    ty.is_memref() && ty.strides_and_offset().is_some_and(|(strides, _)| strides.last().is_none_or(|&last| last == 1))
}

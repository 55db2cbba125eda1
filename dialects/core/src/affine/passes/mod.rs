//! The passes that lower and simplify affine ops.

mod expand_indices;
mod lower;
mod reductions;

pub use lower::lower_affine;
use terrace_ir::Rewriter;
use terrace_passes::{PassContext, PassRegistry};

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    registry.add(
        "lower-affine",
        "Lower affine ops to arith, memref, scf and vector",
        |rw: &mut Rewriter, op, _: &mut PassContext| lower_affine(rw, op),
    );
    expand_indices::register(registry);
}

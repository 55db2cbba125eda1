//! From stablehlo and chlo to linalg on tensors, with tensor, scf, arith, math and complex.
//!
//! `build` makes the new ops through typed handles that know about unsigned numbers, `functions` holds what elementwise
//! ops do to one element, `ops` holds a rule for each op, and `types` removes the types that the result cannot have.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod build;
mod calls;
mod functions;
mod legalize;
mod ops;
mod region;
mod source;
mod types;

pub use legalize::needs_lowering;
use terrace_passes::PassRegistry;

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    registry
        .add("stablehlo-legalize-to-linalg", "Lower stablehlo and chlo to linalg on tensors", legalize::run)
        .on("builtin.module");
}

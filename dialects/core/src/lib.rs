//! The memref, tensor, affine and scf dialects.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

pub mod affine;
pub mod assume;
pub mod jam;
pub mod memref;
pub mod probes;
pub mod scf;
pub mod shaped;
pub mod tensor;

use terrace_irdl::StaticDialect;
use terrace_passes::PassRegistry;

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] =
    &[&affine::DIALECT, &assume::DIALECT, &memref::DIALECT, &probes::DIALECT, &scf::DIALECT, &tensor::DIALECT];

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    affine::register_passes(registry);
    memref::register_passes(registry);
    assume::register_passes(registry);
    probes::register_passes(registry);
    shaped::checks::register_passes(registry);
    shaped::register_passes(registry);
    scf::register_passes(registry);
}

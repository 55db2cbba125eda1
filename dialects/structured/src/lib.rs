//! The dialects vector, complex and ml_program.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

pub mod complex;
pub mod ml_program;
pub mod vector;

use terrace_irdl::StaticDialect;
use terrace_passes::PassRegistry;

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] = &[&complex::DIALECT, &ml_program::DIALECT, &vector::DIALECT];

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    vector::register_passes(registry);
}

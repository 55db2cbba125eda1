//! The linalg dialect.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

pub mod linalg;

use terrace_irdl::StaticDialect;
use terrace_passes::PassRegistry;

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] = &[&linalg::DIALECT];

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    linalg::register_passes(registry);
}

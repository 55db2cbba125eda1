//! The passes that know interfaces and traits, but no dialect.

mod canonicalize;
mod cse;

pub use cse::{CseCounts, eliminate_common_subexpressions};

use crate::PassRegistry;

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    registry.add_with_options(
        "canonicalize",
        "Fold ops and bring them into their canonical form",
        canonicalize::Canonicalize::new,
    );
    registry.add("cse", "Compute equal values once", cse::run);
}

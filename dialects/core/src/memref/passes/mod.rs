//! The passes that express memref ops in simpler ones.

mod aliases;
mod expand;
mod strided_metadata;

pub use aliases::{add_alias_patterns, source_indices};
pub use strided_metadata::add_metadata_patterns;
use terrace_passes::PassRegistry;

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    registry.add_patterns(
        "expand-strided-metadata",
        "Spell out the offsets and strides of views",
        add_metadata_patterns,
    );
    expand::register(registry);
}

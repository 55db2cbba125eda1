//! Peeling `scf.for` loops, and simplifying what tiling leaves in their bodies.

mod extrema;
mod peel;
mod shapes;

pub use peel::{Peeled, continue_after, peel_loop};
use terrace_passes::PassRegistry;

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    registry.add_with_options(
        "scf-for-loop-peeling",
        "Give the partial last iteration of each loop a loop of its own",
        peel::pass,
    );
    registry.add_patterns(
        "scf-for-loop-canonicalization",
        "Simplify minima, maxima and sizes by what loops imply",
        |patterns| {
            extrema::populate(patterns);
            patterns.add(shapes::size_of_carried_tensor);
        },
    );
}

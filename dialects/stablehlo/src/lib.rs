//! The stablehlo and chlo dialects, and the reading of portable artifacts.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

pub mod chlo;
mod encoding;
mod record;
mod refine;
mod sdy;
pub mod stablehlo;
mod vhlo;

use terrace_irdl::StaticDialect;
use terrace_passes::PassRegistry;

pub use refine::{has_symbolic_sizes, specialize};

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] = &[&chlo::DIALECT, &sdy::DIALECT, &stablehlo::DIALECT, &vhlo::DIALECT];

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    let summary = "Specialise a program with symbolic sizes to the types of its arguments";
    registry.add_with_options("stablehlo-refine-shapes", summary, refine::RefineShapes::new);
}

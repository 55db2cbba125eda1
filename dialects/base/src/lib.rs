//! The builtin, func, cf and scalar dialects.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

pub mod arith;
pub mod builtin;
pub mod cf;
pub mod dlti;
pub mod func;
pub mod index;
pub mod math;
mod scalar;
pub mod ub;

use terrace_irdl::StaticDialect;
use terrace_passes::{PassRegistry, RemoveDeadValues};

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] = &[
    &arith::DIALECT,
    &builtin::DIALECT,
    &cf::DIALECT,
    &dlti::DIALECT,
    &func::DIALECT,
    &index::DIALECT,
    &math::DIALECT,
    &ub::DIALECT,
];

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    arith::register_range_passes(registry);
    registry.add_with_options("remove-dead-values", "Erase the values on which no effect depends", |options| {
        RemoveDeadValues::new(options, |rw, ty| ub::Poison::create(rw, ty).result(rw))
    });
    registry.add_with_options(
        "arith-expand",
        "Rewrite rounded divisions, extrema and rare conversions with basic arith ops",
        arith::Expand::new,
    );
    registry.add_with_options(
        "math-expand-ops",
        "Rewrite math functions with arith ops and more basic functions",
        math::Expand::new,
    );
}

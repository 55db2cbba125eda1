//! The stablehlo and chlo dialects.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

pub mod chlo;
mod record;
pub mod stablehlo;

use terrace_irdl::StaticDialect;

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] = &[&chlo::DIALECT, &stablehlo::DIALECT];

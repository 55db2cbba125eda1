//! The stablehlo and chlo dialects, and the reading of portable artifacts.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

pub mod chlo;
mod encoding;
mod record;
pub mod stablehlo;
mod vhlo;

use terrace_irdl::StaticDialect;

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] = &[&chlo::DIALECT, &stablehlo::DIALECT, &vhlo::DIALECT];

//! The transform dialect and its interpreter.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

pub mod transform;

use terrace_irdl::StaticDialect;

pub use transform::register_passes;

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] = &[&transform::DIALECT];

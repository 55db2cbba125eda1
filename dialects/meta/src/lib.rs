//! The dialects that describe rewrites.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

pub mod pdl;

use terrace_irdl::StaticDialect;

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] = &[&pdl::DIALECT];

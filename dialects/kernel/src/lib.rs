//! The kernel dialect, and the passes that take linalg through it: fusion, layouts, packing and memory planning.
//!
//! Each pass reads `kernel.nest` ops as values of `terrace-nest`, changes those, and writes them back.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod convert;
pub mod kernel;
mod passes;

pub use passes::register_passes;
use terrace_irdl::StaticDialect;

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] = &[&kernel::DIALECT];

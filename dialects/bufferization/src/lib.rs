//! The bufferization dialect, and the passes that turn tensors into buffers and free those.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

pub mod bufferization;

use terrace_irdl::StaticDialect;

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] = &[&bufferization::DIALECT];

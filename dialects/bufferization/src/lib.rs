//! The bufferization dialect, and the passes that turn tensors into buffers and free those.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

pub mod bufferization;
mod deallocation;
mod models;
pub mod one_shot;
mod transforms;

pub use models::attach_models;
use terrace_irdl::StaticDialect;
pub use transforms::{eliminate_empty_tensors, register_passes};

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] = &[&bufferization::DIALECT];

//! The llvm dialect.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

pub mod llvm;

use terrace_irdl::StaticDialect;

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] = &[&llvm::DIALECT];

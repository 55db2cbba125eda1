//! Compiles a function, and all that it reaches, to native code with Cranelift.
//!
//! The input has ops of func, cf, scf, arith, math, index, ub, memref and `vector.print`. A scalar op
//! that has no instructions of its own, such as one on `f128` or of a user's dialect, calls its `ScalarSemantics`.
//!
//! Each value is a list of machine values, its *parts* (`repr.rs`). Each function takes the running `Process` first
//! and returns first whether it failed, so that a failure unwinds by plain returns.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod backend;
mod c_header;
mod executable;
mod libraries;
mod object_file;
mod profile;
mod program;
mod repr;
mod saved;
mod semantics;
mod signature;
mod tensors;
mod translate;

pub use executable::{CompileOptions, Executable};
pub use profile::ProfileEntry;
pub use saved::{Precompiled, host_features};
pub use terrace_kernels::InstructionSet;

//! Conversions to the llvm dialect. See docs/llvm.md.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod arith;
mod c_interface;
mod cf;
mod complex;
mod elementwise;
mod emitter;
mod formula;
mod func;
mod lowering;
mod math;
mod memref;
mod passes;
mod patterns;
mod types;
mod vector;

pub use passes::register_passes;

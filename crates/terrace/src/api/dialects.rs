//! The built-in dialects, each with its typed ops.

pub use terrace_dialects_base::{arith, builtin, cf, dlti, func, index, math, ub};
pub use terrace_dialects_bufferization::bufferization;
pub use terrace_dialects_core::{affine, assume, memref, scf, tensor};
pub use terrace_dialects_irdl::irdl;
pub use terrace_dialects_linalg::linalg;
pub use terrace_dialects_llvm::llvm;
pub use terrace_dialects_meta::pdl;
pub use terrace_dialects_stablehlo::{chlo, stablehlo};
pub use terrace_dialects_structured::{complex, ml_program, vector};
pub use terrace_dialects_transform::transform;

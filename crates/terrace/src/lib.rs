//! Terrace reads, verifies, transforms and prints MLIR.
//!
//! ```
//! use terrace::ir::Ir;
//! use terrace::passes::{PassManager, Pipeline};
//! use terrace::text::{PrintOptions, Source};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut ir = Ir::new(terrace::default_context());
//! let module = terrace::text::parse(&mut ir, Source::new("func.func private @unused()", "example.mlir"))?;
//! terrace::ir::verify(&ir, module).map_err(|mut errors| errors.remove(0))?;
//!
//! let pipeline = Pipeline::parse("builtin.module(symbol-dce)", &terrace::default_passes())?;
//! PassManager::new().run(&pipeline, &mut ir, module)?;
//! assert_eq!(terrace::text::print_to_string(&ir, module, &PrintOptions::default()), "module {\n}\n\n");
//! # Ok(())
//! # }
//! ```
//!
//! [`Opt`] makes an `opt` tool of your own, with your dialects and passes.

mod defaults;
mod dialect_command;
pub mod driver;
mod opt;
pub mod reduce;
pub mod run;
mod translate;
pub mod validate;

pub use defaults::{default_context, default_passes};
pub use dialect_command::run_dialect_command;
pub use opt::Opt;
pub use terrace_analysis as analysis;
pub use terrace_bytecode as bytecode;
pub use terrace_interfaces as interfaces;
pub use terrace_interpreter as interpreter;
pub use terrace_ir as ir;
pub use terrace_llvm_export::to_llvm_ir;
pub use translate::run_translate_command;

pub use terrace_passes as passes;
pub use terrace_text as text;
pub use terrace_tiling as tiling;

/// Defining dialects: at run time from an [`IrdlFile`](irdl::IrdlFile), or compiled in as a
/// [`StaticDialect`](irdl::StaticDialect).
pub mod irdl {
    pub use terrace_dialects_irdl::{IrdlFile, load_from_ir, optimize, restrict_to_upstream};
    pub use terrace_irdl::*;
}

/// One-shot bufferization, and the interface by which an op takes part in it.
pub mod bufferize {
    pub use terrace_dialects_bufferization::one_shot::*;
}

/// The built-in dialects, each with its typed ops.
pub mod dialects {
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
}

/// What a dialect conversion needs.
pub mod conversion {
    pub use terrace_passes::{Conversion, ConversionPattern, Converted, Converter, Operands, Refusal, TypeConverter};
}

/// Rules for discardable attributes, and the provenance of ops.
pub mod attribute_rules {
    pub use terrace_interfaces::{AttributeRule, AttributeRules, Inheritance, Merge};
    pub use terrace_passes::{AttributePolicy, provenance};
}

/// What most patterns and passes need.
pub mod prelude {
    pub use terrace_interfaces::PatternSet;
    pub use terrace_ir::{Attribute, Block, Diagnostic, Ir, Op, Region, Rewriter, Rewritten, Type, Value};
    pub use terrace_passes::{FrozenPatterns, GreedyConfig, Pass, PassContext, apply_patterns_greedily};
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/passes.md")]
struct PassesManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/analyses.md")]
struct AnalysesManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/attributes.md")]
#[doc = include_str!("../../../docs/conversion.md")]
struct RewritingManuals;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/interfaces.md")]
struct InterfacesManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tiling.md")]
struct TilingManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bytecode.md")]
struct BytecodeManual;

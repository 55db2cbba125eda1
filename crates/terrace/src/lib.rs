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
//! terrace::ir::verify(&ir, module)?;
//!
//! let pipeline = Pipeline::parse("builtin.module(symbol-dce)", &terrace::default_passes())?;
//! PassManager::new().run(&pipeline, &mut ir, module)?;
//! assert_eq!(terrace::text::print_to_string(&ir, module, &PrintOptions::default()), "module {\n}\n\n");
//! # Ok(())
//! # }
//! ```
//!
//! [`Opt`] makes an `opt` tool of your own, with your dialects and passes.
//!
//! What these pages show keeps working in later releases. What they hide is shared between Terrace's own crates, and may
//! change.

mod api;
#[doc(hidden)]
pub mod commands;
mod defaults;
#[doc(hidden)]
pub mod driver;
mod file;
mod opt;
pub mod run;

pub use api::*;
pub use defaults::{default_context, default_passes};
#[doc(inline)]
pub use driver::Reporter;
pub use file::read_file;
pub use opt::Opt;
pub use terrace_llvm_export::to_llvm_ir;
pub use terrace_reduce::reduce;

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

#[cfg(all(doctest, feature = "jit"))]
#[doc = include_str!("../../../docs/models.md")]
struct ModelsManual;

//! Running programs, as native code or on the reference interpreter.
//!
//! ```
//! use terrace::ir::Ir;
//! use terrace::run::Runner;
//! use terrace::text::Source;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let text = "func.func @main() { %0 = arith.constant 6 : i32  vector.print %0 : i32  return }";
//! let mut ir = Ir::new(terrace::default_context());
//! let module = terrace::text::parse(&mut ir, Source::new(text, "six.mlir"))?;
//! terrace::ir::verify(&ir, module)?;
//!
//! let mut printed = Vec::new();
//! Runner::interpreted().run(&mut ir, module, &[], &mut printed)?;
//! assert_eq!(printed, b"6\n");
//! # Ok(())
//! # }
//! ```

#[cfg(feature = "jit")]
mod bench;
mod classes;
pub(crate) mod command;
#[cfg(feature = "jit")]
pub(crate) mod compile_command;
mod entry;
mod frontend;
mod interpret;
#[cfg(feature = "jit")]
mod lowering;
#[cfg(feature = "jit")]
mod model;
#[cfg(feature = "jit")]
mod model_file;
mod prepare;
#[cfg(feature = "jit")]
mod profile;
mod specialize;
mod values;

use std::io::Write;

pub use entry::{find_entry, input_types};
use interpret::Interpretation;
#[cfg(feature = "jit")]
pub use lowering::lower_for_execution;
#[cfg(feature = "jit")]
pub use model::Model;
#[cfg(feature = "jit")]
pub use model_file::ModelFile;
pub(crate) use prepare::register_passes;
pub use specialize::{has_symbolic_sizes, specialize};
#[cfg(feature = "jit")]
#[doc(hidden)]
pub use terrace_codegen::Executable;
#[cfg(feature = "jit")]
pub use terrace_codegen::{CompileOptions, InstructionSet};
use terrace_interfaces::Scalar;
use terrace_interpreter::{Datum, Interpreter, Limits};
use terrace_ir::{Diagnostic, Ir, Op};
pub use terrace_runtime::{Element, NumberKind, Tensor, TensorError, TensorType, npy};

/// What the file of a compiled model starts with.
#[doc(hidden)]
pub const MODEL_MAGIC: &[u8] = b"\x89TRC\r\n\x1a\n";

/// A way to run the entry function of a module, which takes and returns scalars.
#[derive(Clone, Debug)]
pub struct Runner {
    engine: Engine,
    entry: Option<String>,
}

#[derive(Clone, Debug)]
enum Engine {
    Interpreter(Interpretation),
    #[cfg(feature = "jit")]
    Native(CompileOptions),
}

impl Runner {
    /// Runs native code.
    #[cfg(feature = "jit")]
    pub fn compiled(options: CompileOptions) -> Self {
        Self { engine: Engine::Native(options), entry: None }
    }

    /// Runs the reference interpreter.
    pub fn interpreted() -> Self {
        Self::interpreted_with(Limits::default(), false)
    }

    /// Runs the reference interpreter within `limits`. With `checks_leaks`, memory that is never freed is an error.
    pub fn interpreted_with(limits: Limits, checks_leaks: bool) -> Self {
        Self { engine: Engine::Interpreter(Interpretation { limits, checks_leaks }), entry: None }
    }

    /// Names the entry function, in place of the one that [`find_entry`] would choose.
    pub fn with_entry(self, name: impl Into<String>) -> Self {
        Self { entry: Some(name.into()), ..self }
    }

    /// Runs a verified module, and gives the entry's results. The module is lowered in place, as far as needed.
    pub fn run(
        &self,
        ir: &mut Ir,
        module: Op,
        arguments: &[Scalar],
        out: &mut (dyn Write + Send),
    ) -> Result<Vec<Scalar>, Diagnostic> {
        let entry = find_entry(ir, module, self.entry.as_deref())?;
        entry::check_signature(ir, entry, arguments.len())?;
        entry::check_entry(ir, entry)?;
        match &self.engine {
            Engine::Interpreter(interpretation) => {
                let entry = frontend::lower_for_interpretation(ir, entry)?;
                let mut interpreter = Interpreter::new(ir, interpretation.limits);
                let arguments: Vec<Datum> = arguments.iter().cloned().map(Datum::Scalar).collect();
                let results =
                    interpreter.call(entry, &arguments, out).map_err(|failure| failure.diagnostic().clone())?;
                interpretation.check_leaks(&interpreter)?;
                Ok(results.iter().filter_map(Datum::as_scalar).cloned().collect())
            }
            #[cfg(feature = "jit")]
            Engine::Native(options) => Model::compile(ir, entry, options)?.executable.call(arguments, out),
        }
    }
}

//! Writing a module of the llvm dialect as the text of LLVM IR.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod attributes;
mod body;
mod calls;
mod constants;
mod initializer;
mod instructions;
mod metadata;
mod spelling;
mod symbols;

use indexmap::IndexMap;
use terrace_ir::{Diagnostic, Ir, Op, Type};

use metadata::Metadata;

/// Text, or what keeps an op from being translated. The caller knows the op, and adds its name and location.
type Spelt<T = String> = Result<T, String>;

/// What is gathered while a module is written.
struct Exporter<'ir> {
    ir: &'ir Ir,
    module: Op,
    /// The structures that have a name, each with its definition.
    structures: IndexMap<&'static str, (Type, String)>,
    metadata: Metadata,
}

/// The LLVM IR for `module`, which has been verified and holds only ops of the llvm dialect.
///
/// The locations of functions and ops become line tables.
pub fn to_llvm_ir(ir: &Ir, module: Op) -> Result<String, Diagnostic> {
    Exporter { ir, module, structures: IndexMap::new(), metadata: Metadata::default() }.module()
}

/// The error for an op that cannot be translated.
fn refusal(ir: &Ir, op: Op, reason: &str) -> Diagnostic {
    op.error(ir, format!("cannot be translated to LLVM IR: {reason}"))
}

/// Why an op that no part of the translation knows is refused.
fn unknown(ir: &Ir, op: Op) -> String {
    let reason = match op.def(ir).dialect() == "llvm" {
        true if op.def(ir).is_registered() => "it cannot stand here",
        true => "it is not defined; an intrinsic can be called with 'llvm.call_intrinsic'",
        false => "it is not of the llvm dialect; '--lower-to-llvm' converts the built-in dialects",
    };
    reason.into()
}

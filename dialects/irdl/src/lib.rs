//! Definitions as IR: upstream's `irdl` dialect with Terrace's extensions, the ways between it and the concise
//! language, and the optimiser of its constraints.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod clauses;
mod expand;
pub mod irdl;
mod load;
mod lower;
mod optimize;
mod raise;
mod upstream;

use terrace_ir::{Diagnostic, Op, Rewriter};
use terrace_irdl::StaticDialect;
use terrace_passes::{PassContext, PassRegistry};

pub use load::{IrdlFile, load_from_ir};
pub use optimize::optimize;
pub use upstream::restrict_to_upstream;

/// The dialects of this crate.
pub static DIALECTS: &[&StaticDialect] = &[&irdl::DIALECT];

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    registry.add(
        "irdl-optimize",
        "Simplify the constraints of IRDL definitions, keeping what they accept",
        optimize_pass,
    );
}

fn optimize_pass(rw: &mut Rewriter, op: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    optimize(rw, op);
    Ok(())
}

//! The [`Tiling`] interface, the drivers that work through it, and the rewrites that prepare tiles for fast code.
//!
//! A function that returns an error has left the IR as it was.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod combiner;
mod drivers;
mod indices;
mod interface;
mod loops;
mod models;
mod rewrites;

pub use drivers::*;
pub use interface::{PartialReduction, Tile, TiledOp, Tiling, tiling_of};
pub use loops::*;
pub use models::attach_models;
pub use rewrites::*;
use terrace_ir::{Diagnostic, Op, Rewriter};

/// Runs `rewrite` from an insertion point before `op`, and undoes it if it fails.
fn atomically<T>(
    rw: &mut Rewriter,
    op: Op,
    rewrite: impl FnOnce(&mut Rewriter) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    terrace_dialects_core::require!(op, rw, op.parent_block(rw).is_some(), "is in no block");
    let transaction = rw.begin();
    rw.focus(op);
    let outcome = rewrite(rw);
    match outcome {
        Ok(_) => rw.commit(transaction),
        Err(_) => rw.roll_back(transaction),
    }
    outcome
}

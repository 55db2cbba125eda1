//! Translation validation: runs functions before and after a change on the interpreter, and checks that the new ones
//! refine the old.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod check;
mod inputs;
mod observe;
mod passes;
mod program;
mod refinement;
mod summary;

use std::sync::Arc;

pub use check::validate;
pub use passes::ValidatePasses;
pub use summary::Summary;
use terrace_ir::{Diagnostic, Ir, Op};

/// Rewrites a copy of a module into ops that the interpreter has a meaning for.
pub type Lowering = Arc<dyn Fn(&mut Ir, Op) -> Result<(), Diagnostic> + Send + Sync>;

/// How hard functions are checked, and what counts as the same result.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// Picks the inputs.
    pub seed: u64,
    /// How many inputs a function is run on, unless it is run on all. Large arguments get fewer.
    pub samples: usize,
    /// A function whose arguments have at most this many bits in all is run on every input.
    pub exhaustive_bits: u32,
    /// By how much two floats may differ, relative to the larger of them and 1.
    pub tolerance: f64,
    /// Whether one buffer may be passed for several arguments.
    pub aliases_buffers: bool,
    /// How many ops the old function may run on one input.
    pub max_steps: u64,
    /// What both programs go through before they run.
    pub lowering: Option<Lowering>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 0,
            samples: 128,
            exhaustive_bits: 12,
            tolerance: 0.0,
            aliases_buffers: true,
            max_steps: 5_000_000,
            lowering: None,
        }
    }
}

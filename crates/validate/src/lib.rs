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
pub struct Settings {
    pub(crate) seed: u64,
    pub(crate) samples: usize,
    pub(crate) exhaustive_bits: u32,
    pub(crate) tolerance: f64,
    pub(crate) aliases_buffers: bool,
    pub(crate) max_steps: u64,
    pub(crate) lowering: Option<Lowering>,
}

impl Settings {
    /// Picks the inputs.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// With another [`seed`](Self::seed).
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many inputs a function is run on, unless it is run on all. Large arguments get fewer.
    pub fn samples(&self) -> usize {
        self.samples
    }

    /// With another number of [`samples`](Self::samples).
    pub fn with_samples(self, samples: usize) -> Self {
        Self { samples, ..self }
    }

    /// A function whose arguments have at most this many bits in all is run on every input.
    pub fn exhaustive_bits(&self) -> u32 {
        self.exhaustive_bits
    }

    /// With another number of [`exhaustive_bits`](Self::exhaustive_bits).
    pub fn with_exhaustive_bits(self, exhaustive_bits: u32) -> Self {
        Self { exhaustive_bits, ..self }
    }

    /// By how much two floats may differ, relative to the larger of them and 1.
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Whether one buffer may be passed for several arguments.
    pub fn with_aliases_buffers(self, aliases_buffers: bool) -> Self {
        Self { aliases_buffers, ..self }
    }

    /// How many ops the old function may run on one input.
    pub fn max_steps(&self) -> u64 {
        self.max_steps
    }

    /// With another number of [`max_steps`](Self::max_steps).
    pub fn with_max_steps(self, max_steps: u64) -> Self {
        Self { max_steps, ..self }
    }

    /// What both programs go through before they run.
    pub fn with_lowering(self, lowering: impl Into<Option<Lowering>>) -> Self {
        Self { lowering: lowering.into(), ..self }
    }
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

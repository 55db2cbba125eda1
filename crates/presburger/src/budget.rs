//! The limit on the work of a query.

use std::fmt;

/// The answer was not found, as a rule because the [`Budget`] ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unknown;

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the constraints are too complex to decide")
    }
}

impl std::error::Error for Unknown {}

/// How much work is left, counted in terms of constraints handled rather than in time, so that answers repeat.
#[derive(Clone, Debug)]
pub struct Budget(u64);

impl Budget {
    /// A budget of `steps`.
    pub fn new(steps: u64) -> Self {
        Self(steps)
    }

    /// The steps that are left.
    pub fn remaining(&self) -> u64 {
        self.0
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Unknown> {
        let left = self.0.checked_sub(steps as u64);
        self.0 = left.unwrap_or(0);
        left.map(drop).ok_or(Unknown)
    }
}

/// A million steps.
impl Default for Budget {
    fn default() -> Self {
        Self(1_000_000)
    }
}

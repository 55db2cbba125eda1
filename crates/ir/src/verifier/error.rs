//! What the verifier found.

use std::fmt;

use crate::Diagnostic;

/// Why IR is invalid: one error or more, in the order of the program.
#[derive(Clone, PartialEq, Eq)]
pub struct VerifyError(pub(super) Vec<Diagnostic>);

impl VerifyError {
    /// The first error.
    pub fn first(&self) -> &Diagnostic {
        &self.0[0]
    }

    /// Every error.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for VerifyError {
    fn from(error: Diagnostic) -> Self {
        Self(vec![error])
    }
}

/// Keeps the first error.
impl From<VerifyError> for Diagnostic {
    fn from(mut errors: VerifyError) -> Self {
        errors.0.swap_remove(0)
    }
}

impl IntoIterator for VerifyError {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.first())?;
        self.0[1..].iter().try_for_each(|error| write!(f, "\n{error}"))
    }
}

impl fmt::Debug for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for VerifyError {}

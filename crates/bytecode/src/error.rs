//! What goes wrong in the middle of reading or writing, before it is given a location.

use std::fmt;

/// The result of a step of reading or writing.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why something cannot be read or written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<str>);

impl Error {
    /// An error that says `message`.
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        Self(message.to_string().into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

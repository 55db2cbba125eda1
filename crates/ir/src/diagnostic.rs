//! Located messages.

use std::fmt;

use crate::Location;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// The work failed.
    Error,
    /// The work went on, but something looks wrong.
    Warning,
    /// Information that was asked for.
    Remark,
    /// More about another diagnostic.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
            Self::Note => "note",
        })
    }
}

/// A message about a place in the program. It is one pointer wide, so that `Result`s stay small.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, PartialEq, Eq)]
struct Parts {
    severity: Severity,
    location: Location,
    message: String,
    notes: Vec<Diagnostic>,
}

impl Diagnostic {
    /// A diagnostic with no notes.
    #[cold]
    pub fn new(severity: Severity, location: Location, message: impl fmt::Display) -> Self {
        Self(Box::new(Parts { severity, location, message: message.to_string(), notes: Vec::new() }))
    }

    /// An error.
    pub fn error(location: Location, message: impl fmt::Display) -> Self {
        Self::new(Severity::Error, location, message)
    }

    /// A warning.
    pub fn warning(location: Location, message: impl fmt::Display) -> Self {
        Self::new(Severity::Warning, location, message)
    }

    /// A remark.
    pub fn remark(location: Location, message: impl fmt::Display) -> Self {
        Self::new(Severity::Remark, location, message)
    }

    /// Adds a note. Its location may be unknown.
    #[must_use]
    pub fn with_note(mut self, location: Location, message: impl fmt::Display) -> Self {
        self.0.notes.push(Self::new(Severity::Note, location, message));
        self
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The place that it is about.
    pub fn location(&self) -> Location {
        self.0.location
    }

    /// Its text, without location or severity.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Its notes, in the order they were added.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.0.notes
    }
}

/// `file:line:col: severity: message`, and a line for each note.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, line, column)) = self.location().file_position() {
            write!(f, "{file}:{line}:{column}: ")?;
        }
        write!(f, "{}: {}", self.severity(), self.message())?;
        self.notes().iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}

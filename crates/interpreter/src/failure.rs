//! Why a program stops.

use std::fmt::{self, Display};
use std::io;

use terrace_ir::{Diagnostic, Ir, Location, Op};

/// The reasons for which a program can stop early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailureKind {
    /// It did something that has no meaning.
    UndefinedBehavior,
    /// One of its assertions does not hold.
    Assertion,
    /// It reached something that the interpreter has no meaning for.
    Unsupported,
    /// It needs more steps, calls or memory than it may have.
    LimitReached,
    /// Its output cannot be written.
    Output,
}

/// Why and where a program stopped.
#[derive(Clone, Debug)]
pub struct Failure {
    kind: FailureKind,
    diagnostic: Diagnostic,
}

impl Failure {
    /// The reason.
    pub fn kind(&self) -> FailureKind {
        self.kind
    }

    /// The message, at the op that failed.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.diagnostic
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic.fmt(f)
    }
}

impl std::error::Error for Failure {}

/// What running part of a program gives.
pub type Outcome<T = ()> = Result<T, Fault>;

/// A failure on its way out. The innermost op that was running gives it its location, and its message is worded to
/// follow that op's name.
#[derive(Debug)]
pub struct Fault(Box<State>);

#[derive(Debug)]
enum State {
    Poison { message: String, is_new: bool },
    Raised { kind: FailureKind, message: String, note: Option<(Location, &'static str)> },
    Located(Failure),
}

impl Fault {
    /// A fault of any kind.
    #[cold]
    pub fn new(kind: FailureKind, message: impl Display) -> Self {
        Self(Box::new(State::Raised { kind, message: message.to_string(), note: None }))
    }

    /// Undefined behaviour.
    pub fn undefined(message: impl Display) -> Self {
        Self::new(FailureKind::UndefinedBehavior, message)
    }

    /// Something that the interpreter can't do.
    pub fn unsupported(message: impl Display) -> Self {
        Self::new(FailureKind::Unsupported, message)
    }

    /// Makes the results of an op without effects poison. In any other op it is undefined behaviour.
    #[cold]
    pub fn poison(message: impl Display) -> Self {
        Self(Box::new(State::Poison { message: message.to_string(), is_new: true }))
    }

    /// Like [`Fault::poison`], where the cause is an operand that is poison.
    pub(crate) fn poison_operand(message: impl Display) -> Self {
        Self(Box::new(State::Poison { message: message.to_string(), is_new: false }))
    }

    pub(crate) fn with_note(mut self, location: Location, text: &'static str) -> Self {
        if let State::Raised { note, .. } = &mut *self.0 {
            *note = Some((location, text));
        }
        self
    }

    /// If it is about poison, its message and whether the poison starts here.
    pub(crate) fn poison_reason(&self) -> Option<(&str, bool)> {
        if let State::Poison { message, is_new } = &*self.0 { Some((message, *is_new)) } else { None }
    }

    /// Gives it the location of `op`. One that is about poison gets a note on where poison last arose, and why.
    #[cold]
    pub(crate) fn at(self, ir: &Ir, op: Op, latest_poison: Option<&(Op, Option<String>)>) -> Self {
        let origin = latest_poison.filter(|_| self.poison_reason().is_some());
        let mut failure = self.into_failure(ir, op);
        if let Some((source, reason)) = origin {
            let reason = reason.as_ref().map_or(String::new(), |reason| format!(": it {reason}"));
            let note = format!("poison last arose at this '{}'{reason}", source.name(ir));
            failure.diagnostic = failure.diagnostic.with_note(source.location(ir), note);
        }
        Self(Box::new(State::Located(failure)))
    }

    /// The failure, at `op` unless it has a location already.
    pub fn into_failure(self, ir: &Ir, op: Op) -> Failure {
        match *self.0 {
            State::Located(failure) => failure,
            State::Poison { message, .. } => {
                Failure { kind: FailureKind::UndefinedBehavior, diagnostic: op.error(ir, message) }
            }
            State::Raised { kind, message, note } => {
                let noted = |diagnostic: Diagnostic, (location, text)| diagnostic.with_note(location, text);
                Failure { kind, diagnostic: note.into_iter().fold(op.error(ir, message), noted) }
            }
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::new(FailureKind::Output, format!("cannot write its output: {error}"))
    }
}

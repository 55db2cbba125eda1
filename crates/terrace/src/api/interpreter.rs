//! The reference interpreter, and the interface by which an op has a meaning there.

pub use terrace_interpreter::{
    Datum, Failure, FailureKind, Fault, Interpret, Interpreter, IntoData, Limits, Machine, MemRef, Outcome, Shaped,
    meaning, meaning_for,
};

//! From diagnostics and panics to exceptions.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use terrace::driver::Stop;
use terrace::ir::{Diagnostic, Location, VerifyError};
use terrace::passes::PipelineError;
use terrace_passes::panic_message;

pub(crate) type Fallible<T = ()> = Result<T, Failure>;

pub(crate) enum Failure {
    Diagnostics(Vec<Diagnostic>),
    Python(PyErr),
}

/// A failure that has no place in a file.
pub(crate) fn refusal(message: impl Display) -> Failure {
    Diagnostic::error(Location::unknown(), message).into()
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Diagnostics(vec![diagnostic])
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self::Diagnostics(diagnostics)
    }
}

impl From<VerifyError> for Failure {
    fn from(error: VerifyError) -> Self {
        Self::Diagnostics(error.diagnostics().to_vec())
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<PipelineError> for Failure {
    fn from(error: PipelineError) -> Self {
        refusal(error)
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Error(message) => refusal(message),
            Stop::Finished | Stop::Reported => refusal("the work was stopped"),
        }
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        let error = |py: Python, diagnostics: &[Diagnostic]| {
            let error =
                py.import("terrace.errors")?.call_method1("Error", (diagnostics_to_python(py, diagnostics)?,))?;
            PyResult::Ok(Self::from_value(error))
        };
        match failure {
            Failure::Diagnostics(all) => Python::attach(|py| error(py, &all).unwrap_or_else(|other| other)),
            Failure::Python(error) => error,
        }
    }
}

/// A `terrace.Diagnostic` for each.
pub(crate) fn diagnostics_to_python(py: Python, diagnostics: &[Diagnostic]) -> PyResult<Vec<Py<PyAny>>> {
    let class = py.import("terrace.errors")?.getattr("Diagnostic")?;
    let convert = |diagnostic: &Diagnostic| {
        let notes = pyo3::types::PyTuple::new(py, diagnostics_to_python(py, diagnostic.notes())?)?;
        let fields = (diagnostic.severity().to_string(), diagnostic.message(), position(diagnostic.location()), notes);
        Ok(class.call1(fields)?.unbind())
    };
    diagnostics.iter().map(convert).collect()
}

/// A file, a line and a column.
pub(crate) type Position = (String, u32, u32);

pub(crate) fn position(location: Location) -> Option<Position> {
    location.file_position().map(|(file, line, column)| (file.to_string(), line, column))
}

/// Turns a panic in `work`, by which the IR refuses misuse, into a failure.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Fallible<T>) -> Fallible<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(refusal(panic_message(&*panic))))
}

/// Carries the first exception of some Python functions past the native code that called them.
#[derive(Clone, Default)]
pub(crate) struct Raised(Arc<Mutex<Option<PyErr>>>);

impl Raised {
    /// Runs `call`, and keeps its exception.
    pub(crate) fn catch<T>(&self, call: impl FnOnce(Python) -> Fallible<T>) -> Option<T> {
        Python::attach(|py| {
            let keep = |error: PyErr| _ = self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
            call(py).map_err(|failure| keep(failure.into())).ok()
        })
    }

    /// The exception, if there was one, and else `outcome`.
    pub(crate) fn or<T>(&self, outcome: Fallible<T>) -> Fallible<T> {
        let error = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        error.map_or(outcome, |error| Err(error.into()))
    }
}

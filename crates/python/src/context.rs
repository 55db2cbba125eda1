//! Contexts, and reading modules under them.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use terrace::driver::SourceFile;
use terrace::ir::{Blob, BlobOwner, Context, DYNAMIC, Diagnostic, Ir, Op, verify};
use terrace::irdl::{Datum, IrdlFile, Natives};

use crate::attributes::{Converter, PyAttribute, PyIrType};
use crate::failure::{Fallible, Raised, refusal};
use crate::op::PyOp;
use crate::store::{Handle, Store, at_length};

pub(crate) fn thread_count(threads: Option<usize>) -> Fallible<Option<NonZeroUsize>> {
    match threads {
        Some(count) if count == 0 || count > terrace::driver::MOST_THREADS => {
            Err(refusal(format!("cannot work on {count} threads")))
        }
        _ => Ok(threads.and_then(NonZeroUsize::new)),
    }
}

/// The dialects and settings under which modules are read. It starts with all built-in dialects.
///
/// `allow_unregistered` lets unknown dialects pass through, and `threads` limits how many threads passes use.
#[pyclass(name = "Context", module = "terrace", frozen)]
#[derive(Clone)]
pub(crate) struct PyContext {
    current: Arc<Mutex<Arc<Context>>>,
    raised: Raised,
}

static DEFAULT: LazyLock<PyContext> = LazyLock::new(|| PyContext::of(terrace::default_context()));

/// The context that is used where none is given.
#[pyfunction]
pub(crate) fn default_context() -> PyContext {
    DEFAULT.clone()
}

impl PyContext {
    fn of(context: Context) -> Self {
        Self { current: Arc::new(Mutex::new(Arc::new(context))), raised: Raised::default() }
    }

    pub(crate) fn or_default(given: Option<&Self>) -> &Self {
        given.unwrap_or(&DEFAULT)
    }

    fn get(&self) -> Arc<Context> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Converts values under this context. `blobs` gets their large data.
    pub(crate) fn converting<T>(&self, blobs: &BlobOwner, convert: impl FnOnce(Converter) -> T) -> T {
        convert(Converter { context: &self.get(), blobs, raised: &self.raised })
    }

    fn read(&self, py: Python, read: impl FnOnce(&mut Ir) -> Fallible<Op> + Send) -> Fallible<PyOp> {
        self.raised.or(at_length(py, || {
            let mut ir = Ir::new(self.get());
            let module = read(&mut ir)?;
            verify(&ir, module)?;
            Ok(PyOp(Handle::new(&Store::new(ir, self.raised.clone()), module)))
        }))
    }
}

#[pymethods]
impl PyContext {
    #[new]
    #[pyo3(signature = (*, allow_unregistered = false, threads = None))]
    fn new(allow_unregistered: bool, threads: Option<usize>) -> Fallible<Self> {
        let mut context = terrace::default_context();
        context.set_allows_unregistered(allow_unregistered);
        thread_count(threads)?.into_iter().for_each(|threads| context.set_threads(threads));
        Ok(Self::of(context))
    }

    /// The names of its dialects, sorted.
    #[getter]
    fn dialects(&self) -> Vec<&'static str> {
        self.get().dialect_names().into_iter().map(|name| name.as_str()).collect()
    }

    /// Adds the dialects that IRDL text defines, for the modules that are read from now on, and gives their names.
    ///
    /// Each of `constraints` can be named in the text. It is called with a `Type` or an `Attribute`, and then with the
    /// constraint's arguments, and must always give the same answer for them.
    #[pyo3(signature = (text, *, name = "<irdl>", constraints = None))]
    fn load_irdl(
        &self,
        py: Python,
        text: &str,
        name: &str,
        constraints: Option<BTreeMap<String, Py<PyAny>>>,
    ) -> Fallible<Vec<&'static str>> {
        self.raised.or(at_length(py, || {
            let mut natives = Natives::new();
            terrace::dialects::linalg::define_formulas(&mut natives);
            for (name, test) in constraints.unwrap_or_default() {
                let raised = self.raised.clone();
                natives.predicate(&name, move |subject, arguments| {
                    raised.catch(|py| ask(test.bind(py), subject, arguments)).unwrap_or(false)
                });
            }
            // Loading may call a constraint, which may use this context, so no lock is held meanwhile.
            let before = self.get();
            let mut extended = Context::clone(&before);
            let loaded = IrdlFile::new(name, text).load(&mut extended, natives)?;
            let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
            if !Arc::ptr_eq(&current, &before) {
                return Err(refusal("another dialect was loaded into this context at the same time"));
            }
            *current = Arc::new(extended);
            Ok(loaded.iter().map(|dialect| dialect.name().as_str()).collect())
        }))
    }
}

fn ask(test: &Bound<PyAny>, subject: Datum, arguments: &[Datum]) -> Fallible<bool> {
    let py = test.py();
    let convert = |&datum: &Datum| match datum {
        Datum::Type(ty) => PyIrType(ty).into_py_any(py),
        Datum::Attribute(attribute) => PyAttribute::unowned(attribute).into_py_any(py),
        Datum::Int(number) => number.into_py_any(py),
        Datum::Bool(truth) => truth.into_py_any(py),
        Datum::Ints(sizes) => {
            sizes.iter().map(|&size| (size != DYNAMIC).then_some(size)).collect::<Vec<_>>().into_py_any(py)
        }
        Datum::Types(types) => types.iter().copied().map(PyIrType).collect::<Vec<_>>().into_py_any(py),
        _ => Ok(py.None()),
    };
    let all = [subject].iter().chain(arguments).map(convert).collect::<PyResult<Vec<_>>>()?;
    Ok(test.call1(pyo3::types::PyTuple::new(py, all)?)?.is_truthy()?)
}

#[derive(FromPyObject)]
pub(crate) enum Source {
    #[pyo3(annotation = "str")]
    Text(PyBackedStr),
    #[pyo3(annotation = "bytes")]
    Bytes(PyBackedBytes),
}

fn read_any(ir: &mut Ir, bytes: &[u8], shared: impl FnOnce() -> Blob, name: &str) -> Result<Op, Diagnostic> {
    match terrace::bytecode::is_bytecode(bytes) {
        true => terrace::bytecode::read(ir, terrace::bytecode::Source::new(shared(), name)),
        false => terrace::text::parse(ir, terrace::text::Source::new(bytes, name)),
    }
}

/// Reads and verifies text or bytecode, and gives its `builtin.module`. Locations call the source `name`.
#[pyfunction]
#[pyo3(signature = (source, *, name = "<string>", context = None))]
pub(crate) fn parse(py: Python, source: Source, name: &str, context: Option<&PyContext>) -> Fallible<PyOp> {
    let bytes: &[u8] = match &source {
        Source::Text(text) => text.as_bytes(),
        Source::Bytes(bytes) => bytes,
    };
    PyContext::or_default(context).read(py, |ir| Ok(read_any(ir, bytes, || bytes.to_vec().into(), name)?))
}

/// Reads and verifies a file of text or bytecode, and gives its `builtin.module`.
///
/// A large file of bytecode is mapped, and must not be changed while the module or what was compiled from it is in use.
#[pyfunction]
#[pyo3(signature = (path, *, context = None))]
pub(crate) fn load(py: Python, path: PathBuf, context: Option<&PyContext>) -> Fallible<PyOp> {
    PyContext::or_default(context).read(py, |ir| {
        let file = Arc::new(SourceFile::open(&path)?);
        Ok(read_any(ir, file.bytes(), || Blob::shared(file.clone()), file.name())?)
    })
}

//! Compiled functions, for `terrace.compile`.

use std::sync::{Mutex, PoisonError};

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use terrace::ir::verify;
use terrace::run::{
    CompileOptions, Model, Tensor, TensorType, find_entry, has_symbolic_sizes, input_types, specialize,
};
use terrace_runtime::{element_name, element_named};

use crate::attributes::sizes;
use crate::context::thread_count;
use crate::failure::{Fallible, guarded, refusal};
use crate::op::{PyOp, copy_out};

/// The name of an element type, and a shape.
type Described = (String, Vec<Option<i64>>);

fn tensor_type(element: &str, shape: &[i64]) -> Fallible<TensorType> {
    let kind = element_named(element).ok_or_else(|| refusal(format!("'{element}' is no type of numbers")))?;
    Ok(TensorType::new(kind, shape))
}

/// The name of the entry, the types of its inputs, and whether it must be compiled for each shape of those.
#[pyfunction]
pub(crate) fn describe_entry(
    py: Python,
    module: &PyOp,
    entry: Option<&str>,
) -> Fallible<(String, Vec<Described>, bool)> {
    module.survey(py, |ir, module| {
        verify(ir, module)?;
        let entry = find_entry(ir, module, entry)?;
        let types = input_types(ir, entry)?;
        let is_open = types.iter().any(|ty| sizes(ty.shape()).contains(&None)) && has_symbolic_sizes(ir, module);
        let described = types.iter().map(|ty| (element_name(ty.element()), sizes(ty.shape()))).collect();
        Ok((entry.symbol_name(ir).map(|name| name.to_string()).unwrap_or_default(), described, is_open))
    })
}

/// One function of a module as native code, for inputs of the given types or else of those that it declares.
#[pyclass(name = "Model", module = "terrace._native", frozen)]
pub(crate) struct PyModel(Mutex<Model>);

#[pymethods]
impl PyModel {
    #[new]
    fn new(
        py: Python,
        module: &PyOp,
        entry: &str,
        inputs: Option<Vec<(String, Vec<i64>)>>,
        threads: Option<usize>,
    ) -> Fallible<Self> {
        let options = CompileOptions::default().with_threads(thread_count(threads)?);
        let given = inputs.map(|all| all.iter().map(|(element, shape)| tensor_type(element, shape)).collect());
        let given: Option<Vec<_>> = given.transpose()?;
        module.survey(py, |ir, module| {
            let (mut ir, module) = copy_out(ir, module)?;
            verify(&ir, module)?;
            let entry = find_entry(&ir, module, Some(entry))?;
            let types = given.map_or_else(|| input_types(&ir, entry), Ok)?;
            specialize(&mut ir, entry, &types)?;
            Ok(Self(Mutex::new(Model::compile(&mut ir, entry, &options)?)))
        })
    }

    /// Runs it without the GIL. Each input is the name of its element type, its shape and its bytes.
    fn call(&self, py: Python, inputs: Vec<(String, Vec<i64>, PyBuffer<u8>)>) -> Fallible<Vec<Output>> {
        let tensors = inputs.iter().map(|(element, shape, buffer)| {
            Tensor::borrowed(tensor_type(element, shape)?.element(), shape, bytes_of(buffer)?).map_err(refusal)
        });
        let tensors = tensors.collect::<Fallible<Vec<_>>>()?;
        let results =
            py.detach(|| guarded(|| Ok(self.0.lock().unwrap_or_else(PoisonError::into_inner).call(&tensors)?)))?;
        Ok(results.into_iter().map(Output::new).collect())
    }
}

#[allow(unsafe_code, reason = "an input is read where it lies")]
fn bytes_of(buffer: &PyBuffer<u8>) -> Fallible<&[u8]> {
    if !buffer.is_c_contiguous() {
        return Err(refusal("an input must be contiguous"));
    }
    if buffer.len_bytes() == 0 {
        return Ok(&[]);
    }
    // SAFETY: the exporter keeps these bytes in place for as long as `buffer` lives. Another thread that writes to
    // them during a call changes only the numbers that are read, as it would for any NumPy function.
    Ok(unsafe { std::slice::from_raw_parts(buffer.buf_ptr().cast(), buffer.len_bytes()) })
}

/// The memory of one result, which NumPy takes as an array of bytes without a copy.
#[pyclass(module = "terrace._native", frozen)]
pub(crate) struct Output {
    tensor: Tensor<'static>,
    address: usize,
}

impl Output {
    fn new(mut tensor: Tensor<'static>) -> Self {
        let address = tensor.bytes_mut().expect("a result owns its bytes").as_mut_ptr().expose_provenance();
        Self { tensor, address }
    }
}

#[pymethods]
impl Output {
    #[getter]
    fn element(&self) -> String {
        element_name(self.tensor.element())
    }

    #[getter]
    fn shape(&self) -> Vec<i64> {
        self.tensor.shape().to_vec()
    }

    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", "|u1")?;
        interface.set_item("shape", PyTuple::new(py, [self.tensor.bytes().len()])?)?;
        interface.set_item("data", (self.address, false))?;
        Ok(interface)
    }
}

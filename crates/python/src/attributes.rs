//! Types and attributes, and the Python values that stand for them.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use terrace::ir::{ApFloat, Attribute, BlobOwner, Context, DYNAMIC, DenseElements, Dictionary, Name, Signedness, Type};
use terrace::text::{parse_attribute, parse_type};

use crate::context::PyContext;
use crate::failure::{Fallible, Raised, guarded, refusal};
use crate::store::at_length;

/// How deep Python's lists may nest. They are converted on the caller's stack.
const DEEPEST_VALUE: u32 = 32;
/// Text with no more bytes than this cannot nest deeply.
const SHORT_TEXT: usize = 48;

/// Runs `parse` on `text`, on a stack that is large enough for it.
fn parsed<T: Send>(py: Python, text: &str, parse: impl FnOnce() -> Fallible<T> + Send) -> Fallible<T> {
    if text.len() <= SHORT_TEXT { py.detach(|| guarded(parse)) } else { at_length(py, parse) }
}

fn printed(py: Python, depth: u32, item: impl ToString + Send) -> Fallible<String> {
    if depth <= DEEPEST_VALUE { guarded(|| Ok(item.to_string())) } else { at_length(py, move || Ok(item.to_string())) }
}

/// A type, such as `Type("tensor<?x8xf32>")`. Wherever a type is expected, its text will do.
#[pyclass(name = "Type", module = "terrace", frozen, eq, hash, from_py_object)]
#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) struct PyIrType(pub(crate) Type);

#[derive(FromPyObject)]
pub(crate) enum TypeLike {
    #[pyo3(annotation = "Type")]
    Type(PyIrType),
    #[pyo3(annotation = "str")]
    Text(PyBackedStr),
}

/// Turns Python's values into types and attributes.
pub(crate) struct Converter<'a> {
    pub(crate) context: &'a Context,
    /// Gets the large data of the attributes.
    pub(crate) blobs: &'a BlobOwner,
    /// What the context's constraints raise while text is parsed.
    pub(crate) raised: &'a Raised,
}

impl Converter<'_> {
    pub(crate) fn ty(&self, py: Python, given: &TypeLike) -> Fallible<Type> {
        match given {
            TypeLike::Type(ty) => Ok(ty.0),
            TypeLike::Text(text) => {
                self.raised.or(parsed(py, text, || Ok(parse_type(self.context, self.blobs, text)?)))
            }
        }
    }

    pub(crate) fn types(&self, py: Python, given: &[TypeLike]) -> Fallible<Vec<Type>> {
        given.iter().map(|ty| self.ty(py, ty)).collect()
    }

    pub(crate) fn parse(&self, py: Python, text: &str) -> Fallible<Attribute> {
        self.raised.or(parsed(py, text, || Ok(parse_attribute(self.context, self.blobs, text)?)))
    }

    pub(crate) fn attribute(&self, value: &Bound<PyAny>) -> Fallible<Attribute> {
        let attribute = self.nested(value, 0)?;
        match attribute.depth() <= terrace::text::MAX_ATTRIBUTE_DEPTH {
            true => Ok(attribute),
            false => Err(refusal("this attribute nests too deeply")),
        }
    }

    fn nested(&self, value: &Bound<PyAny>, depth: u32) -> Fallible<Attribute> {
        if depth > DEEPEST_VALUE {
            return Err(refusal(format!("lists and dictionaries may nest at most {DEEPEST_VALUE} deep")));
        }
        Ok(if let Ok(attribute) = value.cast::<PyAttribute>() {
            attribute.get().owner.iter().for_each(|owner| self.blobs.adopt(owner));
            attribute.get().attribute
        } else if let Ok(ty) = value.cast::<PyIrType>() {
            Attribute::of_type(ty.get().0)
        } else if let Ok(truth) = value.cast::<PyBool>() {
            Attribute::bool(truth.is_true())
        } else if value.is_instance_of::<PyInt>() {
            Attribute::i64(value.extract()?)
        } else if value.is_instance_of::<PyFloat>() {
            self.number(value, Type::f64())?
        } else if let Ok(text) = value.cast::<PyString>() {
            Attribute::string(text.to_str()?)
        } else if let Ok(bytes) = value.cast::<PyBytes>() {
            Attribute::bytes(bytes.as_bytes())
        } else if let Ok(entries) = value.cast::<PyDict>() {
            let entry = |(name, value): (Bound<PyAny>, _)| {
                Ok((Name::new(&name.extract::<String>()?), self.nested(&value, depth + 1)?))
            };
            Dictionary::new(entries.copy()?.iter().map(entry).collect::<Fallible<Vec<_>>>()?).into()
        } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            let items = value.try_iter()?.map(|item| self.nested(&item?, depth + 1));
            Attribute::array(&items.collect::<Fallible<Vec<_>>>()?)
        } else if value.hasattr("__array__")? {
            self.elements(value)?
        } else {
            return Err(PyTypeError::new_err(format!("a {} cannot be an attribute", value.get_type().name()?)).into());
        })
    }

    /// `value` as an integer or a float of type `ty`.
    pub(crate) fn number(&self, value: &Bound<PyAny>, ty: Type) -> Fallible<Attribute> {
        if let Some(format) = ty.float_format() {
            return Ok(Attribute::float(ty, ApFloat::from_f64(format, value.extract()?)));
        }
        // The parser knows the range of each type.
        let integer = value.py().import("operator")?.call_method1("index", (value,))?.add(0)?;
        self.parse(value.py(), &format!("{integer} : {ty}"))
    }

    fn elements(&self, array: &Bound<PyAny>) -> Fallible<Attribute> {
        let parts = array.py().import("terrace._arrays")?.call_method1("to_elements", (array,))?;
        let (ty, bytes): (TypeLike, PyBackedBytes) = parts.extract()?;
        let ty = self.ty(array.py(), &ty)?;
        guarded(|| Ok(DenseElements::from_bytes(ty, bytes.to_vec(), self.blobs).map_err(refusal)?.into()))
    }
}

/// Sizes, of which a dynamic one is `None`.
pub(crate) fn sizes(shape: &[i64]) -> Vec<Option<i64>> {
    shape.iter().map(|&size| (size != DYNAMIC && size >= 0).then_some(size)).collect()
}

#[pymethods]
impl PyIrType {
    #[new]
    #[pyo3(signature = (text, *, context = None))]
    fn new(py: Python, text: TypeLike, context: Option<&PyContext>) -> Fallible<Self> {
        PyContext::or_default(context).converting(&BlobOwner::new(), |converter| converter.ty(py, &text)).map(Self)
    }

    /// The sizes of a ranked tensor, memref or vector, with `None` for a dynamic one; else `None`.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        self.0.shape().map(|shape| PyTuple::new(py, sizes(shape))).transpose()
    }

    /// The type of the elements of a tensor, memref or vector; else `None`.
    #[getter]
    fn element_type(&self) -> Option<Self> {
        self.0.element_type().map(Self)
    }

    /// The number of bits of an integer or a float; else `None`.
    #[getter]
    fn width(&self) -> Option<u32> {
        self.0.bit_width()
    }

    /// What kind of type it is, such as `builtin.integer` or `geo.point`.
    #[getter]
    fn kind(&self) -> String {
        self.0
            .as_dialect()
            .map_or_else(|| format!("builtin.{}", self.0.kind_name()), |(def, _)| def.full_name().to_string())
    }

    /// The parameters of a type that a dialect defines.
    #[getter]
    fn parameters(&self) -> Vec<PyAttribute> {
        self.0.as_dialect().map_or(&[][..], |(_, all)| all).iter().copied().map(PyAttribute::unowned).collect()
    }

    fn __str__(&self, py: Python) -> Fallible<String> {
        printed(py, self.0.depth(), self.0)
    }

    fn __repr__(&self, py: Python) -> Fallible<String> {
        Ok(format!("Type({:?})", self.__str__(py)?))
    }
}

/// A constant, from a Python value: a bool, number, string, bytes, `Type`, list, dictionary or NumPy array.
///
/// A number is an `i64` or an `f64`, unless `type` says otherwise. Wherever an attribute is expected, such a value will do.
#[pyclass(name = "Attribute", module = "terrace", frozen, eq, hash)]
pub(crate) struct PyAttribute {
    attribute: Attribute,
    /// Keeps its large data alive.
    owner: Option<BlobOwner>,
}

impl PartialEq for PyAttribute {
    fn eq(&self, other: &Self) -> bool {
        self.attribute == other.attribute
    }
}

impl std::hash::Hash for PyAttribute {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.attribute.hash(state);
    }
}

impl PyAttribute {
    pub(crate) fn owned_by(owner: &BlobOwner, attribute: Attribute) -> Self {
        Self { attribute, owner: Some(owner.clone()) }
    }

    pub(crate) fn unowned(attribute: Attribute) -> Self {
        Self { attribute, owner: None }
    }

    fn part(&self, attribute: Attribute) -> Self {
        Self { attribute, owner: self.owner.clone() }
    }

    fn made(context: Option<&PyContext>, make: impl FnOnce(Converter) -> Fallible<Attribute>) -> Fallible<Self> {
        let blobs = BlobOwner::new();
        let attribute = PyContext::or_default(context).converting(&blobs, make)?;
        Ok(Self::owned_by(&blobs, attribute))
    }

    fn to_python(&self, py: Python, attribute: Attribute, depth: u32) -> PyResult<Py<PyAny>> {
        let list = |items: &mut dyn Iterator<Item = Attribute>| {
            items.map(|item| self.to_python(py, item, depth + 1)).collect::<PyResult<Vec<_>>>()?.into_py_any(py)
        };
        if let Some(truth) = attribute.as_bool().or(attribute.is_unit().then_some(true)) {
            truth.into_py_any(py)
        } else if let Some(integer) = attribute.as_int() {
            let is_signed = attribute.ty().and_then(Type::signedness) != Some(Signedness::Unsigned);
            py.get_type::<PyInt>().call1((integer.display(is_signed).to_string(),)).map(Bound::unbind)
        } else if let Some(float) = attribute.as_float() {
            float.to_f64().into_py_any(py)
        } else if let Some(text) = attribute.as_str().or(attribute.as_flat_symbol_ref().map(|name| name.as_str())) {
            text.into_py_any(py)
        } else if let Some(bytes) = attribute.as_bytes() {
            PyBytes::new(py, bytes).into_py_any(py)
        } else if let Some(ty) = attribute.as_type() {
            PyIrType(ty).into_py_any(py)
        } else if let Some(items) = attribute.as_dense_array() {
            list(&mut items.iter())
        } else if let Some(items) = attribute.as_array().filter(|_| depth < DEEPEST_VALUE) {
            list(&mut items.iter().copied())
        } else if let Some(entries) = attribute.as_dictionary().filter(|_| depth < DEEPEST_VALUE) {
            let dictionary = PyDict::new(py);
            for &(name, value) in entries.entries() {
                dictionary.set_item(name.as_str(), self.to_python(py, value, depth + 1)?)?;
            }
            dictionary.into_py_any(py)
        } else if let Some(elements) = attribute.as_dense().filter(|elements| !elements.holds_strings()) {
            let (ty, bytes) = (PyIrType(elements.ty()), PyBytes::new(py, &elements.bytes()));
            py.import("terrace._arrays")?.call_method1("from_elements", (ty, bytes)).map(Bound::unbind)
        } else {
            self.part(attribute).into_py_any(py)
        }
    }
}

#[pymethods]
impl PyAttribute {
    #[new]
    #[pyo3(signature = (value, r#type = None, *, context = None))]
    fn new(value: &Bound<PyAny>, r#type: Option<TypeLike>, context: Option<&PyContext>) -> Fallible<Self> {
        Self::made(context, |converter| match r#type {
            Some(ty) => converter.number(value, converter.ty(value.py(), &ty)?),
            None => converter.attribute(value),
        })
    }

    /// The attribute that `text` spells, such as `array<i64: 1, 0>`.
    #[staticmethod]
    #[pyo3(signature = (text, *, context = None))]
    fn parse(py: Python, text: &str, context: Option<&PyContext>) -> Fallible<Self> {
        Self::made(context, |converter| converter.parse(py, text))
    }

    /// The Python value that it holds, or else itself. Dense elements are a read-only NumPy array, a symbol is its name,
    /// and `unit` is `True`.
    #[getter]
    fn value(&self, py: Python) -> Fallible<Py<PyAny>> {
        guarded(|| Ok(self.to_python(py, self.attribute, 0)?))
    }

    /// Its type, if it has one.
    #[getter]
    fn r#type(&self) -> Option<PyIrType> {
        self.attribute.ty().map(PyIrType)
    }

    /// The parameters of an attribute that a dialect defines.
    #[getter]
    fn parameters(&self) -> Vec<Self> {
        self.attribute
            .as_dialect()
            .map_or(&[][..], |(_, all)| all)
            .iter()
            .map(|&parameter| self.part(parameter))
            .collect()
    }

    fn __str__(&self, py: Python) -> Fallible<String> {
        printed(py, self.attribute.depth(), self.attribute)
    }

    fn __repr__(&self, py: Python) -> Fallible<String> {
        Ok(format!("Attribute.parse({:?})", self.__str__(py)?))
    }
}

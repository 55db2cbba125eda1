//! The arguments and results of programs.

use std::fmt;

use serde::{Deserialize, Serialize};
use terrace_numeric::FloatFormat;

use crate::{Buffer, Element, Extents, Layout, NumberKind};

/// A cache line, and the widest vector.
const ALIGNMENT: usize = 64;

/// Why a [`Tensor`] cannot be made or read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TensorError(pub(crate) String);

impl fmt::Display for TensorError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for TensorError {}

enum Storage<'a> {
    Borrowed(&'a [u8]),
    Owned(Buffer),
}

/// Numbers in row-major order, each as its little-endian bytes. A scalar has no dimensions.
///
/// A boolean is an `Unsigned(1)` in one byte. Of an integer that does not fill its bytes, the other bits don't count.
pub struct Tensor<'a> {
    element: NumberKind,
    shape: Extents,
    storage: Storage<'a>,
}

impl<'a> Tensor<'a> {
    /// A tensor of `bytes`, which are not copied and need no alignment.
    pub fn borrowed(element: NumberKind, shape: &[i64], bytes: &'a [u8]) -> Result<Self, TensorError> {
        let size = byte_count(element, shape)?;
        if size != bytes.len() {
            return Err(TensorError(format!(
                "'{}' takes {size} bytes, but there are {}",
                name(element, shape),
                bytes.len()
            )));
        }
        Ok(Self { element, shape: shape.into(), storage: Storage::Borrowed(bytes) })
    }

    /// A tensor of `numbers`, which are not copied.
    pub fn from_slice<T: Element>(shape: &[i64], numbers: &'a [T]) -> Result<Self, TensorError> {
        Self::borrowed(T::KIND, shape, bytemuck::cast_slice(numbers))
    }

    /// A tensor of zeros, aligned to 64 bytes.
    pub fn zeros(element: NumberKind, shape: &[i64]) -> Result<Self, TensorError> {
        let buffer = Buffer::zeroed(byte_count(element, shape)?, ALIGNMENT).map_err(TensorError)?;
        Ok(Self { element, shape: shape.into(), storage: Storage::Owned(buffer) })
    }

    /// What its numbers are.
    pub fn element(&self) -> NumberKind {
        self.element
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[i64] {
        &self.shape
    }

    /// Its element and its shape.
    pub fn ty(&self) -> TensorType {
        TensorType::new(self.element, &self.shape)
    }

    /// All its numbers.
    pub fn bytes(&self) -> &[u8] {
        match &self.storage {
            Storage::Borrowed(bytes) => bytes,
            Storage::Owned(buffer) => buffer,
        }
    }

    /// All its numbers, if they are `T`s. Borrowed bytes must be aligned for that.
    pub fn as_slice<T: Element>(&self) -> Result<&[T], TensorError> {
        if self.element != T::KIND {
            return Err(TensorError(format!("'{}' does not hold '{}'", self.ty(), element_name(T::KIND))));
        }
        let misaligned = |_| TensorError(format!("the bytes of '{}' are not aligned", self.ty()));
        if self.bytes().is_empty() { Ok(&[]) } else { bytemuck::try_cast_slice(self.bytes()).map_err(misaligned) }
    }

    /// All its numbers, for changing, unless they are borrowed.
    pub fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        match &mut self.storage {
            Storage::Borrowed(_) => None,
            Storage::Owned(buffer) => Some(buffer),
        }
    }

    /// A tensor that borrows from this one.
    pub fn view(&self) -> Tensor<'_> {
        Tensor { element: self.element, shape: self.shape.clone(), storage: Storage::Borrowed(self.bytes()) }
    }

    /// A copy that owns its bytes.
    pub fn to_owned(&self) -> Result<Tensor<'static>, TensorError> {
        Tensor::filled(self.element, &self.shape, |bytes| bytes.copy_from_slice(self.bytes()))
    }

    /// A tensor of the bytes that `fill` writes over zeros.
    pub fn filled(element: NumberKind, shape: &[i64], fill: impl FnOnce(&mut [u8])) -> Result<Self, TensorError> {
        let mut tensor = Self::zeros(element, shape)?;
        fill(tensor.bytes_mut().expect("a new tensor owns its bytes"));
        Ok(tensor)
    }
}

impl PartialEq for Tensor<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.element, &self.shape, self.bytes()) == (other.element, &other.shape, other.bytes())
    }
}

impl fmt::Debug for Tensor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tensor({})", self.ty())
    }
}

pub(crate) fn byte_count(element: NumberKind, shape: &[i64]) -> Result<usize, TensorError> {
    let size = Layout::row_major(shape).element_count().and_then(|count| count.checked_mul(element.size()));
    size.ok_or_else(|| TensorError(format!("there can be no tensor of the shape {shape:?}")))
}

/// The tensors that a program takes or gives in one place. It prints as `2x?xf32`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TensorType {
    #[serde(with = "crate::stand_in")]
    element: NumberKind,
    shape: Vec<i64>,
}

impl TensorType {
    /// A negative size in `shape` stands for any.
    pub fn new(element: NumberKind, shape: &[i64]) -> Self {
        Self { element, shape: shape.into() }
    }

    /// What the numbers are. Signless integers and indices count as signed.
    pub fn element(&self) -> NumberKind {
        self.element
    }

    /// The size of each dimension, which is negative where it is dynamic.
    pub fn shape(&self) -> &[i64] {
        &self.shape
    }

    /// Whether `tensor` has this type.
    pub fn accepts(&self, tensor: &Tensor) -> bool {
        let fits = |(&wanted, &size): (&i64, &i64)| wanted < 0 || wanted == size;
        self.element == tensor.element
            && self.shape.len() == tensor.shape.len()
            && self.shape.iter().zip(&tensor.shape).all(fits)
    }

    /// Checks that there is a tensor of each of `types`. The error is worded to follow the name of a function.
    #[doc(hidden)]
    pub fn check_all(types: &[Self], tensors: &[Tensor]) -> Result<(), String> {
        if types.len() != tensors.len() {
            let list = types.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
            let (count, plural) = (types.len(), if types.len() == 1 { "" } else { "s" });
            return Err(format!("takes {count} input{plural} ({list}), but is given {}", tensors.len()));
        }
        match types.iter().zip(tensors).position(|(ty, tensor)| !ty.accepts(tensor)) {
            Some(at) => Err(format!("takes {} as input #{at}, but is given {}", types[at], tensors[at].ty())),
            None => Ok(()),
        }
    }
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&name(self.element, &self.shape))
    }
}

fn name(element: NumberKind, shape: &[i64]) -> String {
    let sizes = shape.iter().map(|&size| if size < 0 { "?x".into() } else { format!("{size}x") });
    sizes.chain([element_name(element)]).collect()
}

/// As MLIR spells the type, such as `i32`, `ui8` or `complex<f32>`.
pub fn element_name(element: NumberKind) -> String {
    match element {
        NumberKind::Unsigned(1) => "i1".into(),
        NumberKind::Signed(width) => format!("i{width}"),
        NumberKind::Unsigned(width) => format!("ui{width}"),
        NumberKind::Float(format) => format.name().into(),
        NumberKind::Complex(format) => format!("complex<{}>", format.name()),
        _ => format!("i{}", 8 * element.size()),
    }
}

/// The inverse of [`element_name`], which also knows `index` and `si32`.
pub fn element_named(name: &str) -> Option<NumberKind> {
    let width = |prefix: &str| name.strip_prefix(prefix)?.parse().ok().filter(|&width: &u32| width < 1 << 24);
    let complex = || FloatFormat::from_name(name.strip_prefix("complex<")?.strip_suffix('>')?);
    match name {
        "index" => Some(NumberKind::Signed(64)),
        "i1" | "si1" => Some(NumberKind::Unsigned(1)),
        _ => (width("i").or_else(|| width("si")).map(NumberKind::Signed))
            .or_else(|| width("ui").map(NumberKind::Unsigned))
            .or_else(|| FloatFormat::from_name(name).map(NumberKind::Float))
            .or_else(|| complex().map(NumberKind::Complex)),
    }
}

//! The values of a running program.

use std::any::Any;
use std::sync::Arc;

use terrace_interfaces::Scalar;
use terrace_ir::{ApFloat, ApInt, Op, Type};
use terrace_runtime_base::{Extents, Layout};

use crate::{FailureKind, Fault, Outcome};

/// The most elements that a vector or a tensor may have.
const MAX_ELEMENTS: usize = 1 << 25;

/// What an SSA value holds while a program runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Datum {
    /// A number, or poison of any type.
    Scalar(Scalar),
    /// A vector or a tensor.
    Shaped(Arc<Shaped>),
    /// A ranked or unranked memref.
    MemRef(Arc<MemRef>),
    /// A callable op.
    Function(Op),
    /// A value of a type that only its dialect understands.
    Opaque(Arc<dyn Any + Send + Sync>),
}

impl Datum {
    /// Poison of any type.
    pub const POISON: Self = Self::Scalar(Scalar::Poison);

    /// A value of type `index`.
    pub fn index(value: i64) -> Self {
        ApInt::from_i64(64, value).into()
    }

    /// Whether it is poison as a whole.
    #[inline]
    pub fn is_poison(&self) -> bool {
        matches!(self, Self::Scalar(Scalar::Poison))
    }

    /// The number or the poison, if it is one.
    pub fn as_scalar(&self) -> Option<&Scalar> {
        if let Self::Scalar(scalar) = self { Some(scalar) } else { None }
    }

    /// The number or the poison, as an element of a vector or a tensor.
    pub fn into_element(self) -> Outcome<Scalar> {
        match self {
            Self::Scalar(scalar) => Ok(scalar),
            _ => Err(Fault::unsupported("cannot be interpreted on elements that are not numbers")),
        }
    }
}

impl From<Scalar> for Datum {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl From<ApInt> for Datum {
    fn from(value: ApInt) -> Self {
        Self::Scalar(Scalar::Int(value))
    }
}

impl From<ApFloat> for Datum {
    fn from(value: ApFloat) -> Self {
        Self::Scalar(Scalar::Float(value))
    }
}

impl From<Shaped> for Datum {
    fn from(shaped: Shaped) -> Self {
        Self::Shaped(Arc::new(shaped))
    }
}

impl From<MemRef> for Datum {
    fn from(memref: MemRef) -> Self {
        Self::MemRef(Arc::new(memref))
    }
}

/// The contents of a vector or a tensor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shaped {
    layout: Layout,
    elements: Vec<Scalar>,
}

impl Shaped {
    /// The given elements, in row-major order. It is poison if there are too many or too few.
    pub fn new(shape: &[i64], elements: Vec<Scalar>) -> Outcome<Self> {
        let layout = Layout::row_major(shape);
        if layout.element_count() != Some(elements.len()) {
            return Err(Fault::poison(format!("gives the shape {shape:?} to {} elements", elements.len())));
        }
        Ok(Self { layout, elements })
    }

    /// One element, everywhere.
    pub fn splat(shape: &[i64], element: Scalar) -> Outcome<Self> {
        Self::new(shape, vec![element; Self::element_count(shape)?])
    }

    /// The number of elements of `shape`, if the interpreter can hold them.
    pub fn element_count(shape: &[i64]) -> Outcome<usize> {
        match Layout::row_major(shape).element_count() {
            None => Err(Fault::poison(format!("has the invalid shape {shape:?}"))),
            Some(count) if count > MAX_ELEMENTS => {
                let message = format!("has {count} elements, but the interpreter holds {MAX_ELEMENTS} at most");
                Err(Fault::new(FailureKind::LimitReached, message))
            }
            Some(count) => Ok(count),
        }
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &Extents {
        &self.layout.sizes
    }

    /// Where each element is among [`Shaped::elements`].
    #[doc(hidden)]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The elements, in row-major order.
    pub fn elements(&self) -> &[Scalar] {
        &self.elements
    }

    /// The elements, for changing.
    pub fn elements_mut(&mut self) -> &mut [Scalar] {
        &mut self.elements
    }

    /// The elements, without their shape.
    pub fn into_elements(self) -> Vec<Scalar> {
        self.elements
    }

    /// Where the element at `indices` is. Out of bounds, it is poison.
    pub fn position(&self, indices: &[i64]) -> Outcome<usize> {
        let position = self.layout.position(indices);
        Ok(position.map_err(|dimension| Fault::poison(out_of_bounds(&self.layout, indices, dimension)))? as usize)
    }
}

pub(crate) fn out_of_bounds(layout: &Layout, indices: &[i64], dimension: usize) -> String {
    let (index, size) = (indices[dimension], layout.sizes[dimension]);
    format!("is out of bounds: index {index} in dimension {dimension} of size {size}")
}

/// A strided view of an allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemRef {
    pub(crate) allocation: usize,
    /// The byte of the allocation that positions count from.
    pub(crate) origin: i64,
    pub(crate) element: Type,
    pub(crate) layout: Layout,
}

impl MemRef {
    /// The type of its elements.
    pub fn element_type(&self) -> Type {
        self.element
    }

    /// Its offset, sizes and strides.
    #[doc(hidden)]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Another view of the same memory.
    #[doc(hidden)]
    pub fn with_layout(&self, layout: Layout) -> Self {
        Self { layout, ..*self }
    }

    /// A view of other elements, whose positions count from `bytes` further on.
    #[doc(hidden)]
    pub fn retyped(&self, bytes: i64, element: Type, layout: Layout) -> Self {
        Self { allocation: self.allocation, origin: self.origin.wrapping_add(bytes), element, layout }
    }

    /// The position of the element at `indices`, which must be in bounds.
    #[inline]
    #[doc(hidden)]
    pub fn position(&self, indices: &[i64]) -> Outcome<i64> {
        self.layout
            .position(indices)
            .map_err(|dimension| Fault::undefined(out_of_bounds(&self.layout, indices, dimension)))
    }
}

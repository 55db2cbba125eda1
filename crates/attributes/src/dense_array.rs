//! Flat lists of numbers: `array<i32: 1, 2>`.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::scalar_bytes::read_attribute;
use crate::storage::keep;
use crate::{Attribute, AttributeKind, Type};

/// The numbers in an `array<…>` attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DenseArray<'a> {
    /// `array<i1: …>`
    Bool(&'a [bool]),
    /// `array<i32: …>`
    I32(&'a [i32]),
    /// `array<i64: …>`
    I64(&'a [i64]),
    /// An array of any other type.
    Other {
        /// The type of the numbers.
        element: Type,
        /// The numbers, little-endian.
        bytes: &'a [u8],
    },
}

impl<'a> DenseArray<'a> {
    pub(crate) fn keep(self) -> DenseArray<'static> {
        match self {
            Self::Bool(values) => DenseArray::Bool(keep(values)),
            Self::I32(values) => DenseArray::I32(keep(values)),
            Self::I64(values) => DenseArray::I64(keep(values)),
            Self::Other { element, bytes } => DenseArray::Other { element, bytes: keep(bytes) },
        }
    }

    /// The type of the numbers.
    pub fn element_type(self) -> Type {
        match self {
            Self::Bool(_) => Type::i1(),
            Self::I32(_) => Type::i32(),
            Self::I64(_) => Type::i64(),
            Self::Other { element, .. } => element,
        }
    }

    /// How many numbers it has.
    pub fn len(self) -> usize {
        match self {
            Self::Bool(values) => values.len(),
            Self::I32(values) => values.len(),
            Self::I64(values) => values.len(),
            Self::Other { element, bytes } => bytes.len().checked_div(element.dense_size().unwrap_or(0)).unwrap_or(0),
        }
    }

    /// Whether it has no numbers.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Each number as an attribute.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Attribute> + 'a {
        let (element, bytes) = (self.element_type(), self.bytes());
        let size = element.dense_size().unwrap_or(0);
        (0..self.len()).map(move |index| read_attribute(element, &bytes[index * size..][..size]))
    }

    /// The numbers, little-endian, with a byte for each `i1`.
    pub fn bytes(self) -> Cow<'a, [u8]> {
        match self {
            Self::Bool(values) => values.iter().map(|&value| u8::from(value)).collect(),
            Self::I32(values) => values.iter().flat_map(|value| value.to_le_bytes()).collect(),
            Self::I64(values) => values.iter().flat_map(|value| value.to_le_bytes()).collect(),
            Self::Other { bytes, .. } => bytes.into(),
        }
    }
}

fn decode<T, const SIZE: usize>(bytes: &[u8], read: fn([u8; SIZE]) -> T) -> SmallVec<[T; 8]> {
    bytes.as_chunks().0.iter().copied().map(read).collect()
}

impl Attribute {
    /// `array<i1: values>`
    pub fn bool_array(values: &[bool]) -> Self {
        Self::intern(AttributeKind::DenseArray(DenseArray::Bool(values)))
    }

    /// `array<i32: values>`
    pub fn i32_array(values: &[i32]) -> Self {
        Self::intern(AttributeKind::DenseArray(DenseArray::I32(values)))
    }

    /// `array<i64: values>`
    pub fn i64_array(values: &[i64]) -> Self {
        Self::intern(AttributeKind::DenseArray(DenseArray::I64(values)))
    }

    /// `array<element: …>`, from little-endian numbers, with a byte for each `i1`.
    pub fn dense_array(element: Type, bytes: &[u8]) -> Self {
        if element.is_int(1) {
            Self::bool_array(&decode(bytes, |[byte]| byte != 0))
        } else if element.is_int(32) && bytes.len().is_multiple_of(4) {
            Self::i32_array(&decode(bytes, i32::from_le_bytes))
        } else if element.is_int(64) && bytes.len().is_multiple_of(8) {
            Self::i64_array(&decode(bytes, i64::from_le_bytes))
        } else {
            Self::intern(AttributeKind::DenseArray(DenseArray::Other { element, bytes }))
        }
    }

    /// The numbers of an `array<…>` of any type.
    #[inline]
    pub fn as_dense_array(self) -> Option<DenseArray<'static>> {
        if let AttributeKind::DenseArray(array) = *self.kind() { Some(array) } else { None }
    }

    /// The values of an `array<i1: …>`.
    pub fn as_bool_array(self) -> Option<&'static [bool]> {
        if let DenseArray::Bool(values) = self.as_dense_array()? { Some(values) } else { None }
    }

    /// The values of an `array<i32: …>`.
    #[inline]
    pub fn as_i32_array(self) -> Option<&'static [i32]> {
        if let DenseArray::I32(values) = self.as_dense_array()? { Some(values) } else { None }
    }

    /// The values of an `array<i64: …>`.
    #[inline]
    pub fn as_i64_array(self) -> Option<&'static [i64]> {
        if let DenseArray::I64(values) = self.as_dense_array()? { Some(values) } else { None }
    }
}

//! The builtin kinds that a dialect's own types and attributes can act as.
//!
//! These belong to the definition rather than to a context, because a type answers `int_width` or `shape` unaided.

use crate::{Attribute, AttributeKind, Blob, FloatFormat, Signedness, Type, TypeKind};

/// What an instance of a dialect's type or attribute acts as. A number is the position of one of its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// An integer type of this width.
    Integer(u32, Signedness),
    /// A floating-point type.
    Float(FloatFormat),
    /// A type with a shape, which is an `array<i64>`, and an element type.
    Shaped {
        /// The parameter that is the shape.
        shape: usize,
        /// The parameter that is the element type.
        element: usize,
    },
    /// An attribute that stands for the elements in this parameter.
    Elements(usize),
    /// An attribute whose raw elements are the string in this parameter.
    Blob(usize),
}

impl Type {
    /// What it acts as, if it is a dialect's type, and its parameters.
    #[inline]
    pub(crate) fn role(self) -> Option<(Role, &'static [Attribute])> {
        let TypeKind::Dialect { def, parameters } = *self.kind() else { return None };
        Some((def.behavior()?.role(parameters)?, parameters))
    }

    /// Its shape and element type, if it is a dialect's shaped type.
    pub(crate) fn own_shape(self) -> Option<(&'static [i64], Type)> {
        let (Role::Shaped { shape, element }, parameters) = self.role()? else { return None };
        parameters.get(shape)?.as_i64_array().zip(parameters.get(element)?.as_type())
    }

    /// A dialect's shaped type, with another shape and element type.
    pub(crate) fn with_own_shape(self, new_shape: &[i64], new_element: Type) -> Option<Type> {
        let ((def, _), (Role::Shaped { shape, element }, parameters)) = (self.as_dialect()?, self.role()?) else {
            return None;
        };
        let mut parameters = parameters.to_vec();
        (parameters[shape], parameters[element]) = (Attribute::i64_array(new_shape), Attribute::of_type(new_element));
        Some(Type::dialect(def, &parameters))
    }

    /// Whether it is a dialect's type whose definition lists the interface called `name`.
    pub fn declares(self, name: &str) -> bool {
        self.as_dialect().and_then(|(def, _)| def.behavior()).is_some_and(|behavior| behavior.declares(name))
    }

    /// Whether it is a tensor, or a dialect's type that declares `TensorLike`.
    pub fn is_tensor_like(self) -> bool {
        self.is_tensor() || self.declares("TensorLike")
    }

    /// Whether it is a memref, or a dialect's type that declares `MemRefLike`.
    pub fn is_memref_like(self) -> bool {
        self.is_memref() || self.declares("MemRefLike")
    }

    /// Whether it refers to memory: it is memref-like, or declares `PtrLike`.
    pub fn is_pointer_like(self) -> bool {
        self.is_memref_like() || self.declares("PtrLike")
    }
}

impl Attribute {
    pub(crate) fn role(self) -> Option<(Role, &'static [Attribute])> {
        let AttributeKind::Dialect { def, parameters } = *self.kind() else { return None };
        Some((def.behavior()?.role(parameters)?, parameters))
    }

    /// Whether it is a dialect's attribute whose definition lists the interface called `name`.
    pub fn declares(self, name: &str) -> bool {
        self.as_dialect().and_then(|(def, _)| def.behavior()).is_some_and(|behavior| behavior.declares(name))
    }

    /// The attribute that holds its elements: itself, unless it is a dialect's attribute that wraps them.
    pub fn stored_elements(self) -> Attribute {
        match self.role() {
            Some((Role::Elements(values), parameters)) if let Some(inner) = parameters.get(values) => {
                inner.stored_elements()
            }
            _ => self,
        }
    }

    /// The raw data of a resource, or of a dialect's attribute that declares `Blob`.
    pub fn blob(self) -> Option<Blob> {
        match self.role() {
            Some((Role::Blob(data), parameters)) => parameters.get(data)?.as_bytes().map(Blob::from_static),
            _ => self.as_dense_resource()?.blob(),
        }
    }
}

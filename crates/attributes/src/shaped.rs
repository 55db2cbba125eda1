//! Tensors, memrefs and vectors.

use smallvec::{SmallVec, smallvec};

use crate::{Attribute, Type, TypeKind};

/// A size, stride or offset that is known only at run time. It prints as `?`.
pub const DYNAMIC: i64 = i64::MIN;

/// Whether the two types could have the same shape at run time. Two types that are not shaped do.
pub fn shapes_compatible(a: Type, b: Type) -> bool {
    let sizes_agree = |(&a, &b): (&i64, &i64)| a == b || a == DYNAMIC || b == DYNAMIC;
    match (a.shape(), b.shape()) {
        (Some(a), Some(b)) => a.len() == b.len() && a.iter().zip(b).all(sizes_agree),
        _ => a.is_shaped() == b.is_shaped(),
    }
}

/// Integer space 0 is the default one.
fn unless_default_space(space: Option<Attribute>) -> Option<Attribute> {
    space.filter(|space| !space.as_int().is_some_and(|number| number.is_zero()))
}

impl Type {
    /// `tensor<shape x element>`
    pub fn tensor(shape: &[i64], element: Type) -> Self {
        Self::tensor_with_encoding(shape, element, None)
    }

    /// `tensor<shape x element, encoding>`
    pub fn tensor_with_encoding(shape: &[i64], element: Type, encoding: impl Into<Option<Attribute>>) -> Self {
        Self::intern(TypeKind::Tensor { shape, element, encoding: encoding.into() })
    }

    /// `tensor<* x element>`
    pub fn unranked_tensor(element: Type) -> Self {
        Self::intern(TypeKind::UnrankedTensor { element })
    }

    /// `memref<shape x element>`
    pub fn memref(shape: &[i64], element: Type) -> Self {
        Self::memref_with(shape, element, None, None)
    }

    /// `memref<shape x element, layout, space>`. An identity map and integer space 0 become `None`.
    pub fn memref_with(shape: &[i64], element: Type, layout: Option<Attribute>, space: Option<Attribute>) -> Self {
        let is_identity = |layout: &Attribute| {
            layout.as_affine_map().is_some_and(|map| map.is_identity() && map.results().len() == shape.len())
        };
        let layout = layout.filter(|layout| !is_identity(layout));
        Self::intern(TypeKind::MemRef { shape, element, layout, space: unless_default_space(space) })
    }

    /// `memref<* x element, space>`. Integer space 0 becomes `None`.
    pub fn unranked_memref(element: Type, space: Option<Attribute>) -> Self {
        Self::intern(TypeKind::UnrankedMemRef { element, space: unless_default_space(space) })
    }

    /// `vector<shape x element>`
    pub fn vector(shape: &[i64], element: Type) -> Self {
        let fixed: SmallVec<[bool; 16]> = smallvec![false; shape.len()];
        Self::intern(TypeKind::Vector { shape, scalable: &fixed, element })
    }

    /// A vector with a flag for each dimension that says whether it is scalable. No flags means that none is.
    pub fn scalable_vector(shape: &[i64], scalable: &[bool], element: Type) -> Self {
        if scalable.is_empty() {
            return Self::vector(shape, element);
        }
        Self::intern(TypeKind::Vector { shape, scalable, element })
    }

    /// Whether it is a tensor, ranked or not.
    #[inline]
    pub fn is_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor { .. } | TypeKind::UnrankedTensor { .. })
    }

    /// Whether it is a tensor of known rank.
    #[inline]
    pub fn is_ranked_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor { .. })
    }

    /// Whether it is a memref, ranked or not.
    #[inline]
    pub fn is_memref(self) -> bool {
        matches!(self.kind(), TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. })
    }

    /// Whether it is a memref of known rank.
    #[inline]
    pub fn is_ranked_memref(self) -> bool {
        matches!(self.kind(), TypeKind::MemRef { .. })
    }

    /// Whether it is a vector.
    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self.kind(), TypeKind::Vector { .. })
    }

    /// Whether it is a vector with a scalable dimension.
    pub fn is_scalable(self) -> bool {
        self.scalable_dims().contains(&true)
    }

    /// Whether it is a tensor, a memref or a vector.
    #[inline]
    pub fn is_shaped(self) -> bool {
        self.element_type().is_some()
    }

    /// The type of a shaped type's elements.
    pub fn element_type(self) -> Option<Type> {
        match *self.kind() {
            TypeKind::Tensor { element, .. }
            | TypeKind::UnrankedTensor { element }
            | TypeKind::MemRef { element, .. }
            | TypeKind::UnrankedMemRef { element, .. }
            | TypeKind::Vector { element, .. } => Some(element),
            TypeKind::Dialect { .. } => self.own_shape().map(|(_, element)| element),
            _ => None,
        }
    }

    /// The type of a shaped type's elements; any other type itself.
    pub fn element_or_self(self) -> Type {
        self.element_type().unwrap_or(self)
    }

    /// The sizes of a ranked type's dimensions.
    pub fn shape(self) -> Option<&'static [i64]> {
        match *self.kind() {
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } | TypeKind::Vector { shape, .. } => {
                Some(shape)
            }
            TypeKind::Dialect { .. } => self.own_shape().map(|(shape, _)| shape),
            _ => None,
        }
    }

    /// The number of a ranked type's dimensions.
    pub fn rank(self) -> Option<usize> {
        self.shape().map(<[i64]>::len)
    }

    /// Whether it is ranked and has no dynamic dimension.
    pub fn has_static_shape(self) -> bool {
        self.shape().is_some_and(|shape| !shape.contains(&DYNAMIC))
    }

    /// The number of elements, if the shape is static and that number fits.
    pub fn element_count(self) -> Option<u64> {
        let shape = self.shape().filter(|shape| shape.iter().all(|&size| size >= 0))?;
        if shape.contains(&0) {
            return Some(0);
        }
        shape.iter().try_fold(1u64, |count, &size| count.checked_mul(size as u64))
    }

    /// The number of dynamic dimensions; 0 for a type that is not ranked.
    pub fn dynamic_dim_count(self) -> usize {
        self.shape().unwrap_or_default().iter().filter(|&&size| size == DYNAMIC).count()
    }

    /// For each dimension of a vector, whether it is scalable. Empty for other types.
    pub fn scalable_dims(self) -> &'static [bool] {
        if let TypeKind::Vector { scalable, .. } = *self.kind() { scalable } else { &[] }
    }

    /// A tensor's encoding.
    pub fn encoding(self) -> Option<Attribute> {
        if let TypeKind::Tensor { encoding, .. } = *self.kind() { encoding } else { None }
    }

    /// A memref's layout, unless it is the identity.
    pub fn layout(self) -> Option<Attribute> {
        if let TypeKind::MemRef { layout, .. } = *self.kind() { layout } else { None }
    }

    /// A memref's memory space, unless it is the default one.
    pub fn memory_space(self) -> Option<Attribute> {
        match *self.kind() {
            TypeKind::MemRef { space, .. } | TypeKind::UnrankedMemRef { space, .. } => space,
            _ => None,
        }
    }

    /// The same container of other elements. A type that is not shaped becomes `element`.
    pub fn with_element_type(self, element: Type) -> Type {
        match *self.kind() {
            TypeKind::Tensor { shape, encoding, .. } => Self::tensor_with_encoding(shape, element, encoding),
            TypeKind::UnrankedTensor { .. } => Self::unranked_tensor(element),
            TypeKind::MemRef { shape, layout, space, .. } => Self::memref_with(shape, element, layout, space),
            TypeKind::UnrankedMemRef { space, .. } => Self::unranked_memref(element, space),
            TypeKind::Vector { shape, scalable, .. } => Self::scalable_vector(shape, scalable, element),
            _ => self.own_shape().and_then(|(shape, _)| self.with_own_shape(shape, element)).unwrap_or(element),
        }
    }

    /// The same container under another shape. A layout and scalable dimensions stay only if the rank does, and a type
    /// that is not shaped stays as it is.
    pub fn with_shape(self, shape: &[i64]) -> Type {
        let Some(element) = self.element_type() else { return self };
        let same_rank = self.rank() == Some(shape.len());
        if let Some(own) = self.with_own_shape(shape, element) {
            own
        } else if self.is_tensor() {
            Self::tensor_with_encoding(shape, element, self.encoding())
        } else if self.is_memref() {
            Self::memref_with(shape, element, self.layout().filter(|_| same_rank), self.memory_space())
        } else {
            Self::scalable_vector(shape, if same_rank { self.scalable_dims() } else { &[] }, element)
        }
    }
}

//! The dimensions of vector types, and the lists of numbers that index them.

use terrace_ir::{Attribute, Ir, List, Type, Value};

/// One dimension of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim {
    /// The number of lanes, or their least number if it is scalable.
    pub size: i64,
    /// Whether the size is multiplied by `vector.vscale`.
    pub is_scalable: bool,
}

impl Dim {
    /// One lane.
    pub const UNIT: Self = Self::fixed(1);

    /// A dimension of exactly `size` lanes.
    pub const fn fixed(size: i64) -> Self {
        Self { size, is_scalable: false }
    }

    /// The same kind of dimension with another size.
    pub fn resized(self, size: i64) -> Self {
        Self { size, ..self }
    }
}

/// The sizes of a shaped type. A number has none.
pub fn sizes(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or_default()
}

/// The sizes of a shaped value.
pub fn sizes_of(ir: &Ir, value: Value) -> &'static [i64] {
    sizes(value.ty(ir))
}

/// The rank of a shaped value. That of a number is 0.
pub fn rank_of(ir: &Ir, value: Value) -> usize {
    sizes_of(ir, value).len()
}

/// The dimensions of a vector type. A number has none.
pub fn dims(ty: Type) -> List<Dim> {
    let dim = |(at, &size)| Dim { size, is_scalable: ty.scalable_dims().get(at) == Some(&true) };
    sizes(ty).iter().enumerate().map(dim).collect()
}

/// The type of a vector with these dimensions.
pub fn vector_type(dims: &[Dim], element: Type) -> Type {
    let (sizes, scalable): (List<i64>, List<bool>) = dims.iter().map(|dim| (dim.size, dim.is_scalable)).unzip();
    Type::scalable_vector(&sizes, &scalable, element)
}

/// A vector, or the element itself if there are no dimensions.
pub fn vector_or_element(dims: &[Dim], element: Type) -> Type {
    if dims.is_empty() { element } else { vector_type(dims, element) }
}

/// The type of what lies at a position of `depth` indices in a vector.
pub fn part_type(ty: Type, depth: usize) -> Type {
    vector_or_element(dims(ty).get(depth..).unwrap_or_default(), ty.element_or_self())
}

/// Whether `vector.broadcast` can turn `source` into `target`.
pub fn is_broadcastable(source: Type, target: Type) -> bool {
    let (from, to) = (dims(source), dims(target));
    let fits = from.iter().rev().zip(to.iter().rev()).all(|(from, to)| *from == Dim::UNIT || from == to);
    let element = if source.is_vector() { source.element_or_self() } else { source };
    target.is_vector() && element == target.element_or_self() && from.len() <= to.len() && fits
}

/// The number of bits that an element takes in a vector.
pub(super) fn element_bits(ty: Type) -> Option<u32> {
    let element = ty.element_or_self();
    element.bit_width().or(element.constant_width())
}

/// The number of bits in the last dimension of a vector, or in a number.
pub(super) fn row_bits(ty: Type) -> Option<i128> {
    Some(i128::from(element_bits(ty)?) * i128::from(sizes(ty).last().copied().unwrap_or(1)))
}

/// The values of a list of integer attributes.
pub fn numbers(attributes: &[Attribute]) -> List<i64> {
    attributes.iter().filter_map(|number| number.as_i64()).collect()
}

/// The entries in the order that a verified permutation gives.
pub fn permuted<T: Copy>(entries: &[T], permutation: &[i64]) -> List<T> {
    permutation.iter().map(|&from| entries[from as usize]).collect()
}

//! Which LLVM type stands for a built-in one.

use terrace_dialects_llvm::llvm::{ArrayType, PtrType, is_compatible, pointer_type, struct_type};
use terrace_ir::Type;

/// Patterns spell out the lanes of a vector, and its rows.
const MAX_LANES: u64 = 1 << 20;

/// The LLVM type for `ty`, where `index` is the integer for an index, if there is one.
pub fn convert(ty: Type, index: Type) -> Option<Type> {
    if ty.is_vector() && ty.element_count().is_none_or(|count| count > MAX_LANES) {
        None
    } else if is_compatible(ty) {
        Some(ty)
    } else if ty.is_index() {
        Some(index)
    } else if let Some(width) = ty.bit_width().filter(|_| ty.is_integer() || ty.is_float()) {
        Some(Type::int(width))
    } else if let Some(part) = ty.complex_element() {
        Some(struct_type(&[convert(part, index)?; 2]))
    } else if ty.is_vector() {
        rows(ty, convert(ty.element_or_self(), index)?)
    } else if ty.is_memref() {
        convert(ty.element_or_self(), index)?;
        descriptor(ty, index)
    } else {
        ty.as_function().map(|_| pointer_type())
    }
}

/// Arrays of vectors along the last dimension, which alone may be scalable.
fn rows(vector: Type, element: Type) -> Option<Type> {
    let Some((&last, outer)) = vector.shape()?.split_last() else { return Some(Type::vector(&[1], element)) };
    let is_scalable = |dimension: usize| vector.scalable_dims().get(dimension) == Some(&true);
    let row = Type::scalable_vector(&[last], &[is_scalable(outer.len())], element);
    (!(0..outer.len()).any(is_scalable)).then(|| nested_arrays(outer, row))
}

/// An array for each of `sizes`, the first outermost.
pub fn nested_arrays(sizes: &[i64], element: Type) -> Type {
    sizes.iter().rev().fold(element, |inner, &size| ArrayType::get(size, inner))
}

/// The number of the address space that a memref lies in.
pub fn address_space(memref: Type) -> Option<i64> {
    memref.memory_space().map_or(Some(0), |space| space.as_i64()).filter(|space| (0..1 << 24).contains(space))
}

/// `(allocated, aligned, offset, sizes, strides)`, or `(rank, pointer to that)` if the rank is unknown.
fn descriptor(memref: Type, index: Type) -> Option<Type> {
    let pointer = PtrType::get(address_space(memref)?);
    let Some(rank) = memref.rank() else { return Some(struct_type(&[index, pointer_type()])) };
    memref.strides_and_offset()?;
    let list = ArrayType::get(rank as i64, index);
    Some(struct_type(&[pointer, pointer, index, list, list][..if rank == 0 { 3 } else { 5 }]))
}

//! Where the elements of a rearranged vector come from. Folds and the interpreter share these.

use terrace_interpreter::{Extents, Layout};

use super::shape::permuted;

/// The row-major positions in a vector of the shape `from` of the elements of its broadcast to `to`.
pub(super) fn broadcast(from: &[i64], to: &[i64]) -> Layout {
    let own =
        Layout::row_major(from).strides.into_iter().zip(from).map(|(stride, &size)| stride * i64::from(size != 1));
    Layout { offset: 0, sizes: to.into(), strides: std::iter::repeat_n(0, to.len() - from.len()).chain(own).collect() }
}

/// Likewise for its transposition.
pub(super) fn transposed(from: &[i64], permutation: &[i64]) -> Layout {
    let strides = permuted(&Layout::row_major(from).strides, permutation);
    Layout { offset: 0, sizes: permuted(from, permutation), strides }
}

/// Likewise for a box in it, which is whole in the dimensions beyond `sizes`.
pub(super) fn slice(from: &[i64], offsets: &[i64], sizes: &[i64]) -> Layout {
    let sizes: Extents = sizes.iter().chain(&from[sizes.len()..]).copied().collect();
    Layout::row_major(from).slice(offsets, &sizes, &vec![1; from.len()])
}

/// Likewise for what lies at a position in its leading dimensions.
pub(super) fn part(from: &[i64], position: &[i64]) -> Layout {
    slice(from, position, &vec![1; position.len()])
}

/// The indices of the element at a row-major position.
pub(super) fn indices_at(shape: &[i64], position: i64) -> Extents {
    Layout::row_major(shape).strides.iter().zip(shape).map(|(stride, size)| position / stride.max(&1) % size).collect()
}

/// The entries at the positions of `layout`.
pub(super) fn pick<'a, T: Clone>(entries: &'a [T], layout: &Layout) -> impl Iterator<Item = T> + use<'a, T> {
    layout.positions().map(|position| entries[position as usize].clone())
}

/// Overwrites the entries at the positions of `layout`.
pub(super) fn place<T>(entries: &mut [T], layout: &Layout, values: impl IntoIterator<Item = T>) {
    layout.positions().zip(values).for_each(|(position, value)| entries[position as usize] = value);
}

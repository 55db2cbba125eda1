//! Lists of dimensions.

use terrace_ir::List;

/// The numbers of a verified list of dimensions.
pub(crate) fn positions(dimensions: &[i64]) -> List<usize> {
    dimensions.iter().map(|&dimension| dimension as usize).collect()
}

/// A list of dimensions as an attribute holds it.
pub(crate) fn numbers(positions: &[usize]) -> List<i64> {
    positions.iter().map(|&position| position as i64).collect()
}

/// Whether `dimensions` are distinct, and all below `rank`.
pub(crate) fn are_distinct_below(dimensions: &[i64], rank: usize) -> bool {
    let mut seen = List::from_elem(false, rank);
    dimensions.iter().all(|&dimension| {
        let slot = usize::try_from(dimension).ok().and_then(|position| seen.get_mut(position));
        slot.is_some_and(|slot| !std::mem::replace(slot, true))
    })
}

/// The permutation that undoes `order`.
pub(crate) fn inverse(order: &[usize]) -> List<usize> {
    let mut inverse = List::from_elem(0, order.len());
    order.iter().enumerate().for_each(|(place, &source)| inverse[source] = place);
    inverse
}

/// The items at `order`, in that order.
pub fn pick<T: Clone>(items: &[T], order: &[usize]) -> List<T> {
    order.iter().map(|&position| items[position].clone()).collect()
}

/// Whether `order` is 0, 1, 2 …
pub(crate) fn is_identity(order: &[usize]) -> bool {
    order.iter().copied().eq(0..order.len())
}

/// The dimensions below `rank` that are not `listed`.
pub(crate) fn complement(listed: &[usize], rank: usize) -> List<usize> {
    let mut is_listed = List::from_elem(false, rank);
    listed.iter().for_each(|&position| is_listed[position] = true);
    (0..rank).filter(|&position| !is_listed[position]).collect()
}

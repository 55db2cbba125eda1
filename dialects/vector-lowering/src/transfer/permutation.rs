//! Moving the permutations and repetitions of transfers into ops of their own.

use terrace_dialects_structured::vector::Transfer;
use terrace_dialects_structured::vector::shape::{Dim, dims, vector_type};
use terrace_interfaces::PatternSet;
use terrace_ir::{AffineExpr, AffineMap, List, Rewriter, Rewritten};

use super::{add_for_transfers, moves_elements};
use crate::builders::{Window, broadcast, inverse, spread, transpose};

/// Adds the patterns that make transfers run along the last dimensions of their base, in order.
pub fn add_permutation_patterns(patterns: &mut PatternSet) {
    add_for_transfers(patterns, "transpose_apart", transpose_apart);
    add_for_transfers(patterns, "widen_write", widen_write);
    add_for_transfers(patterns, "broadcast_apart", broadcast_apart);
}

/// Where each result of `map` goes to make it a minor identity, in which some results may be 0.
fn places_in_identity(map: AffineMap) -> Option<List<usize>> {
    let (count, rank) = (map.result_count(), map.input_count());
    let place = |result: &AffineExpr| result.as_dim().map(|dim| (dim as usize + count).checked_sub(rank));
    let fixed: List<Option<Option<usize>>> = map.results().iter().map(place).collect();
    let mut free = (0..count).filter(|&place| !fixed.contains(&Some(Some(place))));
    fixed.iter().map(|place| place.unwrap_or_else(|| free.next())).collect()
}

/// read(permuted) => transpose(read), and write(v, permuted) => write(transpose(v))
fn transpose_apart(op: Transfer, rw: &mut Rewriter) -> Option<Rewritten> {
    let mut window = Window::of(rw, op);
    let places = places_in_identity(window.map).filter(|places| !places.is_sorted() && moves_elements(rw, op))?;
    let (order, vector) = (inverse(&places), op.vector(rw));
    window.map = window.map.sub_map(order.iter().copied());
    window.in_bounds = order.iter().map(|&dim| window.in_bounds[dim]).collect();
    let Transfer::Read(read) = op else {
        let transposed = transpose(rw, vector, &order);
        let write = window.write(rw, transposed);
        return Some(rw.replace(*op, write));
    };
    let ty = vector.ty(rw);
    let shape: List<Dim> = order.iter().map(|&dim| dims(ty)[dim]).collect();
    let plain = window.read(rw, vector_type(&shape, ty.element_or_self()), read.padding(rw)).vector(rw);
    let transposed = transpose(rw, plain, &places);
    Some(rw.replace(read, transposed))
}

/// A write that skips inner dimensions of its base gets a dimension of size 1 for each.
fn widen_write(op: Transfer, rw: &mut Rewriter) -> Option<Rewritten> {
    let mut window = Window::of(rw, op);
    let used = window.map.dim_positions().filter(|_| matches!(op, Transfer::Write(_)) && moves_elements(rw, op))?;
    let (first, rank) = (*used.iter().min()?, window.map.dim_count());
    let skipped: List<u32> = (first..rank).filter(|dim| !used.contains(dim)).collect();
    skipped.first()?;
    let (ty, mut shape) = (op.vector(rw).ty(rw), List::from_elem(Dim::UNIT, skipped.len()));
    shape.extend(dims(ty));
    let vector = broadcast(rw, op.vector(rw), vector_type(&shape, ty.element_or_self()));
    window.mask = window.mask.map(|mask| {
        let places: List<usize> =
            (first..rank).filter(|dim| used.contains(dim)).map(|dim| (dim - first) as usize).collect();
        let mut target = vec![Dim::UNIT; shape.len()];
        places.iter().zip(dims(mask.ty(rw))).for_each(|(&place, dim)| target[place] = dim);
        spread(rw, mask, &places, &target)
    });
    window.map = AffineMap::projection(rank, skipped.iter().chain(&used).copied());
    window.in_bounds.insert_from_slice(0, &vec![true; skipped.len()]);
    let write = window.write(rw, vector);
    Some(rw.replace(*op, write))
}

/// read(0, 0, rest) => broadcast(read(rest))
fn broadcast_apart(op: Transfer, rw: &mut Rewriter) -> Option<Rewritten> {
    let (Transfer::Read(read), mut window) = (op, Window::of(rw, op)) else { return None };
    let added = op.base_dims(rw).iter().take_while(|dim| dim.is_none()).count();
    window.map = window.map.slice(added..window.map.result_count());
    (added > 0 && window.map.is_minor_identity_with_broadcasting() && moves_elements(rw, op)).then_some(())?;
    window.in_bounds.remove_range(..added);
    let ty = op.vector(rw).ty(rw);
    let narrow = window.read(rw, vector_type(&dims(ty)[added..], ty.element_or_self()), read.padding(rw)).vector(rw);
    let wide = broadcast(rw, narrow, ty);
    Some(rw.replace(read, wide))
}

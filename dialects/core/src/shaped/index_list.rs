//! Lists of sizes, offsets or strides, each of which is a constant or a value.

use terrace_dialects_base::arith::index_value;
use terrace_interfaces::{Folded, constant_int};
use terrace_ir::{DYNAMIC, Ir, List, Rewriter, Type, Value};

/// The entries that are written as constants, and [`DYNAMIC`] for the others.
pub fn static_sizes(entries: &[Folded]) -> List<i64> {
    Folded::split(entries).0
}

/// Like [`static_sizes`], but a value that a constant op defines counts too.
pub fn constant_sizes(ir: &Ir, entries: &[Folded]) -> List<i64> {
    entries.iter().map(|entry| entry.constant_int(ir).unwrap_or(DYNAMIC)).collect()
}

/// Whether each entry is known to be `number`.
pub fn all_equal(ir: &Ir, entries: &[Folded], number: i64) -> bool {
    entries.iter().all(|entry| entry.constant_int(ir) == Some(number))
}

/// Whether the two are the same value, or equal constants.
pub fn same_index(ir: &Ir, a: Folded, b: Folded) -> bool {
    a == b || a.constant_int(ir).is_some_and(|number| b.constant_int(ir) == Some(number))
}

/// Whether the two lists are known to be equal.
pub fn same_indices(ir: &Ir, a: &[Folded], b: &[Folded]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| same_index(ir, a, b))
}

/// Each of `entries` as a value. Constants are created at the insertion point.
pub fn index_values(rw: &mut Rewriter, entries: &[Folded]) -> List<Value> {
    entries.iter().map(|&entry| index_value(rw, entry)).collect()
}

/// Writes as constants the values that are constants of at least `minimum`. Tells whether there were any.
pub(crate) fn fold_constants(ir: &Ir, entries: &mut [Folded], minimum: i64) -> bool {
    let mut changed = false;
    for entry in entries {
        let number = entry.as_value().and_then(|value| constant_int(ir, value));
        if let Some(number) = number.filter(|&number| number >= minimum && number != DYNAMIC) {
            (*entry, changed) = (Folded::index(number), true);
        }
    }
    changed
}

/// `ty` with the constants among its `dynamic_sizes` filled in, and the sizes that remain. `None` if there are none.
pub(crate) fn refine_shape(ir: &Ir, ty: Type, dynamic_sizes: &[Value]) -> Option<(Type, List<Value>)> {
    let mut sizes = Folded::merge(ty.shape()?, dynamic_sizes);
    fold_constants(ir, &mut sizes, 0).then(|| {
        let (shape, remaining) = Folded::split(&sizes);
        (ty.with_shape(&shape), remaining)
    })
}

/// The sum of two numbers that may be [`DYNAMIC`]. So is a sum that overflows.
pub(crate) fn add_sizes(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

/// The product of two numbers that may be [`DYNAMIC`]. So is a product that overflows, but none with 0.
pub(crate) fn multiply_sizes(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

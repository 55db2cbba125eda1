//! Outer products as arithmetic on rows.

use terrace_dialects_structured::vector::shape::part_type;
use terrace_dialects_structured::vector::{CombiningKind, FMA, OuterProduct};
use terrace_interfaces::PatternSet;
use terrace_ir::{Rewriter, Rewritten, Value};

use crate::builders::{Masked, broadcast, can_combine, combine, extract, filled, row_count, select, stack};

/// Adds the pattern that turns `vector.outerproduct` into a multiplication or an `fma` for each row.
pub fn add_outer_product_patterns(patterns: &mut PatternSet) {
    patterns.add(outer_product_by_rows);
}

/// `lhs * rhs` merged into `acc`, in the lanes of `mask`.
pub(super) fn multiply_into(
    rw: &mut Rewriter,
    kind: CombiningKind,
    [lhs, rhs]: [Value; 2],
    acc: Option<Value>,
    mask: Option<Value>,
) -> Value {
    let ty = lhs.ty(rw);
    if let Some(acc) = acc.filter(|_| kind == CombiningKind::Add && ty.is_vector() && ty.element_or_self().is_float()) {
        let sum = FMA::create(rw, lhs, rhs, acc).result(rw);
        return select(rw, mask, sum, acc);
    }
    let product = combine(rw, CombiningKind::Mul, lhs, rhs, None);
    acc.map_or(product, |acc| combine(rw, kind, product, acc, mask))
}

fn outer_product_by_rows(op: OuterProduct, rw: &mut Rewriter) -> Option<Rewritten> {
    let (lhs, rhs, acc, kind, ty) = (op.lhs(rw), op.rhs(rw), op.acc(rw), op.kind(rw), op.result(rw).ty(rw));
    can_combine(kind, ty).then_some(())?;
    let masked = Masked::enter(rw, op);
    if !rhs.ty(rw).is_vector() {
        let factor = broadcast(rw, rhs, ty);
        let result = multiply_into(rw, kind, [lhs, factor], acc, masked.mask);
        return Some(masked.replace(rw, result));
    }
    let count = row_count(ty)?;
    let start = filled(rw, ty, 0);
    let result = stack(rw, start, count, |rw, row| {
        let element = extract(rw, lhs, &[row]);
        let factor = broadcast(rw, element, part_type(ty, 1));
        let [acc, mask] = [acc, masked.mask].map(|whole| whole.map(|whole| extract(rw, whole, &[row])));
        multiply_into(rw, kind, [factor, rhs], acc, mask)
    });
    Some(masked.replace(rw, result))
}

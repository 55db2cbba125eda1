//! The elements that a tile of iterations touches through an indexing map.
//!
//! The op on a tile keeps its maps, and counts from zero. So for a tile at `o`, each index `e` needs an offset `k` for
//! which `e(o + i) = k + e(i)` at every `i`. That offset is `e(o) - e(0)`, if there is one.

use terrace_dialects_core::{affine, shaped};
use terrace_interfaces::Folded;
use terrace_ir::{AffineExpr, AffineMap, AffineOp, Diagnostic, Ir, List, Op, Rewriter, Value};

use crate::Tile;
use crate::indices::{known_divisor, sub};

fn has_op(index: AffineExpr, ops: &[AffineOp]) -> bool {
    let mut found = false;
    index.walk(&mut |part| found |= ops.iter().any(|&op| part.as_binary(op).is_some()));
    found
}

/// The factor of each of `count` dimensions in `index`, if it is a sum of their multiples and a constant.
fn coefficients(index: AffineExpr, count: usize) -> Option<List<i64>> {
    let is_linear = index.is_pure_affine() && !has_op(index, &[AffineOp::Mod, AffineOp::FloorDiv, AffineOp::CeilDiv]);
    let at_unit = |unit: usize| index.evaluate(&(0..count).map(|at| i64::from(at == unit)).collect::<List<_>>(), &[]);
    let origin = is_linear.then(|| at_unit(count))??;
    (0..count).map(|dimension| at_unit(dimension)?.checked_sub(origin)).collect()
}

/// Whether `index` is known not to fall as any counter grows.
pub(crate) fn is_monotone(index: AffineExpr) -> bool {
    let mut falls = has_op(index, &[AffineOp::Mod]) || !index.is_pure_affine();
    index.walk(&mut |part| falls |= part.as_binary_with_constant(AffineOp::Mul).is_some_and(|(_, factor)| factor < 0));
    !falls
}

/// One more than `index` is in the corner of loops of `sizes` that is at the end of those for which `grows` holds.
fn past_corner(rw: &mut Rewriter, index: AffineExpr, sizes: &[Folded], grows: impl Fn(usize) -> bool) -> Folded {
    let end = |counter: usize| if grows(counter) { AffineExpr::dim(counter as u32) - 1 } else { 0.into() };
    let corner: List<AffineExpr> = (0..sizes.len()).map(end).collect();
    affine::folded_apply(rw, AffineMap::new(sizes.len() as u32, 0, &[index.replace(&corner, &[]) + 1]), sizes)
}

/// One more than the greatest value of `index` in loops of `sizes`, if it is linear.
pub(crate) fn linear_extent(rw: &mut Rewriter, index: AffineExpr, sizes: &[Folded]) -> Option<Folded> {
    let factors = coefficients(index, sizes.len())?;
    Some(past_corner(rw, index, sizes, |counter| factors[counter] > 0))
}

/// What `index` grows by, wherever it is, as the loop `counter` moves on by `step`. `None` if that varies.
fn growth(index: AffineExpr, counter: u32, step: i64) -> Option<i64> {
    if !index.uses_dim(counter) {
        return Some(0);
    } else if let Some((left, right)) = index.as_binary(AffineOp::Add) {
        return growth(left, counter, step)?.checked_add(growth(right, counter, step)?);
    } else if let Some((inner, factor)) = index.as_binary_with_constant(AffineOp::Mul) {
        return growth(inner, counter, step)?.checked_mul(factor);
    }
    for op in [AffineOp::FloorDiv, AffineOp::CeilDiv, AffineOp::Mod] {
        if let Some((inner, divisor)) = index.as_binary_with_constant(op).filter(|(_, divisor)| *divisor > 0) {
            let inner = growth(inner, counter, step).filter(|inner| inner % divisor == 0)?;
            return Some(if op == AffineOp::Mod { 0 } else { inner / divisor });
        }
    }
    index.as_dim().map(|_| step)
}

/// Whether moving the counters by `offsets` adds the same to `index` everywhere, and nothing negative.
fn shifts_evenly(ir: &Ir, index: AffineExpr, offsets: &[Folded]) -> bool {
    (0..).zip(offsets).all(|(counter, &offset)| {
        let step = i64::try_from(known_divisor(ir, offset)).unwrap_or(1);
        step == 0 || growth(index, counter, step).is_some_and(|growth| growth >= 0)
    })
}

/// A part of `operand` that the iterations in `tile` of `op` can reach through `map`, as they do the whole.
pub(super) fn touched_part(
    rw: &mut Rewriter,
    op: Op,
    (operand, map): (Value, AffineMap),
    tile: &Tile,
) -> Result<Tile, Diagnostic> {
    let mut part = Tile::default();
    for (dimension, &index) in map.results().iter().enumerate() {
        if let Some(counter) = index.as_dim() {
            part.push(tile.offsets[counter as usize], past_corner(rw, index, &tile.sizes, |_| true));
            continue;
        }
        let origin = index.evaluate(&List::from_elem(0, tile.sizes.len()), &[]);
        let origin = origin.filter(|_| shifts_evenly(rw, index, &tile.offsets)).ok_or_else(|| {
            op.error(rw, format!("has the index '{index}', which does not move forward evenly from tile to tile"))
        })?;
        let offset = affine::folded_apply(rw, map.with_results([(index - origin).simplify()]), &tile.offsets);
        let size = linear_extent(rw, index, &tile.sizes).unwrap_or_else(|| {
            if is_monotone(index) {
                return past_corner(rw, index, &tile.sizes, |_| true);
            }
            let whole = shaped::dim_size(rw, operand, dimension);
            sub(rw, whole, offset)
        });
        part.push(offset, size);
    }
    Ok(part)
}

//! `--affine-loop-coalescing`

use terrace_ir::{AffineExpr, Ir, Op, Rewriter, Value};

use super::nests::{has_bounds_from_outside, is_normalized, move_body, perfect_nest};
use crate::affine::analysis::is_never_negative;
use crate::affine::{AppliedMap, Extremum, For, Role, role};

pub(super) fn coalesce_nests(rw: &mut Rewriter, function: Op) {
    for op in function.walk(rw).filter_map(|op| op.cast::<For>(rw)).collect::<Vec<_>>() {
        if op.is_alive(rw) {
            rw.focus(op);
            rw.step("coalesce", |rw| coalesce_nest(rw, op));
        }
    }
}

/// Replaces the perfect nest of normalized loops at `op` with one loop. The insertion point must be at `op`.
pub fn coalesce_nest(rw: &mut Rewriter, op: For) -> Option<For> {
    let mut nest = perfect_nest(rw, op);
    nest.truncate(nest.iter().take_while(|&&inner| can_join(rw, inner, op)).count());
    (nest.len() > 1).then(|| coalesce(rw, &nest))
}

fn can_join(ir: &Ir, op: For, outermost: For) -> bool {
    let has_symbolic_size = op.upper_bound_operands(ir).iter().all(|&value| role(ir, value) == Some(Role::Symbol));
    is_normalized(ir, op) && op.result_count(ir) == 0 && has_symbolic_size && has_bounds_from_outside(ir, op, outermost)
}

fn apply(rw: &mut Rewriter, expr: AffineExpr, dim: Value, symbol: Value) -> Value {
    AppliedMap::from_parts(&[expr], &[dim], &[symbol]).create_apply(rw)
}

/// Creates the upper bound of `op`, raised to zero if `is_clamped`.
fn create_size(rw: &mut Rewriter, op: For, is_clamped: bool) -> Value {
    let bound = op.upper_bound(rw);
    let size = if bound.results().len() == 1 { bound.create_apply(rw) } else { Extremum::Min.create(rw, &bound) };
    let clamped = AppliedMap::from_parts(&[AffineExpr::symbol(0), 0.into()], &[], &[size]);
    if is_clamped { Extremum::Max.create(rw, &clamped) } else { size }
}

fn coalesce(rw: &mut Rewriter, nest: &[For]) -> For {
    let (dim, symbol, outermost) = (AffineExpr::dim(0), AffineExpr::symbol(0), nest[0]);
    // Two negative sizes would have a positive product, so only one may stay negative.
    let (mut sizes, mut total, mut may_be_negative) = (Vec::new(), None, false);
    for &op in nest {
        let is_doubtful = !is_never_negative(rw, *outermost, &op.upper_bound(rw));
        let size = create_size(rw, op, is_doubtful && std::mem::replace(&mut may_be_negative, true));
        total = Some(total.map_or(size, |outer| apply(rw, dim * symbol, outer, size)));
        sizes.push(size);
    }
    let joined =
        For::build(rw, &AppliedMap::constant(0), &AppliedMap::from_parts(&[symbol], &[], total.as_slice()), 1, &[]);
    rw.position_at_start(joined.body(rw));
    let mut rest = joined.induction_variable(rw);
    for (op, size) in nest.iter().zip(sizes).skip(1).rev() {
        let count = apply(rw, dim % symbol, rest, size);
        rw.replace_all_uses(op.induction_variable(rw), count);
        rest = apply(rw, dim.floor_div(symbol), rest, size);
    }
    rw.replace_all_uses(outermost.induction_variable(rw), rest);
    move_body(rw, nest[nest.len() - 1], joined);
    rw.erase(outermost);
    joined
}

//! Canonical forms of `scf.parallel`.

use terrace_interfaces::{LoopBounds, PatternSet};
use terrace_ir::{Block, Ir, List, Rewriter, Rewritten};

use crate::scf::{Parallel, Reduce, constant_trip_count, index_values};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(drop_trivial_dimensions);
    patterns.add(merge_nested_grids);
}

/// What a grid is once its dimensions of one point are gone.
pub(super) enum Grid {
    /// It has no points.
    Empty,
    /// It has one.
    Point,
    /// These dimensions remain, and are fewer than before.
    Smaller(List<LoopBounds>),
}

fn has_one_point(ir: &Ir, bounds: LoopBounds) -> bool {
    constant_trip_count(ir, bounds, false) == Some(1)
}

/// `None` if no dimension is known to have fewer than two points.
pub(super) fn without_trivial_dimensions(ir: &Ir, bounds: &[LoopBounds]) -> Option<Grid> {
    if bounds.iter().any(|&bounds| constant_trip_count(ir, bounds, false) == Some(0)) {
        return Some(Grid::Empty);
    }
    let kept: List<LoopBounds> = bounds.iter().copied().filter(|&bounds| !has_one_point(ir, bounds)).collect();
    if kept.is_empty() { Some(Grid::Point) } else { (kept.len() < bounds.len()).then_some(Grid::Smaller(kept)) }
}

/// Replaces the used induction variable of each dimension of one point with its lower bound.
pub(super) fn fix_trivial_counters(rw: &mut Rewriter, body: Block, bounds: &[LoopBounds]) -> Option<Rewritten> {
    let mut changed = None;
    for (counter, &bounds) in body.arguments(rw).into_iter().zip(bounds) {
        if !counter.is_unused(rw) && has_one_point(rw, bounds) {
            let lower = index_values(rw, [bounds.lower()])[0];
            changed = Some(rw.replace_all_uses(counter, lower));
        }
    }
    changed
}

/// Takes from `body` the induction variables of the dimensions of one point.
pub(super) fn erase_trivial_counters(rw: &mut Rewriter, body: Block, bounds: &[LoopBounds]) {
    fix_trivial_counters(rw, body, bounds);
    let is_trivial: List<bool> = bounds.iter().map(|&bounds| has_one_point(rw, bounds)).collect();
    rw.erase_arguments(body, |position| is_trivial.get(position) == Some(&true));
}

/// A dimension of one point goes. A loop with no points => its initial values; one with one point => its body.
fn drop_trivial_dimensions(op: Parallel, rw: &mut Rewriter) -> Option<Rewritten> {
    let bounds = op.bounds(rw);
    Some(match without_trivial_dimensions(rw, &bounds)? {
        Grid::Empty => rw.replace(op, op.init_vals(rw)),
        Grid::Point => op.replace_with_body(rw),
        Grid::Smaller(kept) => {
            erase_trivial_counters(rw, op.body(rw), &bounds);
            let new = Parallel::without_body(rw, &kept, &op.init_vals(rw));
            rw.move_blocks(op.region(rw), new.region(rw), None);
            rw.replace(op, new)
        }
    })
}

/// parallel (i) { parallel (j) { body } } => parallel (i, j) { body }, if the bounds of `j` do not depend on `i` and
/// nothing is reduced.
fn merge_nested_grids(op: Parallel, rw: &mut Rewriter) -> Option<Rewritten> {
    let outer_body = op.body(rw);
    let inner = outer_body.first_op(rw)?.cast::<Parallel>(rw)?;
    let is_rectangular = inner.iter_operands(rw).all(|bound| bound.parent_block(rw) != Some(outer_body));
    if !inner.next(rw)?.is::<Reduce>(rw) || !is_rectangular || op.result_count(rw) + inner.result_count(rw) > 0 {
        return None;
    }
    let merged = Parallel::without_body(rw, &[op.bounds(rw), inner.bounds(rw)].concat(), &[]);
    let body = inner.body(rw);
    rw.move_block(body, merged.region(rw), None);
    for (position, counter) in outer_body.arguments(rw).into_iter().enumerate() {
        let argument = rw.insert_argument(body, position, counter.ty(rw), counter.location(rw));
        rw.replace_all_uses(counter, argument);
    }
    Some(rw.replace(op, merged))
}

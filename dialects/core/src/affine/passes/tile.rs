//! `--affine-loop-tile`

use terrace_ir::{InsertionPoint, IntegerSet, Ir, Mapping, Op, Rewriter, Rewritten, TypedOp, Value};
use terrace_passes::{Options, Pass};

use super::nests::{
    has_bounds_from_outside, move_body, offset_from, ordered_touches, perfect_nest, remark, remark_dependence,
    trip_count_is_multiple,
};
use super::tile_sizes::TileSizes;
use crate::affine::analysis::{Dependence, find_conflict};
use crate::affine::{AppliedMap, For, If, Yield};

pub(super) fn pass(options: &mut Options) -> impl Pass + use<> {
    let sizes = TileSizes::new(options);
    let separates = options.get("separate", false, "Give full tiles loops of their own, with constant trip counts");
    super::infallible(move |rw: &mut Rewriter, function: Op| {
        for outermost in function.region(rw, 0).ops(rw).filter_map(|op| op.cast::<For>(rw)).collect::<Vec<_>>() {
            let nest = perfect_nest(rw, outermost);
            let sizes = sizes.choose(rw, &nest);
            if is_legal(rw, &nest, &sizes) {
                rw.focus(outermost);
                rw.step("tile", |rw| Some(tile(rw, &nest, &sizes, separates)));
            }
        }
    })
}

fn is_legal(ir: &Ir, nest: &[For], sizes: &[i64]) -> bool {
    let has_step = |(op, &size): (&For, &i64)| op.step(ir).checked_mul(size).is_some_and(|step| step > 0);
    if nest.iter().any(|op| op.result_count(ir) > 0) {
        remark(ir, nest[0], "not tiled: the nest carries values");
    } else if !nest.iter().all(|&op| has_bounds_from_outside(ir, op, nest[0])) {
        remark(ir, nest[0], "not tiled: the bounds of an inner loop change within the nest");
    } else if !nest.iter().zip(sizes).all(has_step) {
        remark(ir, nest[0], "not tiled: the step between tiles would not be a positive index");
    } else if let Some(pair) = reversed_pair(ir, nest, sizes) {
        remark_dependence(ir, nest[0], "tiling nest is invalid due to dependences", pair);
    } else {
        return true;
    }
    false
}

/// Two ops whose order matters, and which tiles would swap. That takes a step forward within a tile of one loop,
/// and a step back to another tile of a loop inside it.
fn reversed_pair(ir: &Ir, nest: &[For], sizes: &[i64]) -> Option<(Op, Op)> {
    let has_several_tiles = |&at: &usize| nest[at].trip_count(ir).is_none_or(|count| count > sizes[at] as u64);
    let crossings = |behind| (0..behind).filter(|&ahead| sizes[ahead] > 1).map(move |ahead| (ahead, behind));
    let crossings: Vec<_> = (0..nest.len()).filter(has_several_tiles).flat_map(crossings).collect();
    let counts: Vec<Value> = nest.iter().map(|op| op.induction_variable(ir)).collect();
    let touches = if crossings.is_empty() { Vec::new() } else { ordered_touches(ir, nest[0]) };
    find_conflict(&touches, &touches, |first, second| {
        let mut dependence = Dependence::new(ir, (first, *nest[0]), (second, *nest[0]));
        crossings.iter().any(|&(ahead, behind)| dependence.may_cross(&counts, ahead, behind))
    })
}

/// Creates a loop, and moves the insertion point into it.
fn open_loop(rw: &mut Rewriter, lower: &AppliedMap, upper: &AppliedMap, step: i64) -> For {
    let op = For::build(rw, lower, upper, step, &[]);
    rw.position_at_start(op.body(rw));
    op
}

/// Where the tile of `op` that starts at `start` ends. The first result is the end of a full tile.
fn tile_end(ir: &Ir, op: For, start: Value, size: i64) -> AppliedMap {
    if let Some(count) = op.trip_count(ir).filter(|&count| count < size as u64) {
        return offset_from(start, count as i64 * op.step(ir));
    }
    if trip_count_is_multiple(ir, op, size) {
        return offset_from(start, size * op.step(ir));
    }
    let both = op.upper_bound(ir).concat(&offset_from(start, size * op.step(ir)));
    let (limits, full) = both.results().split_at(both.results().len() - 1);
    both.with_results([full, limits].concat())
}

fn tile(rw: &mut Rewriter, nest: &[For], sizes: &[i64], separates: bool) -> Rewritten {
    let open_tiles = |(op, size): (&For, &i64)| {
        open_loop(rw, &op.lower_bound(rw), &op.upper_bound(rw), op.step(rw) * size).induction_variable(rw)
    };
    let starts: Vec<Value> = nest.iter().zip(sizes).map(open_tiles).collect();
    let mut points = Vec::new();
    for ((&op, &size), start) in nest.iter().zip(sizes).zip(starts) {
        let inner = open_loop(rw, &offset_from(start, 0), &tile_end(rw, op, start, size), op.step(rw));
        rw.replace_all_uses(op.induction_variable(rw), inner.induction_variable(rw));
        points.push(inner);
    }
    move_body(rw, nest[nest.len() - 1], points[points.len() - 1]);
    if separates {
        separate_full_tiles(rw, &points);
    }
    rw.erase(nest[0])
}

/// Puts the loops over the points of a tile under `if (the tile is full) { loops without limits } else { … }`.
fn separate_full_tiles(rw: &mut Rewriter, points: &[For]) {
    let room = |op: &For| {
        let end = op.upper_bound(rw);
        end.with_results(end.results()[1..].iter().map(|&limit| limit - end.results()[0]))
    };
    let rooms =
        points.iter().map(room).reduce(|all, next| all.concat(&next)).filter(|rooms| !rooms.results().is_empty());
    let (is_equality, rooms) =
        (rooms.is_none(), rooms.map_or(AppliedMap::constant(0), |rooms| rooms.simplified().canonical(rw)));
    rw.position_before(points[0]);
    let set = IntegerSet::from_map(rooms.map(), &vec![is_equality; rooms.results().len()]);
    let conditional = If::create(rw, &[], rooms.operands(), set);
    let [if_full, if_partial] = [0, 1].map(|position| {
        let block = rw.append_block(conditional.op().region(rw, position), &[]);
        InsertionPoint::Before(*rw.at(InsertionPoint::End(block), |rw| Yield::create(rw, &[])))
    });
    let copy = For::wrap(rw.at(if_full, |rw| rw.clone_op(points[0], &mut Mapping::new())));
    for op in perfect_nest(rw, copy).into_iter().take(points.len()) {
        let end = op.upper_bound(rw);
        op.set_upper_bound(rw, &end.with_results([end.results()[0]]).canonical(rw));
    }
    rw.move_op(points[0], if_partial);
}

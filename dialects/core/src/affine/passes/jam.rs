//! `--affine-loop-unroll-jam`

use terrace_interfaces::LoopLike;
use terrace_ir::{Block, InsertionPoint, Ir, List, Mapping, Op, Rewriter, Rewritten, TypedOp, Value};
use terrace_passes::{Options, Pass};

use super::nests::{
    has_bounds_from_outside, loops_inside_out, offset_from, ordered_touches, remark, remark_dependence,
};
use super::unroll::{split_off_remainder, unrolled_step};
use crate::affine::For;
use crate::affine::analysis::{Dependence, Direction, find_conflict};
use crate::affine::models::ForModel;

pub(super) fn pass(options: &mut Options) -> impl Pass + use<> {
    let factor = options.get("unroll-jam-factor", 4u32, "How many iterations of the outer loop run together");
    if factor == 0 {
        options.reject("option 'unroll-jam-factor' must be positive");
    }
    super::infallible(move |rw: &mut Rewriter, function: Op| {
        let first = function.regions(rw).first().and_then(|body| body.entry_block(rw)?.first_op(rw));
        if let Some(op) = first.and_then(|op| op.cast::<For>(rw)) {
            rw.focus(op);
            rw.step("unroll_and_jam", |rw| unroll_and_jam(rw, op, factor.into()));
        }
    })
}

/// Unrolls `op` and merges the copies of its inner loops, unless a dependence forbids that.
pub fn unroll_and_jam(rw: &mut Rewriter, op: For, factor: u64) -> Option<Rewritten> {
    if factor == 1 {
        return op.promote_single_iteration(rw);
    }
    let new_step = unrolled_step(rw, op, factor).filter(|_| is_legal(rw, op))?;
    split_off_remainder(rw, op, factor as i64);
    let count = op.induction_variable(rw);
    let mut jammer = Jammer { count: (!count.is_unused(rw)).then_some(count), step: op.step(rw), copies: Vec::new() };
    jammer.copies.resize_with(factor as usize - 1, Mapping::new);
    jammer.jam(rw, op.body(rw));
    op.set_step(rw, new_step);
    op.promote_single_iteration(rw).or(Some(Rewritten))
}

fn is_legal(ir: &Ir, op: For) -> bool {
    let touches = ordered_touches(ir, op);
    if op.result_count(ir) > 0 {
        remark(ir, op, "not unrolled and jammed: each iteration needs the values that the one before it carries");
    } else if !loops_inside_out(ir, *op).into_iter().all(|inner| has_bounds_from_outside(ir, inner, op)) {
        remark(ir, op, "not unrolled and jammed: the bounds of an inner loop change within the nest");
    } else if let Some(pair) = find_conflict(&touches, &touches, |first, second| is_reversed(ir, op, first, second)) {
        remark_dependence(ir, op, "not unrolled and jammed", pair);
    } else {
        return true;
    }
    false
}

/// The ops that hold `op`, from a child of `outer` down to the first that is not a loop.
fn path(ir: &Ir, outer: For, op: Op) -> List<Op> {
    let mut path: List<Op> = op.self_and_ancestors(ir).take_while(|&holder| holder != *outer).collect();
    path.reverse();
    path.truncate(path.iter().take_while(|holder| holder.is::<For>(ir)).count() + 1);
    path
}

/// Whether `second` in a later iteration of `outer` may come to run before `first` in an earlier one.
fn is_reversed(ir: &Ir, outer: For, first: Op, second: Op) -> bool {
    let (ours, theirs) = (path(ir, outer, first), path(ir, outer, second));
    let shared = ours.iter().zip(&theirs).take_while(|(ours, theirs)| ours == theirs && ours.is::<For>(ir)).count();
    let counts: List<Value> = ours[..shared].iter().map(|&inner| For::wrap(inner).induction_variable(ir)).collect();
    let (ours, theirs) = (ours[shared], theirs[shared]);
    let mut between = std::iter::successors(Some(theirs), |&op| op.next(ir).filter(|_| op != ours));
    let is_in_earlier_run = theirs.is_before(ir, ours) && between.any(|op| op.is::<For>(ir));
    let mut dependence = Dependence::new(ir, (first, *outer), (second, *outer));
    (0..shared + usize::from(is_in_earlier_run)).any(|depth| {
        let inner = counts.iter().take(depth + 1).enumerate();
        let inner =
            inner.map(|(at, &count)| (count, count, if at < depth { Direction::Same } else { Direction::Backward }));
        dependence.may_have(inner.chain([(
            outer.induction_variable(ir),
            outer.induction_variable(ir),
            Direction::Forward,
        )]))
    })
}

/// Repeats each run of ops between loops once for each further iteration.
struct Jammer {
    /// The induction variable, if it is used.
    count: Option<Value>,
    step: i64,
    copies: Vec<Mapping>,
}

impl Jammer {
    fn jam(&mut self, rw: &mut Rewriter, block: Block) {
        let ops: Vec<Op> = block.ops_without_terminator(rw).collect();
        let runs: Vec<&[Op]> = ops.chunk_by(|first, second| !first.is::<For>(rw) && !second.is::<For>(rw)).collect();
        for run in runs {
            match run[0].cast::<For>(rw) {
                Some(inner) if inner.result_count(rw) > 0 => self.jam_carrying(rw, inner),
                Some(inner) => self.jam(rw, inner.body(rw)),
                None => rw.at(InsertionPoint::after(rw, run[run.len() - 1]), |rw| self.repeat(rw, run)),
            }
        }
    }

    fn repeat(&mut self, rw: &mut Rewriter, run: &[Op]) {
        for (copy, mapping) in (1..).zip(&mut self.copies) {
            if let Some(count) = self.count {
                mapping.map(count, offset_from(count, copy * self.step).create_apply(rw));
            }
            run.iter().for_each(|&op| _ = rw.clone_op(op, mapping));
        }
    }

    /// What each copy has in place of `values`, which are used by `user`.
    fn counterparts(&mut self, rw: &mut Rewriter, user: Op, values: &[Value]) -> Vec<Value> {
        if self.count.is_some_and(|count| values.contains(&count)) {
            rw.at(InsertionPoint::Before(user), |rw| self.repeat(rw, &[]));
        }
        self.copies.iter().flat_map(|mapping| mapping.values(values)).collect()
    }

    /// Notes that `values` holds some originals, and then their counterparts in each copy.
    fn map_counterparts(&mut self, values: &[Value]) {
        let (originals, counterparts) = values.split_at(values.len() / (self.copies.len() + 1));
        for (mapping, counterparts) in self.copies.iter_mut().zip(counterparts.chunks(originals.len())) {
            mapping.map_all(originals, counterparts);
        }
    }

    /// An inner loop carries its values once for each copy.
    fn jam_carrying(&mut self, rw: &mut Rewriter, inner: For) {
        let (count, inits) = (inner.result_count(rw), self.counterparts(rw, *inner, &inner.inits(rw)));
        let widened = ForModel.add_carried_values(rw, *inner, &inits, &mut |_, added| added.into());
        let inner = For::wrap(widened.expect("an affine loop can carry more"));
        self.map_counterparts(&inner.iter_args(rw));
        self.map_counterparts(&inner.results(rw));
        self.jam(rw, inner.body(rw));
        let yielded = &inner.terminator(rw).operands(rw)[..count];
        let counterparts = self.counterparts(rw, inner.terminator(rw), yielded);
        rw.set_operands(inner.terminator(rw), &[yielded, &counterparts].concat());
    }
}

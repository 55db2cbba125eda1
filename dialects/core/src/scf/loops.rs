//! The loops as `LoopLike` ops.

use std::ops::Range;

use terrace_interfaces::{ConditionallySpeculatable, LoopBounds, LoopLike, constant_int, inline_region, rebuild_op};
use terrace_ir::{Block, InsertionPoint, Ir, List, Op, OpState, Rewriter, Rewritten, TypedOp, Use, Value, list};
use terrace_irdl::Natives;

use super::build::types_of;
use super::trip_count::grid_size;
use super::{For, Forall, Parallel, Reduce, While, index_values};
use crate::tensor;

type Next<'a> = &'a mut dyn FnMut(&mut Rewriter, &[Value]) -> List<Value>;

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn LoopLike>(For::NAME, &ForLoop);
    natives.model::<dyn ConditionallySpeculatable>(For::NAME, &ForLoop);
    natives.model::<dyn LoopLike>(While::NAME, &WhileLoop);
    natives.model::<dyn LoopLike>(Parallel::NAME, &ParallelLoop);
    natives.model::<dyn LoopLike>(Forall::NAME, &ForallLoop);
}

fn operand_uses(ir: &Ir, op: Op) -> List<Use> {
    (0..op.operand_count(ir)).map(|position| Use::new(op, position)).collect()
}

/// Gives `block` an argument like each of `values`.
pub(super) fn add_arguments_like(rw: &mut Rewriter, block: Block, values: &[Value]) -> List<Value> {
    values.iter().map(|value| rw.add_argument(block, value.ty(rw), value.location(rw))).collect()
}

pub(super) fn append_operands(rw: &mut Rewriter, op: Op, values: &[Value]) {
    rw.set_operands(op, &[&op.operands(rw), values].concat());
}

/// Replaces `op` with one that has `inits` as more operands, and one more result like each of `results`.
pub(super) fn widen(rw: &mut Rewriter, op: Op, inits: &[Value], results: &[Value]) -> Op {
    let mut state = OpState::like(rw, op);
    state.operands_mut().extend_from_slice(inits);
    state.result_types_mut().extend(types_of(rw, results));
    let new = rebuild_op(rw, op, state);
    rw.replace(op, &new.results(rw)[..op.result_count(rw)]);
    new
}

/// Lets `next` compute, from `arguments`, more operands for `terminator`.
fn yield_more(rw: &mut Rewriter, terminator: Op, arguments: &[Value], next: Next) {
    let yielded = rw.at(InsertionPoint::Before(terminator), |rw| next(rw, arguments));
    append_operands(rw, terminator, &yielded);
}

struct ForLoop;

impl LoopLike for ForLoop {
    fn induction_variables(&self, ir: &Ir, op: Op) -> List<Value> {
        list![For::wrap(op).induction_variable(ir)]
    }

    fn bounds(&self, ir: &Ir, op: Op) -> Option<List<LoopBounds>> {
        Some(list![For::wrap(op).bounds(ir)])
    }

    fn has_unsigned_bounds(&self, ir: &Ir, op: Op) -> bool {
        For::wrap(op).unsigned_cmp(ir)
    }

    fn trip_count(&self, ir: &Ir, op: Op) -> Option<u64> {
        For::wrap(op).trip_count(ir)
    }

    fn init_range(&self, ir: &Ir, op: Op) -> Range<usize> {
        For::CONTROL_OPERANDS..op.operand_count(ir)
    }

    fn iter_args(&self, ir: &Ir, op: Op) -> List<Value> {
        For::wrap(op).iter_args(ir)
    }

    fn yielded(&self, ir: &Ir, op: Op) -> Option<List<Use>> {
        Some(operand_uses(ir, For::wrap(op).terminator(ir)))
    }

    fn loop_results(&self, ir: &Ir, op: Op) -> Option<List<Value>> {
        Some(op.results(ir))
    }

    fn add_carried_values(&self, rw: &mut Rewriter, op: Op, inits: &[Value], next: Next) -> Option<Op> {
        let new = For::wrap(widen(rw, op, inits, inits));
        let arguments = add_arguments_like(rw, new.body(rw), inits);
        yield_more(rw, new.terminator(rw), &arguments, next);
        Some(*new)
    }

    fn promote_single_iteration(&self, rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
        For::wrap(op).promote_single_iteration(rw)
    }
}

impl ConditionallySpeculatable for ForLoop {
    /// With a step of 1 the counter cannot jump over the upper bound, so the loop ends.
    fn is_speculatable(&self, ir: &Ir, op: Op) -> bool {
        constant_int(ir, For::wrap(op).step(ir)) == Some(1)
    }
}

impl For {
    /// Replaces the loop with its body, if that runs exactly once.
    pub fn promote_single_iteration(self, rw: &mut Rewriter) -> Option<Rewritten> {
        (self.trip_count(rw)? == 1).then_some(())?;
        let mut arguments = self.init_args(rw);
        arguments.insert(0, self.lower_bound(rw));
        let results = inline_region(rw, self.region(rw), InsertionPoint::Before(*self), &arguments);
        Some(rw.replace(self, results))
    }
}

struct WhileLoop;

impl LoopLike for WhileLoop {
    fn init_range(&self, ir: &Ir, op: Op) -> Range<usize> {
        0..op.operand_count(ir)
    }

    fn iter_args(&self, ir: &Ir, op: Op) -> List<Value> {
        While::wrap(op).before(ir).arguments(ir)
    }

    fn yielded(&self, ir: &Ir, op: Op) -> Option<List<Use>> {
        Some(operand_uses(ir, While::wrap(op).yield_op(ir)))
    }

    /// The new values pass through the first region unchanged, and are the last results.
    fn add_carried_values(&self, rw: &mut Rewriter, op: Op, inits: &[Value], next: Next) -> Option<Op> {
        let new = While::wrap(widen(rw, op, inits, inits));
        let passed = add_arguments_like(rw, new.before_body(rw), inits);
        append_operands(rw, *new.condition_op(rw), &passed);
        let arguments = add_arguments_like(rw, new.after_body(rw), inits);
        yield_more(rw, new.yield_op(rw), &arguments, next);
        Some(*new)
    }
}

struct ParallelLoop;

impl LoopLike for ParallelLoop {
    fn induction_variables(&self, ir: &Ir, op: Op) -> List<Value> {
        op.region(ir, 0).arguments(ir)
    }

    fn bounds(&self, ir: &Ir, op: Op) -> Option<List<LoopBounds>> {
        Some(Parallel::wrap(op).bounds(ir))
    }

    fn trip_count(&self, ir: &Ir, op: Op) -> Option<u64> {
        grid_size(ir, &Parallel::wrap(op).bounds(ir))
    }

    fn promote_single_iteration(&self, rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
        (self.trip_count(rw, op)? == 1).then(|| Parallel::wrap(op).replace_with_body(rw))
    }
}

impl Parallel {
    /// Replaces the loop with its first iteration.
    pub(super) fn replace_with_body(self, rw: &mut Rewriter) -> Rewritten {
        let (counters, inits) = (self.lower_bound(rw), self.init_vals(rw));
        let results = self.inline_body(rw, InsertionPoint::Before(*self), &counters, &inits);
        rw.replace(self, results)
    }

    /// Moves the body to `point` as the iteration at `counters`. Returns `so_far` combined with what it reduces.
    pub(super) fn inline_body(
        self,
        rw: &mut Rewriter,
        point: InsertionPoint,
        counters: &[Value],
        so_far: &[Value],
    ) -> List<Value> {
        let reduce = self.terminator(rw);
        rw.inline_block(self.body(rw), point, counters);
        reduce.dissolve(rw, so_far)
    }
}

impl Reduce {
    /// Replaces the op with its regions, which combine `so_far` with its operands.
    fn dissolve(self, rw: &mut Rewriter, so_far: &[Value]) -> List<Value> {
        let mut combined = List::new();
        for (number, region) in self.reductions(rw).into_iter().enumerate() {
            let pair = [so_far[number], self.operand(rw, number)];
            combined.extend(inline_region(rw, region, InsertionPoint::Before(*self), &pair));
        }
        rw.erase(self);
        combined
    }
}

struct ForallLoop;

impl LoopLike for ForallLoop {
    fn induction_variables(&self, ir: &Ir, op: Op) -> List<Value> {
        Forall::wrap(op).induction_variables(ir)
    }

    fn bounds(&self, ir: &Ir, op: Op) -> Option<List<LoopBounds>> {
        Some(Forall::wrap(op).bounds(ir))
    }

    fn trip_count(&self, ir: &Ir, op: Op) -> Option<u64> {
        grid_size(ir, &Forall::wrap(op).bounds(ir))
    }

    fn init_range(&self, ir: &Ir, op: Op) -> Range<usize> {
        op.operand_count(ir) - op.result_count(ir)..op.operand_count(ir)
    }

    fn iter_args(&self, ir: &Ir, op: Op) -> List<Value> {
        Forall::wrap(op).shared_outputs(ir)
    }

    fn promote_single_iteration(&self, rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
        let forall = Forall::wrap(op);
        (self.trip_count(rw, op)? == 1 && forall.writes_only_slices(rw)).then(|| forall.replace_with_body(rw))
    }
}

impl Forall {
    /// Replaces the loop with its first iteration.
    pub(super) fn replace_with_body(self, rw: &mut Rewriter) -> Rewritten {
        let results = rw.at(InsertionPoint::Before(*self), |rw| {
            let counters = index_values(rw, self.bounds(rw).iter().map(|bounds| bounds.lower()));
            self.inline_body(rw, &counters, &self.outputs(rw))
        });
        rw.replace(self, results)
    }

    /// Moves the body to the insertion point as the iteration at `counters`. Returns `outputs` after its writes.
    pub(super) fn inline_body(self, rw: &mut Rewriter, counters: &[Value], outputs: &[Value]) -> List<Value> {
        let terminator = self.terminator(rw);
        let written =
            |write: Op| (write, tensor::ParallelInsertSlice::wrap(write).dest(rw).position(rw) - counters.len());
        let writes: Vec<(Op, usize)> = terminator.body(rw).ops(rw).map(written).collect();
        let point = rw.insertion_point().expect("the body has a place to go");
        rw.inline_block(self.body(rw), point, &[counters, outputs].concat());
        let mut results = List::from_slice(outputs);
        for (write, output) in writes {
            results[output] = insert_in_sequence(rw, write, results[output]);
        }
        rw.erase(terminator);
        results
    }
}

/// Creates the `tensor.insert_slice` that does to `destination` what the parallel `write` does.
fn insert_in_sequence(rw: &mut Rewriter, write: Op, destination: Value) -> Value {
    let mut state = OpState::new(tensor::InsertSlice::definition());
    write.attributes(rw).into_iter().for_each(|(name, value)| state.set_attribute(&name, value));
    state.set_location(write.location(rw));
    state.set_operands(write.operands(rw));
    state.operands_mut()[1] = destination;
    state.result_types_mut().push(destination.ty(rw));
    rw.create(&state).result(rw, 0)
}

//! The loops of scf. A loop writes to the buffers that it is given, and its body has them to itself.

use terrace_dialects_core::scf;
use terrace_interfaces::{LoopLike, rebuild_op};
use terrace_ir::{
    Block, Diagnostic, InsertionPoint, Ir, List, Op, OpState, Region, Rewriter, Type, TypedOp, Use, Value,
};

use super::Models;
use super::destination::{tied_result, tied_type};
use crate::one_shot::interface::{owner, tensor_operands};
use crate::one_shot::{Alias, Analysis, BufferTypes, Bufferizable, Bufferizer, Facts};

pub(super) const MODELS: Models = &[(scf::For::NAME, &For), (scf::While::NAME, &While), (scf::Forall::NAME, &Forall)];

pub(super) fn is_loop(ir: &Ir, op: Op) -> bool {
    op.is::<scf::For>(ir) || op.is::<scf::While>(ir)
}

/// The values that get the trailing operands of a terminator.
pub(super) fn receivers(ir: &Ir, terminator: Op) -> List<Value> {
    let Some(parent) = terminator.parent_op(ir) else { return List::new() };
    match parent.cast::<scf::While>(ir).filter(|_| terminator.is::<scf::Yield>(ir)) {
        Some(repeated) => repeated.before_body(ir).arguments(ir),
        None => parent.results(ir),
    }
}

/// The tensors that the terminator of `block` passes on, each with its position among all `count` that it passes.
fn passed_tensors(ir: &Ir, block: Block, count: usize) -> impl Iterator<Item = (usize, Use)> {
    let operands = block.last_op(ir).into_iter().flat_map(move |terminator| tensor_operands(ir, terminator));
    operands.map(move |operand| (operand.position() + count - operand.op().operand_count(ir), operand))
}

/// Fails if `operand` passes on another buffer than the loop was given, unless the options allow that.
fn require_same_buffer(facts: &Facts, operand: Use, is_same: bool) -> Result<(), Diagnostic> {
    if is_same || facts.options().allows_new_buffers_from_loops {
        return Ok(());
    }
    let problem = "in another buffer than its loop argument, which needs 'allow-return-allocs-from-loops'";
    Err(operand.op().error(facts.ir(), format!("passes on operand #{} {problem}", operand.position())))
}

/// Those of `passed` whose buffers the next iteration would not have to itself. `is_own` tells which values that are not
/// made in `block` the one at some position may share a buffer with.
fn shared_buffers(
    analysis: &Analysis,
    block: Block,
    passed: impl Iterator<Item = (usize, Use)>,
    is_own: impl Fn(usize, Value) -> bool,
) -> List<Use> {
    let (ir, mut kept, mut shared) = (analysis.facts().ir(), List::<Value>::new(), List::new());
    let is_made_inside = |value: Value| block.ancestor_of(ir, owner(ir, value)).is_some();
    for (position, operand) in passed {
        let value = operand.value(ir);
        if analysis.is_writable(value)
            && analysis.aliases(value).all(|alias| is_made_inside(alias) || is_own(position, alias))
            && !kept.iter().any(|&other| analysis.may_alias(value, other))
        {
            kept.push(value);
        } else {
            shared.push(operand);
        }
    }
    shared
}

struct For;

impl For {
    /// The loop, and the position of an initial value among those.
    fn carried(operand: Use) -> (scf::For, usize) {
        (scf::For::wrap(operand.op()), operand.position() - scf::For::CONTROL_OPERANDS)
    }

    fn keeps_buffer(facts: &Facts, op: scf::For, position: usize) -> bool {
        let ir = facts.ir();
        facts.are_equivalent(op.body(ir).argument(ir, position + 1), op.terminator(ir).operand(ir, position))
    }
}

impl Bufferizable for For {
    fn reads(&self, facts: &Facts, operand: Use) -> bool {
        let (ir, (op, position)) = (facts.ir(), Self::carried(operand));
        let trips = op.interface::<dyn LoopLike>(ir).and_then(|model| model.trip_count(ir, *op));
        trips.is_none_or(|trips| trips == 0) || facts.is_read(op.body(ir).argument(ir, position + 1))
    }

    fn writes(&self, _: &Facts, _: Use) -> bool {
        true
    }

    fn aliases(&self, facts: &Facts, operand: Use) -> List<Alias> {
        let (op, position) = Self::carried(operand);
        let result = (*op).result(facts.ir(), position);
        [if Self::keeps_buffer(facts, op, position) { Alias::same(result) } else { Alias::unknown(result) }]
            .into_iter()
            .collect()
    }

    fn further_copies(&self, analysis: &Analysis, op: Op) -> Result<List<Use>, Diagnostic> {
        let (facts, ir, op) = (analysis.facts(), analysis.facts().ir(), scf::For::wrap(op));
        let passed = || passed_tensors(ir, op.body(ir), op.result_count(ir));
        passed().try_for_each(|(position, operand)| {
            require_same_buffer(facts, operand, Self::keeps_buffer(facts, op, position))
        })?;
        Ok(shared_buffers(analysis, op.body(ir), passed(), |position, alias| {
            alias == op.body(ir).argument(ir, position + 1)
        }))
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        let op = scf::For::wrap(owner(ir, value));
        let position = value.position(ir) - usize::from(value.defining_op(ir).is_none());
        types.merged(
            ir,
            [op.operand(ir, position + scf::For::CONTROL_OPERANDS), op.terminator(ir).operand(ir, position)],
        )
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        buffers.pass_to(rw, op, scf::For::CONTROL_OPERANDS..op.operand_count(rw), &op.results(rw))?;
        buffers.retype(rw, op)
    }
}

struct While;

impl While {
    /// Whether `block` passes on at `position` the buffer that it gets there.
    fn keeps_buffer(facts: &Facts, block: Block, position: usize) -> bool {
        let ir = facts.ir();
        let passed = block
            .last_op(ir)
            .and_then(|last| last.iter_operands(ir).nth(position + usize::from(last.is::<scf::Condition>(ir))));
        passed
            .zip(block.arguments(ir).get(position))
            .is_some_and(|(passed, &given)| facts.are_equivalent(passed, given))
    }

    fn always_keeps_buffer(facts: &Facts, op: scf::While, position: usize) -> bool {
        [op.before_body(facts.ir()), op.after_body(facts.ir())]
            .iter()
            .all(|&block| Self::keeps_buffer(facts, block, position))
    }
}

impl Bufferizable for While {
    fn writes(&self, _: &Facts, _: Use) -> bool {
        true
    }

    fn aliases(&self, facts: &Facts, operand: Use) -> List<Alias> {
        let (ir, op, position) = (facts.ir(), scf::While::wrap(operand.op()), operand.position());
        let result = op.iter_results(ir).nth(position).filter(|result| result.ty(ir).is_tensor());
        let alias = if Self::always_keeps_buffer(facts, op, position) { Alias::same } else { Alias::unknown };
        result.into_iter().map(alias).collect()
    }

    fn further_copies(&self, analysis: &Analysis, op: Op) -> Result<List<Use>, Diagnostic> {
        let (facts, ir, op) = (analysis.facts(), analysis.facts().ir(), scf::While::wrap(op));
        let (before, after) = (op.before_body(ir), op.after_body(ir));
        for (block, count) in [(before, op.result_count(ir)), (after, op.operand_count(ir))] {
            for (position, operand) in passed_tensors(ir, block, count) {
                require_same_buffer(facts, operand, Self::keeps_buffer(facts, block, position))?;
            }
        }
        let moved = passed_tensors(ir, before, op.result_count(ir))
            .filter(|&(position, _)| !Self::always_keeps_buffer(facts, op, position));
        let written = passed_tensors(ir, after, op.operand_count(ir));
        let mut copies = shared_buffers(analysis, after, written, |_, alias| alias.defining_block(ir) == Some(after));
        if !before.arguments(ir).iter().any(|&argument| argument.ty(ir).is_tensor() && analysis.is_written(argument)) {
            copies.clear();
        }
        Ok(moved.map(|(_, operand)| operand).chain(copies).collect())
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        let (op, position) = (scf::While::wrap(owner(ir, value)), value.position(ir));
        if value.defining_block(ir) == Some(op.before_body(ir)) {
            return types.merged(ir, [op.operand(ir, position), op.yield_op(ir).operand(ir, position)]);
        }
        types.of(ir, op.condition_op(ir).operand(ir, position + 1))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let arguments = scf::While::wrap(op).before_body(rw).arguments(rw);
        buffers.pass_to(rw, op, 0..arguments.len(), &arguments)?;
        buffers.retype(rw, op)
    }
}

struct Forall;

impl Bufferizable for Forall {
    fn writes(&self, _: &Facts, _: Use) -> bool {
        true
    }

    fn aliases(&self, facts: &Facts, operand: Use) -> List<Alias> {
        tied_result(facts.ir(), operand).into_iter().map(Alias::same).collect()
    }

    fn is_repetitive(&self, ir: &Ir, op: Op, _: Region) -> bool {
        self.is_parallel(ir, op)
    }

    fn is_parallel(&self, ir: &Ir, op: Op) -> bool {
        scf::Forall::wrap(op).bounds(ir).iter().any(|bounds| match bounds.parts().map(|bound| bound.constant_int(ir)) {
            [Some(lower), Some(upper), Some(step)] => lower.saturating_add(step) < upper,
            _ => true,
        })
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        let op = scf::Forall::wrap(owner(ir, value));
        let result = || (*op).result(ir, value.position(ir) - op.rank(ir));
        tied_type(ir, types, if value.defining_op(ir).is_some() { value } else { result() })
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let forall = scf::Forall::wrap(op);
        let (body, rank) = (forall.body(rw), forall.rank(rw));
        let outputs = forall.outputs(rw).into_iter().map(|output| buffers.buffer(rw, output));
        let outputs: List<Value> = outputs.collect::<Result<_, _>>()?;
        let start = InsertionPoint::start(rw, body);
        for (shared, &output) in forall.shared_outputs(rw).into_iter().zip(&outputs) {
            let tensor = rw.at(start, |rw| buffers.tensor(rw, output, shared.ty(rw)));
            rw.replace_all_uses(shared, tensor);
        }
        rw.erase_arguments(body, |position| position >= rank);
        let mut state = OpState::like(rw, op);
        let [lower, upper, step] = [0, 1, 2].map(|group| op.operand_group(rw, group));
        state.set_operand_groups(&[&lower, &upper, &step, &[]]);
        state.result_types_mut().clear();
        rebuild_op(rw, op, state);
        buffers.replace(rw, op, &outputs)
    }
}

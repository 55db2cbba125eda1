//! Branches, and the ops that run at most one of their regions, once.

use terrace_dialects_base::cf;
use terrace_dialects_core::scf;
use terrace_interfaces::Branch;
use terrace_ir::{Diagnostic, Ir, List, Op, Rewriter, Trait, Type, TypedOp, Use, Value};

use super::Models;
use super::loops::{is_loop, receivers};
use crate::one_shot::interface::tensor_operands;
use crate::one_shot::{Alias, BufferTypes, Bufferizable, Bufferizer, Facts};

pub(super) const MODELS: Models = &[
    (scf::If::NAME, &Choice),
    (scf::IndexSwitch::NAME, &Choice),
    (scf::ExecuteRegion::NAME, &Choice),
    (scf::Yield::NAME, &Yield),
    (scf::Condition::NAME, &Yield),
    (cf::Branch::NAME, &Jump),
    (cf::CondBranch::NAME, &Jump),
    (cf::Switch::NAME, &Jump),
];

/// The tensors that leave the regions of `op`.
pub(super) fn yielded_operands(ir: &Ir, op: Op) -> List<Use> {
    let blocks = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir));
    let exits = blocks.filter_map(|block| block.last_op(ir)).filter(|last| last.has_trait(ir, Trait::ReturnLike));
    exits.flat_map(|exit| tensor_operands(ir, exit)).collect()
}

/// A buffer type for all that branches pass to a block argument.
pub(super) fn branched_type(ir: &Ir, types: &BufferTypes, argument: Value) -> Option<Type> {
    let block = argument.defining_block(ir)?;
    let passed = block.uses(ir).filter_map(|edge| {
        let forwarded = edge.op().interface::<dyn Branch>(ir)?.forwarded(ir, edge.op(), edge.position());
        forwarded.get(argument.position(ir)).copied()
    });
    types.merged(ir, passed).or_else(|| types.allocated(argument.ty(ir)).filter(|_| block.uses(ir).next().is_none()))
}

struct Choice;

impl Bufferizable for Choice {
    fn alias_candidates(&self, facts: &Facts, op: Op) -> List<Use> {
        yielded_operands(facts.ir(), op)
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        let Some(op) = value.defining_op(ir) else { return branched_type(ir, types, value) };
        let yielded = yielded_operands(ir, op).into_iter().filter(|operand| operand.position() == value.position(ir));
        types.merged(ir, yielded.map(|operand| operand.value(ir)))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        buffers.retype(rw, op)
    }
}

/// A terminator that passes its operands to its parent.
pub(super) struct Yield;

impl Bufferizable for Yield {
    fn aliases(&self, facts: &Facts, operand: Use) -> List<Alias> {
        let ir = facts.ir();
        let parent = operand.op().parent_op(ir).filter(|&parent| !is_loop(ir, parent));
        let result = parent.and_then(|parent| parent.iter_results(ir).nth(operand.position()));
        result.into_iter().map(Alias::candidate).collect()
    }

    fn must_stay_in_place(&self, _: &Facts, _: Use) -> bool {
        true
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let receivers = receivers(rw, op);
        if receivers.iter().any(|receiver| receiver.ty(rw).is_tensor()) {
            return Ok(());
        }
        let count = op.operand_count(rw);
        buffers.pass_to(rw, op, count - receivers.len().min(count)..count, &receivers)
    }
}

struct Jump;

/// The block argument that each operand of a branch goes to.
fn targets(ir: &Ir, op: Op) -> impl Iterator<Item = (usize, Value)> {
    let branch = op.interface::<dyn Branch>(ir).expect("this model is only given to branches");
    (0..op.successor_count(ir))
        .flat_map(move |edge| branch.forwarded_range(ir, op, edge).zip(op.successor(ir, edge).arguments(ir)))
}

impl Bufferizable for Jump {
    fn reads(&self, _: &Facts, _: Use) -> bool {
        false
    }

    fn aliases(&self, facts: &Facts, operand: Use) -> List<Alias> {
        let target = targets(facts.ir(), operand.op()).find(|&(position, _)| position == operand.position());
        target.into_iter().map(|(_, argument)| Alias::candidate(argument)).collect()
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let retyped: Vec<_> = targets(rw, op).filter(|(_, argument)| !argument.ty(rw).is_tensor()).collect();
        retyped
            .into_iter()
            .try_for_each(|(position, argument)| buffers.pass_to(rw, op, position..position + 1, &[argument]))
    }
}

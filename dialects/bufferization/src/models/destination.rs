//! Ops that are given their destinations, and that work on buffers as they do on tensors.

use terrace_interfaces::{DestinationStyle, IteratorType, Structured, rebuild_op};
use terrace_ir::{AffineMap, Arity, Diagnostic, Ir, List, Op, OpState, Rewriter, Type, Use, Value};

use super::Models;
use crate::one_shot::{Alias, BufferTypes, Bufferizable, Bufferizer, Facts};

pub(super) const MODELS: Models = &[("linalg.softmax", &Destinations { are_read: false })];

/// The result that is the new version of `operand`.
pub(super) fn tied_result(ir: &Ir, operand: Use) -> Option<Value> {
    operand.op().interface::<dyn DestinationStyle>(ir)?.tied_result(ir, operand.op(), operand.position())
}

/// The type of the buffer of the destination that `result` is a new version of.
pub(super) fn tied_type(ir: &Ir, types: &BufferTypes, result: Value) -> Option<Type> {
    let op = result.defining_op(ir)?;
    types.of(ir, op.interface::<dyn DestinationStyle>(ir)?.tied_init(ir, op, result).value(ir))
}

/// Gives `op` buffers in place of tensors, and no results for them.
pub(super) fn move_to_buffers(rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
    let mut required = op.def(rw).results().iter().enumerate().filter(|(_, group)| group.arity() == Arity::One);
    if required.any(|(group, _)| op.result_group(rw, group)[0].ty(rw).is_tensor()) {
        return Err(op.error(rw, "has no form on buffers, so it must be decomposed before it is bufferized"));
    }
    let mut state = OpState::like(rw, op);
    state.set_operands(buffers.operands(rw, op)?);
    state.result_types_mut().retain(|ty| !ty.is_tensor());
    let updated = (0..op.operand_count(rw)).filter(|&position| {
        op.operand(rw, position).ty(rw).is_tensor() && tied_result(rw, Use::new(op, position)).is_some()
    });
    let mut destinations = updated.map(|position| state.operands()[position]).collect::<List<_>>().into_iter();
    let mut others = rebuild_op(rw, op, state).results(rw).into_iter();
    let replacement = |ty: Type| if ty.is_tensor() { destinations.next() } else { others.next() };
    let results: Option<List<Value>> = op.result_types(rw).into_iter().map(replacement).collect();
    let results = results.ok_or_else(|| op.error(rw, "has a tensor result that is tied to no destination"))?;
    buffers.replace(rw, op, &results)
}

/// The methods of a model that writes each result to the buffer of its destination.
macro_rules! writes_destinations {
    () => {
        fn writes(&self, facts: &Facts, operand: Use) -> bool {
            $crate::models::destination::tied_result(facts.ir(), operand).is_some()
        }

        fn aliases(&self, facts: &Facts, operand: Use) -> List<Alias> {
            $crate::models::destination::tied_result(facts.ir(), operand).into_iter().map(Alias::same).collect()
        }

        fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
            $crate::models::destination::tied_type(ir, types, value)
        }
    };
}
pub(super) use writes_destinations;

/// The default for an op with [`DestinationStyle`].
pub(crate) struct Destinations {
    are_read: bool,
}

impl Destinations {
    /// The old elements of the destinations matter.
    pub const UPDATED: Self = Self { are_read: true };
}

impl Bufferizable for Destinations {
    writes_destinations!();

    fn reads(&self, facts: &Facts, operand: Use) -> bool {
        self.are_read || !self.writes(facts, operand)
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        move_to_buffers(rw, buffers, op)
    }
}

/// The default for an op with [`Structured`].
pub(crate) struct LoopNest;

fn nest(ir: &Ir, op: Op) -> &'static dyn Structured {
    op.interface::<dyn Structured>(ir).expect("this model is only given to structured ops")
}

/// Whether every loop indexes one dimension, and every dimension is indexed by one loop.
fn covers_once(map: AffineMap) -> bool {
    let mut loops: List<_> = map.results().iter().map(|index| index.as_dim()).collect();
    loops.sort_unstable();
    loops.into_iter().eq((0..map.dim_count()).map(Some))
}

impl Bufferizable for LoopNest {
    writes_destinations!();

    /// A destination that the body ignores still shows through where the loops leave elements out.
    fn reads(&self, facts: &Facts, operand: Use) -> bool {
        let (ir, op, position) = (facts.ir(), operand.op(), operand.position());
        !nest(ir, op).body(ir, op).argument(ir, position).is_unused(ir)
            || self.writes(facts, operand) && !covers_once(nest(ir, op).indexing_maps(ir, op)[position])
    }

    fn is_elementwise(&self, facts: &Facts, read: Use, write: Use) -> bool {
        let (ir, op) = (facts.ir(), read.op());
        let maps = nest(ir, op).indexing_maps(ir, op);
        nest(ir, op).iterator_types(ir, op).iter().all(|&kind| kind == IteratorType::Parallel)
            && maps[read.position()] == maps[write.position()]
            && covers_once(maps[write.position()])
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        move_to_buffers(rw, buffers, op)
    }
}

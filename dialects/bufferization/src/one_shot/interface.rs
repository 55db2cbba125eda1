//! All that bufferization knows about an op.

use terrace_interfaces::{DestinationStyle, Function, RegionBranch, Structured, is_repetitive};
use terrace_ir::{Diagnostic, Ir, List, Op, Region, Rewriter, Trait, Type, Use, Value, interface};

use super::{Analysis, BufferTypes, Bufferizer, Facts, OneShotOptions};
use crate::models::destination::{Destinations, LoopNest};

/// A value that shares the buffer of an operand, if that operand stays in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alias {
    pub(crate) value: Value,
    pub(crate) is_whole: bool,
    pub(crate) is_certain: bool,
}

impl Alias {
    /// `value` is that very buffer.
    pub fn same(value: Value) -> Self {
        Self { value, is_whole: true, is_certain: true }
    }

    /// `value` is a part of the buffer.
    pub fn part(value: Value) -> Self {
        Self { value, is_whole: false, is_certain: true }
    }

    /// `value` is either that very buffer or another.
    pub fn candidate(value: Value) -> Self {
        Self { value, is_whole: true, is_certain: false }
    }

    /// `value` may overlap the buffer in any way.
    pub fn unknown(value: Value) -> Self {
        Self { value, is_whole: false, is_certain: false }
    }

    /// The result or block argument.
    pub fn value(&self) -> Value {
        self.value
    }

    /// Whether it is then the whole buffer, rather than possibly a part.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Whether it is sure to be that operand's buffer, rather than one of several.
    pub fn is_certain(&self) -> bool {
        self.is_certain
    }
}

/// An op on tensors that can become ops on buffers. The questions are asked about tensors only, and the defaults
/// describe an op that reads its operands and puts each result in a new buffer. An op with [`DestinationStyle`] needs no
/// model of its own.
pub trait Bufferizable: Send + Sync {
    /// Whether the op depends on the elements of `operand`.
    fn reads(&self, _facts: &Facts, _operand: Use) -> bool {
        true
    }

    /// Whether it changes the buffer of `operand`.
    fn writes(&self, _facts: &Facts, _operand: Use) -> bool {
        false
    }

    /// The values that may share the buffer of `operand`.
    fn aliases(&self, _facts: &Facts, _operand: Use) -> List<Alias> {
        List::new()
    }

    /// The operands, of `op` or of its terminators, whose [`aliases`](Self::aliases) may include its results.
    fn alias_candidates(&self, facts: &Facts, op: Op) -> List<Use> {
        tensor_operands(facts.ir(), op).collect()
    }

    /// Whether the op gives `result` its elements, if that does not follow from the writes and aliases.
    fn defines(&self, _facts: &Facts, _result: Value) -> Option<bool> {
        None
    }

    /// Pairs of results that may share a buffer, even if no operand does.
    fn shared_results(&self, _facts: &Facts, _op: Op) -> Vec<[Value; 2]> {
        Vec::new()
    }

    /// Whether the buffer of a result or block argument may be written.
    fn is_writable(&self, _facts: &Facts, _value: Value) -> bool {
        true
    }

    /// Whether a copy of `operand` would not do.
    fn must_stay_in_place(&self, _facts: &Facts, _operand: Use) -> bool {
        false
    }

    /// Whether each element of `read` is read only before the element of `write` at the same indices is written.
    fn is_elementwise(&self, _facts: &Facts, _read: Use, _write: Use) -> bool {
        false
    }

    /// Whether `read`, an operand of this op, is unharmed by `write` for some other reason.
    fn tolerates(&self, _facts: &Facts, _read: Use, _write: Use) -> bool {
        false
    }

    /// Whether a region may run more than once each time the op does.
    fn is_repetitive(&self, ir: &Ir, op: Op, region: Region) -> bool {
        may_repeat(ir, op, region)
    }

    /// Whether those runs may be at the same time.
    fn is_parallel(&self, _ir: &Ir, _op: Op) -> bool {
        false
    }

    /// After the analysis: further operands that must be copied, or why the op cannot be bufferized.
    fn further_copies(&self, _analysis: &Analysis, _op: Op) -> Result<List<Use>, Diagnostic> {
        Ok(List::new())
    }

    /// The type of the buffer of a result or block argument. `None` if it follows from types that are not known yet.
    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        types.allocated(value.ty(ir))
    }

    /// Rewrites `op`, before the ops in its regions. Every operand is in place by now.
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic>;
}
interface!(Bufferizable);

/// The model of `op`, unless it has none or the options leave it out.
pub(crate) fn model_of(ir: &Ir, options: &OneShotOptions, op: Op) -> Option<&'static dyn Bufferizable> {
    let default = || -> Option<&'static dyn Bufferizable> {
        op.interface::<dyn DestinationStyle>(ir)?;
        Some(if op.interface::<dyn Structured>(ir).is_some() { &LoopNest } else { &Destinations::UPDATED })
    };
    op.interface::<dyn Bufferizable>(ir).or_else(default).filter(|_| options.includes(ir, op))
}

/// Whether `region` of `op` may run repeatedly, as far as the standard interfaces tell.
pub(crate) fn may_repeat(ir: &Ir, op: Op, region: Region) -> bool {
    match op.interface::<dyn RegionBranch>(ir) {
        Some(_) => is_repetitive(ir, region),
        None => op.interface::<dyn Function>(ir).is_none() && !op.has_trait(ir, Trait::Terminator),
    }
}

/// The operands of `op` that are tensors.
pub(crate) fn tensor_operands(ir: &Ir, op: Op) -> impl Iterator<Item = Use> {
    let operands = op.iter_operands(ir).enumerate();
    operands.filter(|(_, value)| value.ty(ir).is_tensor()).map(move |(position, _)| Use::new(op, position))
}

/// The block arguments and then the results of `op` that are tensors.
pub(crate) fn defined_tensors(ir: &Ir, op: Op) -> List<Value> {
    let blocks = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir));
    let values = blocks.flat_map(|block| block.arguments(ir)).chain(op.iter_results(ir));
    values.filter(|value| value.ty(ir).is_tensor()).collect()
}

/// The op that has `value` as a result or as an argument of one of its blocks.
pub(crate) fn owner(ir: &Ir, value: Value) -> Op {
    value.defining_op(ir).or_else(|| value.defining_block(ir)?.parent_op(ir)).expect("the value is in an op")
}

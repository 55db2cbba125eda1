//! Branches, effects and bytecode.

use std::ops::Range;

use terrace_bytecode::{Inline, InlineProperties, OpBytecode};
use terrace_interfaces::{Branch, Effect, EffectKind, MemoryEffects};
use terrace_ir::{
    ApInt, Attribute, BlobOwner, Block, DenseElements, Ir, List, Op, OpState, Rewriter, Type, TypedOp, Value,
};
use terrace_irdl::Natives;

use super::{Add, GetElementPtr, Indirectbr, Load, Mul, Shl, Store, Sub, Switch, Trunc};

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn Branch>(Switch::NAME, &SWITCH);
    natives.model::<dyn Branch>(Indirectbr::NAME, &INDIRECT);
    natives.model::<dyn MemoryEffects>(Load::NAME, &Access(EffectKind::Read, 0));
    natives.model::<dyn MemoryEffects>(Store::NAME, &Access(EffectKind::Write, 1));
    for name in [Add::NAME, Sub::NAME, Mul::NAME, Shl::NAME, Trunc::NAME] {
        natives.model::<dyn OpBytecode>(name, &const { InlineProperties::new(&[("overflowFlags", Inline::I32)]) });
    }
    natives.model::<dyn OpBytecode>(
        GetElementPtr::NAME,
        &const { InlineProperties::new(&[("noWrapFlags", Inline::I32)]) },
    );
}

/// A successor, and the values for its arguments.
#[doc(hidden)]
pub type Edge = (Block, List<Value>);

/// The operands of `edges` one after another, how many each has, and the blocks.
pub(super) fn flatten(edges: &[Edge]) -> (List<Value>, List<i32>, List<Block>) {
    (
        edges.iter().flat_map(|edge| edge.1.iter().copied()).collect(),
        edges.iter().map(|edge| edge.1.len() as i32).collect(),
        edges.iter().map(|edge| edge.0).collect(),
    )
}

impl Switch {
    /// The parts of a switch on `value` of type `ty`, which goes along one of `edges` for each of `cases`.
    pub fn with_cases(
        (value, ty): (Value, Type),
        default: &Edge,
        cases: Vec<ApInt>,
        edges: &[Edge],
        blobs: &BlobOwner,
    ) -> OpState {
        let (operands, counts, targets) = flatten(edges);
        let mut state = Self::state(value, &default.1, &operands, &counts, default.0, &targets);
        if !cases.is_empty() {
            let values = DenseElements::from_ints(Type::vector(&[cases.len() as i64], ty), cases, blobs);
            state.set_attribute("case_values", values.into());
        }
        state
    }

    /// The value of each case.
    pub fn cases(self, ir: &Ir) -> Vec<ApInt> {
        self.case_values(ir).and_then(|values| values.as_dense()?.ints()).into_iter().flatten().collect()
    }
}

/// A terminator whose last operand group is divided among a list of successors.
pub(super) struct Segmented {
    /// How many successors come before the list, each with an operand group of its own.
    pub fixed: usize,
    /// The property that holds how many operands each listed successor takes.
    pub counts: &'static str,
}

pub(super) static SWITCH: Segmented = Segmented { fixed: 1, counts: "case_operand_segments" };
pub(super) static INDIRECT: Segmented = Segmented { fixed: 0, counts: "indbr_operand_segments" };

impl Segmented {
    pub fn counts(&self, ir: &Ir, op: Op) -> &'static [i32] {
        op.attribute(ir, self.counts).and_then(Attribute::as_i32_array).unwrap_or_default()
    }

    pub fn group(&self) -> usize {
        1 + self.fixed
    }
}

impl Branch for Segmented {
    fn forwarded_range(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize> {
        let Some(listed) = successor.checked_sub(self.fixed) else { return op.operand_range(ir, 1 + successor) };
        let counts = self.counts(ir, op);
        if counts[listed] == 0 {
            return 0..0;
        }
        let start = op.operand_range(ir, self.group()).start + counts[..listed].iter().sum::<i32>() as usize;
        start..start + counts[listed] as usize
    }

    fn set_forwarded(&self, rw: &mut Rewriter, op: Op, successor: usize, values: &[Value]) {
        let Some(listed) = successor.checked_sub(self.fixed) else {
            rw.set_operand_group(op, 1 + successor, values);
            return;
        };
        let (mut operands, mut counts) = (op.operand_group(rw, self.group()).to_vec(), self.counts(rw, op).to_vec());
        let start = counts[..listed].iter().sum::<i32>() as usize;
        operands.splice(start..start + counts[listed] as usize, values.iter().copied());
        counts[listed] = values.len() as i32;
        rw.set_operand_group(op, self.group(), &operands);
        rw.set_attribute(op, self.counts, Attribute::i32_array(&counts));
    }
}

/// What is done to the memory at the operand with this position.
struct Access(EffectKind, usize);

impl MemoryEffects for Access {
    /// A volatile or an atomic access orders all others.
    fn effects(&self, ir: &Ir, op: Op) -> List<Effect> {
        let is_atomic = op.attribute(ir, "ordering").and_then(Attribute::as_i64).is_some_and(|order| order != 0);
        let mut effects = List::from_slice(&[Effect::new(self.0, op.operand(ir, self.1))]);
        if is_atomic || op.attribute(ir, "volatile_").is_some() {
            effects.extend([EffectKind::Read, EffectKind::Write].map(|kind| Effect::new(kind, None)));
        }
        effects
    }
}

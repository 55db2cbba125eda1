//! Which memory an op reads and writes.

use terrace_interfaces::{EffectKind, Function, own_effects, underlying_buffer};
use terrace_ir::{Ir, List, Name, Op, Trait, Value};

use crate::affine::maps::DmaOperands;
use crate::affine::{Access, DmaStart, DmaWait, Prefetch};
use crate::memref;

/// The memory that a memref is a view of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Buffer {
    Allocation(Value),
    Global(Name),
    /// An argument of the function. The loop passes take it to overlap no other buffer.
    Argument(Value),
    /// It could be any.
    Unknown,
}

impl Buffer {
    pub fn of(ir: &Ir, memref: Value) -> Self {
        let root = underlying_buffer(ir, memref);
        let Some(op) = root.defining_op(ir) else {
            let owner =
                root.defining_block(ir).filter(|block| block.is_entry(ir)).and_then(|block| block.parent_op(ir));
            return if owner.is_some_and(|op| op.interface::<dyn Function>(ir).is_some()) {
                Self::Argument(root)
            } else {
                Self::Unknown
            };
        };
        let effects = own_effects(ir, op).unwrap_or_default();
        match op.cast::<memref::GetGlobal>(ir).and_then(|global| global.attribute(ir, "name")?.as_flat_symbol_ref()) {
            Some(name) => Self::Global(name),
            None if effects.iter().all(|effect| effect.kind() == EffectKind::Allocate) && !effects.is_empty() => {
                Self::Allocation(root)
            }
            None => Self::Unknown,
        }
    }

    /// Whether the two may share memory, if arguments share none.
    pub fn may_overlap(self, other: Self) -> bool {
        self == other || self == Self::Unknown || other == Self::Unknown
    }

    /// Whether the two may share memory, whatever the function is called with.
    pub fn may_overlap_for_some_caller(self, other: Self) -> bool {
        use Buffer::{Argument, Global};
        self.may_overlap(other)
            || matches!((self, other), (Argument(_), Argument(_) | Global(_)) | (Global(_), Argument(_)))
    }

    /// Whether each iteration of `looping` has one of its own.
    pub fn is_private_to(self, ir: &Ir, looping: Op) -> bool {
        matches!(self, Self::Allocation(value) if value.is_defined_inside(ir, looping))
    }
}

/// A read of memory, or a change to it.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub op: Op,
    pub buffer: Buffer,
    pub is_write: bool,
}

fn own_touches(ir: &Ir, op: Op) -> List<Touch> {
    let touch = |value: Option<Value>, is_write| Touch {
        op,
        buffer: value.map_or(Buffer::Unknown, |value| Buffer::of(ir, value)),
        is_write,
    };
    if let Some(access) = Access::of(ir, op) {
        return List::from_slice(&[touch(Some(access.memref(ir)), access.is_write())]);
    }
    if op.is::<DmaStart>(ir) || op.is::<DmaWait>(ir) {
        // A copy may still be writing when it is waited for, and the wait does not say where.
        let buffers =
            DmaOperands::of(ir, op).filter(|_| op.is::<DmaStart>(ir)).map(|dma| dma.buffers).unwrap_or_default();
        let named = buffers.iter().enumerate().map(|(position, (buffer, _))| touch(Some(*buffer), position > 0));
        return named.chain(op.is::<DmaWait>(ir).then(|| touch(None, true))).collect();
    }
    match own_effects(ir, op) {
        _ if op.is::<Prefetch>(ir) => List::new(),
        None => List::from_slice(&[touch(None, true)]),
        Some(effects) => {
            let changes = effects.into_iter().filter(|effect| effect.kind() != EffectKind::Allocate);
            changes.map(|effect| touch(effect.value(), effect.kind() != EffectKind::Read)).collect()
        }
    }
}

/// All that running `root` may read and write, in the order of the text.
pub fn touches(ir: &Ir, root: Op) -> Vec<Touch> {
    let (mut found, mut walk) = (Vec::new(), root.walk(ir));
    while let Some(op) = walk.next() {
        found.extend(own_touches(ir, op));
        if !op.has_trait(ir, Trait::RecursiveMemoryEffects) && op.def(ir).is_registered() {
            walk.skip_nested();
        }
    }
    found
}

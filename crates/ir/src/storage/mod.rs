//! The records behind the handles, and the links between them.
//!
//! Links are plain `u32` indices, with [`NONE`] for no link. Nothing here checks stamps or tells listeners.

mod append;
mod arena;
mod layout;
mod uses;

use std::sync::atomic::{AtomicU32, Ordering};

use smallvec::SmallVec;

use crate::{Attribute, Dictionary, Location, OpDef, Type};
pub(crate) use append::Offsets;
pub(crate) use arena::Span;
use arena::{Arena, Journal, Mark, Record};
pub(crate) use uses::Link;

/// The absent link.
pub(crate) const NONE: u32 = u32::MAX;
/// The stamp of a free slot. No handle carries it.
pub(crate) const VACANT: u32 = 0;
/// The order label of an op that an open transaction erased.
pub(crate) const ERASED: u64 = 0;

#[derive(Clone, Copy)]
pub(crate) struct OpData {
    pub def: &'static OpDef,
    pub location: Location,
    /// Grows along the block, so that comparing two ops takes constant time.
    pub order: u64,
    pub stamp: u32,
    pub parent: u32,
    pub previous: u32,
    pub next: u32,
    pub operands: Span,
    pub results: Span,
    /// The first of `def.properties().len()` slots.
    pub properties: u32,
    pub extra: u32,
}

/// What most ops do without.
#[derive(Clone, Default)]
pub(crate) struct OpExtra {
    pub regions: SmallVec<[u32; 4]>,
    pub successors: Span,
    pub discardable: Option<Dictionary>,
}

#[derive(Clone, Copy)]
pub(crate) struct ValueData {
    pub ty: Type,
    pub stamp: u32,
    /// The op of a result, or the block of an argument.
    pub owner: u32,
    /// An argument's position. It is [`NONE`] for a result, whose position follows from its index.
    pub argument: u32,
    pub first_use: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Argument {
    pub value: u32,
    pub location: Location,
}

#[derive(Clone, Copy)]
pub(crate) struct BlockData {
    pub stamp: u32,
    pub parent: u32,
    pub previous: u32,
    pub next: u32,
    pub first_op: u32,
    pub last_op: u32,
    pub first_use: u32,
    pub arguments: Span,
}

#[derive(Clone, Copy)]
pub(crate) struct RegionData {
    pub stamp: u32,
    pub parent: u32,
    pub position: u32,
    pub first_block: u32,
    pub last_block: u32,
}

// A binary op with one property fits in 128 bytes.
const _: () = assert!(
    size_of::<OpData>() + 2 * size_of::<Link>() + size_of::<ValueData>() + size_of::<Option<Attribute>>() <= 128
);

macro_rules! stamped_records {
    ($($record:ty),*) => {$(
        impl Record for $record {
            fn vacate(&mut self) {
                self.stamp = VACANT;
            }
        }
    )*};
}
stamped_records!(OpData, ValueData, BlockData, RegionData);
impl Record for OpExtra {}
impl Record for Argument {}
impl Record for Link {}
impl Record for Option<Attribute> {}

const ARENAS: usize = 9;

/// How far each arena's undo log reached when a transaction began.
pub(crate) type Checkpoint = [Mark; ARENAS];

#[derive(Default)]
pub(crate) struct Storage {
    pub ops: Arena<OpData>,
    pub extras: Arena<OpExtra>,
    pub properties: Arena<Option<Attribute>>,
    pub values: Arena<ValueData>,
    pub operands: Arena<Link>,
    pub successors: Arena<Link>,
    pub blocks: Arena<BlockData>,
    pub arguments: Arena<Argument>,
    pub regions: Arena<RegionData>,
    last_stamp: u32,
}

impl Storage {
    /// A stamp that no recent record of any `Ir` carries. Stamps come from one process-wide counter, in batches.
    #[inline]
    pub fn fresh_stamp(&mut self) -> u32 {
        const BATCH: u32 = 1024;
        static NEXT_BATCH: AtomicU32 = AtomicU32::new(0);
        if self.last_stamp == VACANT || self.last_stamp % BATCH == BATCH - 1 {
            self.last_stamp = NEXT_BATCH.fetch_add(BATCH, Ordering::Relaxed);
        }
        self.last_stamp += 1;
        self.last_stamp
    }

    pub fn journals(&mut self) -> [&mut dyn Journal; ARENAS] {
        [
            &mut self.ops,
            &mut self.extras,
            &mut self.properties,
            &mut self.values,
            &mut self.operands,
            &mut self.successors,
            &mut self.blocks,
            &mut self.arguments,
            &mut self.regions,
        ]
    }

    /// An empty storage whose low indices read this one, which must be frozen.
    pub fn overlay(&self) -> Self {
        Self {
            ops: self.ops.overlay(),
            extras: self.extras.overlay(),
            properties: self.properties.overlay(),
            values: self.values.overlay(),
            operands: self.operands.overlay(),
            successors: self.successors.overlay(),
            blocks: self.blocks.overlay(),
            arguments: self.arguments.overlay(),
            regions: self.regions.overlay(),
            last_stamp: VACANT,
        }
    }

    #[inline]
    pub fn extra(&self, op: &OpData) -> Option<&OpExtra> {
        (op.extra != NONE).then(|| &self.extras[op.extra])
    }

    pub fn extra_mut(&mut self, op: u32) -> &mut OpExtra {
        if self.ops[op].extra == NONE {
            self.ops[op].extra = self.extras.add(OpExtra::default());
        }
        &mut self.extras[self.ops[op].extra]
    }

    #[inline]
    pub fn regions_of(&self, op: &OpData) -> &[u32] {
        self.extra(op).map_or(&[], |extra| &extra.regions)
    }

    #[inline]
    pub fn successors_of(&self, op: &OpData) -> Span {
        self.extra(op).map_or(Span::default(), |extra| extra.successors)
    }
}

impl OpData {
    #[inline]
    pub fn property_span(&self) -> Span {
        Span { start: self.properties, len: self.def.properties().len() as u32 }
    }
}

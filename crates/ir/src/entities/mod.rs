//! Handles to ops, values, blocks and regions, and everything that can be read through them.

mod block;
mod op;
mod op_attributes;
mod region;
mod typed;
mod value;
mod walk;

pub use block::Ops;
pub use typed::{IntoValues, PatternRoot, TypedOp};
pub use value::{Use, ValueOwner};
pub use walk::Walk;

use crate::Ir;
use crate::storage::{BlockData, NONE, OpData, RegionData, ValueData};

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $record:ty, $arena:ident, $noun:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub struct $name {
            pub(crate) index: u32,
            stamp: u32,
        }

        impl $name {
            /// A small number to index side tables with. It is used again once this entity is erased.
            #[inline]
            pub fn index(self) -> usize {
                self.index as usize
            }

            #[inline]
            pub(crate) fn at(ir: &Ir, index: u32) -> Self {
                Self { index, stamp: ir.storage.$arena[index].stamp }
            }

            #[inline]
            #[allow(dead_code, reason = "no link to a value is optional")]
            pub(crate) fn linked(ir: &Ir, link: u32) -> Option<Self> {
                (link != NONE).then(|| Self::at(ir, link))
            }

            #[allow(dead_code, reason = "no reader keeps a region")]
            pub(crate) fn shifted(self, offset: u32) -> Self {
                Self { index: self.index + offset, ..self }
            }

            #[inline]
            fn find(self, ir: &Ir) -> Option<&$record> {
                ir.storage.$arena.get(self.index).filter(|record| record.stamp == self.stamp)
            }

            #[inline]
            #[track_caller]
            pub(crate) fn data(self, ir: &Ir) -> &$record {
                match ir.storage.$arena.get_own(self.index) {
                    Some(record) if record.stamp == self.stamp => record,
                    _ => self.frozen_data(ir),
                }
            }

            #[cold]
            #[inline(never)]
            #[track_caller]
            fn frozen_data(self, ir: &Ir) -> &$record {
                match self.find(ir) {
                    Some(record) => record,
                    None => stale($noun),
                }
            }

            /// The index, once the handle has proved valid.
            #[inline]
            #[track_caller]
            pub(crate) fn checked(self, ir: &Ir) -> u32 {
                self.data(ir);
                self.index
            }
        }

        impl std::hash::Hash for $name {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                state.write_u32(self.index);
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}#{}", $noun, self.index)
            }
        }
    };
}

handle!(
    /// An operation: operands, results, properties, discardable attributes, regions and successors.
    Op, OpData, ops, "op"
);
handle!(
    /// An SSA value: the result of an op or the argument of a block.
    Value, ValueData, values, "value"
);
handle!(
    /// A list of ops, with arguments.
    Block, BlockData, blocks, "block"
);
handle!(
    /// A list of blocks that belongs to an op.
    Region, RegionData, regions, "region"
);

#[cold]
#[track_caller]
fn stale(noun: &str) -> ! {
    panic!("this {noun} was erased, or belongs to another Ir")
}

#[cold]
#[track_caller]
pub(crate) fn out_of_range(owner: &str, noun: &str, position: usize, count: usize) -> ! {
    panic!("{owner} has no {noun} #{position}: it has {count}")
}

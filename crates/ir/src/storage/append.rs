//! Moving all records of one storage to the end of another.

use super::{Link, NONE, Storage};

/// Where the records of an appended storage start, in each arena that handles point into.
#[derive(Clone, Copy)]
pub(crate) struct Offsets {
    pub ops: u32,
    pub values: u32,
    pub blocks: u32,
}

#[inline]
fn shift(link: &mut u32, offset: u32) {
    if *link != NONE {
        *link += offset;
    }
}

impl Storage {
    /// Takes over the records of `other`, with their stamps. Neither may be frozen, an overlay or in a transaction.
    pub fn append(&mut self, other: Self) -> Offsets {
        let [ops, extras, properties, values, operands, successors, blocks, arguments, regions] = [
            self.ops.bound(),
            self.extras.bound(),
            self.properties.bound(),
            self.values.bound(),
            self.operands.bound(),
            self.successors.bound(),
            self.blocks.bound(),
            self.arguments.bound(),
            self.regions.bound(),
        ]
        .map(|bound| bound as u32);
        let relink = |targets: u32, links: u32| {
            move |link: &mut Link| {
                shift(&mut link.target, targets);
                shift(&mut link.owner, ops);
                shift(&mut link.previous, links);
                shift(&mut link.next, links);
            }
        };
        self.ops.append(other.ops, |op| {
            shift(&mut op.parent, blocks);
            shift(&mut op.previous, ops);
            shift(&mut op.next, ops);
            shift(&mut op.operands.start, operands);
            shift(&mut op.results.start, values);
            shift(&mut op.properties, properties);
            shift(&mut op.extra, extras);
        });
        self.extras.append(other.extras, |extra| {
            extra.regions.iter_mut().for_each(|region| shift(region, regions));
            shift(&mut extra.successors.start, successors);
        });
        self.properties.append(other.properties, |_| {});
        self.values.append(other.values, |value| {
            shift(&mut value.owner, if value.argument == NONE { ops } else { blocks });
            shift(&mut value.first_use, operands);
        });
        self.operands.append(other.operands, relink(values, operands));
        self.successors.append(other.successors, relink(blocks, successors));
        self.blocks.append(other.blocks, |block| {
            shift(&mut block.parent, regions);
            shift(&mut block.previous, blocks);
            shift(&mut block.next, blocks);
            shift(&mut block.first_op, ops);
            shift(&mut block.last_op, ops);
            shift(&mut block.first_use, successors);
            shift(&mut block.arguments.start, arguments);
        });
        self.arguments.append(other.arguments, |argument| shift(&mut argument.value, values));
        self.regions.append(other.regions, |region| {
            shift(&mut region.parent, ops);
            shift(&mut region.first_block, blocks);
            shift(&mut region.last_block, blocks);
        });
        Offsets { ops, values, blocks }
    }
}

//! Erasing the blocks that no path reaches.

use rustc_hash::FxHashSet;
use terrace_ir::{Block, Ir, Region, Rewriter, Rewritten};

use super::branching_regions;

/// Erases the unreachable blocks of `root` and of the regions inside it. Returns whether there were any.
pub fn erase_unreachable_blocks(rw: &mut Rewriter, root: Region) -> bool {
    let mut changed = false;
    for region in branching_regions(rw, root).into_iter().rev() {
        let blocks = unreachable_blocks(rw, region);
        if !blocks.is_empty() {
            changed |= rw
                .step("erase_unreachable_blocks", |rw| {
                    rw.erase_blocks(&blocks);
                    Some(Rewritten)
                })
                .is_some();
        }
    }
    changed
}

fn unreachable_blocks(ir: &Ir, region: Region) -> Vec<Block> {
    let (mut reached, mut pending) = (FxHashSet::default(), Vec::from_iter(region.entry_block(ir)));
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            pending.extend(block.successors(ir));
        }
    }
    region.blocks(ir).filter(|block| !reached.contains(block)).collect()
}

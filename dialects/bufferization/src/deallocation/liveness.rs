//! The buffers that are still needed when a block starts.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::{Block, Ir, Region, Value};

/// For each block, the buffers from other blocks of `region` that it or a later block uses, in a fixed order.
pub(super) fn live_buffers(ir: &Ir, region: Region) -> FxHashMap<Block, Vec<Value>> {
    let mut live: FxHashMap<Block, Vec<Value>> = FxHashMap::default();
    for home in region.blocks(ir).filter(|_| region.single_block(ir).is_none()) {
        let defined = home.arguments(ir).into_iter().chain(home.ops(ir).flat_map(|op| op.iter_results(ir)));
        for buffer in defined.filter(|value| value.ty(ir).is_memref()) {
            let users = buffer.users(ir).filter_map(|user| region.ancestor_of(ir, user)?.parent_block(ir));
            let (mut pending, mut seen): (Vec<Block>, _) = (users.collect(), FxHashSet::from_iter([home]));
            while let Some(block) = pending.pop() {
                if seen.insert(block) {
                    live.entry(block).or_default().push(buffer);
                    pending.extend(block.predecessors(ir));
                }
            }
        }
    }
    live
}

//! Simplifying the blocks of regions.

mod dead_code;
mod merge;
mod unreachable;

pub use dead_code::erase_dead_code;
pub use merge::merge_identical_blocks;
use terrace_interfaces::Branch;
use terrace_ir::{Block, Ir, List, Region, Rewriter, Use, Value};
pub use unreachable::erase_unreachable_blocks;

/// Those of `root` and the regions inside it that have several blocks, outer ones first.
fn branching_regions(ir: &Ir, root: Region) -> Vec<Region> {
    let nested = root.walk(ir).filter(|op| op.region_count(ir) > 0).flat_map(|op| op.regions(ir));
    std::iter::once(root).chain(nested).filter(|region| region.entry_block(ir) != region.last_block(ir)).collect()
}

/// The value that `edge` passes to the argument at `position`, if it is known to pass one.
fn passed_value(ir: &Ir, edge: Use, position: usize) -> Option<Value> {
    let (op, successor) = (edge.op(), edge.position());
    let branch = op.interface::<dyn Branch>(ir)?;
    let offset = position.checked_sub(branch.produced_count(ir, op, successor))?;
    Some(op.operand(ir, branch.forwarded_range(ir, op, successor).nth(offset)?))
}

/// Makes the branches to `block` stop passing the arguments whose position `dropped` accepts.
fn drop_passed_values(rw: &mut Rewriter, block: Block, dropped: impl Fn(usize) -> bool) {
    for edge in block.uses(rw).collect::<List<_>>() {
        let (op, successor) = (edge.op(), edge.position());
        if let Some(branch) = op.interface::<dyn Branch>(rw) {
            let passed = (branch.produced_count(rw, op, successor)..).zip(branch.forwarded(rw, op, successor));
            let kept: List<Value> =
                passed.filter(|&(position, _)| !dropped(position)).map(|(_, value)| value).collect();
            branch.set_forwarded(rw, op, successor, &kept);
        }
    }
}

//! Merging blocks that do the same, and dropping arguments that always get the same value.

use std::hash::{Hash, Hasher};

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHasher};
use terrace_interfaces::Branch;
use terrace_ir::{Block, Ir, List, Op, Region, Rewriter, Rewritten, Type, Use, Value};

use super::{branching_regions, drop_passed_values, passed_value};
use crate::equivalence::{hash_head, have_same_head};

/// Merges the blocks inside `root` that differ only in values from outside them, which become arguments. Then drops
/// the arguments to which every branch passes the same value. Returns whether anything changed.
pub fn merge_identical_blocks(rw: &mut Rewriter, root: Region) -> bool {
    let revision = rw.revision();
    for region in branching_regions(rw, root) {
        merge_in_region(rw, region);
        for block in region.blocks(rw).skip(1).collect::<Vec<_>>() {
            drop_uniform_arguments(rw, block);
        }
    }
    rw.revision() != revision
}

/// An operand, as far as blocks must agree on it.
#[derive(PartialEq, Eq, Hash)]
enum Operand {
    /// The block's own value of this number.
    Own(usize),
    Outside(Type),
}

/// Equal for blocks that can be merged.
#[derive(PartialEq, Eq, Hash)]
struct Shape {
    successors: List<Block>,
    argument_types: List<Type>,
    operands: Vec<Operand>,
    hash_of_ops: u64,
}

impl Shape {
    /// `None` if the block holds other blocks, or its values are used elsewhere.
    fn of(ir: &Ir, block: Block) -> Option<Self> {
        let values = block.arguments(ir).into_iter().chain(block.ops(ir).flat_map(|op| op.iter_results(ir)));
        let numbers: FxHashMap<Value, usize> = values.zip(0..).collect();
        let escapes = |value: &Value| value.users(ir).any(|user| user.parent_block(ir) != Some(block));
        let holds_blocks = |op: Op| op.regions(ir).iter().any(|region| !region.is_empty(ir));
        if numbers.keys().any(escapes) || block.ops(ir).any(holds_blocks) {
            return None;
        }
        let mut hasher = FxHasher::default();
        for op in block.ops(ir) {
            hash_head(ir, op, &mut hasher);
            op.operand_count(ir).hash(&mut hasher);
        }
        let classify =
            |value: Value| numbers.get(&value).map_or(Operand::Outside(value.ty(ir)), |&own| Operand::Own(own));
        Some(Self {
            successors: block.successors(ir),
            argument_types: block.argument_types(ir),
            operands: block.ops(ir).flat_map(|op| op.iter_operands(ir)).map(classify).collect(),
            hash_of_ops: hasher.finish(),
        })
    }
}

/// A merge can make equal only the blocks that branch to its result, so only those are looked at again.
fn merge_in_region(rw: &mut Rewriter, region: Region) {
    let mut candidates: Vec<Block> = region.blocks(rw).skip(1).collect();
    let positions: FxHashMap<Block, usize> = candidates.iter().copied().zip(0..).collect();
    while !candidates.is_empty() {
        let merged = merge_among(rw, &candidates);
        candidates =
            merged.iter().flat_map(|block| block.predecessors(rw)).filter(|block| !block.is_entry(rw)).collect();
        candidates.sort_by_key(|block| positions[block]);
        candidates.dedup();
    }
}

/// Returns the blocks into which others were merged.
fn merge_among(rw: &mut Rewriter, candidates: &[Block]) -> Vec<Block> {
    let mut groups: IndexMap<Shape, Vec<Block>> = IndexMap::new();
    for &block in candidates {
        if let Some(shape) = Shape::of(rw, block) {
            groups.entry(shape).or_default().push(block);
        }
    }
    let mut merged = Vec::new();
    for mut blocks in groups.into_values().filter(|blocks| blocks.len() > 1) {
        // An earlier merge may have changed the branches that end these blocks.
        let (leader, shape) = (blocks[0], Shape::of(rw, blocks[0]));
        let same_ops = |block: Block| leader.ops(rw).zip(block.ops(rw)).all(|(a, b)| have_same_head(rw, a, b));
        blocks.retain(|&block| Shape::of(rw, block) == shape && same_ops(block));
        if shape.is_some() && blocks.len() > 1 && rw.step("merge_blocks", |rw| merge(rw, &blocks)).is_some() {
            merged.push(leader);
        }
    }
    merged
}

/// For each list of values, one a block, in which `blocks` differ: the operands of the first block that read it.
fn differences(ir: &Ir, blocks: &[Block]) -> IndexMap<Vec<Value>, Vec<Use>> {
    let operands = |block: &Block| -> Vec<Use> {
        block.ops(ir).flat_map(|op| (0..op.operand_count(ir)).map(move |position| Use::new(op, position))).collect()
    };
    let rows: Vec<Vec<Use>> = blocks.iter().map(operands).collect();
    let mut differences: IndexMap<_, Vec<Use>> = IndexMap::new();
    for (column, &operand) in rows[0].iter().enumerate() {
        let values: Vec<Value> = rows.iter().map(|row| row[column].value(ir)).collect();
        if values[0].parent_block(ir) != Some(blocks[0]) && values.iter().any(|&value| value != values[0]) {
            differences.entry(values).or_default().push(operand);
        }
    }
    differences
}

fn merge(rw: &mut Rewriter, blocks: &[Block]) -> Option<Rewritten> {
    let (leader, differences) = (blocks[0], differences(rw, blocks));
    let mut additions = Vec::new();
    for (row, block) in blocks.iter().enumerate().filter(|_| !differences.is_empty()) {
        let values: List<Value> = differences.keys().map(|column| column[row]).collect();
        for edge in block.uses(rw) {
            // A branch cannot pass its own result.
            if values.iter().any(|value| value.defining_op(rw) == Some(edge.op())) {
                return None;
            }
            additions.push((edge, edge.op().interface::<dyn Branch>(rw)?, values.clone()));
        }
    }
    for (values, operands) in differences {
        let argument = rw.add_argument(leader, values[0].ty(rw), values[0].location(rw));
        operands.into_iter().for_each(|operand| _ = rw.set_operand(operand.op(), operand.position(), argument));
    }
    for (edge, branch, values) in additions {
        let mut passed = branch.forwarded(rw, edge.op(), edge.position());
        passed.extend(values);
        branch.set_forwarded(rw, edge.op(), edge.position(), &passed);
    }
    for &block in &blocks[1..] {
        for (duplicate, kept) in block.ops(rw).zip(leader.ops(rw)).collect::<Vec<_>>() {
            crate::merge_duplicate(rw, duplicate, kept);
        }
        rw.replace_block_uses(block, leader);
        rw.erase_block(block);
    }
    Some(Rewritten)
}

fn drop_uniform_arguments(rw: &mut Rewriter, block: Block) {
    let uniform_value = |argument: &Value| {
        let mut passed = block.uses(rw).map(|edge| passed_value(rw, edge, argument.position(rw)));
        let first = passed.next()??;
        (first.parent_block(rw) != Some(block) && passed.all(|value| value == Some(first))).then_some(first)
    };
    let arguments = block.arguments(rw);
    let uniform: List<Option<Value>> = arguments.iter().map(uniform_value).collect();
    if uniform.iter().any(Option::is_some) {
        rw.step("drop_uniform_arguments", |rw| {
            for (&argument, value) in arguments.iter().zip(&uniform) {
                value.map(|value| rw.replace_all_uses(argument, value));
            }
            drop_passed_values(rw, block, |position| uniform[position].is_some());
            rw.erase_arguments(block, |position| uniform[position].is_some());
            Some(Rewritten)
        });
    }
}

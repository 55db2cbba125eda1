//! Whether two ops compute the same, and making them one.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use terrace_ir::{Block, Ir, Location, LocationKind, Mapping, Op, Rewriter, Rewritten, Trait, Value};

/// A fused location stops growing here, so that many merges into one op take linear time and memory.
const MOST_FUSED_LOCATIONS: usize = 8;

/// Replaces `duplicate` with `kept`, whose location then names both.
pub fn merge_duplicate(rw: &mut Rewriter, duplicate: Op, kept: Op) -> Rewritten {
    let location = duplicate.location(rw);
    rw.replace(duplicate, kept);
    fuse_location(rw, kept, location);
    Rewritten
}

pub(crate) fn fuse_location(rw: &mut Rewriter, kept: Op, other: Location) {
    let parts = |location: Location| match location.kind() {
        LocationKind::Fused { locations, metadata: None } => locations.len(),
        _ => 1,
    };
    let own = kept.location(rw);
    if own.is_unknown() || parts(own) + parts(other) <= MOST_FUSED_LOCATIONS {
        rw.set_location(kept, Location::fused(&[own, other], None));
    }
}

/// Whether two ops differ at most in locations and, if they are commutative, in the order of their own operands.
pub fn are_equivalent(ir: &Ir, a: Op, b: Op) -> bool {
    have_mergeable_heads(ir, a, b)
        && have_same_operands(ir, a, b)
        && a.successors(ir) == b.successors(ir)
        && (a.region_count(ir) == 0 || have_same_regions(ir, a, b))
}

fn have_same_regions(ir: &Ir, a: Op, b: Op) -> bool {
    let mut mapping = Mapping::new();
    let pairs = || a.walk(ir).zip(b.walk(ir));
    pairs().all(|(x, y)| (x == a || have_same_head(ir, x, y)) && map_definitions(ir, x, y, &mut mapping))
        && pairs().skip(1).all(|(a, b)| {
            a.iter_operands(ir).map(|value| mapping.value(value)).eq(b.iter_operands(ir))
                && a.successors(ir).into_iter().map(|block| mapping.block(block)).eq(b.successors(ir))
        })
}

/// Whether all but operands, successors and the contents of regions agree.
pub(crate) fn have_same_head(ir: &Ir, a: Op, b: Op) -> bool {
    have_mergeable_heads(ir, a, b) && a.discardable_if_any(ir) == b.discardable_if_any(ir)
}

/// Like [`have_same_head`], but the ops may differ in attributes that have a rule for merging.
fn have_mergeable_heads(ir: &Ir, a: Op, b: Op) -> bool {
    let result_types = |op: Op| op.iter_results(ir).map(|result| result.ty(ir));
    a.def(ir) == b.def(ir)
        && a.properties(ir) == b.properties(ir)
        && a.identifying_discardable(ir) == b.identifying_discardable(ir)
        && a.operand_count(ir) == b.operand_count(ir)
        && a.region_count(ir) == b.region_count(ir)
        && result_types(a).eq(result_types(b))
}

fn have_same_operands(ir: &Ir, a: Op, b: Op) -> bool {
    let sorted = |op: Op| {
        let mut operands = op.operands(ir);
        operands.sort_unstable_by_key(|value| value.index());
        operands
    };
    a.iter_operands(ir).eq(b.iter_operands(ir)) || a.has_trait(ir, Trait::Commutative) && sorted(a) == sorted(b)
}

/// Pairs the results, blocks and arguments of two ops. Returns false if their blocks differ in shape.
fn map_definitions(ir: &Ir, a: Op, b: Op, mapping: &mut Mapping) -> bool {
    mapping.map_all(&a.results(ir), &b.results(ir));
    let shape = |block: Block| (block.argument_types(ir), block.ops(ir).count());
    a.regions(ir).into_iter().zip(b.regions(ir)).all(|(a, b)| {
        for (a, b) in a.blocks(ir).zip(b.blocks(ir)) {
            mapping.map_block(a, b);
            mapping.map_all(&a.arguments(ir), &b.arguments(ir));
        }
        a.blocks(ir).map(shape).eq(b.blocks(ir).map(shape))
    })
}

/// Hashes a part of what [`have_mergeable_heads`] compares.
#[inline]
pub(crate) fn hash_head(ir: &Ir, op: Op, hasher: &mut FxHasher) {
    hasher.write_usize(op.def(ir).key());
    op.properties(ir).iter().flatten().for_each(|property| property.hash(hasher));
    op.identifying_discardable(ir).hash(hasher);
    op.iter_results(ir).for_each(|result| result.ty(ir).hash(hasher));
}

/// A hash that is the same for equivalent ops. It covers their regions, so that many similar loops don't collide.
#[inline]
pub(crate) fn hash_op(ir: &Ir, root: Op) -> u64 {
    let mut hasher = FxHasher::default();
    hash_with_operands(ir, root, &mut hasher, Value::index);
    if root.region_count(ir) > 0 {
        let number = |value: Value| if value.is_defined_inside(ir, root) { value.position(ir) } else { value.index() };
        let mut walk = root.walk(ir);
        walk.next();
        // Each op is hashed for two levels of ancestors at most, which keeps deep nests linear.
        while let Some(op) = walk.next() {
            hash_with_operands(ir, op, &mut hasher, number);
            if op.parent_op(ir) != Some(root) {
                walk.skip_nested();
            }
        }
    }
    hasher.finish()
}

#[inline]
fn hash_with_operands(ir: &Ir, op: Op, hasher: &mut FxHasher, number: impl Fn(Value) -> usize) {
    hash_head(ir, op, hasher);
    let numbers = op.iter_operands(ir).map(number);
    if op.has_trait(ir, Trait::Commutative) {
        let scatter = |number: usize| (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        hasher.write_u64(numbers.map(scatter).fold(0, |sum, bits| sum.wrapping_add(bits ^ bits >> 29)));
    } else {
        numbers.for_each(|number| hasher.write_usize(number));
    }
}

//! Choosing the sizes of tiles.

use rustc_hash::FxHashMap;
use terrace_ir::{Ir, Type, Value};
use terrace_passes::Options;
use terrace_presburger::Budget;

use crate::affine::analysis::{Constraints, Instance, element};
use crate::affine::{Access, For};

/// The size where neither an option nor the nest suggests one.
const DEFAULT_SIZE: u32 = 4;

pub(super) struct TileSizes {
    cache_kib: u64,
    for_all: Option<u32>,
    by_depth: Vec<u32>,
}

impl TileSizes {
    pub fn new(options: &mut Options) -> Self {
        let sizes = Self {
            cache_kib: options.get("cache-size", 512, "The KiB that a tile should fit in, if no size is given"),
            for_all: options.optional("tile-size", "The size for every loop").filter(|&size| size > 0),
            by_depth: options
                .optional("tile-sizes", "The size for each loop of a nest, outermost first")
                .unwrap_or_default(),
        };
        if sizes.by_depth.contains(&0) {
            options.reject("each of 'tile-sizes' must be positive");
        }
        sizes
    }

    /// The size for each loop of `nest`.
    pub fn choose(&self, ir: &Ir, nest: &[For]) -> Vec<i64> {
        if self.for_all.is_some() || !self.by_depth.is_empty() {
            let size = |depth| self.for_all.or(self.by_depth.get(depth).copied()).unwrap_or(DEFAULT_SIZE).into();
            return (0..nest.len()).map(size).collect();
        }
        let sizes = match (self.cache_kib.saturating_mul(1024), footprint(ir, nest[0])) {
            (0, _) => vec![1; nest.len()],
            (_, None) => vec![DEFAULT_SIZE.into(); nest.len()],
            (cache, Some(bytes)) => factors(bytes.div_ceil(cache).clamp(1, u32::MAX.into()), nest.len()),
        };
        nest.iter()
            .zip(sizes)
            .map(|(op, size)| op.trip_count(ir).map_or(size, |count| divisor_near(count, size)) as i64)
            .collect()
    }
}

/// `count` numbers, all but the last of them equal, whose product is near `product`.
fn factors(product: u64, count: usize) -> Vec<u64> {
    let root = ((product as f64).powf(1.0 / count as f64) as u64).max(1);
    let mut factors = vec![root; count];
    factors[count - 1] = (product / root.saturating_pow(count as u32 - 1)).max(1);
    factors
}

/// The greatest divisor of `count` that is at most `size` and leaves two tiles.
fn divisor_near(count: u64, size: u64) -> u64 {
    let most = size.min(count / 2).min(1 << 20);
    (1..=most).rev().find(|&size| count.is_multiple_of(size)).unwrap_or(1)
}

/// The bytes in the boxes around what the nest accesses of each buffer.
fn footprint(ir: &Ir, outermost: For) -> Option<u64> {
    let mut boxes: FxHashMap<Value, Vec<(i64, i64)>> = FxHashMap::default();
    for access in outermost.walk(ir).filter_map(|op| Access::of(ir, op)) {
        let own = bounding_box(ir, access)?;
        let all = boxes.entry(access.memref(ir)).or_insert_with(|| own.clone());
        all.iter_mut().zip(own).for_each(|(all, own)| *all = (all.0.min(own.0), all.1.max(own.1)));
    }
    boxes.iter().try_fold(0u64, |total, (memref, ranges)| {
        let size = element_bytes(memref.ty(ir).element_or_self())?;
        total.checked_add(
            ranges
                .iter()
                .try_fold(size, |size, &(first, last)| size.checked_mul(last.abs_diff(first).checked_add(1)?))?,
        )
    })
}

/// The first and the last index in each dimension.
fn bounding_box(ir: &Ir, access: Access) -> Option<Vec<(i64, i64)>> {
    let (mut constraints, mut instance) = (Constraints::new(ir), Instance::new(access.op()));
    constraints.enter(&mut instance, access.op());
    let (_, indices) = element(ir, &mut constraints, &mut instance, access.op())?;
    let range = |(index, &size): (_, &i64)| {
        let (set, budget) = (&constraints.set, &mut Budget::default());
        let reached = set.minimize(index, budget).ok().zip(set.maximize(index, budget).ok());
        reached
            .and_then(|(first, last)| first.to_i64().zip(last.to_i64()))
            .or_else(|| (size > 0).then(|| (0, size - 1)))
    };
    indices.iter().zip(access.memref(ir).ty(ir).shape()?).map(range).collect()
}

fn element_bytes(ty: Type) -> Option<u64> {
    let lanes = if ty.is_vector() { ty.element_count()? } else { 1 };
    Some(lanes.checked_mul(ty.element_or_self().bit_width()?.into())?.div_ceil(8))
}

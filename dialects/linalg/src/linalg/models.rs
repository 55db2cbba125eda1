//! The interfaces of the structured ops that are not named ops, and the effects of all ops.

use std::ops::Range;

use terrace_interfaces::{
    ConditionallySpeculatable, DestinationStyle, Effect, EffectKind, IndexingMap, IteratorType, MemoryEffects,
    Structured,
};
use terrace_ir::{AffineMap, Attribute, Ir, List, Op, TypedOp, Value};
use terrace_irdl::Natives;

use super::dimensions::iterators_for;
use super::permutation::{complement, inverse, positions};
use super::{
    Broadcast, Generic, IteratorKind, IteratorTypeAttr, Map, Pack, Reduce, Relayout, Softmax, StructuredOp, Transpose,
    UnPack,
};

pub(super) fn bind(natives: &mut Natives) {
    let nests: [(&str, &'static dyn Structured); 5] = [
        (Generic::NAME, &Spelt),
        (Map::NAME, &Implied { maps: map_maps, input_count: all_but_one }),
        (Reduce::NAME, &Implied { maps: reduce_maps, input_count: half }),
        (Transpose::NAME, &Implied { maps: transpose_maps, input_count: all_but_one }),
        (Broadcast::NAME, &Implied { maps: broadcast_maps, input_count: all_but_one }),
    ];
    for (name, model) in nests {
        natives.model::<dyn Structured>(name, model);
        natives.model::<dyn terrace_interpreter::Interpret>(name, &super::interpret::Loops);
        natives.model::<dyn MemoryEffects>(name, &NestEffects);
        natives.model::<dyn ConditionallySpeculatable>(name, &NestEffects);
    }
    natives.model::<dyn MemoryEffects>(Softmax::NAME, &SoftmaxEffects);
    natives.model::<dyn ConditionallySpeculatable>(Pack::NAME, &WholeTiles);
    natives.model::<dyn ConditionallySpeculatable>(UnPack::NAME, &WholeTiles);
}

/// The maps in a verified array of them.
pub(crate) fn maps_in(attributes: &[Attribute]) -> List<AffineMap> {
    attributes.iter().filter_map(|map| map.as_affine_map()).collect()
}

/// The members of an array of `maps`.
pub(crate) fn map_attributes(maps: &[AffineMap]) -> List<Attribute> {
    maps.iter().map(|&map| Attribute::affine_map(map)).collect()
}

/// The map that picks `counters` of `loops` loops.
pub fn projection(loops: usize, counters: &[usize]) -> AffineMap {
    AffineMap::projection(loops as u32, counters.iter().map(|&counter| counter as u32))
}

/// `linalg.generic`, which spells everything out.
struct Spelt;

impl DestinationStyle for Spelt {
    fn init_range(&self, ir: &Ir, op: Op) -> Range<usize> {
        op.operand_range(ir, 1)
    }
}

impl IndexingMap for Spelt {
    fn indexing_maps(&self, ir: &Ir, op: Op) -> List<AffineMap> {
        maps_in(Generic::wrap(op).indexing_maps(ir))
    }
}

impl Structured for Spelt {
    fn iterator_types(&self, ir: &Ir, op: Op) -> List<IteratorType> {
        let parallel = IteratorTypeAttr::get(IteratorKind::Parallel);
        let kind = |&kind| if kind == parallel { IteratorType::Parallel } else { IteratorType::Reduction };
        Generic::wrap(op).iterator_types(ir).iter().map(kind).collect()
    }
}

/// An op whose maps follow from its ranks and a list of dimensions.
struct Implied {
    maps: fn(&Ir, Op) -> List<AffineMap>,
    input_count: fn(usize) -> usize,
}

fn all_but_one(operands: usize) -> usize {
    operands - 1
}

fn half(operands: usize) -> usize {
    operands / 2
}

impl DestinationStyle for Implied {
    fn init_range(&self, ir: &Ir, op: Op) -> Range<usize> {
        (self.input_count)(op.operand_count(ir))..op.operand_count(ir)
    }
}

impl IndexingMap for Implied {
    fn indexing_maps(&self, ir: &Ir, op: Op) -> List<AffineMap> {
        (self.maps)(ir, op)
    }
}

impl Structured for Implied {
    fn iterator_types(&self, ir: &Ir, op: Op) -> List<IteratorType> {
        (self.maps)(ir, op).last().map(|&output| iterators_for(output)).unwrap_or_default()
    }
}

fn rank(ir: &Ir, value: Value) -> usize {
    value.ty(ir).rank().unwrap_or_default()
}

fn map_maps(ir: &Ir, op: Op) -> List<AffineMap> {
    List::from_elem(AffineMap::identity(rank(ir, Map::wrap(op).init(ir)) as u32), op.operand_count(ir))
}

fn reduce_maps(ir: &Ir, op: Op) -> List<AffineMap> {
    let (loops, count) = (rank(ir, op.operand(ir, 0)), op.operand_count(ir) / 2);
    let kept = projection(loops, &complement(&positions(Reduce::wrap(op).dimensions(ir)), loops));
    [AffineMap::identity(loops as u32), kept].into_iter().flat_map(|map| std::iter::repeat_n(map, count)).collect()
}

fn transpose_maps(ir: &Ir, op: Op) -> List<AffineMap> {
    let order = inverse(&positions(Transpose::wrap(op).permutation(ir)));
    List::from_slice(&[projection(order.len(), &order), AffineMap::identity(order.len() as u32)])
}

fn broadcast_maps(ir: &Ir, op: Op) -> List<AffineMap> {
    let loops = rank(ir, op.operand(ir, 1));
    let kept = complement(&positions(Broadcast::wrap(op).dimensions(ir)), loops);
    List::from_slice(&[projection(loops, &kept), AffineMap::identity(loops as u32)])
}

/// A structured op reads its input buffers, and the outputs whose elements it uses; it writes its output buffers.
pub(crate) struct NestEffects;

impl MemoryEffects for NestEffects {
    fn effects(&self, ir: &Ir, op: Op) -> List<Effect> {
        let mut effects = List::new();
        for (position, buffer) in op.iter_operands(ir).enumerate().filter(|(_, value)| value.ty(ir).is_memref()) {
            let nest = StructuredOp::of(ir, op).expect("only structured ops have this model");
            let is_input = position < nest.input_count(ir);
            effects.extend((is_input || nest.reads(ir, position)).then(|| Effect::new(EffectKind::Read, buffer)));
            effects.extend((!is_input).then(|| Effect::new(EffectKind::Write, buffer)));
        }
        effects
    }
}

impl ConditionallySpeculatable for NestEffects {
    fn is_speculatable(&self, ir: &Ir, op: Op) -> bool {
        op.iter_operands(ir).all(|operand| !operand.ty(ir).is_memref())
    }
}

struct SoftmaxEffects;

impl MemoryEffects for SoftmaxEffects {
    fn effects(&self, ir: &Ir, op: Op) -> List<Effect> {
        let (input, output) = (op.operand(ir, 0), op.operand(ir, 1));
        let accesses = [(EffectKind::Read, input), (EffectKind::Read, output), (EffectKind::Write, output)];
        let on_buffers = accesses.into_iter().filter(|(_, value)| value.ty(ir).is_memref());
        on_buffers.map(|(kind, buffer)| Effect::new(kind, buffer)).collect()
    }
}

/// Tiles that do not fit are undefined, unless they are padded. Static sizes are known to fit.
struct WholeTiles;

impl ConditionallySpeculatable for WholeTiles {
    fn is_speculatable(&self, ir: &Ir, op: Op) -> bool {
        Relayout::of(ir, op).is_some_and(|relayout| {
            let (packing, plain) = (relayout.packing(ir), relayout.plain(ir).ty(ir).shape().unwrap_or_default());
            relayout.padding_value(ir).is_some()
                || (packing.tiles().iter().all(|tile| tile.constant_int(ir).is_some())
                    && packing.tiled_dims().iter().all(|&tiled| plain[tiled] != terrace_ir::DYNAMIC))
        })
    }
}

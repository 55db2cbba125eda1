//! Changes between the three forms of a structured op: named, `linalg.elementwise` and generic.

use terrace_dialects_core::tensor;
use terrace_interfaces::PatternSet;
use terrace_ir::{AffineMap, Attribute, List, Op, Rewriter, Rewritten, Type, TypedOp, Value};
use terrace_passes::{FrozenPatterns, GreedyConfig, PassContext, PassRegistry, apply_patterns_greedily};

use super::{generalize, specialize};
use crate::linalg::access::{Access, build_generic, read_counter};
use crate::linalg::models::map_attributes;
use crate::linalg::named::INDEXING_MAPS;
use crate::linalg::permutation::{complement, is_identity, pick};
use crate::linalg::{
    Broadcast, Elementwise, ElementwiseKind, ElementwiseKindAttr, Generic, StructuredOp, Transpose, build_named,
};

pub(super) fn register(registry: &mut PassRegistry) {
    registry.add_patterns("linalg-specialize-generic-ops", "Turn linalg.generic into named ops", |patterns| {
        patterns.add(to_named);
        patterns.add(decompose_projections);
    });
    registry.add_patterns("linalg-fold-into-elementwise", "Fold transpositions into linalg.elementwise", |patterns| {
        patterns.add(elementwise_of_transpose);
    });
    registry.add_with_options("linalg-morph-ops", "Change structured ops from one form to another", |options| {
        let mut patterns = PatternSet::new();
        if options.get("named-to-category", false, "Turn named elementwise ops into linalg.elementwise") {
            patterns.add(named_to_elementwise);
        }
        let from_category = options.get("category-to-generic", false, "The same as named-to-generic");
        let generalizes =
            options.get("named-to-generic", false, "Turn structured ops into linalg.generic") || from_category;
        if generalizes {
            patterns.add(generalize::to_generic);
        }
        if options.get("generic-to-named", false, "Turn linalg.generic into named ops") {
            patterns.add(to_named);
            if generalizes {
                options.reject("option 'generic-to-named' would undo 'named-to-generic' and 'category-to-generic'");
            }
        }
        let patterns = FrozenPatterns::new(&patterns);
        move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
            apply_patterns_greedily(rw, op, &patterns, &GreedyConfig::default()).map(drop)
        }
    });
}

fn to_named(op: Generic, rw: &mut Rewriter) -> Option<Rewritten> {
    specialize(rw, op).map(|_| Rewritten)
}

/// linalg.exp(x) => linalg.elementwise<exp>(x), for each op that is named as a kind is.
#[doc(hidden)]
pub fn named_to_elementwise(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let kind = ElementwiseKind::from_keyword(op.name(rw).strip_prefix("linalg.")?)?;
    let named = StructuredOp::of(rw, op)?;
    named.indexing_maps(rw).iter().all(|map| map.is_identity()).then_some(())?;
    let attributes = [("kind", ElementwiseKindAttr::get(kind))];
    let new = build_named(rw, Elementwise::definition(), &named.inputs(rw), &named.inits(rw), &attributes).ok()?;
    Some(rw.replace(op, new))
}

/// elementwise(transpose(x)) => elementwise(x), under a permuted indexing map.
#[doc(hidden)]
pub fn elementwise_of_transpose(op: Elementwise, rw: &mut Rewriter) -> Option<Rewritten> {
    let nest = StructuredOp::of(rw, op)?;
    let (mut maps, mut rewritten) = (nest.indexing_maps(rw), None);
    for (position, input) in nest.inputs(rw).into_iter().enumerate() {
        if let Some(transpose) = input.defined_by::<Transpose>(rw) {
            maps[position] = StructuredOp::of(rw, transpose)?.indexing_maps(rw)[0].compose(maps[position]);
            rewritten = Some(rw.set_operand(op, position, transpose.input(rw)));
        }
    }
    rewritten.map(|_| rw.set_attribute(op, INDEXING_MAPS, Attribute::array(&map_attributes(&maps))))
}

/// The inputs of a parallel op on static tensors are transposed and broadcast by ops of their own.
#[doc(hidden)]
pub fn decompose_projections(generic: Generic, rw: &mut Rewriter) -> Option<Rewritten> {
    let op = generic.structured(rw);
    let (mut accesses, input_count, body) = (op.accesses(rw), op.input_count(rw), op.body(rw));
    let is_static = |ty: Type| ty.is_tensor() && ty.has_static_shape();
    let is_simple = |access: &Access| is_static(access.value.ty(rw)) && access.map.is_projected_permutation(false);
    let computes = body.first_op(rw) != body.last_op(rw) && (input_count, accesses.len()) != (1, 2);
    (computes && op.is_parallel(rw) && accesses.iter().all(is_simple)).then_some(())?;
    accesses[..input_count].iter().find(|access| !access.map.is_identity())?;
    let sizes = op.static_loop_sizes(rw);
    for access in &mut accesses[..input_count] {
        *access = Access { value: spread(rw, *access, &sizes), map: AffineMap::identity(sizes.len() as u32) };
    }
    let new = build_generic(rw, &accesses, input_count, &op.iterator_types(rw), |rw, elements| {
        op.clone_body_with(rw, elements, &mut read_counter)
    });
    Some(rw.replace(op, new))
}

/// The tensor of `sizes` that holds the element of `access` for each iteration.
fn spread(rw: &mut Rewriter, access: Access, sizes: &[i64]) -> Value {
    let counters: List<usize> =
        access.map.results().iter().filter_map(|index| Some(index.as_dim()? as usize)).collect();
    let (mut value, element) = (access.value, access.value.ty(rw).element_or_self());
    let empty =
        |rw: &mut Rewriter, shape: &[i64]| tensor::Empty::create(rw, Type::tensor(shape, element), &[]).result(rw);
    let mut order: List<usize> = (0..counters.len()).collect();
    order.sort_unstable_by_key(|&dimension| counters[dimension]);
    if !is_identity(&order) {
        let init = empty(rw, &pick(sizes, &pick(&counters, &order)));
        value = Transpose::build(rw, value, init, &order).result(rw, 0);
    }
    if counters.len() < sizes.len() {
        let init = empty(rw, sizes);
        value = Broadcast::build(rw, value, init, &complement(&counters, sizes.len())).result(rw, 0);
    }
    value
}

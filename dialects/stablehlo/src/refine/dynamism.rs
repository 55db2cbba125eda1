//! From the ops whose sizes are operands to those whose sizes are properties.

use terrace_dialects_base::func;
use terrace_ir::{
    ApInt, Attribute, DenseElements, Diagnostic, Ir, Mapping, Op, OpDef, OpState, Rewriter, Type, TypedOp, Value,
};

use super::calls;
use crate::chlo::TopK;
use crate::stablehlo::verify::constant_list;
use crate::stablehlo::*;

/// On a custom call, the position of the operand that holds the shape of each result.
pub(super) const SHAPE_OPERANDS: &str = "indices_of_shape_operands";

/// Gives the op that takes the place of another, after it has created any that the new one needs.
type Replacement = fn(&mut Rewriter, Op) -> Option<OpState>;

pub(super) fn call_target(ir: &Ir, op: Op) -> Option<&'static str> {
    op.cast::<CustomCall>(ir)?.attribute(ir, "call_target_name")?.as_str()
}

fn replacement(ir: &Ir, op: Op) -> Option<Replacement> {
    // StableHLO lacks dynamic forms of some ops, and JAX spells them as custom calls.
    Some(match (op.name(ir).as_str(), call_target(ir, op)) {
        (DynamicIota::NAME, _) => |rw, op| shaped::<Iota>(rw, op, 0),
        (DynamicReshape::NAME, _) => |rw, op| shaped::<Reshape>(rw, op, 1),
        (DynamicBroadcastInDim::NAME, _) => |rw, op| shaped::<BroadcastInDim>(rw, op, 1),
        (DynamicPad::NAME, _) => {
            |rw, op| with_lists::<Pad>(rw, op, 2, &["edge_padding_low", "edge_padding_high", "interior_padding"])
        }
        (DynamicGather::NAME, _) => |rw, op| with_lists::<Gather>(rw, op, 2, &["slice_sizes"]),
        (DynamicConv::NAME, _) => convolution,
        (RealDynamicSlice::NAME, _) => slice,
        (SetDimensionSize::NAME, _) => prefix,
        (_, Some("stablehlo.dynamic_reduce_window")) => reduce_window,
        (_, Some("stablehlo.dynamic_top_k")) => top_k,
        (_, Some("stablehlo.dynamic_rng_bit_generator")) => random_bits,
        (_, Some(_)) if op.attribute(ir, SHAPE_OPERANDS).is_some() => without_shape_operands,
        _ => return None,
    })
}

pub(super) fn has_size_operands(ir: &Ir, op: Op) -> bool {
    replacement(ir, op).is_some()
}

/// Replaces `op` if its sizes are known, and gives the ops that were made, in order.
pub(super) fn make_static(rw: &mut Rewriter, op: Op) -> Result<Option<Vec<Op>>, Diagnostic> {
    let before = op.previous(rw);
    let Some(state) = replacement(rw, op).and_then(|replace| replace(rw, op)) else { return Ok(None) };
    let new = rw.create(&state);
    rw.replace(op, new);
    // Sizes that are operands were never checked, and neither was a custom call.
    terrace_ir::verify(rw, new)?;
    let made = std::iter::successors(Some(new), |op| op.previous(rw)).take_while(|&op| Some(op) != before);
    Ok(Some(made.collect::<Vec<_>>().into_iter().rev().collect()))
}

/// An op of the kind `def` with the first `kept` operands of `op`, its results, and the attributes that `def` knows.
fn like(ir: &Ir, op: Op, def: &'static OpDef, kept: usize) -> Option<OpState> {
    let mut state = OpState::new(def);
    state.set_operands(op.operands(ir).get(..kept)?.into());
    state.set_result_types(op.result_types(ir));
    state.set_properties(def.properties().iter().map(|property| op.attribute(ir, &property.name())).collect());
    state.set_discardable(op.discardable_if_any(ir).filter(|_| !op.is::<CustomCall>(ir)));
    Some(state)
}

fn constant_operand(ir: &Ir, op: Op, position: usize) -> Option<Vec<i64>> {
    constant_list(ir, *op.operands(ir).get(position)?)
}

/// For an op whose result type tells all that its last operand does.
fn shaped<T: TypedOp>(ir: &Ir, op: Op, kept: usize) -> Option<OpState> {
    let is_known = op.result(ir, 0).ty(ir).has_static_shape();
    like(ir, op, T::definition(), kept).filter(|_| is_known)
}

/// For an op whose operands after the first `kept` become the properties `names`.
fn with_lists<T: TypedOp>(ir: &Ir, op: Op, kept: usize, names: &[&str]) -> Option<OpState> {
    let mut state = like(ir, op, T::definition(), kept)?;
    for (name, position) in names.iter().zip(kept..) {
        state.set_attribute(name, Attribute::i64_array(&constant_operand(ir, op, position)?));
    }
    Some(state)
}

/// The last operand of `op`, as a table of low and high padding.
fn padding(ir: &Ir, op: Op) -> Option<Attribute> {
    let amounts = constant_list(ir, *op.operands(ir).last()?).filter(|amounts| amounts.len() % 2 == 0)?;
    let ty = Type::tensor(&[amounts.len() as i64 / 2, 2], Type::int(64));
    Some(DenseElements::from_ints(ty, amounts.into_iter().map(|amount| ApInt::from_i64(64, amount)), ir.blobs()).into())
}

fn convolution(rw: &mut Rewriter, op: Op) -> Option<OpState> {
    let mut state = like(rw, op, Convolution::definition(), 2)?;
    state.set_attribute("padding", padding(rw, op)?);
    Some(state)
}

/// A `slice` if all is known, or a `dynamic_slice` if all but the start is.
fn slice(rw: &mut Rewriter, op: Op) -> Option<OpState> {
    if let Some(state) = with_lists::<Slice>(rw, op, 1, &["start_indices", "limit_indices", "strides"]) {
        return Some(state);
    }
    let ty = op.result(rw, 0).ty(rw);
    constant_operand(rw, op, 3).filter(|strides| strides.iter().all(|&stride| stride == 1))?;
    let (starts, limits) = (op.operand(rw, 1), op.operand(rw, 2));
    let index = Some(starts.ty(rw).element_or_self()).filter(|index| index.is_integer())?;
    let declared = ty.shape().filter(|_| ty.has_static_shape()).map(<[i64]>::to_vec);
    let sizes = declared.or_else(|| distance(rw, starts, limits))?;
    let mut state = like(rw, op, DynamicSlice::definition(), 1)?;
    state.set_attribute("slice_sizes", Attribute::i64_array(&sizes));
    for dim in 0..sizes.len() as i64 {
        let start = Slice::create(rw, Type::tensor(&[1], index), starts, &[dim], &[dim + 1], &[1]).result(rw);
        state.operands_mut().push(Reshape::create(rw, Type::tensor(&[], index), start).result(rw));
    }
    Some(state)
}

/// `limits - starts`, where `limits` is the sum of `starts` and a constant.
fn distance(ir: &Ir, starts: Value, limits: Value) -> Option<Vec<i64>> {
    match *limits.defined_by::<Add>(ir)?.operands(ir) {
        [base, sizes] | [sizes, base] if base == starts => constant_list(ir, sizes),
        _ => None,
    }
}

/// `set_dimension_size` to a known size keeps that many elements.
fn prefix(rw: &mut Rewriter, op: Op) -> Option<OpState> {
    let ty = Some(op.operand(rw, 0).ty(rw)).filter(|ty| ty.has_static_shape())?;
    let (mut limits, dim) = (ty.shape()?.to_vec(), op.attribute(rw, "dimension")?.as_i64()?);
    limits[dim as usize] = *constant_operand(rw, op, 1)?.first()?;
    let mut state = like(rw, op, Slice::definition(), 1)?;
    state.set_attribute("start_indices", Attribute::i64_array(&vec![0; limits.len()]));
    state.set_attribute("strides", Attribute::i64_array(&vec![1; limits.len()]));
    state.set_attribute("limit_indices", Attribute::i64_array(&limits));
    Some(state)
}

fn reduce_window(rw: &mut Rewriter, op: Op) -> Option<OpState> {
    const LISTS: [&str; 4] = ["window_dimensions", "window_strides", "base_dilations", "window_dilations"];
    let mut state = with_lists::<ReduceWindow>(rw, op, 2 * op.result_count(rw), &LISTS)?;
    state.set_attribute("padding", padding(rw, op)?);
    let reducer = op.resolve_symbol(rw, *op.attribute(rw, "called_computations")?.as_array()?.first()?)?;
    calls::signature(rw, reducer)?;
    let source = reducer.region(rw, 0);
    source.single_block(rw)?.last_op(rw)?.cast::<func::Return>(rw)?;
    let body = rw.create_region();
    let end = rw.clone_region(source, body, None, &mut Mapping::new())[0].last_op(rw)?;
    let returned = end.operands(rw);
    rw.position_before(end);
    Return::create(rw, &returned);
    rw.erase(end);
    rw.position_before(op);
    state.regions_mut().push(body);
    Some(state)
}

fn top_k(rw: &mut Rewriter, op: Op) -> Option<OpState> {
    let mut state = like(rw, op, TopK::definition(), 1)?;
    state.set_attribute("k", Attribute::i64(*constant_operand(rw, op, 1)?.first()?));
    Some(state)
}

fn random_bits(rw: &mut Rewriter, op: Op) -> Option<OpState> {
    let sizes = constant_operand(rw, op, 1).filter(|sizes| sizes.iter().all(|&size| size >= 0))?;
    let mut state = like(rw, op, RngBitGenerator::definition(), 1)?;
    let bits = state.result_types_mut().get_mut(1)?;
    *bits = Type::tensor(&sizes, bits.element_or_self());
    Some(state)
}

fn without_shape_operands(rw: &mut Rewriter, op: Op) -> Option<OpState> {
    let mut state = OpState::like(rw, op);
    let holders = state.attribute(SHAPE_OPERANDS)?.as_dense()?;
    let kept = state.operands().len().checked_sub(holders.len())?;
    let are_last = holders.iter().map(Attribute::as_i64).eq((kept..state.operands().len()).map(|at| Some(at as i64)));
    if !are_last || !state.result_types().iter().all(|ty| ty.has_static_shape()) {
        return None;
    }
    state.operands_mut().truncate(kept);
    state.set_discardable(op.discardable(rw).without(SHAPE_OPERANDS));
    if let Some(layouts) = state.attribute("operand_layouts").and_then(Attribute::as_array) {
        state.set_attribute("operand_layouts", Attribute::array(&layouts[..kept]));
    }
    Some(state)
}

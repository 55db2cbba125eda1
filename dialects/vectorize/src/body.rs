//! The ops in the body of a structured op, for all its iterations at once.

use terrace_dialects_base::arith;
use terrace_dialects_core::{affine, tensor};
use terrace_dialects_linalg::linalg;
use terrace_dialects_structured::vector::shape::{Dim, rank_of, vector_type};
use terrace_dialects_structured::vector::{Broadcast, CombiningKind, Gather, Step};
use terrace_dialects_vector_lowering::builders::{broadcast, filled, folded, select, transpose, with_mask};
use terrace_interfaces::is_speculatable;
use terrace_ir::{Ir, List, Mapping, Op, OpState, Rewriter, Trait, Type, Value};

use crate::nest::{Nest, size_of};
use crate::{Attempt, require};

/// How `op` merges its operands, if a reduction can do the same.
pub(crate) fn combining_kind(ir: &Ir, op: Op) -> Option<CombiningKind> {
    use CombiningKind::*;
    let [lhs, rhs] = op.operands(ir)[..] else { return None };
    let kinds = [Add, Mul, Minui, Minsi, Minnumf, Maxui, Maxsi, Maxnumf, And, Or, Xor, Minimumf, Maximumf];
    kinds.into_iter().find(|kind| kind.state(ir, lhs, rhs).is_some_and(|state| state.def() == op.def(ir)))
}

/// `value`, a number or a vector with the last of the dimensions `lanes`, repeated to all of them.
pub(crate) fn widen(rw: &mut Rewriter, value: Value, lanes: &[Dim]) -> Value {
    let ty = vector_type(lanes, value.ty(rw).element_or_self());
    if lanes.is_empty() || value.ty(rw) == ty {
        return value;
    }
    let repeated = Broadcast::create(rw, ty, value);
    folded(rw, repeated)
}

/// Copies the elementwise op `op` so that it works on `operands`, which are widened to `lanes` if any is a vector.
pub(crate) fn elementwise(rw: &mut Rewriter, op: Op, operands: &[Value], lanes: &[Dim]) -> Attempt<List<Value>> {
    let is_number = |ty: Type| ty.is_int_or_index() || ty.is_float();
    let is_plain = op.has_trait(rw, Trait::Elementwise) || op.has_trait(rw, Trait::ConstantLike);
    let on_numbers = op.operand_types(rw).into_iter().chain(op.result_types(rw)).all(is_number);
    require(
        is_plain && on_numbers && op.region_count(rw) == 0,
        "its body has an op that is not elementwise on numbers",
    )?;
    let (mut state, rank) = (OpState::like(rw, op), operands.iter().map(|&operand| rank_of(rw, operand)).max());
    let lanes = &lanes[lanes.len() - rank.unwrap_or(0)..];
    state.set_operands(operands.iter().map(|&operand| widen(rw, operand, lanes)).collect());
    if !lanes.is_empty() {
        state.result_types_mut().iter_mut().for_each(|ty| *ty = vector_type(lanes, *ty));
    }
    Ok(rw.create(&state).results(rw))
}

/// Copies one op of the body, and maps its results to numbers or to vectors with the last dimensions of `nest`.
pub(crate) fn vectorize_op(
    rw: &mut Rewriter,
    op: Op,
    nest: &mut Nest,
    mapping: &mut Mapping,
    gathers: bool,
) -> Attempt<()> {
    let mut operands = mapping.values(&op.operands(rw));
    let results = if let Some(index) = op.cast::<linalg::Index>(rw) {
        List::from_elem(counter(rw, nest, index.dim(rw) as usize), 1)
    } else if op.is::<tensor::Extract>(rw) {
        require(gathers || operands.len() == 2, "its body extracts from a tensor of several dimensions")?;
        require(operands[0] == op.operand(rw, 0), "its body extracts from a tensor that it makes")?;
        List::from_elem(gather(rw, nest, operands[0], &operands[1..]), 1)
    } else {
        // A lane that is no iteration must not divide by what happens to be in it.
        let is_division = operands.len() == 2 && operands[1].ty(rw).is_vector() && !is_speculatable(rw, op);
        if let Some(mask) = is_division.then(|| nest.mask(rw, &nest.all_loops())).flatten() {
            let divisor = widen(rw, operands[1], &nest.lanes);
            let ones = filled(rw, divisor.ty(rw), 1);
            operands[1] = select(rw, Some(mask), divisor, ones);
        }
        elementwise(rw, op, &operands, &nest.lanes)?
    };
    mapping.map_all(&op.results(rw), &results);
    Ok(())
}

/// Turns the `affine.apply` ops in the body of `op` into arithmetic, which works on vectors too.
pub(crate) fn expand_affine_ops(rw: &mut Rewriter, op: linalg::StructuredOp) {
    for apply in op.body(rw).ops(rw).filter_map(|inner| inner.cast::<affine::Apply>(rw)).collect::<Vec<_>>() {
        let applied = apply.applied(rw);
        let results = rw.at(terrace_ir::InsertionPoint::Before(*apply), |rw| applied.expand(rw));
        rw.replace(apply, &results);
    }
}

/// The counter of the loop `index` in each lane.
fn counter(rw: &mut Rewriter, nest: &Nest, index: usize) -> Value {
    let step = Step::create(rw, nest.vector_type(&[index], Type::index())).result(rw);
    let (mut order, last) = (nest.all_loops(), nest.lanes.len() - 1);
    if index == last {
        return step;
    }
    order.swap(index, last);
    let repeated = broadcast(rw, step, nest.vector_type(&order, Type::index()));
    transpose(rw, repeated, &order)
}

fn gather(rw: &mut Rewriter, nest: &mut Nest, source: Value, indices: &[Value]) -> Value {
    let (loops, element) = (nest.all_loops(), source.ty(rw).element_or_self());
    if indices.iter().all(|index| !index.ty(rw).is_vector()) {
        return tensor::Extract::create(rw, source, indices).result(rw);
    }
    let [all, others] =
        [(Type::i1(), 1), (element, 0)].map(|(ty, value)| filled(rw, nest.vector_type(&loops, ty), value));
    let origin = vec![arith::constant_index(rw, 0); indices.len()];
    let mut position = widen(rw, indices[0], &nest.lanes);
    for (dim, &index) in indices.iter().enumerate().skip(1) {
        let size = size_of(rw, source, dim);
        let size = broadcast(rw, size, position.ty(rw));
        let start = arith::MulI::create(rw, position, size).result(rw);
        let index = widen(rw, index, &nest.lanes);
        position = arith::AddI::create(rw, index, start).result(rw);
    }
    let mask = nest.mask(rw, &loops);
    let gather = Gather::create(rw, source, &origin, position, all, others);
    with_mask(rw, gather, mask).result(rw, 0)
}

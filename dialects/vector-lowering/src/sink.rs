//! Moving broadcasts and transpositions past elementwise ops, so that those work on fewer lanes and meet contractions.

use terrace_dialects_base::arith;
use terrace_dialects_structured::vector::shape::{dims, vector_type};
use terrace_dialects_structured::vector::{Broadcast, Extract, FMA, Transpose};
use terrace_interfaces::{PatternSet, constant_value};
use terrace_ir::{DenseElements, Ir, List, Op, OpState, Rewriter, Rewritten, Trait, Type, Value};

use crate::builders::{broadcast, extract, inverse, transpose};

/// Adds the patterns that do elementwise ops before the broadcasts and transpositions of their operands, and after
/// extractions from their results.
pub fn add_sinking_patterns(patterns: &mut PatternSet) {
    patterns.add(elementwise_of_transposes);
    patterns.add(elementwise_of_broadcasts);
    patterns.add(extract_of_elementwise);
}

/// The type of the one result of an elementwise op on vectors alone.
pub(crate) fn elementwise_type(ir: &Ir, op: Op) -> Option<Type> {
    let is_plain = op.has_trait(ir, Trait::Elementwise) && op.region_count(ir) == 0 && op.result_count(ir) == 1;
    is_plain.then(|| op.result(ir, 0).ty(ir)).filter(|ty| ty.is_vector())
}

/// `op` on other operands, with a result in the shape of `like`.
pub(crate) fn elementwise_on(rw: &mut Rewriter, op: Op, operands: List<Value>, like: Type) -> Value {
    let (mut state, element) = (OpState::like(rw, op), op.result(rw, 0).ty(rw).element_or_self());
    state.set_operands(operands);
    state.result_types_mut()[0] = if like.is_vector() { vector_type(&dims(like), element) } else { element };
    rw.create(&state).result(rw, 0)
}

/// transpose(a) + transpose(b) => transpose(a + b). Operands may be constants too.
fn elementwise_of_transposes(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    elementwise_type(rw, op)?;
    let first = op.iter_operands(rw).find_map(|operand| operand.defined_by::<Transpose>(rw))?;
    let (permutation, like) = (first.permutation(rw), first.vector(rw).ty(rw));
    let fits = |operand: Value| match operand.defined_by::<Transpose>(rw) {
        Some(other) => other.permutation(rw) == permutation,
        None => operand.ty(rw).is_vector() && constant_value(rw, operand).is_some(),
    };
    op.iter_operands(rw).all(fits).then_some(())?;
    let order: List<usize> = permutation.iter().map(|&dim| dim as usize).collect();
    let old = op.operands(rw);
    let source = |operand: Value| match operand.defined_by::<Transpose>(rw) {
        Some(other) => other.vector(rw),
        None => transpose(rw, operand, &inverse(&order)),
    };
    let operands = old.into_iter().map(source).collect();
    let result = elementwise_on(rw, op, operands, like);
    let result = transpose(rw, result, &order);
    Some(rw.replace(op, result))
}

/// broadcast(a) + broadcast(b) => broadcast(a + b). Operands may be splat constants too.
fn elementwise_of_broadcasts(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let ty = elementwise_type(rw, op)?;
    let source = |ir: &Ir, operand: Value| Some(operand.defined_by::<Broadcast>(ir)?.source(ir));
    let splat = |ir: &Ir, operand: Value| constant_value(ir, operand)?.as_dense()?.splat_value();
    let like = op.iter_operands(rw).find_map(|operand| source(rw, operand))?.ty(rw);
    let is_alike = |other: Type| other.is_vector() == like.is_vector() && dims(other) == dims(like);
    let fits = |operand| source(rw, operand).map_or(splat(rw, operand).is_some(), |source| is_alike(source.ty(rw)));
    (op.iter_operands(rw).all(fits) && (like.is_vector() || !op.is::<FMA>(rw))).then_some(())?;
    let mut operands = op.operands(rw);
    for operand in operands.iter_mut() {
        *operand = match (source(rw, *operand), splat(rw, *operand)) {
            (None, Some(number)) if like.is_vector() => {
                let ty = like.with_element_type(operand.ty(rw).element_or_self());
                arith::constant(rw, DenseElements::splat(ty, number).into())
            }
            (None, Some(number)) => arith::constant(rw, number),
            (source, _) => source.unwrap_or(*operand),
        };
    }
    let result = elementwise_on(rw, op, operands, like);
    let result = broadcast(rw, result, ty);
    Some(rw.replace(op, result))
}

/// (a + b)[i] => a[i] + b[i], if nothing else uses the sum.
fn extract_of_elementwise(op: Extract, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, position, ty) = (op.source(rw), op.static_position(rw), op.result(rw).ty(rw));
    let producer = source.single_use(rw).and(source.defining_op(rw)).filter(|producer| !producer.is::<FMA>(rw))?;
    let shape = dims(elementwise_type(rw, producer)?);
    let is_uniform = producer.operand_types(rw).windows(2).all(|two| two[0] == two[1]);
    let is_exact = dims(ty)[..] == shape[position.len()..] && ty.is_vector() == (position.len() < shape.len());
    (is_uniform && is_exact && position.iter().all(|&index| index >= 0)).then_some(())?;
    rw.position_before(producer);
    let operands = producer.operands(rw).into_iter().map(|operand| extract(rw, operand, position)).collect();
    let result = elementwise_on(rw, producer, operands, ty);
    Some(rw.replace(op, result))
}

//! Making contractions of reductions, and merging the ops around a contraction into it.

use terrace_dialects_base::arith;
use terrace_dialects_structured::vector::shape::{Dim, dims, permuted};
use terrace_dialects_structured::vector::{
    Broadcast, CombiningKind, Contraction, IteratorType, MultiDimReduction, Transpose,
};
use terrace_interfaces::PatternSet;
use terrace_ir::{Ir, List, Rewriter, Rewritten, Value};

use super::Product;
use crate::builders::{Masked, inverse, reshape, with_mask};

/// Adds the patterns that turn sums of products into `vector.contract`, and fold broadcasts and transpositions into it.
pub fn add_reduction_to_contraction_patterns(patterns: &mut PatternSet) {
    patterns.add(sum_of_products);
    patterns.add(contract_of_broadcasts);
    patterns.add(contract_of_transposes);
    patterns.add(transpose_of_contract);
}

/// Adds the pattern that lets a contraction extend its factors itself.
pub fn add_extension_folding_patterns(patterns: &mut PatternSet) {
    patterns.add(contract_of_extensions);
}

fn order_of(ir: &Ir, op: Transpose) -> List<usize> {
    op.permutation(ir).iter().map(|&dim| dim as usize).collect()
}

/// multi_reduction<add>(a * b, acc) => contract(a, b, acc)
fn sum_of_products(op: MultiDimReduction, rw: &mut Rewriter) -> Option<Rewritten> {
    let (terms, is_reduced) = (op.source(rw).defining_op(rw)?, op.reduction_mask(rw));
    let is_product = terms.is::<arith::MulF>(rw) || terms.is::<arith::MulI>(rw);
    (is_product && op.kind(rw) == CombiningKind::Add && is_reduced.contains(&true)).then_some(())?;
    let all: List<usize> = (0..is_reduced.len()).collect();
    let kept = all.iter().copied().filter(|&dim| !is_reduced[dim]).collect();
    let kind = |&is_reduced: &bool| if is_reduced { IteratorType::Reduction } else { IteratorType::Parallel };
    let product = Product {
        operands: [terms.operand(rw, 0), terms.operand(rw, 1), op.acc(rw)],
        loops: [all.clone(), all, kept],
        iterators: is_reduced.iter().map(kind).collect(),
        kind: CombiningKind::Add,
    };
    let contraction = product.create(rw);
    Some(rw.replace(op, contraction))
}

/// The vector that `factor` repeats, and how many dimensions that adds, if it only adds some.
fn repeated_vector(ir: &Ir, factor: Value) -> Option<(Value, usize)> {
    let source = factor.defined_by::<Broadcast>(ir)?.source(ir);
    let (from, to) = (dims(source.ty(ir)), dims(factor.ty(ir)));
    (!from.is_empty() && from.len() < to.len() && to.ends_with(&from)).then(|| (source, to.len() - from.len()))
}

/// contract(broadcast(a), b) => contract(a, b), unless the broadcast repeats terms of a sum.
fn contract_of_broadcasts(op: Contraction, rw: &mut Rewriter) -> Option<Rewritten> {
    let (old, mut extents) = (Product::of(rw, op), op.loop_dims(rw)?);
    let mut new = old.clone();
    for factor in 0..2 {
        let Some((source, added)) = repeated_vector(rw, old.operands[factor]) else { continue };
        let repeats_terms = |&index: &usize| old.position(2, index).is_none() && extents[index] != Dim::UNIT;
        if !old.loops[factor][..added].iter().any(repeats_terms) {
            new.operands[factor] = source;
            new.loops[factor].remove_range(..added);
        }
    }
    (new.operands != old.operands).then_some(())?;
    for index in (0..extents.len()).rev() {
        if new.position(0, index).is_none() && new.position(1, index).is_none() {
            new.position(2, index).is_none().then_some(())?;
            new.remove_loop(index);
            extents.remove(index);
        }
    }
    let reductions = new.reductions();
    (!reductions.is_empty() && reductions.iter().all(|&index| new.contracts(index))).then_some(())?;
    let masked = Masked::enter(rw, op);
    let mask = masked.mask.map(|mask| reshape(rw, mask, &extents));
    let contraction = new.create(rw);
    let result = with_mask(rw, contraction, mask).result(rw, 0);
    Some(masked.replace(rw, result))
}

/// contract(transpose(a), b) => contract(a, b) under other maps.
fn contract_of_transposes(op: Contraction, rw: &mut Rewriter) -> Option<Rewritten> {
    let mut product = Product::of(rw, op);
    let transposes = [0, 1].map(|factor| product.operands[factor].defined_by::<Transpose>(rw));
    transposes.iter().any(Option::is_some).then_some(())?;
    for (factor, transpose) in transposes.into_iter().enumerate().filter_map(|(at, op)| Some((at, op?))) {
        product.operands[factor] = transpose.vector(rw);
        product.loops[factor] =
            inverse(&order_of(rw, transpose)).iter().map(|&dim| product.loops[factor][dim]).collect();
    }
    let contraction = product.create(rw);
    Some(rw.replace(op, contraction))
}

/// transpose(contract(a, b, transpose(c))) => contract(a, b, c), if the transpositions undo each other.
fn transpose_of_contract(op: Transpose, rw: &mut Rewriter) -> Option<Rewritten> {
    op.vector(rw).single_use(rw)?;
    let mut product = Product::of(rw, op.vector(rw).defined_by(rw)?);
    let first = product.operands[2].defined_by::<Transpose>(rw)?;
    (inverse(&order_of(rw, first)) == order_of(rw, op)).then_some(())?;
    product.operands[2] = first.vector(rw);
    product.loops[2] = permuted(&product.loops[2], op.permutation(rw));
    let contraction = product.create(rw);
    Some(rw.replace(op, contraction))
}

/// contract(ext(a), ext(b)) => contract(a, b), if they are extended to the type of the accumulator.
fn contract_of_extensions(op: Contraction, rw: &mut Rewriter) -> Option<Rewritten> {
    let narrow = |factor: Value| {
        let extension = factor.defining_op(rw).filter(|op| op.is::<arith::ExtF>(rw) || op.is::<arith::ExtSI>(rw))?;
        Some(extension.operand(rw, 0))
    };
    let element = |value: Value| value.ty(rw).element_or_self();
    let (lhs, rhs, acc) = (narrow(op.lhs(rw))?, narrow(op.rhs(rw))?, op.acc(rw));
    let fits = element(lhs) == element(rhs) && element(op.lhs(rw)) == element(acc);
    fits.then(|| rw.set_operands(op, &[lhs, rhs, acc]))
}

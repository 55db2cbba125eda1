//! `--affine-expand-index-ops` and `--affine-expand-index-ops-as-affine`

use terrace_dialects_base::arith::{self, IntegerOverflowFlags, constant_index, index_value};
use terrace_interfaces::{Folded, LoopLike, PatternSet};
use terrace_ir::{AffineExpr, AffineMap, Ir, List, Op, Rewriter, Rewritten, Value};
use terrace_passes::{FrozenPatterns, GreedyConfig, PassContext, PassRegistry, apply_patterns_greedily};

use crate::affine::basis::{inner_sizes, static_size};
use crate::affine::expand::{add, lift_remainder, multiply};
use crate::affine::{Basis, DelinearizeIndex, LinearizeIndex, Role, composed_apply, folded_expr, role};

pub(super) fn register(registry: &mut PassRegistry) {
    let mut add = |name, summary, populate: fn(&mut PatternSet)| {
        registry.add_with_options(name, summary, move |_| {
            let patterns = FrozenPatterns::from_fn(populate);
            move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
                apply_patterns_greedily(rw, op, &patterns, &GreedyConfig::default()).map(drop)
            }
        });
    };
    add("affine-expand-index-ops", "Lower linearize_index and delinearize_index to arith", |patterns| {
        patterns.add(delinearize_to_arith);
        patterns.add(linearize_to_arith);
    });
    add(
        "affine-expand-index-ops-as-affine",
        "Lower linearize_index and delinearize_index to affine.apply",
        |patterns| {
            patterns.add(delinearize_to_apply);
            patterns.add(linearize_to_apply);
        },
    );
}

/// Creates the stride of each digit but the last.
fn strides(rw: &mut Rewriter, sizes: &[Folded], flags: IntegerOverflowFlags) -> List<Value> {
    let (mut dynamic, mut constant, mut strides) = (None, 1i64, List::new());
    for &size in sizes.iter().rev() {
        constant = constant.wrapping_mul(static_size(Some(size)).unwrap_or(1));
        if let Some(size) = size.as_value() {
            dynamic = Some(dynamic.map_or(size, |product| multiply(rw, product, size, flags)));
        }
        strides.push(dynamic.filter(|_| constant == 1).unwrap_or_else(|| {
            let constant = constant_index(rw, constant);
            dynamic.map_or(constant, |dynamic| multiply(rw, dynamic, constant, flags))
        }));
    }
    strides.reverse();
    strides
}

/// digit[k] = (x mod stride[k - 1]) / stride[k]
pub(super) fn delinearize_to_arith(op: DelinearizeIndex, rw: &mut Rewriter) -> Option<Rewritten> {
    let (index, count) = (op.linear_index(rw), op.result_count(rw));
    if count < 2 {
        return Some(rw.replace(op, &[index][..count]));
    }
    let strides = strides(rw, &inner_sizes(&op.basis(rw)), IntegerOverflowFlags::NSW | IntegerOverflowFlags::NUW);
    let zero = constant_index(rw, 0);
    let mut digits = List::from_slice(&[arith::FloorDivSI::create(rw, index, strides[0]).result(rw)]);
    for (position, &modulus) in strides.iter().enumerate() {
        let remainder = arith::RemSI::create(rw, index, modulus).result(rw);
        let rest = lift_remainder(rw, remainder, modulus, zero, IntegerOverflowFlags::NSW);
        digits
            .push(strides.get(position + 1).map_or(rest, |&stride| arith::DivSI::create(rw, rest, stride).result(rw)));
    }
    Some(rw.replace(op, digits))
}

/// How many of the loops around `op` are inside the definition of `value`.
fn loops_leaving_unchanged(ir: &Ir, op: Op, value: Value) -> usize {
    let loops = op.ancestors(ir).filter(|op| op.interface::<dyn LoopLike>(ir).is_some());
    loops.take_while(|&looping| !value.is_defined_inside(ir, looping)).count()
}

/// The sum of each digit times its stride. The terms that change least often come first, so that they can be hoisted.
pub(super) fn linearize_to_arith(op: LinearizeIndex, rw: &mut Rewriter) -> Option<Rewritten> {
    let flags = IntegerOverflowFlags::NSW;
    let strides = strides(
        rw,
        &inner_sizes(&op.basis(rw)),
        if op.is_disjoint(rw) { flags | IntegerOverflowFlags::NUW } else { flags },
    );
    let mut terms = List::new();
    for (position, digit) in op.multi_index(rw).into_iter().enumerate() {
        let term = strides.get(position).map_or(digit, |&stride| multiply(rw, digit, stride, flags));
        terms.push((loops_leaving_unchanged(rw, op.op(), digit), term));
    }
    terms.sort_by_key(|&(loops, _)| std::cmp::Reverse(loops));
    let sum = terms.into_iter().map(|(_, term)| term).reduce(|sum, term| add(rw, sum, term, flags));
    let sum = sum.unwrap_or_else(|| constant_index(rw, 0));
    Some(rw.replace(op, sum))
}

/// The stride of each digit but the last, from the last of those to the first.
fn affine_strides(rw: &mut Rewriter, sizes: &[Folded]) -> List<Folded> {
    let (product, mut stride) = (AffineExpr::symbol(0) * AffineExpr::symbol(1), Folded::index(1));
    let next = |&size| {
        stride = folded_expr(rw, product, &[size, stride]);
        stride
    };
    sizes.iter().rev().map(next).collect()
}

/// The sizes of `basis` that count, unless one is an affine dimension, which a map can neither multiply nor divide by.
fn symbolic_sizes(ir: &Ir, basis: &Basis) -> Option<List<Folded>> {
    let sizes = inner_sizes(basis);
    sizes.iter().filter_map(|size| size.as_value()).all(|size| role(ir, size) != Some(Role::Dim)).then_some(sizes)
}

fn delinearize_to_apply(op: DelinearizeIndex, rw: &mut Rewriter) -> Option<Rewritten> {
    let (sizes, dividend) = (symbolic_sizes(rw, &op.basis(rw))?, AffineExpr::dim(0));
    let (mut rest, mut digits) = (op.linear_index(rw), List::new());
    for stride in affine_strides(rw, &sizes).into_iter().rev() {
        // Composition makes a symbol of it where it can, and then puts it after those of the dividend.
        let is_symbol = stride.as_value().is_none_or(|stride| role(rw, stride) == Some(Role::Symbol));
        let (divisor, dims) = if is_symbol { (AffineExpr::dim(1), 2) } else { (AffineExpr::symbol(0), 1) };
        let operands = [rest.into(), stride];
        let [quotient, remainder] =
            [dividend.floor_div(divisor), dividend % divisor].map(|expr| AffineMap::new(dims, 2 - dims, &[expr]));
        digits.push(composed_apply(rw, quotient, &operands));
        rest = composed_apply(rw, remainder, &operands);
    }
    digits.push(rest);
    Some(rw.replace(op, &digits[..op.result_count(rw)]))
}

fn linearize_to_apply(op: LinearizeIndex, rw: &mut Rewriter) -> Option<Rewritten> {
    let (sizes, mut sum, mut operands) = (symbolic_sizes(rw, &op.basis(rw))?, AffineExpr::constant(0), List::new());
    for (position, digit) in op.multi_index(rw).into_iter().enumerate() {
        let later = (position..sizes.len()).rev().map(|size| AffineExpr::symbol(size as u32));
        let stride = folded_expr(rw, later.fold(1.into(), |product, size| product * size), &sizes);
        sum = sum + AffineExpr::symbol(operands.len() as u32) * AffineExpr::symbol(operands.len() as u32 + 1);
        operands.extend([digit.into(), stride]);
    }
    let sum = folded_expr(rw, sum, &operands);
    let sum = index_value(rw, sum);
    Some(rw.replace(op, sum))
}

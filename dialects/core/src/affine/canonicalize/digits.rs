//! Patterns for `affine.delinearize_index` and `affine.linearize_index`.

use std::ops::Range;

use terrace_dialects_base::arith::constant_index;
use terrace_interfaces::{Folded, constant_int};
use terrace_ir::{AffineExpr, Dominance, InsertionPoint, Ir, List, Rewriter, Rewritten, Value};

use crate::affine::basis::{Basis, static_size};
use crate::affine::{AppliedMap, DelinearizeIndex, LinearizeIndex};

fn is_unit(ir: &Ir, size: Option<Folded>) -> bool {
    size.and_then(|size| size.constant_int(ir)) == Some(1)
}

fn disjoint_source(ir: &Ir, op: DelinearizeIndex) -> Option<LinearizeIndex> {
    op.linear_index(ir).defined_by::<LinearizeIndex>(ir).filter(|join| join.is_disjoint(ir))
}

/// Splits the first `digits` of `join` by `basis`.
fn resplit_head(rw: &mut Rewriter, join: LinearizeIndex, digits: usize, basis: &[Option<Folded>]) -> List<Value> {
    let location = rw.current_location();
    rw.set_current_location(join.location(rw));
    let head = LinearizeIndex::build(rw, &join.multi_index(rw)[..digits], &join.basis(rw)[..digits], true);
    rw.set_current_location(location);
    DelinearizeIndex::build(rw, head, basis)
}

/// delinearize(linearize disjoint [a, b] by (m, n), (k, n)) => delinearize(linearize disjoint [a] by (m), (k)), b
pub(super) fn cancel_common_tail(op: DelinearizeIndex, rw: &mut Rewriter) -> Option<Rewritten> {
    let join = disjoint_source(rw, op)?;
    let (digits, joined, split) = (join.multi_index(rw), join.basis(rw), op.basis(rw));
    if joined == split && joined.iter().any(Option::is_some) {
        return Some(rw.replace(op, digits));
    }
    let pairs = joined.iter().rev().zip(split.iter().rev());
    let common = pairs.take_while(|(joined, split)| joined.is_some() && joined == split).count();
    (common > 0).then(|| {
        let mut results = resplit_head(rw, join, digits.len() - common, &split[..split.len() - common]);
        results.extend_from_slice(&digits[digits.len() - common..]);
        rw.replace(op, results)
    })
}

/// delinearize(x, (m, 1, n)) => a, 0, b, where a and b are delinearize(x, (m, n))
pub(super) fn drop_unit_results(op: DelinearizeIndex, rw: &mut Rewriter) -> Option<Rewritten> {
    let basis = op.basis(rw);
    let kept: Basis = basis.iter().copied().filter(|&size| !is_unit(rw, size)).collect();
    (kept.len() < basis.len()).then(|| {
        let zero = constant_index(rw, 0);
        let digits =
            if kept.is_empty() { List::new() } else { DelinearizeIndex::build(rw, op.linear_index(rw), &kept) };
        let mut digits = digits.into_iter();
        let results: List<_> =
            basis.iter().filter_map(|&size| if is_unit(rw, size) { Some(zero) } else { digits.next() }).collect();
        rw.replace(op, results)
    })
}

/// delinearize(linearize disjoint [a, b] by (m, p * q), (k, p, q)) => delinearize(a, (k)), delinearize(b, (p, q))
pub(super) fn split_last_digit(op: DelinearizeIndex, rw: &mut Rewriter) -> Option<Rewritten> {
    let join = disjoint_source(rw, op)?;
    let (digits, basis, target) = (join.multi_index(rw), op.basis(rw), static_size(*join.basis(rw).last()?)?);
    let mut products = basis.iter().rev().scan(1i64, |product, &size| {
        *product = product.checked_mul(static_size(size)?)?;
        Some(*product)
    });
    let (head, tail) = basis.split_at(basis.len() - 1 - products.position(|product| product == target)?);
    (tail.len() > 1).then(|| {
        let mut results = resplit_head(rw, join, digits.len() - 1, head);
        results.extend(DelinearizeIndex::build(rw, digits[digits.len() - 1], tail));
        rw.replace(op, results)
    })
}

/// Digits of a linearization that are neighbouring results of one delinearization, with the same sizes.
struct Run {
    split: DelinearizeIndex,
    first_result: usize,
    digits: Range<usize>,
}

fn run_at(ir: &Ir, op: LinearizeIndex, digits: &[Value], basis: &Basis, start: usize) -> Option<Run> {
    let split = digits[start].defined_by::<DelinearizeIndex>(ir)?;
    let (first_result, sizes) = (digits[start].position(ir), split.basis(ir));
    if sizes[first_result] != basis[start] {
        let is_only_a_bound = first_result == 0 && (start == 0 || (op.is_disjoint(ir) && sizes[0].is_none()));
        let is_available = |size| Dominance::new().value_dominates(ir, size, split.op());
        (is_only_a_bound && basis[start].and_then(Folded::as_value).is_none_or(is_available)).then_some(())?;
    }
    let theirs = split.iter_results(ir).zip(&sizes).skip(first_result + 1);
    let ours = digits[start + 1..].iter().copied().zip(&basis[start + 1..]);
    let more = theirs.zip(ours).take_while(|(theirs, ours)| theirs == ours).count();
    (more > 0).then_some(Run { split, first_result, digits: start..start + 1 + more })
}

/// The product of `sizes`, as an expression over those that are values.
fn product(sizes: &[Option<Folded>]) -> Option<AppliedMap> {
    let (mut product, mut symbols) = (AffineExpr::constant(1), List::new());
    for &size in sizes {
        product = product * static_size(size).map_or(AffineExpr::symbol(symbols.len() as u32), AffineExpr::constant);
        symbols.extend(size?.as_value());
    }
    Some(AppliedMap::from_parts(&[product], &[], &symbols))
}

/// Makes the digits of `run` one digit, and returns it with its size.
fn merge_run(rw: &mut Rewriter, run: &Run, sizes: &[Option<Folded>]) -> (Value, Option<Folded>) {
    let size = product(sizes)
        .map(|size| size.map().as_single_constant().map_or_else(|| size.create_apply(rw).into(), Folded::index));
    let (index, mut basis) = (run.split.linear_index(rw), run.split.basis(rw));
    if sizes.len() == basis.len() {
        return (index, size);
    }
    basis.remove_range(run.first_result + 1..run.first_result + sizes.len());
    basis[run.first_result] = size;
    rw.set_current_location(run.split.location(rw));
    let mut results = DelinearizeIndex::build(rw, index, &basis);
    let merged = results.remove(run.first_result);
    results.insert_from_slice(run.first_result, &DelinearizeIndex::build(rw, merged, sizes));
    rw.replace(run.split, results);
    (merged, size)
}

/// linearize [d#1, d#2, y] by (m, n, p), where d = delinearize(x, (k, m, n))
/// => linearize [e#1, y] by (m * n, p), where e = delinearize(x, (k, m * n))
pub(super) fn merge_digit_runs(op: LinearizeIndex, rw: &mut Rewriter) -> Option<Rewritten> {
    let (digits, basis) = (op.multi_index(rw), op.basis(rw));
    let run = (0..digits.len()).find_map(|start| run_at(rw, op, &digits, &basis, start))?;
    let (digit, size) =
        rw.at(InsertionPoint::Before(run.split.op()), |rw| merge_run(rw, &run, &basis[run.digits.clone()]));
    let (digits, basis, Range { start, end }) = (op.multi_index(rw), op.basis(rw), run.digits);
    let (digits, basis) = ([&digits[..start], &[digit], &digits[end..]], [&basis[..start], &[size], &basis[end..]]);
    let joined = LinearizeIndex::build(rw, &digits.concat(), &basis.concat(), op.is_disjoint(rw));
    Some(rw.replace(op, joined))
}

/// linearize [0, a] by (m, n) => linearize [a] by (n)
pub(super) fn drop_leading_zero(op: LinearizeIndex, rw: &mut Rewriter) -> Option<Rewritten> {
    let digits = op.multi_index(rw);
    (constant_int(rw, *digits.first()?)? == 0).then(|| {
        let joined = LinearizeIndex::build(rw, &digits[1..], &op.basis(rw)[1..], op.is_disjoint(rw));
        rw.replace(op, joined)
    })
}

/// linearize [a, b] by (m, 1) => linearize [a] by (m), if b is zero or the digits are disjoint.
pub(super) fn drop_unit_digits(op: LinearizeIndex, rw: &mut Rewriter) -> Option<Rewritten> {
    let is_zero = |digit| op.is_disjoint(rw) || constant_int(rw, digit) == Some(0);
    let all = op.multi_index(rw).into_iter().zip(op.basis(rw));
    let (digits, basis): (List<_>, Basis) = all.filter(|&(digit, size)| !(is_unit(rw, size) && is_zero(digit))).unzip();
    (digits.len() < op.multi_index(rw).len()).then(|| {
        let joined = LinearizeIndex::build(rw, &digits, &basis, op.is_disjoint(rw));
        rw.replace(op, joined)
    })
}

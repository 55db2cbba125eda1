//! What the ops do when they run.

use terrace_interpreter::{Datum, Extents, Fault, Machine, Outcome, for_each_point, meaning, meaning_for};
use terrace_ir::{AffineExpr, AffineExprKind, AffineOp, List, Op, TypedOp};
use terrace_irdl::Natives;

use super::maps::{DmaOperands, sole_map};
use super::{
    Access, AppliedMap, Apply, DelinearizeIndex, DmaStart, DmaWait, Extremum, For, If, LinearizeIndex, Load, Max, Min,
    Parallel, Prefetch, Store, VectorLoad, VectorStore,
};
use crate::memref::{load_vector, run_transfer, store_vector};

type Results = Outcome<List<Datum>>;

pub(super) fn bind(natives: &mut Natives) {
    natives.add_models([
        meaning(|op: Apply, m| Ok(Datum::index(evaluate(m, &op.applied(m.ir()))?[0]))),
        meaning(|op: Min, m| extremum(m, &sole_map(m.ir(), *op), Extremum::Min).map(Datum::index)),
        meaning(|op: Max, m| extremum(m, &sole_map(m.ir(), *op), Extremum::Max).map(Datum::index)),
        meaning(counted_loop),
        meaning(conditional),
        meaning(parallel),
        meaning(delinearize),
        meaning(linearize),
        meaning(dma_start),
        meaning(|_: DmaWait, _| Ok(())),
        meaning(|_: Prefetch, _| Ok(())),
    ]);
    natives.add_models([Load::NAME, VectorLoad::NAME].map(|name| meaning_for(name, load)));
    natives.add_models([Store::NAME, VectorStore::NAME].map(|name| meaning_for(name, store)));
}

fn evaluate(m: &Machine, applied: &AppliedMap) -> Outcome<Extents> {
    let (dims, symbols) = (m.indices(applied.dims())?, m.indices(applied.symbols())?);
    let invalid = |expr| Fault::poison(format!("overflows or has an invalid divisor in '{expr}'"));
    applied.results().iter().map(|&expr| value_of(expr, &dims, &symbols).ok_or_else(|| invalid(expr))).collect()
}

/// Unlike [`AffineExpr::evaluate`], it has no value for a negative divisor, which the lowering does not allow for.
fn value_of(expr: AffineExpr, dims: &[i64], symbols: &[i64]) -> Option<i64> {
    let AffineExprKind::Binary(op, lhs, rhs) = expr.kind() else { return expr.evaluate(dims, symbols) };
    let (lhs, rhs) = (value_of(lhs, dims, symbols)?, value_of(rhs, dims, symbols)?);
    op.apply(lhs, rhs).filter(|_| rhs > 0 || matches!(op, AffineOp::Add | AffineOp::Mul))
}

fn extremum(m: &Machine, applied: &AppliedMap, which: Extremum) -> Outcome<i64> {
    which.pick(evaluate(m, applied)?).ok_or_else(|| Fault::poison("has a map without results"))
}

fn counted_loop(op: For, m: &mut Machine) -> Results {
    let (ir, mut carried) = (m.ir(), m.take_all(&op.inits(m.ir())));
    let (lower, upper) =
        (extremum(m, &op.lower_bound(ir), Extremum::Max)?, extremum(m, &op.upper_bound(ir), Extremum::Min)?);
    for_each_point(&[lower], &[upper], &[op.step(ir)], |mut arguments| {
        arguments.append(&mut carried);
        carried = m.run_region(op.region(ir), arguments)?;
        Ok(())
    })?;
    Ok(carried)
}

fn conditional(op: If, m: &mut Machine) -> Results {
    let (ir, sides) = (m.ir(), evaluate(m, &op.constraints(m.ir()))?);
    let holds = sides
        .iter()
        .zip(op.condition(ir).equalities())
        .all(|(&side, &is_equality)| side == 0 || (side > 0 && !is_equality));
    m.run_region(if holds { op.then_region(ir) } else { op.else_region(ir) }, List::new())
}

fn parallel(op: Parallel, m: &mut Machine) -> Results {
    let (ir, [mut lower, mut upper, mut steps]) = (m.ir(), <[Extents; 3]>::default());
    for (from, to, step) in op.ranges(ir) {
        lower.push(extremum(m, &from, Extremum::Max)?);
        upper.push(extremum(m, &to, Extremum::Min)?);
        steps.push(step);
    }
    let kinds = op.reduction_kinds(ir);
    let mut totals: List<_> =
        kinds.iter().zip(op.result_types(ir)).map(|(kind, ty)| kind.neutral_element(ty)).collect();
    for_each_point(&lower, &upper, &steps, |point| {
        for ((total, term), kind) in totals.iter_mut().zip(m.run_region(op.region(ir), point)?).zip(&kinds) {
            *total = kind.combine(total, &term.into_element()?);
        }
        Ok(())
    })?;
    Ok(totals.into_iter().map(Datum::Scalar).collect())
}

fn access(m: &Machine, op: Op) -> Outcome<(Access, Extents)> {
    let access = Access::of(m.ir(), op).expect("the op is a load or a store");
    Ok((access, evaluate(m, &access.indices(m.ir()))?))
}

fn load(op: Op, m: &mut Machine) -> Outcome<Datum> {
    let (ir, (access, indices)) = (m.ir(), access(m, op)?);
    if access.is_vector(ir) {
        load_vector(m, access.memref(ir), &indices, access.value(ir).ty(ir))
    } else {
        m.load(access.memref(ir), &indices)
    }
}

fn store(op: Op, m: &mut Machine) -> Outcome {
    let (ir, (access, indices)) = (m.ir(), access(m, op)?);
    let (memref, value) = (access.memref(ir), access.value(ir));
    if access.is_vector(ir) {
        store_vector(m, memref, &indices, value)
    } else {
        m.store(memref, &indices, &m.get(value).clone())
    }
}

fn dma_start(op: DmaStart, m: &mut Machine) -> Outcome {
    let DmaOperands { buffers, counts } = DmaOperands::of(m.ir(), *op).expect("the op was verified");
    let indices = [evaluate(m, &buffers[0].1)?, evaluate(m, &buffers[1].1)?];
    run_transfer(m, [buffers[0].0, buffers[1].0], indices, &counts)
}

fn check_basis(sizes: &[i64]) -> Outcome {
    match sizes.iter().find(|&&size| size < 1) {
        Some(size) => Err(Fault::poison(format!("has the size {size} in its basis"))),
        None => Ok(()),
    }
}

/// The first digit takes whatever is left, whether or not it has a size.
fn delinearize(op: DelinearizeIndex, m: &mut Machine) -> Results {
    let ir = m.ir();
    let (mut rest, basis) = (m.index(op.linear_index(ir))?, m.mixed(op.static_basis(ir), &op.dynamic_basis(ir))?);
    let (inner, mut digits) = (&basis[basis.len() + 1 - op.result_count(ir)..], List::new());
    check_basis(inner)?;
    for &size in inner.iter().rev() {
        digits.push(rest.rem_euclid(size));
        rest = rest.div_euclid(size);
    }
    Ok(digits.into_iter().chain([rest]).rev().map(Datum::index).collect())
}

fn linearize(op: LinearizeIndex, m: &mut Machine) -> Outcome<Datum> {
    let ir = m.ir();
    let (digits, basis) = (m.indices(&op.multi_index(ir))?, m.mixed(op.static_basis(ir), &op.dynamic_basis(ir))?);
    if op.is_disjoint(ir)
        && digits.iter().rev().zip(basis.iter().rev()).any(|(digit, &size)| !(0..size).contains(digit))
    {
        return Err(Fault::poison("is disjoint, but has an index outside its basis"));
    }
    let mut inner = digits[1..].iter().zip(&basis[basis.len() + 1 - digits.len()..]);
    let sum = inner.try_fold(digits[0], |sum, (&digit, &size)| sum.checked_mul(size)?.checked_add(digit));
    sum.map(Datum::index).ok_or_else(|| Fault::poison("overflows"))
}

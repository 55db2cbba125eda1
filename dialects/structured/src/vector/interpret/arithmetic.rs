//! Running products and reductions. Elements are merged in row-major order.

use terrace_dialects_base::arith::AtomicRMWKind;
use terrace_interfaces::Scalar;
use terrace_interpreter::{Datum, Extents, Fault, Layout, Machine, Outcome, Shaped, meaning};
use terrace_ir::{List, Rounding, Type, list};
use terrace_irdl::Natives;

use super::{Lanes, elements, owned, result};
use crate::vector::shape::sizes_of;
use crate::vector::{CombiningKind, Contraction, FMA, MultiDimReduction, OuterProduct, Reduction, Scan};

pub(super) fn bind(natives: &mut Natives) {
    natives.add_models([meaning(fma), meaning(scan)]);
}

fn operation(kind: CombiningKind, ty: Type) -> Outcome<AtomicRMWKind> {
    kind.on(ty.element_or_self())
        .ok_or_else(|| Fault::unsupported(format!("cannot combine '{ty}' by '{}'", kind.keyword())))
}

/// For each iteration of `loops`, the position in `vector`, whose dimensions are indexed by the loops `indexed_by`.
fn walk(loops: &[i64], vector: &Shaped, indexed_by: List<usize>) -> impl Iterator<Item = usize> + use<> {
    let mut strides = Extents::from_elem(0, loops.len());
    indexed_by.into_iter().zip(&vector.layout().strides).for_each(|(index, &stride)| strides[index] = stride);
    Layout { offset: 0, sizes: loops.into(), strides }.positions().map(|position| position as usize)
}

/// Merges each term whose lane runs into the element of `acc` that it names.
fn accumulate(
    acc: &mut Shaped,
    kind: AtomicRMWKind,
    lanes: &Lanes,
    terms: impl Iterator<Item = (usize, Scalar)>,
) -> Outcome {
    for (lane, (position, term)) in terms.enumerate() {
        if lanes.runs(lane)? {
            let sum = &mut acc.elements_mut()[position];
            *sum = kind.combine(sum, &term);
        }
    }
    Ok(())
}

fn fused(a: &Scalar, b: &Scalar, c: &Scalar) -> Scalar {
    match (a, b, c) {
        (&Scalar::Float(a), &Scalar::Float(b), &Scalar::Float(c)) => Scalar::Float(a.fma(b, c)),
        _ => Scalar::Poison,
    }
}

fn fma(op: FMA, m: &mut Machine) -> Outcome<Datum> {
    let ir = m.ir();
    let (a, b, c) = (elements(m, op.lhs(ir))?, elements(m, op.rhs(ir))?, elements(m, op.acc(ir))?);
    result(m, *op, a.elements().iter().zip(b.elements()).zip(c.elements()).map(|((a, b), c)| fused(a, b, c)))
}

/// A factor as a number of the type of the accumulator. Integers keep their sign.
fn promote(factor: &Scalar, element: Type) -> Scalar {
    match (factor, element.float_format(), element.constant_width()) {
        (Scalar::Float(float), Some(format), _) => Scalar::Float(float.convert(format, Rounding::NearestEven).0),
        (Scalar::Int(int), Some(format), _) => {
            Scalar::Float(terrace_ir::ApFloat::from_int(format, int, true, Rounding::NearestEven).0)
        }
        (Scalar::Int(int), None, Some(width)) => {
            Scalar::Int(if width < int.width() { int.trunc(width) } else { int.sext(width) })
        }
        _ => Scalar::Poison,
    }
}

pub(super) fn contract(op: Contraction, m: &mut Machine, lanes: &Lanes) -> Outcome<Datum> {
    let ir = m.ir();
    let (lhs, rhs, mut acc) = (elements(m, op.lhs(ir))?, elements(m, op.rhs(ir))?, owned(m, op.acc(ir))?);
    let (element, maps) = (op.acc(ir).ty(ir).element_or_self(), op.maps(ir));
    let loops: Extents = op.loop_dims(ir).into_iter().flatten().map(|dim| dim.size).collect();
    Shaped::element_count(&loops)?;
    let positions = |vector: &Shaped, operand: usize| {
        walk(&loops, vector, maps[operand].dim_positions().into_iter().flatten().map(|index| index as usize).collect())
    };
    let promoted =
        |vector: &Shaped| vector.elements().iter().map(|factor| promote(factor, element)).collect::<Vec<_>>();
    let (left, right, multiply) = (promoted(&lhs), promoted(&rhs), operation(CombiningKind::Mul, element)?);
    let products = positions(&lhs, 0).zip(positions(&rhs, 1)).map(|(a, b)| multiply.combine(&left[a], &right[b]));
    let terms = positions(&acc, 2).zip(products);
    accumulate(&mut acc, operation(op.kind(ir), element)?, lanes, terms)?;
    result(m, *op, acc.into_elements())
}

pub(super) fn outer_product(op: OuterProduct, m: &mut Machine, lanes: &Lanes) -> Outcome<Datum> {
    let (ir, ty) = (m.ir(), op.result(m.ir()).ty(m.ir()));
    let (lhs, rhs) = (elements(m, op.lhs(ir))?, elements(m, op.rhs(ir))?);
    let (multiply, merge) = (operation(CombiningKind::Mul, ty)?, operation(op.kind(ir), ty)?);
    let mut sums = match op.acc(ir) {
        Some(acc) => owned(m, acc)?,
        None => Shaped::splat(sizes_of(ir, op.result(ir)), Scalar::Poison)?,
    };
    let pairs = lhs.elements().iter().flat_map(|a| rhs.elements().iter().map(move |b| (a, b)));
    for (lane, (sum, (a, b))) in sums.elements_mut().iter_mut().zip(pairs).enumerate() {
        *sum = match (op.acc(ir), merge) {
            (None, _) => multiply.combine(a, b),
            _ if !lanes.runs(lane)? => continue,
            (_, AtomicRMWKind::Addf) => fused(a, b, sum),
            _ => merge.combine(&multiply.combine(a, b), sum),
        };
    }
    Ok(sums.into())
}

pub(super) fn reduction(op: Reduction, m: &mut Machine, lanes: &Lanes) -> Outcome<Datum> {
    let (ir, ty) = (m.ir(), op.dest(m.ir()).ty(m.ir()));
    let (vector, kind) = (elements(m, op.vector(ir))?, operation(op.kind(ir), ty)?);
    let mut sum = op.acc(ir).map(|acc| m.take(acc).into_element()).transpose()?;
    for (lane, element) in vector.elements().iter().enumerate() {
        if lanes.runs(lane)? {
            sum = Some(sum.map_or_else(|| element.clone(), |sum| kind.combine(&sum, element)));
        }
    }
    Ok(sum.unwrap_or_else(|| kind.neutral_element(ty)).into())
}

pub(super) fn multi_reduction(op: MultiDimReduction, m: &mut Machine, lanes: &Lanes) -> Outcome<Datum> {
    let ir = m.ir();
    let (source, mut acc, is_reduced) = (elements(m, op.source(ir))?, owned(m, op.acc(ir))?, op.reduction_mask(ir));
    let positions = walk(source.shape(), &acc, (0..is_reduced.len()).filter(|&dim| !is_reduced[dim]).collect());
    let kind = operation(op.kind(ir), op.dest(ir).ty(ir))?;
    accumulate(&mut acc, kind, lanes, positions.zip(source.elements().iter().cloned()))?;
    result(m, *op, acc.into_elements())
}

/// An inclusive scan starts with the first element and an exclusive one with the initial value.
fn scan(op: Scan, m: &mut Machine) -> Outcome<List<Datum>> {
    let (ir, along) = (m.ir(), op.reduction_dim(m.ir()) as usize);
    let (source, mut last) = (elements(m, op.source(ir))?, owned(m, op.initial_value(ir))?);
    let (kind, step) = (operation(op.kind(ir), op.dest(ir).ty(ir))?, source.layout().strides[along] as usize);
    let (lag, mut sums) = (if op.inclusive(ir) { 0 } else { step }, Vec::new());
    let others = (0..source.shape().len()).filter(|&dim| dim != along).collect();
    for (position, line) in walk(source.shape(), &last, others).enumerate() {
        let (sum, is_first) =
            (&mut last.elements_mut()[line], (position / step).is_multiple_of(source.shape()[along] as usize));
        if !is_first {
            *sum = kind.combine(sum, &source.elements()[position - lag]);
        } else if op.inclusive(ir) {
            sum.clone_from(&source.elements()[position]);
        }
        sums.push(sum.clone());
    }
    Ok(list![result(m, *op, sums)?, last.into()])
}

//! Reductions and scans of vectors with several dimensions.

use terrace_dialects_base::arith;
use terrace_dialects_structured::vector::shape::{Dim, dims, rank_of, sizes_of, vector_type};
use terrace_dialects_structured::vector::{
    CombiningKind, ExtractStridedSlice, InsertStridedSlice, Mask, MultiDimReduction, Reduction, Scan,
};
use terrace_interfaces::{PatternSet, Scalar};
use terrace_ir::{ApFloat, List, Rewriter, Rewritten, Value};

use crate::builders::{
    Masked, broadcast, can_combine, combine, extract, filled, piece_count, reshape, select, stack, transpose, with_mask,
};

/// Which dimensions of a `vector.multi_reduction` end up innermost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReductionStrategy {
    /// Those that are kept: rows are merged elementwise.
    InnerParallel,
    /// Those that are reduced: each row gets a `vector.reduction`.
    InnerReduction,
}

/// Adds the pattern that lowers `vector.multi_reduction`.
pub fn add_multi_reduction_patterns(patterns: &mut PatternSet, strategy: ReductionStrategy) {
    let lower = move |op: MultiDimReduction, rw: &mut Rewriter| lower_multi_reduction(op, rw, strategy);
    patterns.add(lower).set_name("lower_multi_reduction");
}

/// Adds the pattern that turns `vector.scan` into arithmetic on slices.
pub fn add_scan_patterns(patterns: &mut PatternSet) {
    patterns.add(scan_by_slices);
}

/// One dimension with as many lanes as `dims`, unless several are scalable.
fn flattened(dims: &[Dim]) -> Option<Dim> {
    let scalable = dims.iter().filter(|dim| dim.is_scalable).count();
    let size = dims.iter().try_fold(1i64, |size, dim| size.checked_mul(dim.size))?;
    (scalable <= 1).then_some(Dim { size, is_scalable: scalable == 1 })
}

/// Makes a matrix of the source, with the kept dimensions along one side and the reduced ones along the other.
fn lower_multi_reduction(op: MultiDimReduction, rw: &mut Rewriter, strategy: ReductionStrategy) -> Option<Rewritten> {
    let (source, acc, kind, is_reduced) = (op.source(rw), op.acc(rw), op.kind(rw), op.reduction_mask(rw));
    let (shape, ty, by_rows) = (dims(source.ty(rw)), acc.ty(rw), strategy == ReductionStrategy::InnerReduction);
    let (inner, outer): (List<usize>, List<usize>) = (0..shape.len()).partition(|&dim| is_reduced[dim] == by_rows);
    let side = |side: &[usize]| flattened(&side.iter().map(|&dim| shape[dim]).collect::<List<_>>());
    let matrix = [side(&outer)?, side(&inner)?];
    let count = piece_count(&matrix[..1]).filter(|_| can_combine(kind, ty))?;
    let (masked, order) = (Masked::enter(rw, op), [&outer[..], &inner[..]].concat());
    let arrange = |rw: &mut Rewriter, vector: Value| {
        if ty.is_vector() {
            return transpose(rw, vector, &order);
        }
        let all = matrix[usize::from(by_rows)];
        let row = reshape(rw, vector, &[all]);
        let row = reshape(rw, row, &[Dim::UNIT, all]);
        transpose(rw, row, if by_rows { &[] } else { &[1, 0] })
    };
    let mask = masked.mask.map(|mask| arrange(rw, mask));
    let source = arrange(rw, source);
    let mask = mask.map(|mask| reshape(rw, mask, &matrix));
    let (source, kept) = (reshape(rw, source, &matrix), [matrix[usize::from(!by_rows)]]);
    let flat_type = vector_type(&kept, ty.element_or_self());
    let flat = if ty.is_vector() { reshape(rw, acc, &kept) } else { broadcast(rw, acc, flat_type) };
    let result = if by_rows {
        let start = filled(rw, flat_type, 0);
        stack(rw, start, count, |rw, row| {
            let (terms, acc) = (extract(rw, source, &[row]), extract(rw, flat, &[row]));
            let mask = mask.map(|mask| extract(rw, mask, &[row]));
            let sum = Reduction::create(rw, terms, Some(acc), kind);
            with_mask(rw, sum, mask).result(rw, 0)
        })
    } else {
        (0..count).fold(flat, |acc, row| {
            let terms = extract(rw, source, &[row]);
            let mask = mask.map(|mask| extract(rw, mask, &[row]));
            combine(rw, kind, terms, acc, mask)
        })
    };
    let result = if ty.is_vector() { reshape(rw, result, &dims(ty)) } else { extract(rw, result, &[0]) };
    Some(masked.replace(rw, result))
}

/// A reduction of the last dimension needs no transposition if each row is reduced on its own.
pub(crate) fn reduction_along_rows(op: MultiDimReduction, rw: &mut Rewriter) -> Option<Rewritten> {
    op.reduction_mask(rw).last()?.then(|| lower_multi_reduction(op, rw, ReductionStrategy::InnerReduction))?
}

/// mask(m, reduction(x)) => reduction(select(m, x, neutral))
pub(crate) fn unmask_reduction(op: Reduction, rw: &mut Rewriter) -> Option<Rewritten> {
    let (terms, kind, ty) = (op.vector(rw), op.kind(rw), op.dest(rw).ty(rw));
    Mask::around(rw, op).filter(|_| can_combine(kind, ty))?;
    let neutral = match (kind, ty.float_format()) {
        // Adding 0.0 would change the sign of -0.0.
        (CombiningKind::Add, Some(format)) if op.acc(rw).is_some() => Scalar::Float(ApFloat::zero(format, true)),
        _ => kind.on(ty)?.neutral_element(ty),
    };
    let neutral = neutral.to_constant(ty)?;
    let masked = Masked::enter(rw, op);
    let neutral = arith::constant(rw, neutral);
    let others = broadcast(rw, neutral, terms.ty(rw));
    let terms = select(rw, masked.mask, terms, others);
    // Fast-math flags are left behind: the neutral element may be infinite or NaN.
    let sum = Reduction::create(rw, terms, op.acc(rw), kind).dest(rw);
    Some(masked.replace(rw, sum))
}

fn scan_by_slices(op: Scan, rw: &mut Rewriter) -> Option<Rewritten> {
    let (source, initial, kind, along) = (op.source(rw), op.initial_value(rw), op.kind(rw), op.reduction_dim(rw));
    let (ty, along, is_inclusive) = (source.ty(rw), along as usize, op.inclusive(rw));
    let count = piece_count(&dims(ty)[along..=along]).filter(|_| can_combine(kind, ty))?;
    let (mut offsets, mut sizes) = (vec![0; rank_of(rw, source)], sizes_of(rw, source).to_vec());
    sizes[along] = 1;
    let mut result = filled(rw, ty, 0);
    let mut previous: Option<(Value, Value)> = None;
    for at in 0..count {
        offsets[along] = at;
        let input = ExtractStridedSlice::build(rw, source, &offsets, &sizes);
        let sum = match previous {
            None if is_inclusive => input,
            None => reshape(rw, initial, &dims(input.ty(rw))),
            Some((sum, earlier)) => combine(rw, kind, sum, if is_inclusive { input } else { earlier }, None),
        };
        result = InsertStridedSlice::build(rw, sum, result, &offsets);
        previous = Some((sum, input));
    }
    let last = reshape(rw, previous?.0, &dims(initial.ty(rw)));
    Some(rw.replace(op, [result, last]))
}

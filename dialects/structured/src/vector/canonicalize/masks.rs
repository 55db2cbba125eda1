//! Patterns that make masks, and parts of masks, directly.

use terrace_dialects_base::arith;
use terrace_interfaces::{PatternSet, constant_int};
use terrace_ir::{DYNAMIC, InsertionPoint, Ir, List, Op, Rewriter, Rewritten, Value};

use super::replace_with_truth;
use crate::vector::matching::uniform_mask;
use crate::vector::shape::{Dim, dims, numbers, permuted, rank_of};
use crate::vector::{ConstantMask, CreateMask, Extract, ExtractStridedSlice, Mask, ShapeCast, Transpose, VectorScale};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(mask_of_constants);
    patterns.add(extract_of_mask);
    patterns.add(slice_of_mask);
    patterns.add(transpose_of_mask);
    patterns.add(shape_cast_of_mask);
    patterns.add(mask_of_all_lanes);
    patterns.add(mask_around_nothing);
}

/// The bounds of a `constant_mask` or a `create_mask`.
enum Bounds {
    Constant(List<i64>),
    Computed(List<Value>),
}

impl Bounds {
    /// Those of `mask`, if it has dimensions.
    fn of(ir: &Ir, mask: Value) -> Option<Self> {
        let op = mask.defining_op(ir).filter(|_| rank_of(ir, mask) > 0)?;
        let constant = op.cast::<ConstantMask>(ir).map(|op| Self::Constant(op.mask_dim_sizes(ir).into()));
        constant.or_else(|| Some(Self::Computed(op.cast::<CreateMask>(ir)?.bounds(ir))))
    }

    fn constant(&self, ir: &Ir, dim: usize) -> Option<i64> {
        match self {
            Self::Constant(bounds) => Some(bounds[dim]),
            Self::Computed(bounds) => constant_int(ir, bounds[dim]),
        }
    }

    fn pick(&self, dims: impl IntoIterator<Item = i64>) -> Self {
        let dims: List<i64> = dims.into_iter().collect();
        match self {
            Self::Constant(bounds) => Self::Constant(permuted(bounds, &dims)),
            Self::Computed(bounds) => Self::Computed(permuted(bounds, &dims)),
        }
    }

    /// Replaces `op` with a mask of these bounds.
    fn replace(mut self, rw: &mut Rewriter, op: Op) -> Rewritten {
        let ty = op.result(rw, 0).ty(rw);
        let mask: Op = match &mut self {
            Self::Constant(bounds) => {
                if bounds.contains(&0) {
                    bounds.fill(0);
                }
                ConstantMask::create(rw, ty, bounds).into()
            }
            Self::Computed(bounds) => CreateMask::create(rw, ty, bounds).into(),
        };
        rw.replace(op, mask)
    }
}

/// `n`, if `value` is `n * vscale`.
fn vscale_multiple(ir: &Ir, value: Value) -> Option<i64> {
    let is_vscale = |value: Value| value.defined_by::<VectorScale>(ir).is_some();
    if is_vscale(value) {
        return Some(1);
    }
    let product = value.defined_by::<arith::MulI>(ir)?;
    let (lhs, rhs) = (product.lhs(ir), product.rhs(ir));
    [(lhs, rhs), (rhs, lhs)]
        .into_iter()
        .find_map(|(scale, factor)| constant_int(ir, factor).filter(|_| is_vscale(scale)))
}

/// create_mask(constants) => constant_mask. A scalable dimension must be all false or all true.
fn mask_of_constants(op: CreateMask, rw: &mut Rewriter) -> Option<Rewritten> {
    let bound = |(value, dim): (Value, Dim)| match constant_int(rw, value) {
        Some(bound) => (!dim.is_scalable || bound < 0).then(|| bound.clamp(0, dim.size)),
        None => (vscale_multiple(rw, value)? >= dim.size).then_some(dim.size),
    };
    let dims = dims(op.result(rw).ty(rw)).into_iter().chain([Dim::UNIT]);
    let bounds = op.iter_operands(rw).zip(dims).map(bound).collect::<Option<_>>()?;
    Some(Bounds::Constant(bounds).replace(rw, *op))
}

/// extract(create_mask(m, n), i) => create_mask(n) if i < m, and false if i >= m.
fn extract_of_mask(op: Extract, rw: &mut Rewriter) -> Option<Rewritten> {
    let (mask, position) = (op.source(rw), op.static_position(rw));
    let gives_vector = op.is_exact(rw) && op.result(rw).ty(rw).is_vector();
    let bounds = mask.defined_by::<CreateMask>(rw).filter(|_| gives_vector)?.bounds(rw);
    let is_below = |((&index, &bound), dim): ((&i64, &Value), Dim)| match (index, constant_int(rw, bound)?) {
        (DYNAMIC, bound) => (bound >= dim.size && !dim.is_scalable).then_some(true),
        (_, bound) => Some(index < bound),
    };
    let outcomes: List<_> = position.iter().zip(&bounds).zip(dims(mask.ty(rw))).map(is_below).collect();
    if outcomes.contains(&Some(false)) || uniform_mask(rw, mask) == Some(false) {
        return Some(replace_with_truth(rw, *op, false));
    }
    (!outcomes.contains(&None)).then(|| Bounds::Computed(bounds[position.len()..].into()).replace(rw, *op))
}

/// extract_strided_slice(mask(n)) => mask(n - offset)
fn slice_of_mask(op: ExtractStridedSlice, rw: &mut Rewriter) -> Option<Rewritten> {
    let (mut bounds, offsets) = (Bounds::of(rw, op.source(rw))?, numbers(op.offsets(rw)));
    for (at, (offset, size)) in offsets.into_iter().zip(numbers(op.sizes(rw))).enumerate() {
        match &mut bounds {
            Bounds::Constant(bounds) => bounds[at] = (bounds[at] - offset).clamp(0, size),
            Bounds::Computed(bounds) => {
                let offset = arith::constant_index(rw, offset);
                bounds[at] = arith::SubI::create(rw, bounds[at], offset).result(rw);
            }
        }
    }
    Some(bounds.replace(rw, *op))
}

/// transpose(mask(m, n)) => mask(n, m)
fn transpose_of_mask(op: Transpose, rw: &mut Rewriter) -> Option<Rewritten> {
    let bounds = Bounds::of(rw, op.vector(rw))?.pick(op.permutation(rw).iter().copied());
    let keeps_scaling = permuted(&dims(op.vector(rw).ty(rw)), op.permutation(rw)) == dims(op.result(rw).ty(rw));
    keeps_scaling.then(|| bounds.replace(rw, *op))
}

/// shape_cast(mask(n, 1)) => mask(n), if the cast drops all trailing dimensions of size 1.
fn shape_cast_of_mask(op: ShapeCast, rw: &mut Rewriter) -> Option<Rewritten> {
    let (bounds, from) = (Bounds::of(rw, op.source(rw))?, dims(op.source(rw).ty(rw)));
    let rank = from.iter().rposition(|&dim| dim != Dim::UNIT).unwrap_or(0) + 1;
    let drops_true = (rank..from.len()).all(|at| bounds.constant(rw, at) == Some(1));
    (drops_true && dims(op.result(rw).ty(rw))[..] == from[..rank]).then(|| bounds.pick(0..rank as i64).replace(rw, *op))
}

/// mask(true) { op } => op
fn mask_of_all_lanes(op: Mask, rw: &mut Rewriter) -> Option<Rewritten> {
    let inner = op.masked_op(rw).filter(|_| uniform_mask(rw, op.mask(rw)) == Some(true))?;
    rw.move_op(inner, InsertionPoint::Before(*op));
    Some(rw.replace(op, inner))
}

/// mask(m, passthru) { yield x } => select(m, x, passthru), and a mask of nothing at all goes.
fn mask_around_nothing(op: Mask, rw: &mut Rewriter) -> Option<Rewritten> {
    let end = op.body(rw).last_op(rw).filter(|_| op.masked_op(rw).is_none())?;
    match (&end.operands(rw)[..], op.passthru(rw)) {
        ([], _) => Some(rw.erase(op)),
        (&[value], Some(other)) => {
            let (mask, ty) = (op.mask(rw), value.ty(rw));
            let fits = other.ty(rw) == ty && ty.is_vector() && dims(ty) == dims(mask.ty(rw));
            let select = fits.then(|| arith::Select::create(rw, mask, value, other))?;
            Some(rw.replace(op, select))
        }
        _ => None,
    }
}

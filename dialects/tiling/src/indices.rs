//! Arithmetic on offsets and sizes, and what is known about them.

use terrace_analysis::{BoundsAnalysis, Formula};
use terrace_dialects_base::arith;
use terrace_dialects_core::{affine, scf, tensor};
pub(crate) use terrace_dialects_linalg::linalg::pick;
use terrace_interfaces::{Folded, LoopLike, Quantity, Relation};
use terrace_ir::{AffineExpr, AffineMap, DYNAMIC, Ir, List, Rewriter, Type, Value};

/// How many ops are looked through for a divisor.
const MAX_DEPTH: usize = 8;

pub(crate) fn zero() -> Folded {
    Folded::index(0)
}

pub(crate) fn is_zero(ir: &Ir, index: Folded) -> bool {
    index.constant_int(ir) == Some(0)
}

pub(crate) fn sub(rw: &mut Rewriter, a: Folded, b: Folded) -> Folded {
    affine::folded_expr(rw, AffineExpr::dim(0) - AffineExpr::dim(1), &[a, b])
}

pub(crate) fn mul(rw: &mut Rewriter, a: Folded, b: Folded) -> Folded {
    affine::folded_expr(rw, AffineExpr::dim(0) * AffineExpr::symbol(0), &[a, b])
}

pub(crate) fn floor_div(rw: &mut Rewriter, a: Folded, b: Folded) -> Folded {
    affine::folded_expr(rw, AffineExpr::dim(0).floor_div(AffineExpr::symbol(0)), &[a, b])
}

pub(crate) fn ceil_div(rw: &mut Rewriter, a: Folded, b: Folded) -> Folded {
    affine::folded_expr(rw, AffineExpr::dim(0).ceil_div(AffineExpr::symbol(0)), &[a, b])
}

pub(crate) fn min(rw: &mut Rewriter, a: Folded, b: Folded) -> Folded {
    affine::folded_min(rw, AffineMap::identity(2), &[a, b])
}

pub(crate) fn max(rw: &mut Rewriter, a: Folded, b: Folded) -> Folded {
    affine::folded_max(rw, AffineMap::identity(2), &[a, b])
}

/// The least constant that `formula` is known not to exceed.
pub(crate) fn upper_bound(ir: &Ir, formula: impl Into<Formula>) -> Option<i64> {
    // Every index and every size is within the range of its type, which says nothing.
    BoundsAnalysis::new().interval(ir, formula).max().filter(|&bound| bound < 1 << 48)
}

/// Whether `size` is known to be that of a dimension of `shaped`.
pub(crate) fn spans(ir: &Ir, size: Folded, shaped: Value, dimension: usize) -> bool {
    BoundsAnalysis::new().proves(ir, size, Relation::Equal, Quantity::Size(shaped, dimension))
}

/// A number that `index` is always a multiple of. It is 0 for an index that is always 0.
pub(crate) fn known_divisor(ir: &Ir, index: Folded) -> u64 {
    divisor_within(ir, index, MAX_DEPTH)
}

fn divisor_within(ir: &Ir, index: Folded, depth: usize) -> u64 {
    if let Some(constant) = index.constant_int(ir) {
        return constant.unsigned_abs();
    }
    let (Some(value), Some(depth)) = (index.as_value(), depth.checked_sub(1)) else { return 1 };
    if let Some(apply) = value.defined_by::<affine::Apply>(ir) {
        let applied = apply.applied(ir);
        let scaled = |inputs: &[Value], name: fn(u32) -> AffineExpr| -> List<AffineExpr> {
            let factor =
                |&input: &Value| i64::from(i32::try_from(divisor_within(ir, input.into(), depth)).unwrap_or(1));
            (0..).zip(inputs).map(|(position, input)| name(position) * factor(input)).collect()
        };
        let (dims, symbols) = (scaled(applied.dims(), AffineExpr::dim), scaled(applied.symbols(), AffineExpr::symbol));
        return applied.results()[0].replace(&dims, &symbols).largest_known_divisor();
    }
    let bounds = || {
        let looping = value.defining_block(ir)?.parent_op(ir)?;
        let model = looping
            .interface::<dyn LoopLike>(ir)
            .filter(|_| looping.is::<scf::For>(ir) || looping.is::<scf::Forall>(ir))?;
        let position = model.induction_variables(ir, looping).iter().position(|&counter| counter == value)?;
        Some(model.bounds(ir, looping)?[position])
    };
    bounds()
        .map_or(1, |bounds| gcd(divisor_within(ir, bounds.lower(), depth), divisor_within(ir, bounds.step(), depth)))
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Those of `sizes` that the shaped type `ty` leaves open, as values.
pub(crate) fn dynamic_sizes(rw: &mut Rewriter, ty: Type, sizes: &[Folded]) -> List<Value> {
    let open = ty.shape().unwrap_or_default().iter().zip(sizes).filter(|(size, _)| **size == DYNAMIC);
    open.map(|(_, &size)| arith::index_value(rw, size)).collect()
}

/// Creates an empty tensor of type `ty`, which has `sizes`.
pub(crate) fn empty_of_type(rw: &mut Rewriter, ty: Type, sizes: &[Folded]) -> Value {
    let sizes = dynamic_sizes(rw, ty, sizes);
    tensor::Empty::create(rw, ty, &sizes).result(rw)
}

/// Whether `order` has each of 0, 1, … up to its length once.
pub(crate) fn is_permutation(order: &[usize]) -> bool {
    (0..order.len()).all(|position| order.contains(&position))
}

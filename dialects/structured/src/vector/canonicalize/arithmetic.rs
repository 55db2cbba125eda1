//! Patterns for reductions, contractions and `step`.

use terrace_dialects_base::arith::{self, AtomicRMWKind, CmpIPredicate};
use terrace_interfaces::{PatternSet, constant_value};
use terrace_ir::{Attribute, Ir, Mapping, Op, OpState, Rewriter, Rewritten, Type, TypedOp, Value};

use super::{replace_with_truth, static_position};
use crate::vector::matching::dense_value;
use crate::vector::shape::{Dim, dims, rank_of, sizes_of};
use crate::vector::{CombiningKind, Contraction, Extract, Mask, MultiDimReduction, Reduction, ShapeCast, Step};

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add(reduction_of_one_element);
    patterns.add(reduction_of_unit_dims);
    patterns.add(compare_step);
    for name in [arith::AddI::NAME, arith::AddF::NAME] {
        patterns.add_for(name, add_to_contraction);
    }
}

impl CombiningKind {
    /// The parts of the `arith` op that merges two values of the same type, if there is one for that type.
    pub fn state(self, ir: &Ir, lhs: Value, rhs: Value) -> Option<OpState> {
        let element = lhs.ty(ir).element_or_self();
        if element.is_integer() && !element.is_signless_integer() {
            return None;
        }
        let mut state = OpState::new(match self.on(element)? {
            AtomicRMWKind::Addi => arith::AddI::definition(),
            AtomicRMWKind::Addf => arith::AddF::definition(),
            AtomicRMWKind::Muli => arith::MulI::definition(),
            AtomicRMWKind::Mulf => arith::MulF::definition(),
            AtomicRMWKind::Minu => arith::MinUI::definition(),
            AtomicRMWKind::Mins => arith::MinSI::definition(),
            AtomicRMWKind::Maxu => arith::MaxUI::definition(),
            AtomicRMWKind::Maxs => arith::MaxSI::definition(),
            AtomicRMWKind::Andi => arith::AndI::definition(),
            AtomicRMWKind::Ori => arith::OrI::definition(),
            AtomicRMWKind::Xori => arith::XOrI::definition(),
            AtomicRMWKind::Minnumf => arith::MinNumF::definition(),
            AtomicRMWKind::Maxnumf => arith::MaxNumF::definition(),
            AtomicRMWKind::Minimumf => arith::MinimumF::definition(),
            AtomicRMWKind::Maximumf => arith::MaximumF::definition(),
            AtomicRMWKind::Assign => return None,
        });
        state.operands_mut().extend([lhs, rhs]);
        state.result_types_mut().push(lhs.ty(ir));
        Some(state)
    }
}

/// `vector` without the dimensions of size 1 that `like` lacks.
fn squeeze(rw: &mut Rewriter, vector: Value, like: Type) -> Value {
    if like.is_vector() {
        let ty = like.with_element_type(vector.ty(rw).element_or_self());
        return ShapeCast::create(rw, ty, vector).result(rw);
    }
    let position = static_position(&vec![0; rank_of(rw, vector)]);
    Extract::build(rw, vector, &position)
}

/// Replaces a reduction of one element a lane, and its mask, with what `merge` makes of those elements. A lane that is
/// masked off keeps the accumulator.
fn replace_reduction(
    rw: &mut Rewriter,
    op: Op,
    merge: impl FnOnce(&mut Rewriter, Value) -> Option<Value>,
) -> Option<Rewritten> {
    let (mask, ty) = (Mask::around(rw, op), op.result(rw, 0).ty(rw));
    let (root, source) = (mask.map_or(op, Op::from), op.operand(rw, 0));
    let acc = op.iter_operands(rw).nth(1);
    rw.position_before(root);
    rw.attempt(|rw| {
        let lanes = mask.map(|mask| mask.mask(rw)).map(|lanes| squeeze(rw, lanes, ty));
        let elements = squeeze(rw, source, ty);
        let mut merged = merge(rw, elements)?;
        if let Some(lanes) = lanes {
            merged = arith::Select::create(rw, lanes, merged, acc?).result(rw);
        }
        Some(rw.replace(root, merged))
    })
}

/// reduction<add>(x, acc) => x[0] + acc, if x has one element.
fn reduction_of_one_element(op: Reduction, rw: &mut Rewriter) -> Option<Rewritten> {
    if dims(op.vector(rw).ty(rw)).iter().any(|&dim| dim != Dim::UNIT) {
        return None;
    }
    replace_reduction(rw, *op, |rw, element| {
        let Some(acc) = op.acc(rw) else { return Some(element) };
        let mut state = op.kind(rw).state(rw, element, acc)?;
        if let Some(flags) = op.attribute(rw, "fastmath").filter(|_| acc.ty(rw).is_float()) {
            state.set_attribute("fastmath", flags);
        }
        Some(rw.create(&state).result(rw, 0))
    })
}

/// multi_reduction<add>(x, acc) => acc + shape_cast(x), if only dimensions of size 1 are reduced.
fn reduction_of_unit_dims(op: MultiDimReduction, rw: &mut Rewriter) -> Option<Rewritten> {
    if dims(op.source(rw).ty(rw))
        .iter()
        .zip(op.reduction_mask(rw))
        .any(|(&dim, is_reduced)| is_reduced && dim != Dim::UNIT)
    {
        return None;
    }
    replace_reduction(rw, *op, |rw, elements| {
        let state = op.kind(rw).state(rw, op.acc(rw), elements)?;
        Some(rw.create(&state).result(rw, 0))
    })
}

fn is_zero(constant: Attribute) -> bool {
    let number = constant.as_dense().and_then(|elements| elements.splat_value()).unwrap_or(constant);
    number.as_int().is_some_and(|int| int.is_zero()) || number.as_float().is_some_and(|float| float.to_bits() == 0)
}

/// contract(a, b, 0) + c => contract(a, b, c). A contraction sums in no particular order.
fn add_to_contraction(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (sum, addend) = [(0, 1), (1, 0)].into_iter().find_map(|(this, other)| {
        let sum = op.operand(rw, this).defined_by::<Contraction>(rw)?;
        let starts_at_zero = sum.kind(rw) == CombiningKind::Add && is_zero(constant_value(rw, sum.acc(rw))?);
        starts_at_zero.then(|| (sum, op.operand(rw, other)))
    })?;
    let merged = Contraction::wrap(rw.clone_op(sum, &mut Mapping::new()));
    merged.set_acc(rw, addend);
    Some(rw.replace(op, merged))
}

/// step < n => true, if n is beyond the last lane, and likewise for the other unsigned comparisons.
fn compare_step(op: arith::CmpI, rw: &mut Rewriter) -> Option<Rewritten> {
    let step = op.lhs(rw).defined_by::<Step>(rw)?.result(rw);
    let limit = dense_value(rw, op.rhs(rw))?.splat_value()?.as_i64().filter(|_| !step.ty(rw).is_scalable())?;
    let last = sizes_of(rw, step)[0] - 1;
    let truth = match op.predicate(rw) {
        CmpIPredicate::Ult | CmpIPredicate::Ne if last < limit => true,
        CmpIPredicate::Uge | CmpIPredicate::Eq if last < limit => false,
        CmpIPredicate::Ule if last <= limit => true,
        CmpIPredicate::Ugt if last <= limit => false,
        _ => return None,
    };
    Some(replace_with_truth(rw, *op, truth))
}

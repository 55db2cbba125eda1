//! Patterns for sums, differences and products.

use terrace_interfaces::PatternSet;
use terrace_ir::{ApInt, Ir, Op, OpState, Rewriter, Rewritten, TypedOp, Value};

use super::{is_uniformly, scalar_int};
use crate::arith::fold::element_width;
use crate::arith::*;
use crate::scalar::emitter::Emitter;
use crate::scalar::folding::{binary_operands, filled, unary_operand};
use crate::scalar::semantics::Promises;

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add_for(AddI::NAME, merge_offsets);
    patterns.add_for(SubI::NAME, merge_offsets);
    patterns.add(add_of_negation);
    patterns.add(sub_of_own_minuend);
    patterns.add(merge_factors);
    patterns.add(drop_upper_half::<AddUIExtended, AddI>);
    patterns.add(drop_upper_half::<MulSIExtended, MulI>);
    patterns.add(drop_upper_half::<MulUIExtended, MulI>);
    patterns.add(wide_product_of_one);
    patterns.add_for(MulF::NAME, cancel_negations);
    patterns.add_for(DivF::NAME, cancel_negations);
}

/// Where the constant stands in a sum or a difference.
#[derive(Clone, Copy)]
enum Offset {
    /// x + c
    Plus,
    /// x - c
    Minus,
    /// c - x
    From,
}

fn as_offset(ir: &Ir, op: Op) -> Option<(Offset, Value, &'static ApInt)> {
    let is_sum = op.is::<AddI>(ir);
    if !is_sum && !op.is::<SubI>(ir) {
        return None;
    }
    let (lhs, rhs) = (op.operand(ir, 0), op.operand(ir, 1));
    match scalar_int(ir, rhs) {
        Some(constant) => Some((if is_sum { Offset::Plus } else { Offset::Minus }, lhs, constant)),
        None if is_sum => None,
        None => Some((Offset::From, rhs, scalar_int(ir, lhs)?)),
    }
}

/// A constant that was computed from two others, and the readings in which that did not wrap.
struct Merged(ApInt, IntegerOverflowFlags);

impl Merged {
    fn new((value, wraps_signed): (ApInt, bool), (_, wraps_unsigned): (ApInt, bool)) -> Self {
        let unless = |wraps, flag| if wraps { IntegerOverflowFlags::NONE } else { flag };
        Self(value, unless(wraps_signed, IntegerOverflowFlags::NSW) | unless(wraps_unsigned, IntegerOverflowFlags::NUW))
    }

    fn sum(a: &ApInt, b: &ApInt) -> Self {
        Self::new(a.sadd_overflow(b), a.uadd_overflow(b))
    }

    fn difference(a: &ApInt, b: &ApInt) -> Self {
        Self::new(a.ssub_overflow(b), a.usub_overflow(b))
    }
}

fn common_flags(ir: &Ir, a: Op, b: Op) -> IntegerOverflowFlags {
    Promises::of(ir, a).overflow & Promises::of(ir, b).overflow
}

fn replace_with_flags(rw: &mut Rewriter, op: Op, mut state: OpState, flags: IntegerOverflowFlags) -> Rewritten {
    state.set_result_types(op.result_types(rw));
    state.set_attribute("overflowFlags", OverflowAttr::get(flags));
    let new = rw.create(&state);
    rw.replace(op, new)
}

/// (x + c0) + c1 => x + (c0 + c1), and the like for each place that the constants of sums and differences can have.
/// A flag stays if both ops have it and the new constant did not wrap: only then is the exact result the same.
fn merge_offsets(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    use Offset::{From, Minus, Plus};
    let (outer_form, middle, c1) = as_offset(rw, op)?;
    let inner = middle.producer(rw)?;
    let (inner_form, x, c0) = as_offset(rw, inner)?;
    let (form, Merged(constant, kept)) = match (inner_form, outer_form) {
        (Plus, Plus) => (Plus, Merged::sum(c0, c1)),
        (Minus, Plus) | (From, From) => (Plus, Merged::difference(c1, c0)),
        (From, Plus) | (Minus, From) => (From, Merged::sum(c0, c1)),
        (Plus, Minus) => (Plus, Merged::difference(c0, c1)),
        (Minus, Minus) => (Minus, Merged::sum(c0, c1)),
        (From, Minus) => (From, Merged::difference(c0, c1)),
        (Plus, From) => (From, Merged::difference(c1, c0)),
    };
    let constant = rw.bits_like(x, constant);
    let state = match form {
        Plus => AddI::state(x, constant),
        Minus => SubI::state(x, constant),
        From => SubI::state(constant, x),
    };
    Some(replace_with_flags(rw, op, state, kept & common_flags(rw, op, inner)))
}

/// (x * c0) * c1 => x * (c0 * c1)
fn merge_factors(op: MulI, rw: &mut Rewriter) -> Option<Rewritten> {
    let inner = op.lhs(rw).defined_by::<MulI>(rw)?;
    let (x, c0, c1) = (inner.lhs(rw), scalar_int(rw, inner.rhs(rw))?, scalar_int(rw, op.rhs(rw))?);
    let Merged(constant, kept) = Merged::new(c0.smul_overflow(c1), c0.umul_overflow(c1));
    let state = MulI::state(x, rw.bits_like(x, constant));
    Some(replace_with_flags(rw, *op, state, kept & common_flags(rw, *op, *inner)))
}

/// x + y * -1 => x - y
fn add_of_negation(op: AddI, rw: &mut Rewriter) -> Option<Rewritten> {
    let negated =
        |value| binary_operands::<MulI>(rw, value).filter(|&(_, factor)| is_uniformly(rw, factor, ApInt::is_all_ones));
    let (lhs, rhs) = (op.lhs(rw), op.rhs(rw));
    let (x, (y, _)) = negated(rhs).map(|y| (lhs, y)).or_else(|| Some((rhs, negated(lhs)?)))?;
    let difference = rw.emit::<SubI>(&[x, y]);
    Some(rw.replace(op, difference))
}

/// (a - b) - a => 0 - b
fn sub_of_own_minuend(op: SubI, rw: &mut Rewriter) -> Option<Rewritten> {
    let inner = op.lhs(rw).defined_by::<SubI>(rw).filter(|inner| inner.lhs(rw) == op.rhs(rw))?;
    let b = inner.rhs(rw);
    let zero = filled(b.ty(rw), 0)?;
    let state = SubI::state(constant(rw, zero), b);
    Some(replace_with_flags(rw, *op, state, common_flags(rw, *op, *inner)))
}

/// An extended op whose carry or high half is unused => the plain op
fn drop_upper_half<Extended: TypedOp, Plain: TypedOp>(op: Extended, rw: &mut Rewriter) -> Option<Rewritten> {
    let op: Op = op.into();
    if !op.result(rw, 1).is_unused(rw) {
        return None;
    }
    let lower = rw.emit::<Plain>(&op.operands(rw));
    Some(rw.replace_partly(op, &[Some(lower), None]))
}

/// mulsi_extended(x, 1) => x, extsi(x < 0)
fn wide_product_of_one(op: MulSIExtended, rw: &mut Rewriter) -> Option<Rewritten> {
    let x = op.lhs(rw);
    let element = x.ty(rw).element_or_self();
    if !is_uniformly(rw, op.rhs(rw), ApInt::is_one) || element.is_index() || element_width(rw, x) == 1 {
        return None;
    }
    let is_negative = rw.compare_to_int(CmpIPredicate::Slt, x, 0);
    let high = rw.convert::<ExtSI>(is_negative, element);
    Some(rw.replace(op, [x, high]))
}

/// -x * -y => x * y, and -x / -y => x / y
fn cancel_negations(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let (x, y) = (unary_operand::<NegF>(rw, op.operand(rw, 0))?, unary_operand::<NegF>(rw, op.operand(rw, 1))?);
    let mut state = OpState::like(rw, op);
    state.operands_mut().copy_from_slice(&[x, y]);
    state.set_discardable(None);
    let new = rw.create(&state);
    Some(rw.replace(op, new))
}

//! Folds and canonicalization. Identities that rounding, infinities or -0 break need the `fast` flags.

use terrace_dialects_base::arith::{self, FastMathAttr, FastMathFlags};
use terrace_interfaces::{Folded, PatternSet};
use terrace_ir::{ApFloat, Attribute, Ir, Op, Rewriter, Rewritten, TypedOp, Value};
use terrace_irdl::Natives;

use super::{Add, Bitcast, Create, Div, Exp, Im, Log, Mul, Neg, Re, Sub};

type Constants<'a> = &'a [Option<Attribute>];

pub(super) fn bind(natives: &mut Natives) {
    natives.fold(rejoin_parts);
    natives.fold_for(Re::NAME, take_part);
    natives.fold_for(Im::NAME, take_part);
    natives.fold(fold_add);
    natives.fold(fold_sub);
    natives.fold_for(Mul::NAME, by_one);
    natives.fold_for(Div::NAME, by_one);
    natives.fold_for(Exp::NAME, undo::<Log>);
    natives.fold_for(Log::NAME, undo::<Exp>);
    natives.fold(fold_bitcast);
}

pub(super) fn populate(patterns: &mut PatternSet) {
    patterns.add_for(Re::NAME, part_of_negation);
    patterns.add_for(Im::NAME, part_of_negation);
    patterns.add_for(Bitcast::NAME, merge_bitcasts);
    patterns.add_for(arith::Bitcast::NAME, merge_bitcasts);
}

fn is_fast(ir: &Ir, op: Op) -> bool {
    op.attribute(ir, "fastmath")
        .and_then(FastMathAttr::cast)
        .is_some_and(|flags| flags.value().contains(FastMathFlags::FAST))
}

/// Whether a constant's real and imaginary parts pass these tests.
fn is_constant(constant: Option<Attribute>, tests: [fn(ApFloat) -> bool; 2]) -> bool {
    let parts = constant.and_then(Attribute::as_array);
    parts.is_some_and(|parts| parts.iter().zip(tests).all(|(part, test)| part.as_float().is_some_and(test)))
}

/// 0 for `re`, 1 for `im`.
fn part_number(ir: &Ir, op: Op) -> usize {
    op.is::<Im>(ir).into()
}

/// create(re(x), im(x)) => x
fn rejoin_parts(op: Create, ir: &Ir, _: Constants) -> Option<Value> {
    let whole = op.real(ir).defined_by::<Re>(ir)?.complex(ir);
    (op.imaginary(ir).defined_by::<Im>(ir)?.complex(ir) == whole).then_some(whole)
}

/// re(create(a, b)) => a, and the part of a constant; likewise im.
fn take_part(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    match constants[0].and_then(Attribute::as_array) {
        Some(parts) => parts.get(part_number(ir, op)).map(|&part| part.into()),
        None => Some(op.operand(ir, 0).defined_by::<Create>(ir)?.operand(ir, part_number(ir, op)).into()),
    }
}

/// a + -0 => a; if fast, also a + 0 and (a - b) + b, either way round.
fn fold_add(op: Add, ir: &Ir, constants: Constants) -> Option<Value> {
    let (lhs, rhs, is_fast) = (op.lhs(ir), op.rhs(ir), is_fast(ir, *op));
    if is_constant(constants[1], [if is_fast { ApFloat::is_zero } else { ApFloat::is_negative_zero }; 2]) {
        return Some(lhs);
    }
    let cancelled =
        |(difference, term): (Value, Value)| difference.defined_by::<Sub>(ir).filter(|sub| sub.rhs(ir) == term);
    [(lhs, rhs), (rhs, lhs)].into_iter().find_map(cancelled).filter(|_| is_fast).map(|sub| sub.lhs(ir))
}

/// a - 0 => a; if fast, also (a + b) - b.
fn fold_sub(op: Sub, ir: &Ir, constants: Constants) -> Option<Value> {
    if is_constant(constants[1], [ApFloat::is_positive_zero; 2]) {
        return Some(op.lhs(ir));
    }
    op.lhs(ir).defined_by::<Add>(ir).filter(|add| add.rhs(ir) == op.rhs(ir) && is_fast(ir, *op)).map(|add| add.lhs(ir))
}

/// a * 1 => a and a / 1 => a, if fast: an infinite part times the 0 in 1 is NaN.
fn by_one(op: Op, ir: &Ir, constants: Constants) -> Option<Value> {
    (is_constant(constants[1], [ApFloat::is_one, ApFloat::is_zero]) && is_fast(ir, op)).then(|| op.operand(ir, 0))
}

/// exp(log(a)) => a and log(exp(a)) => a, if fast.
fn undo<Inverse: TypedOp>(op: Op, ir: &Ir, _: Constants) -> Option<Value> {
    let inner: Op = op.operand(ir, 0).defined_by::<Inverse>(ir)?.into();
    is_fast(ir, op).then(|| inner.operand(ir, 0))
}

/// bitcast(x) => x, if the type stays.
fn fold_bitcast(op: Bitcast, ir: &Ir, _: Constants) -> Option<Value> {
    Some(op.operand(ir)).filter(|operand| operand.ty(ir) == op.result(ir).ty(ir))
}

/// re(neg(create(a, b))) => negf(a); likewise im.
fn part_of_negation(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let parts = op.operand(rw, 0).defined_by::<Neg>(rw)?.complex(rw).defined_by::<Create>(rw)?;
    let negated = arith::NegF::create(rw, parts.operand(rw, part_number(rw, op)));
    Some(rw.replace(op, negated))
}

/// Two bitcasts, of which one is this dialect's => one, if it can do the same.
fn merge_bitcasts(op: Op, rw: &mut Rewriter) -> Option<Rewritten> {
    let inner = op.operand(rw, 0).defining_op(rw)?;
    let is_mergeable = inner.is::<Bitcast>(rw) || (inner.is::<arith::Bitcast>(rw) && op.is::<Bitcast>(rw));
    if !is_mergeable {
        return None;
    }
    let (source, ty) = (inner.operand(rw, 0), op.result(rw, 0).ty(rw));
    let is_plain = |ty: terrace_ir::Type| ty.is_float() || ty.is_signless_integer();
    let merged: Op = match source.ty(rw) {
        from if from == ty || from.is_complex() != ty.is_complex() => Bitcast::create(rw, ty, source).into(),
        from if is_plain(from) && is_plain(ty) => arith::Bitcast::create(rw, ty, source).into(),
        _ => return None,
    };
    Some(rw.replace(op, merged))
}

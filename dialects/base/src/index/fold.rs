//! Folds. Each holds whether an index has 32 or 64 bits.

use std::cmp::Ordering;

use terrace_interfaces::{Folded, Scalar, constant_value};
use terrace_ir::{ApInt, List, TypedOp};
use terrace_irdl::Natives;

use super::*;
use crate::arith::CmpIPredicate;
use crate::scalar::folding::{Folding, Folds, no_identities};
use crate::scalar::identities::{product, zero_is_neutral};
use crate::scalar::semantics::{Inputs, Kernel, Semantics};

pub(super) fn bind(natives: &mut Natives) {
    let mut folds = Folds { natives, table: eval::SEMANTICS, admits: agrees_at_32_bits, spreads_poison: false };
    for &Semantics(name, _) in eval::SEMANTICS {
        match name {
            Add::NAME | Sub::NAME => folds.add(name, zero_is_neutral),
            Mul::NAME => folds.add(name, product),
            Cmp::NAME => folds.add(name, comparison),
            SizeOf::NAME => {}
            _ => folds.add(name, no_identities),
        }
    }
}

/// Whether a target with an index of 32 bits would compute what `result` is there.
fn agrees_at_32_bits(x: &Inputs, kernel: Kernel, result: &Scalar) -> bool {
    let narrowed = |scalar: &Scalar, is_index: bool| match scalar {
        Scalar::Int(int) if is_index => Scalar::Int(int.trunc(32)),
        _ => scalar.clone(),
    };
    let typed_operands = x.operands.iter().zip(x.op.iter_operands(x.ir));
    let operands: List<_> = typed_operands.map(|(scalar, value)| narrowed(scalar, value.ty(x.ir).is_index())).collect();
    kernel(&Inputs { operands: &operands, index_width: 32, ..*x })
        .is_ok_and(|narrow| narrow == narrowed(result, x.result_type().is_index()))
}

/// cmp(x, x) => a constant, and cmp(max(x, a), b) => a constant where a decides it; likewise min
fn comparison(f: Folding) -> Option<Folded> {
    let predicate = CmpIPredicate::from(Cmp::wrap(f.op).pred(f.ir));
    if f.lhs() == f.rhs() {
        return f.filled(predicate.accepts(Ordering::Equal).into());
    }
    let (rhs, extremum) = (f.rhs_int()?, f.lhs().producer(f.ir)?);
    let (signed, is_max) = match extremum.def(f.ir).tag() {
        MaxS::TAG => (true, true),
        MaxU::TAG => (false, true),
        MinS::TAG => (true, false),
        MinU::TAG => (false, false),
        _ => return None,
    };
    let bound = constant_value(f.ir, extremum.operand(f.ir, 1))?.as_int()?;
    let at = |width, reading| decide(predicate, &range(bound.trunc(width), signed, is_max), reading, &rhs.trunc(width));
    let answer = at(64, predicate.is_signed())?;
    // Like upstream, settle an equality only if both readings do.
    let readings = [predicate.is_signed(), predicate.is_signed() || predicate.is_equality()];
    let is_settled = readings.iter().all(|&reading| [32, 64].iter().all(|&width| at(width, reading) == Some(answer)));
    if is_settled { f.filled(answer.into()) } else { None }
}

/// The least and the greatest value of a maximum or minimum with `bound`.
fn range(bound: ApInt, signed: bool, is_max: bool) -> [ApInt; 2] {
    let width = bound.width();
    match (signed, is_max) {
        (true, true) => [bound, ApInt::signed_max(width)],
        (true, false) => [ApInt::signed_min(width), bound],
        (false, true) => [bound, ApInt::all_ones(width)],
        (false, false) => [ApInt::zero(width), bound],
    }
}

/// The answer of `predicate`, if it is the same for all of a range in one reading.
fn decide(predicate: CmpIPredicate, [least, greatest]: &[ApInt; 2], reads_signed: bool, rhs: &ApInt) -> Option<bool> {
    let compare = if reads_signed { ApInt::scmp } else { ApInt::ucmp };
    // In the other reading, a range that spans both signs reaches both ends of the type.
    let (low, high) = if compare(least, greatest).is_le() {
        (compare(least, rhs), compare(greatest, rhs))
    } else {
        let [_, highest] = range(rhs.clone(), reads_signed, true);
        let [lowest, _] = range(rhs.clone(), reads_signed, false);
        (compare(&lowest, rhs), compare(&highest, rhs))
    };
    let mut possible =
        [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter().filter(|order| (low..=high).contains(order));
    let answer = predicate.accepts(low);
    possible.all(|order| predicate.accepts(order) == answer).then_some(answer)
}

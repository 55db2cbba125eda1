//! The ranges and divisors of results.

use terrace_interfaces::Quotient::{Ceiling, Floor, Truncate};
use terrace_interfaces::Reading::{Signed, Unsigned};
use terrace_interfaces::{InferDivisor, InferIntRange, IntRange, range_of_constant};
use terrace_ir::{Ir, List, Op, TypedOp, list};
use terrace_irdl::Natives;

use super::*;
use crate::scalar::ranges::*;

/// The name of an op, and the range of its result if all its operands are integers.
struct Model(&'static str, fn(&Ir, Op, &[IntRange]) -> IntRange);

impl InferIntRange for Model {
    fn result_ranges(&self, ir: &Ir, op: Op, operands: &[IntRange]) -> List<IntRange> {
        let are_integers = operands.iter().all(|operand| operand.width() > 0);
        list![if are_integers { self.1(ir, op, operands) } else { IntRange::full(result_width(ir, op)) }]
    }
}

static MODELS: &[Model] = &[
    Model(Constant::NAME, range_of_constant),
    Model(AddI::NAME, |ir, op, x| x[0].add(&x[1], no_wrap(ir, op))),
    Model(SubI::NAME, |ir, op, x| x[0].sub(&x[1], no_wrap(ir, op))),
    Model(MulI::NAME, |ir, op, x| x[0].mul(&x[1], no_wrap(ir, op))),
    Model(ShLI::NAME, |ir, op, x| x[0].shl(&x[1], no_wrap(ir, op))),
    Model(ShRSI::NAME, |_, _, x| x[0].shr(&x[1], Signed)),
    Model(ShRUI::NAME, |_, _, x| x[0].shr(&x[1], Unsigned)),
    Model(DivSI::NAME, |_, _, x| x[0].div(&x[1], Signed, Truncate)),
    Model(DivUI::NAME, |_, _, x| x[0].div(&x[1], Unsigned, Truncate)),
    Model(CeilDivSI::NAME, |_, _, x| x[0].div(&x[1], Signed, Ceiling)),
    Model(CeilDivUI::NAME, |_, _, x| x[0].div(&x[1], Unsigned, Ceiling)),
    Model(FloorDivSI::NAME, |_, _, x| x[0].div(&x[1], Signed, Floor)),
    Model(RemSI::NAME, |_, _, x| x[0].rem(&x[1], Signed)),
    Model(RemUI::NAME, |_, _, x| x[0].rem(&x[1], Unsigned)),
    Model(AndI::NAME, |_, _, x| x[0].and(&x[1])),
    Model(OrI::NAME, |_, _, x| x[0].or(&x[1])),
    Model(XOrI::NAME, |_, _, x| x[0].xor(&x[1])),
    Model(MaxSI::NAME, |_, _, x| x[0].maximum(&x[1], Signed)),
    Model(MaxUI::NAME, |_, _, x| x[0].maximum(&x[1], Unsigned)),
    Model(MinSI::NAME, |_, _, x| x[0].minimum(&x[1], Signed)),
    Model(MinUI::NAME, |_, _, x| x[0].minimum(&x[1], Unsigned)),
    Model(ExtSI::NAME, signed_cast),
    Model(IndexCast::NAME, signed_cast),
    Model(ExtUI::NAME, unsigned_cast),
    Model(IndexCastUI::NAME, unsigned_cast),
    Model(TruncI::NAME, unsigned_cast),
    Model(CmpI::NAME, |ir, op, x| compare(CmpI::wrap(op).predicate(ir), &x[0], &x[1])),
    Model(Select::NAME, |_, _, x| match x[0].as_constant() {
        Some(condition) => x[if condition.is_zero() { 2 } else { 1 }].clone(),
        None => x[1].union(&x[2]),
    }),
];

fn signed_cast(ir: &Ir, op: Op, operands: &[IntRange]) -> IntRange {
    operands[0].resize(result_width(ir, op), Signed)
}

fn unsigned_cast(ir: &Ir, op: Op, operands: &[IntRange]) -> IntRange {
    operands[0].resize(result_width(ir, op), Unsigned)
}

pub(super) fn bind(natives: &mut Natives) {
    MODELS.iter().for_each(|model| natives.model::<dyn InferIntRange>(model.0, model));
    let mut divisor = |names: &[&str], model: &'static dyn InferDivisor| {
        names.iter().for_each(|name| natives.model(name, model));
    };
    divisor(&[AddI::NAME, SubI::NAME], &divisor_of_sum);
    divisor(&[MulI::NAME], &divisor_of_product);
    divisor(&[ShLI::NAME], &divisor_of_shift);
    divisor(&[MaxSI::NAME, MaxUI::NAME, MinSI::NAME, MinUI::NAME, RemSI::NAME], &common_divisor);
    divisor(&[ExtSI::NAME, IndexCast::NAME], &divisor_of_signed_cast);
    divisor(&[ExtUI::NAME, IndexCastUI::NAME, TruncI::NAME], &divisor_of_bits);
}

//! Kernels of integer ops, apart from divisions.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};
use terrace_dialects_base::arith::CmpIPredicate;
use terrace_dialects_base::index::IndexCmpPredicate;
use terrace_dialects_base::{arith, index, math};
use terrace_ir::TypedOp;

use super::{Inputs, Kernel, Kernels, Translator};
use crate::repr::container;

const ADD: Kernel = |t, x| t.b.ins().iadd(x.values[0], x.values[1]);
const SUBTRACT: Kernel = |t, x| t.b.ins().isub(x.values[0], x.values[1]);
const MULTIPLY: Kernel = |t, x| t.b.ins().imul(x.values[0], x.values[1]);
const AND: Kernel = |t, x| t.b.ins().band(x.values[0], x.values[1]);
const OR: Kernel = |t, x| t.b.ins().bor(x.values[0], x.values[1]);
const XOR: Kernel = |t, x| t.b.ins().bxor(x.values[0], x.values[1]);
const SHIFT_LEFT: Kernel = |t, x| t.b.ins().ishl(x.values[0], x.values[1]);
const SHIFT_RIGHT: Kernel = |t, x| t.b.ins().ushr(x.values[0], x.values[1]);
const MAX_SIGNED: Kernel = |t, x| first_if(t, x, IntCC::SignedGreaterThan);
const MAX_UNSIGNED: Kernel = |t, x| first_if(t, x, IntCC::UnsignedGreaterThan);
const MIN_SIGNED: Kernel = |t, x| first_if(t, x, IntCC::SignedLessThan);
const MIN_UNSIGNED: Kernel = |t, x| first_if(t, x, IntCC::UnsignedLessThan);
const CONVERT_SIGNED: Kernel =
    |t, x| t.sign_extend(x.values[0], x.width, container(x.result.constant_width().unwrap_or(64)));
pub(super) const CONVERT: Kernel = |_, x| x.values[0];

/// Both dialects have an enum with these cases.
macro_rules! condition {
    ($predicates:ident, $predicate:expr) => {
        match $predicate {
            $predicates::Eq => IntCC::Equal,
            $predicates::Ne => IntCC::NotEqual,
            $predicates::Slt => IntCC::SignedLessThan,
            $predicates::Sle => IntCC::SignedLessThanOrEqual,
            $predicates::Sgt => IntCC::SignedGreaterThan,
            $predicates::Sge => IntCC::SignedGreaterThanOrEqual,
            $predicates::Ult => IntCC::UnsignedLessThan,
            $predicates::Ule => IntCC::UnsignedLessThanOrEqual,
            $predicates::Ugt => IntCC::UnsignedGreaterThan,
            $predicates::Uge => IntCC::UnsignedGreaterThanOrEqual,
        }
    };
}

pub(super) static KERNELS: &[Kernels] = &[
    Kernels(arith::AddI::NAME, &[ADD]),
    Kernels(arith::SubI::NAME, &[SUBTRACT]),
    Kernels(arith::MulI::NAME, &[MULTIPLY]),
    Kernels(arith::AndI::NAME, &[AND]),
    Kernels(arith::OrI::NAME, &[OR]),
    Kernels(arith::XOrI::NAME, &[XOR]),
    Kernels(arith::ShLI::NAME, &[SHIFT_LEFT]),
    Kernels(arith::ShRUI::NAME, &[SHIFT_RIGHT]),
    Kernels(arith::ShRSI::NAME, &[shift_right_signed]),
    Kernels(arith::MaxSI::NAME, &[MAX_SIGNED]),
    Kernels(arith::MaxUI::NAME, &[MAX_UNSIGNED]),
    Kernels(arith::MinSI::NAME, &[MIN_SIGNED]),
    Kernels(arith::MinUI::NAME, &[MIN_UNSIGNED]),
    Kernels(arith::AddUIExtended::NAME, &[ADD, carry]),
    Kernels(arith::ExtUI::NAME, &[CONVERT]),
    Kernels(arith::ExtSI::NAME, &[CONVERT_SIGNED]),
    Kernels(arith::TruncI::NAME, &[CONVERT]),
    Kernels(arith::IndexCast::NAME, &[CONVERT_SIGNED]),
    Kernels(arith::IndexCastUI::NAME, &[CONVERT]),
    Kernels(
        arith::CmpI::NAME,
        &[|t, x| compare(t, x, condition!(CmpIPredicate, arith::CmpI::wrap(x.op).predicate(t.ir)))],
    ),
    Kernels(index::Add::NAME, &[ADD]),
    Kernels(index::Sub::NAME, &[SUBTRACT]),
    Kernels(index::Mul::NAME, &[MULTIPLY]),
    Kernels(index::And::NAME, &[AND]),
    Kernels(index::Or::NAME, &[OR]),
    Kernels(index::XOr::NAME, &[XOR]),
    Kernels(index::Shl::NAME, &[SHIFT_LEFT]),
    Kernels(index::ShrU::NAME, &[SHIFT_RIGHT]),
    Kernels(index::ShrS::NAME, &[shift_right_signed]),
    Kernels(index::MaxS::NAME, &[MAX_SIGNED]),
    Kernels(index::MaxU::NAME, &[MAX_UNSIGNED]),
    Kernels(index::MinS::NAME, &[MIN_SIGNED]),
    Kernels(index::MinU::NAME, &[MIN_UNSIGNED]),
    Kernels(index::CastS::NAME, &[CONVERT_SIGNED]),
    Kernels(index::CastU::NAME, &[CONVERT]),
    Kernels(index::SizeOf::NAME, &[|t, _| t.word(64)]),
    Kernels(
        index::Cmp::NAME,
        &[|t, x| compare(t, x, condition!(IndexCmpPredicate, index::Cmp::wrap(x.op).pred(t.ir)))],
    ),
    Kernels(math::AbsI::NAME, &[absolute]),
    Kernels(math::CountLeadingZeros::NAME, &[leading_zeros]),
    Kernels(math::CountTrailingZeros::NAME, &[trailing_zeros]),
    Kernels(math::CtPop::NAME, &[|t, x| t.b.ins().popcnt(x.values[0])]),
];

/// These work at twice the width of their operands.
pub(super) static WIDENING_KERNELS: &[Kernels] = &[
    Kernels(arith::MulSIExtended::NAME, &[MULTIPLY, |t, x| high_product(t, x, true)]),
    Kernels(arith::MulUIExtended::NAME, &[MULTIPLY, |t, x| high_product(t, x, false)]),
];

fn compare(t: &mut Translator, x: &Inputs, condition: IntCC) -> Value {
    let (mut a, mut b) = x.pair();
    if condition.unsigned() != condition {
        (a, b) = (t.signed(a, x.width), t.signed(b, x.width));
    }
    t.b.ins().icmp(condition, a, b)
}

fn first_if(t: &mut Translator, x: &Inputs, condition: IntCC) -> Value {
    let holds = compare(t, x, condition);
    t.choose(holds, x.values[0], x.values[1])
}

fn shift_right_signed(t: &mut Translator, x: &Inputs) -> Value {
    let value = t.signed(x.values[0], x.width);
    t.b.ins().sshr(value, x.values[1])
}

fn carry(t: &mut Translator, x: &Inputs) -> Value {
    let sum = ADD(t, x);
    let sum = t.normalize(sum, x.width);
    t.b.ins().icmp(IntCC::UnsignedLessThan, sum, x.values[0])
}

fn high_product(t: &mut Translator, x: &Inputs, signed: bool) -> Value {
    let wide = if x.width <= 32 { types::I64 } else { types::I128 };
    let [a, b] =
        [0, 1].map(|at| if signed { t.sign_extend(x.values[at], x.width, wide) } else { t.resize(x.values[at], wide) });
    let (product, width) = (t.b.ins().imul(a, b), t.word(x.width.into()));
    t.b.ins().ushr(product, width)
}

fn absolute(t: &mut Translator, x: &Inputs) -> Value {
    let value = t.signed(x.values[0], x.width);
    t.b.ins().iabs(value)
}

fn leading_zeros(t: &mut Translator, x: &Inputs) -> Value {
    let count = t.b.ins().clz(x.values[0]);
    let spare = t.like(count, (t.type_of(count).bits() - x.width).into());
    t.b.ins().isub(count, spare)
}

fn trailing_zeros(t: &mut Translator, x: &Inputs) -> Value {
    let above = t.like(x.values[0], (-1i128).checked_shl(x.width).unwrap_or(0));
    let stopped = t.b.ins().bor(x.values[0], above);
    t.b.ins().ctz(stopped)
}

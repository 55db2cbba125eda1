//! Kernels of integer divisions, with their checks.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};
use terrace_dialects_base::{arith, index};
use terrace_interfaces::constant_int;
use terrace_ir::TypedOp;
use terrace_runtime::native::Service;

use super::{Inputs, Kernel, Kernels, Translator};

const DIVIDE_SIGNED: Kernel = |t, x| Division::signed(t, x).without_overflow(t, x).quotient(t);
const DIVIDE_UNSIGNED: Kernel = |t, x| Division::unsigned(t, x).quotient(t);
const REMAINDER_SIGNED: Kernel = |t, x| Division::signed(t, x).remainder(t);
const REMAINDER_UNSIGNED: Kernel = |t, x| Division::unsigned(t, x).remainder(t);
const CEILING_SIGNED: Kernel = |t, x| Division::signed(t, x).without_overflow(t, x).rounded(t, 1);
const CEILING_UNSIGNED: Kernel = |t, x| Division::unsigned(t, x).rounded(t, 1);
const FLOOR_SIGNED: Kernel = |t, x| Division::signed(t, x).without_overflow(t, x).rounded(t, -1);

pub(super) static KERNELS: &[Kernels] = &[
    Kernels(arith::DivSI::NAME, &[DIVIDE_SIGNED]),
    Kernels(arith::DivUI::NAME, &[DIVIDE_UNSIGNED]),
    Kernels(arith::RemSI::NAME, &[REMAINDER_SIGNED]),
    Kernels(arith::RemUI::NAME, &[REMAINDER_UNSIGNED]),
    Kernels(arith::CeilDivSI::NAME, &[CEILING_SIGNED]),
    Kernels(arith::CeilDivUI::NAME, &[CEILING_UNSIGNED]),
    Kernels(arith::FloorDivSI::NAME, &[FLOOR_SIGNED]),
    Kernels(index::DivS::NAME, &[DIVIDE_SIGNED]),
    Kernels(index::DivU::NAME, &[DIVIDE_UNSIGNED]),
    Kernels(index::RemS::NAME, &[REMAINDER_SIGNED]),
    Kernels(index::RemU::NAME, &[REMAINDER_UNSIGNED]),
    Kernels(index::CeilDivS::NAME, &[CEILING_SIGNED]),
    Kernels(index::CeilDivU::NAME, &[CEILING_UNSIGNED]),
    Kernels(index::FloorDivS::NAME, &[FLOOR_SIGNED]),
];

/// Operands whose divisor has been checked. Signed ones fill their machine type.
#[derive(Clone, Copy)]
struct Division {
    dividend: Value,
    divisor: Value,
    signed: bool,
}

/// Whether the divisor must be checked for being `value`.
fn may_divide_by(t: &Translator, x: &Inputs, value: i64) -> bool {
    t.program.checked && constant_int(t.ir, x.op.operand(t.ir, 1)).is_none_or(|divisor| divisor == value)
}

impl Division {
    fn unsigned(t: &mut Translator, x: &Inputs) -> Self {
        let (dividend, divisor) = x.pair();
        if may_divide_by(t, x, 0) {
            let is_zero = t.not(divisor);
            t.fail_if(is_zero, Service::Fail("has undefined behaviour: division by zero".into()), &[]);
        }
        Self { dividend, divisor, signed: false }
    }

    fn signed(t: &mut Translator, x: &Inputs) -> Self {
        let Self { dividend, divisor, .. } = Self::unsigned(t, x);
        Self { dividend: t.signed(dividend, x.width), divisor: t.signed(divisor, x.width), signed: true }
    }

    fn without_overflow(self, t: &mut Translator, x: &Inputs) -> Self {
        if may_divide_by(t, x, -1) {
            let is_least = t.compare_with(IntCC::Equal, self.dividend, -1 << (x.width - 1));
            let negates = t.compare_with(IntCC::Equal, self.divisor, -1);
            let overflows = t.b.ins().band(is_least, negates);
            t.fail_if(overflows, Service::Fail("has undefined behaviour: signed division overflow".into()), &[]);
        }
        self
    }

    /// The quotient and the remainder, if they are too wide for an instruction.
    fn wide(self, t: &mut Translator) -> Option<[Value; 2]> {
        (t.type_of(self.divisor) == types::I128).then(|| {
            let results =
                t.request(Service::DivideWide(self.signed), &[self.dividend, self.divisor], &[types::I128; 2]);
            [results[0], results[1]]
        })
    }

    fn quotient(self, t: &mut Translator) -> Value {
        match self.wide(t) {
            Some([quotient, _]) => quotient,
            None if self.signed => t.b.ins().sdiv(self.dividend, self.divisor),
            None => t.b.ins().udiv(self.dividend, self.divisor),
        }
    }

    fn remainder(self, t: &mut Translator) -> Value {
        match self.wide(t) {
            Some([_, remainder]) => remainder,
            None if self.signed => t.b.ins().srem(self.dividend, self.divisor),
            None => t.b.ins().urem(self.dividend, self.divisor),
        }
    }

    /// The quotient rounded up, if `direction` is 1, or down, if it is -1.
    fn rounded(self, t: &mut Translator, direction: i128) -> Value {
        let quotient = self.quotient(t);
        let product = t.b.ins().imul(quotient, self.divisor);
        let mut adjusts = t.b.ins().icmp(IntCC::NotEqual, product, self.dividend);
        if self.signed {
            // Truncation has rounded a positive quotient down, and a negative one up.
            let signs = t.b.ins().bxor(self.dividend, self.divisor);
            let wrong_way = if direction > 0 { IntCC::SignedGreaterThanOrEqual } else { IntCC::SignedLessThan };
            let wrong_way = t.compare_with(wrong_way, signs, 0);
            adjusts = t.b.ins().band(adjusts, wrong_way);
        }
        let step = t.like(quotient, direction);
        let adjusted = t.b.ins().iadd(quotient, step);
        t.choose(adjusts, adjusted, quotient)
    }
}

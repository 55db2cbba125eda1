//! The ranges and divisors of results. As with folding, a range holds whether an index has 32 bits or 64.

use terrace_interfaces::Quotient::{Ceiling, Floor, Truncate};
use terrace_interfaces::Reading::{self, Signed, Unsigned};
use terrace_interfaces::{InferDivisor, InferIntRange, IntRange, NoWrap, range_of_constant};
use terrace_ir::{ApInt, Ir, List, Op, TypedOp, list};
use terrace_irdl::Natives;

use super::*;
use crate::scalar::ranges::*;

const BOTH: &[Reading] = &[Signed, Unsigned];

/// The name of an op, the readings that matter to it, and the range of its result at any one width.
struct Binary(&'static str, &'static [Reading], fn(&IntRange, &IntRange) -> IntRange);

static BINARY: &[Binary] = &[
    Binary(Add::NAME, BOTH, |a, b| a.add(b, NoWrap::default())),
    Binary(Sub::NAME, BOTH, |a, b| a.sub(b, NoWrap::default())),
    Binary(Mul::NAME, BOTH, |a, b| a.mul(b, NoWrap::default())),
    Binary(Shl::NAME, BOTH, |a, b| a.shl(b, NoWrap::default())),
    Binary(ShrS::NAME, &[Signed], |a, b| a.shr(b, Signed)),
    Binary(DivS::NAME, &[Signed], |a, b| a.div(b, Signed, Truncate)),
    Binary(CeilDivS::NAME, &[Signed], |a, b| a.div(b, Signed, Ceiling)),
    Binary(FloorDivS::NAME, &[Signed], |a, b| a.div(b, Signed, Floor)),
    Binary(RemS::NAME, &[Signed], |a, b| a.rem(b, Signed)),
    Binary(MaxS::NAME, &[Signed], |a, b| a.maximum(b, Signed)),
    Binary(MinS::NAME, &[Signed], |a, b| a.minimum(b, Signed)),
    Binary(ShrU::NAME, &[Unsigned], |a, b| a.shr(b, Unsigned)),
    Binary(DivU::NAME, &[Unsigned], |a, b| a.div(b, Unsigned, Truncate)),
    Binary(CeilDivU::NAME, &[Unsigned], |a, b| a.div(b, Unsigned, Ceiling)),
    Binary(RemU::NAME, &[Unsigned], |a, b| a.rem(b, Unsigned)),
    Binary(MaxU::NAME, &[Unsigned], |a, b| a.maximum(b, Unsigned)),
    Binary(MinU::NAME, &[Unsigned], |a, b| a.minimum(b, Unsigned)),
    Binary(And::NAME, &[Unsigned], IntRange::and),
    Binary(Or::NAME, &[Unsigned], IntRange::or),
    Binary(XOr::NAME, &[Unsigned], IntRange::xor),
];

impl InferIntRange for Binary {
    fn result_ranges(&self, _: &Ir, _: Op, operands: &[IntRange]) -> List<IntRange> {
        let wide = self.2(&operands[0], &operands[1]);
        let narrow = self.2(&operands[0].truncate(32), &operands[1].truncate(32));
        let truncated = wide.truncate(32);
        let agree = self.1.iter().all(|&reading| truncated.bounds(reading) == narrow.bounds(reading));
        list![if agree { wide } else { wide.union(&extended(&narrow)) }]
    }
}

/// The same bounds in 64 bits.
fn extended(narrow: &IntRange) -> IntRange {
    let [signed, unsigned] = [Signed, Unsigned].map(|reading| narrow.resize(64, reading).bounds(reading).clone());
    IntRange::new(signed, unsigned)
}

fn cast(ir: &Ir, op: Op, source: &IntRange, reading: Reading) -> IntRange {
    let width = result_width(ir, op);
    if source.width() == 0 {
        IntRange::full(width)
    } else if op.result(ir, 0).ty(ir).is_index() {
        source.resize(64, reading).union(&extended(&source.resize(32, reading)))
    } else {
        source.resize(width, reading)
    }
}

fn comparison(ir: &Ir, op: Op, operands: &[IntRange]) -> IntRange {
    let predicate = Cmp::wrap(op).pred(ir).into();
    let at = |width| compare(predicate, &operands[0].truncate(width), &operands[1].truncate(width));
    at(64).union(&at(32))
}

pub(super) fn bind(natives: &mut Natives) {
    BINARY.iter().for_each(|model| natives.model::<dyn InferIntRange>(model.0, model));
    let mut range = |name: &str, model: &'static dyn InferIntRange| natives.model(name, model);
    range(Constant::NAME, &range_of_constant);
    range(BoolConstant::NAME, &range_of_constant);
    range(Cmp::NAME, &comparison);
    range(CastS::NAME, &|ir: &Ir, op, x: &[IntRange]| cast(ir, op, &x[0], Signed));
    range(CastU::NAME, &|ir: &Ir, op, x: &[IntRange]| cast(ir, op, &x[0], Unsigned));
    range(SizeOf::NAME, &|_: &Ir, _, _: &[IntRange]| {
        IntRange::between(Unsigned, ApInt::from_u64(64, 32), ApInt::from_u64(64, 64))
    });
    natives.model::<dyn InferDivisor>(Add::NAME, &divisor_of_sum);
    natives.model::<dyn InferDivisor>(Sub::NAME, &divisor_of_sum);
    natives.model::<dyn InferDivisor>(Mul::NAME, &divisor_of_product);
    natives.model::<dyn InferDivisor>(Shl::NAME, &divisor_of_shift);
    natives.model::<dyn InferDivisor>(CastS::NAME, &divisor_of_bits);
    natives.model::<dyn InferDivisor>(CastU::NAME, &divisor_of_bits);
}

//! The `dsp` dialect: what its IRDL file cannot say.

use terrace::interfaces::{InferIntRange, IntRange, Reading};
use terrace::ir::{ApInt, Ir, Op, TypedOp};
use terrace::irdl::{Natives, StaticDialect};

use crate::cycles::{Cycles, Takes};

include!(concat!(env!("OUT_DIR"), "/dsp.rs"));

/// The `dsp` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[], bind);

fn bind(natives: &mut Natives) {
    natives.model::<dyn InferIntRange>(Sample::NAME, &range_of_sample);
    natives.model::<dyn Cycles>(Sample::NAME, &Takes(20));
}

fn range_of_sample(ir: &Ir, op: Op, _: &[IntRange]) -> IntRange {
    let sample = Sample::wrap(op);
    let width = IntRange::width_of(sample.value(ir).ty(ir));
    IntRange::between(Reading::Unsigned, ApInt::zero(width), ApInt::from_u64(width, (1 << sample.bits(ir)) - 1))
}

//! The ranges and divisors of results.

use terrace_interfaces::{Divisor, InferDivisor, InferIntRange, IntRange};
use terrace_ir::{AffineExpr, Ir, Op, TypedOp};
use terrace_irdl::Natives;

use super::Apply;

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn InferIntRange>(Apply::NAME, &|ir: &Ir, op, operands: &[IntRange]| {
        applied(ir, op, operands, IntRange::of_affine)
    });
    natives.model::<dyn InferDivisor>(Apply::NAME, &|ir: &Ir, op, operands: &[Divisor]| {
        applied(ir, op, operands, Divisor::of_affine)
    });
}

fn applied<F>(ir: &Ir, op: Op, operands: &[F], evaluate: fn(AffineExpr, &[F], &[F]) -> F) -> F {
    let map = Apply::wrap(op).map(ir);
    let (dims, symbols) = operands.split_at(map.dim_count() as usize);
    evaluate(map.results()[0], dims, symbols)
}

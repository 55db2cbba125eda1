//! What each op computes, for an index of any width.

use terrace_interfaces::Scalar;
use terrace_ir::{ApInt, TypedOp};

use super::*;
use crate::arith::CmpIPredicate;
use crate::scalar::integer;
use crate::scalar::semantics::{Inputs, Outcome, Semantics, truth};

pub(super) static SEMANTICS: &[Semantics] = &[
    Semantics(Add::NAME, &[integer::add]),
    Semantics(Sub::NAME, &[integer::subtract]),
    Semantics(Mul::NAME, &[integer::multiply]),
    Semantics(DivS::NAME, &[|x| integer::divide_signed(x, ApInt::sdiv)]),
    Semantics(DivU::NAME, &[|x| integer::divide(x, ApInt::udiv)]),
    Semantics(CeilDivS::NAME, &[|x| integer::divide_signed(x, ApInt::sdiv_ceil)]),
    Semantics(CeilDivU::NAME, &[|x| integer::divide(x, ApInt::udiv_ceil)]),
    Semantics(FloorDivS::NAME, &[|x| integer::divide_signed(x, ApInt::sdiv_floor)]),
    Semantics(RemS::NAME, &[|x| integer::divide(x, ApInt::srem)]),
    Semantics(RemU::NAME, &[|x| integer::divide(x, ApInt::urem)]),
    Semantics(MaxS::NAME, &[|x| x.int_binary(ApInt::smax)]),
    Semantics(MaxU::NAME, &[|x| x.int_binary(ApInt::umax)]),
    Semantics(MinS::NAME, &[|x| x.int_binary(ApInt::smin)]),
    Semantics(MinU::NAME, &[|x| x.int_binary(ApInt::umin)]),
    Semantics(Shl::NAME, &[integer::shift_left]),
    Semantics(ShrS::NAME, &[|x| integer::shift_right(x, ApInt::ashr)]),
    Semantics(ShrU::NAME, &[|x| integer::shift_right(x, ApInt::lshr)]),
    Semantics(And::NAME, &[|x| x.int_binary(ApInt::and)]),
    Semantics(Or::NAME, &[|x| x.int_binary(ApInt::or)]),
    Semantics(XOr::NAME, &[|x| x.int_binary(ApInt::xor)]),
    Semantics(CastS::NAME, &[|x| integer::resize(x, ApInt::sext)]),
    Semantics(CastU::NAME, &[|x| integer::resize(x, ApInt::zext)]),
    Semantics(Cmp::NAME, &[compare]),
    Semantics(SizeOf::NAME, &[|x| Ok(Scalar::Int(ApInt::from_u64(x.index_width, x.index_width.into())))]),
];

fn compare(x: &Inputs) -> Outcome {
    truth(CmpIPredicate::from(Cmp::wrap(x.op).pred(x.ir)).holds(x.int(0)?, x.int(1)?))
}

impl From<IndexCmpPredicate> for CmpIPredicate {
    fn from(predicate: IndexCmpPredicate) -> Self {
        // Both enums list the same cases in the same order.
        Self::ALL[predicate as usize]
    }
}

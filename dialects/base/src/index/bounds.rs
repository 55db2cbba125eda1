//! What the ops compute, for value bounds.

use terrace_interfaces::Quotient::{Ceiling, Floor, Truncate};
use terrace_interfaces::Reading::{Signed, Unsigned};
use terrace_ir::TypedOp;

use super::*;
use crate::scalar::bounds::Function;

pub(super) static FUNCTIONS: &[(&str, Function)] = &[
    (Add::NAME, Function::Add),
    (Sub::NAME, Function::Sub),
    (Mul::NAME, Function::Mul),
    (Shl::NAME, Function::ShiftLeft),
    (ShrS::NAME, Function::ShiftRight(Signed)),
    (ShrU::NAME, Function::ShiftRight(Unsigned)),
    (DivS::NAME, Function::Div(Signed, Truncate)),
    (DivU::NAME, Function::Div(Unsigned, Truncate)),
    (CeilDivS::NAME, Function::Div(Signed, Ceiling)),
    (CeilDivU::NAME, Function::Div(Unsigned, Ceiling)),
    (FloorDivS::NAME, Function::Div(Signed, Floor)),
    (RemS::NAME, Function::Rem(Signed)),
    (RemU::NAME, Function::Rem(Unsigned)),
    (MinS::NAME, Function::Min(Signed)),
    (MinU::NAME, Function::Min(Unsigned)),
    (MaxS::NAME, Function::Max(Signed)),
    (MaxU::NAME, Function::Max(Unsigned)),
    (CastS::NAME, Function::Cast(Signed)),
    (CastU::NAME, Function::Cast(Unsigned)),
];

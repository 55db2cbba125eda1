//! What the ops compute, for value bounds.

use terrace_interfaces::Quotient::{Ceiling, Floor, Truncate};
use terrace_interfaces::Reading::{Signed, Unsigned};
use terrace_ir::TypedOp;

use super::*;
use crate::scalar::bounds::Function;

pub(super) static FUNCTIONS: &[(&str, Function)] = &[
    (AddI::NAME, Function::Add),
    (SubI::NAME, Function::Sub),
    (MulI::NAME, Function::Mul),
    (ShLI::NAME, Function::ShiftLeft),
    (ShRSI::NAME, Function::ShiftRight(Signed)),
    (ShRUI::NAME, Function::ShiftRight(Unsigned)),
    (DivSI::NAME, Function::Div(Signed, Truncate)),
    (DivUI::NAME, Function::Div(Unsigned, Truncate)),
    (CeilDivSI::NAME, Function::Div(Signed, Ceiling)),
    (CeilDivUI::NAME, Function::Div(Unsigned, Ceiling)),
    (FloorDivSI::NAME, Function::Div(Signed, Floor)),
    (RemSI::NAME, Function::Rem(Signed)),
    (RemUI::NAME, Function::Rem(Unsigned)),
    (MinSI::NAME, Function::Min(Signed)),
    (MinUI::NAME, Function::Min(Unsigned)),
    (MaxSI::NAME, Function::Max(Signed)),
    (MaxUI::NAME, Function::Max(Unsigned)),
    (IndexCast::NAME, Function::Cast(Signed)),
    (IndexCastUI::NAME, Function::Cast(Unsigned)),
    (ExtSI::NAME, Function::Cast(Signed)),
    (ExtUI::NAME, Function::Cast(Unsigned)),
    (TruncI::NAME, Function::Cast(Signed)),
];

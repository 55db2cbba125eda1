//! When a division may run where it otherwise would not.

use terrace_interfaces::{ConditionallySpeculatable, constant_value};
use terrace_ir::{Ir, Op, TypedOp};
use terrace_irdl::Natives;

use super::{CeilDivSI, CeilDivUI, DivSI, DivUI, FloorDivSI, RemSI, RemUI};
use crate::scalar::folding::uniform_int;

pub(super) fn bind(natives: &mut Natives) {
    for name in [DivUI::NAME, CeilDivUI::NAME, RemUI::NAME] {
        natives.model::<dyn ConditionallySpeculatable>(name, &Division { signed: false });
    }
    for name in [DivSI::NAME, CeilDivSI::NAME, FloorDivSI::NAME, RemSI::NAME] {
        natives.model::<dyn ConditionallySpeculatable>(name, &Division { signed: true });
    }
}

struct Division {
    signed: bool,
}

impl ConditionallySpeculatable for Division {
    /// The divisor must be known not to be zero nor, if signed, minus one: processors trap on both.
    fn is_speculatable(&self, ir: &Ir, op: Op) -> bool {
        let divisor = constant_value(ir, op.operand(ir, 1)).and_then(uniform_int);
        divisor.is_some_and(|divisor| !(divisor.is_zero() || (self.signed && divisor.is_all_ones())))
    }
}

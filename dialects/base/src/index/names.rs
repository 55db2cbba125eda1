//! The names of constants.

use terrace_ir::{Ir, Op, TypedOp};
use terrace_irdl::Natives;
use terrace_text::{AsmNames, Namer};

use super::{BoolConstant, Constant};

pub(super) fn bind(natives: &mut Natives) {
    natives.model::<dyn AsmNames>(Constant::NAME, &ConstantName);
    natives.model::<dyn AsmNames>(BoolConstant::NAME, &ConstantName);
}

/// `%idx4`, `%true` or `%false`.
struct ConstantName;

impl AsmNames for ConstantName {
    fn name_results(&self, ir: &Ir, op: Op, namer: &mut Namer) {
        match op.cast::<Constant>(ir) {
            Some(constant) => namer.value(op.result(ir, 0), format_args!("idx{}", constant.value(ir))),
            None => namer.value(op.result(ir, 0), BoolConstant::wrap(op).value(ir)),
        }
    }
}

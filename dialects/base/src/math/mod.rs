//! The `math` dialect.

mod eval;
mod expand;
mod fold;

pub(crate) use expand::Expand;
use terrace_interfaces::{ConditionallySpeculatable, InlineAnywhere, Inliner, MaterializeConstant, constant_value};
use terrace_ir::{Ir, Op, TypedOp};
use terrace_irdl::{Natives, StaticDialect};

use crate::arith;
use crate::scalar::folding::uniform_int;

include!(concat!(env!("OUT_DIR"), "/math.rs"));

/// The `math` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&arith::DIALECT], bind);

fn bind(natives: &mut Natives) {
    crate::scalar::semantics::bind(natives, eval::SEMANTICS);
    fold::bind(natives);
    natives.model::<dyn ConditionallySpeculatable>(IPowI::NAME, &IntPower);
    natives.model::<dyn MaterializeConstant>("math", &arith::Constants);
    natives.model::<dyn Inliner>("math", &InlineAnywhere);
}

struct IntPower;

impl ConditionallySpeculatable for IntPower {
    /// Zero to a negative power divides by zero, so one of the two must be ruled out.
    fn is_speculatable(&self, ir: &Ir, op: Op) -> bool {
        let constant = |position| constant_value(ir, op.operand(ir, position)).and_then(uniform_int);
        constant(0).is_some_and(|base| !base.is_zero()) || constant(1).is_some_and(|exponent| !exponent.is_negative())
    }
}

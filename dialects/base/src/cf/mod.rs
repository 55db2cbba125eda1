//! The `cf` dialect.

mod canonicalize;
mod edge;
mod interpret;
mod switch;

use std::ops::Range;

use terrace_interfaces::{Branch as BranchModel, Canonicalize, InlineAnywhere, Inliner};
use terrace_ir::{Attribute, Diagnostic, Ir, Op, Rewriter, TypedOp, Value};
use terrace_irdl::{Natives, StaticDialect};

pub use edge::Edge;

include!(concat!(env!("OUT_DIR"), "/cf.rs"));

/// The `cf` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&crate::arith::DIALECT], bind);

fn bind(natives: &mut Natives) {
    interpret::bind(natives);
    natives.verifier("verify_cond_branch", verify_cond_branch);
    natives.verifier("verify_switch", switch::verify);
    natives.syntax("switch", &switch::SwitchSyntax);
    natives.model::<dyn BranchModel>(CondBranch::NAME, &TwoWays);
    natives.model::<dyn BranchModel>(Switch::NAME, &switch::ManyWays);
    natives.model::<dyn Inliner>("cf", &InlineAnywhere);
    natives.model::<dyn Canonicalize>("cf", &canonicalize::populate);
}

fn verify_cond_branch(op: CondBranch, ir: &Ir) -> Result<(), Diagnostic> {
    match op.branch_weights(ir) {
        Some([0, 0]) => Err(op.error(ir, "branch weights cannot all be zero")),
        None | Some([] | [_, _]) => Ok(()),
        Some(weights) => Err(op.error(ir, format!("has 2 successors, but {} branch weights", weights.len()))),
    }
}

struct TwoWays;

impl BranchModel for TwoWays {
    fn forwarded_range(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize> {
        op.operand_range(ir, 1 + successor)
    }

    fn set_forwarded(&self, rw: &mut Rewriter, op: Op, successor: usize, values: &[Value]) {
        rw.set_operand_group(op, 1 + successor, values);
    }

    fn taken_successor(&self, _: &Ir, _: Op, constants: &[Option<Attribute>]) -> Option<usize> {
        Some(usize::from((*constants.first()?)?.as_int()?.is_zero()))
    }
}

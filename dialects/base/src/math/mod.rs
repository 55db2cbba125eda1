//! The `math` dialect.

mod eval;
mod expand;
mod fold;

pub(crate) use expand::Expand;
use terrace_interfaces::{InlineAnywhere, Inliner, MaterializeConstant};
use terrace_irdl::{Natives, StaticDialect};

use crate::arith;

include!(concat!(env!("OUT_DIR"), "/math.rs"));

/// The `math` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&arith::DIALECT], bind);

fn bind(natives: &mut Natives) {
    crate::scalar::semantics::bind(natives, eval::SEMANTICS);
    fold::bind(natives);
    natives.model::<dyn MaterializeConstant>("math", &arith::Constants);
    natives.model::<dyn Inliner>("math", &InlineAnywhere);
}

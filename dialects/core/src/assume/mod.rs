//! The `assume` dialect.

mod facts;
mod passes;

pub(crate) use passes::register_passes;
pub use passes::strip_assumptions;
use terrace_dialects_base::arith;
use terrace_interfaces::{InlineAnywhere, Inliner, MaterializeConstant};
use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/assume.rs"));

/// The `assume` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&arith::DIALECT], bind);

fn bind(natives: &mut Natives) {
    facts::bind(natives);
    natives.model::<dyn Inliner>("assume", &InlineAnywhere);
    natives.model::<dyn MaterializeConstant>("assume", &arith::Constants);
}

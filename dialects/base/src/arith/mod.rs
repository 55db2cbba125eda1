//! The `arith` dialect.

mod bounds;
mod build;
mod canonicalize;
mod eval;
mod expand;
mod fold;
mod predicates;
mod range_passes;
mod ranges;
mod reduction;
mod reorder;
mod speculation;
mod syntax;
mod verify;

pub use crate::scalar::bounds::{state_maximum, state_minimum};
pub use build::{Constants, constant, constant_float, constant_index, constant_int, index_value};
pub(crate) use expand::Expand;
pub(crate) use range_passes::register_range_passes;
pub use reorder::allow_overflow;
use terrace_interfaces::{Canonicalize, InlineAnywhere, Inliner, MaterializeConstant};
use terrace_irdl::{Natives, StaticDialect};
pub(crate) use verify::verify_one_side_is_index;

include!(concat!(env!("OUT_DIR"), "/arith.rs"));

/// The `arith` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&crate::ub::DIALECT], bind);

fn bind(natives: &mut Natives) {
    syntax::bind(natives);
    verify::bind(natives);
    speculation::bind(natives);
    crate::scalar::semantics::bind(natives, eval::SEMANTICS);
    fold::bind(natives);
    ranges::bind(natives);
    crate::scalar::bounds::bind(natives, bounds::FUNCTIONS);
    natives.model::<dyn Canonicalize>("arith", &canonicalize::populate);
    natives.model::<dyn MaterializeConstant>("arith", &Constants);
    natives.model::<dyn Inliner>("arith", &InlineAnywhere);
}

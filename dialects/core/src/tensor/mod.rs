//! The `tensor` dialect.

mod build;
mod canonicalize;
mod casts;
mod checks;
mod elements;
mod fold;
mod interpret;
mod padding;
mod parts;
mod reshapes;
mod sizes;
mod slices;
mod subsets;
mod verify;

pub use casts::absorb_casts;
pub use fold::constant_element;
pub(crate) use interpret::insert_into;
pub use subsets::add_subset_patterns;
use terrace_dialects_base::arith;
use terrace_interfaces::{
    Canonicalize, ConditionallySpeculatable, InferIntRange, InlineAnywhere, Inliner, MaterializeConstant,
    range_of_dimension,
};
use terrace_irdl::{Natives, StaticDialect};

use crate::shaped;

include!(concat!(env!("OUT_DIR"), "/tensor.rs"));

/// The `tensor` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&arith::DIALECT], bind);

fn bind(natives: &mut Natives) {
    interpret::bind(natives);
    fold::bind(natives);
    verify::bind(natives);
    checks::bind(natives);
    parts::bind(natives);
    sizes::bind(natives);
    natives.model::<dyn ConditionallySpeculatable>("tensor.dim", &shaped::SpeculatableInRange);
    natives.model::<dyn InferIntRange>("tensor.dim", &range_of_dimension);
    natives.model::<dyn Canonicalize>("tensor", &canonicalize::populate);
    natives.model::<dyn Inliner>("tensor", &InlineAnywhere);
    natives.model::<dyn MaterializeConstant>("tensor", &fold::Constants);
}

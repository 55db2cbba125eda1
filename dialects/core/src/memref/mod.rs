//! The `memref` dialect.

mod alloca_scope;
mod allocation;
mod build;
mod canonicalize;
mod checks;
mod dma;
mod fold;
mod interpret;
mod interpret_views;
mod layout;
mod metadata;
mod passes;
mod sizes;
mod slots;
mod storage;
mod subview;
mod syntax;
mod verify;
mod verify_views;

pub use dma::{Transfer, strided_end};
pub use fold::fold_casts;
pub(crate) use interpret::run_transfer;
pub use interpret::{load_vector, store_vector};
pub use layout::has_identity_layout;
pub(crate) use layout::{collapsed_view, expanded_view};
pub(crate) use passes::register_passes;
pub use passes::{add_alias_patterns, add_metadata_patterns, source_indices};
pub use storage::allocated_layout;
use terrace_dialects_base::arith;
use terrace_interfaces::{
    Canonicalize, ConditionallySpeculatable, InferIntRange, InlineAnywhere, Inliner, MaterializeConstant,
    range_of_dimension,
};
use terrace_irdl::{Natives, StaticDialect};

use crate::shaped;

include!(concat!(env!("OUT_DIR"), "/memref.rs"));

/// The `memref` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&arith::DIALECT], bind);

fn bind(natives: &mut Natives) {
    interpret::bind(natives);
    interpret_views::bind(natives);
    alloca_scope::bind(natives);
    dma::bind(natives);
    fold::bind(natives);
    metadata::bind(natives);
    syntax::bind(natives);
    verify::bind(natives);
    checks::bind(natives);
    sizes::bind(natives);
    slots::bind(natives);
    verify_views::bind(natives);
    natives.model::<dyn ConditionallySpeculatable>("memref.dim", &shaped::SpeculatableInRange);
    natives.model::<dyn InferIntRange>("memref.dim", &range_of_dimension);
    natives.model::<dyn Canonicalize>("memref", &canonicalize::populate);
    natives.model::<dyn Inliner>("memref", &InlineAnywhere);
    natives.model::<dyn MaterializeConstant>("memref", &arith::Constants);
}

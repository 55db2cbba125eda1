//! The `vector` dialect.

mod bounds;
mod build;
mod canonicalize;
mod fold;
mod interpret;
mod lanes;
mod masking;
mod matching;
mod ranges;
#[doc(hidden)]
pub mod shape;
mod subsets;
mod syntax;
mod transfer;
mod verify;
mod verify_arithmetic;
mod views;

pub use masking::expected_mask_type;
pub use shape::is_broadcastable;
use terrace_dialects_base::arith;
use terrace_interfaces::{Canonicalize, InlineAnywhere, Inliner, MaterializeConstant};
use terrace_irdl::{Natives, StaticDialect};
pub use transfer::Transfer;
pub(crate) use views::register_passes;
pub use views::{add_alias_patterns, add_subset_patterns};

include!(concat!(env!("OUT_DIR"), "/vector.rs"));

/// The index that stands for no element: what is read there is poison.
pub const POISON_INDEX: i64 = -1;

/// The `vector` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&arith::DIALECT], bind);

fn bind(natives: &mut Natives) {
    natives.marker_trait(terrace_passes::COMBINES_IN_ANY_ORDER);
    bounds::bind(natives);
    build::bind(natives);
    fold::bind(natives);
    interpret::bind(natives);
    masking::bind(natives);
    ranges::bind(natives);
    subsets::bind(natives);
    syntax::bind(natives);
    transfer::bind(natives);
    verify::bind(natives);
    verify_arithmetic::bind(natives);
    natives.model::<dyn Inliner>("vector", &InlineAnywhere);
    natives.model::<dyn Canonicalize>("vector", &canonicalize::populate);
    natives.model::<dyn MaterializeConstant>("vector", &arith::Constants);
}

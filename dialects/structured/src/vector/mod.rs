//! The `vector` dialect.

mod bounds;
mod build;
mod interpret;
mod masking;
mod shape;
mod syntax;
mod transfer;
mod verify;
mod verify_arithmetic;

pub use masking::expected_mask_type;
pub use shape::is_broadcastable;
use terrace_dialects_base::arith;
use terrace_interfaces::{InlineAnywhere, Inliner};
use terrace_irdl::{Natives, StaticDialect};
pub use transfer::Transfer;

include!(concat!(env!("OUT_DIR"), "/vector.rs"));

/// The index that stands for no element: what is read there is poison.
pub const POISON_INDEX: i64 = -1;

/// The `vector` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&arith::DIALECT], bind);

fn bind(natives: &mut Natives) {
    bounds::bind(natives);
    build::bind(natives);
    interpret::bind(natives);
    masking::bind(natives);
    syntax::bind(natives);
    transfer::bind(natives);
    verify::bind(natives);
    verify_arithmetic::bind(natives);
    natives.model::<dyn Inliner>("vector", &InlineAnywhere);
}

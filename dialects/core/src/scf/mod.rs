//! The `scf` dialect.

mod access;
mod build;
mod control_flow;
mod loops;
mod syntax;
mod trip_count;
mod verify;

use terrace_interfaces::{InlineAnywhere, Inliner};
use terrace_irdl::{Natives, StaticDialect};

pub use build::{build_loop_nest, index_values};
pub use trip_count::constant_trip_count;

include!(concat!(env!("OUT_DIR"), "/scf.rs"));

/// The `scf` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&terrace_dialects_base::arith::DIALECT], bind);

fn bind(natives: &mut Natives) {
    syntax::bind(natives);
    verify::bind(natives);
    control_flow::bind(natives);
    loops::bind(natives);
    natives.model::<dyn Inliner>("scf", &InlineAnywhere);
}

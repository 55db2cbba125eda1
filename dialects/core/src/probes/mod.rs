//! The few ops of the `test` dialect that put questions to the analyses. Its other ops pass through unregistered.

mod bounds;
mod ranges;

pub(crate) use bounds::register_passes;
use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/test.rs"));

/// The `test` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[], bind);

fn bind(natives: &mut Natives) {
    bounds::bind(natives);
    ranges::bind(natives);
}

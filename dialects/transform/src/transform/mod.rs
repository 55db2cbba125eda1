//! The `transform` dialect.

mod interpreter;
mod kinds;
mod syntax;
mod verify;

use terrace_dialects_meta::pdl;
use terrace_irdl::{Natives, StaticDialect};

pub use interpreter::{
    Failure, Member, Outcome, PatternDescriptor, State, Transform, define_transform, register_passes,
};
pub use kinds::HandleKind;

include!(concat!(env!("OUT_DIR"), "/transform.rs"));

/// The `transform` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&pdl::DIALECT], bind);

fn bind(natives: &mut Natives) {
    natives.marker_trait("RepeatedTargets");
    interpreter::bind(natives);
    syntax::bind(natives);
    verify::bind(natives);
}

//! The `pdl` dialect, and running the patterns that are written in it.

mod builtins;
mod compile;
mod entity;
mod hooks;
mod matching;
mod program;
mod rewriting;
mod syntax;
mod verify;

use terrace_irdl::{Natives, StaticDialect};

pub use compile::compile_patterns;
pub use entity::{Entity, Kind};
pub use hooks::Hooks;

include!(concat!(env!("OUT_DIR"), "/pdl.rs"));

/// The `pdl` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[], bind);

fn bind(natives: &mut Natives) {
    syntax::bind(natives);
    verify::bind(natives);
}

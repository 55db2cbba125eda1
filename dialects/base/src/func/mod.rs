//! The `func` dialect.

use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/func.rs"));

/// The `func` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&crate::cf::DIALECT], bind);

fn bind(_natives: &mut Natives) {}

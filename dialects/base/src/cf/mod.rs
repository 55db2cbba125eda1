//! The `cf` dialect.

use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/cf.rs"));

/// The `cf` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&crate::arith::DIALECT], bind);

fn bind(_natives: &mut Natives) {}

//! The `arith` dialect.

use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/arith.rs"));

/// The `arith` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&crate::ub::DIALECT], bind);

fn bind(_natives: &mut Natives) {}

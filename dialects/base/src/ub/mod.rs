//! The `ub` dialect.

use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/ub.rs"));

/// The `ub` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[], bind);

fn bind(_natives: &mut Natives) {}

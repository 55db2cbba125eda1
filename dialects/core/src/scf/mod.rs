//! The `scf` dialect.

use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/scf.rs"));

/// The `scf` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&terrace_dialects_base::arith::DIALECT], bind);

fn bind(_natives: &mut Natives) {}

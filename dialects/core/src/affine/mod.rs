//! The `affine` dialect.

use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/affine.rs"));

/// The `affine` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[&terrace_dialects_base::arith::DIALECT], bind);

fn bind(_natives: &mut Natives) {}

//! The `llvm` dialect.

mod models;
mod syntax;
mod types;
mod verify;

use terrace_ir::OpDef;
use terrace_irdl::{Natives, StaticDialect};

pub use models::Edge;
pub use types::{is_compatible, member_type, pointer_type, struct_type};

include!(concat!(env!("OUT_DIR"), "/llvm.rs"));

/// The `llvm` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(SOURCE, &[], bind);

/// The entry of `rawConstantIndices` that stands for an operand.
pub const DYNAMIC_INDEX: i32 = i32::MIN;

fn bind(natives: &mut Natives) {
    models::bind(natives);
    syntax::bind(natives);
    types::bind(natives);
    verify::bind(natives);
}

/// The op that is called `llvm.` and then `mnemonic`.
///
/// # Panics
/// If there is none.
#[track_caller]
#[doc(hidden)]
pub fn definition(mnemonic: &str) -> &'static OpDef {
    DIALECT.get().op(&format!("llvm.{mnemonic}")).expect("the dialect defines this op")
}

//! The `bufferization` dialect.

mod canonicalize;
mod clones;
mod conversions;
mod deallocs;
mod interpret;
mod models;
mod verify;

pub(crate) use conversions::{cast_or_copy, dynamic_sizes};
pub(crate) use deallocs::populate as add_dealloc_patterns;
use terrace_dialects_base::arith;
use terrace_dialects_core::{memref, tensor};
use terrace_interfaces::{Canonicalize, InlineAnywhere, Inliner};
use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/bufferization.rs"));

/// On an argument of a function: whether the function may write to its buffer.
pub const WRITABLE: &str = "bufferization.writable";
/// On an argument of a function: `none`, `read`, `write` or `read-write`.
pub const ACCESS: &str = "bufferization.access";
/// On an argument of a function: the layout of its buffer.
pub const BUFFER_LAYOUT: &str = "bufferization.buffer_layout";
/// On an allocation or a deallocation that automatic deallocation is to leave alone.
pub const MANUAL_DEALLOCATION: &str = "bufferization.manual_deallocation";

/// The `bufferization` dialect.
pub static DIALECT: StaticDialect =
    StaticDialect::new(SOURCE, &[&arith::DIALECT, &memref::DIALECT, &tensor::DIALECT], bind);

fn bind(natives: &mut Natives) {
    conversions::bind(natives);
    interpret::bind(natives);
    models::bind(natives);
    verify::bind(natives);
    natives.fold_in_place(|op: Clone, rw| memref::fold_casts(rw, *op, None));
    natives.model::<dyn Canonicalize>("bufferization", &canonicalize::populate);
    natives.model::<dyn Inliner>("bufferization", &InlineAnywhere);
}

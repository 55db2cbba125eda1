//! The `kernel` dialect.

mod build;
mod models;
mod positions;
mod reading;
mod verify;

pub(crate) use build::{affine_expr, emit_node};
pub use positions::element_span;
pub(crate) use positions::{linear, scalar, strides};
pub use reading::Buffers;
pub(crate) use reading::{constant_bits, function_of};
use terrace_dialects_base::{arith, math};
use terrace_dialects_core::{affine, memref, scf, tensor};
use terrace_interfaces::{InlineAnywhere, Inliner};
use terrace_irdl::{Natives, StaticDialect};

include!(concat!(env!("OUT_DIR"), "/kernel.rs"));

/// The `kernel` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(
    SOURCE,
    &[&affine::DIALECT, &arith::DIALECT, &math::DIALECT, &memref::DIALECT, &scf::DIALECT, &tensor::DIALECT],
    bind,
);

/// On a function: the name of another that must have run once before it is called.
pub const INITIALIZER: &str = "kernel.initializer";

fn bind(natives: &mut Natives) {
    models::bind(natives);
    verify::bind(natives);
    natives.model::<dyn Inliner>("kernel", &InlineAnywhere);
}

//! The `linalg` dialect.

mod access;
mod build;
mod canonicalize;
mod checks;
mod decompose;
mod dimensions;
mod fold;
mod interpret;
mod models;
mod named;
mod packing;
mod passes;
mod permutation;
mod sizes;
mod structured;
mod subsets;
mod syntax;
mod verify;

pub use decompose::*;
pub use dimensions::{ContractionDims, ConvolutionDims, contraction_body};
pub use named::{build_named, convert_scalar, define_formulas};
pub use packing::{Packing, Relayout};
pub use passes::*;
pub use structured::StructuredOp;
use terrace_dialects_base::{arith, math, ub};
use terrace_dialects_core::{affine, memref, scf, tensor};
use terrace_interfaces::{Canonicalize, InlineAnywhere, Inliner, MaterializeConstant};
use terrace_irdl::{Natives, StaticDialect};
#[doc(hidden)]
pub use {models::projection, permutation::pick};

include!(concat!(env!("OUT_DIR"), "/linalg.rs"));

/// The `linalg` dialect.
pub static DIALECT: StaticDialect = StaticDialect::new(
    SOURCE,
    &[
        &affine::DIALECT,
        &arith::DIALECT,
        &math::DIALECT,
        &memref::DIALECT,
        &scf::DIALECT,
        &tensor::DIALECT,
        &ub::DIALECT,
    ],
    bind,
);

fn bind(natives: &mut Natives) {
    natives.marker_trait("ExactShapes");
    checks::bind(natives);
    natives.model::<dyn terrace_interfaces::SubsetInsertion>("linalg.copy", &subsets::WholeCopy);
    fold::bind(natives);
    interpret::bind(natives);
    models::bind(natives);
    named::bind(natives);
    sizes::bind(natives);
    syntax::bind(natives);
    verify::bind(natives);
    natives.model::<dyn Canonicalize>("linalg", &canonicalize::populate);
    natives.model::<dyn Inliner>("linalg", &InlineAnywhere);
    natives.model::<dyn MaterializeConstant>("linalg", &arith::Constants);
}

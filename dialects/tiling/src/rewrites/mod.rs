//! Rewrites of structured ops, and of the tensors and buffers around them.

mod allocation;
mod destination;
mod downscale;
mod img2col;
mod pack;
mod pad;
mod promote;
mod split_reduction;

pub use allocation::{AllocationOptions, bufferize_to_allocation};
pub use destination::rewrite_in_destination_passing_style;
pub use downscale::downscale_window;
pub use img2col::convert_to_img2col;
pub use pack::{pack, transpose_packing};
pub use pad::{PadOptions, Padded, pad};
pub use promote::{PromotionOptions, promote};
pub use split_reduction::{ReductionSplit, SplitOptions, split_reduction};
use terrace_dialects_bufferization::bufferization::MaterializeInDestination;
use terrace_dialects_core::require;
use terrace_dialects_linalg::linalg::projection;
use terrace_dialects_linalg::linalg::{self, StructuredOp};
use terrace_interfaces::materialize_constant;
use terrace_ir::{AffineExpr, Attribute, Diagnostic, Ir, Name, Op, Rewriter, Type, Value};
use terrace_numeric::ApFloat;

/// The op by which elements are copied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CopyKind {
    /// `bufferization.materialize_in_destination`
    #[default]
    Materialize,
    /// `linalg.copy`
    Linalg,
    /// `memref.copy`, which is for buffers only.
    Memref,
}

/// `op`, which must be a structured op on tensors.
fn on_tensors(ir: &Ir, op: Op) -> Result<StructuredOp, Diagnostic> {
    let nest = StructuredOp::of(ir, op).filter(|nest| nest.is_on_tensors(ir));
    nest.ok_or_else(|| op.error(ir, "is not a structured op on tensors"))
}

fn shape_of(ir: &Ir, shaped: Value) -> &'static [i64] {
    terrace_interfaces::indexed_shape(shaped.ty(ir))
}

fn dim(counter: usize) -> AffineExpr {
    AffineExpr::dim(counter as u32)
}

/// The attribute for a zero of type `ty`.
fn zero_of(ty: Type) -> Option<Attribute> {
    if let Some(part) = ty.complex_element() {
        return Some(Attribute::array(&[zero_of(part)?; 2]));
    }
    let float = ty.float_format().filter(|format| format.has_zero()).map(|format| ApFloat::zero(format, false));
    let integer = || (ty.is_signless_integer() || ty.is_index()).then(|| Attribute::int(ty, 0));
    float.map(|zero| Attribute::float(ty, zero)).or_else(integer)
}

/// Creates the constant `value`, or else zero, with which `user` fills elements of type `ty`.
fn filler(rw: &mut Rewriter, user: Op, value: Option<Attribute>, ty: Type) -> Result<Value, Diagnostic> {
    let value = value.or_else(|| zero_of(ty));
    let value = value.ok_or_else(|| user.error(rw, format!("has elements of type '{ty}', which has no zero")))?;
    let dialect = Name::new(if value.as_array().is_some() { "complex" } else { "arith" });
    let constant = value.ty().is_none_or(|own| own == ty).then(|| materialize_constant(rw, dialect, value, ty));
    let constant = constant.flatten().ok_or_else(|| user.error(rw, format!("cannot fill a '{ty}' with {value}")))?;
    Ok(constant.result(rw, 0))
}

/// Creates the op by which `user` writes the tensor `source` into the tensor `dest`.
fn copy_tensor(rw: &mut Rewriter, user: Op, kind: CopyKind, source: Value, dest: Value) -> Result<Op, Diagnostic> {
    require!(user, rw, kind != CopyKind::Memref, "works on tensors, which 'memref.copy' cannot copy");
    Ok(match kind {
        CopyKind::Linalg => *linalg::Copy::build(rw, source, dest),
        _ => *MaterializeInDestination::create(rw, Some(dest.ty(rw)), source, dest),
    })
}

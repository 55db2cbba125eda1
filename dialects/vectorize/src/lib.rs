//! Turning linalg and tensor ops into vector ops, and keeping vectors out of memory across loops.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod body;
mod convolution;
mod copies;
mod hoist;
mod nest;
mod padding;
mod structured;

pub use copies::vectorize_copy;
pub use hoist::hoist_redundant_transfers;
pub use padding::add_padding_patterns;
use terrace_dialects_core::tensor;
use terrace_dialects_linalg::linalg::{Relayout, StructuredOp};
use terrace_dialects_structured::vector::shape::Dim;
use terrace_ir::{Ir, List, Op, Rewriter, Rewritten, Value};

/// The settings of [`vectorize`].
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The lanes for each loop, which are masked where they may exceed it. If empty, the op's static sizes.
    pub sizes: List<Dim>,
    /// Whether a `tensor.extract` with several indices may become a gather.
    pub gathers: bool,
    /// Whether dynamic sizes are promised to equal `sizes`, so that they need no mask.
    pub assumes_full_vectors: bool,
    /// Whether a contraction becomes a `vector.contract` at once.
    pub keeps_contractions: bool,
    /// Whether a depthwise convolution works on its width and its channels as one dimension.
    pub flattens_depthwise: bool,
}

/// A result, or why an op cannot be vectorized.
type Attempt<T> = Result<T, &'static str>;

fn require(condition: bool, otherwise: &'static str) -> Attempt<()> {
    if condition { Ok(()) } else { Err(otherwise) }
}

/// Replaces a structured op, a `linalg.pack` or `unpack`, a `tensor.pad` or a `tensor.insert_slice` with vector ops.
/// If it cannot, it changes nothing and says why.
pub fn vectorize(rw: &mut Rewriter, op: Op, options: &Options) -> Result<Rewritten, &'static str> {
    let mut reason = "it is not a kind of op that can be vectorized";
    if !is_candidate(rw, op) {
        return Err(reason);
    }
    let replaced = rw.attempt(|rw| {
        let results = build(rw, op, options).map_err(|why| reason = why).ok()?;
        Some(rw.replace(op, &results))
    });
    replaced.ok_or(reason)
}

fn is_candidate(ir: &Ir, op: Op) -> bool {
    let is_linalg = StructuredOp::of(ir, op).is_some() || Relayout::of(ir, op).is_some();
    is_linalg || op.is::<tensor::Pad>(ir) || op.is::<tensor::InsertSlice>(ir)
}

fn build(rw: &mut Rewriter, op: Op, options: &Options) -> Attempt<List<Value>> {
    require(options.sizes.iter().all(|dim| dim.size > 0), "the vector sizes must be positive")?;
    for ty in op.operand_types(rw) {
        let element = ty.element_or_self();
        require(
            !ty.is_vector() && (element.is_int_or_index() || element.is_float()),
            "no vector can hold its elements",
        )?;
        require(!ty.shape().is_some_and(|shape| shape.contains(&0)), "an operand is empty")?;
    }
    if let Some(structured) = StructuredOp::of(rw, op) {
        let is_sliding = structured.indexing_maps(rw).iter().any(|map| !map.is_projected_permutation(true));
        if is_sliding {
            convolution::build(rw, structured, options)
        } else {
            structured::build(rw, structured, options)
        }
    } else if let Some(relayout) = Relayout::of(rw, op) {
        copies::build_relayout(rw, op, relayout, &options.sizes)
    } else if let Some(pad) = op.cast(rw) {
        copies::build_pad(rw, pad, &options.sizes)
    } else {
        copies::build_insertion(rw, op.cast(rw).ok_or("it is no insertion")?, &options.sizes)
    }
}

//! Rewrites of vector ops into simpler ones, as sets of patterns and as passes.
//!
//! [`lower_to_rows`] applies them all, and leaves what a code generator can translate one to one.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

pub mod builders;
mod contract;
mod leading_dims;
mod masks;
mod passes;
mod print;
mod rearrange;
mod reductions;
mod shape_cast;
mod sink;
mod transfer;
mod transpose;
mod unroll;

pub use contract::{
    ContractionStrategy, add_contraction_patterns, add_extension_folding_patterns, add_outer_product_patterns,
    add_reduction_to_contraction_patterns,
};
pub use leading_dims::add_leading_unit_dim_patterns;
pub use masks::{add_mask_patterns, add_masked_transfer_patterns};
pub use passes::{lower_to_rows, register_passes};
pub use print::add_print_patterns;
pub use rearrange::{add_broadcast_patterns, add_step_patterns};
pub use reductions::{ReductionStrategy, add_multi_reduction_patterns, add_scan_patterns};
pub use shape_cast::add_shape_cast_patterns;
pub use sink::add_sinking_patterns;
pub use transfer::{LoopOptions, add_load_store_patterns, add_permutation_patterns, add_transfer_loop_patterns};
pub use transpose::{TransposeStrategy, add_transpose_patterns};
pub use unroll::add_unrolling_patterns;

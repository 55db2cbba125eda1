//! What tensors and memrefs have in common: sizes, casts, slices and reshapes, and the rewrites that suit both.

mod cast;
pub(crate) mod checks;
mod composition;
mod dim;
mod index_list;
pub(crate) mod interpret;
mod reassociation;
mod reshape;
mod reshape_chains;
mod resolve;
pub(crate) mod sizes;
mod slice;

pub(crate) use cast::replace_operands;
pub use cast::{cast_to, forgetful_cast_source, is_as_static_as, join_types, replace_with_cast};
pub use checks::compare_indices;
pub use composition::{compose_slices, indices_in_whole};
pub(crate) use dim::{SpeculatableInRange, cast_to_index, constant_dimension, create_dim, dynamic_size, fold_rank};
pub use dim::{dim_size, mixed_sizes};
pub(crate) use index_list::{add_sizes, fold_constants, multiply_sizes, refine_shape};
pub use index_list::{all_equal, constant_sizes, index_values, same_index, same_indices, static_sizes};
pub use reassociation::Reassociation;
pub use reshape::{Reshape, collapse, collapsed_type, expand, expanded_type};
pub(crate) use reshape::{collapse_of_cast, fold_reshape, verify_groups, verify_output_shape, verify_shape_operand};
pub(crate) use reshape_chains::add_reshape_patterns;
pub(crate) use resolve::register_passes;
pub use resolve::{add_dim_patterns, add_ranked_dim_patterns};
pub use slice::{drop_dims, dropped_dims, is_whole, same_slice, slice_of, whole_slice};
pub(crate) use slice::{
    fold_slice_constants, has_constant_operand, is_in_bounds, match_unit_dims, slice_state, verify_slice,
    verify_slice_lists,
};

/// Returns an error about `op` from the enclosing verifier, unless the condition holds.
#[macro_export]
macro_rules! require {
    ($op:expr, $ir:expr, $condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($op.error($ir, format!($($message)+)));
        }
    };
}
pub(crate) use require;

/// The sizes of a value whose definition demands a ranked type.
pub(crate) fn shape_of(ir: &terrace_ir::Ir, value: terrace_ir::Value) -> &'static [i64] {
    value.ty(ir).shape().unwrap_or_default()
}

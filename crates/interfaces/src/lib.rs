//! The standard interfaces, and the questions that passes ask through them.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod branch;
mod call;
mod data_layout;
mod discardable;
mod divisibility;
mod effects;
mod fold;
mod infer_type;
mod int_range;
mod loops;
mod memory_slot;
mod pattern;
mod region_branch;
mod region_rewrites;
mod reify;
mod runtime_checks;
mod semantics;
mod structure;
mod structured;
mod subset;
mod value_bounds;

pub use branch::*;
pub use call::*;
pub use data_layout::*;
pub use discardable::*;
pub use divisibility::*;
pub use effects::*;
pub use fold::*;
pub use infer_type::*;
pub use int_range::*;
pub use loops::*;
pub use memory_slot::*;
pub use pattern::*;
pub use region_branch::*;
pub use region_rewrites::*;
pub use reify::*;
pub use runtime_checks::*;
pub use semantics::*;
pub use structure::*;
pub use structured::*;
pub use subset::*;
pub use value_bounds::*;

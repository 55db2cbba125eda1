//! The standard interfaces, and the questions that passes ask through them.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod branch;
mod call;
mod divisibility;
mod discardable;
mod effects;
mod fold;
mod infer_type;
mod int_range;
mod loops;
mod pattern;
mod region_branch;
mod region_rewrites;
mod semantics;
mod structure;

pub use branch::*;
pub use call::*;
pub use divisibility::*;
pub use discardable::*;
pub use effects::*;
pub use fold::*;
pub use infer_type::*;
pub use int_range::*;
pub use loops::*;
pub use pattern::*;
pub use region_branch::*;
pub use region_rewrites::*;
pub use semantics::*;
pub use structure::*;

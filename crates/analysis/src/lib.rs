//! The dataflow framework, and the analyses that are built on it. They know interfaces, never the names of ops.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

mod alias;
mod bounds;
mod constants;
pub mod dataflow;
mod dead_code;
mod divisibility;
mod int_range;
mod liveness;

pub use alias::{AliasAnalysis, Aliasing, ModRef};
pub use bounds::{BoundKind, BoundsAnalysis, Formula};
pub use constants::{Constant, ConstantPropagation};
pub use dead_code::{DeadCode, MaybeConstant};
pub use divisibility::DivisibilityAnalysis;
pub use int_range::IntRangeAnalysis;
pub use liveness::{Live, Liveness};

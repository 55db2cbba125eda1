//! The dataflow framework and its analyses, aliasing, and value bounds.

pub use terrace_analysis::{
    AliasAnalysis, Aliasing, BoundKind, BoundsAnalysis, Constant, ConstantPropagation, DeadCode, DivisibilityAnalysis,
    Formula, IntRangeAnalysis, Live, Liveness, MaybeConstant, ModRef, dataflow,
};

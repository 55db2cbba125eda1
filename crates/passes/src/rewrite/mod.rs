//! Applying patterns and folds.

mod folder;
mod greedy;
mod patterns;
mod trace;
mod walk;
mod worklist;

pub use folder::Folder;
pub use greedy::{
    GreedyConfig, GreedyOutcome, RegionSimplification, Strictness, apply_patterns_greedily, apply_patterns_to_ops,
    apply_patterns_to_region,
};
pub use patterns::FrozenPatterns;
pub(crate) use patterns::canonicalization_of;
pub use trace::TraceRewrites;
pub use walk::{WalkOrder, apply_patterns_once};

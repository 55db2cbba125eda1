//! Passes, pipelines and their manager; the drivers of patterns; and what the generic passes do, as functions.

pub use terrace_interfaces::{Pattern, PatternSet};
pub use terrace_passes::{
    Analysis, Anchor, BodyUse, CseCounts, Folder, FrozenPatterns, GreedyConfig, GreedyOutcome, Instrumentation,
    OptionInfo, OptionValue, Options, Pass, PassContext, PassInfo, PassManager, PassRegistry, Pipeline, PipelineError,
    Proceed, RegionSimplification, ScheduledPass, Strictness, TraceRewrites, WalkOrder, apply_patterns_greedily,
    apply_patterns_once, apply_patterns_to_ops, apply_patterns_to_region, are_equivalent, can_inline_call,
    eliminate_common_subexpressions, erase_dead_code, erase_unreachable_blocks, hoist_loop_invariant_code,
    hoist_loop_invariant_subsets, inline_call, merge_duplicate, merge_identical_blocks, reconcile_unrealized_casts,
};

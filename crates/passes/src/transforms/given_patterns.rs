//! The passes that apply patterns which were given from outside, as by `--patterns`.

use std::sync::Arc;

use terrace_interfaces::PatternSet;
use terrace_ir::{Op, Rewriter};

use super::register_canonicalize;
use crate::{FrozenPatterns, GreedyConfig, PassContext, PassRegistry, apply_patterns_greedily};

/// Makes `canonicalize` apply `patterns` too, and adds the pass `apply-patterns`, which applies only those and folds.
pub fn register_patterns(registry: &mut PassRegistry, patterns: PatternSet) {
    let frozen = Arc::new(FrozenPatterns::new(&patterns));
    let apply = move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
        apply_patterns_greedily(rw, op, &frozen, &GreedyConfig::canonicalization()).map(drop)
    };
    registry.add("apply-patterns", "Apply the patterns that were loaded", apply);
    register_canonicalize(registry, patterns);
}

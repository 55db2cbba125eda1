//! Applying patterns in one walk.

use terrace_ir::{Diagnostic, Op, Rewriter};

use super::FrozenPatterns;
use super::patterns::Matcher;

/// Whether an op is visited before or after those that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WalkOrder {
    /// Before, which is the order of a dialect conversion.
    OuterFirst,
    /// After.
    InnerFirst,
}

/// Offers each op that is inside `root` now to the patterns, once. Nothing is folded or erased besides, and ops that
/// the patterns create are not visited. Returns whether any pattern applied.
pub fn apply_patterns_once(
    rw: &mut Rewriter,
    root: Op,
    patterns: &FrozenPatterns,
    order: WalkOrder,
) -> Result<bool, Diagnostic> {
    let ops = match order {
        WalkOrder::OuterFirst => root.walk(rw).collect(),
        WalkOrder::InnerFirst => root.post_order(rw),
    };
    let (mut matcher, mut changed) = (Matcher::new(patterns), false);
    rw.at(None, |rw| {
        for op in ops {
            if op != root && op.is_alive(rw) {
                changed |= matcher.rewrite(rw, op)?.is_some();
            }
        }
        Ok(changed)
    })
}

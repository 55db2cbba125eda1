//! What most patterns and passes need.

#[doc(no_inline)]
pub use crate::ir::{Attribute, Block, Diagnostic, Ir, Op, Region, Rewriter, Rewritten, Type, Value};
#[doc(no_inline)]
pub use crate::passes::{FrozenPatterns, GreedyConfig, Pass, PassContext, PatternSet, apply_patterns_greedily};

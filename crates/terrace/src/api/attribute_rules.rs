//! Rules for discardable attributes, and the provenance of ops.

pub use terrace_interfaces::{AttributeConverter, AttributeRule, AttributeRules, Inheritance, Merge};
pub use terrace_passes::{AttributePolicy, provenance};

//! Which rule holds for which attribute.

use std::str::FromStr;
use std::sync::Arc;

use terrace_interfaces::{AttributeRule, AttributeRules};
use terrace_ir::{Context, Diagnostic, Ir, Name, Op, Rewriter};

use super::Oversight;
use super::place::Carried;

/// Rules for discardable attributes, which take precedence over those that dialects declare.
///
/// It parses from the text of `--attr-policy`, such as `tt.*=propagate:gcd,cost=block`.
#[derive(Clone, Default)]
pub struct AttributePolicy {
    rules: Vec<(String, AttributeRule)>,
    reports_dropped: bool,
}

impl AttributePolicy {
    /// A policy that leaves everything to the dialects.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the rule for a name or, if `pattern` ends in `*`, for a prefix. A name goes before a prefix, and a longer
    /// prefix before a shorter.
    pub fn set(&mut self, pattern: &str, rule: AttributeRule) -> &mut Self {
        self.rules.push((pattern.into(), rule));
        self
    }

    /// Adds the rules of `other`, in place of any for the same patterns.
    pub fn extend(&mut self, other: Self) -> &mut Self {
        self.rules.extend(other.rules);
        self
    }

    /// Makes each attribute that is lost, and each rewrite that is blocked, a remark.
    pub fn report_dropped(&mut self) -> &mut Self {
        self.reports_dropped = true;
        self
    }

    /// Runs `work`, which transforms `root`, under this policy as a pass called `name` would be.
    pub fn enforce<T>(
        &self,
        rw: &mut Rewriter,
        root: Op,
        name: &'static str,
        work: impl FnOnce(&mut Rewriter) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        Oversight { policy: Arc::new(self.clone()), tracks_provenance: false }.watch(rw, root, name, work, |_| Ok(()))
    }

    pub(super) fn reports_dropped(&self) -> bool {
        self.reports_dropped
    }

    pub(super) fn rule(&self, context: &Context, name: Name) -> Option<AttributeRule> {
        let closeness = |pattern: &str| match pattern.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix).then_some(prefix.len()),
            None => (name == pattern).then_some(usize::MAX),
        };
        let matching = self.rules.iter().filter_map(|(pattern, rule)| Some((closeness(pattern)?, rule)));
        let declared = || context.dialect_interface::<dyn AttributeRules>(name.split_once('.')?.0.into())?.rule(name);
        matching.max_by_key(|entry| entry.0).map(|entry| entry.1.clone()).or_else(declared)
    }

    /// Whether the rule for `name` says what is to happen when two ops that differ in it become one.
    pub(super) fn allows_merging(&self, context: &Context, name: Name) -> bool {
        self.rule(context, name).is_some_and(|rule| !matches!(rule, AttributeRule::Block | AttributeRule::Error))
    }

    /// Whether rewriting `root` may call for any action.
    pub(super) fn concerns(&self, ir: &Ir, root: Op) -> bool {
        let has_rule = |op| Carried::by(ir, op).names().any(|name| self.rule(ir.context(), name).is_some());
        self.reports_dropped
            || !self.rules.is_empty()
            || ir.context().may_implement::<dyn AttributeRules>() && root.walk(ir).any(has_rule)
    }
}

impl FromStr for AttributePolicy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut policy = Self::new();
        for entry in text.split(',').map(str::trim) {
            let parts = entry.split_once('=').map(|(pattern, rule)| (pattern.trim(), rule.trim()));
            let (pattern, rule) =
                parts.filter(|parts| !parts.0.is_empty()).ok_or(format!("expected NAME=RULE, not '{entry}'"))?;
            if pattern.strip_suffix('*').unwrap_or(pattern).contains('*') {
                return Err(format!("a '*' can only end a name, unlike in '{pattern}'"));
            }
            let (keyword, merge) = rule.split_once(':').map_or((rule, None), |(keyword, merge)| (keyword, Some(merge)));
            policy.set(pattern, AttributeRule::named(keyword, merge)?);
        }
        Ok(policy)
    }
}

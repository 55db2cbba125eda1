//! `--canonicalize`

use std::sync::OnceLock;

use terrace_interfaces::{Pattern, PatternSet};
use terrace_ir::{Context, Diagnostic, Location, Op, Rewriter};

use crate::RegionSimplification::{Aggressive, Disabled, Normal};
use crate::rewrite::canonicalization_of;
use crate::{FrozenPatterns, GreedyConfig, Options, Pass, PassContext, apply_patterns_greedily, did_you_mean};

pub(super) struct Canonicalize {
    config: GreedyConfig,
    must_converge: bool,
    patterns: FrozenPatterns,
    /// The patterns that the options name, and whether all of them exist.
    named: Vec<String>,
    names_checked: OnceLock<Result<(), Diagnostic>>,
}

impl Canonicalize {
    /// `extra` is applied along with the patterns of the dialects.
    pub fn new(options: &mut Options, extra: &PatternSet) -> Self {
        let levels = [("normal", Normal), ("disabled", Disabled), ("aggressive", Aggressive)];
        let config = GreedyConfig {
            top_down: options.get("top-down", true, "Visit ops from first to last"),
            region_simplification: options.choice(
                "region-simplify",
                &levels,
                "Erase dead code; if aggressive, merge blocks too",
            ),
            max_iterations: limit(options, "max-iterations", 10, "How often all ops are visited, or -1 for no limit"),
            max_rewrites: limit(
                options,
                "max-num-rewrites",
                -1,
                "How many patterns an iteration applies, or -1 for no limit",
            ),
            ..GreedyConfig::default()
        };
        let must_converge = options.get("test-convergence", false, "Fail if a limit is reached");
        let disabled: Vec<String> = options.optional("disable-patterns", "Patterns to leave out").unwrap_or_default();
        let enabled: Vec<String> = options.optional("enable-patterns", "The only patterns to use").unwrap_or_default();
        let mut named = [&disabled[..], &enabled[..]].concat();
        named.retain(|name| extra.patterns().iter().all(|pattern| pattern.name() != name));
        let wanted = move |pattern: &Pattern| {
            let is_in = |names: &[String]| names.iter().any(|name| name == pattern.name());
            !is_in(&disabled) && (enabled.is_empty() || is_in(&enabled))
        };
        let add_extra = |set: &mut PatternSet| {
            extra.patterns().iter().filter(|pattern| wanted(pattern)).for_each(|pattern| _ = set.push(pattern.clone()));
        };
        let patterns = FrozenPatterns::from_fn(add_extra).with_canonicalization(wanted);
        Self { config, must_converge, patterns, named, names_checked: OnceLock::new() }
    }

    fn check_names(&self, context: &Context) -> Result<(), Diagnostic> {
        let names_of =
            |dialect| canonicalization_of(context, dialect).patterns().iter().map(Pattern::name).collect::<Vec<_>>();
        let known: Vec<&str> = context.dialect_names().into_iter().flat_map(names_of).collect();
        self.named.iter().find(|name| !known.contains(&name.as_str())).map_or(Ok(()), |unknown| {
            let message = format!("there is no canonicalization pattern '{unknown}'{}", did_you_mean(unknown, &known));
            Err(Diagnostic::error(Location::unknown(), message))
        })
    }
}

fn limit(options: &mut Options, name: &'static str, default: i64, doc: &'static str) -> Option<usize> {
    let limit = options.get(name, default, doc);
    if limit < -1 {
        options.reject(format!("option '{name}' must be -1 or more, not {limit}"));
    }
    limit.try_into().ok()
}

impl Pass for Canonicalize {
    fn run(&self, rw: &mut Rewriter, op: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
        if !self.named.is_empty() {
            self.names_checked.get_or_init(|| self.check_names(rw.context())).clone()?;
        }
        let outcome = apply_patterns_greedily(rw, op, &self.patterns, &self.config)?;
        if self.must_converge && !outcome.converged {
            return Err(op.error(rw, "was still changing when canonicalization reached its limit"));
        }
        Ok(())
    }
}

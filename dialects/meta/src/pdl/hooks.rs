//! The native functions that patterns call by name.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrace_ir::{Ir, Rewriter};

use super::{Entity, Kind};

pub(super) type Constraint = dyn Fn(&Ir, &[Entity]) -> Option<Vec<Entity>> + Send + Sync;
pub(super) type NativeRewrite = dyn Fn(&mut Rewriter, &[Entity]) -> Option<Vec<Entity>> + Send + Sync;

pub(super) struct Hook<F: ?Sized> {
    pub takes: Vec<Kind>,
    pub gives: Vec<Kind>,
    pub function: Arc<F>,
}

/// Native constraints and rewrites. Each declares what it takes and gives, so that a pattern that calls it wrongly
/// does not load.
pub struct Hooks {
    pub(super) constraints: FxHashMap<String, Hook<Constraint>>,
    pub(super) rewrites: FxHashMap<String, Hook<NativeRewrite>>,
}

impl Default for Hooks {
    fn default() -> Self {
        let mut hooks = Self { constraints: FxHashMap::default(), rewrites: FxHashMap::default() };
        super::builtins::add(&mut hooks);
        hooks
    }
}

impl Hooks {
    /// The built-in hooks, which docs/conversion.md lists.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a constraint that only says yes or no.
    pub fn predicate(
        &mut self,
        name: &str,
        takes: &[Kind],
        holds: impl Fn(&Ir, &[Entity]) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        self.constraint(name, takes, &[], move |ir, arguments| holds(ir, arguments).then(Vec::new))
    }

    /// Adds a constraint that gives more entities, or `None` if it does not hold.
    pub fn constraint(
        &mut self,
        name: &str,
        takes: &[Kind],
        gives: &[Kind],
        function: impl Fn(&Ir, &[Entity]) -> Option<Vec<Entity>> + Send + Sync + 'static,
    ) -> &mut Self {
        self.constraints
            .insert(name.into(), Hook { takes: takes.into(), gives: gives.into(), function: Arc::new(function) });
        self
    }

    /// Adds a rewrite. If it gives `None`, all that the pattern did is undone and it does not apply.
    pub fn rewrite(
        &mut self,
        name: &str,
        takes: &[Kind],
        gives: &[Kind],
        function: impl Fn(&mut Rewriter, &[Entity]) -> Option<Vec<Entity>> + Send + Sync + 'static,
    ) -> &mut Self {
        self.rewrites
            .insert(name.into(), Hook { takes: takes.into(), gives: gives.into(), function: Arc::new(function) });
        self
    }
}

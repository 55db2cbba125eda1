//! Finding the patterns for an op, and trying them.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use terrace_interfaces::{Canonicalize, Pattern, PatternSet};
use terrace_ir::{Context, Diagnostic, Name, Op, OpDef, Rewriter};

#[derive(Default)]
struct Group {
    patterns: Vec<Pattern>,
    /// Their positions by the name of their root; under `None`, those for any op.
    by_root: FxHashMap<Option<Name>, Vec<usize>>,
}

type Filter = Box<dyn Fn(&Pattern) -> bool + Send + Sync>;

fn group<'a>(patterns: impl Iterator<Item = &'a Pattern>) -> Arc<Group> {
    let mut group = Group::default();
    for pattern in patterns {
        group.by_root.entry(pattern.root()).or_default().push(group.patterns.len());
        group.patterns.push(pattern.clone());
    }
    Arc::new(group)
}

/// Patterns that are ready for a driver. Build them once and share them between runs, in one context.
#[derive(Default)]
pub struct FrozenPatterns {
    fixed: Arc<Group>,
    /// Which canonicalization patterns take part, if any do.
    canonical: Option<Filter>,
    by_dialect: Mutex<FxHashMap<Name, Arc<Group>>>,
}

impl FrozenPatterns {
    /// The patterns of `set`.
    pub fn new(set: &PatternSet) -> Self {
        Self { fixed: group(set.patterns().iter()), ..Self::default() }
    }

    /// The patterns that `populate` adds.
    pub fn from_fn(populate: impl FnOnce(&mut PatternSet)) -> Self {
        let mut set = PatternSet::new();
        populate(&mut set);
        Self::new(&set)
    }

    /// The canonicalization patterns of each dialect that a driver meets.
    pub fn canonicalization() -> Self {
        Self::default().with_canonicalization(|_| true)
    }

    /// Adds those canonicalization patterns that `wanted` accepts.
    #[must_use]
    pub fn with_canonicalization(self, wanted: impl Fn(&Pattern) -> bool + Send + Sync + 'static) -> Self {
        Self { fixed: self.fixed, canonical: Some(Box::new(wanted)), ..Self::default() }
    }

    fn of_dialect(&self, context: &Context, dialect: Name) -> Option<Arc<Group>> {
        let wanted = self.canonical.as_ref()?;
        let gather =
            || group(canonicalization_of(context, dialect).patterns().iter().filter(|pattern| wanted(pattern)));
        Some(
            self.by_dialect
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(dialect)
                .or_insert_with(gather)
                .clone(),
        )
    }
}

pub(crate) fn canonicalization_of(context: &Context, dialect: Name) -> PatternSet {
    let mut set = PatternSet::new();
    if let Some(model) = context.dialect_interface::<dyn Canonicalize>(dialect) {
        model.populate(&mut set);
    }
    set
}

#[derive(Clone, Default)]
struct Kind {
    is_met: bool,
    /// The number of a group and a position in it, in the order they are tried. Copies would have threads contend for
    /// their reference counts.
    patterns: Option<Vec<(usize, usize)>>,
}

/// One driver's view of the patterns. It depends only on the ops that this driver has met, never on other threads.
pub(super) struct Matcher<'a> {
    frozen: &'a FrozenPatterns,
    /// Sorted by name.
    dialects: Vec<(Name, Arc<Group>)>,
    /// By [`OpDef::key`].
    kinds: Vec<Kind>,
}

impl<'a> Matcher<'a> {
    pub fn new(frozen: &'a FrozenPatterns) -> Self {
        Self { frozen, dialects: Vec::new(), kinds: Vec::new() }
    }

    /// Brings in the canonicalization patterns of the dialect of `def`.
    #[inline]
    pub fn meet(&mut self, context: &Context, def: &OpDef) {
        if !self.kinds.get(def.key()).is_some_and(|kind| kind.is_met) {
            self.meet_new(context, def);
        }
    }

    fn meet_new(&mut self, context: &Context, def: &OpDef) {
        self.kinds.resize(self.kinds.len().max(def.key() + 1), Kind::default());
        self.kinds[def.key()].is_met = true;
        if let Err(position) = self.dialects.binary_search_by_key(&def.dialect(), |entry| entry.0)
            && let Some(group) = self.frozen.of_dialect(context, def.dialect())
        {
            self.dialects.insert(position, (def.dialect(), group));
            self.kinds.iter_mut().for_each(|kind| kind.patterns = None);
        }
    }

    /// Tries the patterns of `op` until one applies, and returns its name.
    #[inline]
    pub fn rewrite(&mut self, rw: &mut Rewriter, op: Op) -> Result<Option<&'static str>, Diagnostic> {
        let (def, location, revision) = (op.def(rw), op.location(rw), rw.revision());
        self.meet(rw.context(), def);
        let group = |number: usize| number.checked_sub(1).map_or(&self.frozen.fixed, |at| &self.dialects[at].1);
        let select = || {
            let mut places = Vec::new();
            for root in [Some(def.name()), None] {
                for number in 0..=self.dialects.len() {
                    places.extend(group(number).by_root.get(&root).into_iter().flatten().map(|&at| (number, at)));
                }
            }
            places.sort_by_key(|&(number, at)| Reverse(group(number).patterns[at].benefit()));
            places
        };
        for &(number, at) in self.kinds[def.key()].patterns.get_or_insert_with(select).iter() {
            let pattern = &group(number).patterns[at];
            let has_applied = pattern.apply(rw, op).is_some();
            if let Some(error) = rw.take_failure() {
                return Err(error);
            }
            if has_applied {
                return Ok(Some(pattern.name()));
            }
            if rw.revision() != revision {
                let (pattern, root) = (pattern.name(), def.name());
                let message = format!("pattern '{pattern}' changed the IR at '{root}' and then reported no match");
                return Err(Diagnostic::error(location, message));
            }
        }
        Ok(None)
    }
}

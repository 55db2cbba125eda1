//! What holds under every pass: the rules for discardable attributes, and provenance. docs/attributes.md says how.

mod enforce;
mod heirs;
mod journal;
mod place;
mod policy;
mod provenance;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use terrace_interfaces::AttributeRule;
use terrace_ir::{Diagnostic, Event, Ir, Listener, Name, Op, Reviewer, Rewriter, Severity};

use enforce::Enforcer;
use journal::Journal;
use place::{Carried, SIDES};
pub use policy::AttributePolicy;
pub use provenance::provenance;

/// How many blocked rewrites the error of a pass that then failed mentions.
const BLOCKED_NOTES: usize = 5;
/// A pass that is blocked this often by one attribute, and achieves nothing meanwhile, is taken to ignore refusals.
const MOST_REFUSALS: usize = 1000;

/// What is to be done under each pass.
#[derive(Clone, Default)]
pub(crate) struct Oversight {
    pub policy: Arc<AttributePolicy>,
    pub tracks_provenance: bool,
}

impl Oversight {
    /// Runs `work`, which transforms `root` and is called `pass`, and `check` on the result. Where there is no rule
    /// and nothing to track, that is all it does.
    pub fn watch<T>(
        &self,
        rw: &mut Rewriter,
        root: Op,
        pass: &'static str,
        work: impl FnOnce(&mut Rewriter) -> Result<T, Diagnostic>,
        check: impl FnOnce(&Ir) -> Result<(), Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let checked = |ir: &Ir, outcome: Result<T, Diagnostic>| outcome.and_then(|value| check(ir).map(|()| value));
        if let Some(review) = rw.reviewer::<Review>() {
            let outer = std::mem::replace(&mut review.pass, pass);
            let outcome = work(rw);
            rw.reviewer::<Review>().into_iter().for_each(|review| review.pass = outer);
            return checked(rw, outcome);
        }
        if !self.tracks_provenance && !self.policy.concerns(rw, root) {
            let outcome = work(rw);
            return checked(rw, outcome);
        }
        let policy = self.policy.clone();
        rw.set_mergeable_attributes(Some(Arc::new(move |context, name| policy.allows_merging(context, name))));
        let review = Review {
            oversight: self.clone(),
            pass,
            journal: Journal::new(),
            objections: IndexMap::new(),
            refusals: FxHashMap::default(),
        };
        let (review, outcome) = rw.reviewed_by(review, work);
        rw.set_mergeable_attributes(None);
        review.conclude(rw, || checked(rw, outcome))
    }
}

/// Tells beforehand which ops a `block` rule keeps, for a pass whose steps depend on each other.
pub(crate) struct Blocked(Option<Arc<AttributePolicy>>);

impl Blocked {
    pub fn of(rw: &mut Rewriter) -> Self {
        Self(rw.reviewer::<Review>().map(|review| review.oversight.policy.clone()))
    }

    /// Whether erasing `op`, with all that it holds, would be refused.
    pub fn keeps(&self, ir: &Ir, op: Op) -> bool {
        let Some(policy) = &self.0 else { return false };
        op.walk(ir).map(|op| Carried::by(ir, op)).any(|carried| {
            let in_slots = SIDES.into_iter().flat_map(|side| carried.on(side)).map(|entry| entry.1);
            let mut names = carried.own.entries().iter().map(|entry| entry.0).chain(in_slots);
            names.any(|name| matches!(policy.rule(ir.context(), name), Some(AttributeRule::Block)))
        })
    }
}

struct Review {
    oversight: Oversight,
    pass: &'static str,
    journal: Journal,
    /// Why rewrites were undone, once for each op and attribute.
    objections: IndexMap<(Op, Name), Diagnostic>,
    /// How often each of those has undone a step since one was last accepted.
    refusals: FxHashMap<(Op, Name), usize>,
}

impl Review {
    fn object(&mut self, key: (Op, Name), objection: Diagnostic) {
        let count = self.refusals.entry(key).or_default();
        *count += 1;
        assert!(*count < MOST_REFUSALS, "it keeps retrying a step that was refused: {}", objection.message());
        self.objections.entry(key).or_insert(objection);
    }

    fn conclude<T>(self, ir: &Ir, outcome: impl FnOnce() -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        self.journal.into_reports().for_each(|report| ir.emit(report));
        let (errors, blocked): (Vec<_>, Vec<_>) =
            self.objections.into_values().partition(|objection| objection.severity() == Severity::Error);
        let is_shown =
            |one: &&Diagnostic| one.severity() == Severity::Warning || self.oversight.policy.reports_dropped();
        blocked.iter().filter(is_shown).for_each(|objection| ir.emit(objection.clone()));
        crate::manager::emit_all_but_last(ir, errors)?;
        let explain = |error: Diagnostic, cause: &Diagnostic| error.with_note(cause.location(), cause.message());
        outcome().map_err(|error| blocked.iter().take(BLOCKED_NOTES).fold(error, explain))
    }
}

impl Listener for Review {
    fn notify(&mut self, ir: &Ir, event: Event<'_>) {
        self.journal.record(ir, event);
    }
}

impl Reviewer for Review {
    fn review(&mut self, rw: &mut Rewriter) -> bool {
        let changes = self.journal.take_changes();
        if !changes.is_empty() {
            let enforcer = Enforcer::new(rw, &self.oversight.policy, self.pass, &mut self.journal);
            if let Err(objections) = enforcer.enforce(rw, &changes) {
                objections.into_iter().for_each(|(key, objection)| self.object(key, objection));
                return false;
            }
        }
        if !self.refusals.is_empty() {
            self.refusals = FxHashMap::default();
        }
        if self.oversight.tracks_provenance {
            provenance::stamp(rw, &self.journal.created_directly(rw), self.pass, self.journal.step_name());
        }
        true
    }
}

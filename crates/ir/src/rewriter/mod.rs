//! The one door for change.

mod absorb;
mod blocks;
mod clone;
mod create;
mod erase;
mod events;
mod modify;
mod parallel;
mod position;
mod review;
mod state;
mod transaction;

use std::ops::Deref;

use rustc_hash::FxHashMap;

pub use absorb::Absorbed;
pub use clone::Mapping;
pub use events::{Event, Listener, OpPart};
pub use position::InsertionPoint;
pub use review::{Mergeable, Reviewer};
pub use state::OpState;
pub use transaction::Transaction;

use crate::{Diagnostic, Ir, Location, Op, Value};

/// Says that a rewrite changed the IR. A pattern returns `Some(Rewritten)` if it did and `None` if it did not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rewritten;

/// Makes every change to an [`Ir`], and tells its listeners about each.
///
/// It dereferences to the `Ir`, so it can be passed to whatever reads one. New ops go to the insertion point and
/// get the current location.
pub struct Rewriter<'ir> {
    ir: &'ir mut Ir,
    point: Option<InsertionPoint>,
    /// The points that [`Rewriter::at`] will return to. They too move on when their op goes.
    saved_points: Vec<Option<InsertionPoint>>,
    location: Location,
    listeners: Vec<Box<dyn Listener>>,
    reviewer: Option<Box<dyn Reviewer>>,
    failure: Option<Diagnostic>,
    /// Results whose uses were all moved, and where to, so that erasing their op is seen as a replacement.
    /// Kept only while someone listens.
    forwarded: FxHashMap<Value, Value>,
    open_transactions: usize,
    open_steps: usize,
}

impl<'ir> Rewriter<'ir> {
    /// A rewriter with no insertion point, an unknown location and no listeners.
    pub fn new(ir: &'ir mut Ir) -> Self {
        Self {
            ir,
            point: None,
            saved_points: Vec::new(),
            location: Location::unknown(),
            listeners: Vec::new(),
            reviewer: None,
            failure: None,
            forwarded: FxHashMap::default(),
            open_transactions: 0,
            open_steps: 0,
        }
    }

    /// Runs one logical rewrite, such as a pattern or a fold, under a name that listeners can report.
    /// `rewrite` returns `None` if it does not apply, and must then have changed nothing. The step also gives
    /// `None`, with nothing changed, if a [`Reviewer`] refuses it, as it does for an attribute with a `block` rule.
    #[inline]
    pub fn step<T>(&mut self, name: &'static str, rewrite: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.step_on(name, None, rewrite)
    }

    /// Like [`Rewriter::step`], and tells the listeners which op is to be rewritten.
    #[inline]
    pub fn step_on<T>(
        &mut self,
        name: &'static str,
        op: impl Into<Option<Op>>,
        rewrite: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let transaction = self.start_step(name, op.into());
        let outcome = rewrite(self);
        if self.finish_step(transaction, outcome.is_some()) { outcome } else { None }
    }

    fn start_step(&mut self, name: &'static str, op: Option<Op>) -> Option<Box<Transaction>> {
        self.notify(Event::StepStarted { name, op });
        let transaction = self.reviewer.is_some().then(|| Box::new(self.begin()));
        self.open_steps += 1;
        transaction
    }

    /// Returns whether the step applied and stands.
    fn finish_step(&mut self, transaction: Option<Box<Transaction>>, applied: bool) -> bool {
        self.open_steps -= 1;
        let applied = transaction.map_or(applied, |transaction| self.finish_reviewed(*transaction, applied));
        self.notify(Event::StepFinished { applied });
        applied
    }
}

impl Deref for Rewriter<'_> {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        self.ir
    }
}

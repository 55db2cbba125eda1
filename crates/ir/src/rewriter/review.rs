//! Letting someone amend or refuse each rewrite.

use std::any::Any;
use std::sync::Arc;

use super::{Listener, Rewriter};
use crate::{Context, Diagnostic, Name};

/// A listener that has the last word on each step.
pub trait Reviewer: Listener {
    /// Called at the end of each step that applied, while what it erased can still be read. The reviewer may make
    /// changes of its own, of which it is not told. If it returns false, the step is undone and counts as no match.
    fn review(&mut self, rw: &mut Rewriter) -> bool;
}

/// Says whether ops may be merged though they differ in the discardable attribute of this name.
pub type Mergeable = Arc<dyn Fn(&Context, Name) -> bool + Send + Sync>;

impl Rewriter<'_> {
    /// Runs `work` with each step as a transaction that `reviewer` reviews. What `work` changes outside any step is
    /// reviewed at its end, and a refusal then undoes all of it.
    #[doc(hidden)]
    pub fn reviewed_by<R: Reviewer, T>(&mut self, reviewer: R, work: impl FnOnce(&mut Self) -> T) -> (R, T) {
        let outer = self.reviewer.replace(Box::new(reviewer));
        let transaction = self.begin();
        let outcome = work(self);
        if self.review() {
            self.commit(transaction)
        } else {
            self.roll_back(transaction)
        }
        let own = std::mem::replace(&mut self.reviewer, outer).and_then(|own| (own as Box<dyn Any>).downcast().ok());
        (*own.expect("the reviewer stays in place while it is at work"), outcome)
    }

    /// The reviewer, if it is an `R`.
    #[doc(hidden)]
    pub fn reviewer<R: Reviewer>(&mut self) -> Option<&mut R> {
        (self.reviewer.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    /// Sets which attributes [`Op::identifying_discardable`](crate::Op::identifying_discardable) leaves out.
    #[doc(hidden)]
    pub fn set_mergeable_attributes(&mut self, mergeable: Option<Mergeable>) {
        self.ir.mergeable = mergeable;
    }

    /// Makes the driver that applies the current pattern stop with `error`, once the pattern has returned.
    pub fn fail(&mut self, error: Diagnostic) {
        self.failure.get_or_insert(error);
    }

    /// The error that was given to [`Rewriter::fail`], if any was since the last call.
    #[inline]
    #[doc(hidden)]
    pub fn take_failure(&mut self) -> Option<Diagnostic> {
        self.failure.take()
    }

    #[cold]
    pub(super) fn finish_reviewed(&mut self, transaction: super::Transaction, applied: bool) -> bool {
        if applied && !self.review() {
            self.roll_back(transaction);
            return false;
        }
        self.commit(transaction);
        applied
    }

    fn review(&mut self) -> bool {
        let Some(mut reviewer) = self.reviewer.take() else { return true };
        let is_accepted = self.at(None, |rw| reviewer.review(rw));
        self.reviewer = Some(reviewer);
        is_accepted
    }
}

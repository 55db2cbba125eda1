//! Changes that can be undone.

use super::{Event, InsertionPoint, Rewriter};
use crate::Location;
use crate::storage::Checkpoint;

/// An open transaction. Hand it back to [`Rewriter::commit`] or [`Rewriter::roll_back`], innermost first.
#[must_use]
pub struct Transaction {
    checkpoint: Checkpoint,
    depth: usize,
    revision: u64,
    symbol_updates: u64,
    point: Option<InsertionPoint>,
    saved_points: Vec<Option<InsertionPoint>>,
    location: Location,
}

impl Rewriter<'_> {
    /// Starts to log changes, so that they can be undone. Until the outermost transaction ends, what is erased can
    /// still be read, though it is no longer alive.
    pub fn begin(&mut self) -> Transaction {
        self.open_transactions += 1;
        self.notify(Event::TransactionStarted);
        Transaction {
            checkpoint: self.ir.storage.journals().map(|journal| journal.mark()),
            depth: self.open_transactions,
            revision: self.ir.revision,
            symbol_updates: self.ir.symbols.updates(),
            point: self.point,
            saved_points: self.saved_points.clone(),
            location: self.location,
        }
    }

    /// Keeps the changes of `transaction`. A transaction around it can still undo them.
    #[track_caller]
    pub fn commit(&mut self, transaction: Transaction) {
        self.close(transaction.depth, true);
    }

    /// Restores the IR, exactly, as it was when `transaction` began. Handles to what was erased since are valid
    /// again, and handles to what was created since are stale.
    #[track_caller]
    pub fn roll_back(&mut self, transaction: Transaction) {
        for (journal, mark) in self.ir.storage.journals().into_iter().zip(transaction.checkpoint) {
            journal.undo(mark);
        }
        self.ir.symbols.forget_since(transaction.symbol_updates);
        self.ir.revision = transaction.revision;
        (self.point, self.location) = (transaction.point, transaction.location);
        self.saved_points.iter_mut().zip(transaction.saved_points).for_each(|(now, then)| *now = then);
        self.forwarded.clear();
        self.close(transaction.depth, false);
    }

    #[track_caller]
    fn close(&mut self, depth: usize, committed: bool) {
        assert!(depth == self.open_transactions, "transactions end in the reverse of the order they began in");
        self.open_transactions -= 1;
        self.notify(Event::TransactionFinished { committed });
        if self.open_transactions == 0 {
            self.ir.storage.journals().into_iter().for_each(|journal| journal.settle());
        }
    }

    /// Whether changes are being logged.
    pub fn in_transaction(&self) -> bool {
        self.open_transactions > 0
    }

    /// Runs `rewrite`, and undoes what it did if it returns `None`.
    pub fn attempt<T>(&mut self, rewrite: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let transaction = self.begin();
        let outcome = rewrite(self);
        if outcome.is_some() {
            self.commit(transaction)
        } else {
            self.roll_back(transaction)
        }
        outcome
    }
}

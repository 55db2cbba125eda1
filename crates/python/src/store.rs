//! The IR that Python's handles share, and the ways to reach it.
//!
//! A lock guards the IR. While a pass holds that lock and calls a Python function, it lends its rewriter to the thread
//! that it calls on, so the same handles work inside and outside of passes.

use std::cell::Cell;
use std::sync::{Arc, RwLock};

use pyo3::prelude::*;
use scoped_tls_hkt::scoped_thread_local;
use terrace::ir::{Block, Ir, Op, Rewriter, Value};

use crate::failure::{Failure, Fallible, Raised, guarded, refusal};

/// Room for the deepest nesting that the parser accepts.
const STACK_BYTES: usize = 256 << 20;

pub(crate) struct Store {
    ir: RwLock<Ir>,
    /// What the Python constraints of its dialects have raised.
    pub(crate) raised: Raised,
}

/// Hides the lifetime of a rewriter's IR.
trait Lent {
    fn ir(&self) -> &Ir;
    /// Does nothing if the IR was lent only to be read.
    fn rewrite(&mut self, work: &mut dyn FnMut(&mut Rewriter));
}

impl Lent for Rewriter<'_> {
    fn ir(&self) -> &Ir {
        self
    }

    fn rewrite(&mut self, work: &mut dyn FnMut(&mut Rewriter)) {
        work(self);
    }
}

impl Lent for &Ir {
    fn ir(&self) -> &Ir {
        self
    }

    fn rewrite(&mut self, _: &mut dyn FnMut(&mut Rewriter)) {}
}

scoped_thread_local!(static mut LENT: for<'a> &'a mut (dyn Lent + 'a));
scoped_thread_local!(static LENDER: for<'a> (&'a Store, bool));

thread_local! {
    static HAS_DEEP_STACK: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` without the GIL, on a stack that fits any IR. That is a thread's own, since Python checks its stack's
/// address when it is called back.
pub(crate) fn at_length<T: Send>(py: Python, work: impl FnOnce() -> Fallible<T> + Send) -> Fallible<T> {
    py.detach(|| {
        if HAS_DEEP_STACK.get() {
            return guarded(work);
        }
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                HAS_DEEP_STACK.set(true);
                guarded(work)
            });
            let thread = thread.map_err(|error| refusal(format!("cannot start a thread: {error}")))?;
            thread.join().unwrap_or_else(|_| Err(refusal("a thread has panicked")))
        })
    })
}

fn busy<E>(_: E) -> Failure {
    refusal("this module is in use, by a pass that is running or by another thread")
}

impl Store {
    pub(crate) fn new(ir: Ir, raised: Raised) -> Arc<Self> {
        Arc::new(Self { ir: RwLock::new(ir), raised })
    }

    /// Lets the Python code that `call` runs change the IR through `rw`.
    pub(crate) fn lend<T>(&self, rw: &mut Rewriter, call: impl FnOnce() -> T) -> T {
        LENDER.set((self, false), || LENT.set(rw, call))
    }

    /// Lets the Python code that `call` runs read `ir`, including what an open transaction has erased.
    pub(crate) fn show<T>(&self, mut ir: &Ir, call: impl FnOnce() -> T) -> T {
        LENDER.set((self, true), || LENT.set(&mut ir, call))
    }

    /// If it is lent to this thread, whether that is by [`Store::show`].
    fn loan(&self) -> Option<bool> {
        let is_own = |(lender, is_shown): (&Self, bool)| std::ptr::eq(lender, self).then_some(is_shown);
        LENDER.is_set().then(|| LENDER.with(is_own)).flatten()
    }

    pub(crate) fn read<T>(&self, work: impl FnOnce(&Ir) -> Fallible<T>) -> Fallible<T> {
        if self.loan().is_some() && LENT.is_set() {
            return LENT.with(|lent| guarded(|| work(lent.ir())));
        }
        let ir = self.ir.try_read().map_err(busy)?;
        guarded(|| work(&ir))
    }

    /// Runs `work`, and undoes what it did if it fails.
    pub(crate) fn change<T>(&self, work: impl FnOnce(&mut Rewriter) -> Fallible<T>) -> Fallible<T> {
        self.rewrite(|rw| {
            let transaction = rw.begin();
            let outcome = guarded(|| work(rw));
            match outcome {
                Ok(_) => rw.commit(transaction),
                Err(_) => rw.roll_back(transaction),
            }
            outcome
        })
    }

    pub(crate) fn rewrite<T>(&self, work: impl FnOnce(&mut Rewriter) -> Fallible<T>) -> Fallible<T> {
        if self.loan().is_none() || !LENT.is_set() {
            return self.exclusively(|ir| work(&mut Rewriter::new(ir)));
        }
        let (mut work, mut outcome) = (Some(work), None);
        LENT.with(|lent| lent.rewrite(&mut |rw| outcome = work.take().map(|work| guarded(|| work(rw)))));
        outcome.unwrap_or_else(|| Err(refusal("an attribute rule cannot change the module")))
    }

    pub(crate) fn exclusively<T>(&self, work: impl FnOnce(&mut Ir) -> Fallible<T>) -> Fallible<T> {
        let mut ir = self.ir.try_write().map_err(busy)?;
        guarded(|| work(&mut ir))
    }
}

/// What a handle can refer to.
pub(crate) trait Entity: Copy + Eq {
    const NOUN: &'static str;

    fn exists(self, ir: &Ir) -> bool;
}

macro_rules! entities {
    ($($entity:ty: $noun:literal),*) => {$(
        impl Entity for $entity {
            const NOUN: &'static str = $noun;

            fn exists(self, ir: &Ir) -> bool {
                self.is_alive(ir)
            }
        }
    )*};
}
entities!(Op: "op", Value: "value", Block: "block");

/// A part of some IR, which it keeps alive.
#[derive(Clone)]
pub(crate) struct Handle<T> {
    pub(crate) store: Arc<Store>,
    entity: T,
}

impl<T: Entity> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.store, &other.store) && self.entity == other.entity
    }
}

impl<T: std::hash::Hash> std::hash::Hash for Handle<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.entity.hash(state);
    }
}

impl<T: Entity> Handle<T> {
    pub(crate) fn new(store: &Arc<Store>, entity: T) -> Self {
        Self { store: store.clone(), entity }
    }

    /// A handle to another part of the same IR.
    pub(crate) fn to<U: Entity>(&self, entity: U) -> Handle<U> {
        Handle::new(&self.store, entity)
    }

    pub(crate) fn is_alive(&self) -> Fallible<bool> {
        self.store.read(|ir| Ok(self.entity.exists(ir)))
    }

    /// What it refers to in `ir`, which is that of its store.
    pub(crate) fn get(&self, ir: &Ir) -> Fallible<T> {
        match self.entity.exists(ir) || self.store.loan() == Some(true) {
            true => Ok(self.entity),
            false => Err(refusal(format!("this {} was erased", T::NOUN))),
        }
    }

    /// What `other` refers to, which must be in the same IR.
    pub(crate) fn resolve<U: Entity>(&self, ir: &Ir, other: &Handle<U>) -> Fallible<U> {
        match Arc::ptr_eq(&self.store, &other.store) {
            true => other.get(ir),
            false => Err(refusal(format!("this {} belongs to another module", U::NOUN))),
        }
    }

    pub(crate) fn read<R>(&self, work: impl FnOnce(&Ir, T) -> R) -> Fallible<R> {
        self.try_read(|ir, entity| Ok(work(ir, entity)))
    }

    pub(crate) fn try_read<R>(&self, work: impl FnOnce(&Ir, T) -> Fallible<R>) -> Fallible<R> {
        self.store.read(|ir| work(ir, self.get(ir)?))
    }

    pub(crate) fn change<R>(&self, work: impl FnOnce(&mut Rewriter, T) -> Fallible<R>) -> Fallible<R> {
        self.store.change(|rw| self.get(rw).and_then(|entity| work(rw, entity)))
    }
}

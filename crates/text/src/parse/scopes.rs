//! Which value and which block each name stands for.

use std::collections::hash_map::Entry;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A name after `%` or `^`. One of up to eight bytes is those bytes; a longer one is a number with the top bit set,
/// which no ASCII text has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key(u64);

const LONG: u64 = 1 << 63;

/// Turns names into keys and back.
#[derive(Default)]
pub(super) struct Keys {
    long_names: IndexSet<Box<[u8]>, FxBuildHasher>,
}

impl Keys {
    /// The key of a token that starts with `%` or `^`.
    #[inline]
    pub(super) fn of(&mut self, token: &[u8]) -> Key {
        let name = &token[1..];
        if name.len() <= 8 {
            return Key(name.iter().fold(0, |key, &byte| key << 8 | u64::from(byte)));
        }
        let index = self.long_names.get_index_of(name).unwrap_or_else(|| self.long_names.insert_full(name.into()).0);
        Key(LONG | index as u64)
    }

    /// The name, without its `%` or `^`.
    pub(super) fn spelling(&self, key: Key) -> String {
        let short = key.0.to_be_bytes();
        let bytes = if key.0 & LONG == 0 { &short[..] } else { &self.long_names[(key.0 & !LONG) as usize] };
        bytes.iter().filter(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect()
    }
}

/// A table whose latest entries can be forgotten, and in which only the entries of one namespace are seen at a time.
pub(super) struct ScopedTable<T> {
    entries: FxHashMap<(u32, Key), T>,
    order: Vec<Key>,
    namespace: u32,
    namespaces_opened: u32,
}

/// The state of a [`ScopedTable`] before a scope was entered.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    length: usize,
    namespace: u32,
}

impl<T> Default for ScopedTable<T> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), order: Vec::new(), namespace: 0, namespaces_opened: 0 }
    }
}

impl<T> ScopedTable<T> {
    /// A number for the current namespace that no other has had.
    pub(super) fn namespace(&self) -> u32 {
        self.namespace
    }

    /// Starts a scope. If it is `isolated`, the entries so far are hidden in it.
    pub(super) fn enter(&mut self, isolated: bool) -> Scope {
        let scope = Scope { length: self.order.len(), namespace: self.namespace };
        if isolated {
            self.namespaces_opened += 1;
            self.namespace = self.namespaces_opened;
        }
        scope
    }

    /// Forgets the entries made since `scope` was entered, showing them to `forgotten`, oldest first.
    pub(super) fn leave(&mut self, scope: Scope, mut forgotten: impl FnMut(Key, T)) {
        for key in self.order.drain(scope.length..) {
            if let Some(entry) = self.entries.remove(&(self.namespace, key)) {
                forgotten(key, entry);
            }
        }
        self.namespace = scope.namespace;
    }

    #[inline]
    pub(super) fn get(&self, key: Key) -> Option<&T> {
        self.entries.get(&(self.namespace, key))
    }

    /// The entry for `key`, and whether `make` has just made it.
    #[inline]
    pub(super) fn get_or_insert(&mut self, key: Key, make: impl FnOnce() -> T) -> (&mut T, bool) {
        match self.entries.entry((self.namespace, key)) {
            Entry::Occupied(entry) => (entry.into_mut(), false),
            Entry::Vacant(entry) => {
                self.order.push(key);
                (entry.insert(make()), true)
            }
        }
    }
}

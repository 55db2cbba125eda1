//! A sharded table of immortal values behind a small cache on each thread.

use std::cell::Cell;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{Mutex, PoisonError};
use std::thread::LocalKey;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 16;
const CACHE_LINES: usize = 512;

type Entry<T> = (u64, &'static T);

/// Every interned value of one type. Declared by [`internable!`](crate::internable).
pub struct Table<T: 'static>([Mutex<HashTable<Entry<T>>>; SHARDS]);

/// One thread's direct-mapped cache in front of a [`Table`].
pub struct Cache<T: 'static>([Cell<Option<Entry<T>>>; CACHE_LINES]);

impl<T> Table<T> {
    /// A table with no entries.
    pub const fn empty() -> Self {
        Self([const { Mutex::new(HashTable::new()) }; SHARDS])
    }
}

impl<T> Cache<T> {
    /// A cache with no entries.
    pub const fn empty() -> Self {
        Self([const { Cell::new(None) }; CACHE_LINES])
    }
}

/// A type with a process-wide table. Implement it with [`internable!`](crate::internable).
pub trait Intern: Sized + Sync + 'static {
    /// The table that all threads share.
    fn table() -> &'static Table<Self>;
    /// This thread's cache.
    fn cache() -> &'static LocalKey<Cache<Self>>;
}

/// Gives a type its process-wide table, so that [`Interned`] can hold it.
#[macro_export]
macro_rules! internable {
    ($type:ty) => {
        impl $crate::Intern for $type {
            #[inline]
            fn table() -> &'static $crate::Table<Self> {
                static TABLE: $crate::Table<$type> = $crate::Table::empty();
                &TABLE
            }

            #[inline]
            fn cache() -> &'static ::std::thread::LocalKey<$crate::Cache<Self>> {
                ::std::thread_local!(static CACHE: $crate::Cache<$type> = const { $crate::Cache::empty() });
                &CACHE
            }
        }
    };
}

/// The hash under which [`Interned::new`] files a value.
#[inline]
pub fn hash_of<K: Hash + ?Sized>(key: &K) -> u64 {
    FxBuildHasher.hash_one(key)
}

/// A handle to the one copy of a value. It compares and hashes by address, and has no order.
pub struct Interned<T: 'static>(&'static T);

impl<T: Intern> Interned<T> {
    /// The handle of `value`.
    pub fn new(value: T) -> Self
    where
        T: Hash + Eq,
    {
        let hash = hash_of(&value);
        Self::find(hash, &|entry| *entry == value).unwrap_or_else(|| Self::insert(hash, value))
    }

    /// The handle of the value that `matches` describes, made only if it is new, so that a hit allocates nothing.
    /// Equal values must come with equal hashes.
    #[inline]
    pub fn find_or_make(hash: u64, matches: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> Self
    where
        T: Eq,
    {
        Self::find(hash, &matches).unwrap_or_else(|| Self::insert(hash, make()))
    }

    #[inline]
    fn find(hash: u64, matches: &impl Fn(&T) -> bool) -> Option<Self> {
        let line = hash as usize % CACHE_LINES;
        match T::cache().with(|cache| cache.0[line].get()) {
            Some((cached, value)) if cached == hash && matches(value) => Some(Self(value)),
            _ => Self::find_shared(hash, matches),
        }
    }

    #[inline(never)]
    fn find_shared(hash: u64, matches: &dyn Fn(&T) -> bool) -> Option<Self> {
        let shard = Self::shard(hash).lock().unwrap_or_else(PoisonError::into_inner);
        let entry = *shard.find(hash, |&(filed, value)| filed == hash && matches(value))?;
        T::cache().with(|cache| cache.0[hash as usize % CACHE_LINES].set(Some(entry)));
        Some(Self(entry.1))
    }

    /// Looks again under the lock, since another thread may have added the value after `find` missed.
    #[inline(never)]
    fn insert(hash: u64, value: T) -> Self
    where
        T: Eq,
    {
        let mut shard = Self::shard(hash).lock().unwrap_or_else(PoisonError::into_inner);
        let slot = shard.entry(hash, |&(filed, other)| filed == hash && *other == value, |entry| entry.0);
        Self(slot.or_insert_with(|| (hash, Box::leak(Box::new(value)))).get().1)
    }

    fn shard(hash: u64) -> &'static Mutex<HashTable<Entry<T>>> {
        &T::table().0[(hash >> 32) as usize % SHARDS]
    }
}

impl<T> Interned<T> {
    /// The value, which lives as long as the process.
    #[inline]
    pub fn get(self) -> &'static T {
        self.0
    }
}

impl<T> Clone for Interned<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Interned<T> {}

impl<T> PartialEq for Interned<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for Interned<T> {}

impl<T> Hash for Interned<T> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl<T> Deref for Interned<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T: fmt::Debug> fmt::Debug for Interned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Eq, Hash)]
    struct Number(u32);
    internable!(Number);

    #[test]
    fn racing_threads_agree_on_every_handle() {
        let intern_all = || (0..5000).map(|n| Interned::new(Number(n))).collect::<Vec<_>>();
        let other = std::thread::spawn(intern_all);
        let ours = intern_all();
        assert_eq!(ours, other.join().unwrap());
        assert!(ours.iter().zip(0..).all(|(handle, n)| handle.0.0 == n));
    }
}

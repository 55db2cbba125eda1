//! Attributes by name.

use smallvec::SmallVec;
use terrace_intern::{Interned, hash_of, internable};

use crate::{Attribute, Name};

#[derive(PartialEq, Eq)]
struct Entries(Box<[(Name, Attribute)]>);
internable!(Entries);

/// An interned map from names to attributes, sorted by name.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Dictionary(Option<Interned<Entries>>);

impl Dictionary {
    /// `{}`
    #[inline]
    pub const fn empty() -> Self {
        Self(None)
    }

    /// The dictionary of `entries`, in any order. Of entries with one name, the last wins.
    pub fn new(entries: impl IntoIterator<Item = (Name, Attribute)>) -> Self {
        let mut entries: SmallVec<[_; 8]> = entries.into_iter().collect();
        if entries.is_empty() {
            return Self::empty();
        }
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            entries.reverse();
            entries.sort_by_key(|entry| entry.0);
            entries.dedup_by_key(|entry| entry.0);
        }
        let entries = entries.as_slice();
        let matches = |other: &Entries| *other.0 == *entries;
        Self(Some(Interned::find_or_make(hash_of(entries), matches, || Entries(entries.into()))))
    }

    /// The attribute called `name`.
    #[inline]
    pub fn get(self, name: &str) -> Option<Attribute> {
        let entries = self.entries();
        entries.binary_search_by(|entry| entry.0.as_str().cmp(name)).ok().map(|position| entries[position].1)
    }

    /// All entries, sorted by name.
    #[inline]
    pub fn entries(self) -> &'static [(Name, Attribute)] {
        self.0.map_or(&[], |entries| &entries.get().0)
    }

    /// The number of entries.
    #[inline]
    pub fn len(self) -> usize {
        self.entries().len()
    }

    /// Whether it has no entries.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.is_none()
    }

    /// The same entries, with `name` set to `value`.
    #[must_use]
    pub fn with(self, name: Name, value: Attribute) -> Self {
        Self::new(self.entries().iter().copied().chain([(name, value)]))
    }

    /// The same entries, but for `name`.
    #[must_use]
    pub fn without(self, name: &str) -> Self {
        Self::new(self.entries().iter().copied().filter(|entry| entry.0 != name))
    }
}

impl FromIterator<(Name, Attribute)> for Dictionary {
    fn from_iter<I: IntoIterator<Item = (Name, Attribute)>>(entries: I) -> Self {
        Self::new(entries)
    }
}

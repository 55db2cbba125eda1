//! Interned identifiers.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;

use crate::{Interned, hash_of, internable};

#[derive(PartialEq, Eq)]
struct Text(Box<str>);
internable!(Text);

/// An interned string: an attribute's name, a symbol, a file. It compares by address and sorts by its text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(Interned<Text>);

impl Name {
    /// The name spelt `text`.
    pub fn new(text: &str) -> Self {
        Self(Interned::find_or_make(hash_of(text), |entry: &Text| *entry.0 == *text, || Text(text.into())))
    }

    /// Its text.
    #[inline]
    pub fn as_str(self) -> &'static str {
        &self.0.get().0
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq<&str> for Name {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

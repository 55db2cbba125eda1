//! The short owned list that accessors return.
//!
//! It wraps `SmallVec`, so that no signature depends on that crate's version, and so that growing is compiled once for
//! each type of item rather than at each of thousands of calls.
//!
//! Internal to Terrace: depend on the `terrace` crate instead.

use std::fmt;
use std::ops::{Deref, DerefMut, RangeBounds};

use smallvec::SmallVec;

const INLINE: usize = 4;

/// A short owned list, which is used like a `Vec` but allocates nothing for a few items. Accessors return these, so that a
/// loop over one is free to change the IR.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct List<T>(SmallVec<[T; INLINE]>);

/// Makes a [`List`] as `vec!` makes a `Vec`.
///
/// ```
/// # use terrace_list::list;
/// let mut sizes = list![2, 3];
/// sizes.extend(list![1; 4]);
/// assert_eq!(sizes[..], [2, 3, 1, 1, 1, 1]);
/// ```
#[macro_export]
macro_rules! list {
    ($item:expr; $count:expr) => { $crate::List::from_elem($item, $count) };
    ($($item:expr),* $(,)?) => { $crate::List::from([$($item),*]) };
}

impl<T> List<T> {
    /// An empty list.
    #[inline]
    pub fn new() -> Self {
        Self(SmallVec::new())
    }

    /// `count` copies of `item`.
    #[inline(never)]
    pub fn from_elem(item: T, count: usize) -> Self
    where
        T: Clone,
    {
        Self(SmallVec::from_elem(item, count))
    }

    /// Copies of `items`.
    #[inline(never)]
    pub fn from_slice(items: &[T]) -> Self
    where
        T: Copy,
    {
        Self(SmallVec::from_slice(items))
    }

    /// `collect`, but a list that fits inline is filled in place, which takes a fraction of the time.
    #[doc(hidden)]
    #[inline(always)]
    pub fn gather(mut items: impl ExactSizeIterator<Item = T>) -> Self
    where
        T: Copy,
    {
        let count = items.len();
        match items.next() {
            None => Self::new(),
            Some(first) if count <= INLINE => {
                let mut inline = [first; INLINE];
                inline[1..].iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
                Self(SmallVec::from_buf_and_len(inline, count))
            }
            Some(first) => std::iter::once(first).chain(items).collect::<Vec<_>>().into(),
        }
    }

    /// How many items it has.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no items.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The items.
    #[inline]
    pub fn as_slice(&self) -> &[T] {
        &self.0
    }

    /// The items, as a vector.
    pub fn into_vec(self) -> Vec<T> {
        self.0.into_vec()
    }

    /// Adds `item` at the end.
    #[inline(never)]
    pub fn push(&mut self, item: T) {
        self.0.push(item);
    }

    /// Takes the last item.
    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    /// Adds `item` before the one at `position`, which may be the length.
    #[inline(never)]
    pub fn insert(&mut self, position: usize, item: T) {
        self.0.insert(position, item);
    }

    /// Takes the item at `position`, and closes the gap.
    #[inline(never)]
    pub fn remove(&mut self, position: usize) -> T {
        self.0.remove(position)
    }

    /// Takes the item at `position`, and puts the last one there.
    pub fn swap_remove(&mut self, position: usize) -> T {
        self.0.swap_remove(position)
    }

    /// Moves all items of `other` to the end.
    pub fn append(&mut self, other: &mut Self) {
        self.0.append(&mut other.0);
    }

    /// Adds copies of `items` before the one at `position`, which may be the length.
    pub fn insert_from_slice(&mut self, position: usize, items: &[T])
    where
        T: Copy,
    {
        self.0.insert_from_slice(position, items);
    }

    /// Takes the items in `range`, and closes the gap.
    pub fn drain(&mut self, range: impl RangeBounds<usize>) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
        self.0.drain(range)
    }

    /// Drops the items in `range`, and closes the gap.
    pub fn remove_range(&mut self, range: impl RangeBounds<usize>) {
        self.0.drain(range);
    }

    /// Adds copies of `items` at the end.
    #[inline(never)]
    pub fn extend_from_slice(&mut self, items: &[T])
    where
        T: Copy,
    {
        self.0.extend_from_slice(items);
    }

    /// Keeps the items that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.0.retain(|item| keep(item));
    }

    /// Keeps the first of each run of equal items.
    pub fn dedup(&mut self)
    where
        T: PartialEq,
    {
        self.0.dedup();
    }

    /// Keeps the first of each run of items with equal keys.
    pub fn dedup_by_key<K: PartialEq>(&mut self, key: impl FnMut(&mut T) -> K) {
        self.0.dedup_by_key(key);
    }

    /// Cuts it to `length`, or fills it up to that with copies of `item`.
    #[inline(never)]
    pub fn resize(&mut self, length: usize, item: T)
    where
        T: Clone,
    {
        self.0.resize(length, item);
    }

    /// Keeps the first `length` items.
    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    /// Drops all items.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<T> Default for List<T> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone> Clone for List<T> {
    fn clone(&self) -> Self {
        self.as_slice().into()
    }
}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for List<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> AsRef<[T]> for List<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T> std::borrow::Borrow<[T]> for List<T> {
    fn borrow(&self) -> &[T] {
        self
    }
}

impl<T: Clone> From<&[T]> for List<T> {
    #[inline(never)]
    fn from(items: &[T]) -> Self {
        Self(items.into())
    }
}

impl<T, const N: usize> From<[T; N]> for List<T> {
    #[inline(never)]
    fn from(items: [T; N]) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(items: Vec<T>) -> Self {
        Self(SmallVec::from_vec(items))
    }
}

impl<T> Extend<T> for List<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        for item in items {
            self.push(item);
        }
    }
}

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::new();
        list.extend(items);
        list
    }
}

/// The items of a [`List`], by value.
#[derive(Clone, Debug)]
pub struct IntoIter<T>(smallvec::IntoIter<[T; INLINE]>);

impl<T> Iterator for IntoIter<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.0.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<T> DoubleEndedIterator for IntoIter<T> {
    fn next_back(&mut self) -> Option<T> {
        self.0.next_back()
    }
}

impl<T> ExactSizeIterator for IntoIter<T> {}

impl<T> IntoIterator for List<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    #[inline]
    fn into_iter(self) -> IntoIter<T> {
        IntoIter(self.0.into_iter())
    }
}

impl<'a, T> IntoIterator for &'a List<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut List<T> {
    type Item = &'a mut T;
    type IntoIter = std::slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

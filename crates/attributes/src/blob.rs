//! Shared bytes, and the owner that decides how long large ones live.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustc_hash::FxHashMap;

/// A range of bytes that is shared rather than copied.
#[derive(Clone)]
pub struct Blob {
    source: Source,
    range: Range<usize>,
}

#[derive(Clone)]
enum Source {
    Static(&'static [u8]),
    Shared(Arc<dyn AsRef<[u8]> + Send + Sync>),
}

impl Blob {
    /// All the bytes of `source`, such as a memory map. They must not change.
    pub fn shared(source: Arc<dyn AsRef<[u8]> + Send + Sync>) -> Self {
        Self { range: 0..(*source).as_ref().len(), source: Source::Shared(source) }
    }

    /// Bytes that live as long as the process.
    pub fn from_static(bytes: &'static [u8]) -> Self {
        Self { range: 0..bytes.len(), source: Source::Static(bytes) }
    }

    /// A part of it, which keeps the whole alive.
    ///
    /// # Panics
    /// If `range` is out of bounds.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let start = self.range.start + range.start;
        Self { range: start..start + self[range].len(), source: self.source.clone() }
    }
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self::shared(Arc::new(bytes))
    }
}

impl Deref for Blob {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        let whole = match &self.source {
            Source::Static(bytes) => bytes,
            Source::Shared(source) => (**source).as_ref(),
        };
        &whole[self.range.clone()]
    }
}

impl AsRef<[u8]> for Blob {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Blob({} bytes)", self.len())
    }
}

/// Keeps the data of large constants and resources alive. Clones are the same owner, and the data is freed when its
/// last owner is dropped.
#[derive(Clone, Default)]
pub struct BlobOwner(Arc<Mutex<FxHashMap<usize, Arc<Blob>>>>);

impl BlobOwner {
    /// An owner of nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Becomes an owner of everything that `other` holds now.
    pub fn adopt(&self, other: &BlobOwner) {
        if !Arc::ptr_eq(&self.0, &other.0) {
            let theirs = lock(&other.0).clone();
            lock(&self.0).extend(theirs);
        }
    }

    pub(crate) fn hold(&self, blob: Arc<Blob>) -> Weak<Blob> {
        let weak = Arc::downgrade(&blob);
        lock(&self.0).insert(Arc::as_ptr(&blob).addr(), blob);
        weak
    }
}

impl fmt::Debug for BlobOwner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BlobOwner({} blobs)", lock(&self.0).len())
    }
}

/// The bytes that some [`BlobOwner`] must still hold.
pub(crate) fn read_held(held: &Weak<Blob>) -> Blob {
    let blob = held.upgrade().expect(
        "the data of this attribute was freed with the IR that owned it; to keep it, let a `BlobOwner` adopt that IR's",
    );
    Blob::clone(&blob)
}

/// Locks data that a panic cannot leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

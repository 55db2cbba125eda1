//! The bytes behind dense elements: one handle for equal content, without keeping large content for ever.

use std::sync::{Arc, LazyLock, Mutex, Weak};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use terrace_intern::{Interned, hash_of, internable};

use crate::blob::{lock, read_held};
use crate::storage::identified_by_address;
use crate::{Blob, BlobOwner};

/// The most bytes that are interned rather than held by an owner.
const INTERNED_LIMIT: usize = 2048;
/// The most bytes that are hashed in full.
const HASHED_LIMIT: usize = 1 << 20;
/// How much of each end of larger data is hashed. The rest, if it is mapped, can stay on disk.
const HASHED_END: usize = 1 << 16;

#[derive(PartialEq, Eq)]
pub(crate) struct SmallData(Box<[u8]>);
internable!(SmallData);

#[derive(Clone, Copy)]
pub(crate) struct LargeData(&'static Weak<Blob>);
identified_by_address!(LargeData, data => data.0);

/// Large data by the hash of its content. Freed data is never revived, so a stale handle cannot read new content.
static LARGE: LazyLock<Mutex<FxHashMap<u64, SmallVec<[LargeData; 1]>>>> = LazyLock::new(Mutex::default);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ElementData {
    Small(Interned<SmallData>),
    Large(LargeData),
}

impl ElementData {
    pub(crate) fn new(blob: Blob, owner: &BlobOwner) -> Self {
        if blob.len() <= INTERNED_LIMIT {
            return Self::interned(&blob);
        }
        let hash = fingerprint(&blob);
        let mut table = lock(&LARGE);
        let candidates = table.entry(hash).or_default();
        candidates.retain(|data| data.0.strong_count() > 0);
        for &data in candidates.iter() {
            if let Some(live) = data.0.upgrade().filter(|live| live[..] == blob[..]) {
                owner.hold(live);
                return Self::Large(data);
            }
        }
        let data = LargeData(Box::leak(Box::new(owner.hold(Arc::new(blob)))));
        candidates.push(data);
        Self::Large(data)
    }

    pub(crate) fn interned(bytes: &[u8]) -> Self {
        let matches = |data: &SmallData| *data.0 == *bytes;
        Self::Small(Interned::find_or_make(hash_of(bytes), matches, || SmallData(bytes.into())))
    }

    #[inline]
    pub(crate) fn bytes(self) -> Blob {
        match self {
            Self::Small(data) => Blob::from_static(&data.get().0),
            Self::Large(data) => read_held(data.0),
        }
    }
}

fn fingerprint(bytes: &[u8]) -> u64 {
    match bytes.len() {
        ..=HASHED_LIMIT => hash_of(bytes),
        length => hash_of(&(length, &bytes[..HASHED_END], &bytes[length - HASHED_END..])),
    }
}

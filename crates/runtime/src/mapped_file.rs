//! A file that is read through a memory map.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use memmap2::Mmap;

/// All files that have been mapped, and may still be.
static MAPS: Mutex<Vec<Weak<Mmap>>> = Mutex::new(Vec::new());

/// The contents of a file, which take memory only while they are being read. No other process may change the file
/// in place meanwhile; replacing it by a rename is harmless.
pub struct MappedFile(Arc<Mmap>);

impl MappedFile {
    /// Maps all of `file`.
    pub fn new(file: &File) -> io::Result<Self> {
        // SAFETY: the map is never written. As for any compiler, the input must not change while it is read.
        let map = Arc::new(unsafe { Mmap::map(file) }?);
        let mut maps = MAPS.lock().unwrap_or_else(PoisonError::into_inner);
        maps.retain(|map| map.strong_count() > 0);
        maps.push(Arc::downgrade(&map));
        Ok(Self(map))
    }

    /// Does [`MappedFile::release`] for the file that is mapped at `addresses`, if one is.
    pub(crate) fn release_addresses(addresses: Range<usize>) {
        for map in MAPS.lock().unwrap_or_else(PoisonError::into_inner).iter().filter_map(Weak::upgrade) {
            let start = map.as_ptr() as usize;
            if start <= addresses.start && addresses.end <= start + map.len() {
                Self(map).release(addresses.start - start..addresses.end - start);
            }
        }
    }

    /// The contents.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Lets the bytes in `range` leave memory, where the system can. They are read again if they are needed.
    pub fn release(&self, range: Range<usize>) {
        assert!(range.start <= range.end && range.end <= self.0.len(), "the range lies outside the file");
        #[cfg(unix)]
        // SAFETY: the range lies in a shared, read-only map of a file, whose pages come back with the same contents.
        let _ = unsafe { self.0.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, range.len()) };
    }
}

impl AsRef<[u8]> for MappedFile {
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

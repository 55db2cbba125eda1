//! A file that is read through a memory map.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::Range;

use memmap2::Mmap;

/// The contents of a file, which take memory only while they are being read. No other process may change the file
/// in place meanwhile; replacing it by a rename is harmless.
pub struct MappedFile(Mmap);

impl MappedFile {
    /// Maps all of `file`.
    pub fn new(file: &File) -> io::Result<Self> {
        // SAFETY: the map is never written. As for any compiler, the input must not change while it is read.
        unsafe { Mmap::map(file) }.map(Self)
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

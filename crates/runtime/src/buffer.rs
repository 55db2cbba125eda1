//! Owned, aligned bytes.

#![allow(unsafe_code, reason = "no safe type allocates zeros at an alignment, and reports failure")]

use std::fs::File;
use std::ops::{Deref, DerefMut};
use std::{alloc, io};

use memmap2::{MmapMut, MmapOptions};

/// What the allocator is asked for. It gets zeros from the system, without writing them, only up to this alignment.
const GRAIN: usize = 16;
const HUGE_PAGE: usize = 2 << 20;

/// Bytes at a fixed address. Large ones take memory only where they are touched.
pub struct Buffer {
    start: usize,
    size: usize,
    _owner: Owner,
}

#[expect(dead_code, reason = "it is only kept until it is dropped")]
enum Owner {
    Block(Block),
    Map(MmapMut),
}

/// What the allocator returned, and what it was asked for.
struct Block(usize, alloc::Layout);

impl Buffer {
    /// `size` zeros at a multiple of `alignment`, in huge pages if there are enough and the system has those.
    pub fn zeroed(size: usize, alignment: usize) -> Result<Self, String> {
        let exhausted = || format!("cannot allocate {size} bytes");
        let alignment = alignment.max(if size >= HUGE_PAGE { HUGE_PAGE } else { GRAIN });
        let capacity = size.checked_add(alignment).ok_or_else(exhausted)?;
        let layout = alloc::Layout::from_size_align(capacity, GRAIN).map_err(|_| exhausted())?;
        // SAFETY: the size is at least `GRAIN`, and so not zero.
        let block = unsafe { alloc::alloc_zeroed(layout) } as usize;
        if block == 0 {
            return Err(exhausted());
        }
        let start = block.next_multiple_of(alignment);
        #[cfg(target_os = "linux")]
        if size >= HUGE_PAGE {
            // SAFETY: the pages are this buffer's own, and the advice does not change their contents.
            unsafe { libc::madvise(start as *mut _, size - size % HUGE_PAGE, libc::MADV_HUGEPAGE) };
        }
        Ok(Self { start, size, _owner: Owner::Block(Block(block, layout)) })
    }

    /// `size` bytes of `file` from `offset` on, which must not change. Writing them leaves the file as it is.
    pub fn mapped(file: &File, offset: usize, size: usize) -> io::Result<Self> {
        // SAFETY: the map is private. As for any program, the file must not change while it runs.
        let mut map = unsafe { MmapOptions::new().offset(offset as u64).len(size).map_copy(file) }?;
        Ok(Self { start: map.as_mut_ptr() as usize, size, _owner: Owner::Map(map) })
    }

    /// The address of its first byte, through which it may be written.
    pub fn address(&self) -> usize {
        self.start
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: these bytes are initialised, and lie in what the buffer owns.
        unsafe { std::slice::from_raw_parts(self.start as *const u8, self.size) }
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as for `deref`, and the buffer is borrowed mutably.
        unsafe { std::slice::from_raw_parts_mut(self.start as *mut u8, self.size) }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the block was allocated with this layout.
        unsafe { alloc::dealloc(self.0 as *mut u8, self.1) };
    }
}

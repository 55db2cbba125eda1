//! Owned, aligned bytes.

#![allow(unsafe_code, reason = "no safe type allocates zeros at an alignment, and reports failure")]

use std::alloc;
use std::ops::{Deref, DerefMut};

/// What the allocator is asked for. It gets zeros from the system, without writing them, only up to this alignment.
const GRAIN: usize = 16;
const HUGE_PAGE: usize = 2 << 20;

/// Bytes that start as zeros. Large ones take memory only where they are touched, in huge pages if the system has them.
pub struct Buffer {
    start: usize,
    size: usize,
    block: usize,
    layout: alloc::Layout,
}

impl Buffer {
    /// `size` zeros at a multiple of `alignment`.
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
        Ok(Self { start, size, block, layout })
    }

    /// The address of its first byte, through which it may be written.
    pub fn address(&self) -> usize {
        self.start
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: these bytes are initialised, and lie in the block.
        unsafe { std::slice::from_raw_parts(self.start as *const u8, self.size) }
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as for `deref`, and the buffer is borrowed mutably.
        unsafe { std::slice::from_raw_parts_mut(self.start as *mut u8, self.size) }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the block was allocated with this layout.
        unsafe { alloc::dealloc(self.block as *mut u8, self.layout) };
    }
}

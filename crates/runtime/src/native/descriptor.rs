//! Memrefs as compiled code hands them over: rank, extent, data, offset, sizes and strides, a word each.
//!
//! Without the rank, and with the address of the allocation in place of the extent, this is upstream's descriptor.

use std::ptr;

use smallvec::SmallVec;

use super::heap::{Extent, NOWHERE};
use crate::{Array, Layout};

/// The positions of the words of a descriptor.
#[derive(Clone, Copy, Debug)]
pub enum DescriptorWord {
    /// The number of dimensions.
    Rank,
    /// The address of the [`Extent`].
    Extent,
    /// The address that positions count from.
    Data,
    /// The position of the first element.
    Offset,
    /// The first size. The strides follow the last.
    Sizes,
}

const SIZES: usize = DescriptorWord::Sizes as usize;

#[derive(Clone)]
pub(super) struct Descriptor {
    pub extent: usize,
    pub data: usize,
    pub layout: Layout,
}

impl Descriptor {
    /// # Safety
    /// `address` is that of a descriptor.
    pub unsafe fn read(address: i64) -> Self {
        let rank = address as *const i64;
        // SAFETY: a descriptor starts with its rank.
        unsafe { Self::read_ranked(rank.add(1), rank.read() as usize) }
    }

    /// # Safety
    /// `words` points to all that follows the rank in a descriptor of `rank` dimensions.
    pub unsafe fn read_ranked(words: *const i64, rank: usize) -> Self {
        // SAFETY: the caller's promise.
        let (head, lists) = unsafe { std::slice::from_raw_parts(words, SIZES - 1 + 2 * rank) }.split_at(SIZES - 1);
        let layout = Layout { offset: head[2], sizes: lists[..rank].into(), strides: lists[rank..].into() };
        let extent = if head[0] == 0 { Self::nowhere(0).extent } else { head[0] as usize };
        Self { extent, data: head[1] as usize, layout }
    }

    /// A memref that nothing can be accessed through.
    pub fn nowhere(rank: usize) -> Self {
        Self { extent: ptr::from_ref(&NOWHERE) as usize, data: 0, layout: Layout::row_major(&vec![0; rank]) }
    }

    pub fn words(&self) -> SmallVec<[i64; 12]> {
        let Layout { offset, sizes, strides } = &self.layout;
        let head = [sizes.len() as i64, self.extent as i64, self.data as i64, *offset];
        head.iter().chain(sizes).chain(strides).copied().collect()
    }

    /// # Safety
    /// Its extent belongs to a live heap.
    pub unsafe fn extent(&self) -> &Extent {
        // SAFETY: the caller's promise.
        unsafe { &*(self.extent as *const Extent) }
    }

    /// Checks that all its elements are in live memory.
    ///
    /// # Safety
    /// As for [`Descriptor::extent`].
    pub unsafe fn check(&self, element_size: usize) -> Result<(), String> {
        // SAFETY: the caller's promise.
        let extent = unsafe { self.extent() };
        let fits = self.layout.byte_span(element_size).is_some_and(|span| {
            let room = extent.remaining(self.data.wrapping_add_signed(span.start as isize));
            span.is_empty() || room.is_some_and(|room| span.end.abs_diff(span.start) <= room as u64)
        });
        if fits && !ptr::eq(extent, &NOWHERE) { Ok(()) } else { Err(extent.violation().into()) }
    }

    fn address(&self, position: i64, element_size: usize) -> *mut u8 {
        self.data.wrapping_add((position as usize).wrapping_mul(element_size)) as *mut u8
    }

    /// A copy of its elements.
    ///
    /// # Safety
    /// As for [`Descriptor::extent`].
    pub unsafe fn gather(&self, element_size: usize) -> Result<Vec<u8>, String> {
        // SAFETY: the caller's promise.
        unsafe { self.check(element_size)? };
        let size = self.layout.element_count().unwrap_or(0).saturating_mul(element_size);
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size).map_err(|_| format!("cannot allocate {size} bytes"))?;
        for position in self.layout.positions() {
            // SAFETY: all elements were checked.
            bytes.extend(unsafe { std::slice::from_raw_parts(self.address(position, element_size), element_size) });
        }
        Ok(bytes)
    }

    pub fn into_array(self, bytes: Vec<u8>) -> Array {
        Array::new(self.data as u64, self.layout, bytes)
    }

    /// Copies its elements to `target`.
    ///
    /// # Safety
    /// As for [`Descriptor::extent`], for both.
    pub unsafe fn copy_to(&self, target: &Self, element_size: usize) -> Result<(), String> {
        // SAFETY: the caller's promise.
        unsafe { self.check(element_size).and(target.check(element_size))? };
        let (from, to) = (&self.layout, &target.layout);
        if from.sizes != to.sizes {
            return Err(format!("copies a memref of shape {:?} to one of shape {:?}", from.sizes, to.sizes));
        }
        // SAFETY: the caller's promise, and all elements of both were checked.
        unsafe {
            target.extent().check_writable()?;
            self.copy_unchecked(target.data, to, element_size);
        }
        Ok(())
    }

    /// Copies its elements to the layout `to` at `data`, in runs that are as long as both layouts allow.
    ///
    /// # Safety
    /// Both have the same sizes, and all their elements are in live memory.
    pub unsafe fn copy_unchecked(&self, data: usize, to: &Layout, element_size: usize) {
        let from = &self.layout;
        if from.element_count() == Some(0) {
            return;
        }
        let outer = from.rank() - from.contiguous_rank().min(to.contiguous_rank());
        let run = from.sizes[outer..].iter().product::<i64>() as usize * element_size;
        for (from, to) in from.outer(outer).positions().zip(to.outer(outer).positions()) {
            let target = data.wrapping_add((to as usize).wrapping_mul(element_size)) as *mut u8;
            // SAFETY: the caller's promise, and `copy` allows overlap.
            unsafe { ptr::copy(self.address(from, element_size), target, run) };
        }
    }
}

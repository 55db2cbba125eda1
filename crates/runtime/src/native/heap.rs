//! Allocations, and the records that accesses are checked against.

use std::alloc;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

/// Every allocation is aligned to this, and is followed by this many spare bytes: an access that is no wider only
/// needs its first byte checked.
const GRAIN: usize = 16;
/// How many extents of freed allocations wait before one is used again. Until then, a stale memref is told apart.
const QUARANTINE: usize = 4096;

unsafe extern "C" {
    fn free(block: *mut c_void);
}

/// What ends an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// The program frees it.
    Manual,
    /// It ends with the scope around it.
    Scoped,
    /// It lasts as long as the heap.
    Global,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
enum State {
    /// What an extent of all zeros says.
    Invalid = 0,
    Manual,
    Scoped,
    Global,
    /// C code allocated it.
    Foreign,
    Freed,
    OutOfScope,
}

/// The addresses that an allocation has, none once it has ended.
#[repr(C)]
pub struct Extent {
    start: usize,
    size: usize,
    state: State,
    /// What the allocator returned, and the size that it was asked for.
    block: usize,
    capacity: usize,
}

/// The extent of memrefs that refer to nothing. Its zeros are also a descriptor of rank 0.
pub(super) static NOWHERE: Extent = Extent { start: 0, size: 0, state: State::Invalid, block: 0, capacity: 0 };

impl Extent {
    /// Where an extent holds its first address.
    pub const START: i32 = std::mem::offset_of!(Self, start) as i32;
    /// Where an extent holds its number of bytes.
    pub const SIZE: i32 = std::mem::offset_of!(Self, size) as i32;
    /// The widest access that needs only its first byte checked.
    pub const SLACK: usize = GRAIN;

    pub(super) fn start(&self) -> usize {
        self.start
    }

    /// The bytes from `address` to the end.
    pub(super) fn remaining(&self, address: usize) -> Option<usize> {
        self.size.checked_sub(address.checked_sub(self.start)?)
    }

    /// Why an access that is not within it fails.
    pub(super) fn violation(&self) -> &'static str {
        match self.state {
            State::Invalid => "uses a memref that is poison",
            State::Freed => "uses memory that was freed",
            State::OutOfScope => "uses stack memory whose scope has ended",
            _ => "is out of bounds: the view reaches outside its allocation",
        }
    }
}

/// All the memory of a compiled program. Dropping it frees what the program did not.
#[derive(Default)]
pub struct Heap {
    /// The addresses of all extents, each a leaked box.
    extents: Vec<usize>,
    retired: VecDeque<usize>,
    /// The extent of each live allocation, by its first address.
    live: FxHashMap<usize, usize>,
    scoped: Vec<usize>,
    globals: Vec<usize>,
    descriptors: FxHashSet<Box<[i64]>>,
}

impl Heap {
    /// Adds a global of zeros, and gives its number and its bytes.
    pub fn add_global(&mut self, size: usize, alignment: usize) -> Result<(usize, &mut [u8]), String> {
        let start = self.allocate(size, alignment, Lifetime::Global)?.start;
        // SAFETY: these bytes were just allocated and zeroed, and stay while the heap is borrowed.
        Ok((self.globals.len() - 1, unsafe { std::slice::from_raw_parts_mut(start as *mut u8, size) }))
    }

    /// The addresses of the extents of the globals, by number.
    pub(super) fn globals(&self) -> *const usize {
        self.globals.as_ptr()
    }

    /// Allocates zeros.
    pub(super) fn allocate(&mut self, size: usize, alignment: usize, lifetime: Lifetime) -> Result<&Extent, String> {
        let exhausted = || format!("cannot allocate {size} bytes");
        let alignment = alignment.max(GRAIN);
        let capacity = size.checked_add(alignment).ok_or_else(exhausted)?;
        let layout = alloc::Layout::from_size_align(capacity, GRAIN).map_err(|_| exhausted())?;
        // SAFETY: the size is at least `GRAIN`, and so not zero.
        let block = unsafe { alloc::alloc_zeroed(layout) } as usize;
        if block == 0 {
            return Err(exhausted());
        }
        let state = match lifetime {
            Lifetime::Manual => State::Manual,
            Lifetime::Scoped => State::Scoped,
            Lifetime::Global => State::Global,
        };
        Ok(self.record(Extent { start: block.next_multiple_of(alignment), size, state, block, capacity }))
    }

    /// The extent for `addresses` in a block that C code returned: the one it has, if the block came from here.
    pub(super) fn adopt(&mut self, block: usize, addresses: Range<usize>) -> usize {
        self.live.get(&block).copied().unwrap_or_else(|| {
            let (start, size) = (addresses.start, addresses.len());
            std::ptr::from_ref(self.record(Extent { start, size, state: State::Foreign, block, capacity: 0 })) as usize
        })
    }

    fn record(&mut self, extent: Extent) -> &Extent {
        let (start, state) = (extent.start, extent.state);
        let reused = if self.retired.len() > QUARANTINE { self.retired.pop_front() } else { None };
        let address = match reused {
            Some(address) => {
                // SAFETY: it is one of `self.extents`, to which no reference is held.
                unsafe { (address as *mut Extent).write(extent) };
                address
            }
            None => {
                let address = Box::into_raw(Box::new(extent)) as usize;
                self.extents.push(address);
                address
            }
        };
        match state {
            State::Scoped => self.scoped.push(address),
            State::Global => self.globals.push(address),
            _ => {}
        }
        if state != State::Foreign {
            self.live.insert(start, address);
        }
        // SAFETY: extents live as long as the heap, and change only while it is borrowed mutably.
        unsafe { &*(address as *const Extent) }
    }

    /// Frees an allocation at the program's request.
    ///
    /// # Safety
    /// `extent` is the address of an extent of this heap, or of [`NOWHERE`].
    pub(super) unsafe fn free(&mut self, extent: usize) -> Result<(), &'static str> {
        // SAFETY: the caller's promise.
        match unsafe { (*(extent as *const Extent)).state } {
            State::Manual | State::Foreign => {
                // SAFETY: it is live, and so is not `NOWHERE`.
                unsafe { self.end(extent, State::Freed) };
                Ok(())
            }
            State::Freed => Err("frees memory that was already freed"),
            State::Scoped | State::OutOfScope => Err("frees stack memory"),
            State::Global => Err("frees a global"),
            State::Invalid => Err(NOWHERE.violation()),
        }
    }

    /// The number of scoped allocations, for [`Heap::leave_scope`].
    pub(super) fn enter_scope(&self) -> usize {
        self.scoped.len()
    }

    /// Ends the scoped allocations that were made since `mark` was taken.
    pub(super) fn leave_scope(&mut self, mark: usize) {
        for extent in self.scoped.split_off(mark.min(self.scoped.len())) {
            // SAFETY: nothing else ends a scoped allocation.
            unsafe { self.end(extent, State::OutOfScope) };
        }
    }

    /// # Safety
    /// `address` is that of a live extent of this heap.
    unsafe fn end(&mut self, address: usize, state: State) {
        // SAFETY: the caller's promise. The block goes back to the allocator that it came from, once.
        unsafe {
            let extent = &mut *(address as *mut Extent);
            if extent.state == State::Foreign {
                free(extent.block as *mut c_void);
            } else {
                self.live.remove(&extent.start);
                alloc::dealloc(
                    extent.block as *mut u8,
                    alloc::Layout::from_size_align_unchecked(extent.capacity, GRAIN),
                );
            }
            (extent.size, extent.state) = (0, state);
        }
        self.retired.push_back(address);
    }

    /// The bytes from `address` up to a zero in the same allocation.
    pub(super) fn string_at(&self, address: usize) -> Result<Vec<u8>, &'static str> {
        // SAFETY: extents live as long as the heap.
        let extents = self.live.values().map(|&extent| unsafe { &*(extent as *const Extent) });
        let room = extents.filter_map(|extent| extent.remaining(address)).max().filter(|&room| room > 0);
        // SAFETY: these bytes are in a live allocation.
        let bytes = room.map_or(&[][..], |room| unsafe { std::slice::from_raw_parts(address as *const u8, room) });
        let string = std::ffi::CStr::from_bytes_until_nul(bytes).map_err(|_| "is not given the address of a string")?;
        Ok(string.to_bytes().into())
    }

    /// The address of a copy of `words` that lasts as long as the heap. Equal descriptors share one.
    pub(super) fn keep_descriptor(&mut self, words: &[i64]) -> usize {
        if !self.descriptors.contains(words) {
            self.descriptors.insert(words.into());
        }
        self.descriptors.get(words).expect("it was just added").as_ptr() as usize
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for extent in std::mem::take(&mut self.live).into_values() {
            // SAFETY: `live` holds each live extent once.
            unsafe { self.end(extent, State::Freed) };
        }
        for &extent in &self.extents {
            // SAFETY: each came from `Box::into_raw`, and no code runs on this heap any more.
            drop(unsafe { Box::from_raw(extent as *mut Extent) });
        }
    }
}

//! Allocations, and the records that accesses are checked against.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Buffer, Lifetime};

/// How many extents of freed allocations wait before one is used again. Until then, a stale memref is told apart.
const QUARANTINE: usize = 4096;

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
    /// It is a tensor of the caller.
    Lent,
    Freed,
    OutOfScope,
}

/// The addresses that an allocation has, none once it has ended.
#[repr(C)]
pub struct Extent {
    start: usize,
    size: usize,
    state: State,
    /// Its size, or zero if it is read-only.
    writable_size: usize,
    /// What C code got from its allocator.
    foreign_block: usize,
}

/// The extent of memrefs that refer to nothing. Its zeros are also a descriptor of rank 0.
pub(super) static NOWHERE: Extent = Extent::new(0, 0, State::Invalid);

impl Extent {
    /// Where an extent holds its first address.
    pub const START: i32 = std::mem::offset_of!(Self, start) as i32;
    /// Where an extent holds its number of bytes.
    pub const SIZE: i32 = std::mem::offset_of!(Self, size) as i32;
    /// Where an extent holds the number of bytes that may be written: all or none.
    pub const WRITABLE_SIZE: i32 = std::mem::offset_of!(Self, writable_size) as i32;

    const fn new(start: usize, size: usize, state: State) -> Self {
        Self { start, size, state, writable_size: size, foreign_block: 0 }
    }

    pub(super) fn start(&self) -> usize {
        self.start
    }

    /// The bytes from `address` to the end.
    pub(super) fn remaining(&self, address: usize) -> Option<usize> {
        self.size.checked_sub(address.checked_sub(self.start)?)
    }

    /// Lets its bytes leave memory, if they are part of a mapped file.
    pub(super) fn release(&self) {
        crate::MappedFile::release_addresses(self.start..self.start + self.size);
    }

    /// Fails if it is a constant or an input.
    pub(super) fn check_writable(&self) -> Result<(), &'static str> {
        match self.state {
            _ if self.writable_size == self.size => Ok(()),
            State::Global => Err("writes to a constant global"),
            _ => Err("writes to an input tensor"),
        }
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
    /// How many of the first retired extents no memref can still refer to.
    reusable: usize,
    /// The extent and the memory of each live allocation that is not a global, by its first address.
    live: FxHashMap<usize, (usize, Buffer)>,
    scoped: Vec<usize>,
    lent: Vec<usize>,
    /// The extent of each global, and its memory unless it is a constant.
    globals: Vec<(usize, Option<Buffer>)>,
    descriptors: FxHashSet<Box<[i64]>>,
}

impl Heap {
    /// Adds a global, and gives the address of its extent.
    pub(super) fn add_variable(&mut self, buffer: Buffer) -> usize {
        let extent = self.record(Extent::new(buffer.address(), buffer.len(), State::Global));
        self.globals.push((extent, Some(buffer)));
        extent
    }

    /// The bytes of the global of this number, unless it is a constant.
    pub(super) fn variable(&self, number: usize) -> Option<&[u8]> {
        self.globals[number].1.as_deref()
    }

    /// Ends all but the first `count` globals.
    pub(super) fn keep_globals(&mut self, count: usize) {
        for (extent, _) in self.globals.split_off(count) {
            // SAFETY: nothing else ends a global.
            unsafe { self.end(extent, State::Freed) };
        }
    }

    /// Adds a read-only global, whose bytes must stay as long as it is used, and gives the address of its extent.
    pub(super) fn add_constant(&mut self, bytes: &[u8]) -> usize {
        let extent = Extent { writable_size: 0, ..Extent::new(bytes.as_ptr() as usize, bytes.len(), State::Global) };
        let extent = self.record(extent);
        self.globals.push((extent, None));
        extent
    }

    /// The address of an extent for the caller's memory, until [`Heap::end_call`].
    pub(super) fn lend(&mut self, start: usize, size: usize, is_writable: bool) -> usize {
        let writable_size = if is_writable { size } else { 0 };
        let extent = self.record(Extent { writable_size, ..Extent::new(start, size, State::Lent) });
        self.lent.push(extent);
        extent
    }

    /// Gives back what was lent. Unless it `keeps_allocations`, it also frees what the program did not.
    pub(super) fn end_call(&mut self, keeps_allocations: bool) {
        while let Some(extent) = self.lent.pop() {
            // SAFETY: nothing else ends what is lent.
            unsafe { self.end(extent, State::Freed) };
        }
        if !keeps_allocations {
            self.descriptors.clear();
            for extent in self.live.values().map(|allocation| allocation.0).collect::<Vec<_>>() {
                // SAFETY: `live` holds each live extent once.
                unsafe { self.end(extent, State::Freed) };
            }
            self.reusable = self.retired.len();
        }
    }

    /// Allocates zeros.
    pub(super) fn allocate(&mut self, size: usize, alignment: usize, lifetime: Lifetime) -> Result<&Extent, String> {
        let buffer = Buffer::zeroed(size, alignment)?;
        let state = if lifetime == Lifetime::Scoped { State::Scoped } else { State::Manual };
        let extent = self.record(Extent::new(buffer.address(), size, state));
        self.live.insert(buffer.address(), (extent, buffer));
        if state == State::Scoped {
            self.scoped.push(extent);
        }
        // SAFETY: extents live as long as the heap, and change only while it is borrowed mutably.
        Ok(unsafe { &*(extent as *const Extent) })
    }

    /// The extent for `addresses` in a block that C code returned: the one it has, if the block came from here.
    pub(super) fn adopt(&mut self, block: usize, addresses: Range<usize>) -> usize {
        let own = self.live.get(&block).map(|allocation| allocation.0);
        let own = own.or_else(|| Some(std::ptr::from_ref(self.lasting().find(|one| one.start == block)?) as usize));
        let foreign = Extent { foreign_block: block, ..Extent::new(addresses.start, addresses.len(), State::Foreign) };
        own.unwrap_or_else(|| self.record(foreign))
    }

    /// The extents of the globals and of what is lent.
    fn lasting(&self) -> impl Iterator<Item = &Extent> {
        let addresses = self.globals.iter().map(|global| &global.0).chain(&self.lent);
        // SAFETY: extents live as long as the heap.
        addresses.map(|&extent| unsafe { &*(extent as *const Extent) })
    }

    /// Gives the address that `extent` is kept at.
    fn record(&mut self, extent: Extent) -> usize {
        let may_reuse = self.reusable > 0 || self.retired.len() > QUARANTINE;
        let Some(address) = may_reuse.then(|| self.retired.pop_front()).flatten() else {
            let address = Box::into_raw(Box::new(extent)) as usize;
            self.extents.push(address);
            return address;
        };
        self.reusable = self.reusable.saturating_sub(1);
        // SAFETY: it is one of `self.extents`, to which no reference is held.
        unsafe { (address as *mut Extent).write(extent) };
        address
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
            State::Lent => Err("frees a tensor of the caller"),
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
        // SAFETY: the caller's promise.
        let extent = unsafe { &mut *(address as *mut Extent) };
        match extent.state {
            // SAFETY: the block goes back to the allocator that it came from, once.
            State::Foreign => unsafe { libc::free(extent.foreign_block as *mut _) },
            State::Manual | State::Scoped => drop(self.live.remove(&extent.start)),
            _ => {}
        }
        *extent = Extent::new(extent.start, 0, state);
        self.retired.push_back(address);
    }

    /// The bytes from `address` up to a zero in the same allocation.
    pub(super) fn string_at(&self, address: usize) -> Result<Vec<u8>, &'static str> {
        // SAFETY: extents live as long as the heap.
        let allocations = self.live.values().map(|allocation| unsafe { &*(allocation.0 as *const Extent) });
        let extents = allocations.chain(self.lasting());
        let room = extents.filter_map(|extent| extent.remaining(address)).max().filter(|&room| room > 0);
        // SAFETY: these bytes are in a live allocation.
        let bytes = room.map_or(&[][..], |room| unsafe { std::slice::from_raw_parts(address as *const u8, room) });
        let string = std::ffi::CStr::from_bytes_until_nul(bytes).map_err(|_| "is not given the address of a string")?;
        Ok(string.to_bytes().into())
    }

    /// The address of a copy of `words` that lasts as long as the allocations may. Equal descriptors share one.
    pub(super) fn keep_descriptor(&mut self, words: &[i64]) -> usize {
        if !self.descriptors.contains(words) {
            self.descriptors.insert(words.into());
        }
        self.descriptors.get(words).expect("it was just added").as_ptr() as usize
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for &extent in &self.extents {
            // SAFETY: each came from `Box::into_raw`, and no code runs on this heap any more.
            drop(unsafe { Box::from_raw(extent as *mut Extent) });
        }
    }
}

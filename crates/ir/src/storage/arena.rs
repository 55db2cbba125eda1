//! A pool of records that reuses freed slots, can undo its writes and can sit on top of a frozen pool.

use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

/// Consecutive slots of an arena.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

/// Spans up to this length take exactly their length; longer ones take the next power of two.
const EXACT: u32 = 8;

impl Span {
    #[inline]
    pub fn indices(self) -> Range<u32> {
        self.start..self.start + self.len
    }

    /// The slot at `position`, if there is one.
    #[inline]
    pub fn slot(self, position: usize) -> Option<u32> {
        (position < self.len as usize).then(|| self.start + position as u32)
    }

    #[inline]
    pub fn capacity(self) -> u32 {
        if self.len <= EXACT { self.len } else { self.len.next_power_of_two() }
    }

    #[inline]
    fn size_class(self) -> usize {
        (if self.len <= EXACT { self.len } else { EXACT + self.capacity().ilog2() }) as usize
    }
}

pub(crate) trait Record: Clone {
    /// Makes every handle to this record stale.
    fn vacate(&mut self) {}
}

pub(crate) struct Arena<T> {
    /// The records from index `offset` on.
    records: Vec<T>,
    offset: u32,
    /// The records below `offset`, which are read-only.
    frozen: Option<Arc<Vec<T>>>,
    /// The starts of free spans, by size class.
    free: Vec<Vec<u32>>,
    logging: bool,
    overwritten: Vec<(u32, T)>,
    allocated: Vec<Span>,
    /// Freed under a transaction. These stay readable until it commits.
    released: Vec<Span>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self {
            records: Vec::new(),
            offset: 0,
            frozen: None,
            free: Vec::new(),
            logging: false,
            overwritten: Vec::new(),
            allocated: Vec::new(),
            released: Vec::new(),
        }
    }
}

impl<T: Record> Arena<T> {
    /// One more than the highest index in use.
    #[inline]
    pub fn bound(&self) -> usize {
        self.offset as usize + self.records.len()
    }

    /// The lowest index that can be written.
    #[inline]
    pub fn floor(&self) -> u32 {
        self.offset
    }

    /// The record at `index`, unless it is frozen.
    #[inline]
    pub fn get_own(&self, index: u32) -> Option<&T> {
        self.records.get(index.wrapping_sub(self.offset) as usize)
    }

    pub fn get(&self, index: u32) -> Option<&T> {
        self.get_own(index).or_else(|| self.frozen.as_ref()?.get(index as usize))
    }

    #[cold]
    #[inline(never)]
    fn frozen_record(&self, index: u32) -> &T {
        self.get(index).expect("links inside the IR are valid")
    }

    #[inline]
    pub fn slice(&self, span: Span) -> &[T] {
        if span.len == 0 {
            return &[];
        }
        let (records, start) = match span.start.checked_sub(self.offset) {
            Some(start) => (&self.records, start),
            None => (&**self.frozen.as_ref().expect("the frozen base is still attached"), span.start),
        };
        &records[start as usize..(start + span.len) as usize]
    }

    #[inline]
    pub fn add(&mut self, record: T) -> u32 {
        self.allocate(1, record).start
    }

    /// `len` consecutive copies of `fill`.
    #[inline]
    pub fn allocate(&mut self, len: usize, fill: T) -> Span {
        let mut span = Span { start: 0, len: len as u32 };
        if len == 0 {
            return span;
        }
        if let Some(start) = self.free.get_mut(span.size_class()).and_then(Vec::pop) {
            span.start = start;
            self.records[(start - self.offset) as usize..][..len].fill(fill);
        } else {
            assert!(self.bound() + 2 * len < u32::MAX as usize, "the IR has outgrown its 32-bit indices");
            span.start = self.bound() as u32;
            self.records.extend(std::iter::repeat_n(fill, span.capacity() as usize));
            let end = (span.start - self.offset) as usize + len;
            self.records[end..].iter_mut().for_each(T::vacate);
        }
        if self.logging {
            self.allocated.push(span);
        }
        span
    }

    #[inline]
    pub fn remove(&mut self, index: u32) {
        self.release(Span { start: index, len: 1 });
    }

    #[inline]
    pub fn release(&mut self, span: Span) {
        if span.len == 0 {
            return;
        }
        if span.start < self.offset {
            frozen_write();
        }
        if self.logging { self.released.push(span) } else { self.recycle(span) }
    }

    #[inline]
    fn recycle(&mut self, span: Span) {
        self.records[(span.start - self.offset) as usize..][..span.len as usize].iter_mut().for_each(T::vacate);
        let class = span.size_class();
        if self.free.len() <= class {
            self.free.resize_with(class + 1, Vec::new);
        }
        self.free[class].push(span.start);
    }

    /// Takes over the records of `other`, after its own, and lets `relink` correct each.
    pub fn append(&mut self, mut other: Self, relink: impl FnMut(&mut T)) {
        assert!(self.bound() + other.bound() < u32::MAX as usize, "the IR has outgrown its 32-bit indices");
        let start = self.bound() as u32;
        other.records.iter_mut().for_each(relink);
        self.records.append(&mut other.records);
        self.free.resize_with(self.free.len().max(other.free.len()), Vec::new);
        for (own, added) in self.free.iter_mut().zip(other.free) {
            own.extend(added.into_iter().map(|index| start + index));
        }
    }

    pub fn overlay(&self) -> Self {
        debug_assert!(self.records.is_empty(), "only a frozen arena has overlays");
        Self { offset: self.offset, frozen: self.frozen.clone(), ..Self::default() }
    }

    #[cold]
    fn log_write(&mut self, index: u32) {
        self.overwritten.push((index, self[index].clone()));
    }
}

impl<T: Record> Index<u32> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        self.get_own(index).unwrap_or_else(|| self.frozen_record(index))
    }
}

impl<T: Record> IndexMut<u32> for Arena<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        if self.logging {
            self.log_write(index);
        }
        self.records.get_mut(index.wrapping_sub(self.offset) as usize).unwrap_or_else(|| frozen_write())
    }
}

#[cold]
fn frozen_write() -> ! {
    panic!("a nested pass changed IR outside the op that it runs on")
}

/// The lengths of an arena's undo logs.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    overwritten: usize,
    allocated: usize,
    released: usize,
}

/// What is done to all the arenas of a storage at once.
pub(crate) trait Journal {
    /// Starts logging, if it was off.
    fn mark(&mut self) -> Mark;
    /// Restores the records as they were at `mark`.
    fn undo(&mut self, mark: Mark);
    /// Stops logging and frees what was released meanwhile.
    fn settle(&mut self);
    /// Makes the records read-only and shareable.
    fn freeze(&mut self);
    /// Undoes `freeze`, once no overlay is attached.
    fn thaw(&mut self);
    /// Lets go of an overlay's base. Its own records stay readable.
    fn detach(&mut self);
}

impl<T: Record> Journal for Arena<T> {
    fn mark(&mut self) -> Mark {
        self.logging = true;
        Mark { overwritten: self.overwritten.len(), allocated: self.allocated.len(), released: self.released.len() }
    }

    fn undo(&mut self, mark: Mark) {
        for (index, record) in self.overwritten.drain(mark.overwritten..).rev() {
            self.records[(index - self.offset) as usize] = record;
        }
        self.released.truncate(mark.released);
        for span in self.allocated.split_off(mark.allocated) {
            self.recycle(span);
        }
    }

    fn settle(&mut self) {
        self.logging = false;
        self.overwritten.clear();
        self.allocated.clear();
        while let Some(span) = self.released.pop() {
            self.recycle(span);
        }
    }

    fn freeze(&mut self) {
        self.offset = self.records.len() as u32;
        self.frozen = Some(Arc::new(std::mem::take(&mut self.records)));
    }

    fn thaw(&mut self) {
        self.records = self.frozen.take().and_then(Arc::into_inner).expect("every overlay was detached");
        self.offset = 0;
    }

    fn detach(&mut self) {
        self.frozen = None;
    }
}

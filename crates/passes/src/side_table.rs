//! Dense tables by the index of an op, a value or a block.

const PAGE: usize = 1024;

/// Holds the default at every index until it is set. Pages are made on demand, so that work on a small part of a
/// large module costs little.
#[derive(Default)]
pub(crate) struct SideTable<T> {
    pages: Vec<Option<Box<[T; PAGE]>>>,
}

impl<T: Copy + Default> SideTable<T> {
    #[inline]
    pub fn get(&self, index: usize) -> T {
        match self.pages.get(index / PAGE) {
            Some(Some(page)) => page[index % PAGE],
            _ => T::default(),
        }
    }

    /// Returns what was there.
    #[inline]
    pub fn set(&mut self, index: usize, value: T) -> T {
        match self.pages.get_mut(index / PAGE) {
            Some(Some(page)) => std::mem::replace(&mut page[index % PAGE], value),
            _ => self.set_in_new_page(index, value),
        }
    }

    #[cold]
    fn set_in_new_page(&mut self, index: usize, value: T) -> T {
        self.pages.resize_with(self.pages.len().max(index / PAGE + 1), || None);
        self.pages[index / PAGE] = Some(Box::new([T::default(); PAGE]));
        self.set(index, value)
    }
}

//! Calling the vector code of one loop nest on a range of its tiles.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// Is given an array of pointers, which it may change, and a number of tiles along the last loop.
type TileFunction = unsafe extern "C" fn(*mut usize, usize);

pub(super) type Addresses = SmallVec<[usize; 16]>;

/// Where a pointer of a kernel is at the first tile.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PointerStart {
    /// The number of the buffer that it is in. A counter has none.
    pub buffer: Option<usize>,
    /// The bytes from the first element.
    pub offset: i64,
}

/// A loop over tiles.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TileLoop {
    /// How many there are.
    pub count: usize,
    /// The bytes by which each pointer moves from one to the next.
    pub strides: Vec<i64>,
    /// What the last one, if it is smaller, adds to the number of the function.
    pub last_shape: usize,
}

/// The code of a loop nest, and how to go through its tiles.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    /// Where the function for each shape of tile starts in the code.
    pub entries: [usize; 4],
    /// What the functions are given.
    pub pointers: Vec<PointerStart>,
    /// Outermost first.
    pub loops: Vec<TileLoop>,
    /// An estimate for all tiles.
    pub cycles: u64,
}

impl Kernel {
    pub(super) fn tiles(&self) -> usize {
        self.loops.iter().map(|tile_loop| tile_loop.count).product()
    }

    /// Computes `tiles`. `buffer` gives the address of the first element of each buffer.
    ///
    /// # Safety
    /// `code` is the address of the kernel's code, and the buffers have all that the nest accesses.
    pub(super) unsafe fn run(&self, code: usize, buffer: impl Fn(usize) -> usize, tiles: Range<usize>) {
        let start =
            |pointer: &PointerStart| pointer.buffer.map_or(0, &buffer).wrapping_add_signed(pointer.offset as isize);
        let mut pointers: Addresses = self.pointers.iter().map(start).collect();
        let mut given = pointers.clone();
        let (pointers, given) = (&mut pointers[..], &mut given[..]);
        let mut call = |shape: usize, pointers: &[usize], count: usize| {
            given.copy_from_slice(pointers);
            // SAFETY: the caller's promise.
            unsafe { std::mem::transmute::<usize, TileFunction>(code + self.entries[shape])(given.as_mut_ptr(), count) }
        };
        let Some((inner, outer)) = self.loops.split_last() else { return call(0, pointers, 1) };

        let (mut counters, mut before) = (Addresses::from_elem(0, self.loops.len()), tiles.start);
        for (counter, tile_loop) in counters.iter_mut().zip(&self.loops).rev() {
            (*counter, before) = (before % tile_loop.count, before / tile_loop.count);
            tile_loop.advance(pointers, *counter as isize);
        }
        let (mut first, mut left) = (counters[outer.len()], tiles.len());
        loop {
            let lasts = counters.iter().zip(outer).filter(|&(&counter, tile_loop)| counter + 1 == tile_loop.count);
            let (shape, count) =
                (lasts.map(|(_, tile_loop)| tile_loop.last_shape).sum(), left.min(inner.count - first));
            let whole = count - usize::from(inner.last_shape != 0 && first + count == inner.count);
            if whole > 0 {
                call(shape, pointers, whole);
            }
            if whole < count {
                inner.advance(pointers, whole as isize);
                call(shape + inner.last_shape, pointers, 1);
                first += whole;
            }
            left -= count;
            if left == 0 {
                return;
            }
            if first > 0 {
                inner.advance(pointers, -(std::mem::take(&mut first) as isize));
            }
            for (counter, tile_loop) in counters.iter_mut().zip(outer).rev() {
                let next = if *counter + 1 < tile_loop.count { *counter + 1 } else { 0 };
                tile_loop.advance(pointers, next as isize - std::mem::replace(counter, next) as isize);
                if next > 0 {
                    break;
                }
            }
        }
    }
}

impl TileLoop {
    #[inline]
    fn advance(&self, pointers: &mut [usize], tiles: isize) {
        for (pointer, &stride) in pointers.iter_mut().zip(&self.strides) {
            *pointer = pointer.wrapping_add_signed(tiles.wrapping_mul(stride as isize));
        }
    }
}

//! Where the elements of a strided array are.

use std::ops::Range;

use terrace_list::{List, list};

/// One number for each dimension.
pub type Extents = List<i64>;

/// What ends an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// The program frees it.
    Manual,
    /// It ends with the scope around it.
    Scoped,
    /// It lasts as long as the program.
    Global,
}

/// The element at `indices` is at position `offset + Σ indices[d] * strides[d]`, counted in elements.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The position of the first element.
    pub offset: i64,
    /// How many elements each dimension has.
    pub sizes: Extents,
    /// How far apart neighbours in each dimension are.
    pub strides: Extents,
}

impl Layout {
    /// Contiguous from position 0, with the last dimension innermost.
    pub fn row_major(sizes: &[i64]) -> Self {
        let mut strides: Extents = list![1; sizes.len()];
        for inner in (1..sizes.len()).rev() {
            strides[inner - 1] = strides[inner].wrapping_mul(sizes[inner]);
        }
        Self { offset: 0, sizes: sizes.into(), strides }
    }

    /// A layout of `sizes` that keeps the offset and the strides of this one, but for those that are `i64::MIN`, or
    /// dynamic. Such a stride steps over all that the static ones, and the dynamic ones inside it, reach.
    pub fn completed(&self, sizes: &[i64]) -> Self {
        const DYNAMIC: i64 = i64::MIN;
        let reach = |(&stride, &size): (&i64, &i64)| stride.saturating_abs().saturating_mul((size - 1).max(0));
        let fixed = self.strides.iter().zip(sizes).filter(|pair| *pair.0 != DYNAMIC);
        let (mut span, mut strides) = (fixed.map(reach).fold(1, i64::saturating_add), self.strides.clone());
        for (stride, &size) in strides.iter_mut().zip(sizes).rev().filter(|pair| *pair.0 == DYNAMIC) {
            (*stride, span) = (span, span.saturating_mul(size));
        }
        Self { offset: if self.offset == DYNAMIC { 0 } else { self.offset }, sizes: sizes.into(), strides }
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.sizes.len()
    }

    /// The number of elements, unless a size is negative or there are too many to count.
    pub fn element_count(&self) -> Option<usize> {
        let start = if self.sizes.contains(&0) { 0 } else { 1 };
        let times = |count: i64, &size: &i64| count.checked_mul(size).filter(|_| size >= 0);
        self.sizes.iter().try_fold(start, times)?.try_into().ok()
    }

    /// The position of the element at `indices`, or else the first dimension whose index is out of bounds.
    #[inline]
    pub fn position(&self, indices: &[i64]) -> Result<i64, usize> {
        let mut position = self.offset;
        for (dimension, ((&index, &size), &stride)) in indices.iter().zip(&self.sizes).zip(&self.strides).enumerate() {
            if !(0..size).contains(&index) {
                return Err(dimension);
            }
            position = position.wrapping_add(index.wrapping_mul(stride));
        }
        Ok(position)
    }

    /// The bytes from the start of its lowest element to the end of its highest, unless they can't be counted.
    pub fn byte_span(&self, element_size: usize) -> Option<Range<i64>> {
        if self.element_count()? == 0 {
            return Some(0..0);
        }
        let (mut lowest, mut highest) = (self.offset, self.offset);
        for (&size, &stride) in self.sizes.iter().zip(&self.strides) {
            let end = if stride < 0 { &mut lowest } else { &mut highest };
            *end = end.checked_add((size - 1).checked_mul(stride)?)?;
        }
        let element_size = i64::try_from(element_size).ok()?;
        Some(lowest.checked_mul(element_size)?..highest.checked_add(1)?.checked_mul(element_size)?)
    }

    /// The bytes that an allocation needs before position 0 and from there on, or why there can be none.
    pub fn allocation(&self, element_size: usize) -> Result<(usize, usize), String> {
        let span = self.byte_span(element_size).ok_or_else(|| format!("cannot allocate the shape {:?}", self.sizes))?;
        Ok((span.start.min(0).unsigned_abs() as usize, span.end.max(0) as usize))
    }

    /// The position of each element, in row-major order.
    pub fn positions(&self) -> impl Iterator<Item = i64> + use<> {
        let (layout, mut position) = (self.clone(), self.offset);
        let mut indices: Extents = list![0; self.rank()];
        (0..self.element_count().unwrap_or(0)).map(move |_| {
            let current = position;
            for ((index, &size), &stride) in indices.iter_mut().zip(&layout.sizes).zip(&layout.strides).rev() {
                *index += 1;
                position = position.wrapping_add(stride);
                if *index < size {
                    break;
                }
                *index = 0;
                position = position.wrapping_sub(stride.wrapping_mul(size));
            }
            current
        })
    }

    /// The indices of each element, in row-major order.
    pub fn indices(&self) -> impl Iterator<Item = Extents> + use<> {
        let dense = Self::row_major(&self.sizes);
        (0..self.element_count().unwrap_or(0) as i64).map(move |number| {
            dense.sizes.iter().zip(&dense.strides).map(|(size, step)| number / step % size).collect()
        })
    }

    /// How many of the innermost dimensions together form runs of adjacent elements.
    pub fn contiguous_rank(&self) -> usize {
        let mut run = 1i64;
        let continues = |&(&size, &stride): &(&i64, &i64)| {
            let continues = size == 1 || stride == run;
            run = run.wrapping_mul(size);
            continues
        };
        self.sizes.iter().zip(&self.strides).rev().take_while(continues).count()
    }

    /// The layout of the first `rank` dimensions.
    pub fn outer(&self, rank: usize) -> Self {
        Self { offset: self.offset, sizes: self.sizes[..rank].into(), strides: self.strides[..rank].into() }
    }

    /// The box that starts at `offsets` and takes `sizes` elements, `steps` apart, in each dimension.
    pub fn slice(&self, offsets: &[i64], sizes: &[i64], steps: &[i64]) -> Self {
        let scaled = |(&factor, &stride): (&i64, &i64)| factor.wrapping_mul(stride);
        Self {
            offset: offsets.iter().zip(&self.strides).map(scaled).fold(self.offset, i64::wrapping_add),
            sizes: sizes.into(),
            strides: steps.iter().zip(&self.strides).map(scaled).collect(),
        }
    }
}

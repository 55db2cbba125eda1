//! Accessing a buffer whose elements have moved.

use crate::{Buffer, Linear, Nest, Node};

impl Nest {
    /// This as it must be if the elements of `buffer`, an array of `shape`, are at `layout` rather than row-major.
    pub fn reading_as(&self, buffer: Buffer, shape: &[i64], layout: &Linear) -> Option<Self> {
        let nest = self.aligned(shape, |nest| nest.reads_of(buffer))?;
        Some(nest.map_nodes(|_, node| match node {
            Node::Load(read, position) if read == buffer => Node::Load(read, nest.moved(&position, shape, layout)),
            node => node,
        }))
    }

    /// Likewise for the buffer that it writes.
    pub fn writing_as(&self, shape: &[i64], layout: &Linear) -> Option<Self> {
        let nest = self.aligned(shape, |nest| Some(vec![&nest.write]))?;
        Some(Self { write: nest.moved(&nest.write, shape, layout), ..nest })
    }

    fn moved(&self, position: &Linear, shape: &[i64], layout: &Linear) -> Linear {
        layout.substitute(&position.indices(&self.sizes, shape).expect("the loops were aligned"), self.sizes.len())
    }

    /// This with leading loops that count `tiles` tiles, where tile `t` accesses only the `t`-th of that many equal parts
    /// of each buffer in `local`. That gives the number of elements of each, with `None` for the one that is written.
    pub fn tiled(&self, tiles: i64, local: &[(Option<Buffer>, i64)]) -> Option<Self> {
        fn positions(nest: &Nest, buffer: Option<Buffer>) -> Option<Vec<&Linear>> {
            buffer.map_or_else(|| Some(vec![&nest.write]), |buffer| nest.reads_of(buffer))
        }
        let mut nest = self.clone();
        for &(buffer, count) in local {
            (count % tiles == 0).then_some(())?;
            nest = nest.aligned(&[tiles, count / tiles], |nest| positions(nest, buffer))?;
        }
        let mut numbers = Vec::new();
        for &(buffer, count) in local {
            for position in positions(&nest, buffer)? {
                numbers.push(position.indices(&nest.sizes, &[tiles, count / tiles])?.swap_remove(0));
            }
        }
        let number = numbers.first().filter(|first| numbers.iter().all(|other| other == *first))?;
        let mut order: Vec<usize> = nest.members(number.loops()).collect();
        order.sort_by_key(|&counter| -number.strides[counter]);
        let counts_tiles = *number == Linear::dense(&nest.sizes, order.iter().copied())
            && nest.points_of(number.loops()) == tiles
            && number.loops() & nest.reduction_loops() == 0;
        order.extend(nest.members(!number.loops()));
        counts_tiles.then(|| nest.reorder(&order))
    }

    /// How many leading parallel loops have `tiles` points together, if some do.
    pub fn loops_counting(&self, tiles: i64) -> Option<usize> {
        (0..=self.parallel).find(|&count| self.sizes[..count].iter().product::<i64>() == tiles)
    }
}

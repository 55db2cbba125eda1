//! The order of a nest's tiles, and the pointers that follow them.

use terrace_nest::{Buffer, Id, Linear, Nest, Node, Schedule, Sizes, Target};
use terrace_runtime::native::{PointerStart, TileLoop};

/// Weights of more bytes than this do not stay in the second cache beside all else, and are read one panel at a time.
const CACHE_BYTES: i64 = 192 << 10;

/// An address or a counter that moves with the loops.
#[derive(PartialEq)]
pub struct Pointer {
    /// What it points into; a counter starts at 0.
    buffer: Option<usize>,
    /// In bytes. The stride of a parallel loop is that of a whole tile.
    pub position: Linear,
}

/// The steps that a tile has along the vector loop, and along the row loop.
#[derive(Clone, Copy)]
pub struct Shape {
    pub width: i64,
    pub rows: i64,
}

pub struct Traversal<'a> {
    pub nest: &'a Nest,
    pub schedule: Schedule,
    pub target: Target,
    pub dependences: Vec<u64>,
    /// Those of the reduction loops come first, and so get registers.
    pub pointers: Vec<Pointer>,
    /// For each node that has a position, and last for the write: its pointer, and its bytes from there.
    pub places: Vec<(usize, i64)>,
    /// A pointer that runs through the next panel while this one is used.
    pub prefetch: Option<usize>,
    /// The parallel loops that have several tiles, outermost first.
    order: Vec<usize>,
}

impl<'a> Traversal<'a> {
    pub fn new(nest: &'a Nest, schedule: Schedule, target: Target, shared: usize) -> Self {
        let (dependences, count) = (nest.dependences(), nest.body.nodes().len());
        let (pointers, places, order) = (Vec::new(), vec![(0, 0); count + 1], Vec::new());
        let mut this = Self { nest, schedule, target, dependences, pointers, places, prefetch: None, order };
        this.order = (0..nest.parallel).filter(|&counter| this.tiles(counter) > 1).collect();

        let (stepping, others): (Vec<Id>, _) =
            (0..count).partition(|&id| this.dependences[id] & nest.reduction_loops() != 0);
        stepping.iter().for_each(|&id| this.place_node(id));
        if let Some(weights) = stepping.iter().copied().find(|&id| this.is_large_and_shared(id)) {
            let loops = this.dependences[weights];
            this.order.sort_by_key(|&counter| counter >= shared && loops >> counter & 1 == 0);
            this.prefetch_panels(weights);
        }
        others.into_iter().for_each(|id| this.place_node(id));
        this.places[count] = this.place(Some(nest.buffers().len()), &nest.write.scaled(nest.element().size()));
        this
    }

    /// The steps of a parallel loop in a whole tile.
    fn extent(&self, counter: usize) -> i64 {
        match counter {
            _ if counter == self.schedule.vector => self.schedule.vectors * self.schedule.lanes,
            _ if Some(counter) == self.schedule.row => self.schedule.rows,
            _ => 1,
        }
    }

    fn tiles(&self, counter: usize) -> i64 {
        (self.nest.sizes[counter] + self.extent(counter) - 1) / self.extent(counter)
    }

    fn place_node(&mut self, id: Id) {
        self.places[id] = match self.nest.body.node(id) {
            Node::Counter(value) => self.place(None, value),
            Node::Load(Buffer(buffer), position) => {
                self.place(Some(*buffer), &position.scaled(self.nest.body.ty(id).size()))
            }
            Node::Gather { buffer, .. } => self.place(Some(buffer.0), &Linear::constant(self.nest.sizes.len(), 0)),
            _ => return,
        };
    }

    /// Positions that move alike share a pointer.
    fn place(&mut self, buffer: Option<usize>, bytes: &Linear) -> (usize, i64) {
        let per_tile =
            |(counter, stride)| if counter < self.nest.parallel { stride * self.extent(counter) } else { stride };
        let strides: Sizes = bytes.strides.iter().copied().enumerate().map(per_tile).collect();
        let alike =
            self.pointers.iter().position(|pointer| pointer.buffer == buffer && pointer.position.strides == strides);
        let pointer = alike.unwrap_or_else(|| {
            self.pointers.push(Pointer { buffer, position: Linear { offset: bytes.offset, strides } });
            self.pointers.len() - 1
        });
        (pointer, bytes.offset - self.pointers[pointer].position.offset)
    }

    /// Whether the node `id` loads vectors that other tiles need too, from more than the cache holds.
    fn is_large_and_shared(&self, id: Id) -> bool {
        let (loops, nest) = (self.dependences[id], self.nest);
        matches!(nest.body.node(id), Node::Load(..))
            && loops >> self.schedule.vector & 1 == 1
            && self.schedule.row.is_some_and(|row| loops >> row & 1 == 0)
            && nest.points_of(loops) * nest.body.ty(id).size() > CACHE_BYTES
    }

    /// If the load `id` reads dense panels, spreads fetching the next one evenly over the tiles that use this one.
    fn prefetch_panels(&mut self, id: Id) {
        let (nest, loops, source) = (self.nest, self.dependences[id], &self.pointers[self.places[id].0]);
        let (reductions, row_bytes) =
            (nest.members(nest.reduction_loops()), nest.sizes[self.schedule.vector] * nest.body.ty(id).size());
        let steps = Linear::dense(&nest.sizes, reductions);
        if source.position.strides[nest.parallel..] != steps.scaled(row_bytes).strides[nest.parallel..] {
            return;
        }
        let users = || self.order.iter().copied().filter(|counter| loops >> counter & 1 == 0);
        let (tiles, points) =
            (users().map(|counter| self.tiles(counter)).product::<i64>(), nest.points_of(nest.reduction_loops()));
        let bytes = (row_bytes + tiles - 1) / tiles;
        let mut position = Linear { offset: source.position.offset + row_bytes * points, ..source.position.clone() };
        position.strides[nest.parallel..].copy_from_slice(&steps.scaled(bytes).strides[nest.parallel..]);
        users().rev().fold(bytes * points, |stride, counter| {
            position.strides[counter] = stride;
            stride * self.tiles(counter)
        });
        self.prefetch = Some(self.pointers.len());
        self.pointers.push(Pointer { buffer: source.buffer, position });
    }

    /// The loop along which one call of the kernel goes.
    pub fn innermost(&self) -> Option<usize> {
        self.order.last().copied()
    }

    /// The steps in the last tile of a parallel loop, if that is smaller than the others.
    fn remainder(&self, counter: usize) -> Option<i64> {
        Some(self.nest.sizes[counter] % self.extent(counter)).filter(|&rest| rest > 0 && self.order.contains(&counter))
    }

    /// The shapes of tile. Bit 0 of the position stands for the last tile of the vector loop, and bit 1 for that of the rows.
    pub fn shapes(&self) -> [Option<Shape>; 4] {
        let steps = |counter: Option<usize>, is_last: bool| match counter {
            _ if is_last => self.remainder(counter?),
            Some(counter) => Some(self.extent(counter).min(self.nest.sizes[counter])),
            None => Some(1),
        };
        std::array::from_fn(|bits| {
            Some(Shape {
                width: steps(Some(self.schedule.vector), bits & 1 != 0)?,
                rows: steps(self.schedule.row, bits & 2 != 0)?,
            })
        })
    }

    pub fn starts(&self) -> Vec<PointerStart> {
        self.pointers
            .iter()
            .map(|pointer| PointerStart { buffer: pointer.buffer, offset: pointer.position.offset })
            .collect()
    }

    pub fn tile_loops(&self) -> Vec<TileLoop> {
        let tile_loop = |&counter: &usize| TileLoop {
            count: self.tiles(counter) as usize,
            strides: self.pointers.iter().map(|pointer| pointer.position.strides[counter]).collect(),
            last_shape: self.remainder(counter).map_or(0, |_| if counter == self.schedule.vector { 1 } else { 2 }),
        };
        self.order.iter().map(tile_loop).collect()
    }
}

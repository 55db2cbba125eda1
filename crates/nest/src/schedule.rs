//! Choosing the tile of a nest that is computed in registers, by an estimate of cycles.

use crate::{Buffer, Function, Id, Nest, Node, Scalar};

/// The vector registers of a processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The 32-bit lanes of one.
    pub lanes: i64,
    /// How many there are.
    pub registers: i64,
}

/// What may still change about a nest, for the sake of a better tile.
#[derive(Clone, Copy, Default)]
pub struct Freedom<'a> {
    /// If reads can be served from copies in another layout: which buffers are constant, and so are copied only once.
    pub packing: Option<&'a dyn Fn(Buffer) -> bool>,
    /// Whether the buffer that is written can get another layout.
    pub layout: bool,
    /// The number of leading loops that are not to be tiled.
    pub fixed: usize,
}

/// A tile of `rows` × `vectors` registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    /// The loop that runs across the lanes. If it is a reduction loop, the lanes are combined at its end.
    pub vector: usize,
    /// The steps of that loop in one register.
    pub lanes: i64,
    /// How many registers a tile has along that loop.
    pub vectors: i64,
    /// Another parallel loop, of which a tile has several steps.
    pub row: Option<usize>,
    /// The number of those steps.
    pub rows: i64,
    /// The estimate for the whole nest.
    pub cycles: f64,
}

/// The fewest uses of an element that pay for copying it to another layout.
const REUSE_TO_PACK: i64 = 4;
/// Rows this many bytes apart fall into one set of the first cache, which has about [`CACHE_WAYS`] ways.
const CACHE_SET_PERIOD: i64 = 2048;
const CACHE_WAYS: i64 = 8;

/// The work of one pass over a tile, split by whether it is needed for each vector (bit 0) and for each row (bit 1).
#[derive(Clone, Copy, Default)]
struct Work {
    arithmetic: [f64; 4],
    memory: [f64; 4],
}

impl Work {
    /// A processor starts two instructions of each kind in a cycle, and each access has some cost even if it is hidden.
    fn cycles(&self, vectors: i64, rows: i64, latency: f64) -> f64 {
        let counts = [1, vectors, rows, vectors * rows].map(|count| count as f64);
        let total = |work: &[f64; 4]| work.iter().zip(counts).map(|(work, count)| work * count).sum::<f64>();
        let traffic = total(&self.memory) + self.memory[1] * counts[1];
        (total(&self.arithmetic).max(total(&self.memory)) / 2.0).max(latency) + 0.1 * traffic
    }
}

/// The costs of a nest for one choice of the vector loop and the row loop.
struct Estimate<'a> {
    nest: &'a Nest,
    target: Target,
    vector: usize,
    row: Option<usize>,
    /// Inside the reduction loops, and outside them.
    step: Work,
    finish: Work,
    /// The cycles of copies to other layouts.
    packing: f64,
    reductions: i64,
    /// The cycles before a step can use the one before it.
    latency: f64,
    most_rows: i64,
    /// The loads whose rows are adjacent, which a square tile transposes in registers.
    transposed: f64,
}

impl Nest {
    /// Whether the node `id` is a product that is only summed, so that one instruction does both.
    pub fn is_summed_product(&self, id: Id) -> bool {
        let is_sum = |node: &Node| matches!(*node, Node::Reduce(Function::AddF, [start, _]) if start != id);
        matches!(self.body.node(id), Node::Apply(Function::MulF, _))
            && matches!(self.body.ty(id), Scalar::F32 | Scalar::F64)
            && !self.is_ordered
            && self.body.nodes().filter(|node| node.operands().contains(&id)).all(is_sum)
            && id != self.result()
    }

    /// Whether it pays to copy what the node `id` loads to another layout, if the present one is slow.
    pub fn is_worth_packing(&self, id: Id, is_constant: &dyn Fn(Buffer) -> bool) -> bool {
        let Node::Load(buffer, position) = self.body.node(id) else { return false };
        is_constant(*buffer) || self.evaluations(position.loops()) >= REUSE_TO_PACK * self.points_of(position.loops())
    }

    /// The best tile, if there is a loop to tile.
    pub fn schedule(&self, target: Target, freedom: Freedom) -> Option<Schedule> {
        let (dependences, target) =
            (self.dependences(), Target { lanes: (target.lanes / self.spread()).max(1), ..target });
        let mut best: Option<Schedule> = None;
        for vector in (freedom.fixed..if self.is_ordered { self.parallel } else { self.sizes.len() }).rev() {
            let rows = (freedom.fixed..self.parallel).rev().filter(|&row| row != vector).map(Some);
            for row in [None].into_iter().chain(rows) {
                for candidate in Estimate::new(self, &dependences, target, freedom, vector, row).tiles() {
                    if best.is_none_or(|best| candidate.cycles < 0.995 * best.cycles) {
                        best = Some(candidate);
                    }
                }
            }
        }
        best
    }
}

impl<'a> Estimate<'a> {
    fn new(
        nest: &'a Nest,
        dependences: &[u64],
        target: Target,
        freedom: Freedom,
        vector: usize,
        row: Option<usize>,
    ) -> Self {
        let (step, finish, most_rows) = (Work::default(), Work::default(), target.registers / 2);
        let mut this = Self {
            nest,
            target,
            vector,
            row,
            step,
            finish,
            packing: 0.0,
            reductions: 0,
            latency: 0.0,
            transposed: 0.0,
            most_rows,
        };
        let lane_by_lane = 2.0 * target.lanes as f64;
        let class = |loops: u64| (loops >> vector & 1 | row.map_or(0, |row| loops >> row & 1) << 1) as usize;
        let is_across = vector >= nest.parallel;
        for (id, (node, &loops)) in nest.body.nodes().zip(dependences).enumerate() {
            let work = if loops & nest.reduction_loops() == 0 { &mut this.finish } else { &mut this.step };
            match node {
                Node::Constant(_) => {}
                Node::Counter(_) => work.arithmetic[class(loops)] += 1.0,
                Node::Gather { .. } => work.memory[class(loops)] += lane_by_lane,
                Node::Apply(..) if nest.is_summed_product(id) => {}
                Node::Apply(function, _) => work.arithmetic[class(loops)] += f64::from(function.cost()),
                Node::Reduce(function, _) => {
                    this.reductions += 1;
                    this.latency = this.latency.max(3.0 + f64::from(function.cost()));
                    this.step.arithmetic[3] += f64::from(function.cost());
                    if is_across {
                        this.finish.arithmetic[2] += 12.0 + 4.0 * f64::from(function.cost());
                    }
                    this.finish.arithmetic[3] += 1.0;
                }
                Node::Load(buffer, position) => {
                    let row_stride = row.map_or(0, |row| position.strides[row]);
                    let packing = freedom.packing.filter(|is_constant| nest.is_worth_packing(id, is_constant));
                    work.memory[class(loops)] += match (position.strides[vector], packing) {
                        (0 | 1, _) => 1.0,
                        (_, Some(is_constant)) => {
                            this.packing +=
                                nest.points_of(loops) as f64 * if is_constant(*buffer) { 0.03 } else { 1.0 };
                            1.0
                        }
                        _ if row_stride == 1 && !nest.reduces() && nest.body.ty(id).size() >= 4 => {
                            this.transposed += 1.0;
                            1.0
                        }
                        _ => 1.5 * lane_by_lane,
                    };
                    if row_stride != 0 && nest.reduces() && row_stride * nest.body.ty(id).size() % CACHE_SET_PERIOD == 0
                    {
                        this.most_rows = this.most_rows.min(CACHE_WAYS);
                    }
                }
            }
        }
        match nest.write.strides[vector] {
            _ if is_across => this.finish.memory[2] += 2.0,
            1 => this.finish.memory[3] += 2.0,
            _ if freedom.layout => this.finish.memory[3] += 2.0 + 0.05 * nest.points_of(nest.reduction_loops()) as f64,
            _ => this.finish.memory[3] += 2.0 * lane_by_lane,
        }
        this
    }

    /// The tiles that fit the registers.
    fn tiles(&self) -> impl Iterator<Item = Schedule> {
        let Self { nest, target, vector, row, .. } = *self;
        let most_vectors = (nest.sizes[vector] as u64).div_ceil(target.lanes as u64).min(6) as i64;
        let row_counts = row.map_or(1..=1, |row| 2..=nest.sizes[row].min(self.most_rows));
        let shapes = row_counts.flat_map(move |rows| (1..=most_vectors).map(move |vectors| (vectors, rows)));
        let schedule = move |(vectors, rows)| Schedule {
            vector,
            lanes: target.lanes,
            vectors,
            row,
            rows,
            cycles: self.cycles(vectors, rows),
        };
        shapes.filter(|&(vectors, rows)| self.fits(vectors, rows)).map(schedule)
    }

    fn fits(&self, vectors: i64, rows: i64) -> bool {
        let (tile, arithmetic) = (vectors * rows, |work: &Work| work.arithmetic.iter().sum::<f64>());
        if self.reductions == 0 {
            let is_square = self.transposed > 0.0 && rows == self.target.lanes && vectors * rows <= 16;
            return tile == 1 || is_square || tile <= 8 && tile as f64 * arithmetic(&self.finish) <= 400.0;
        }
        let shared = if rows > 1 { vectors * (self.step.memory[1].min(3.0).ceil() as i64) } else { 0 };
        let temporaries = if arithmetic(&self.step) > self.reductions as f64 { 6 } else { 1 };
        tile == 1 || tile * self.reductions + shared + temporaries <= self.target.registers
    }

    fn cycles(&self, vectors: i64, rows: i64) -> f64 {
        const TILE_OVERHEAD: f64 = 3.0;
        let (nest, lanes) = (self.nest, self.target.lanes);
        // The whole tiles along a loop, and the one that is left: how many there are, and how many registers each has.
        let pieces = |size: i64, unit: i64, count: i64| {
            let rest = size % (unit * count);
            [(size / (unit * count), count), (i64::from(rest > 0), (rest + unit - 1) / unit)]
        };
        let (columns, height) =
            (pieces(nest.sizes[self.vector], lanes, vectors), self.row.map_or(1, |row| nest.sizes[row]));
        let steps = nest.points_of(nest.reduction_loops() & !(1 << self.vector)) as f64;
        let strip = |rows: i64| {
            let transposing =
                self.transposed * (rows * if rows == lanes { lanes.ilog2().into() } else { 2 * lanes }) as f64;
            let over_columns = |cycles: &dyn Fn(i64) -> f64| {
                columns.iter().map(|&(count, vectors)| count as f64 * cycles(vectors)).sum::<f64>()
            };
            let finish = |vectors| {
                self.finish.cycles(vectors, rows, 0.0)
                    + transposing * vectors as f64
                    + TILE_OVERHEAD
                    + 0.2 * (rows - 1) as f64
            };
            let finishing = if self.vector < nest.parallel { over_columns(&finish) } else { finish(vectors) };
            steps * over_columns(&|vectors| self.step.cycles(vectors, rows, self.latency)) + finishing
        };
        let strips = pieces(height, 1, rows).iter().map(|&(count, rows)| count as f64 * strip(rows)).sum::<f64>();
        let others = nest.points_of(!nest.reduction_loops() & !(1 << self.vector)) / height;
        // A narrower last tile needs code, and perhaps panels, of its own.
        let is_ragged = columns.iter().all(|&(count, _)| count > 0) && self.reductions > 0;
        others as f64 * strips * if is_ragged { 1.05 } else { 1.0 } + self.packing
    }
}

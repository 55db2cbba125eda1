//! The program that computes one tile of a nest.

use rustc_hash::FxHashMap;
use terrace_nest::{Function, Id, Linear, Node};

use crate::builder::{BATCH, Batch, Builder};
use crate::program::{Access, Address, Instruction, Primitive, Program, Value};
use crate::traversal::{Shape, Traversal};

/// An innermost reduction loop of at most so many steps is written out, so that the steps share their loads.
const UNROLLED_STEPS: i64 = 5;
/// A step of at most so many nodes in all registers is written out several times.
const SHORT_STEP: usize = 48;
const CACHE_LINE: usize = 64;

/// One register of a tile.
#[derive(Clone, Copy)]
struct Spot {
    row: i64,
    /// Its position along the vector loop, in registers.
    vector: i64,
    /// How many of its lanes are inside the loop.
    lanes: i64,
    /// The steps of the last reduction loop that the pointers have not made yet.
    step: i64,
}

/// A register for each [`Node::Reduce`] and each spot of the tile, in that order.
type Totals = Vec<Value>;

struct Tile<'a> {
    plan: &'a Traversal<'a>,
    shape: Shape,
    b: Builder,
    /// Each [`Node::Reduce`], with its function and its term.
    reductions: Vec<(Id, Function, Id)>,
    /// The squares that have been transposed, by their first column.
    squares: FxHashMap<Access, Vec<Value>>,
}

pub fn program(plan: &Traversal, shape: Shape) -> Program {
    let reduction = |(id, node): (Id, &Node)| {
        if let Node::Reduce(function, [_, term]) = *node { Some((id, function, term)) } else { None }
    };
    let reductions = plan.nest.body.nodes().enumerate().filter_map(reduction).collect();
    let mut tile = Tile {
        plan,
        shape,
        b: Builder::new(plan.target, plan.nest.spread(), plan.pointers.len()),
        reductions,
        squares: FxHashMap::default(),
    };
    let totals = tile.reduce();
    tile.finish(&totals);
    plan.innermost().into_iter().for_each(|counter| tile.advance(counter, 1));
    tile.b.finish()
}

/// The members of `items`, with the last one repeated to fill a batch.
fn padded<T: Copy>(items: &[T]) -> [T; BATCH] {
    std::array::from_fn(|slot| items[slot.min(items.len() - 1)])
}

impl Tile<'_> {
    /// Whether the lanes are steps of a reduction loop.
    fn is_across(&self) -> bool {
        self.plan.schedule.vector >= self.plan.nest.parallel
    }

    fn vectors(&self) -> i64 {
        (self.shape.width + self.plan.schedule.lanes - 1) / self.plan.schedule.lanes
    }

    /// The registers of the tile that are within `width` steps of the vector loop, row by row.
    fn spots(&self, width: i64, step: i64) -> Vec<Spot> {
        let lanes = self.plan.schedule.lanes;
        let in_row = |row| {
            (0..self.vectors()).map(move |vector| Spot { row, vector, lanes: lanes.min(width - vector * lanes), step })
        };
        (0..self.shape.rows).flat_map(in_row).filter(|spot| spot.lanes > 0).collect()
    }

    fn batch_size(&self) -> usize {
        match self.plan.target.registers {
            24.. => BATCH,
            _ if self.reductions.is_empty() => 3,
            _ => 2,
        }
    }

    /// Where `spot` has its total for the reduction at `position`.
    fn slot(&self, position: usize, spot: Spot) -> usize {
        ((position as i64 * self.shape.rows + spot.row) * self.vectors() + spot.vector) as usize
    }

    fn advance(&mut self, counter: usize, steps: i64) {
        for (number, pointer) in self.plan.pointers.iter().enumerate() {
            self.b.advance(number, steps * pointer.position.strides[counter]);
        }
    }

    /// The elements of `spot` at `position`, which has the place `place` and counts in units of `size` bytes.
    fn access(&self, place: usize, position: &Linear, size: i64, spot: Spot) -> Access {
        let (schedule, lanes, (pointer, start)) =
            (self.plan.schedule, self.plan.schedule.lanes, self.plan.places[place]);
        let (stride, last_stride) = (position.strides[schedule.vector], position.strides[position.strides.len() - 1]);
        let row_stride = schedule.row.map_or(0, |row| position.strides[row]);
        let distance = spot.row * row_stride + spot.vector * lanes * stride + spot.step * last_stride;
        let lanes = if stride == 0 { lanes } else { spot.lanes };
        let address = self.b.address(pointer, start + distance * size);
        Access { address, size: size as i32, stride: (stride * size) as i32, lanes: lanes as i32 }
    }

    /// The elements of the load `id` at `spot`. Where the rows of a square tile are adjacent, it reads along those.
    fn load(&mut self, id: Id, position: &Linear, spot: Spot) -> Value {
        let (size, schedule) = (self.plan.nest.body.ty(id).size(), self.plan.schedule);
        let is_square = self.shape.rows == schedule.lanes && spot.lanes == schedule.lanes && size >= 4;
        let is_transposed = schedule.row.is_some_and(|row| position.strides[row] == 1)
            && !matches!(position.strides[schedule.vector], 0 | 1);
        if !(is_square && is_transposed) {
            return self.b.load(self.access(id, position, size, spot));
        }
        let first = self.access(id, position, size, Spot { row: 0, ..spot });
        let transpose = || {
            let column = |lane: i32| {
                let address =
                    Address { displacement: first.address.displacement + lane * first.stride, ..first.address };
                self.b.load(Access { address, stride: first.size, ..first })
            };
            let mut square: Vec<Value> = (0..first.lanes).map(column).collect();
            self.b.transpose(&mut square);
            square
        };
        self.squares.entry(first).or_insert_with(transpose)[spot.row as usize]
    }

    /// The nodes that the terms of the reductions are computed from, in order.
    fn step_nodes(&self) -> Vec<Id> {
        self.plan.nest.body.outer_cone(self.reductions.iter().map(|reduction| reduction.2))
    }

    /// The values of `nodes` at `spots`, by id.
    fn evaluate(&mut self, nodes: &[Id], spots: [Spot; BATCH], totals: &[Value]) -> Vec<Batch> {
        let body = &self.plan.nest.body;
        let mut values = vec![[0; BATCH]; body.nodes().len()];
        for &id in nodes {
            let ty = body.ty(id);
            values[id] = match body.node(id) {
                &Node::Constant(bits) => self.b.number(ty, bits),
                Node::Counter(value) => {
                    let accesses = spots.map(|spot| self.access(id, value, 1, spot));
                    let base = self.b.value(Instruction::Counter(self.b.address(self.plan.places[id].0, 0)));
                    let rest = |access: Access| {
                        move |lane| (i64::from(access.address.displacement) + lane * i64::from(access.stride)) as u32
                    };
                    let rests = accesses.map(|access| self.b.constant(rest(access)));
                    self.b.binary(Primitive::AddI, [base; BATCH], rests)
                }
                Node::Load(_, position) => {
                    let bits = spots.map(|spot| self.load(id, position, spot));
                    self.b.decode(ty, bits)
                }
                &Node::Gather { position, last, .. } => {
                    let (pointer, start) = self.plan.places[id];
                    let (address, positions) =
                        (self.b.address(pointer, start), self.b.binary(Primitive::MinU, values[position], last));
                    positions.map(|positions| self.b.gather(address, positions, ty.size()))
                }
                Node::Apply(..) if self.plan.nest.is_summed_product(id) => continue,
                Node::Apply(function, operands) => {
                    let arguments: Vec<Batch> = operands.iter().map(|&operand| values[operand]).collect();
                    self.b.function(*function, body.ty(operands[0]), ty, &arguments)
                }
                &Node::Reduce(function, [start, _]) => {
                    let position =
                        self.reductions.iter().position(|reduction| reduction.0 == id).expect("all are listed");
                    let total = self.total(position, spots, totals);
                    let total = if self.is_across() {
                        self.b.unrounded(function, ty, ty, &[values[start], total])
                    } else {
                        total
                    };
                    self.b.round_to(ty, total)
                }
            };
        }
        values
    }

    /// What the terms of a reduction come to at `spots`.
    fn total(&mut self, position: usize, spots: [Spot; BATCH], totals: &[Value]) -> Batch {
        let part = |this: &Self, vector| {
            spots.map(|spot| totals[this.slot(position, Spot { vector: spot.vector + vector, ..spot })])
        };
        let mut total = part(self, 0);
        if self.is_across() {
            let (function, ty) = (self.reductions[position].1, self.plan.nest.body.ty(self.reductions[position].0));
            for vector in 1..self.vectors() {
                total = self.b.unrounded(function, ty, ty, &[total, part(self, vector)]);
            }
            for distance in (0..self.plan.schedule.lanes.ilog2()).rev().map(|bit| 1 << bit) {
                let distance = distance * self.b.spread;
                let others = total.map(|value| self.b.shuffle(value, |lane| lane ^ distance));
                total = self.b.unrounded(function, ty, ty, &[total, others]);
            }
        }
        total
    }

    fn reduce(&mut self) -> Totals {
        let (nest, spots) = (self.plan.nest, self.spots(self.shape.width, 0));
        if self.reductions.is_empty() {
            return Totals::new();
        }
        let mut invariants = self.step_nodes();
        invariants.retain(|&id| self.plan.dependences[id] & nest.reduction_loops() == 0);
        for batch in spots.chunks(self.batch_size()) {
            self.evaluate(&invariants, padded(batch), &[]);
        }
        let mut totals = Totals::new();
        for (id, function, _) in self.reductions.clone() {
            // Lanes that are combined in the end meet the start only then.
            let (start, identity) = (nest.body.node(id).operands()[0], self.b.identity(function, nest.body.ty(id)));
            for batch in spots.chunks(self.batch_size()) {
                let first = if self.is_across() {
                    identity
                } else {
                    self.evaluate(&nest.body.cone(start), padded(batch), &[])[start]
                };
                totals.extend(&first[..batch.len()]);
            }
        }
        let mut loops: Vec<usize> = nest.members(nest.reduction_loops()).collect();
        loops.sort_by_key(|&counter| counter == self.plan.schedule.vector);
        self.run_loops(&loops, totals)
    }

    fn run_loops(&mut self, loops: &[usize], totals: Totals) -> Totals {
        let Some((&counter, inner)) = loops.split_first() else { return self.accumulate(self.shape.width, 0, totals) };
        let (size, width) = (self.plan.nest.sizes[counter], self.shape.width);
        if counter == self.plan.schedule.vector {
            let totals = self
                .repeat(counter, size / width, width, totals, &mut |this, totals| this.accumulate(width, 0, totals));
            let totals = self.accumulate(size % width, 0, totals);
            self.advance(counter, size % width - size);
            return totals;
        }
        if inner.is_empty() && size <= UNROLLED_STEPS {
            return self.run_steps(size, totals);
        }
        // Between so few products, counting would take a noticeable share of the instructions.
        let is_short = inner.is_empty() && totals.len() * self.step_nodes().len() <= SHORT_STEP;
        let steps = [4, 3, 2].into_iter().find(|steps| is_short && size % steps == 0).unwrap_or(1);
        let mut body = |this: &mut Self, totals| {
            if inner.is_empty() { this.run_steps(steps, totals) } else { this.run_loops(inner, totals) }
        };
        let totals = self.repeat(counter, size / steps, steps, totals, &mut body);
        self.advance(counter, -size);
        totals
    }

    /// The next `steps` of the last reduction loop, written out.
    fn run_steps(&mut self, steps: i64, totals: Totals) -> Totals {
        if let Some(pointer) = self.plan.prefetch {
            let bytes = steps * self.plan.pointers[pointer].position.strides[self.plan.nest.sizes.len() - 1];
            for line in (0..bytes).step_by(CACHE_LINE) {
                self.b.push(Instruction::Prefetch(self.b.address(pointer, line)));
            }
        }
        (0..steps).fold(totals, |totals, step| self.accumulate(self.shape.width, step, totals))
    }

    /// A loop that runs `count` times, and goes on by `steps` of the loop `counter` each time.
    fn repeat(
        &mut self,
        counter: usize,
        count: i64,
        steps: i64,
        first: Totals,
        body: &mut dyn FnMut(&mut Self, Totals) -> Totals,
    ) -> Totals {
        self.b.push(Instruction::Repeat(count, first.clone()));
        let carried = first.iter().map(|_| self.b.push(Instruction::Carried)).collect();
        let next = body(self, carried);
        self.advance(counter, steps);
        self.b.push(Instruction::End(next.clone()));
        next
    }

    /// Adds one term to the totals of the first `width` steps of the vector loop.
    fn accumulate(&mut self, width: i64, step: i64, mut totals: Totals) -> Totals {
        let (nest, nodes) = (self.plan.nest, self.step_nodes());
        for batch in self.spots(width, step).chunks(self.batch_size()) {
            let spots = padded(batch);
            let values = self.evaluate(&nodes, spots, &[]);
            for (position, (id, function, term)) in self.reductions.clone().into_iter().enumerate() {
                let (slots, ty) = (spots.map(|spot| self.slot(position, spot)), nest.body.ty(id));
                let old = slots.map(|slot| totals[slot]);
                let mut new = match *nest.body.node(term).operands() {
                    [a, b] if nest.is_summed_product(term) => {
                        self.b.unrounded(Function::Fma, ty, ty, &[values[a], values[b], old])
                    }
                    _ if nest.is_ordered => self.b.function(function, ty, ty, &[old, values[term]]),
                    _ => self.b.unrounded(function, ty, ty, &[old, values[term]]),
                };
                for (slot, spot) in batch.iter().enumerate() {
                    if self.is_across() && spot.lanes < self.plan.schedule.lanes {
                        let is_inside = self.b.constant(|lane| if lane < spot.lanes { u32::MAX } else { 0 });
                        new[slot] = self.b.select([is_inside; BATCH], [new[slot]; BATCH], [old[slot]; BATCH])[0];
                    }
                    totals[slots[slot]] = new[slot];
                }
            }
        }
        totals
    }

    /// Computes and stores the results.
    fn finish(&mut self, totals: &[Value]) {
        let (nest, nodes) = (self.plan.nest, self.plan.nest.body.outer_cone([self.plan.nest.result()]));
        for batch in self.spots(if self.is_across() { 1 } else { self.shape.width }, 0).chunks(self.batch_size()) {
            let results = self.evaluate(&nodes, padded(batch), totals)[nest.result()];
            for (&spot, bits) in batch.iter().zip(self.b.encode(nest.element(), results)) {
                let access = self.access(nest.result() + 1, &nest.write, nest.element().size(), spot);
                self.b.store(Access { lanes: spot.lanes as i32, ..access }, bits);
            }
        }
    }
}

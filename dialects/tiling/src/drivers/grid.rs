//! The loops over the tiles of an op.

use terrace_dialects_base::arith;
use terrace_dialects_core::{affine, require, scf, tensor};
use terrace_interfaces::{Folded, LoopBounds};
use terrace_ir::{
    AffineExpr, AffineMap, Attribute, Diagnostic, InsertionPoint, Ir, List, Op, OpState, Rewriter, Type, Value,
};

use crate::indices::{ceil_div, is_permutation, is_zero, max, zero};
use crate::{Tile, Tiling};

/// How the loops of an op are cut, and what runs over the tiles. A loop whose number is 0 or missing stays whole.
#[derive(Clone, Debug, Default)]
pub struct TileOptions {
    amounts: List<Folded>,
    counts_threads: bool,
    is_parallel: bool,
    mapping: Option<Attribute>,
    order: List<usize>,
    scalable: List<bool>,
}

impl TileOptions {
    /// Tiles of these sizes, in a nest of `scf.for`.
    pub fn sizes(sizes: &[Folded]) -> Self {
        Self { amounts: sizes.into(), ..Self::default() }
    }

    /// This many tiles along each loop, in an `scf.forall`; fewer if some would be empty and the op forbids that.
    pub fn threads(counts: &[Folded]) -> Self {
        Self { counts_threads: true, is_parallel: true, ..Self::sizes(counts) }
    }

    /// Runs the tiles in one `scf.forall`, with this `mapping` to processors.
    #[must_use]
    pub fn in_parallel(self, mapping: Option<Attribute>) -> Self {
        Self { is_parallel: true, mapping, ..self }
    }

    /// Makes the tiles along loop `order[i]` the `i`th from the outside. Later loops keep their places.
    #[must_use]
    pub fn interchanged(self, order: &[usize]) -> Self {
        Self { order: order.into(), ..self }
    }

    /// Multiplies the sizes that `flags` mark by `vector.vscale`.
    #[must_use]
    pub fn scalable(self, flags: &[bool]) -> Self {
        Self { scalable: flags.into(), ..self }
    }

    pub(super) fn is_parallel(&self) -> bool {
        self.is_parallel
    }

    pub(super) fn cuts(&self, ir: &Ir, counter: usize) -> bool {
        self.amounts.get(counter).is_some_and(|&amount| !is_zero(ir, amount))
    }
}

/// The tiles of one op.
pub(super) struct Grid {
    counts_threads: bool,
    is_parallel: bool,
    mapping: Option<Attribute>,
    /// The size of each loop of the op.
    pub extents: List<Folded>,
    /// The tile size or the number of threads along each loop that is cut.
    pub amounts: List<Folded>,
    /// The loops that are cut, outermost first.
    pub cut: List<usize>,
}

/// Loops whose innermost body is being built.
pub(super) struct Nest {
    pub loops: List<Op>,
    /// The induction variable for each of [`Grid::cut`].
    pub counters: List<Value>,
    /// The tensors that a tile is written into.
    pub destinations: List<Value>,
    pub tile: Tile,
}

impl Grid {
    /// `private` are the loops along which the caller gives each tile an accumulator of its own.
    pub fn new(
        rw: &mut Rewriter,
        op: Op,
        model: &dyn Tiling,
        options: &TileOptions,
        private: &[usize],
    ) -> Result<Self, Diagnostic> {
        let (count, amounts) = (model.iterator_types(rw, op).len(), &options.amounts);
        let given = amounts.iter().rposition(|&amount| !is_zero(rw, amount)).map_or(0, |last| last + 1);
        // An op without loops is one tile in any case.
        require!(op, rw, given <= count || count == 0, "has {count} loops, but {given} are to be tiled");
        let is_negative = |amount: &Folded| amount.constant_int(rw).is_some_and(|amount| amount < 0);
        require!(op, rw, !amounts.iter().any(is_negative), "cannot be tiled by a negative number");
        let order: List<usize> = options.order.iter().copied().chain(options.order.len()..count).collect();
        require!(op, rw, is_permutation(&order), "has {count} loops, of which {:?} is no order", &options.order[..]);
        let cut: List<usize> =
            order.into_iter().filter(|&counter| counter < count && options.cuts(rw, counter)).collect();
        let mapped = options.mapping.and_then(Attribute::as_array).map_or(0, <[_]>::len);
        require!(op, rw, mapped == 0 || mapped == cut.len(), "gets {} loops, but a mapping for {mapped}", cut.len());
        let (&TileOptions { counts_threads, is_parallel, mapping, .. }, extents) = (options, model.loop_sizes(rw, op));
        let mut grid = Self { counts_threads, is_parallel, mapping, extents, amounts: amounts.clone(), cut };
        for &counter in grid.cut.iter().filter(|&&counter| options.scalable.get(counter) == Some(&true)) {
            grid.amounts[counter] = scaled(rw, op, amounts[counter])?;
        }
        for &counter in grid.cut.iter().filter(|counter| options.is_parallel && !private.contains(counter)) {
            let is_safe = model.writes_apart(rw, op, counter) || grid.has_one_tile(rw, counter);
            require!(
                op,
                rw,
                is_safe,
                "writes the same elements along loop {counter}, so its tiles cannot run in parallel"
            );
        }
        if counts_threads && !model.allows_empty_tiles(rw, op) {
            grid.drop_idle_threads(rw);
        }
        Ok(grid)
    }

    /// Turns numbers of threads into tile sizes, if some threads might otherwise get nothing.
    fn drop_idle_threads(&mut self, rw: &mut Rewriter) {
        self.counts_threads = self.cut.iter().all(|&at| all_get_some(rw, self.extents[at], self.amounts[at]));
        for &counter in self.cut.iter().filter(|_| !self.counts_threads) {
            let share = ceil_div(rw, self.extents[counter], self.amounts[counter]);
            self.amounts[counter] = max(rw, Folded::index(1), share);
        }
    }

    fn has_one_tile(&self, ir: &Ir, counter: usize) -> bool {
        let (amount, extent) = (self.amounts[counter].constant_int(ir), self.extents[counter].constant_int(ir));
        if self.counts_threads { amount == Some(1) } else { extent.is_some() && amount >= extent }
    }

    /// How many tiles there are along a loop that is cut.
    pub fn tile_count(&self, rw: &mut Rewriter, counter: usize) -> Folded {
        let amount = self.amounts[counter];
        if self.counts_threads { amount } else { ceil_div(rw, self.extents[counter], amount) }
    }

    /// Which tile along a loop `nest` is at.
    pub fn tile_number(&self, rw: &mut Rewriter, nest: &Nest, counter: usize) -> Folded {
        let position = self.cut.iter().position(|&cut| cut == counter).expect("the loop is cut");
        let (variable, number) =
            (nest.counters[position].into(), AffineExpr::symbol(0).floor_div(AffineExpr::symbol(1)));
        if self.counts_threads { variable } else { affine::folded_expr(rw, number, &[variable, self.amounts[counter]]) }
    }

    /// Creates the loops, which carry `inits`, and moves the insertion point into them. Some loop must be cut.
    pub fn open(&self, rw: &mut Rewriter, inits: &[Value]) -> Nest {
        let bounds = |&counter: &usize| match self.counts_threads {
            true => LoopBounds::new(zero(), self.amounts[counter], Folded::index(1)),
            false => LoopBounds::new(zero(), self.extents[counter], self.amounts[counter]),
        };
        let bounds: List<LoopBounds> = self.cut.iter().map(bounds).collect();
        let (mut counters, mut destinations) = (List::new(), List::new());
        if self.is_parallel {
            let forall = scf::Forall::build(rw, &bounds, inits, |_, _, _, _| {});
            rw.set_attribute(forall, "mapping", self.mapping);
            (counters, destinations) = (forall.induction_variables(rw), forall.shared_outputs(rw));
        } else {
            scf::build_loop_nest(rw, &bounds, inits, |_, variables, carried| {
                (counters, destinations) = (variables.into(), carried.into());
                carried.into()
            });
        }
        let mut loops: List<Op> =
            counters.iter().filter_map(|counter| counter.defining_block(rw)?.parent_op(rw)).collect();
        loops.dedup();
        rw.position_before(terminator(rw, &loops));
        let mut tile = Tile::whole(&self.extents);
        for (&counter, &variable) in self.cut.iter().zip(&counters) {
            let (extent, amount) = (self.extents[counter], self.amounts[counter]);
            (tile.offsets[counter], tile.sizes[counter]) = match self.counts_threads {
                true => share_of_thread(rw, variable, extent, amount),
                false => (variable.into(), bounded_size(rw, variable, extent, amount)),
            };
        }
        Nest { loops, counters, destinations, tile }
    }
}

/// Creates the product of `size` and the factor by which scalable vectors are longer than their types say.
fn scaled(rw: &mut Rewriter, target: Op, size: Folded) -> Result<Folded, Diagnostic> {
    let def = rw.context().op_def("vector.vscale");
    let mut vscale =
        OpState::new(def.ok_or_else(|| target.error(rw, "has no scalable tiles without the vector dialect"))?);
    vscale.result_types_mut().push(Type::index());
    let (size, scale) = (arith::index_value(rw, size), rw.create(&vscale).result(rw, 0));
    Ok(arith::MulI::create(rw, size, scale).result(rw).into())
}

fn terminator(ir: &Ir, loops: &[Op]) -> Op {
    let body = loops.last().and_then(|innermost| innermost.region(ir, 0).entry_block(ir));
    body.and_then(|body| body.last_op(ir)).expect("some loop is cut")
}

/// The size of the tile at `offset`, which is less than `size` if it is the last and a partial one.
fn bounded_size(rw: &mut Rewriter, offset: Value, extent: Folded, size: Folded) -> Folded {
    let divides = |size: i64| size == 1 || extent.constant_int(rw).is_some_and(|extent| extent % size == 0);
    if size.constant_int(rw).is_some_and(divides) {
        return size;
    }
    let limits = [AffineExpr::symbol(0) - AffineExpr::dim(0), AffineExpr::symbol(1)];
    let extent = arith::index_value(rw, extent);
    affine::folded_min(rw, AffineMap::new(1, 2, &limits), &[offset.into(), extent.into(), size])
}

/// Whether each of `count` threads is known to get a part of `extent` iterations.
fn all_get_some(ir: &Ir, extent: Folded, count: Folded) -> bool {
    let known =
        extent.constant_int(ir).zip(count.constant_int(ir)).map(|(extent, count)| (extent as u64, count as u64));
    known.is_some_and(|(extent, count)| extent.div_ceil(count).saturating_mul(count - 1) < extent)
}

/// The offset and the size of the tile of one of `count` threads. The last ones may get less, or nothing.
fn share_of_thread(rw: &mut Rewriter, thread: Value, extent: Folded, count: Folded) -> (Folded, Folded) {
    let share = AffineExpr::symbol(0).ceil_div(AffineExpr::symbol(1));
    let (start, operands) = (AffineExpr::dim(0) * share, [thread.into(), extent, count]);
    let offset = affine::folded_expr(rw, start, &operands);
    let known = extent.constant_int(rw).zip(count.constant_int(rw));
    if let Some((extent, count)) = known.filter(|(extent, count)| extent % count == 0) {
        return (offset, Folded::index(extent / count));
    }
    let size = affine::folded_min(rw, AffineMap::new(1, 2, &[AffineExpr::symbol(0) - start, share]), &operands);
    (offset, if all_get_some(rw, extent, count) { size } else { max(rw, zero(), size) })
}

impl Nest {
    /// Writes each of `values` to its place in a destination, and moves the insertion point to after the loops.
    /// Gives their results.
    pub fn close(&self, rw: &mut Rewriter, values: &[Value], places: &[Tile]) -> List<Value> {
        let (last, writes) = (terminator(rw, &self.loops), values.iter().zip(&self.destinations).zip(places));
        if let Some(in_parallel) = last.cast::<scf::InParallel>(rw) {
            rw.position_at_end(in_parallel.body(rw));
            for ((&value, &destination), place) in writes {
                tensor::ParallelInsertSlice::build(rw, value, destination, &place.to_slice());
            }
        } else {
            let insert = |((&value, &destination), place): ((&Value, &Value), &Tile)| {
                tensor::InsertSlice::build(rw, value, destination, &place.to_slice()).result(rw)
            };
            let updated: List<Value> = writes.map(insert).collect();
            rw.set_operands(last, &updated);
        }
        rw.position_after(self.loops[0]);
        self.loops[0].results(rw)
    }
}

/// Makes each dimension of `forall` count from 0 by 1.
pub fn normalize_forall(rw: &mut Rewriter, forall: scf::Forall) {
    if forall.is_normalized(rw) {
        return;
    }
    let (bounds, [lower, upper, step]) = (forall.bounds(rw), [0, 1, 2].map(AffineExpr::symbol));
    let operands = |bounds: &LoopBounds| bounds.parts();
    let counts: List<Folded> = rw.at(InsertionPoint::Before(*forall), |rw| {
        bounds.iter().map(|bounds| affine::folded_expr(rw, (upper - lower).ceil_div(step), &operands(bounds))).collect()
    });
    rw.at(InsertionPoint::start(rw, forall.body(rw)), |rw| {
        for (counter, bounds) in forall.induction_variables(rw).into_iter().zip(&bounds) {
            let position = lower + AffineExpr::dim(0) * AffineExpr::symbol(1);
            let old = affine::folded_expr(rw, position, &[counter.into(), bounds.lower(), bounds.step()]);
            if let Some(old) = old.as_value().filter(|&old| old != counter) {
                rw.replace_uses_if(counter, old, |ir, used| Some(used.op()) != old.defining_op(ir));
            }
        }
    });
    let (statics, values) = Folded::split(&counts);
    let lists = [
        ("staticLowerBound", &vec![0; counts.len()][..]),
        ("staticUpperBound", &statics),
        ("staticStep", &vec![1; counts.len()]),
    ];
    for (group, (name, list)) in lists.into_iter().enumerate() {
        rw.set_operand_group(forall, group, if group == 1 { &values } else { &[] });
        rw.set_attribute(forall, name, Attribute::i64_array(list));
    }
}

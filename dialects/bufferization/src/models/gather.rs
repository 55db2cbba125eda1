//! `tensor.gather` and `tensor.scatter`, as loops over the elements of their slices.

use terrace_dialects_base::arith;
use terrace_dialects_core::shaped::{dim_size, mixed_sizes};
use terrace_dialects_core::{memref, scf, tensor};
use terrace_interfaces::{Folded, LoopBounds};
use terrace_ir::{Diagnostic, Ir, List, Op, Rewriter, Type, TypedOp, Use, Value};

use super::Models;
use super::creation::{Creation, allocate_sized};
use crate::one_shot::{Alias, BufferTypes, Bufferizable, Bufferizer, Facts};

pub(super) const MODELS: Models = &[(tensor::Gather::NAME, &Creation(gather)), (tensor::Scatter::NAME, &Scatter)];

/// How a buffer of slices, one for each row of `coordinates`, corresponds to the `whole` that they are slices of.
struct Slices {
    whole: Value,
    coordinates: Value,
    /// The dimensions of `whole` that a row gives indices for.
    indexed: &'static [i64],
    row_rank: usize,
    /// For each dimension of a slice, the dimension of `whole`.
    dimensions: List<usize>,
}

impl Slices {
    fn new(ir: &Ir, packed: Type, whole: Value, coordinates: Value, indexed: &'static [i64]) -> Self {
        let rank = |ty: Type| ty.rank().unwrap_or(0);
        let (row_rank, whole_rank) = (rank(coordinates.ty(ir)) - 1, rank(whole.ty(ir)));
        let keeps_units = rank(packed) == row_rank + whole_rank;
        let dimensions = (0..whole_rank).filter(|&dimension| keeps_units || !indexed.contains(&(dimension as i64)));
        Self { whole, coordinates, indexed, row_rank, dimensions: dimensions.collect() }
    }

    fn packed_size(&self, rw: &mut Rewriter, dimension: usize) -> Folded {
        match dimension.checked_sub(self.row_rank).map(|within| self.dimensions[within]) {
            None => dim_size(rw, self.coordinates, dimension),
            Some(dimension) if self.indexed.contains(&(dimension as i64)) => Folded::index(1),
            Some(dimension) => dim_size(rw, self.whole, dimension),
        }
    }

    /// Builds loops that give `visit` the indices of each element of `packed`, and those of the same in `whole`.
    fn for_each(&self, rw: &mut Rewriter, packed: Value, visit: impl FnOnce(&mut Rewriter, &[Value], &[Value])) {
        let up_to = |upper| LoopBounds::new(Folded::index(0), upper, Folded::index(1));
        let bounds: List<LoopBounds> = mixed_sizes(rw, packed).into_iter().map(up_to).collect();
        scf::build_loop_nest(rw, &bounds, &[], |rw, counters, _| {
            let (row, within) = counters.split_at(self.row_rank);
            let mut indices: List<Option<Value>> = List::from_elem(None, self.whole.ty(rw).rank().unwrap_or(0));
            self.dimensions.iter().zip(within).for_each(|(&dimension, &counter)| indices[dimension] = Some(counter));
            for (column, &dimension) in self.indexed.iter().enumerate() {
                indices[dimension as usize] = Some(self.coordinate(rw, row, column));
            }
            visit(rw, counters, &indices.into_iter().flatten().collect::<List<_>>());
            List::new()
        });
    }

    fn coordinate(&self, rw: &mut Rewriter, row: &[Value], column: usize) -> Value {
        let place: List<Value> = row.iter().copied().chain([arith::constant_index(rw, column as i64)]).collect();
        let number = memref::Load::create(rw, self.coordinates, &place).result(rw);
        if number.ty(rw).is_index() { number } else { arith::IndexCast::create(rw, Type::index(), number).out(rw) }
    }
}

fn move_element(rw: &mut Rewriter, (source, from): (Value, &[Value]), (target, to): (Value, &[Value])) {
    let element = memref::Load::create(rw, source, from).result(rw);
    memref::Store::create(rw, element, target, to);
}

fn gather(rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op, ty: Type) -> Result<Value, Diagnostic> {
    let operands = buffers.operands(rw, op)?;
    let slices = Slices::new(rw, ty, operands[0], operands[1], tensor::Gather::wrap(op).gather_dims(rw));
    let packed = allocate_sized(rw, buffers, ty, |rw, dimension| slices.packed_size(rw, dimension));
    slices.for_each(rw, packed, |rw, to, from| move_element(rw, (slices.whole, from), (packed, to)));
    Ok(packed)
}

struct Scatter;

const DEST: usize = 1;

impl Bufferizable for Scatter {
    fn writes(&self, _: &Facts, operand: Use) -> bool {
        operand.position() == DEST
    }

    fn aliases(&self, facts: &Facts, operand: Use) -> List<Alias> {
        operand.op().iter_results(facts.ir()).filter(|_| operand.position() == DEST).map(Alias::same).collect()
    }

    fn buffer_type(&self, ir: &Ir, types: &BufferTypes, value: Value) -> Option<Type> {
        types.of(ir, value.defining_op(ir)?.operand(ir, DEST))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Bufferizer, op: Op) -> Result<(), Diagnostic> {
        let operands = buffers.operands(rw, op)?;
        let (packed, whole) = (operands[0], operands[DEST]);
        let slices = Slices::new(rw, packed.ty(rw), whole, operands[2], tensor::Scatter::wrap(op).scatter_dims(rw));
        slices.for_each(rw, packed, |rw, from, to| move_element(rw, (packed, from), (whole, to)));
        buffers.replace(rw, op, &[whole])
    }
}

//! What structured ops, packing and softmax do when they run.

use std::cell::RefCell;
use std::sync::Arc;

use terrace_interfaces::{Folded, Scalar, is_indexed, loop_sources};
use terrace_interpreter::{
    Datum, Extents, Fault, Interpret, Layout, Machine, MemRef, Outcome, Shaped, meaning, meaning_for,
};
use terrace_ir::{ApFloat, List, Op, TypedOp, Value};
use terrace_irdl::Natives;

use super::{Index, Pack, Relayout, Softmax, StructuredOp, UnPack};

pub(super) fn bind(natives: &mut Natives) {
    natives.add_models([
        meaning(index),
        meaning(softmax),
        meaning_for(Pack::NAME, relayout),
        meaning_for(UnPack::NAME, relayout),
    ]);
}

thread_local! {
    /// The loop counters of the innermost structured op that is running.
    static COUNTERS: RefCell<Extents> = RefCell::default();
}

fn index(op: Index, m: &mut Machine) -> Outcome<Datum> {
    let counter = COUNTERS.with_borrow(|counters| counters.get(op.dim(m.ir()) as usize).copied());
    counter.map(Datum::index).ok_or_else(|| Fault::unsupported("is not in a loop nest that is running"))
}

/// An operand, as something with elements.
enum Array {
    /// One that is used as a whole.
    Whole(Datum),
    Tensor(Arc<Shaped>),
    Buffer(Arc<MemRef>),
}

impl Array {
    fn of(m: &mut Machine, value: Value) -> Outcome<Self> {
        Ok(match value.ty(m.ir()) {
            ty if ty.is_memref() => Self::Buffer(m.memref(value)?),
            ty if is_indexed(ty) => Self::Tensor(m.shaped(value)?),
            _ => Self::Whole(m.get(value).clone()),
        })
    }

    fn shape(&self) -> &[i64] {
        match self {
            Self::Whole(_) => &[],
            Self::Tensor(tensor) => tensor.shape(),
            Self::Buffer(buffer) => &buffer.layout().sizes,
        }
    }

    fn get(&self, m: &mut Machine, indices: &[i64]) -> Outcome<Datum> {
        match self {
            Self::Whole(datum) => Ok(datum.clone()),
            Self::Tensor(tensor) => Ok(tensor.elements()[tensor.position(indices)?].clone().into()),
            Self::Buffer(buffer) => m.memory().load(buffer, buffer.position(indices)?),
        }
    }

    fn set(&mut self, m: &mut Machine, indices: &[i64], element: Datum) -> Outcome {
        match self {
            Self::Whole(datum) => *datum = element,
            Self::Tensor(tensor) => {
                let position = tensor.position(indices)?;
                Arc::make_mut(tensor).elements_mut()[position] = element.into_element()?;
            }
            Self::Buffer(buffer) => m.memory().store(buffer, buffer.position(indices)?, &element)?,
        }
        Ok(())
    }

    fn into_result(self) -> Option<Datum> {
        if let Self::Tensor(tensor) = self { Some(Datum::Shaped(tensor)) } else { None }
    }
}

/// Runs `work` on the operands of `op`, and gives the last of them, which it may change, as the results. On tensors
/// alone, operands that do not fit each other give poison.
fn on_arrays(
    op: Op,
    m: &mut Machine,
    work: impl FnOnce(&mut Machine, &mut [Array]) -> Outcome<bool>,
) -> Outcome<List<Datum>> {
    let ir = m.ir();
    let is_pure = !op.iter_operands(ir).any(|operand| operand.ty(ir).is_memref());
    let has_shapes = op.iter_operands(ir).all(|operand| !operand.ty(ir).is_tensor() || m.shape(operand).is_ok());
    if has_shapes {
        let mut arrays = op.iter_operands(ir).map(|operand| Array::of(m, operand)).collect::<Outcome<Vec<_>>>()?;
        if work(m, &mut arrays)? {
            let mut results: List<Datum> = arrays.into_iter().filter_map(Array::into_result).collect();
            results.remove_range(..results.len().saturating_sub(op.result_count(ir)));
            return Ok(results);
        }
    }
    match is_pure {
        true => Ok(List::from_elem(Datum::POISON, op.result_count(ir))),
        false => Err(Fault::undefined("has operands whose sizes do not fit each other")),
    }
}

/// The meaning of any structured op: its body for each point of its loops, in row-major order.
pub(super) struct Loops;

impl Interpret for Loops {
    fn interpret(&self, m: &mut Machine, op: Op) -> Outcome<List<Datum>> {
        let nest = StructuredOp::of(m.ir(), op).ok_or_else(|| Fault::unsupported("is not structured"))?;
        let outer = COUNTERS.take();
        let results = on_arrays(op, m, |m, arrays| run_loops(nest, m, arrays));
        COUNTERS.set(outer);
        results
    }
}

fn run_loops(op: StructuredOp, m: &mut Machine, arrays: &mut [Array]) -> Outcome<bool> {
    let (ir, maps) = (m.ir(), op.indexing_maps(m.ir()));
    let sources = loop_sources(&maps, op.loop_count(ir)).into_iter().flatten();
    let sizes: Extents = sources.map(|(operand, dim)| arrays[operand].shape()[dim]).collect();
    let last: Extents = sizes.iter().map(|size| size - 1).collect();
    let fits = |(result, &size): (&terrace_ir::AffineExpr, &i64)| match result.as_dim() {
        Some(index) => sizes[index as usize] == size,
        None => sizes.contains(&0) || result.evaluate(&last, &[]).is_some_and(|index| (0..size).contains(&index)),
    };
    if !maps.iter().zip(&*arrays).all(|(map, array)| map.results().iter().zip(array.shape()).all(fits)) {
        return Ok(false);
    }
    let (inputs, region) = (op.input_count(ir), op.region(ir, 0));
    let is_read: List<bool> = op.body(ir).arguments(ir).iter().map(|argument| !argument.is_unused(ir)).collect();
    for point in Layout::row_major(&sizes).indices() {
        let indices = |operand: usize| {
            let indices =
                maps[operand].results().iter().map(|result| result.evaluate(&point, &[])).collect::<Option<Extents>>();
            indices.ok_or_else(|| Fault::undefined("has an index that cannot be computed"))
        };
        let mut elements = List::new();
        for (operand, &is_read) in is_read.iter().enumerate() {
            elements.push(if is_read { arrays[operand].get(m, &indices(operand)?)? } else { Datum::POISON });
        }
        COUNTERS.set(point.clone());
        for (operand, element) in (inputs..arrays.len()).zip(m.run_region(region, elements)?) {
            arrays[operand].set(m, &indices(operand)?, element)?;
        }
    }
    Ok(true)
}

fn relayout(op: Op, m: &mut Machine) -> Outcome<List<Datum>> {
    let ir = m.ir();
    let relayout = Relayout::of(ir, op).ok_or_else(|| Fault::unsupported("neither packs nor unpacks"))?;
    let (packing, packs) = (relayout.packing(ir), op.is::<Pack>(ir));
    let (statics, values) = Folded::split(packing.tiles());
    let tiles = m.mixed(&statics, &values)?;
    let padding = relayout.padding_value(ir).map_or(Datum::POISON, |value| m.get(value).clone());
    on_arrays(op, m, |m, arrays| {
        let [source, dest, ..] = arrays else { return Ok(false) };
        let [plain, packed]: [Extents; 2] =
            if packs { [&*source, &*dest] } else { [&*dest, &*source] }.map(|array| array.shape().into());
        let (rank, order) = (plain.len(), packing.outer_order(plain.len()));
        let tile_of = |dim: usize| packing.tiled_dims().iter().position(|&tiled| tiled == dim);
        let covers = |(&dim, &count): (&usize, &i64)| {
            count.saturating_mul(tile_of(dim).map_or(1, |tile| tiles[tile])) >= plain[dim]
        };
        if packed[rank..] != tiles[..] || !order.iter().zip(&packed).all(covers) {
            return Ok(false);
        }
        for indices in Layout::row_major(&packed).indices() {
            let mut place = Extents::from_elem(0, rank);
            for (&dim, &outer) in order.iter().zip(&indices) {
                place[dim] = tile_of(dim).map_or(outer, |tile| outer * tiles[tile] + indices[rank + tile]);
            }
            let is_inside = place.iter().zip(&plain).all(|(index, size)| index < size);
            if packs {
                let element = if is_inside { source.get(m, &place)? } else { padding.clone() };
                dest.set(m, &indices, element)?;
            } else if is_inside {
                let element = source.get(m, &indices)?;
                dest.set(m, &place, element)?;
            }
        }
        Ok(true)
    })
}

/// exp(x - max) / sum, with each step rounded to the element type.
fn softmax_of(row: &[Datum]) -> Option<Vec<ApFloat>> {
    let row: Vec<ApFloat> = row.iter().map(|element| element.as_scalar()?.as_float()).collect::<Option<_>>()?;
    let maximum = row.iter().copied().reduce(ApFloat::maxnum)?;
    let powers: Vec<_> =
        row.iter().map(|x| ApFloat::from_f64(x.format(), libm::exp(x.sub(maximum).to_f64()))).collect();
    let sum = powers.iter().copied().reduce(ApFloat::add)?;
    Some(powers.into_iter().map(|power| power.div(sum)).collect())
}

fn softmax(op: Softmax, m: &mut Machine) -> Outcome<List<Datum>> {
    let dim = op.dimension(m.ir()) as usize;
    on_arrays(*op, m, |m, arrays| {
        let [input, output] = arrays else { return Ok(false) };
        if input.shape() != output.shape() {
            return Ok(false);
        }
        let mut rows: Extents = input.shape().into();
        let length = std::mem::replace(&mut rows[dim], 1);
        for start in Layout::row_major(&rows).indices() {
            let at = |index: i64| {
                start.iter().enumerate().map(|(other, &at)| if other == dim { index } else { at }).collect::<Extents>()
            };
            let shares = softmax_of(&(0..length).map(|index| input.get(m, &at(index))).collect::<Outcome<Vec<_>>>()?);
            for index in 0..length {
                let share = shares.as_ref().map_or(Scalar::Poison, |shares| Scalar::Float(shares[index as usize]));
                output.set(m, &at(index), share.into())?;
            }
        }
        Ok(true)
    })
}

//! Running the ops that access buffers and tensors.

use std::sync::Arc;

use terrace_dialects_core::memref::{load_vector, store_vector};
use terrace_interfaces::Scalar;
use terrace_interpreter::{Datum, Extents, Fault, Layout, Machine, MemRef, Outcome, Shaped, meaning, meaning_for};
use terrace_ir::{List, Op, TypedOp, Value};
use terrace_irdl::Natives;

use super::{Lanes, elements, owned};
use crate::vector::shape::{sizes, sizes_of};
use crate::vector::{
    CompressStore, ExpandLoad, Gather, Load, Mask, MaskedLoad, MaskedStore, Scatter, Store, Transfer, TransferRead,
    TransferWrite, TypeCast,
};

pub(super) fn bind(natives: &mut Natives) {
    natives.add_models([
        meaning(load),
        meaning(store),
        meaning_for(MaskedLoad::NAME, partial_load),
        meaning_for(ExpandLoad::NAME, partial_load),
        meaning_for(MaskedStore::NAME, partial_store),
        meaning_for(CompressStore::NAME, partial_store),
        meaning(scatter),
        meaning(type_cast),
    ]);
}

/// A buffer or a tensor, whose elements are named by their positions in its layout.
enum Base {
    Buffer(Arc<MemRef>),
    Tensor(Arc<Shaped>),
}

/// The lanes that an op accesses, each with a position in its base.
type Accesses = Vec<(usize, i64)>;

impl Base {
    fn of(m: &mut Machine, value: Value) -> Outcome<Self> {
        if value.ty(m.ir()).is_memref() { m.memref(value).map(Self::Buffer) } else { m.shaped(value).map(Self::Tensor) }
    }

    fn layout(&self) -> &Layout {
        match self {
            Self::Buffer(buffer) => buffer.layout(),
            Self::Tensor(tensor) => tensor.layout(),
        }
    }

    /// The position at `indices`, which need not be in bounds until it is accessed.
    fn start(&self, indices: &[i64]) -> i64 {
        self.layout().slice(indices, &[], &[]).offset
    }

    /// Reads into `vector`. An element that is a vector fills that many lanes.
    fn read(&self, m: &mut Machine, accesses: Accesses, mut vector: Shaped) -> Outcome<Datum> {
        for (lane, position) in accesses {
            let element = match self {
                Self::Buffer(buffer) => m.memory().load(buffer, position)?,
                Self::Tensor(tensor) => tensor.elements()[within(tensor, position)?].clone().into(),
            };
            match element {
                Datum::Shaped(row) => {
                    let width = row.elements().len();
                    vector.elements_mut()[lane * width..][..width].clone_from_slice(row.elements());
                }
                number => vector.elements_mut()[lane] = number.into_element()?,
            }
        }
        Ok(vector.into())
    }

    /// Writes from `vector`, and gives the results of `op`.
    fn write(mut self, m: &mut Machine, op: Op, accesses: Accesses, vector: &Shaped) -> Outcome<List<Datum>> {
        for (lane, position) in accesses {
            match &mut self {
                Self::Buffer(buffer) => {
                    let element = match buffer.element_type().shape() {
                        Some(row) => {
                            let width = Shaped::element_count(row)?;
                            Shaped::new(row, vector.elements()[lane * width..][..width].to_vec())?.into()
                        }
                        None => vector.elements()[lane].clone().into(),
                    };
                    m.memory().store(buffer, position, &element)?;
                }
                Self::Tensor(tensor) => {
                    let position = within(tensor, position)?;
                    Arc::make_mut(tensor).elements_mut()[position] = vector.elements()[lane].clone();
                }
            }
        }
        let updated = if let Self::Tensor(tensor) = self { Datum::Shaped(tensor) } else { Datum::POISON };
        Ok(List::from_elem(updated, op.result_count(m.ir())))
    }
}

fn within(tensor: &Shaped, position: i64) -> Outcome<usize> {
    let count = tensor.elements().len();
    let index = usize::try_from(position).ok().filter(|&index| index < count);
    index.ok_or_else(|| Fault::undefined(format!("is out of bounds: element {position} of {count}")))
}

fn load(op: Load, m: &mut Machine) -> Outcome<Datum> {
    let ir = m.ir();
    load_vector(m, op.base(ir), &m.indices(&op.indices(ir))?, op.result(ir).ty(ir))
}

fn store(op: Store, m: &mut Machine) -> Outcome {
    let ir = m.ir();
    store_vector(m, op.base(ir), &m.indices(&op.indices(ir))?, op.value_to_store(ir))
}

/// The base, the accesses and the vector of a masked, expanding or compressing access.
fn partial_access(op: Op, m: &mut Machine) -> Outcome<(Base, Accesses, Shaped)> {
    let ir = m.ir();
    let (base, mask) = (Base::of(m, op.operand(ir, 0))?, Lanes::of(m, op.operand_group(ir, 2)[0])?);
    let (indices, vector) = (m.indices(&op.operand_group(ir, 1))?, owned(m, op.operand_group(ir, 3)[0])?);
    let mut window = Layout { offset: base.start(&indices), ..vector.layout().clone() };
    window.strides.iter_mut().rev().zip(base.layout().strides.iter().rev()).for_each(|(own, &stride)| *own = stride);
    let is_packed = op.is::<ExpandLoad>(ir) || op.is::<CompressStore>(ir);
    let (mut positions, mut accesses) = (window.positions(), Accesses::new());
    for lane in 0..vector.elements().len() {
        if mask.runs(lane)? {
            accesses.extend(positions.next().map(|position| (lane, position)));
        } else if !is_packed {
            positions.next();
        }
    }
    Ok((base, accesses, vector))
}

fn partial_load(op: Op, m: &mut Machine) -> Outcome<Datum> {
    let (base, accesses, vector) = partial_access(op, m)?;
    base.read(m, accesses, vector)
}

fn partial_store(op: Op, m: &mut Machine) -> Outcome<List<Datum>> {
    let (base, accesses, vector) = partial_access(op, m)?;
    base.write(m, op, accesses, &vector)
}

/// Likewise of a gather or a scatter, whose distances count elements along the last dimension.
fn indexed_access(op: Op, m: &mut Machine, lanes: &Lanes) -> Outcome<(Base, Accesses, Shaped)> {
    let ir = m.ir();
    let [distances, mask, vector] = [2, 3, 4].map(|group| op.operand_group(ir, group)[0]);
    let (base, distances, mask) = (Base::of(m, op.operand(ir, 0))?, elements(m, distances)?, Lanes::of(m, mask)?);
    let start = base.start(&m.indices(&op.operand_group(ir, 1))?);
    let (stride, mut accesses) = (base.layout().strides.last().copied().unwrap_or(1), Accesses::new());
    for (lane, distance) in distances.elements().iter().enumerate() {
        if lanes.runs(lane)? && mask.runs(lane)? {
            let distance = distance.as_int().and_then(|distance| distance.to_i64());
            let distance = distance.ok_or_else(|| Fault::undefined(format!("has no usable index in lane {lane}")))?;
            accesses.push((lane, start.wrapping_add(distance.wrapping_mul(stride))));
        }
    }
    Ok((base, accesses, owned(m, vector)?))
}

pub(super) fn gather(op: Gather, m: &mut Machine, lanes: &Lanes) -> Outcome<Datum> {
    let (base, accesses, vector) = indexed_access(*op, m, lanes)?;
    base.read(m, accesses, vector)
}

fn scatter(op: Scatter, m: &mut Machine) -> Outcome<List<Datum>> {
    let (base, accesses, vector) = indexed_access(*op, m, &Lanes::ALL)?;
    base.write(m, *op, accesses, &vector)
}

/// For each lane of a transfer, its position in a mask.
fn mask_positions(shape: &[i64], along: &[Option<usize>]) -> Layout {
    let later =
        |dim: usize| shape.iter().zip(along).filter(move |(_, other)| **other > Some(dim)).map(|(size, _)| size);
    let strides = along.iter().map(|dim| dim.map_or(0, |dim| later(dim).product())).collect();
    Layout { offset: 0, sizes: shape.into(), strides }
}

/// The base of a transfer, and the lanes that are neither masked off nor stick out.
fn transfer_access(op: Transfer, m: &mut Machine, lanes: &Lanes) -> Outcome<(Base, Accesses)> {
    let ir = m.ir();
    let (ty, element) = (op.vector(ir).ty(ir), op.base(ir).ty(ir).element_or_self());
    if ty.element_or_self() != element.element_or_self() || !sizes(ty).ends_with(sizes(element)) {
        return Err(Fault::unsupported(format!("cannot be interpreted between '{element}' and '{ty}'")));
    }
    Shaped::element_count(sizes(ty))?;
    let (base, mask, start) = (Base::of(m, op.base(ir))?, Lanes::of(m, op.mask(ir))?, m.indices(&op.indices(ir))?);
    let (along, promised, limits) = (op.base_dims(ir), op.in_bounds_flags(ir), &base.layout().sizes);
    let (in_mask, mut accesses) = (mask_positions(&sizes(ty)[..along.len()], &along), Accesses::new());
    for (lane, (offsets, flag)) in in_mask.indices().zip(in_mask.positions()).enumerate() {
        let (mut indices, mut sticks_out): (Extents, _) = (start.clone(), false);
        for (at, dim) in along.iter().enumerate().filter_map(|(at, dim)| Some((at, (*dim)?))) {
            indices[dim] = indices[dim].saturating_add(offsets[at]);
            sticks_out |= !promised[at] && !(0..limits[dim]).contains(&indices[dim]);
        }
        if !sticks_out && lanes.runs(flag as usize)? && mask.runs(flag as usize)? {
            let complaint = |_| Fault::undefined(format!("is out of bounds: {indices:?} in the shape {limits:?}"));
            accesses.push((lane, base.layout().position(&indices).map_err(complaint)?));
        }
    }
    Ok((base, accesses))
}

pub(super) fn transfer_read(op: TransferRead, m: &mut Machine, lanes: &Lanes) -> Outcome<Datum> {
    let (ir, transfer) = (m.ir(), Transfer::Read(op));
    let ((base, accesses), shape) = (transfer_access(transfer, m, lanes)?, sizes_of(ir, op.vector(ir)));
    let (padding, mut vector) = (elements(m, op.padding(ir))?, Shaped::splat(shape, Scalar::Poison)?);
    vector
        .elements_mut()
        .iter_mut()
        .zip(padding.elements().iter().cycle())
        .for_each(|(lane, pad)| lane.clone_from(pad));
    if let Some(passthru) = Mask::around(ir, op).and_then(|mask| mask.passthru(ir)) {
        let (passthru, flags) = (elements(m, passthru)?, mask_positions(shape, &transfer.base_dims(ir)));
        for ((lane, other), flag) in vector.elements_mut().iter_mut().zip(passthru.elements()).zip(flags.positions()) {
            if !lanes.runs(flag as usize)? {
                lane.clone_from(other);
            }
        }
    }
    base.read(m, accesses, vector)
}

pub(super) fn transfer_write(op: TransferWrite, m: &mut Machine, lanes: &Lanes) -> Outcome<List<Datum>> {
    let (base, accesses) = transfer_access(Transfer::Write(op), m, lanes)?;
    let vector = elements(m, op.value_to_store(m.ir()))?;
    base.write(m, *op, accesses, &vector)
}

fn type_cast(op: TypeCast, m: &mut Machine) -> Outcome<MemRef> {
    let (buffer, ty) = (m.memref(op.memref(m.ir()))?, op.result(m.ir()).ty(m.ir()));
    Ok(buffer.retyped(0, ty.element_or_self(), Layout::row_major(sizes(ty))))
}

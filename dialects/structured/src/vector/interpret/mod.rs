//! What the ops do when they run. The factor of scalable dimensions is 1.

mod arithmetic;
mod memory;
mod print;
mod rearrange;

use std::sync::Arc;

use terrace_interfaces::Scalar;
use terrace_interpreter::{Datum, Fault, Machine, Outcome, Shaped, meaning, meaning_for};
use terrace_ir::{ApInt, List, Op, TypedOp, Value};
use terrace_irdl::Natives;

use super::shape::sizes_of;
use super::{
    ConstantMask, Contraction, CreateMask, Gather, Mask, MultiDimReduction, OuterProduct, Reduction, Step,
    TransferRead, TransferWrite, VectorScale,
};

pub(super) fn bind(natives: &mut Natives) {
    arithmetic::bind(natives);
    memory::bind(natives);
    rearrange::bind(natives);
    natives.add_models([
        meaning(print::print),
        meaning(|_: VectorScale, _| Ok(Datum::index(1))),
        meaning(|op: Step, m| tabulate(m, *op, |lane| Scalar::Int(ApInt::from_i64(64, lane[0])))),
        meaning(|op: ConstantMask, m| below_bounds(m, *op, op.mask_dim_sizes(m.ir()))),
        meaning(|op: CreateMask, m| below_bounds(m, *op, &m.indices(&op.bounds(m.ir()))?)),
        meaning(mask),
    ]);
    let reductions = [Contraction::NAME, OuterProduct::NAME, Reduction::NAME, MultiDimReduction::NAME];
    let maskable = reductions.into_iter().chain([TransferRead::NAME, TransferWrite::NAME, Gather::NAME]);
    natives.add_models(maskable.map(|name| meaning_for(name, |op: Op, m| run_masked(op, m, &Lanes::ALL))));
}

/// Which lanes of an op run.
struct Lanes(Option<Arc<Shaped>>);

impl Lanes {
    const ALL: Self = Self(None);

    fn of(m: &mut Machine, mask: impl Into<Option<Value>>) -> Outcome<Self> {
        mask.into().map(|mask| m.shaped(mask)).transpose().map(Self)
    }

    /// Whether the lane at a row-major position runs.
    fn runs(&self, position: usize) -> Outcome<bool> {
        match self.0.as_ref().map(|mask| mask.elements().get(position)) {
            None => Ok(true),
            Some(Some(Scalar::Int(bit))) => Ok(!bit.is_zero()),
            Some(_) => Err(Fault::poison("has poison in its mask")),
        }
    }
}

/// A number as a vector without dimensions, or a vector as it is.
fn elements(m: &mut Machine, value: Value) -> Outcome<Arc<Shaped>> {
    match m.take(value) {
        Datum::Shaped(vector) => Ok(vector),
        number => Shaped::splat(sizes_of(m.ir(), value), number.into_element()?).map(Arc::new),
    }
}

fn owned(m: &mut Machine, value: Value) -> Outcome<Shaped> {
    elements(m, value).map(Arc::unwrap_or_clone)
}

/// These elements as the first result of `op`, which may be a number.
fn result(m: &Machine, op: Op, elements: impl IntoIterator<Item = Scalar>) -> Outcome<Datum> {
    let (ty, mut elements) = (op.result(m.ir(), 0).ty(m.ir()), elements.into_iter());
    let Some(shape) = ty.shape() else { return Ok(elements.next().unwrap_or(Scalar::Poison).into()) };
    Shaped::element_count(shape)?;
    Ok(Shaped::new(shape, elements.collect())?.into())
}

fn tabulate(m: &Machine, op: Op, element: impl Fn(&[i64]) -> Scalar) -> Outcome<Datum> {
    let layout = terrace_interpreter::Layout::row_major(sizes_of(m.ir(), op.result(m.ir(), 0)));
    result(m, op, layout.indices().map(|indices| element(&indices)))
}

fn below_bounds(m: &Machine, op: Op, bounds: &[i64]) -> Outcome<Datum> {
    let is_below = |lane: &[i64]| lane.iter().chain(&[0]).zip(bounds).all(|(index, bound)| index < bound);
    tabulate(m, op, |lane| Scalar::Int(ApInt::from_u64(1, is_below(lane).into())))
}

/// Runs an op that `vector.mask` takes, in these lanes.
fn run_masked(op: Op, m: &mut Machine, lanes: &Lanes) -> Outcome<List<Datum>> {
    let ir = m.ir();
    let result = match op.name(ir).as_str() {
        TransferWrite::NAME => return memory::transfer_write(TransferWrite::wrap(op), m, lanes),
        TransferRead::NAME => memory::transfer_read(TransferRead::wrap(op), m, lanes),
        Gather::NAME => memory::gather(Gather::wrap(op), m, lanes),
        Contraction::NAME => arithmetic::contract(Contraction::wrap(op), m, lanes),
        OuterProduct::NAME => arithmetic::outer_product(OuterProduct::wrap(op), m, lanes),
        Reduction::NAME => arithmetic::reduction(Reduction::wrap(op), m, lanes),
        _ => arithmetic::multi_reduction(MultiDimReduction::wrap(op), m, lanes),
    };
    Ok(List::from_elem(result?, 1))
}

fn mask(op: Mask, m: &mut Machine) -> Outcome<List<Datum>> {
    let ir = m.ir();
    let lanes = Lanes::of(m, op.mask(ir))?;
    if let Some(inner) = op.masked_op(ir) {
        return run_masked(inner, m, &lanes);
    }
    let mut results = m.run_region(op.mask_region(ir), List::new())?;
    if let (Some(other), [Datum::Shaped(vector)]) = (op.passthru(ir), &mut results[..]) {
        let other = elements(m, other)?;
        for (position, (element, other)) in
            Arc::make_mut(vector).elements_mut().iter_mut().zip(other.elements()).enumerate()
        {
            if !lanes.runs(position)? {
                element.clone_from(other);
            }
        }
    }
    Ok(results)
}

//! Running the ops that only move elements.

use terrace_interfaces::Scalar;
use terrace_interpreter::{Datum, Fault, Layout, Machine, Outcome, Shaped, meaning};
use terrace_ir::{ApFloat, ApInt, List, Op, Value, list};
use terrace_irdl::Natives;

use super::{elements, owned, result};
use crate::vector::shape::{element_bits, numbers, sizes_of};
use crate::vector::{
    BitCast, Broadcast, Deinterleave, Extract, ExtractStridedSlice, FromElements, Insert, InsertStridedSlice,
    Interleave, ScalableExtract, ScalableInsert, ShapeCast, Shuffle, ToElements, Transpose, lanes,
};

pub(super) fn bind(natives: &mut Natives) {
    natives.add_models([
        meaning(|op: Broadcast, m| {
            let to = sizes_of(m.ir(), op.vector(m.ir()));
            pick(m, *op, |from| Ok(lanes::broadcast(from, to)))
        }),
        meaning(|op: ShapeCast, m| pick(m, *op, |from| Ok(Layout::row_major(from)))),
        meaning(|op: Transpose, m| {
            let permutation = op.permutation(m.ir());
            pick(m, *op, |from| Ok(lanes::transposed(from, permutation)))
        }),
        meaning(|op: Extract, m| {
            let position = m.mixed(op.static_position(m.ir()), &op.dynamic_position(m.ir()))?;
            pick(m, *op, |from| box_within(from, &position, &vec![1; position.len()]))
        }),
        meaning(|op: Insert, m| {
            let position = m.mixed(op.static_position(m.ir()), &op.dynamic_position(m.ir()))?;
            insert(m, *op, &position, &vec![1; position.len()])
        }),
        meaning(|op: ExtractStridedSlice, m| {
            let [offsets, sizes] = [op.offsets(m.ir()), op.sizes(m.ir())].map(numbers);
            pick(m, *op, |from| box_within(from, &offsets, &sizes))
        }),
        meaning(|op: InsertStridedSlice, m| insert(m, *op, &numbers(op.offsets(m.ir())), &op.box_sizes(m.ir()))),
        meaning(|op: ScalableExtract, m| {
            let ir = m.ir();
            pick(m, *op, |from| box_within(from, &[op.pos(ir)], sizes_of(ir, op.result(ir))))
        }),
        meaning(|op: ScalableInsert, m| insert(m, *op, &[op.pos(m.ir())], sizes_of(m.ir(), op.value_to_store(m.ir())))),
        meaning(from_elements),
        meaning(to_elements),
        meaning(shuffle),
        meaning(interleave),
        meaning(deinterleave),
        meaning(bit_cast),
    ]);
}

/// The elements of the first operand at the positions that `lanes` gives for its shape.
fn pick(m: &mut Machine, op: Op, lanes: impl FnOnce(&[i64]) -> Outcome<Layout>) -> Outcome<Datum> {
    let source = elements(m, op.operand(m.ir(), 0))?;
    result(m, op, lanes::pick(source.elements(), &lanes(source.shape())?))
}

fn box_within(shape: &[i64], offsets: &[i64], sizes: &[i64]) -> Outcome<Layout> {
    if offsets.iter().zip(sizes).zip(shape).any(|((&offset, size), limit)| offset < 0 || offset > limit - size) {
        return Err(Fault::poison(format!("is out of bounds: position {offsets:?} in the shape {shape:?}")));
    }
    Ok(lanes::slice(shape, offsets, sizes))
}

/// The second operand with the first in a box.
fn insert(m: &mut Machine, op: Op, offsets: &[i64], sizes: &[i64]) -> Outcome<Shaped> {
    let ir = m.ir();
    let (part, mut whole) = (elements(m, op.operand(ir, 0))?, owned(m, op.operand(ir, 1))?);
    let target = box_within(whole.shape(), offsets, sizes)?;
    if target.element_count() != Some(part.elements().len()) {
        return Err(Fault::poison(format!("puts the shape {:?} in place of {:?}", part.shape(), target.sizes)));
    }
    lanes::place(whole.elements_mut(), &target, part.elements().iter().cloned());
    Ok(whole)
}

fn from_elements(op: FromElements, m: &mut Machine) -> Outcome<Datum> {
    let numbers = m.take_all(&op.elements(m.ir())).into_iter().map(Datum::into_element);
    result(m, *op, numbers.collect::<Outcome<Vec<_>>>()?)
}

fn to_elements(op: ToElements, m: &mut Machine) -> Outcome<List<Datum>> {
    Ok(owned(m, op.source(m.ir()))?.into_elements().into_iter().map(Datum::from).collect())
}

fn both(m: &mut Machine, values: [Value; 2]) -> Outcome<[Vec<Scalar>; 2]> {
    Ok([owned(m, values[0])?.into_elements(), owned(m, values[1])?.into_elements()])
}

fn shuffle(op: Shuffle, m: &mut Machine) -> Outcome<Datum> {
    let ir = m.ir();
    let (all, mask) = (both(m, [op.v1(ir), op.v2(ir)])?.concat(), op.mask(ir));
    let width = Shaped::element_count(&sizes_of(ir, op.vector(ir))[1..])?;
    let poison = vec![Scalar::Poison; width];
    let row = |&row: &i64| usize::try_from(row).map_or(&poison[..], |row| &all[row * width..][..width]);
    result(m, *op, mask.iter().flat_map(row).cloned())
}

fn interleave(op: Interleave, m: &mut Machine) -> Outcome<Datum> {
    let [even, odd] = both(m, [op.lhs(m.ir()), op.rhs(m.ir())])?;
    result(m, *op, even.into_iter().zip(odd).flat_map(<[Scalar; 2]>::from))
}

fn deinterleave(op: Deinterleave, m: &mut Machine) -> Outcome<List<Datum>> {
    let source = elements(m, op.source(m.ir()))?;
    let half = |first| result(m, *op, source.elements().iter().skip(first).step_by(2).cloned());
    Ok(list![half(0)?, half(1)?])
}

/// Lanes count from the least significant bit. A result with any bit of poison is poison.
fn bit_cast(op: BitCast, m: &mut Machine) -> Outcome<Datum> {
    let ir = m.ir();
    let (source, ty) = (elements(m, op.source(ir))?, op.result(ir).ty(ir));
    let widths = element_bits(op.source(ir).ty(ir)).zip(element_bits(ty)).filter(|&(from, to)| from > 0 && to > 0);
    let (from, to) = widths.ok_or_else(|| Fault::unsupported("cannot be interpreted on elements without bits"))?;
    let bit = |position: usize| {
        let shift = (position % from as usize) as u32;
        match &source.elements()[position / from as usize] {
            Scalar::Int(int) => Some(int.bit(shift)),
            Scalar::Float(float) => Some(float.to_bits() >> shift & 1 == 1),
            _ => None,
        }
    };
    let element = |lane: usize| {
        let push =
            |bits: ApInt, shift| Some(bits.shl(1).or(&ApInt::from_u64(to, bit(lane * to as usize + shift)?.into())));
        let bits = (0..to as usize).rev().try_fold(ApInt::zero(to), push)?;
        match ty.element_or_self().float_format() {
            Some(format) => Some(Scalar::Float(ApFloat::from_bits(format, bits.to_u128()?))),
            None => Some(Scalar::Int(bits)),
        }
    };
    let count = source.elements().len() * from as usize / to as usize;
    result(m, *op, (0..count).map(|lane| element(lane).unwrap_or(Scalar::Poison)))
}

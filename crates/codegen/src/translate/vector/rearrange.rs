//! Ops that only move lanes. Packing makes shuffles of them.

use cranelift_codegen::ir::{self as clif, InstBuilder};
use terrace_dialects_structured::vector::{
    BitCast, Broadcast, Deinterleave, Extract, ExtractStridedSlice, FromElements, Insert, InsertStridedSlice,
    Interleave, ScalableExtract, ScalableInsert, ShapeCast, Shuffle, ToElements, Transpose,
};
use terrace_ir::{Attribute, Op, Type, TypedOp, Value};
use terrace_runtime::{Extents, Layout};

use super::{Parts, Rule, Translator, result_shape, shape_of};
use crate::program::Compiled;
use crate::repr::{Repr, container};

pub(super) const RULES: &[Rule] = &[
    Rule(ShapeCast::NAME, |t, op| Ok(t.operands(op))),
    Rule(FromElements::NAME, |t, op| Ok(t.operand_lanes(op))),
    Rule(ToElements::NAME, |t, op| Ok(t.operand_lanes(op))),
    Rule(Broadcast::NAME, broadcast),
    Rule(Transpose::NAME, transpose),
    Rule(Extract::NAME, extract),
    Rule(Insert::NAME, insert),
    Rule(ExtractStridedSlice::NAME, |t, op| {
        let slice = ExtractStridedSlice::wrap(op);
        extract_box(t, op, &numbers(slice.offsets(t.ir)), &numbers(slice.sizes(t.ir)))
    }),
    Rule(InsertStridedSlice::NAME, |t, op| {
        let slice = InsertStridedSlice::wrap(op);
        insert_box(t, op, &numbers(slice.offsets(t.ir)), &slice.box_sizes(t.ir))
    }),
    Rule(ScalableExtract::NAME, |t, op| {
        extract_box(t, op, &[ScalableExtract::wrap(op).pos(t.ir)], result_shape(t.ir, op))
    }),
    Rule(ScalableInsert::NAME, |t, op| {
        insert_box(t, op, &[ScalableInsert::wrap(op).pos(t.ir)], shape_of(t.ir, op.operand(t.ir, 0)))
    }),
    Rule(Shuffle::NAME, shuffle),
    Rule(Interleave::NAME, |t, op| {
        let [even, odd] = [0, 1].map(|position| t.lanes(op.operand(t.ir, position)));
        Ok(even.into_iter().zip(odd).flat_map(<[clif::Value; 2]>::from).collect())
    }),
    Rule(Deinterleave::NAME, |t, op| {
        let lanes = t.operand_lanes(op);
        Ok(lanes.iter().step_by(2).chain(lanes[1..].iter().step_by(2)).copied().collect())
    }),
    Rule(BitCast::NAME, bit_cast),
];

fn numbers(attributes: &[Attribute]) -> Extents {
    attributes.iter().filter_map(|number| number.as_i64()).collect()
}

/// The lanes of the first operand at the positions of `layout`.
fn pick(t: &mut Translator, op: Op, layout: &Layout) -> Parts {
    let lanes = t.lanes(op.operand(t.ir, 0));
    layout.positions().map(|position| lanes[position as usize]).collect()
}

fn broadcast(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (from, to) = (shape_of(t.ir, op.operand(t.ir, 0)), result_shape(t.ir, op));
    let mut strides = Extents::from_elem(0, to.len() - from.len());
    let own = Layout::row_major(from).strides.into_iter().zip(from);
    strides.extend(own.map(|(stride, &size)| if size == 1 { 0 } else { stride }));
    Ok(pick(t, op, &Layout { offset: 0, sizes: to.into(), strides }))
}

fn transpose(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let source = Layout::row_major(shape_of(t.ir, op.operand(t.ir, 0)));
    let strides = Transpose::wrap(op).permutation(t.ir).iter().map(|&from| source.strides[from as usize]).collect();
    Ok(pick(t, op, &Layout { offset: 0, sizes: result_shape(t.ir, op).into(), strides }))
}

/// Where the lanes of `part` are in `whole`, as a box that takes all of the dimensions beyond `sizes`.
fn box_in(t: &Translator, whole: Value, part: Value, offsets: &[i64], sizes: &[i64]) -> Compiled<Layout> {
    let shape = shape_of(t.ir, whole);
    let sizes: Extents = sizes.iter().chain(shape.iter().skip(sizes.len())).copied().collect();
    let fits = offsets.iter().zip(&sizes).zip(shape).all(|((offset, size), limit)| (0..=limit - size).contains(offset));
    if !fits || sizes.iter().product::<i64>() != shape_of(t.ir, part).iter().product::<i64>() {
        return Err(t.unsupported(format!("'{}' does not fit at {offsets:?} in the shape {shape:?}", part.ty(t.ir))));
    }
    Ok(Layout::row_major(shape).slice(offsets, &sizes, &vec![1; shape.len()]))
}

fn extract_box(t: &mut Translator, op: Op, offsets: &[i64], sizes: &[i64]) -> Compiled<Parts> {
    let source = box_in(t, op.operand(t.ir, 0), op.result(t.ir, 0), offsets, sizes)?;
    Ok(pick(t, op, &source))
}

/// The second operand with the first in a box.
fn insert_box(t: &mut Translator, op: Op, offsets: &[i64], sizes: &[i64]) -> Compiled<Parts> {
    let [part, whole] = [0, 1].map(|position| op.operand(t.ir, position));
    let (target, mut lanes) = (box_in(t, whole, part, offsets, sizes)?, t.lanes(whole));
    target.positions().zip(t.lanes(part)).for_each(|(position, lane)| lanes[position as usize] = lane);
    Ok(lanes)
}

/// Copies `whole` to the frame. Gives the address of the copy, and that of `part` at a position in it. A position out
/// of bounds gives poison, so any that is in bounds will do for it.
fn spill_for(
    t: &mut Translator,
    whole: Value,
    part: Value,
    position: &[i64],
    dynamic: &[Value],
) -> Compiled<[clif::Value; 2]> {
    let origin = vec![0; position.len()];
    let layout = box_in(t, whole, part, &origin, &vec![1; position.len()])?;
    let (lanes, shape) = (t.parts(whole), shape_of(t.ir, whole));
    let (buffer, lane_size) = (t.spill(&lanes), i64::from(t.type_of(lanes[0]).lane_type().bytes()));
    let steps = t.mixed(position, dynamic).into_iter().zip(shape).zip(&layout.strides);
    let address = steps.fold(buffer, |address, ((index, size), stride)| {
        let last = t.word(size - 1);
        let index = t.b.ins().umin(index, last);
        let distance = t.b.ins().imul_imm_u(index, stride * lane_size);
        t.b.ins().iadd(address, distance)
    });
    Ok([buffer, address])
}

fn extract(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, extract) = (t.ir, Extract::wrap(op));
    let (position, part) = (extract.static_position(ir), op.result(ir, 0));
    if position.iter().all(|&index| index >= 0) {
        return extract_box(t, op, position, &vec![1; position.len()]);
    }
    let [_, address] = spill_for(t, op.operand(ir, 0), part, position, &extract.dynamic_position(ir))?;
    Ok(t.load_parts(&Repr::known(part.ty(ir)).parts(), address, 0))
}

fn insert(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (ir, insert) = (t.ir, Insert::wrap(op));
    let (position, part, whole) = (insert.static_position(ir), op.operand(ir, 0), op.operand(ir, 1));
    if position.iter().all(|&index| index >= 0) {
        return insert_box(t, op, position, &vec![1; position.len()]);
    }
    let [buffer, address] = spill_for(t, whole, part, position, &insert.dynamic_position(ir))?;
    t.store_parts(&t.parts(part), address);
    Ok(t.load_parts(&Repr::known(whole.ty(ir)).parts(), buffer, 0))
}

/// The first row serves as a row of poison.
fn shuffle(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (lanes, width) = (t.operand_lanes(op), result_shape(t.ir, op)[1..].iter().product::<i64>() as usize);
    let rows = Shuffle::wrap(op).mask(t.ir).iter().map(|&row| row.max(0) as usize);
    Ok(rows.flat_map(|row| &lanes[row * width..][..width]).copied().collect())
}

/// Lanes count from the least significant bit.
fn bit_cast(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (lanes, result) = (t.operand_lanes(op), op.result(t.ir, 0).ty(t.ir));
    let width = |ty: Type| {
        let element = ty.element_or_self();
        element.bit_width().or(element.constant_width()).filter(|&width| width > 0)
    };
    let widths = width(op.operand(t.ir, 0).ty(t.ir)).zip(width(result));
    let (from, to) = widths.ok_or_else(|| t.unsupported("its elements have no bits"))?;
    let assemble = |(lane, ty): (u32, clif::Type)| {
        let start = lane * to;
        let bits = (start / from..(start + to).div_ceil(from)).fold(t.int(container(to), 0), |bits, source| {
            let first = start.max(source * from);
            let (down, up) = (t.word((first - source * from).into()), t.word((first - start).into()));
            let piece = t.reinterpret(container(from), lanes[source as usize]);
            let piece = t.b.ins().ushr(piece, down);
            let piece = t.resize(piece, container(to));
            let piece = t.b.ins().ishl(piece, up);
            t.b.ins().bor(bits, piece)
        });
        let bits = t.normalize(bits, to);
        t.reinterpret(ty, bits)
    };
    Ok((0..).zip(Repr::known(result).lanes()).map(assemble).collect())
}

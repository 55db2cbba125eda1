//! The folds of broadcasts, casts, shuffles, transpositions and masks.

use terrace_interfaces::Folded;
use terrace_ir::{ApFloat, ApInt, Attribute, FloatFormat, Ir, List, Op, Rewriter, Rewritten, Type, Value};
use terrace_irdl::Natives;

use super::insert::as_number;
use super::{Constants, dense, if_poison, resized_splat, splat};
use crate::vector::matching::uniform_mask;
use crate::vector::shape::{dims, is_broadcastable, sizes_of};
use crate::vector::{BitCast, Broadcast, ConstantMask, Mask, ShapeCast, Shuffle, Transpose};

pub(super) fn bind(natives: &mut Natives) {
    natives.fold(fold_broadcast);
    natives.fold_in_place(broadcast_of_shape_cast);
    natives.fold(fold_shuffle);
    natives.fold(fold_shape_cast);
    natives.fold_in_place(shape_cast_of_reshape);
    natives.fold(fold_bit_cast);
    natives.fold_in_place(|op: BitCast, rw| {
        let source = op.source(rw).defined_by::<BitCast>(rw)?.source(rw);
        set_input(rw, *op, source)
    });
    natives.fold(fold_transpose);
    natives.fold(fold_constant_mask);
    natives.fold(fold_empty_mask);
}

/// The only operand of `op`, if it has the type of the result.
fn unchanged(ir: &Ir, op: Op) -> Option<Folded> {
    Some(op.operand(ir, 0)).filter(|input| input.ty(ir) == op.result(ir, 0).ty(ir)).map(Folded::Value)
}

fn set_input(rw: &mut Rewriter, op: Op, input: Value) -> Option<Rewritten> {
    (input != op.operand(rw, 0)).then(|| rw.set_operand(op, 0, input))
}

fn uniform_constant(constant: Option<Attribute>, ty: Type) -> Option<Folded> {
    if_poison(constant).or_else(|| resized_splat(constant, ty)).map(Folded::from)
}

fn fold_broadcast(op: Broadcast, ir: &Ir, constants: Constants) -> Option<Folded> {
    let ty = op.vector(ir).ty(ir);
    let of_number = || Some(splat(ty, as_number(constants[0]?)?).into());
    unchanged(ir, *op).or_else(|| uniform_constant(constants[0], ty)).or_else(of_number)
}

/// broadcast(shape_cast(x)) => broadcast(x), if the cast only adds or drops leading dimensions of size 1.
fn broadcast_of_shape_cast(op: Broadcast, rw: &mut Rewriter) -> Option<Rewritten> {
    let input = op.source(rw).defined_by::<ShapeCast>(rw)?.source(rw);
    let (from, to) = (dims(input.ty(rw)), dims(op.source(rw).ty(rw)));
    let is_same = (from.ends_with(&to) || to.ends_with(&from)) && is_broadcastable(input.ty(rw), op.vector(rw).ty(rw));
    is_same.then(|| set_input(rw, *op, input))?
}

/// A shuffle that picks one operand as it is, or of constants. Any lane of those stands in for poison.
fn fold_shuffle(op: Shuffle, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (first, second, mask) = (op.v1(ir), op.v2(ir), op.mask(ir));
    let (&rows, &more) = (sizes_of(ir, first).first()?, sizes_of(ir, second).first()?);
    for (operand, lanes) in [(first, 0..rows), (second, rows..rows.saturating_add(more))] {
        if mask.iter().copied().eq(lanes) {
            return Some(operand.into());
        }
    }
    let mut inputs = [None; 2];
    for (input, &constant) in inputs.iter_mut().zip(constants) {
        *input = if if_poison(constant).is_some() { None } else { Some(constant?.as_dense()?) };
    }
    let Some(any) = inputs[0].or(inputs[1]) else { return constants[0].map(Folded::from) };
    let element = |&lane: &i64| {
        let (input, lane) = if lane < rows { (inputs[0], lane) } else { (inputs[1], lane - rows) };
        input.zip(usize::try_from(lane).ok()).map_or(any.get(0), |(input, lane)| input.get(lane))
    };
    (sizes_of(ir, first).len() == 1).then(|| dense(ir, op.vector(ir).ty(ir), mask.iter().map(element)).into())
}

/// What `vector` is a cast of, or a transposition that keeps the order of elements.
fn reshaped(ir: &Ir, vector: Value) -> Option<Value> {
    let op = vector.defining_op(ir)?;
    let keeps_order = op.is::<ShapeCast>(ir) || op.cast::<Transpose>(ir)?.keeps_order(ir);
    keeps_order.then(|| op.operand(ir, 0))
}

/// A cast to the same type, of a constant, or that undoes a broadcast.
fn fold_shape_cast(op: ShapeCast, ir: &Ir, constants: Constants) -> Option<Folded> {
    let ty = op.result(ir).ty(ir);
    let of_constant = || Some(Attribute::from(constants[0]?.as_dense()?.reshape(ty)).into());
    let undone = || {
        let input = op.source(ir).defined_by::<Broadcast>(ir)?.source(ir);
        (input.ty(ir) == ty).then_some(input.into())
    };
    unchanged(ir, *op).or_else(undone).or_else(|| uniform_constant(constants[0], ty)).or_else(of_constant)
}

/// shape_cast(shape_cast(x)) => shape_cast(x), and likewise of a transposition that keeps the order.
fn shape_cast_of_reshape(op: ShapeCast, rw: &mut Rewriter) -> Option<Rewritten> {
    let input = reshaped(rw, op.source(rw))?;
    set_input(rw, *op, input)
}

/// A cast to the same type, or of a splat to wider integers or from `f16` to `f32`.
fn fold_bit_cast(op: BitCast, ir: &Ir, constants: Constants) -> Option<Folded> {
    let widened = || {
        let (narrow, ty) = (constants[0]?.as_dense()?.splat_value()?, op.result(ir).ty(ir));
        let element = ty.element_or_self();
        if let Some(half) = narrow.as_float().filter(|half| half.format() == FloatFormat::F16 && element == Type::f32())
        {
            let single = ApFloat::from_bits(FloatFormat::F32, half.to_bits() << 16 | half.to_bits());
            return Some(splat(ty, Attribute::float(element, single)));
        }
        let (part, width) = (narrow.as_int()?, element.int_width()?);
        let shifts = (part.width() > 0 && part.width() < width && width % part.width() == 0)
            .then(|| (0..width).step_by(part.width() as usize))?;
        let wide = shifts.fold(ApInt::zero(width), |wide, shift| wide.or(&part.zext(width).shl(shift)));
        Some(splat(ty, Attribute::integer(element, wide)))
    };
    unchanged(ir, *op).or_else(|| widened().map(Folded::from))
}

fn fold_transpose(op: Transpose, ir: &Ir, constants: Constants) -> Option<Folded> {
    uniform_constant(constants[0], op.result(ir).ty(ir)).or_else(|| unchanged(ir, *op).filter(|_| op.keeps_order(ir)))
}

fn fold_constant_mask(op: ConstantMask, ir: &Ir, _: Constants) -> Option<Attribute> {
    Some(splat(op.result(ir).ty(ir), Attribute::bool(uniform_mask(ir, op.result(ir))?)))
}

/// A mask around nothing gives what it yields.
fn fold_empty_mask(op: Mask, ir: &Ir, _: Constants) -> Option<List<Folded>> {
    let only_yields = op.masked_op(ir).is_none() && op.passthru(ir).is_none() && op.result_count(ir) > 0;
    Some(op.body(ir).last_op(ir).filter(|_| only_yields)?.iter_operands(ir).map(Folded::Value).collect())
}

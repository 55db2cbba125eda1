//! Conversions to and from formats that processors lack, as integer ops on their bits.

use terrace_ir::{FloatFormat, Op, OpState, Rewriter, Type, TypedOp, Value, list};

use super::Expansion;
use crate::arith::fold::element_width;
use crate::arith::*;
use crate::scalar::emitter::Emitter;

const F32_FRACTION_BITS: i64 = 23;
const F32_QUIET_NAN: i64 = 0x7FC0_0000;

/// The expansions of `extf` and of `truncf` between two formats.
pub(super) fn expansions(narrow: FloatFormat, wide: FloatFormat) -> Option<[Expansion; 2]> {
    match narrow {
        FloatFormat::BF16 if wide == FloatFormat::F32 => Some([from_bf16, to_bf16]),
        FloatFormat::F8E8M0FNU => Some([from_scale, to_scale]),
        FloatFormat::F4E2M1FN => Some([from_f4, to_f4]),
        _ => None,
    }
}

/// in * scale or in / scale, in the wider of the two formats
pub(super) fn scaled_conversion(rw: &mut Rewriter, op: Op) -> Value {
    let (value, mut scale, ty) = (op.operand(rw, 0), op.operand(rw, 1), op.result(rw, 0).ty(rw));
    let scale_type = Type::float(FloatFormat::F8E8M0FNU);
    if scale.ty(rw).element_or_self() != scale_type {
        scale = rw.convert::<TruncF>(scale, scale_type);
    }
    let widens = op.is::<ScalingExtF>(rw);
    let wide = if widens { ty } else { value.ty(rw) };
    let scale = rw.convert::<ExtF>(scale, wide.element_or_self());
    if widens {
        let value = with_flags_of(rw, op, ExtF::state(ty, value), ty);
        return with_flags_of(rw, op, MulF::state(value, scale), ty);
    }
    let quotient = with_flags_of(rw, op, DivF::state(value, scale), wide);
    with_flags_of(rw, op, TruncF::state(ty, quotient), ty)
}

/// Creates an op with the properties that it has in common with `original`.
fn with_flags_of(rw: &mut Rewriter, original: Op, mut state: OpState, ty: Type) -> Value {
    state.set_result_types(list![ty]);
    state.set_properties(
        state.def().properties().iter().map(|property| original.attribute(rw, property.name().as_str())).collect(),
    );
    rw.create(&state).result(rw, 0)
}

fn reinterpret<T: TypedOp>(rw: &mut Rewriter, bits: Value, format: FloatFormat) -> Value {
    let resized = rw.convert::<T>(bits, Type::int(format.width()));
    rw.convert::<Bitcast>(resized, Type::float(format))
}

/// The bits of the operand of `op`, as `i32`.
fn operand_bits(rw: &mut Rewriter, op: Op) -> Value {
    let bits = rw.bits_of(op.operand(rw, 0));
    rw.convert::<ExtUI>(bits, Type::i32())
}

/// The `f32` with these bits, in the result type of `op`.
fn result_from_f32_bits(rw: &mut Rewriter, op: Op, bits: Value) -> Value {
    let (value, element) = (rw.convert::<Bitcast>(bits, Type::f32()), op.result(rw, 0).ty(rw).element_or_self());
    match element_width(rw, op.result(rw, 0)) {
        32 => value,
        ..32 => rw.convert::<TruncF>(value, element),
        _ => rw.convert::<ExtF>(value, element),
    }
}

/// The operand of `op`, extended to `f32` if it is narrower.
fn at_least_f32(rw: &mut Rewriter, op: Op) -> Value {
    let value = op.operand(rw, 0);
    if element_width(rw, value) < 32 { rw.convert::<ExtF>(value, Type::f32()) } else { value }
}

/// A `bf16` is the upper half of an `f32`.
fn from_bf16(rw: &mut Rewriter, op: Op) -> Value {
    let bits = operand_bits(rw, op);
    let bits = rw.with_int::<ShLI>(bits, 16);
    result_from_f32_bits(rw, op, bits)
}

/// Adding just under half a unit, or exactly half to an odd number, carries where rounding to nearest even goes up.
fn to_bf16(rw: &mut Rewriter, op: Op) -> Value {
    let value = op.operand(rw, 0);
    let bits = rw.bits_of(value);
    let upper = rw.with_int::<ShRUI>(bits, 16);
    let odd = rw.with_int::<AndI>(upper, 1);
    let bias = rw.with_int::<AddI>(odd, 0x7FFF);
    let rounded = rw.emit::<AddI>(&[bits, bias]);
    let (is_nan, nan) = (rw.compare_floats(CmpFPredicate::Une, value, value), rw.int_like(bits, F32_QUIET_NAN));
    let bits = rw.select(is_nan, nan, rounded);
    let upper = rw.with_int::<ShRUI>(bits, 16);
    reinterpret::<TruncI>(rw, upper, FloatFormat::BF16)
}

/// A scale is the exponent field of an `f32`, except that all ones is NaN and zero is the subnormal 2^-127.
fn from_scale(rw: &mut Rewriter, op: Op) -> Value {
    let exponent = operand_bits(rw, op);
    let mut bits = rw.with_int::<ShLI>(exponent, F32_FRACTION_BITS);
    for (field, special) in [(0xFF, F32_QUIET_NAN), (0, 1 << (F32_FRACTION_BITS - 1))] {
        let (is_special, special) = (rw.compare_to_int(CmpIPredicate::Eq, exponent, field), rw.int_like(bits, special));
        bits = rw.select(is_special, special, bits);
    }
    result_from_f32_bits(rw, op, bits)
}

/// The exponent of the operand, under the bias of a scale and clamped to its range.
fn to_scale(rw: &mut Rewriter, op: Op) -> Value {
    let value = at_least_f32(rw, op);
    let format = value.ty(rw).element_or_self().float_format().expect("the op was verified to take floats");
    let bits = rw.bits_of(value);
    let mut exponent = rw.with_int::<ShRUI>(bits, (format.width() - 1 - format.exponent_bits()).into());
    if format != FloatFormat::F32 {
        let all_ones = (1 << format.exponent_bits()) - 1;
        let field = rw.with_int::<AndI>(exponent, all_ones);
        let rebiased = rw.with_int::<SubI>(field, (format.bias() - FloatFormat::F8E8M0FNU.bias()).into());
        exponent = rebiased;
        let limits = [
            (CmpIPredicate::Slt, rebiased, 0, 0),
            (CmpIPredicate::Sgt, rebiased, 0xFE, 0xFE),
            (CmpIPredicate::Eq, field, all_ones, 0xFF),
        ];
        for (predicate, tested, bound, instead) in limits {
            let (applies, instead) = (rw.compare_to_int(predicate, tested, bound), rw.int_like(bits, instead));
            exponent = rw.select(applies, instead, exponent);
        }
    }
    reinterpret::<TruncI>(rw, exponent, FloatFormat::F8E8M0FNU)
}

/// The magnitudes are 0, 0.5, and from 1 on those of an `f32` with one bit of fraction.
fn from_f4(rw: &mut Rewriter, op: Op) -> Value {
    const HALF: i64 = 126 << F32_FRACTION_BITS;
    let bits = operand_bits(rw, op);
    let code = rw.with_int::<AndI>(bits, 0b111);
    let subnormal = rw.with_int::<MulI>(code, HALF);
    let shifted = rw.with_int::<ShLI>(code, F32_FRACTION_BITS - 1);
    let normal = rw.with_int::<AddI>(shifted, HALF);
    let is_subnormal = rw.compare_to_int(CmpIPredicate::Ult, code, 2);
    let magnitude = rw.select(is_subnormal, subnormal, normal);
    let sign = rw.with_int::<AndI>(bits, 0b1000);
    let sign = rw.with_int::<ShLI>(sign, 28);
    let bits = rw.emit::<OrI>(&[sign, magnitude]);
    result_from_f32_bits(rw, op, bits)
}

/// The code of a magnitude is the number of midpoints that it has passed. A tie goes to the even code.
fn to_f4(rw: &mut Rewriter, op: Op) -> Value {
    const MIDPOINTS: [f64; 7] = [0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0];
    let value = at_least_f32(rw, op);
    let bits = rw.bits_of(value);
    let (is_negative, negated) = (rw.compare_to_int(CmpIPredicate::Slt, bits, 0), rw.emit::<NegF>(&[value]));
    let magnitude = rw.select(is_negative, negated, value);
    let sign = rw.convert::<ExtUI>(is_negative, Type::int(4));
    let mut code = rw.with_int::<ShLI>(sign, 3);
    for (below, midpoint) in MIDPOINTS.into_iter().enumerate() {
        let passes = if below % 2 == 0 { CmpFPredicate::Ogt } else { CmpFPredicate::Oge };
        let has_passed = rw.compare_to_float(passes, magnitude, midpoint);
        let step = rw.convert::<ExtUI>(has_passed, Type::int(4));
        code = rw.emit::<AddI>(&[code, step]);
    }
    rw.convert::<Bitcast>(code, Type::float(FloatFormat::F4E2M1FN))
}

//! Powers from products, `exp` and `log`.

use std::f64::consts::LN_2;

use terrace_interfaces::constant_value;
use terrace_ir::{ApInt, Rewriter, Rounding, Type, Value};

use crate::arith::{AndI, CmpFPredicate, CmpIPredicate, DivF, IndexCast, MulF, OrI, SIToFP};
use crate::math::{AbsF, CopySign, Exp, Floor, Log, Sqrt};
use crate::scalar::emitter::Emitter;
use crate::scalar::folding::{uniform_float, uniform_int};

/// The most bits that a whole exponent of `math.powf` may have to become products.
const SMALL_EXPONENT_BITS: u32 = 3;

pub(super) fn exp2(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let exponent = rw.with_float::<MulF>(operands[0], LN_2);
    rw.emit::<Exp>(&[exponent])
}

pub(super) fn rsqrt(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let root = rw.emit::<Sqrt>(operands);
    reciprocal(rw, root)
}

fn reciprocal(rw: &mut Rewriter, value: Value) -> Value {
    let one = rw.float_like(value, 1.0);
    rw.emit::<DivF>(&[one, value])
}

/// Squares and multiplies.
fn constant_power(rw: &mut Rewriter, base: Value, exponent: &ApInt) -> Value {
    let count = exponent.abs();
    let Some(highest) = count.active_bits().checked_sub(1) else { return rw.float_like(base, 1.0) };
    let power = (0..highest).rev().fold(base, |power, position| {
        let square = rw.emit::<MulF>(&[power, power]);
        if count.bit(position) { rw.emit::<MulF>(&[square, base]) } else { square }
    });
    if exponent.is_negative() { reciprocal(rw, power) } else { power }
}

/// e^(exponent log |base|), with the sign of `base` where `is_odd`. It is one where the product would be 0 * inf.
fn signed_power(rw: &mut Rewriter, base: Value, exponent: Value, is_odd: Value) -> Value {
    let magnitude = rw.emit::<AbsF>(&[base]);
    let logarithm = rw.emit::<Log>(&[magnitude]);
    let product = rw.emit::<MulF>(&[exponent, logarithm]);
    let power = rw.emit::<Exp>(&[product]);
    let cases =
        [(exponent, 0.0), (magnitude, 1.0)].map(|(value, unit)| rw.compare_to_float(CmpFPredicate::Oeq, value, unit));
    let (is_one, one) = (rw.emit::<OrI>(&cases), rw.float_like(base, 1.0));
    let power = rw.select(is_one, one, power);
    let signed = rw.emit::<CopySign>(&[power, base]);
    rw.select(is_odd, signed, power)
}

fn compare_to_floor(rw: &mut Rewriter, predicate: CmpFPredicate, value: Value) -> Value {
    let floor = rw.emit::<Floor>(&[value]);
    rw.compare_floats(predicate, value, floor)
}

pub(super) fn float_power(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let (base, exponent) = (operands[0], operands[1]);
    let constant = constant_value(rw, exponent).and_then(uniform_float);
    if let Some((small, status)) = constant.map(|float| float.to_int(SMALL_EXPONENT_BITS, true, Rounding::TowardZero))
        && status.is_exact()
    {
        return constant_power(rw, base, &small);
    }
    let half = rw.with_float::<MulF>(exponent, 0.5);
    let odd = [compare_to_floor(rw, CmpFPredicate::Oeq, exponent), compare_to_floor(rw, CmpFPredicate::One, half)];
    let is_odd = rw.emit::<AndI>(&odd);
    let power = signed_power(rw, base, exponent, is_odd);
    // A finite negative base has no fractional power.
    let bounds = [(CmpFPredicate::Olt, 0.0), (CmpFPredicate::Ogt, f64::NEG_INFINITY)];
    let bounds = bounds.map(|(predicate, bound)| rw.compare_to_float(predicate, base, bound));
    let invalid = [rw.emit::<AndI>(&bounds), compare_to_floor(rw, CmpFPredicate::Une, exponent)];
    let (is_invalid, nan) = (rw.emit::<AndI>(&invalid), rw.float_like(base, f64::NAN));
    rw.select(is_invalid, nan, power)
}

pub(super) fn int_power(rw: &mut Rewriter, operands: &[Value]) -> Value {
    let (base, mut exponent) = (operands[0], operands[1]);
    if let Some(constant) = constant_value(rw, exponent).and_then(uniform_int) {
        return constant_power(rw, base, &constant);
    }
    if exponent.ty(rw).element_or_self().is_index() {
        exponent = rw.convert::<IndexCast>(exponent, Type::i64());
    }
    let lowest_bit = rw.with_int::<AndI>(exponent, 1);
    let is_odd = rw.compare_to_int(CmpIPredicate::Ne, lowest_bit, 0);
    let as_float = rw.emit_as::<SIToFP>(base.ty(rw), &[exponent]);
    signed_power(rw, base, as_float, is_odd)
}

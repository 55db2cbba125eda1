//! Functions of floats that work on their encoding.

use crate::build::Scalar;
use crate::source::Source;

/// Rounds the mantissa to nearest, ties to even, and then overflows to infinity or underflows to zero.
pub(super) fn reduce_precision<'a>(op: &Source<'a>, operands: &[Scalar<'a>]) -> Scalar<'a> {
    let original = operands[0];
    let (exponent, mantissa) = (op.int("exponent_bits").unwrap_or(1), op.int("mantissa_bits").unwrap_or(0));
    let given = original.ty.float_format().expect("the op is verified");
    if exponent >= given.exponent_bits().into() && mantissa >= (given.precision() - 1).into() {
        return original;
    }
    let x = if given.has_infinity() { original } else { original.widened() };
    let format = x.ty.float_format().expect("the op is verified");
    let (own_exponent, own_mantissa) = (i64::from(format.exponent_bits()), i64::from(format.precision() - 1));
    let mut bits = x.bits();
    if mantissa < own_mantissa {
        let dropped = own_mantissa - mantissa;
        bits = (bits + ((bits >> dropped) & 1) + ((1 << (dropped - 1)) - 1)) & (-1 << dropped);
    }
    if exponent < own_exponent {
        let (own_bias, bias) = (i64::from(format.bias()), (1 << (exponent - 1)) - 1);
        let exponent_mask = ((1 << own_exponent) - 1) << own_mantissa;
        let (field, zero) = (bits & exponent_mask, bits & (1 << (x.width() - 1)));
        bits = bits.unless(field.gt((own_bias + bias) << own_mantissa), zero | exponent_mask);
        bits = bits.unless(field.le((own_bias - bias) << own_mantissa), zero);
    }
    bits.bitcast(x.ty).unless(x.is_nan(), x).convert(original.ty)
}

/// The neighbour of `x` in the direction of `y`.
pub(super) fn next_after<'a>(x: Scalar<'a>, y: Scalar<'a>) -> Scalar<'a> {
    let bits = x.bits();
    let grows = x.lt(y).eq(x.gt(0));
    let smallest = bits.constant(1).bitcast(x.ty).copysign(y);
    let stepped = grows.select(bits + 1, bits - 1).bitcast(x.ty);
    stepped.unless(x.eq(0), smallest).unless(x.eq(y) | y.is_nan(), y).unless(x.is_nan(), x)
}

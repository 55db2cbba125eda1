//! Integer ops, with a result for the operands that arith leaves undefined.

use terrace_ir::Type;

use crate::build::{Kind, Scalar};

/// `y`, or 1 where dividing `x` by it would trap.
fn safe_divisor<'a>(x: Scalar<'a>, y: Scalar<'a>) -> Scalar<'a> {
    let traps = match x.kind() {
        Kind::Signed => y.eq(0) | (y.eq(-1) & x.eq(i64::MIN >> (64 - x.width().min(64)))),
        _ => y.eq(0),
    };
    y.unless(traps, 1)
}

/// Dividing by zero gives all ones, and the one overflow wraps.
pub(super) fn divide<'a>(x: Scalar<'a>, y: Scalar<'a>) -> Scalar<'a> {
    (x / safe_divisor(x, y)).unless(y.eq(0), -1)
}

/// Dividing by zero leaves `x`.
pub(super) fn remainder<'a>(x: Scalar<'a>, y: Scalar<'a>) -> Scalar<'a> {
    (x % safe_divisor(x, y)).unless(y.eq(0), x)
}

/// By repeated squaring. A negative exponent gives 0, unless the base is 1 or -1.
pub(super) fn power<'a>(base: Scalar<'a>, exponent: Scalar<'a>) -> Scalar<'a> {
    let start = [base.constant(1), base, exponent.unsigned()];
    let [product, ..] = base.builder.repeat(base.width().into(), start, &|_, [product, square, rest]| {
        [
            product.unless((rest & 1).ne(0), product * square),
            square * square,
            shift_right_logical(rest, rest.constant(1)),
        ]
    });
    if base.kind() == Kind::Signed { product.unless(exponent.lt(0) & base.abs().ne(1), 0) } else { product }
}

pub(super) fn multiply_high<'a>(x: Scalar<'a>, y: Scalar<'a>) -> Scalar<'a> {
    let wide = Type::int(2 * x.width());
    ((x.convert(wide) * y.convert(wide)) >> i64::from(x.width())).convert(x.ty)
}

/// `amount`, or the largest defined one if that is smaller.
fn limited(amount: Scalar) -> Scalar {
    amount.unsigned().min(i64::from(amount.width() - 1))
}

fn shifts_all_out(amount: Scalar) -> Scalar {
    amount.unsigned().gt(i64::from(amount.width() - 1))
}

pub(super) fn shift_left<'a>(x: Scalar<'a>, amount: Scalar<'a>) -> Scalar<'a> {
    (x << limited(amount)).unless(shifts_all_out(amount), 0)
}

pub(super) fn shift_right_logical<'a>(x: Scalar<'a>, amount: Scalar<'a>) -> Scalar<'a> {
    x.combine("arith.shrui", limited(amount)).unless(shifts_all_out(amount), 0)
}

pub(super) fn shift_right_arithmetic<'a>(x: Scalar<'a>, amount: Scalar<'a>) -> Scalar<'a> {
    x.combine("arith.shrsi", limited(amount))
}

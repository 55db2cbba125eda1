//! What each elementwise op does to one element.

mod bits;
mod gamma;
mod integer;
mod inverse;
mod special;

use terrace_dialects_stablehlo::stablehlo::{ComparisonDirection, ComparisonType};
use terrace_ir::Type;

use crate::build::{Kind, Scalar};
use crate::source::Source;

/// The scalar form of an elementwise op.
#[derive(Clone, Copy)]
pub(crate) enum Function {
    /// The op of this name in math, or in complex.
    Library(&'static str),
    Unary(for<'a> fn(Scalar<'a>) -> Scalar<'a>),
    Binary(for<'a> fn(Scalar<'a>, Scalar<'a>) -> Scalar<'a>),
    /// One that is worked out in double precision, and rounded once.
    Precise(for<'a> fn(&[Scalar<'a>]) -> Scalar<'a>),
    /// One that depends on attributes or on the type of the result.
    General(for<'a> fn(&Source<'a>, &[Scalar<'a>]) -> Scalar<'a>),
}

impl Function {
    pub fn apply<'a>(self, op: &Source<'a>, operands: &[Scalar<'a>]) -> Scalar<'a> {
        match self {
            Self::Library(name) => operands[0].function(name),
            Self::Unary(function) => function(operands[0]),
            Self::Binary(function) => function(operands[0], operands[1]),
            Self::Precise(function) => {
                let ty = operands[0].ty;
                let precise = if ty.is_complex() { Type::complex(Type::f64()) } else { Type::f64() };
                function(&operands.iter().map(|operand| operand.convert(precise)).collect::<Vec<_>>()).convert(ty)
            }
            Self::General(function) => function(op, operands),
        }
    }
}

/// The function of the op called `name`, if it is elementwise. chlo's `broadcast_` ops have that of the plain op.
pub(crate) fn find(name: &str) -> Option<Function> {
    use Function::*;
    let name = ["stablehlo.", "chlo.broadcast_", "chlo."].iter().find_map(|prefix| name.strip_prefix(prefix))?;
    Some(match name {
        "add" => Binary(|x, y| x + y),
        "subtract" => Binary(|x, y| x - y),
        "multiply" => Binary(|x, y| x * y),
        "divide" => Binary(|x, y| if x.ty.is_integer() { integer::divide(x, y) } else { x / y }),
        "remainder" => Binary(remainder),
        "power" => Binary(power),
        "maximum" => Binary(|x, y| x.max(y)),
        "minimum" => Binary(|x, y| x.min(y)),
        "negate" => Unary(|x| -x),
        "abs" => Unary(|x| x.abs()),
        "sign" => Unary(sign),
        "square" => Unary(|x| x * x),
        "mulhi" => Binary(integer::multiply_high),

        "and" => Binary(|x, y| x & y),
        "or" => Binary(|x, y| x | y),
        "xor" => Binary(|x, y| x ^ y),
        "not" => Unary(|x| !x),
        "shift_left" => Binary(integer::shift_left),
        "shift_right_logical" => Binary(integer::shift_right_logical),
        "shift_right_arithmetic" => Binary(integer::shift_right_arithmetic),
        "count_leading_zeros" => Library("ctlz"),
        "popcnt" => Library("ctpop"),

        "compare" => General(compare),
        "select" => General(|_, x| x[0].select(x[1], x[2])),
        "clamp" => General(|_, x| x[1].max(x[0]).min(x[2])),
        "is_finite" => Unary(|x| x.widened().abs().lt(f64::INFINITY)),
        "is_inf" => Unary(|x| x.is_infinite()),
        "is_pos_inf" => Unary(|x| x.widened().eq(f64::INFINITY)),
        "is_neg_inf" => Unary(|x| x.widened().eq(f64::NEG_INFINITY)),

        "convert" => General(|op, x| x[0].convert(op.element())),
        "bitcast_convert" => General(|op, x| x[0].bitcast(op.element())),
        "reduce_precision" => General(bits::reduce_precision),
        "next_after" => Binary(bits::next_after),
        "ceil" => Library("ceil"),
        "floor" => Library("floor"),
        "round_nearest_afz" => Library("round"),
        "round_nearest_even" => Library("roundeven"),

        "complex" => Binary(|x, y| x.with_imaginary(y)),
        "real" => Unary(|x| x.re()),
        "imag" => Unary(|x| x.im()),
        "conj" => Unary(|x| x.conj()),

        "sqrt" => Library("sqrt"),
        "rsqrt" => Library("rsqrt"),
        "cbrt" => Unary(|x| if x.ty.is_complex() { power(x, x.constant(1.0 / 3.0)) } else { x.function("cbrt") }),
        "exponential" => Library("exp"),
        "exponential_minus_one" => Library("expm1"),
        "log" => Library("log"),
        "log_plus_one" => Library("log1p"),
        "logistic" => Unary(logistic),
        "sine" => Library("sin"),
        "cosine" => Library("cos"),
        "tan" => Library("tan"),
        "tanh" => Library("tanh"),
        "atan2" => Binary(|y, x| y.combine(if y.ty.is_complex() { "complex.atan2" } else { "math.atan2" }, x)),
        "sinh" => Unary(inverse::sinh),
        "cosh" => Unary(inverse::cosh),
        "asin" => Unary(inverse::asin),
        "acos" => Unary(inverse::acos),
        "atan" => Unary(inverse::atan),
        "asinh" => Unary(inverse::asinh),
        "acosh" => Unary(inverse::acosh),
        "atanh" => Unary(inverse::atanh),
        "_asin_acos_kernel" => Precise(|x| inverse::asin_acos_kernel(x[0])),

        "erf" => Library("erf"),
        "erfc" => Library("erfc"),
        "erf_inv" => Unary(special::erf_inv),
        "bessel_i1e" => Precise(|x| special::bessel_i1e(x[0])),
        "lgamma" => Precise(|x| gamma::lgamma(x[0])),
        "digamma" => Precise(|x| gamma::digamma(x[0])),
        "polygamma" => Precise(|x| gamma::polygamma(x[0], x[1])),
        "zeta" => Precise(|x| gamma::zeta(x[0], x[1])),
        _ => return None,
    })
}

/// Whether the function called `name` has no meaning for elements of type `ty`, although the op's verifier takes them.
pub(crate) fn is_undefined(name: &str, ty: Type) -> bool {
    match name {
        "chlo.broadcast_atan2" => !ty.is_float() && !ty.is_complex(),
        "chlo.broadcast_next_after" => !ty.is_float(),
        "chlo.bessel_i1e" => ty.is_complex(),
        "chlo.broadcast_complex" => ty.constant_width().is_some_and(|width| width < 32),
        _ => false,
    }
}

fn power<'a>(base: Scalar<'a>, exponent: Scalar<'a>) -> Scalar<'a> {
    match base.kind() {
        Kind::Float => base.combine("math.powf", exponent),
        Kind::Complex => base.combine("complex.pow", exponent).unless(exponent.eq(0) | base.eq(1), 1),
        _ => integer::power(base, exponent),
    }
}

fn remainder<'a>(x: Scalar<'a>, y: Scalar<'a>) -> Scalar<'a> {
    match x.kind() {
        Kind::Float => x % y,
        Kind::Complex => {
            let quotient = x / y;
            x - quotient.re().function("trunc").with_imaginary(quotient.im().function("trunc")) * y
        }
        _ => integer::remainder(x, y),
    }
}

fn sign(x: Scalar) -> Scalar {
    match x.kind() {
        Kind::Float => x.abs().gt(0).select(x.constant(1).copysign(x), x),
        Kind::Complex => x.apply("complex.sign"),
        _ => x.max(-1).min(1),
    }
}

/// The number that a comparison orders in place of `x`.
pub(crate) fn comparison_key<'a>(op: &Source<'a>, x: Scalar<'a>) -> Scalar<'a> {
    let is_total = op.choice("compare_type", ComparisonType::from_attribute) == Some(ComparisonType::TOTALORDER);
    if is_total && x.ty.is_float() { x.total_order_key() } else { x }
}

pub(crate) fn comparison_direction(op: &Source) -> ComparisonDirection {
    op.choice("comparison_direction", ComparisonDirection::from_attribute).expect("the op is verified")
}

fn compare<'a>(op: &Source<'a>, operands: &[Scalar<'a>]) -> Scalar<'a> {
    let (x, y) = (comparison_key(op, operands[0]), comparison_key(op, operands[1]));
    match comparison_direction(op) {
        ComparisonDirection::EQ => x.eq(y),
        ComparisonDirection::NE => x.ne(y),
        ComparisonDirection::GE => x.ge(y),
        ComparisonDirection::GT => x.gt(y),
        ComparisonDirection::LE => x.le(y),
        ComparisonDirection::LT => x.lt(y),
    }
}

fn logistic(x: Scalar<'_>) -> Scalar<'_> {
    if !x.ty.is_complex() {
        return ((-x.widened()).exp() + 1).recip().convert(x.ty);
    }
    // A complex exponential that overflows has a NaN in it, so only one that shrinks is taken.
    let is_negative = x.re().lt(0);
    let small = is_negative.select(x, -x).exp();
    is_negative.select(small, 1) / (small + 1)
}

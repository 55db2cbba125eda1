//! The math dialect.

use terrace_dialects_base::math;
use terrace_dialects_llvm::llvm::{FCmpPredicate, ICmpPredicate};
use terrace_ir::{Attribute, FloatFormat, Type, TypedOp, Value};
use terrace_passes::Refusal;

use crate::elementwise::{Computed, Row, single};
use crate::emitter::Emitter;
use crate::formula::{Term, evaluate};
use crate::patterns::Patterns;

const COUNTERPARTS: &[(&str, &str)] = &[
    ("math.absf", "intr.fabs"),
    ("math.acos", "intr.acos"),
    ("math.asin", "intr.asin"),
    ("math.atan", "intr.atan"),
    ("math.atan2", "intr.atan2"),
    ("math.ceil", "intr.ceil"),
    ("math.copysign", "intr.copysign"),
    ("math.cos", "intr.cos"),
    ("math.cosh", "intr.cosh"),
    ("math.ctpop", "intr.ctpop"),
    ("math.exp", "intr.exp"),
    ("math.exp2", "intr.exp2"),
    ("math.floor", "intr.floor"),
    ("math.fma", "intr.fma"),
    ("math.log", "intr.log"),
    ("math.log10", "intr.log10"),
    ("math.log2", "intr.log2"),
    ("math.powf", "intr.pow"),
    ("math.round", "intr.round"),
    ("math.roundeven", "intr.roundeven"),
    ("math.sin", "intr.sin"),
    ("math.sinh", "intr.sinh"),
    ("math.sqrt", "intr.sqrt"),
    ("math.tan", "intr.tan"),
    ("math.tanh", "intr.tanh"),
    ("math.trunc", "intr.trunc"),
];

/// The tests of floats, with the classes that `llvm.is.fpclass` takes for each.
const CLASSES: [(&str, i32); 4] =
    [("math.isnan", 0x003), ("math.isinf", 0x204), ("math.isnormal", 0x108), ("math.isfinite", 0x1f8)];

/// The widest exponent for whose bits `math.ipowi` is unrolled.
const MAX_EXPONENT_BITS: u32 = 256;

pub fn populate(patterns: &mut Patterns) {
    patterns.add_counterparts(COUNTERPARTS);
    let total = [
        ("math.absi", "intr.abs", "is_int_min_poison"),
        ("math.ctlz", "intr.ctlz", "is_zero_poison"),
        ("math.cttz", "intr.cttz", "is_zero_poison"),
    ];
    for (root, mnemonic, flag) in total {
        patterns.add_rows(root, move |row, b| single(row.counterpart(mnemonic, &[(flag, Attribute::bool(false))], b)));
    }
    for (root, classes) in CLASSES {
        patterns.add_rows(root, move |row, b| {
            single(row.counterpart("intr.is.fpclass", &[("bit", Attribute::i32(classes))], b))
        });
    }
    for root in ["math.acosh", "math.asinh", "math.atanh", "math.cbrt", "math.erf", "math.erfc"] {
        patterns.add_rows(root, move |row, b| call_for_each_lane(root.trim_start_matches("math."), row, b));
    }
    patterns.add_rows(math::Sincos::NAME, |row, b| {
        Ok(["intr.sin", "intr.cos"].into_iter().map(|mnemonic| row.counterpart(mnemonic, &[], b)).collect())
    });
    patterns.add_formula(math::Rsqrt::NAME, |x| x[0].float(1.0) / x[0].sqrt());
    patterns.add_formula(math::ExpM1::NAME, |x| exp_minus_one(x[0]));
    patterns.add_formula(math::Log1p::NAME, |x| log_of_one_plus(x[0]));
    patterns.add_formula(math::ClampF::NAME, |x| x[0].with("intr.minimum", x[2]).with("intr.maximum", x[1]));
    patterns.add_rows(math::FPowI::NAME, float_power);
    patterns.add_rows(math::IPowI::NAME, integer_power);
}

/// With u = exp(x) as rounded, (u - 1) * (x / log(u)): the rounding of u cancels, so digits are kept near zero.
pub fn exp_minus_one(x: Term) -> Term {
    let u = x.exp();
    let plain = u - u.float(1.0);
    let is_small = x.abs().compare_floats(FCmpPredicate::Olt, x.float(1.0));
    is_small.select(u.is(1.0).select(x, plain * (x / u.log())), plain)
}

/// With u = 1 + x as rounded, log(u) * (x / (u - 1)): the rounding of u cancels, so digits are kept near zero.
pub fn log_of_one_plus(x: Term) -> Term {
    let one = x.float(1.0);
    let u = one + x;
    (u.is(1.0) | u.is(f64::INFINITY)).select(x, u.log() * (x / (u - one)))
}

/// `llvm.powi` takes one `i32`. Any other exponent becomes a float, whose parity may be lost, so the sign is set apart.
fn float_power(row: &Row, b: &mut Emitter) -> Computed {
    if row.operands[1].ty(b).is_int(32) {
        return single(row.counterpart("intr.powi", &[], b));
    }
    let ty = row.types[0];
    let is_narrow = ty.element_or_self().bit_width() < Some(64);
    let base = if is_narrow {
        b.emit("fpext", ty.with_element_type(Type::f64()), &row.operands[..1])
    } else {
        row.operands[0]
    };
    let power = evaluate(b, &[base, row.operands[1]], |x| {
        let size = x[0].abs().with("intr.pow", x[1].convert_like("sitofp", x[0]));
        (x[1] & x[1].int(1)).compare(ICmpPredicate::Ne, x[1].int(0)).select(size.with("intr.copysign", x[0]), size)
    });
    single(if is_narrow { b.emit("fptrunc", ty, &[power]) } else { power })
}

/// Squares and multiplies for each bit of the exponent. A negative one gives zero, unless the base is 1 or -1.
fn integer_power(row: &Row, b: &mut Emitter) -> Computed {
    let width = row.types[0].element_or_self().bit_width().filter(|&width| width <= MAX_EXPONENT_BITS);
    let width = width.ok_or_else(|| format!("its integers have more than {MAX_EXPONENT_BITS} bits"))?;
    single(evaluate(b, row.operands, |x| {
        let (zero, one) = (x[0].int(0), x[0].int(1));
        let (mut power, mut square, mut bits) = (one, x[0], x[1]);
        for bit in 1..=width {
            power = (bits & one).compare(ICmpPredicate::Ne, zero).select(power * square, power);
            if bit < width {
                (square, bits) = (square * square, bits.with("lshr", one));
            }
        }
        let is_unit = x[0].compare(ICmpPredicate::Eq, one) | x[0].compare(ICmpPredicate::Eq, x[0].int(-1));
        (is_unit | x[1].compare(ICmpPredicate::Sge, zero)).select(power, zero)
    }))
}

/// For the functions that are no intrinsic of LLVM, but are in C's library.
fn call_for_each_lane(function: &str, row: &Row, b: &mut Emitter) -> Computed {
    let (operand, ty) = (row.operands[0], row.types[0]);
    if ty.is_scalable() {
        return Err("the C library has no function for scalable vectors".into());
    }
    let Some(&[lanes]) = ty.shape() else { return single(call_c_function(function, operand, b)?) };
    let mut result = b.poison(ty);
    for lane in 0..lanes {
        let number = b.lane(operand, lane);
        let answer = call_c_function(function, number, b)?;
        result = b.with_lane(result, lane, answer);
    }
    single(result)
}

fn call_c_function(function: &str, number: Value, b: &mut Emitter) -> Result<Value, Refusal> {
    let ty = number.ty(b);
    match ty.float_format() {
        Some(FloatFormat::F64) => b.ask_library(function, ty, &[number]),
        Some(FloatFormat::F32) => b.ask_library(&format!("{function}f"), ty, &[number]),
        Some(FloatFormat::F16 | FloatFormat::BF16) => {
            let wide = b.emit("fpext", Type::f32(), &[number]);
            let answer = call_c_function(function, wide, b)?;
            Ok(b.emit("fptrunc", ty, &[answer]))
        }
        _ => Err(format!("the C library has no portable '{function}' for '{ty}'").into()),
    }
}

//! From fractions to pairs of integers.

use terrace::conversion::{Conversion, Converted, Converter, Operands, TypeConverter};
use terrace::dialects::arith::{self, CmpIPredicate};
use terrace::dialects::vector::{self, PrintPunctuation};
use terrace::dialects::{cf, math, scf};
use terrace::prelude::*;

use crate::dialect::{Arithmetic, Parts, number};

/// The pass. Functions, calls and loops need no patterns: `convert_structure` goes by their interfaces.
pub fn lower(rw: &mut Rewriter, module: Op, _: &mut PassContext) -> Result<(), Diagnostic> {
    let (number, mut types) = (number(rw), TypeConverter::new());
    types.add_expansion(move |ty, _| (ty == number).then(|| vec![Type::i64(); 2]));

    let mut conversion = Conversion::new(types);
    conversion.illegal(&["frac"]).legal(&["arith", "math", "cf.assert", "vector"]).convert_structure();
    conversion.add_for("frac.from_integer", lower_from_integer);
    conversion.add_for("frac.floor", lower_floor);
    conversion.add_for("frac.print", lower_print);
    conversion.add(lower_arithmetic);
    conversion.apply_fully(rw, module)
}

fn parts(operands: &Operands, position: usize) -> Parts {
    [0, 1].map(|part| operands.parts(position)[part])
}

fn lower_from_integer(op: Op, operands: &Operands, rw: &mut Converter) -> Converted {
    let one = arith::constant_int(rw, Type::i64(), 1);
    Ok(rw.replace_with_parts(op, &[[operands[0], one]]))
}

fn lower_floor(op: Op, operands: &Operands, rw: &mut Converter) -> Converted {
    let [numerator, denominator] = parts(operands, 0);
    let floor = arith::FloorDivSI::create(rw, numerator, denominator);
    Ok(rw.replace(op, floor))
}

/// The result is computed in 128 bits, where it cannot overflow, and must fit in 64 once it is reduced.
fn lower_arithmetic(op: Op, operands: &Operands, rw: &mut Converter) -> Converted {
    let arithmetic = op.interface::<dyn Arithmetic>(rw).ok_or("it is no arithmetic on fractions")?;
    let [lhs, rhs] = [0, 1].map(|side| parts(operands, side).map(|part| widen(rw, part)));
    let exact = arithmetic.compute(rw, lhs, rhs);
    let result = reduce(rw, exact).map(|part| narrow(rw, part));
    Ok(rw.replace_with_parts(op, &[result]))
}

fn widen(rw: &mut Rewriter, value: Value) -> Value {
    arith::ExtSI::create(rw, Type::int(128), value).result(rw, 0)
}

fn narrow(rw: &mut Rewriter, wide: Value) -> Value {
    let narrow = arith::TruncI::create(rw, Type::i64(), wide).result(rw, 0);
    let restored = widen(rw, narrow);
    let fits = arith::CmpI::create(rw, wide, restored, CmpIPredicate::Eq).result(rw);
    cf::Assert::create(rw, fits, "the result does not fit in 64 bits");
    narrow
}

fn compare_with_zero(rw: &mut Rewriter, value: Value, predicate: CmpIPredicate) -> Value {
    let zero = arith::constant_int(rw, value.ty(rw), 0);
    arith::CmpI::create(rw, value, zero, predicate).result(rw)
}

/// In lowest terms, with a positive denominator.
fn reduce(rw: &mut Rewriter, [numerator, denominator]: Parts) -> Parts {
    let is_defined = compare_with_zero(rw, denominator, CmpIPredicate::Ne);
    cf::Assert::create(rw, is_defined, "division by zero");
    let euclid = scf::While::build(
        rw,
        &[numerator.ty(rw); 2],
        &[numerator, denominator],
        |rw, pair| (compare_with_zero(rw, pair[1], CmpIPredicate::Ne), pair.into()),
        |rw, pair| [pair[1], arith::RemSI::create(rw, pair[0], pair[1]).result(rw)][..].into(),
    );
    // The divisor gets the sign of the denominator, which leaves that positive.
    let [divisor, magnitude] = [euclid.results(rw)[0], denominator].map(|x| math::AbsI::create(rw, x).result(rw));
    let sign = arith::DivSI::create(rw, denominator, magnitude).result(rw);
    let divisor = arith::MulI::create(rw, divisor, sign).result(rw);
    [numerator, denominator].map(|part| arith::DivSI::create(rw, part, divisor).result(rw))
}

/// `-1/3`, or `2` for `2/1`.
fn lower_print(op: Op, operands: &Operands, rw: &mut Converter) -> Converted {
    let [numerator, denominator] = parts(operands, 0);
    print_inline(rw, numerator);
    let one = arith::constant_int(rw, Type::i64(), 1);
    let is_proper = arith::CmpI::create(rw, denominator, one, CmpIPredicate::Ne).result(rw);
    scf::If::build_then(rw, is_proper, |rw| {
        vector::Print::create(rw, None).set_string_literal(rw, Some("/"));
        print_inline(rw, denominator);
    });
    vector::Print::create(rw, None);
    Ok(rw.erase(op))
}

fn print_inline(rw: &mut Rewriter, value: Value) {
    vector::Print::create(rw, Some(value)).set_punctuation(rw, PrintPunctuation::NoPunctuation);
}

//! Each exact function and each reduction, on the special values of each type.

use terrace::interfaces::Scalar;
use terrace::ir::{ApFloat, FloatFormat};
use terrace::run::{InstructionSet, NumberKind, Tensor};

use super::{Dice, fusion, has_op, interpret, run_kernels};
use crate::{load, optimize};

/// Each of the first eighteen numbers meets each other, and there is a tail.
const SIDE: usize = 19;
const INTEGERS: [&str; 4] = ["i1", "i8", "i16", "i32"];
const FLOATS: [&str; 4] = ["f32", "f64", "f16", "bf16"];

fn kind(ty: &str) -> NumberKind {
    match ty {
        "f32" => NumberKind::Float(FloatFormat::F32),
        "f64" => NumberKind::Float(FloatFormat::F64),
        "f16" => NumberKind::Float(FloatFormat::F16),
        "bf16" => NumberKind::Float(FloatFormat::BF16),
        "i1" => NumberKind::Unsigned(1),
        _ => NumberKind::Signed(ty[1..].parse().unwrap()),
    }
}

fn special_values(ty: &str) -> Tensor<'static> {
    let floats =
        [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.5, 1e-7, -6e-8, 1e-40, 65504.0, 65520.0, 3e38, 1.00390625, 1.0004883];
    let floats = floats.into_iter().chain([f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 100.7]);
    let mut dice = Dice(1);
    let bits: Vec<u64> = match kind(ty) {
        NumberKind::Float(format) => floats.map(|value| ApFloat::from_f64(format, value).to_bits() as u64).collect(),
        NumberKind::Signed(width) => {
            let ends = [0, 1, 2, 3, 7, u64::MAX, u64::MAX - 1, 1 << (width - 1), (1 << (width - 1)) - 1];
            ends.into_iter().chain(std::iter::repeat_with(|| dice.next())).take(SIDE).collect()
        }
        _ => (0..SIDE as u64).map(|number| number % 3 % 2).collect(),
    };
    let size = kind(ty).size();
    let fill = |bytes: &mut [u8]| {
        bytes.chunks_mut(size).zip(bits).for_each(|(to, bits)| to.copy_from_slice(&bits.to_le_bytes()[..size]))
    };
    Tensor::filled(kind(ty), &[SIDE as i64], fill).unwrap()
}

fn agree(expected: &Scalar, found: &Scalar, any_zero: bool) -> bool {
    match (expected, found) {
        (Scalar::Poison, _) => true,
        (Scalar::Float(a), Scalar::Float(b)) if a.to_f64().is_nan() => b.to_f64().is_nan(),
        (Scalar::Float(a), Scalar::Float(b)) if any_zero => a.to_f64() == b.to_f64(),
        _ => expected == found,
    }
}

/// Checks a function that has the generic ops `ops`, each of which gives a result of its type from `%x`.
fn check(ty: &str, ops: &[(String, String)]) {
    let types: Vec<&str> = ops.iter().map(|op| op.1.as_str()).collect();
    let mut text = format!("func.func @main(%x: tensor<{SIDE}x{ty}>) -> ({}) {{\n", types.join(", "));
    for (number, (op, result)) in ops.iter().enumerate() {
        text += &format!("%e{number} = tensor.empty() : {result}\n{}\n", op.replace('$', &number.to_string()));
    }
    let results: Vec<String> = (0..ops.len()).map(|number| format!("%r{number}")).collect();
    text += &format!("return {} : {}\n}}", results.join(", "), types.join(", "));
    let (inputs, (mut ir, module)) = ([special_values(ty)], load(&text));
    let expected = interpret(&ir, module, &inputs);
    optimize(&mut ir, module, &fusion(InstructionSet::Portable));
    assert!(!has_op(&ir, module, "linalg."), "not all became nests in\n{}", crate::print(&ir, module));
    for instructions in InstructionSet::available() {
        for (((op, _), expected), found) in ops.iter().zip(&expected).zip(run_kernels(&text, &inputs, instructions)) {
            let wrong =
                expected.iter().zip(&found).position(|(expected, found)| !agree(expected, found, op.contains("numf")));
            assert!(
                wrong.is_none(),
                "{instructions}, element {wrong:?}: {:?} in\n{op}",
                wrong.map(|at| (&expected[at], &found[at]))
            );
        }
    }
}

/// An op that gives `body` for each pair `%a`, `%b` of the input's elements.
fn pairwise(ty: &str, result: &str, body: String) -> (String, String) {
    let (input, output) = (format!("tensor<{SIDE}x{ty}>"), format!("tensor<{SIDE}x{SIDE}x{result}>"));
    let op = format!(
        "%r$ = linalg.generic {{iterator_types = [\"parallel\", \"parallel\"],
           indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>]}}
           ins(%x, %x : {input}, {input}) outs(%e$ : {output}) {{
         ^bb0(%a: {ty}, %b: {ty}, %old: {result}):
           %c = {body}
           linalg.yield %c : {result}
         }} -> {output}"
    );
    (op, output)
}

/// An op that combines the last element with each run of `length` elements.
fn windows(ty: &str, combiner: &str, length: usize) -> (String, String) {
    let (input, count) = (format!("tensor<{SIDE}x{ty}>"), SIDE + 1 - length);
    let (window, output) = (format!("tensor<{length}x{ty}>"), format!("tensor<{count}x{ty}>"));
    let op = format!(
        "%w$ = tensor.empty() : {window}
         %s$ = tensor.extract_slice %x[0] [{count}] [1] : {input} to {output}
         %r$ = linalg.generic {{iterator_types = [\"parallel\", \"reduction\"],
           indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>]}}
           ins(%x, %w$ : {input}, {window}) outs(%s$ : {output}) {{
         ^bb0(%a: {ty}, %b: {ty}, %old: {ty}):
           %c = arith.{combiner} %old, %a : {ty}
           linalg.yield %c : {ty}
         }} -> {output}"
    );
    (op, output)
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(' ')
}

#[test]
fn integer_functions_are_exact() {
    for ty in INTEGERS {
        let binary = words("addi subi muli andi ori xori shli shrui shrsi maxsi minsi maxui minui");
        let mut ops: Vec<_> = binary.map(|name| pairwise(ty, ty, format!("arith.{name} %a, %b : {ty}"))).collect();
        ops.push(pairwise(ty, ty, format!("math.absi %a : {ty}")));
        ops.extend(
            words("eq ne slt sle sgt sge ult ule ugt uge")
                .map(|name| pairwise(ty, "i1", format!("arith.cmpi {name}, %a, %b : {ty}"))),
        );
        let position = INTEGERS.iter().position(|&other| other == ty).unwrap();
        let widenings = INTEGERS[position + 1..].iter().flat_map(|to| [("extsi", to), ("extui", to)]);
        let casts = widenings.chain(INTEGERS[..position].iter().map(|to| ("trunci", to))).chain([
            ("sitofp", &"f32"),
            ("uitofp", &"f32"),
            ("sitofp", &"f64"),
        ]);
        ops.extend(casts.map(|(name, to)| pairwise(ty, to, format!("arith.{name} %a : {ty} to {to}"))));
        let combiners = words("addi muli andi ori xori maxsi minsi maxui minui");
        ops.extend(combiners.flat_map(|name| [6, 18].map(|length| windows(ty, name, length))));
        check(ty, &ops);
    }
}

#[test]
fn float_functions_are_exact() {
    for ty in FLOATS {
        let binary = words(
            "arith.addf arith.subf arith.mulf arith.divf arith.maximumf arith.minimumf arith.maxnumf arith.minnumf math.copysign",
        );
        let mut ops: Vec<_> = binary.map(|name| pairwise(ty, ty, format!("{name} %a, %b : {ty}"))).collect();
        let unary = words("arith.negf math.absf math.sqrt math.floor math.ceil math.trunc math.roundeven");
        ops.extend(unary.map(|name| pairwise(ty, ty, format!("{name} %a : {ty}"))));
        let predicates = words("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true");
        ops.extend(predicates.map(|name| pairwise(ty, "i1", format!("arith.cmpf {name}, %a, %b : {ty}"))));
        for (name, bound) in
            words("maximumf minimumf").flat_map(|name| words("0.0 -0.0 1.0").map(move |bound| (name, bound)))
        {
            let (op, result) = pairwise(ty, ty, format!("arith.{name} %a, %k$ : {ty}"));
            ops.push((format!("%k$ = arith.constant {bound} : {ty}\n{op}"), result));
        }
        let casts: &[_] = match ty {
            "f32" => &[("truncf", "f16"), ("truncf", "bf16"), ("extf", "f64"), ("bitcast", "i32"), ("fptosi", "i32")],
            "f64" => &[("truncf", "f32")],
            _ => &[("extf", "f32"), ("extf", "f64"), ("bitcast", "i16"), ("fptosi", "i8")],
        };
        ops.extend(casts.iter().map(|(name, to)| pairwise(ty, to, format!("arith.{name} %a : {ty} to {to}"))));
        ops.extend(
            words("maximumf minimumf maxnumf minnumf")
                .flat_map(|name| [6, 17, 18].map(|length| windows(ty, name, length))),
        );
        check(ty, &ops);
    }
}

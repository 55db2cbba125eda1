//! The errors of the elementary functions, which docs/kernels.md states.

use terrace::ir::FloatFormat;
use terrace::run::{CompileOptions, InstructionSet, NumberKind, Tensor};

use super::compile;

type Exact = fn(f64) -> f64;

/// Each function, the same in double precision, and the most units in the last place by which they may differ.
const FUNCTIONS: [(&str, Exact, f64); 10] = [
    ("sin", f64::sin, 0.6),
    ("cos", f64::cos, 0.6),
    ("exp", f64::exp, 1.5),
    ("expm1", f64::exp_m1, 2.0),
    ("log", f64::ln, 1.0),
    ("log1p", f64::ln_1p, 3.0),
    ("rsqrt", |x| 1.0 / x.sqrt(), 1.5),
    ("tanh", f64::tanh, 6.0),
    ("erf", libm::erf, 6.0),
    ("erfc", libm::erfc, 8.0),
];

/// Floats of every exponent and sign, and more of those where the functions bend.
fn samples() -> Vec<f32> {
    let everywhere = (0..=u32::MAX).step_by(40_009).map(f32::from_bits);
    let specials =
        [0.0, -0.0, 1.0, -1.0, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN_POSITIVE, 88.72283, 88.72284];
    everywhere
        .chain(specials)
        .chain((-100_000..100_000).map(|step| step as f32 * 1.1e-4))
        .chain((-11_000..9_000).map(|step| step as f32 * 0.01))
        .collect()
}

fn units_in_last_place(found: f32, exact: f64) -> f64 {
    let rounded = exact as f32;
    if rounded.is_nan() || found.is_nan() || rounded.is_infinite() || exact.abs() < 1e-60 {
        let agree = rounded.to_bits() == found.to_bits() || rounded.is_nan() && found.is_nan();
        return if agree { 0.0 } else { f64::INFINITY };
    }
    let unit = f64::from(rounded.abs().min(f32::MAX.next_down()).next_up())
        - f64::from(rounded.abs().min(f32::MAX.next_down()));
    (f64::from(found) - exact).abs() / unit
}

#[test]
fn elementary_functions_have_their_stated_accuracy() {
    let samples = samples();
    let ty = format!("tensor<{}xf32>", samples.len());
    let mut excesses = Vec::new();
    for (name, exact, bound) in FUNCTIONS {
        let text = format!("func.func @main(%x: {ty}) -> {ty} {{ %y = math.{name} %x : {ty}  return %y : {ty} }}");
        for instructions in InstructionSet::available() {
            let found = run(&text, &[&samples], instructions).into_iter();
            let errors = found.zip(&samples).map(|(found, &x)| (units_in_last_place(found, exact(x.into())), x));
            let (error, at) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
            excesses
                .extend((error > bound).then(|| format!("{name} with {instructions} is {error} units off at {at:e}")));
        }
    }
    assert!(excesses.is_empty(), "{excesses:#?}");
}

#[test]
fn powers_have_their_stated_accuracy() {
    let specials =
        [0.0, 0.5, 1.0, 2.0, 3.0, 2.5, 1.000_000_1, 0.999_999_9, 1e-42, 16_777_215.0, 1e30, f32::INFINITY, f32::NAN];
    let numbers: Vec<f32> =
        specials.into_iter().chain((1..150).map(|step| step as f32 * 0.37)).flat_map(|x| [x, -x]).collect();
    let (bases, exponents): (Vec<f32>, Vec<f32>) =
        numbers.iter().flat_map(|&x| numbers.iter().map(move |&y| (x, y))).unzip();
    let ty = format!("tensor<{}xf32>", bases.len());
    let text =
        format!("func.func @main(%x: {ty}, %y: {ty}) -> {ty} {{ %z = math.powf %x, %y : {ty}  return %z : {ty} }}");
    for instructions in InstructionSet::available() {
        for ((found, &x), &y) in run(&text, &[&bases, &exponents], instructions).into_iter().zip(&bases).zip(&exponents)
        {
            let error = units_in_last_place(found, f64::from(x).powf(y.into()));
            assert!(error <= 1.0, "{x} to the {y} is {found} with {instructions}, {error} units off");
        }
    }
}

fn run(text: &str, inputs: &[&[f32]], instructions: InstructionSet) -> Vec<f32> {
    let tensor = |numbers: &&[f32]| {
        let fill = |bytes: &mut [u8]| {
            bytes.as_chunks_mut().0.iter_mut().zip(*numbers).for_each(|(to, x)| *to = x.to_le_bytes())
        };
        Tensor::filled(NumberKind::Float(FloatFormat::F32), &[numbers.len() as i64], fill).unwrap()
    };
    let mut model = compile(text, "", &CompileOptions::default().with_instruction_set(instructions));
    let results = model.call(&inputs.iter().map(tensor).collect::<Vec<_>>()).unwrap();
    results[0].bytes().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

//! Fourier transforms in O(n log n): Stockham's algorithm, and Bluestein's for lengths with a large prime factor.

use std::f64::consts::{PI, TAU};

use terrace_dialects_stablehlo::stablehlo::FftType;
use terrace_ir::Type;

use super::Lowered;
use crate::build::{Builder, Nest, Scalar, Tensor, loop_dims};
use crate::source::Source;

/// A step of this radix costs about as much as Bluestein's three transforms.
const LARGEST_RADIX: i64 = 61;
/// The tables of phases are made while compiling, and grow with the length.
const LONGEST: i64 = 1 << 22;

/// Complex numbers as a tensor of real parts and one of imaginary parts.
type Planes<'a> = [Tensor<'a>; 2];

pub(super) fn fft<'a>(op: &Source<'a>) -> Lowered<'a> {
    let (builder, operand, lengths) = (op.builder, op.operand(0), op.list("fft_length"));
    if operand.count() == 0 || op.shape().contains(&0) {
        return Ok(vec![builder.zeros(op.shape(), op.element())]);
    }
    if let Some(length) = lengths.iter().find(|&&length| length > LONGEST) {
        return Err(format!("cannot be lowered: its length {length} is above the limit of {LONGEST}"));
    }
    let kind = op.choice("fft_type", FftType::from_attribute).expect("the op is verified");
    let (part, last) = (operand.element.complex_element().unwrap_or(operand.element), operand.rank() - 1);
    let is_inverse = matches!(kind, FftType::IFFT | FftType::IRFFT);
    // Swapping the parts before and after a transform makes it the inverse one.
    let oriented = |[re, im]: Planes<'a>| if is_inverse { [im, re] } else { [re, im] };
    let along = |planes, dim| oriented(transform(oriented(planes), dim));
    let along_others = |planes| (operand.rank() - lengths.len()..last).fold(planes, along);
    let planes = [operand.map(part, &|z| z.re()), operand.map(part, &|z| z.im())];
    let planes = match kind {
        FftType::IRFFT => along(mirrored(along_others(planes), op.shape()), last),
        _ => along_others(along(planes, last).map(|plane| plane.narrow(last, 0, op.shape()[last]))),
    };
    let count: i64 = op.shape()[operand.rank() - lengths.len()..].iter().product();
    let result = builder.map(&planes, op.element(), &|parts| {
        let scaled = |part: Scalar<'a>| if is_inverse { part / count } else { part };
        if kind == FftType::IRFFT { scaled(parts[0]) } else { scaled(parts[0]).with_imaginary(scaled(parts[1])) }
    });
    Ok(vec![result])
}

/// The whole spectrum of a real signal of shape `shape`, from its first half along the last dimension.
fn mirrored<'a>([re, im]: Planes<'a>, shape: &[i64]) -> Planes<'a> {
    let last = shape.len() - 1;
    [(re, false), (im, true)].map(|(half, is_odd)| {
        half.builder.generate(shape, half.element, &|indices| {
            let (index, opposite) = (indices[last], -indices[last] + shape[last]);
            let element = half.at(&[&indices[..last], &[index.min(opposite)]].concat());
            if is_odd { element.unless(opposite.lt(index), -element) } else { element }
        })
    })
}

/// The radices of the steps for `length`, unless one would be too large.
fn radices(mut length: i64) -> Option<Vec<i64>> {
    let mut found = Vec::new();
    for radix in [4].into_iter().chain(2..=LARGEST_RADIX) {
        while length % radix == 0 {
            found.push(radix);
            length /= radix;
        }
    }
    (length == 1).then_some(found)
}

/// The forward transform along `dim`.
fn transform(planes: Planes, dim: usize) -> Planes {
    let shape = planes[0].shape;
    let rows = [shape[..dim].iter().product(), shape[dim], shape[dim + 1..].iter().product()];
    transform_rows(planes.map(|plane| plane.reshape(&rows))).map(|plane| plane.reshape(shape))
}

/// The forward transform along the middle one of three dimensions.
fn transform_rows(planes: Planes) -> Planes {
    let Some(radices) = radices(planes[0].shape[1]) else { return bluestein(planes) };
    radices.into_iter().fold((planes, 1), |(planes, done), radix| (stockham_step(planes, done, radix), done * radix)).0
}

/// The numbers of magnitude 1 that have `angles`.
fn phases<'a>(builder: Builder<'a>, shape: &[i64], part: Type, angles: &[f64]) -> Planes<'a> {
    // At a multiple of a right angle, one part is exactly zero.
    let cleaned = |number: f64| if number.abs() < 1e-15 { 0.0 } else { number };
    [f64::cos, f64::sin].map(|function| builder.table(shape, part, angles.iter().copied().map(function).map(cleaned)))
}

/// The product of the first two of `parts` with the next two, each a complex number.
fn multiply<'a>(parts: &[Scalar<'a>]) -> [Scalar<'a>; 2] {
    [parts[0] * parts[2] - parts[1] * parts[3], parts[0] * parts[3] + parts[1] * parts[2]]
}

/// Joins transforms of length `done` into ones that are `radix` times as long.
fn stockham_step(planes: Planes, done: i64, radix: i64) -> Planes {
    let (builder, part, shape) = (planes[0].builder, planes[0].element, planes[0].shape);
    let (joined, count) = (done * radix, shape[1] / done / radix);
    let turns = (0..radix).flat_map(|source| (0..joined).map(move |place| source * place % joined));
    let angles: Vec<f64> = turns.map(|turn| -TAU * turn as f64 / joined as f64).collect();
    let zeros = [(); 2].map(|()| builder.zeros(&[shape[0], count, radix, done, shape[2]], part));
    let sums = Nest::new(builder, 6)
        .inputs(
            &planes.map(|plane| plane.reshape(&[shape[0], radix, count, done, shape[2]])),
            &loop_dims([0, 5, 1, 3, 4]),
        )
        .inputs(&phases(builder, &[radix, radix, done], part, &angles), &loop_dims([5, 2, 3]))
        .outputs(&zeros, &loop_dims(0..5))
        .build(&|factors, sums| sums.iter().zip(multiply(factors)).map(|(&sum, term)| sum + term).collect());
    [sums[0].reshape(shape), sums[1].reshape(shape)]
}

/// Multiplies each row by `factors`.
fn scale_rows<'a>(planes: Planes<'a>, factors: Planes<'a>) -> Planes<'a> {
    let nest =
        Nest::over(planes[0].builder, planes[0].shape, &[planes[0].element; 2]).inputs(&planes, &loop_dims(0..3));
    let products = nest.inputs(&factors, &loop_dims([1])).build(&|parts, _| multiply(parts).into());
    [products[0], products[1]]
}

/// The transform as a convolution with a chirp, which is done by transforms whose length is a power of two.
fn bluestein(planes: Planes) -> Planes {
    let (builder, part, length) = (planes[0].builder, planes[0].element, planes[0].shape[1]);
    let padded = (2 * length as u64 - 1).next_power_of_two() as i64;
    let angle = |k: i64| PI * (i128::from(k).pow(2) % i128::from(2 * length)) as f64 / length as f64;
    let chirp = phases(builder, &[length], part, &(0..length).map(|k| -angle(k)).collect::<Vec<_>>());
    let kernel = [f64::cos, f64::sin].map(|function| {
        let entries = (0..padded).map(|k| function(angle(k.min(padded - k))) / padded as f64);
        builder.table(&[1, padded, 1], part, entries)
    });
    let zero = builder.int(part, 0);
    let signal = scale_rows(planes, chirp).map(|plane| plane.pad(zero, &[0; 3], &[0, padded - length, 0], &[1; 3]));
    let [re, im] = scale_rows(transform_rows(signal), transform_rows(kernel).map(|plane| plane.reshape(&[padded])));
    let [im, re] = transform_rows([im, re]).map(|plane| plane.narrow(1, 0, length));
    scale_rows([re, im], chirp)
}

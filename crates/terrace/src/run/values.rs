//! Inputs and results as the command line spells them.

use std::fs;
use std::io::{self, Write};

use terrace_interfaces::Scalar;
use terrace_interpreter::ScalarType;
use terrace_ir::{ApFloat, ApInt, FloatFormat};
use terrace_runtime::{Layout, NumberKind, Tensor, TensorType, element_name, element_named, npy, scientific};

use crate::driver::Stop;

/// Reads `2x3xf32=1,2,3,4,5,6`, or else a `.npy` file. A file's raw bytes may be read as `expected` numbers.
pub(super) fn read_input(argument: &str, expected: Option<NumberKind>) -> Result<Tensor<'static>, Stop> {
    match argument.split_once('=').filter(|_| !fs::exists(argument).unwrap_or(false) && !argument.ends_with(".npy")) {
        Some((ty, numbers)) => parse_literal(ty, numbers),
        None => npy::read(&fs::read(argument).map_err(|error| Stop::io("read", argument, &error))?, expected)
            .map_err(|error| error.to_string()),
    }
    .map_err(|reason| Stop::Error(format!("cannot read '{argument}': {reason}")))
}

/// Reads a type such as `2x3xf32`, or else that of what [`read_input`] reads.
#[cfg(feature = "jit")]
pub(super) fn read_input_type(argument: &str, expected: Option<NumberKind>) -> Result<TensorType, Stop> {
    parse_type(argument).map_or_else(|| read_input(argument, expected).map(|input| input.ty()), Ok)
}

fn parse_type(mut text: &str) -> Option<TensorType> {
    let mut shape = Vec::new();
    while let Some((size, rest)) = text.split_once('x').and_then(|(size, rest)| Some((size.parse().ok()?, rest))) {
        shape.push(Some(size).filter(|&size| size >= 0)?);
        text = rest;
    }
    element_named(text).map(|element| TensorType::new(element, &shape))
}

/// One number stands for all. A complex one is two, with or without parentheses.
fn parse_literal(ty: &str, numbers: &str) -> Result<Tensor<'static>, String> {
    let parsed = parse_type(ty).ok_or_else(|| format!("'{ty}' is not a type such as '2x3xf32'"))?;
    let (element, shape) = (parsed.element(), parsed.shape());
    let (part, parts) = match element {
        NumberKind::Complex(format) => (NumberKind::Float(format), 2),
        _ => (element, 1),
    };
    let words = numbers.split([',', ' ', '(', ')', '[', ']']).filter(|word| !word.is_empty());
    let parse = |word: &str| parse_number(word, part).ok_or_else(|| format!("'{word}' is no {}", element_name(part)));
    let values = words.map(parse).collect::<Result<Vec<_>, _>>()?;
    let wanted = Layout::row_major(shape).element_count().unwrap_or(0).saturating_mul(parts);
    if values.len() != wanted && values.len() != parts {
        return Err(format!("'{ty}' takes {wanted} numbers, but there are {}", values.len()));
    }
    Tensor::filled(element, shape, |bytes| {
        let places = bytes.chunks_exact_mut(part.size());
        places.zip(values.iter().cycle()).for_each(|(place, value)| ScalarType::from(part).write(value, place));
    })
    .map_err(|error| error.to_string())
}

fn parse_number(word: &str, kind: NumberKind) -> Option<Scalar> {
    Some(match (ScalarType::from(kind), word) {
        (ScalarType::Int(1), "true" | "false") => Scalar::Int(ApInt::from_bool(word == "true")),
        (ScalarType::Int(width), _) => {
            let (value, end): (i128, _) = (word.parse().ok()?, 1i128 << width.min(126));
            let least = if matches!(kind, NumberKind::Unsigned(_)) { 0 } else { -end / 2 };
            (width > 126 && (value >= 0 || least < 0) || (least..end).contains(&value))
                .then(|| Scalar::Int(ApInt::from_i128(width, value)))?
        }
        (ScalarType::Float(format), _) if format == FloatFormat::F32 => {
            Scalar::Float(ApFloat::from_bits(format, word.parse::<f32>().ok()?.to_bits().into()))
        }
        (ScalarType::Float(format) | ScalarType::Complex(format), _) => {
            Scalar::Float(ApFloat::from_f64(format, word.parse().ok()?))
        }
    })
}

/// Prints a result on a line: one without dimensions as mlir-runner does, and any other as an input is spelt.
pub(super) fn print_result(result: &Tensor, out: &mut dyn Write) -> io::Result<()> {
    let (element, is_scalar) = (ScalarType::from(result.element()), result.shape().is_empty());
    let float = |value: ApFloat| match value.format() {
        _ if is_scalar => scientific(value.to_f64()),
        format if format.fits_in(FloatFormat::F32) => format!("{:?}", value.to_f32()),
        _ => format!("{:?}", value.to_f64()),
    };
    if !is_scalar {
        write!(out, "{}=", result.ty())?;
    }
    for (position, bytes) in result.bytes().chunks_exact(element.size()).enumerate() {
        let comma = if position == 0 { "" } else { "," };
        match element.read(bytes) {
            Scalar::Int(value) => {
                write!(out, "{comma}{}", value.display(matches!(result.element(), NumberKind::Signed(_))))?
            }
            Scalar::Float(value) => write!(out, "{comma}{}", float(value))?,
            Scalar::Complex(real, imaginary) => write!(out, "{comma}({},{})", float(real), float(imaginary))?,
            Scalar::Poison => unreachable!("bytes are never poison"),
        }
    }
    writeln!(out)
}

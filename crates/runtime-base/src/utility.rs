//! The functions that programs written for mlir-runner expect to find.

use std::io::{self, Write};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use terrace_numeric::FloatFormat;

use crate::{Array, NumberKind};

/// What a utility takes or returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// A number of at most 64 bits.
    Number(NumberKind),
    /// A memref of any rank whose elements are read as this.
    Elements(NumberKind),
    /// A memref of any rank and element type, whose elements are not read.
    Shape,
    /// The address of bytes that end with a zero.
    Text,
}

/// What a utility is given for a [`Parameter`].
#[derive(Clone, Debug)]
pub enum Argument {
    /// The bits of a number.
    Number(u64),
    /// A memref.
    Array(Array),
    /// A string, without its final zero.
    Text(Vec<u8>),
}

/// A function that a program can declare and call without defining it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Utility {
    /// `printI64`, `printF32` and so on.
    PrintNumber(NumberKind),
    /// `printOpen`, `printClose`, `printComma` and `printNewline`.
    PrintPunctuation(&'static str),
    /// `printString`.
    PrintString,
    /// `printMemrefF32` and so on, or else `printMemref2dF32` and so on.
    PrintMemRef {
        /// How the elements print.
        element: NumberKind,
        /// Whether the function's name gives a rank.
        ranked: bool,
    },
    /// `printMemrefShapeF32` and so on.
    PrintShape,
    /// `printFlops`, which writes to standard error.
    PrintFlops,
    /// C's `putchar`.
    PutCharacter,
    /// `verifyMemRefF32` and so on, which describe the differences on standard error.
    Verify(NumberKind),
    /// `rtclock`.
    Seconds,
    /// `nanoTime`.
    Nanoseconds,
}

const I32: NumberKind = NumberKind::Signed(32);
const I64: NumberKind = NumberKind::Signed(64);
const F64: NumberKind = NumberKind::Float(FloatFormat::F64);

impl Utility {
    /// The utility called `name`, with or without the prefix of C interfaces.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("_mlir_ciface_").unwrap_or(name);
        if let Some(suffix) = name.strip_prefix("printMemrefShape") {
            return element_kind(suffix).map(|_| Self::PrintShape);
        }
        if let Some(suffix) = name.strip_prefix("printMemref") {
            let after_rank = suffix.strip_prefix(|c: char| c.is_ascii_digit()).and_then(|rest| rest.strip_prefix('d'));
            let element = element_kind(after_rank.unwrap_or(suffix))?;
            return Some(Self::PrintMemRef { element, ranked: after_rank.is_some() });
        }
        if let Some(suffix) = name.strip_prefix("verifyMemRef") {
            return element_kind(suffix).map(Self::Verify);
        }
        Some(match name {
            "printI64" | "printF16" | "printBF16" | "printF32" | "printF64" => {
                Self::PrintNumber(element_kind(name.strip_prefix("print")?)?)
            }
            "printU64" => Self::PrintNumber(NumberKind::Unsigned(64)),
            "printOpen" => Self::PrintPunctuation("( "),
            "printClose" => Self::PrintPunctuation(" )"),
            "printComma" => Self::PrintPunctuation(", "),
            "printNewline" => Self::PrintPunctuation("\n"),
            "printString" => Self::PrintString,
            "printFlops" => Self::PrintFlops,
            "putchar" => Self::PutCharacter,
            "rtclock" => Self::Seconds,
            "nanoTime" => Self::Nanoseconds,
            _ => return None,
        })
    }

    /// What it takes.
    pub fn parameters(self) -> Vec<Parameter> {
        match self {
            Self::PrintNumber(kind) => vec![Parameter::Number(kind)],
            Self::PrintPunctuation(_) | Self::Seconds | Self::Nanoseconds => vec![],
            Self::PrintString => vec![Parameter::Text],
            Self::PrintMemRef { element, .. } => vec![Parameter::Elements(element)],
            Self::PrintShape => vec![Parameter::Shape],
            Self::PrintFlops => vec![Parameter::Number(F64)],
            Self::PutCharacter => vec![Parameter::Number(I32)],
            Self::Verify(element) => vec![Parameter::Elements(element); 2],
        }
    }

    /// What it returns.
    pub fn result(self) -> Option<NumberKind> {
        match self {
            Self::PutCharacter => Some(I32),
            Self::Verify(_) | Self::Nanoseconds => Some(I64),
            Self::Seconds => Some(F64),
            _ => None,
        }
    }

    /// Runs it, and gives the bits of its result, or zero. Panics unless `arguments` suit its parameters.
    pub fn call(self, arguments: &[Argument], out: &mut dyn Write) -> io::Result<u64> {
        match (self, arguments) {
            (Self::PrintNumber(kind), [Argument::Number(bits)]) => kind.print(&bits.to_le_bytes(), out)?,
            (Self::PrintPunctuation(text), []) => out.write_all(text.as_bytes())?,
            (Self::PrintString, [Argument::Text(text)]) => out.write_all(text)?,
            (Self::PrintMemRef { element, ranked }, [Argument::Array(array)]) => {
                write!(out, "{}Memref ", if ranked { "" } else { "Unranked " })?;
                array.print_description(out)?;
                writeln!(out, " data = ")?;
                array.print_elements(element, out)?;
            }
            (Self::PrintShape, [Argument::Array(array)]) => {
                write!(out, "Unranked Memref ")?;
                array.print_description(out)?;
                writeln!(out)?;
            }
            (Self::PrintFlops, [Argument::Number(bits)]) => {
                out.flush()?;
                write!(io::stderr(), "{:.6} GFLOPS", f64::from_bits(*bits) / 1e9)?;
            }
            (Self::PutCharacter, [Argument::Number(bits)]) => {
                out.write_all(&[*bits as u8])?;
                return Ok(bits & 0xff);
            }
            (Self::Verify(element), [Argument::Array(actual), Argument::Array(expected)]) => {
                out.flush()?;
                return Ok(actual.compare(expected, element, &mut io::stderr())? as u64);
            }
            (Self::Seconds, []) => return Ok(now().as_secs_f64().to_bits()),
            (Self::Nanoseconds, []) => return Ok(now().as_nanos() as u64),
            _ => panic!("{self:?} was given the wrong arguments"),
        }
        Ok(0)
    }
}

fn now() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

fn element_kind(suffix: &str) -> Option<NumberKind> {
    Some(match suffix {
        "I8" => NumberKind::Character,
        "I16" => NumberKind::Signed(16),
        "I32" => I32,
        "I64" => I64,
        "Ind" => NumberKind::Unsigned(64),
        "F16" => NumberKind::Float(FloatFormat::F16),
        "BF16" => NumberKind::Float(FloatFormat::BF16),
        "F32" => NumberKind::Float(FloatFormat::F32),
        "F64" => F64,
        "C32" => NumberKind::Complex(FloatFormat::F32),
        "C64" => NumberKind::Complex(FloatFormat::F64),
        _ => return None,
    })
}

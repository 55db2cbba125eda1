//! Printing and comparing the contents of memrefs.

use std::io::{self, Write};

use terrace_numeric::FloatFormat;

use crate::number::read_float;
use crate::{Layout, NumberKind};

/// How many differences a comparison describes.
const REPORTED_DIFFERENCES: i64 = 10;

/// A memref as the runner utilities see it: its description and a copy of its elements.
#[derive(Clone, Debug)]
pub struct Array {
    address: u64,
    layout: Layout,
    bytes: Vec<u8>,
}

impl Array {
    /// The memref at `address`. `bytes` holds its elements in row-major order, whatever `layout` says.
    pub fn new(address: u64, layout: Layout, bytes: Vec<u8>) -> Self {
        Self { address, layout, bytes }
    }

    pub(crate) fn print_description(&self, out: &mut dyn Write) -> io::Result<()> {
        let Layout { offset, sizes, strides } = &self.layout;
        let (address, rank) = (self.address, sizes.len());
        write!(out, "base@ = {address:#x} rank = {rank} offset = {offset} sizes = {sizes:?} strides = {strides:?}")
    }

    /// Prints nested lists, with a line for each innermost one.
    pub(crate) fn print_elements(&self, kind: NumberKind, out: &mut dyn Write) -> io::Result<()> {
        let rank = self.layout.rank();
        let depth = if self.bytes.is_empty() { 1 } else { rank.max(1) };
        write!(out, "{}", "[".repeat(depth))?;
        for (element, indices) in self.bytes.chunks_exact(kind.size()).zip(self.layout.indices()) {
            if let Some(advanced) = indices.iter().rposition(|&index| index != 0) {
                let (restarted, indent) = (rank - 1 - advanced, " ".repeat(advanced + 1));
                let line_end = if restarted > 0 { "\n" } else { "" };
                write!(out, "{}, {line_end}{indent}{}", "]".repeat(restarted), "[".repeat(restarted))?;
            }
            kind.print(element, out)?;
        }
        writeln!(out, "{}", "]".repeat(depth))
    }

    /// The number of elements that differ from `expected`, or -1 if the layouts do. The first few go to `report`.
    pub(crate) fn compare(&self, expected: &Self, kind: NumberKind, report: &mut dyn Write) -> io::Result<i64> {
        if self.layout != expected.layout {
            for array in [self, expected] {
                array.print_description(report)?;
                writeln!(report)?;
            }
            return Ok(-1);
        }
        let pairs = self.bytes.chunks_exact(kind.size()).zip(expected.bytes.chunks_exact(kind.size()));
        let mut differences = 0;
        for ((actual, expected), position) in pairs.zip(self.layout.positions()) {
            if agree(kind, actual, expected) {
                continue;
            }
            differences += 1;
            if differences <= REPORTED_DIFFERENCES {
                kind.print(actual, report)?;
                write!(report, " != ")?;
                kind.print(expected, report)?;
                writeln!(report, " offset = {position}")?;
            }
        }
        Ok(differences)
    }
}

/// `f32` and `f64` must be finite and close; all else must be equal.
fn agree(kind: NumberKind, actual: &[u8], expected: &[u8]) -> bool {
    match kind {
        NumberKind::Float(format) if format == FloatFormat::F32 || format == FloatFormat::F64 => {
            let tolerance = if format == FloatFormat::F32 { 1e-6 } else { 1e-12 };
            let (actual, expected) = (read_float(format, actual), read_float(format, expected));
            expected.is_finite() && (actual - expected).abs() <= tolerance * expected.abs()
        }
        NumberKind::Complex(format) => {
            let parts =
                |bytes: &[u8]| bytes.chunks(bytes.len() / 2).map(|part| read_float(format, part)).collect::<Vec<_>>();
            parts(actual) == parts(expected)
        }
        _ => actual == expected,
    }
}

//! NumPy's `.npy` files. A float that NumPy lacks is kept as raw bytes, and `V2` is `bf16`.

use std::io::{self, Write};

use terrace_numeric::{ApInt, FloatFormat};

use crate::tensor::byte_count;
use crate::{Layout, NumberKind, Tensor, TensorError, element_name};

const MAGIC: &[u8] = b"\x93NUMPY";
/// The data starts at a multiple of this.
const HEADER_ALIGNMENT: usize = 64;

/// Reads a file of version 1, 2 or 3. If it holds what [`write()`] makes of `expected` numbers, it is read as those.
pub fn read(file: &[u8], expected: Option<NumberKind>) -> Result<Tensor<'static>, TensorError> {
    let (header, data) = split(file).map_err(TensorError)?;
    let header = Header::parse(header).ok_or_else(|| TensorError("its header is not that of a plain array".into()))?;
    let code = header.descriptor.trim_start_matches(['<', '>', '|', '=']);
    let element = expected.filter(|&expected| type_code(expected).is_some_and(|own| own == code));
    let unknown = || format!("its elements have the type '{}', which is not a known number", header.descriptor);
    let element = element.or_else(|| element_of(code)).ok_or_else(unknown).map_err(TensorError)?;
    let size = byte_count(element, &header.shape)?;
    if size != data.len() {
        return Err(TensorError(format!(
            "its shape {:?} calls for {size} bytes of data, but it has {}",
            header.shape,
            data.len()
        )));
    }
    Tensor::filled(element, &header.shape, |bytes| {
        if header.is_column_major {
            let reversed = Layout::row_major(&header.shape.iter().rev().copied().collect::<Vec<_>>());
            let layout = Layout {
                offset: 0,
                sizes: header.shape[..].into(),
                strides: reversed.strides.into_iter().rev().collect(),
            };
            for (target, position) in bytes.chunks_exact_mut(element.size()).zip(layout.positions()) {
                target.copy_from_slice(&data[position as usize * target.len()..][..target.len()]);
            }
        } else {
            bytes.copy_from_slice(data);
        }
        if header.descriptor.starts_with('>') {
            let parts = if matches!(element, NumberKind::Complex(_)) { 2 } else { 1 };
            bytes.chunks_exact_mut(element.size() / parts).for_each(<[u8]>::reverse);
        }
        if element == NumberKind::Unsigned(1) {
            bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
    })
}

/// The header's text, and the data.
fn split(file: &[u8]) -> Result<(&str, &[u8]), String> {
    let truncated = || String::from("it ends within its header");
    let rest = file.strip_prefix(MAGIC).ok_or("it is not a .npy file")?;
    let (version, rest) = rest.split_at_checked(2).ok_or_else(truncated)?;
    let length_size = match version[0] {
        1 => 2,
        2 | 3 => 4,
        major => return Err(format!("it has version {major} of the .npy format, but only 1 to 3 are known")),
    };
    let (length, rest) = rest.split_at_checked(length_size).ok_or_else(truncated)?;
    let length = length.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    let (header, data) = rest.split_at_checked(length).ok_or_else(truncated)?;
    Ok((str::from_utf8(header).map_err(|_| "its header is not text")?, data))
}

struct Header<'a> {
    descriptor: &'a str,
    is_column_major: bool,
    shape: Vec<i64>,
}

impl<'a> Header<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        const QUOTES: [char; 2] = ['\'', '"'];
        let field = |key: &str| Some(text.split_once(key)?.1.strip_prefix(QUOTES)?.trim().strip_prefix(':')?.trim());
        let descriptor = field("descr")?.strip_prefix(QUOTES)?.split_once(QUOTES)?.0;
        let order = field("fortran_order").filter(|order| order.starts_with("True") || order.starts_with("False"))?;
        let sizes = field("shape")?.strip_prefix('(')?.split_once(')')?.0.trim().split_terminator(',');
        let shape = sizes.map(|size| size.trim().trim_end_matches('L').parse().ok()).collect::<Option<_>>()?;
        Some(Self { descriptor, is_column_major: order.starts_with("True"), shape })
    }
}

fn element_of(code: &str) -> Option<NumberKind> {
    use FloatFormat as F;
    let integers =
        [1, 8, 16, 32, 64].into_iter().flat_map(|width| [NumberKind::Unsigned(width), NumberKind::Signed(width)]);
    let floats = [F::F16, F::BF16, F::F32, F::F64].map(NumberKind::Float);
    let mut known = integers.chain(floats).chain([F::F32, F::F64].map(NumberKind::Complex));
    known.find(|&element| type_code(element).is_some_and(|own| own == code))
}

/// An integer of an odd width is kept as the next wider one.
fn type_code(element: NumberKind) -> Option<String> {
    use FloatFormat as F;
    let letter = match element {
        NumberKind::Signed(1) | NumberKind::Unsigned(1) => 'b',
        NumberKind::Signed(..=64) | NumberKind::Character => 'i',
        NumberKind::Unsigned(..=64) => 'u',
        NumberKind::Float(format) if [F::F16, F::F32, F::F64].contains(&format) => 'f',
        NumberKind::Complex(format) if [F::F32, F::F64].contains(&format) => 'c',
        NumberKind::Float(_) => 'V',
        _ => return None,
    };
    Some(format!("{letter}{}", element.size()))
}

/// Writes `tensor` in version 1 of the format.
pub fn write(tensor: &Tensor, out: &mut dyn Write) -> io::Result<()> {
    let element = tensor.element();
    let code =
        type_code(element).ok_or_else(|| io::Error::other(format!("NumPy has no '{}'", element_name(element))))?;
    let order = if element.size() == 1 || code.starts_with('V') { '|' } else { '<' };
    let sizes = tensor.shape().iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
    let comma = if tensor.shape().len() == 1 { "," } else { "" };
    let header = format!("{{'descr': '{order}{code}', 'fortran_order': False, 'shape': ({sizes}{comma}), }}");
    let before = MAGIC.len() + 4;
    let width = (before + header.len() + 1).next_multiple_of(HEADER_ALIGNMENT) - before - 1;
    let length = u16::try_from(width + 1).map_err(|_| io::Error::other("it has too many dimensions"))?;
    out.write_all(&[MAGIC, &[1, 0], &length.to_le_bytes(), format!("{header:width$}\n").as_bytes()].concat())?;
    match element {
        NumberKind::Signed(width) | NumberKind::Unsigned(width) if width as usize != 8 * element.size() => {
            let widened = tensor.bytes().chunks_exact(element.size()).flat_map(|bytes| {
                let value = ApInt::from_le_bytes(width, bytes);
                let signed = value.to_i64().filter(|_| element == NumberKind::Signed(width));
                signed.map_or(value.low_u64(), i64::cast_unsigned).to_le_bytes().into_iter().take(bytes.len())
            });
            out.write_all(&widened.collect::<Vec<u8>>())
        }
        _ => out.write_all(tensor.bytes()),
    }
}

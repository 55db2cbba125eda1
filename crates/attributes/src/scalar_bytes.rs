//! How dense attributes lay out one number: little-endian, in whole bytes, a complex number as its two parts.

use smallvec::SmallVec;

use crate::{ApFloat, ApInt, Attribute, FloatFormat, Type};

/// Written numbers. A single one needs no allocation.
pub(crate) type Bytes = SmallVec<[u8; 32]>;

impl Type {
    /// The bytes that one value takes in dense data, if it is an integer, an index, a float or a complex number.
    pub fn dense_size(self) -> Option<usize> {
        match self.complex_element() {
            Some(part) => Some(2 * scalar_size(part)?),
            None => scalar_size(self),
        }
    }
}

fn scalar_size(ty: Type) -> Option<usize> {
    ty.constant_width().map(|width| width.div_ceil(8) as usize)
}

pub(crate) fn read_int(ty: Type, bytes: &[u8]) -> Option<ApInt> {
    ty.constant_width().filter(|_| !ty.is_float()).map(|width| ApInt::from_le_bytes(width, bytes))
}

pub(crate) fn read_float(format: FloatFormat, bytes: &[u8]) -> ApFloat {
    let mut bits = [0; 16];
    bits[..bytes.len()].copy_from_slice(bytes);
    ApFloat::from_bits(format, u128::from_le_bytes(bits))
}

/// A complex number is an array of its two parts, and anything that is no number is a string.
pub(crate) fn read_attribute(ty: Type, bytes: &[u8]) -> Attribute {
    if let Some(part) = ty.complex_element().filter(|_| ty.dense_size().is_some()) {
        let (real, imaginary) = bytes.split_at(bytes.len() / 2);
        Attribute::array(&[read_attribute(part, real), read_attribute(part, imaginary)])
    } else if let Some(format) = ty.float_format() {
        Attribute::float(ty, read_float(format, bytes))
    } else if let Some(value) = read_int(ty, bytes) {
        Attribute::integer(ty, value)
    } else {
        Attribute::typed_string(bytes, Some(ty))
    }
}

pub(crate) fn write_int(value: &ApInt, out: &mut Bytes) {
    let start = out.len();
    out.resize(start + value.width().div_ceil(8) as usize, 0);
    value.write_le_bytes(&mut out[start..]);
}

pub(crate) fn write_float(value: ApFloat, out: &mut Bytes) {
    out.extend_from_slice(&value.to_bits().to_le_bytes()[..value.format().width().div_ceil(8) as usize]);
}

/// Writes an integer, a float or an array of the two parts of a complex number.
pub(crate) fn write_attribute(value: Attribute, out: &mut Bytes) {
    if let Some(value) = value.as_int() {
        write_int(value, out);
    } else if let Some(value) = value.as_float() {
        write_float(value, out);
    } else if let Some(parts) = value.as_array() {
        parts.iter().for_each(|&part| write_attribute(part, out));
    } else {
        panic!("expected a number as a dense element, found {value}");
    }
}

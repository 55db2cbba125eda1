//! Numbers as bytes in memory, laid out as compiled code lays them out.

use terrace_interfaces::Scalar;
use terrace_ir::{ApFloat, ApInt, FloatFormat, Signedness, Type};
use terrace_runtime_base::{NumberKind, storage_size};

/// The type of a [`Scalar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarType {
    /// An integer of this width, or an index.
    Int(u32),
    /// A floating-point number.
    Float(FloatFormat),
    /// A pair of floating-point numbers.
    Complex(FloatFormat),
}

impl ScalarType {
    /// What `ty` is, if its values are scalars.
    #[inline]
    pub fn of(ty: Type) -> Option<Self> {
        match ty.complex_element() {
            Some(part) => part.float_format().map(Self::Complex),
            None => ty.float_format().map(Self::Float).or_else(|| ty.constant_width().map(Self::Int)),
        }
    }

    /// The bytes that a value takes in memory.
    #[inline]
    pub fn size(self) -> usize {
        match self {
            Self::Int(width) => storage_size(width),
            Self::Float(format) => storage_size(format.width()),
            Self::Complex(format) => 2 * storage_size(format.width()),
        }
    }

    /// Whether `value` has this type, as poison does.
    pub fn holds(self, value: &Scalar) -> bool {
        match value {
            Scalar::Int(value) => self == Self::Int(value.width()),
            Scalar::Float(value) => self == Self::Float(value.format()),
            Scalar::Complex(real, imaginary) => {
                self == Self::Complex(real.format()) && real.format() == imaginary.format()
            }
            Scalar::Poison => true,
        }
    }

    /// The value at the start of `bytes`.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> Scalar {
        let bytes = &bytes[..self.size()];
        match self {
            Self::Int(width) => Scalar::Int(ApInt::from_le_bytes(width, bytes)),
            Self::Float(format) => Scalar::Float(read_float(format, bytes)),
            Self::Complex(format) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                Scalar::Complex(read_float(format, real), read_float(format, imaginary))
            }
        }
    }

    /// Puts `value` at the start of `bytes`. Poison is written as zeros.
    #[inline]
    pub fn write(self, value: &Scalar, bytes: &mut [u8]) {
        let bytes = &mut bytes[..self.size()];
        match value {
            Scalar::Int(value) => value.write_le_bytes(bytes),
            Scalar::Float(value) => write_float(*value, bytes),
            Scalar::Complex(real, imaginary) => {
                let (first, second) = bytes.split_at_mut(bytes.len() / 2);
                write_float(*real, first);
                write_float(*imaginary, second);
            }
            Scalar::Poison => bytes.fill(0),
        }
    }
}

impl From<NumberKind> for ScalarType {
    fn from(kind: NumberKind) -> Self {
        match kind {
            NumberKind::Signed(width) | NumberKind::Unsigned(width) => Self::Int(width),
            NumberKind::Float(format) => Self::Float(format),
            NumberKind::Complex(format) => Self::Complex(format),
            _ => Self::Int(8 * kind.size() as u32),
        }
    }
}

pub(crate) fn read_float(format: FloatFormat, bytes: &[u8]) -> ApFloat {
    let mut bits = [0; 16];
    bits[..bytes.len()].copy_from_slice(bytes);
    ApFloat::from_bits(format, u128::from_le_bytes(bits))
}

fn write_float(value: ApFloat, bytes: &mut [u8]) {
    bytes.copy_from_slice(&value.to_bits().to_le_bytes()[..bytes.len()]);
}

/// How a scalar of type `ty` prints: `i1`, `index` and unsigned integers as unsigned numbers.
pub fn number_kind(ty: Type) -> Option<NumberKind> {
    let is_unsigned = ty.is_index() || ty.signedness() == Some(Signedness::Unsigned);
    Some(match ScalarType::of(ty)? {
        ScalarType::Int(width) if is_unsigned || width == 1 => NumberKind::Unsigned(width),
        ScalarType::Int(width) => NumberKind::Signed(width),
        ScalarType::Float(format) => NumberKind::Float(format),
        ScalarType::Complex(format) => NumberKind::Complex(format),
    })
}

/// The element and the shape that the caller of a program sees in `ty`, if that is a scalar, or a ranked tensor or
/// memref of scalars. An index is signed.
pub fn boundary_type(ty: Type) -> Option<(NumberKind, &'static [i64])> {
    let (element, shape) =
        if ty.is_tensor() || ty.is_memref() { (ty.element_type()?, ty.shape()?) } else { (ty, &[][..]) };
    Some((if element.is_index() { NumberKind::Signed(64) } else { number_kind(element)? }, shape))
}

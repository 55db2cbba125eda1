//! Bytecode encodings that are a code and then the parameters in order.

use terrace_bytecode::{Decoder, DialectBytecode, Encoder, Result};
use terrace_ir::{Attribute, FloatFormat, ParametricDef, Type};

use crate::record::numbers;

/// How one parameter is stored.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// The number of an enum's case.
    Case,
    Int,
    Ints,
    Float,
    Bool,
    Type,
    /// A list of types, which has exactly one.
    OneType,
    Attribute,
}

impl Part {
    fn read(self, decoder: &mut Decoder) -> Result<Attribute> {
        Ok(match self {
            Self::Case => Attribute::i32(decoder.narrow_varint()?),
            Self::Int => Attribute::i64(decoder.signed_varint()?),
            Self::Ints => Attribute::i64_array(&decoder.list(Decoder::signed_varint)?),
            Self::Float => Attribute::float(Type::f64(), decoder.float(FloatFormat::F64)?),
            Self::Bool => Attribute::bool(decoder.bool()?),
            Self::Type => Attribute::of_type(decoder.ty()?),
            Self::OneType => match *decoder.list(Decoder::ty)? {
                [ty] => Attribute::of_type(ty),
                _ => return Err(decoder.error("expected exactly one type")),
            },
            Self::Attribute => decoder.attribute()?,
        })
    }

    fn write(self, encoder: &mut Encoder, value: Attribute) -> Option<()> {
        match self {
            Self::Case => encoder.varint(value.as_i64()?.cast_unsigned()),
            Self::Int => encoder.signed_varint(value.as_i64()?),
            Self::Ints => encoder.list(numbers(value), Encoder::signed_varint),
            Self::Float => encoder.float(value.as_float()?),
            Self::Bool => encoder.bool(value.as_bool()?),
            Self::Type => encoder.ty(value.as_type()?),
            Self::OneType => encoder.list(&[value.as_type()?], Encoder::ty),
            Self::Attribute => encoder.attribute(value),
        }
        Some(())
    }
}

/// How one kind of type or attribute is stored.
pub(crate) struct Encoding {
    code: u64,
    def: fn() -> &'static ParametricDef,
    parts: &'static [Part],
}

impl Encoding {
    pub(crate) const fn new(code: u64, def: fn() -> &'static ParametricDef, parts: &'static [Part]) -> Self {
        Self { code, def, parts }
    }
}

/// The encodings of a dialect. Of two with one code, the first is read.
pub(crate) struct Encodings {
    pub(crate) attributes: &'static [Encoding],
    pub(crate) types: &'static [Encoding],
}

impl Encodings {
    /// Reads the attribute whose code has just been read.
    pub(crate) fn attribute(&self, code: u64, decoder: &mut Decoder) -> Result<Option<Attribute>> {
        read(self.attributes, code, decoder, Attribute::dialect)
    }

    /// Reads the type whose code has just been read.
    pub(crate) fn ty(&self, code: u64, decoder: &mut Decoder) -> Result<Option<Type>> {
        read(self.types, code, decoder, Type::dialect)
    }
}

fn read<T>(
    table: &[Encoding],
    code: u64,
    decoder: &mut Decoder,
    make: fn(&'static ParametricDef, &[Attribute]) -> T,
) -> Result<Option<T>> {
    let Some(encoding) = table.iter().find(|encoding| encoding.code == code) else { return Ok(None) };
    let parameters = encoding.parts.iter().map(|part| part.read(decoder)).collect::<Result<Vec<_>>>()?;
    Ok(Some(make((encoding.def)(), &parameters)))
}

fn write(table: &[Encoding], encoder: &mut Encoder, instance: Option<(&ParametricDef, &[Attribute])>) -> Option<()> {
    let (def, parameters) = instance?;
    let encoding = table.iter().find(|encoding| std::ptr::eq((encoding.def)(), def))?;
    encoder.varint(encoding.code);
    encoding.parts.iter().zip(parameters).try_for_each(|(part, &value)| part.write(encoder, value))
}

impl DialectBytecode for Encodings {
    fn read_attribute(&self, decoder: &mut Decoder) -> Result<Option<Attribute>> {
        self.attribute(decoder.varint()?, decoder)
    }

    fn read_type(&self, decoder: &mut Decoder) -> Result<Option<Type>> {
        self.ty(decoder.varint()?, decoder)
    }

    fn write_attribute(&self, encoder: &mut Encoder, attribute: Attribute) -> bool {
        write(self.attributes, encoder, attribute.as_dialect()).is_some()
    }

    fn write_type(&self, encoder: &mut Encoder, ty: Type) -> bool {
        write(self.types, encoder, ty.as_dialect()).is_some()
    }
}

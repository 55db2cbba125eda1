//! The types and attributes of an artifact.

use terrace_bytecode::{Decoder, Result};
use terrace_ir::{Attribute, Dictionary, FloatFormat, Signedness, Type};

use crate::encoding::Part::{self, Case, Float, Int, Ints, OneType};
use crate::encoding::{Encoding, Encodings};
use crate::stablehlo::*;

/// Those that are stored as they are in `stablehlo`, under other codes.
static SHARED: Encodings = Encodings {
    attributes: &[
        Encoding::new(3, ComparisonDirectionAttr::definition, &[Case]),
        Encoding::new(4, ComparisonTypeAttr::definition, &[Case]),
        Encoding::new(7, FftTypeAttr::definition, &[Case]),
        Encoding::new(10, OutputOperandAliasAttr::definition, &[Ints, Int, Ints]),
        Encoding::new(11, PrecisionAttr::definition, &[Case]),
        Encoding::new(12, RngAlgorithmAttr::definition, &[Case]),
        Encoding::new(13, RngDistributionAttr::definition, &[Case]),
        Encoding::new(16, TransposeAttr::definition, &[Case]),
        Encoding::new(18, BoundsAttr::definition, &[Ints]),
        Encoding::new(19, ResultAccuracyModeAttr::definition, &[Case]),
        Encoding::new(20, ResultAccuracyAttr::definition, &[Float, Float, Int, Part::Attribute]),
    ],
    types: &[Encoding::new(22, TokenType::definition, &[]), Encoding::new(42, FutureType::definition, &[OneType])],
};

const SIGNLESS: [(u64, u32); 7] = [(0, 1), (31, 2), (10, 4), (11, 8), (12, 16), (13, 32), (14, 64)];
const UNSIGNED: [(u64, u32); 6] = [(32, 2), (15, 4), (16, 8), (17, 16), (18, 32), (19, 64)];
const FLOATS: [(u64, FloatFormat); 16] = [
    (2, FloatFormat::BF16),
    (3, FloatFormat::F16),
    (4, FloatFormat::F32),
    (5, FloatFormat::F64),
    (6, FloatFormat::F8E4M3FN),
    (7, FloatFormat::F8E5M2),
    (27, FloatFormat::F8E4M3FNUZ),
    (28, FloatFormat::F8E5M2FNUZ),
    (29, FloatFormat::F8E4M3B11FNUZ),
    (34, FloatFormat::TF32),
    (35, FloatFormat::F8E4M3),
    (36, FloatFormat::F8E3M4),
    (37, FloatFormat::F4E2M1FN),
    (38, FloatFormat::F6E2M3FN),
    (39, FloatFormat::F6E3M2FN),
    (40, FloatFormat::F8E8M0FNU),
];

fn look_up<T: Copy>(table: &[(u64, T)], code: u64) -> Option<T> {
    table.iter().find(|entry| entry.0 == code).map(|entry| entry.1)
}

fn number_type(code: u64) -> Option<Type> {
    let unsigned = || look_up(&UNSIGNED, code).map(|width| Type::integer(width, Signedness::Unsigned));
    look_up(&SIGNLESS, code).map(Type::int).or_else(unsigned).or_else(|| look_up(&FLOATS, code).map(Type::float))
}

/// Reads a type; `None` if its code is unknown.
pub(super) fn ty(decoder: &mut Decoder) -> Result<Option<Type>> {
    const COMPLEX: u64 = 1;
    const FUNCTION: u64 = 8;
    const INDEX: u64 = 9;
    const TENSOR: u64 = 20;
    const TENSOR_WITH_ENCODING: u64 = 21;
    const TUPLE: u64 = 23;
    const UNRANKED_TENSOR: u64 = 25;
    const NONE: u64 = 33;
    const BUFFER: u64 = 41;
    Ok(Some(match decoder.varint()? {
        INDEX => Type::index(),
        NONE => Type::none(),
        COMPLEX => Type::complex(decoder.ty()?),
        FUNCTION => Type::function(&decoder.list(Decoder::ty)?, &decoder.list(Decoder::ty)?),
        TUPLE => Type::tuple(&decoder.list(Decoder::ty)?),
        TENSOR => Type::tensor(&decoder.list(Decoder::signed_varint)?, decoder.ty()?),
        TENSOR_WITH_ENCODING => {
            let encoding = decoder.attribute()?;
            Type::tensor_with_encoding(&decoder.list(Decoder::signed_varint)?, decoder.ty()?, encoding)
        }
        UNRANKED_TENSOR => Type::unranked_tensor(decoder.ty()?),
        BUFFER => Type::memref(&decoder.list(Decoder::signed_varint)?, decoder.ty()?),
        code => return Ok(SHARED.ty(code, decoder)?.or_else(|| number_type(code))),
    }))
}

/// Reads an attribute; `None` if its code is unknown.
pub(super) fn attribute(decoder: &mut Decoder) -> Result<Option<Attribute>> {
    const ARRAY: u64 = 1;
    const BOOL: u64 = 2;
    const API_VERSION: u64 = 5;
    const DICTIONARY: u64 = 6;
    const FLOAT: u64 = 8;
    const INTEGER: u64 = 9;
    const STRING: u64 = 14;
    const TENSOR: u64 = 15;
    const TYPE: u64 = 17;
    Ok(Some(match decoder.varint()? {
        ARRAY => Attribute::array(&decoder.list(Decoder::attribute)?),
        BOOL => Attribute::bool(decoder.varint()? != 0),
        API_VERSION => Attribute::i32(decoder.narrow_varint()?),
        DICTIONARY => Dictionary::new(decoder.list(|decoder| Ok((decoder.name()?, decoder.attribute()?)))?).into(),
        code @ (FLOAT | INTEGER) => decoder.number(code == FLOAT)?,
        STRING => Attribute::bytes(decoder.string()?),
        TENSOR => decoder.ty().and_then(|ty| decoder.dense_numbers(ty))?.into(),
        TYPE => Attribute::of_type(decoder.ty()?),
        code => return SHARED.attribute(code, decoder),
    }))
}
